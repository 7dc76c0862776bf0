"""Exact chances and repeatable rolls."""

import random
from fractions import Fraction
from functools import reduce
from typing import Annotated

import numpy as np
from pydantic import Field

from hexlos.tactics.records import Whole, checked

Seed = Annotated[Whole, Field(ge=0, le=2**63 - 1)]


def chances(dice: int, sides: int) -> dict[int, Fraction]:
    """The probability of each total."""
    ways = reduce(np.convolve, [np.ones(sides, object)] * dice)  # Python's integers, of any size
    return {total: Fraction(count, sides**dice) for total, count in enumerate(ways, dice)}


def roll(dice: int, sides: int, seed: int) -> tuple[int, ...]:
    """The faces that come up, from 1."""
    # Python promises the same sequence in every version for random(), but not for randint().
    generator = random.Random(checked(seed, Seed, "seed"))
    return tuple(1 + int(generator.random() * sides) for _ in range(dice))
