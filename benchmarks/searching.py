"""What a bot's search costs: steps of a game in Numba, and lists of hexes within a range."""

import timeit
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numba
import numpy as np

import hexlos
from benchmarks import grounds
from benchmarks.costs import Ratio
from hexlos import HexMap, Rules, jit

_STEPS, _RANGE = 2000, 12


@numba.njit(inline="always")
def _ask(compiled: Any, ours: Any, theirs: Any, step: int) -> int:
    """One of our units, in turn, against all of theirs."""
    seen, unit = 0, ours[step % len(ours)]
    for enemy in theirs:
        seen += jit.sees(compiled, unit, enemy)
    return seen


@numba.njit
def _look_up(compiled: Any, ours: Any, theirs: Any) -> int:
    seen = 0
    for step in range(_STEPS):
        seen += _ask(compiled, ours, theirs, step)
    return seen


@numba.njit
def _search(game: Any, ours: Any, theirs: Any, hexes: Any, smoke: bool) -> int:
    seen = 0
    for step, hex_id in enumerate(hexes):
        mark = jit.mark(game)
        if smoke:
            jit.set_opaque(game, hex_id, True)
        else:
            jit.set_obstacle(game, hex_id, 0)
        seen += _ask(game, ours, theirs, step)
        jit.undo(game, mark)
    return seen


def _best_of_turns(jobs: list[Callable[[], Any]], rounds: int) -> list[float]:
    times = [[timeit.timeit(job, number=1) for job in jobs] for _ in range(1 + rounds)]
    return list(map(min, zip(*times, strict=True)))


def steps(_: Path, quick: bool) -> Iterator[Ratio]:
    """Each step changes one of 60 hexes among the units."""
    ours, theirs, others = grounds.armies(np.random.default_rng(0))
    hexmap = grounds.jacksboro(grounds.BATTLEFIELD)
    los = hexlos.build(hexmap.replace(obstacle=dict.fromkeys(others.tolist(), 3)))
    search = partial(_search, los.live().compiled, ours, theirs, np.resize(others, _STEPS))
    jobs = [partial(_look_up, los.compiled, ours, theirs), lambda: search(True)]
    stored, *searches = _best_of_turns([*jobs, lambda: search(False)], 5 if quick else 100)
    for change, seconds in zip(("drop smoke", "fell a building"), searches, strict=True):
        what = f"in Numba: mark, {change}, ask 30 pairs, undo"
        yield Ratio(what, 1e9 * seconds / _STEPS, "30 stored lookups", 1e9 * stored / _STEPS, "ns")


def id_lists(scratch: Path, quick: bool) -> Iterator[Ratio]:
    def lists_on(hexmap: HexMap) -> Callable[[], Any]:
        rules = Rules(max_range=2 * _RANGE if quick else None)
        los = hexlos.build(hexmap, scratch / f"{hexmap.hex_count}.h5", rules=rules)
        hexes = np.random.default_rng(0).choice(np.flatnonzero(hexmap.present), 500).tolist()
        return lambda: [los.visible_ids(hex_id, max_range=_RANGE) for hex_id in hexes]

    maps = hexlos.load(grounds.MAPS / "jacksboro.tif"), grounds.jacksboro(grounds.BATTLEFIELD)
    large, small = (1e6 * s / 500 for s in _best_of_turns([*map(lists_on, maps)], 10))
    what = f"visible_ids within {_RANGE}, on {maps[0].hex_count:,} hexes"
    yield Ratio(what, large, f"on {maps[1].hex_count:,}", small, "µs")
