"""What a bot asks at every step, beside what it could do for itself.

    python -m benchmarks.play [--quick] [--board FILE] [--json OUT]

Cases are measured as in `benchmarks.lookups`. Without a board, its cases use a generated map.
"""

import argparse
import json
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

import hexlos
from benchmarks import grounds, report
from benchmarks.lookups import Case, measure, table_row

GAMES, UNITS, STEPS = 64, 8, 20
BATTLETECH = hexlos.Rules("battletech", heights=(0, 1))


def battlefield(side: int) -> hexlos.HexMap:
    """Low hills, with light woods on a quarter of them."""
    hills = hexlos.HexMap.from_arrays(grounds.rolling_levels(side) // 4)
    return grounds.with_soft_woods(hills)


def many_games() -> Iterator[Case]:
    hexmap, random = battlefield(40), np.random.default_rng(0)
    los, ids = hexlos.build(hexmap, rules=BATTLETECH), np.arange(40 * 40)
    dense = np.array([los.matrix(heights=(own, 1)) for own in (0, 1)])
    distance = hexmap.distance(ids[:, None], ids).astype(np.uint8)
    steps = random.choice(ids, (STEPS, GAMES, UNITS))
    tall, weights = (
        random.integers(0, 2, (GAMES, UNITS)),
        random.integers(1, 40, (GAMES, UNITS)) / 4,
    )
    ranges = random.choice(np.uint8([6, 9, 15, 21]), (GAMES, UNITS))

    def threat(units: Any) -> Any:
        sees = dense[tall, units] & (distance[units] <= ranges[..., None])
        return np.einsum("gu,gui->gi", weights, sees)

    asked: dict[str, Any] = {"axis": -1, "heights": (tall, 1)}
    yield Case(
        f"seen_by, {GAMES} games of {UNITS} units with their own heights",
        lambda: map(partial(los.seen_by, **asked), steps),
        "NumPy on a dense bool matrix",
        lambda: (dense[tall, units].any(axis=1) for units in steps),
        STEPS,
        unit="call",
        target=3,
    )
    yield Case(
        "The same as a threat map, with weights and ranges",
        lambda: map(partial(los.count_seen_by, **asked, weights=weights, max_range=ranges), steps),
        "NumPy on dense matrices of sight and range",
        lambda: map(threat, steps),
        STEPS,
        unit="call",
        target=3,
    )


def range_and_arc(los: hexlos.LineOfSight) -> Iterator[Case]:
    random, hexmap = np.random.default_rng(1), los.map
    hexes = np.flatnonzero(hexmap.present)
    facing = 60 * random.integers(0, 6, 12)
    narrow = partial(los.seen_by, max_range=21, facing=facing, arc=120)

    def by_hand(units: Any, facing: Any = facing, max_range: float = 21) -> Any:
        flat = hexlos.HexMap.from_arrays(np.zeros(hexmap.shape), layout=hexmap.grid.page_layout)
        a, b = units[:, None], np.arange(hexmap.grid.size)
        aside = (flat.bearing(a, b) - facing[:, None] + 180) % 360 - 180
        inside = (flat.distance(a, b) <= max_range) & ((abs(aside) <= 60) | (a == b))
        return (los.viewsheds(units) & inside).any(axis=0)

    steps = random.choice(hexes, (10 * STEPS, 12))
    yield Case(
        "seen_by, 12 units with a range of 21 and an arc",
        lambda: map(narrow, steps),
        "seen_by with neither",
        lambda: map(los.seen_by, steps),
        len(steps),
        unit="call",
        target=1.2,
        expected=lambda: map(by_hand, steps),
    )

    turns = count()

    def turning() -> Iterator[tuple[Any, Any]]:
        """No facing is ever asked for twice."""
        nudged = facing + 1 + next(turns) * 1e-9
        return ((units, nudged + step * 0.37) for step, units in enumerate(steps[:STEPS]))

    yield Case(
        "seen_by, 12 units with an arc, no range, and new facings",
        lambda: (los.seen_by(units, facing=new, arc=120) for units, new in turning()),
        "Their viewsheds, cut by bearings in NumPy",
        lambda: (by_hand(units, new, np.inf) for units, new in turning()),
        STEPS,
        unit="call",
    )


def changed_maps(side: int) -> Iterator[Case]:
    los, random = hexlos.build(grounds.jacksboro(side)), np.random.default_rng(2)
    game, hexmap = los.live(), los.map
    lowered = random.choice(hexmap.hex_count, 100, replace=False)
    game.set(lowered, level=hexmap.level[lowered] - 3)
    yield Case(
        f"game.exposure after lowering 100 of {hexmap.hex_count:,} hexes",
        lambda: [game.exposure()],
        "A rebuild in memory",
        lambda: [hexlos.build(game.map).exposure()],
        1,
        unit="call",
        target=2,
    )

    busy, changed = los.live(), random.permutation(hexmap.hex_count)[: hexmap.hex_count * 10 // 12]
    busy.set(changed, obstacle=1)
    lines = random.integers(0, hexmap.hex_count, (200, 2)).tolist()
    same, heights = hexlos.build(busy.map), count()

    def after_a_change(a: int, b: int) -> str:
        busy.set(a, obstacle=2 + next(heights) % 2)  # what stands in an end hex never blocks
        verdict = busy.explain(a, b).verdict
        busy.undo(start)
        return verdict

    start = busy.mark()
    yield Case(
        f"A change, explain and undo, with {len(changed):,} hexes changed",
        lambda: (after_a_change(a, b) for a, b in lines),
        "explain on a file",
        lambda: (same.explain(a, b).verdict for a, b in lines),
        len(lines),
        unit="call",
        target=3,
    )

    def set_and_clear(hexes: Any, times: int) -> Iterator[bool]:
        fresh = los.live()
        for _ in range(times):
            fresh.set(hexes, obstacle=1)
            fresh.set(hexes, obstacle=0)
        yield not fresh.map.obstacle.any()

    yield Case(
        f"Setting and clearing {len(changed):,} hexes",
        partial(set_and_clear, changed, 1),
        "A tenth of them, ten times",
        partial(set_and_clear, changed[: len(changed) // 10], 10),
        1,
        unit="call",
        target=1.5,
    )


def new_maps() -> Iterator[Case]:
    hexmap = battlefield(40)
    yield Case(
        "hexlos.live on a 40×40 map, and a first sees",
        lambda: [hexlos.live(hexmap, BATTLETECH).sees(0, 820)],
        "A build in memory",
        lambda: [hexlos.build(hexmap, rules=BATTLETECH).sees(0, 820)],
        1,
        unit="call",
    )


def measure_all(board: Path | None, *, quick: bool) -> Iterator[dict[str, Any]]:
    hexmap = hexlos.load(board) if board else battlefield(40 if quick else 104)
    los = hexlos.build(hexmap, rules=BATTLETECH)
    for cases in many_games(), range_and_arc(los), changed_maps(40 if quick else 110), new_maps():
        yield from (measure(case, 2 if quick else 9) for case in cases)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--quick", action="store_true", help="small maps, to see that it works")
    parser.add_argument("--board", type=Path, metavar="FILE", help="a MegaMek board")
    parser.add_argument("--json", type=Path, metavar="OUT", help="also write the results here")
    arguments = parser.parse_args()
    print("| Query | Time | Floor | Time | Ratio | Target |\n|---|---|---|---|---|---|")
    results = []
    for result in measure_all(arguments.board, quick=arguments.quick):
        print(table_row(result), flush=True)
        results.append(result)
    if arguments.json:
        run = {"machine": report.machine(), "play": results}
        arguments.json.parent.mkdir(parents=True, exist_ok=True)
        arguments.json.write_text(json.dumps(run, indent=1), encoding="utf-8")


if __name__ == "__main__":
    main()
