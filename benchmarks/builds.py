"""Whole builds of many maps, beside the compiled walk and the peers."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import hexlos
from benchmarks import grounds, peers, walk
from benchmarks.engine import Timing, check_against_twin, time_build
from hexlos import HexMap, Rules
from hexlos.precompute.plan import thread_count

_ROUNDS, _MOST_HEXES_REPEATED = 3, 256 * 256
_LARGER_SIDES = {"rolling": (512,), "wooded": (512, 1024), "flat": (512,)}
"""Not for the bowl or noise, whose files grow to tens of GB. --synthetic makes any size."""


@dataclass(frozen=True)
class Case:
    ground: str
    hexmap: HexMap
    rules: str = "slope"
    with_peers: bool = False


class Round(NamedTuple):
    builds: list[Timing]
    others: dict[str, tuple[float, bool]]
    """Seconds, and whether they were scaled up from a sample."""
    visible_pairs: int
    pairs_checked: int


def standard_cases(quick: bool) -> Iterator[Case]:
    for side in (64, 128, 256):
        yield Case("Jacksboro", grounds.jacksboro(side), with_peers=True)
    usual = 128 if quick else 256
    for rules in ("lob", "exact"):
        yield Case("Jacksboro", grounds.jacksboro(usual), rules)
    yield Case("Jacksboro, 1 m levels", grounds.jacksboro(usual, "1m"))
    for name, make in grounds.SYNTHETIC.items():
        sides = (usual,) if quick else (usual, *_LARGER_SIDES.get(name, ()))
        yield from (Case(name, make(side)) for side in sides)


def measure_all(cases: Sequence[Case], scratch: Path, quick: bool) -> Iterator[dict[str, Any]]:
    """A shared machine's speed drifts, so small cases take turns, and the best times count."""
    rounds: list[list[Round]] = [[] for _ in cases]
    for number in range(1 if quick else _ROUNDS):
        for case, done in zip(cases, rounds, strict=True):
            if number == 0 or case.hexmap.hex_count <= _MOST_HEXES_REPEATED:
                print(
                    f"Round {number + 1}: {case.ground}, {case.rules}, {case.hexmap.shape}",
                    file=sys.stderr,
                )
                done.append(_one_round(case, scratch, quick, with_whitebox=number == 0))
    return map(_best_of, cases, rounds)


def _one_round(case: Case, scratch: Path, quick: bool, with_whitebox: bool) -> Round:
    hexmap, path = case.hexmap, scratch / "built.h5"
    sample_seconds = 0.5 if quick else 1.5 if hexmap.hex_count <= _MOST_HEXES_REPEATED else 10
    thread_counts = sorted({1, thread_count(None)})
    builds = [time_build(hexmap, Rules(case.rules), threads, path) for threads in thread_counts]
    others: dict[str, tuple[float | None, bool]] = {}
    with hexlos.open(path) as los:
        visible, checked = int(los.exposure().sum(dtype=int)) // 2, check_against_twin(los)
        if case.rules != "lob" and not hexmap.walls:  # the walk has no close-range rule or walls
            others["compiled walk"] = walk.seconds_for_all_pairs(los, sample_seconds), True
    path.unlink()
    if case.with_peers:
        cells = peers.write_cells(hexmap, scratch / "cells.tif")
        others["GDAL viewshed"] = peers.gdal_seconds(cells, sample_seconds), True
        if with_whitebox:
            every = max(hexmap.shape[0] // 64, 1) if quick else 1
            others["WhiteboxTools"] = peers.whitebox_seconds(cells, every), every > 1
    found = {name: (seconds, sampled) for name, (seconds, sampled) in others.items() if seconds}
    return Round(builds, found, visible, checked)


def _best_of(case: Case, rounds: list[Round]) -> dict[str, Any]:
    hexes = case.hexmap.hex_count
    pairs = hexes * (hexes - 1) // 2
    by_threads = zip(*(round_.builds for round_ in rounds), strict=True)
    builds = [min(timings, key=lambda timing: timing.seconds) for timings in by_threads]
    others = {}
    for name in rounds[0].others:
        seconds, sampled = min(round_.others[name] for round_ in rounds if name in round_.others)
        ratio = seconds / builds[0].seconds
        others[name] = {"seconds": seconds, "extrapolated": sampled, "ratio": ratio}
    return {
        "ground": case.ground,
        "shape": case.hexmap.shape,
        "hexes": hexes,
        "pairs": pairs,
        "rules": case.rules,
        "visible_share": rounds[0].visible_pairs / max(pairs, 1),
        "pairs_checked": rounds[0].pairs_checked,
        "builds": [{**asdict(build), "pairs_a_second": pairs / build.seconds} for build in builds],
        "others": others,
    }
