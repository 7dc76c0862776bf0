"""Slope tables, held as integer thresholds: `need[run, s]` is the least rise with a slope of s.

    slope(rise, run) = floor(3 * degrees(atan(rise * level_height / (run * hex_size))) + 0.5)

is at least s exactly when rise >= run * tan((s - 1/2) / 3 degrees) * hex_size / level_height.
A printed table is searched for its thresholds. Everything else works from them, in integers.
"""

import math
from bisect import bisect_right
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import cache

import numpy as np
from numpy.typing import NDArray

from hexlos.rules.postfix import Rows

STEEPEST = 270
"""The formula's slope of a vertical line: three to a degree."""
UNREACHABLE = 32767
"""The threshold of a slope that no rise has."""
_PI = Decimal("3.14159265358979323846264338327950288419716939937510")

Slope = int | Fraction


class SlopeTable:
    """The slope of any rise over runs up to the length of `need`. With none, it is the ratio."""

    def __init__(self, need: NDArray[np.int16] | None) -> None:
        # Aligned and native, for `slope` to search its memory.
        self.need = None if need is None else np.require(need, np.int16, ["C", "A"])

    def slope(self, rise: int, run: int) -> Slope:
        if rise <= 0:
            return 0 if self.need is not None else Fraction(0)
        if self.need is None:
            return Fraction(rise, run)
        return bisect_right(self.need[run].data, rise) - 1


def ratio_as_angle(slope: Slope, gradient: float) -> tuple[float, float]:
    """Rise over run in degrees and in percent. `gradient` is level height over hex size."""
    return math.degrees(math.atan(slope * gradient)), 100 * slope * gradient


@cache
def thirds_as_angle(slope: int) -> tuple[float, float]:
    """Thirds of a degree in degrees and in percent."""
    # The steepest value stands for everything from 89 5/6 degrees up, and has no tangent.
    return slope / 3, 100 * math.tan(math.radians(min(slope, 269.5) / 3))


def printed_thresholds(rows: Rows, runs: int) -> NDArray[np.int16]:
    """`need` for a printed table. Where its slopes pass STEEPEST, their ranks stand for them."""
    slopes = np.array(rows)
    if slopes.max() > STEEPEST:
        slopes = np.union1d(0, slopes).searchsorted(slopes)
    wanted = np.arange(max(slopes.max(), STEEPEST) + 1)
    columns = slopes.T[: max(runs, 1)]
    rises = np.array([column.searchsorted(wanted) + 1 for column in columns])
    need = np.where(rises > len(slopes), UNREACHABLE, rises).astype(np.int16)
    need = need[np.clip(np.arange(runs + 1) - 1, 0, len(need) - 1)]
    need[0], need[:, 0] = 1, 0  # as in the formula
    return need


def formula_thresholds(levels_a_hex: float, runs: int) -> NDArray[np.int16]:
    """`need` for the formula, where a hex is as wide as `levels_a_hex` levels are high."""
    need = np.ceil(np.arange(runs + 1)[:, None] * (_tangents() * levels_a_hex))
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
