"""Ratios within hexlos: a range limit, an update, start-up, and peak-to-peak lines."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import numpy as np

import hexlos
from benchmarks import grounds
from benchmarks.engine import check_against_twin, time_build
from hexlos import HexMap, Rules


class Ratio(NamedTuple):
    what: str
    value: float
    against: str
    baseline: float
    unit: str = "s"


def _seconds(job: Callable[[], Any]) -> float:
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def range_limit(scratch: Path, quick: bool) -> Iterator[Ratio]:
    """Ten times the hexes, on ground of the same kind."""
    sides = (160, 506) if quick else (324, 1024)
    maps, rules = [grounds.rolling(side) for side in sides], Rules(max_range=40)
    rounds = [
        [time_build(hexmap, rules, 1, scratch / "near.h5") for hexmap in maps]
        for _ in range(1 if quick else 3)
    ]
    small, large = (min(runs, key=lambda run: run.seconds) for runs in zip(*rounds, strict=True))
    what, against = (f"range 40, rolling {side}²" for side in reversed(sides))
    yield Ratio(f"{what}: time", large.seconds, against, small.seconds)
    yield Ratio(f"{what}: file", large.file_bytes / 1e6, against, small.file_bytes / 1e6, "MB")


def updates(scratch: Path, quick: bool) -> Iterator[Ratio]:
    """Medians over random edits of five levels, each beside a rebuild, on one thread."""
    hexmap, path, random = grounds.jacksboro(256), scratch / "edited.h5", np.random.default_rng(0)
    rebuilt = scratch / "rebuilt.h5"
    hexlos.build(hexmap, path).close()
    hexlos.update(path, hexmap := hexmap.replace(crest={0: True}))  # loads the kernels
    for count, trials in (
        (1, 3 if quick else 15),
        (10, 1 if quick else 3),
        (1000, 1 if quick else 3),
    ):
        updating, rebuilding = [], []
        for _ in range(trials):
            edited = random.choice(hexmap.grid.size, count, replace=False)
            hexmap = hexmap.replace(
                level={i: hexmap.level[i] + random.choice([-5, 5]) for i in edited}
            )
            updating.append(_seconds(partial(hexlos.update, path, hexmap, threads=1)))
            rebuilding.append(_seconds(partial(hexlos.build, hexmap, rebuilt, threads=1)))
            if path.read_bytes() != rebuilt.read_bytes():
                raise AssertionError("an update differs from a rebuild")
        what = f"update of {count:,} {'hex' if count == 1 else 'hexes'}, Jacksboro 256²"
        yield Ratio(what, median(updating), "a rebuild", median(rebuilding))


def start_up(scratch: Path, quick: bool) -> Iterator[Ratio]:
    """Whole commands, in fresh processes."""
    build = [sys.executable, "-m", "hexlos", "build", str(grounds.MAPS / "ridge.csv")]
    imports = [sys.executable, "-c", "import numba, h5py"]
    run = partial(subprocess.run, cwd=scratch, check=True, capture_output=True)
    run(build)
    times = [
        [_seconds(partial(run, command)) for command in (build, imports)]
        for _ in range(3 if quick else 9)
    ]
    warm, floor = (median(column) for column in zip(*times, strict=True))
    yield Ratio("hexlos build, 64×35 scenario", warm, "import numba, h5py", floor)
    empty_cache = {**os.environ, "NUMBA_CACHE_DIR": str(scratch / "cache")}
    yield Ratio(
        "the same, compiling", _seconds(partial(run, build, env=empty_cache)), "cache warm", warm
    )


def peak_lines(name: str, hexmap: HexMap, scratch: Path) -> Iterator[Ratio]:
    """Peak-to-peak lines beside centre lines, on one thread."""
    paths = {line: scratch / f"{line}.h5" for line in ("peak", "centre")}
    peak, centre = (
        time_build(hexmap, Rules(sightline=line), 1, path) for line, path in paths.items()
    )
    yield Ratio(
        f"peak lines, {name}, {hexmap.hex_count:,} hexes",
        peak.seconds,
        "centre lines",
        centre.seconds,
    )
    with hexlos.open(paths["peak"]) as peaks, hexlos.open(paths["centre"]) as centres:
        check_against_twin(peaks)
        opened = closed = 0
        for hex_id in np.flatnonzero(hexmap.present).tolist():
            by_peak, by_centre = peaks.viewshed(hex_id), centres.viewshed(hex_id)
            opened += np.count_nonzero(by_peak & ~by_centre)
            closed += np.count_nonzero(by_centre & ~by_peak)
        clear = int(centres.exposure().sum(dtype=int)) / 2
    yield Ratio("  clear only by peaks", opened / 2, "clear by centres", clear, "pairs")
    yield Ratio("  clear only by centres", closed / 2, "clear by centres", clear, "pairs")
