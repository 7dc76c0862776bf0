"""A vectorised environment: 64 games on one generated map, stepped together.

    python examples/environment.py [--steps N]

In each game, scouts cross the map while sentries shoot at those they see. Scouts take the
least-exposed path past the sentries that they have found so far.
"""

import argparse
from typing import Any

import numpy as np
from numpy.typing import NDArray

import hexlos

GAMES, SIDE, SCOUTS, SENTRIES = 64, 40, 8, 4
SCOUT_RANGE = 16
STEP_COST = 0.005
"""What a scout gives for a shorter way, as a chance of being hit."""
Array = NDArray[Any]


def make_map(random: np.random.Generator) -> hexlos.LineOfSight:
    rows, cols = np.indices((SIDE, SIDE))
    level = np.floor(np.sin(rows / 3) + np.cos(cols / 4))
    woods = 2 * (random.random(level.shape) < 0.06)
    hexmap = hexlos.HexMap.from_arrays(level, obstacle=woods)
    return hexlos.build(hexmap, rules=hexlos.Rules(heights=(0, 1)))


class Environment:
    """Arrays are (game, unit), or (game, id)."""

    def __init__(self, los: hexlos.LineOfSight, random: np.random.Generator) -> None:
        self.los, self.random = los, random
        ids = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)
        self.is_goal = np.isin(ids, ids[:, -1]).ravel()
        self.scouts = random.choice(ids[:, 0], (GAMES, SCOUTS))
        self.tall = random.integers(0, 2, (GAMES, SCOUTS))
        self.alive = np.ones((GAMES, SCOUTS), bool)
        self.sentries = random.choice(ids[:, 12:-4].ravel(), (GAMES, SENTRIES))
        self.ranges = random.integers(6, 13, (GAMES, SENTRIES))
        self.accuracy = random.uniform(0.05, 0.25, (GAMES, SENTRIES))
        self.found = np.zeros((GAMES, SENTRIES), bool)

    def observe(self) -> Array:
        """The threat from the sentries that have been found."""
        seen = self.los.seen_by(
            self.scouts, axis=-1, where=self.alive, heights=(self.tall, 1), max_range=SCOUT_RANGE
        )
        self.found |= np.take_along_axis(seen, self.sentries, axis=-1)
        return self.threat(self.found)

    def threat(self, known: Array | bool) -> Array:
        """For a scout in each hex, the hits to expect in a step."""
        return self.los.count_seen_by(
            self.sentries,
            axis=-1,
            where=known,
            heights=(1, 0),
            max_range=self.ranges,
            weights=self.accuracy,
        )

    def step(self, moves: Array) -> None:
        moving = self.alive & ~self.is_goal[self.scouts]
        self.scouts = np.where(moving, moves, self.scouts)
        danger = np.take_along_axis(self.threat(True), self.scouts, axis=-1)
        self.alive &= ~moving | (self.random.random(danger.shape) >= danger)


def least_exposed_steps(hexmap: hexlos.HexMap, threat: Array, is_goal: Array) -> Array:
    """(game, id): the next hex on the path to a goal that has the least threat in all."""
    beside = hexmap.neighbour_table
    cost = np.ascontiguousarray(threat.T) + STEP_COST
    # By id and game, the cost of the rest of the way. The extra row is for a neighbour of -1.
    rest = np.full((len(beside) + 1, len(threat)), np.inf)
    rest[:-1][is_goal] = 0
    while True:
        nearer = np.minimum(rest[:-1], cost + rest[beside.T].min(axis=0))
        if np.array_equal(nearer, rest[:-1]):
            return np.take_along_axis(beside, rest[beside].argmin(axis=1), axis=1).T
        rest[:-1] = nearer


def play(los: hexlos.LineOfSight, steps: int, *, careful: bool) -> float:
    """The share of scouts that get across."""
    games = Environment(los, np.random.default_rng(1))
    for number in range(steps):
        threat = games.observe() * careful
        if number % 3 == 0:  # planning costs far more than looking
            plan = least_exposed_steps(los.map, threat, games.is_goal)
        games.step(np.take_along_axis(plan, games.scouts, axis=-1))
    return float((games.alive & games.is_goal[games.scouts]).mean())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=70, metavar="N", help="default: 70")
    steps, los = parser.parse_args().steps, make_map(np.random.default_rng(0))
    for path, careful in ("shortest", False), ("least-exposed", True):
        print(f"By the {path} path, {play(los, steps, careful=careful):.0%} of scouts get across.")
