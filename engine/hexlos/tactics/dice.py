"""Exact chances and repeatable rolls."""

import random
from collections import Counter
from fractions import Fraction
from typing import Annotated

from hexlos.tactics.records import Between, checked

Seed = Annotated[int, Between(0, 2**63 - 1)]


def chances(dice: int, sides: int) -> dict[int, Fraction]:
    """The probability of each total."""
    ways = Counter({0: 1})
    for _ in range(dice):
        before, ways = ways, Counter()
        for total, count in before.items():
            ways.update({total + face: count for face in range(1, sides + 1)})
    return {total: Fraction(count, sides**dice) for total, count in sorted(ways.items())}


def roll(dice: int, sides: int, seed: int) -> tuple[int, ...]:
    """The faces that come up, from 1."""
    # Python promises the same sequence in every version for random(), but not for randint().
    generator = random.Random(checked(seed, Seed, "seed"))
    return tuple(1 + int(generator.random() * sides) for _ in range(dice))
