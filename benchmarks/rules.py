"""What unit heights, hindrance, walls and a game's own rules cost a build, on one thread."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numba
import numpy as np

import hexlos
from benchmarks import grounds
from benchmarks.costs import Ratio
from benchmarks.engine import time_build
from hexlos import HexMap, Rules
from hexlos.kernel.walk.landscape import make_landscape
from hexlos.kernel.walk.lines import end_height, points_between
from hexlos.kernel.walk.sightline import BLOCKED


def heights(scratch: Path, quick: bool) -> Iterator[Ratio]:
    side, path = 64 if quick else 256, scratch / "heights.h5"
    hexmap, both = grounds.jacksboro(side), (Rules(heights=(0, 1, 10)), Rules(eye=10))
    rounds = [
        [time_build(hexmap, rules, 1, path).seconds for rules in both]
        for _ in range(1 if quick else 3)
    ]
    six, one = map(min, zip(*rounds, strict=True))
    yield Ratio(f"heights 0, 1 and 10, Jacksboro {side}²", six, "eye 10", one)


def woods_and_walls(scratch: Path, quick: bool) -> Iterator[Ratio]:
    side, walls = (64, 125) if quick else (256, 2000)
    bare = grounds.jacksboro(side)
    wooded, walled = grounds.with_soft_woods(bare), grounds.with_walls(bare, walls)
    what = f"Jacksboro {side}², a quarter wooded, limit 3"
    yield _beside_walk(what, wooded, Rules(hindrance_limit=3), scratch, quick)
    yield _beside_walk(f"Jacksboro {side}², {walls:,} walls", walled, Rules(), scratch, quick)


def own_slopes(scratch: Path, quick: bool) -> Iterator[Ratio]:
    """A user's copy of lob's chart in other units, and a much coarser table, each beside lob."""
    side, path = 64 if quick else 256, scratch / "slopes.h5"
    chart = np.array(Rules("lob").rule_set.slopes) * 10
    coarse = Rules.load(grounds.MAPS.parent / "examples" / "rules" / "muskets.toml")
    hexmap, each = grounds.jacksboro(side), (Rules("lob"), Rules(slopes=chart), coarse)
    rounds = [
        [time_build(hexmap, rules, 1, path).seconds for rules in each]
        for _ in range(1 if quick else 3)
    ]
    lob, *own = map(min, zip(*rounds, strict=True))
    for table, seconds in zip(("10×16", "4×9"), own, strict=True):
        yield Ratio(f"a user's {table} slope table, Jacksboro {side}²", seconds, "lob", lob)


def on_board(board: Path, scratch: Path, quick: bool) -> Iterator[Ratio]:
    for rules in (Rules("battletech", heights=(0, 1)), grounds.blind_hexes(heights=(0, 1))):
        what = f"{board.name}, {rules.name}, heights 0 and 1"
        yield _beside_walk(what, hexlos.load(board), rules, scratch, quick)


def _beside_walk(what: str, hexmap: HexMap, rules: Rules, scratch: Path, quick: bool) -> Ratio:
    """The walk is the engine's own, from a sample of observers, and must give the same answers."""
    path = scratch / "walked.h5"
    built = min(time_build(hexmap, rules, 1, path).seconds for _ in range(1 if quick else 3))
    random, ids = np.random.default_rng(0), np.flatnonzero(hexmap.present)
    seen, spent, lines = np.empty(len(ids), np.bool_), 0.0, 0
    with hexlos.open(path) as los:
        land = make_landscape(los.map, rules, los.contents.table)
        _walk_from(land, ids[0], ids, 0, 0, seen)  # compiles
        while spent < (0.5 if quick else 5):
            observer, ends = random.choice(ids), random.choice(rules.heights, 2).tolist()
            started = time.perf_counter()
            _walk_from(land, observer, ids, *ends, seen)
            spent, lines = spent + time.perf_counter() - started, lines + len(ids)
            if not np.array_equal(seen, los.viewshed(observer, heights=tuple(ends))[ids]):
                raise AssertionError(f"the walk and the file differ from hex {observer}")
    units = len(ids) * len(rules.heights)
    return Ratio("a walk of every pair", spent / lines * units * (units - 1) / 2, what, built)


@numba.njit
def _walk_from(land: Any, a: int, ids: Any, from_height: int, to_height: int, seen: Any) -> None:
    a_end = end_height(land, a, from_height)
    for at, b in enumerate(ids):
        seen[at] = points_between(land, a, b, a_end, end_height(land, b, to_height)) != BLOCKED
