"""Whole builds of many maps, beside the compiled walk and the peers."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import hexlos
from benchmarks import grounds, peers, walk
from benchmarks.engine import check_against_twin, time_build
from hexlos import HexMap, Rules
from hexlos.precompute.plan import thread_count


@dataclass(frozen=True)
class Case:
    ground: str
    hexmap: HexMap
    rules: str = "slope"
    with_peers: bool = False


def standard_cases(quick: bool) -> Iterator[Case]:
    for side in (64, 128, 256):
        yield Case("Jacksboro", grounds.jacksboro(side), with_peers=True)
    for rules in ("lob", "exact"):
        yield Case("Jacksboro", grounds.jacksboro(256), rules)
    yield Case("Jacksboro, 1 m levels", grounds.jacksboro(256, "1m"))
    for name, make in grounds.SYNTHETIC.items():
        # The bowl's file grows as the square of its hexes: 1,024 a side would take some 50 GB.
        largest = 256 if quick else 512 if name == "bowl" else 1024
        yield from (Case(name, make(side)) for side in (256, 512, 1024) if side <= largest)


def measure(case: Case, scratch: Path, quick: bool) -> dict[str, Any]:
    hexmap, path = case.hexmap, scratch / "built.h5"
    sample_seconds = 0.7 if quick else 3
    result: dict[str, Any] = {
        "ground": case.ground,
        "shape": hexmap.shape,
        "hexes": hexmap.hex_count,
        "pairs": hexmap.hex_count * (hexmap.hex_count - 1) // 2,
        "rules": case.rules,
        "builds": [],
    }
    for threads in sorted({1, thread_count(None)}):
        timing = time_build(hexmap, Rules(case.rules), threads, path)
        result["builds"].append(
            {**asdict(timing), "pairs_a_second": result["pairs"] / timing.seconds}
        )
    with hexlos.open(path) as los:
        result["visible_share"] = int(los.exposure().sum(dtype=int)) / 2 / max(result["pairs"], 1)
        result["pairs_checked"] = check_against_twin(los)
        # The walk has no close-range rule.
        walked = None if case.rules == "lob" else walk.seconds_for_all_pairs(los, sample_seconds)
    path.unlink()
    others = {"compiled walk": (walked, True)}
    if case.with_peers:
        cells = peers.write_cells(hexmap, scratch / "cells.tif")
        every = max(hexmap.shape[0] // 64, 1) if quick else 1
        others["GDAL viewshed"] = peers.gdal_seconds(cells, sample_seconds), True
        others["WhiteboxTools"] = peers.whitebox_seconds(cells, every), every > 1
    one_thread = result["builds"][0]["seconds"]
    result["others"] = {
        name: {"seconds": seconds, "extrapolated": extrapolated, "ratio": seconds / one_thread}
        for name, (seconds, extrapolated) in others.items()
        if seconds is not None
    }
    return result
