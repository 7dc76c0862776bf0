"""A small game that plays itself: two sides make for a hill, and try to see without being seen.

    python examples/bot.py [MAP] [--rounds N]

Each round, every unit may step to a neighbouring hex, turn, and drop smoke beside itself. Then a
side scores a point for each sighting of an enemy, and the smoke clears.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

import hexlos
import hexlos.jit

RIDGE = Path(__file__).resolve().parents[1] / "maps" / "ridge.csv"
UNITS = {"infantry": 0, "tank": 1, "helicopter": 10}
"""Their heights, in levels."""
RULES = hexlos.Rules(heights=tuple(UNITS.values()), hindrance_limit=3)
RANGE, ARC = 12, 120
SMOKE = (3, 3)
"""Three levels high, and thick enough to block."""
HEX, HEIGHT, FACING = range(3)
"""A side is an array with a row for each unit, and these columns."""
NONE = -1
Array = NDArray[Any]


def sightings(game: hexlos.Game, ours: Array, theirs: Array) -> int:
    """A side's score, from Python: one call finds what each of its units sees."""
    standing = np.zeros(game.map.present.size, int)
    standing[theirs[:, HEX]] = theirs[:, HEIGHT]
    heights, facing = (ours[:, HEIGHT], standing), ours[:, FACING]
    seen = game.viewsheds(ours[:, HEX], heights=heights, max_range=RANGE, facing=facing, arc=ARC)
    return int(seen[:, theirs[:, HEX]].sum())


@numba.njit
def quick_sightings(compiled: Any, centres: Array, ours: Array, theirs: Array) -> int:
    """The same score inside the search, a line at a time."""
    count = 0
    for a, height, facing in ours:
        for b, their_height, _ in theirs:
            right, down = centres[b, 0] - centres[a, 0], centres[b, 1] - centres[a, 1]
            aside = (np.degrees(np.arctan2(right, -down)) - facing + 180) % 360 - 180
            if abs(aside) <= ARC / 2 + 1e-7 and hexlos.jit.distance(compiled, a, b) <= RANGE:
                count += hexlos.jit.sees(compiled, a, b, height, their_height)
    return count


@numba.njit
def best_order(
    compiled: Any,
    centres: Array,
    ours: Array,
    theirs: Array,
    unit: int,
    steps: Array,
    beside: Array,
    hill: int,
) -> tuple[int, int, int]:
    """Tries every step, cloud and facing for one unit, and leaves the game as it was."""
    ours, ahead, before = ours.copy(), ours[unit, FACING], hexlos.jit.mark(compiled)
    best, best_value = (NONE, NONE, NONE), -np.inf
    for step in steps:
        ours[unit, HEX] = step
        for side in range(-1, 6):
            cloud = NONE if side < 0 else beside[step, side]
            if cloud != NONE:
                hexlos.jit.set_smoke(compiled, cloud, *SMOKE)
            seen = quick_sightings(compiled, centres, theirs, ours)
            for turn in range(0, 360, 60):
                ours[unit, FACING] = facing = (ahead + turn) % 360
                lead = quick_sightings(compiled, centres, ours, theirs) - seen
                value = 10 * lead - hexlos.jit.distance(compiled, step, hill)
                if value > best_value:
                    best, best_value = (step, facing, cloud), value
            hexlos.jit.undo(compiled, before)
    return best


def move(game: hexlos.Game, ours: Array, theirs: Array, unit: int, hill: int) -> str:
    """Carries out a unit's best order, and says what it was."""
    hexmap, here = game.map, ours[unit, HEX]
    free = np.setdiff1d(hexmap.neighbours(here), [ours[:, HEX], theirs[:, HEX]])
    steps, beside = np.append(here, free), hexmap.neighbour_table
    step, facing, cloud = best_order(
        game.compiled, hexmap.centres, ours, theirs, unit, steps, beside, hill
    )
    ours[unit, HEX], ours[unit, FACING] = step, facing
    order = f"{list(UNITS)[unit]} {hexmap.label(step)} facing {facing}"
    if cloud == NONE:
        return order
    game.set(cloud, smoke=SMOKE)
    return f"{order} (smoke in {hexmap.label(cloud)})"


def play(los: hexlos.LineOfSight, rounds: int) -> None:
    hexmap, game = los.map, los.live()
    hill, hexes = los.exposure().argmax(), np.flatnonzero(hexmap.present)
    near = hexes[hexmap.distance(hill, hexes) <= RANGE]
    if len(near) < 2 * len(UNITS):
        sys.exit("this map has no room for both sides")
    west_to_east = near[hexmap.centres[near, 0].argsort(kind="stable")]
    sides = {
        name: np.array(
            [[i, height, facing] for i, height in zip(line, UNITS.values(), strict=False)]
        )
        for name, line, facing in (("West", west_to_east, 120), ("East", west_to_east[::-1], 300))
    }
    score, clear_air = dict.fromkeys(sides, 0), game.mark()
    turns = [("West", "East"), ("East", "West")]
    print(f"The hill is {hexmap.label(hill)}.")
    for number in range(1, rounds + 1):
        for us, them in turns:
            orders = [move(game, sides[us], sides[them], unit, hill) for unit in range(len(UNITS))]
            print(f"  {us}: {', '.join(orders)}")
        for us, them in turns:
            score[us] += sightings(game, sides[us], sides[them])
        print(f"After round {number}: West {score['West']}, East {score['East']}")
        game.undo(clear_air)
        turns.reverse()  # moving last is an advantage


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("map", nargs="?", default=RIDGE, help="default: the ridge map")
    parser.add_argument("--rounds", type=int, default=12, metavar="N", help="default: 12")
    arguments = parser.parse_args()
    try:
        play(hexlos.build(hexlos.load(arguments.map), rules=RULES), arguments.rounds)
    except hexlos.HexlosError as error:
        sys.exit(str(error))
