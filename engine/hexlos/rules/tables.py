"""Slope tables, held as integer thresholds.

    slope(rise, run) = floor(3 * degrees(atan(rise * level_height / (run * hex_size))) + 0.5)

is at least s exactly when rise >= run * tan((s - 1/2) / 3 degrees) * hex_size / level_height.
That least rise is `need[run, s]`. Everything else works from it, in integers.
"""

import math
from bisect import bisect_right
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import cache

import numpy as np
from numpy.typing import NDArray

STEEPEST = 270
"""The slope of a vertical line: three to a degree."""
UNREACHABLE = 32767
"""The threshold of a slope that no rise has."""

CHART_RISES, CHART_RUNS = 10, 16
"""Where the printed chart ends."""
_CHART_LEVELS_A_HEX = 330 / 20
_PI = Decimal("3.14159265358979323846264338327950288419716939937510")

Slope = int | Fraction


class SlopeTable:
    """The slope of any rise over runs up to the length of `need`. `exact` has no thresholds."""

    def __init__(self, need: NDArray[np.int16] | None) -> None:
        # Aligned and native, for `slope` to search its memory.
        self.need = None if need is None else np.require(need, np.int16, ["C", "A"])

    def slope(self, rise: int, run: int) -> Slope:
        if rise <= 0:
            return 0 if self.need is not None else Fraction(0)
        if self.need is None:
            return Fraction(rise, run)
        return bisect_right(self.need[run].data, rise) - 1

    def describe(self, slope: Slope, gradient: float) -> tuple[float, float, float]:
        """A slope as a plain number, in degrees and in percent, for people to read.

        `gradient` is level height over hex size.
        """
        if self.need is None:
            return float(slope), math.degrees(math.atan(slope * gradient)), 100 * slope * gradient
        return _described(slope)


@cache
def _described(slope: int) -> tuple[float, float, float]:
    # The steepest value stands for everything from 89 5/6 degrees up, and has no tangent.
    return slope, slope / 3, 100 * math.tan(math.radians(min(slope, 269.5) / 3))


def chart_rises(run: NDArray[np.int64], _levels_a_hex: float) -> NDArray[np.int16]:
    """The printed chart: the formula at one scale, cut off at its last rise and run."""
    need = formula_rises(np.minimum(run, CHART_RUNS), _CHART_LEVELS_A_HEX)
    need[need > CHART_RISES] = UNREACHABLE
    return need


def adjacent_rises(run: NDArray[np.int64], _levels_a_hex: float) -> NDArray[np.int16]:
    """No slopes at all, but that any rise in the next hex is steeper than anything further."""
    need = np.full((len(run), STEEPEST + 1), UNREACHABLE, np.int16)
    need[:, 0], need[run <= 1, 1] = 0, 1
    return need


def formula_rises(run: NDArray[np.int64], levels_a_hex: float) -> NDArray[np.int16]:
    """`need` for these runs, where a hex is as wide as `levels_a_hex` levels are high."""
    need = np.ceil(run[:, None] * (_tangents() * levels_a_hex))
    need[:, 1:] = np.clip(need[:, 1:], 1, UNREACHABLE)
    return need.astype(np.int16)


@cache
def _tangents() -> NDArray[np.float64]:
    """tan((s - 1/2) / 3 degrees) for each slope s, and 0 for slope 0.

    Worked in decimal, since C libraries differ in the last bit of tan and answers must not.
    """
    with localcontext(prec=45):
        angle = _PI / 1080  # a sixth of a degree
        terms = [Decimal(1)]
        for power in range(1, 20):
            terms.append(terms[-1] * angle / power)
        cosine = sum(terms[0::4], Decimal(0)) - sum(terms[2::4])
        tangent = (sum(terms[1::4], Decimal(0)) - sum(terms[3::4])) / cosine
        step = 2 * tangent / (1 - tangent * tangent)
        tangents = [0.0]
        for _ in range(STEEPEST):
            tangents.append(float(tangent))
            tangent = (tangent + step) / (1 - tangent * step)
    return np.array(tangents)
