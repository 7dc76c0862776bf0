"""The baseline: a compiled walk of each line, in integers, that stops at the first blocker.

It is written to be quick: table look-ups instead of arithmetic, no division along the line, and
the pairs of one observer in reading order. It keeps no matrix and writes no file.
"""

import time
from typing import Any

import numba
import numpy as np
from numba import uintp
from numpy.typing import NDArray

from hexlos import HexMap, LineOfSight
from hexlos.rules.tables import UNREACHABLE, SlopeTable

_NOTHING = -20_000
_MARGIN = 2


@numba.njit(cache=True, inline="always")
def _clear(
    tops: Any, stride: int, low: int, dq: int, dr: int, eye: int, end: int, tables: Any
) -> bool:
    slopes, need = tables
    # The two unit steps on either side of the line, and how many of each it takes.
    ds = -dq - dr
    if abs(ds) >= abs(dq) and abs(ds) >= abs(dr):
        span, aside, ahead, turn = abs(ds), abs(dr), 1, stride - 1
        sign = 1 if ds < 0 else -1
    elif abs(dq) >= abs(dr):
        span, aside, ahead, turn = abs(dq), abs(dr), 1, -stride
        sign = 1 if dq > 0 else -1
    else:
        span, aside, ahead, turn = abs(dr), abs(dq), stride, -1
        sign = 1 if dr > 0 else -1
    ahead, turn = sign * ahead, sign * turn
    # A hex is on the line if |cross| is at most this. Only along hexsides does a touch count.
    reach = (span + max(aside, span - aside) - (2 * aside != span)) // 3
    exact = len(need) == 0
    steeper = uintp(0 if exact else slopes[uintp(span), uintp(end - eye)] + 1)
    here, cross = low, 0
    for run in range(1, span):
        here, cross = here + ahead, cross + aside
        if cross >= span:
            here, cross = here + turn, cross - span
        top = tops[uintp(here)] if cross <= reach else _NOTHING
        if span - cross <= reach:
            top = max(top, tops[uintp(here + turn)])
        if exact:
            if (top - eye) * span > (end - eye) * run:
                return False
        elif top > end or top - eye >= need[steeper, uintp(run)]:
            return False
    return True


@numba.njit(cache=True)
def _viewshed(tops: Any, stride: int, hexes: Any, tables: Any, a: int, seen: Any) -> None:
    aq, ar, a_end = hexes[a]
    for b in range(len(hexes)):
        bq, br, b_end = hexes[b, 0], hexes[b, 1], hexes[b, 2]
        # With overtop, level ends agree, so one direction is enough.
        if a_end <= b_end:
            seen[b] = _clear(tops, stride, ar * stride + aq, bq - aq, br - ar, a_end, b_end, tables)
        else:
            seen[b] = _clear(tops, stride, br * stride + bq, aq - bq, ar - br, b_end, a_end, tables)


def _tables(table: SlopeTable, relief: int) -> tuple[NDArray[np.int16], NDArray[np.int16]]:
    if table.need is None:
        return np.empty((0, 0), np.int16), np.empty((0, 0), np.int16)
    rises = np.arange(relief + 1)
    slopes = np.array([row.searchsorted(rises, side="right") - 1 for row in table.need], np.int16)
    return slopes, np.pad(table.need, ((0, 0), (0, 1)), constant_values=UNREACHABLE).T.copy()


def seconds_for_all_pairs(los: LineOfSight, sample_seconds: float) -> float:
    """Walks from random observers to every hex, and scales the time up to all unordered pairs.

    Its answers must equal the engine's, which must have been built with default options.
    """
    hexmap: HexMap = los.map
    ids = np.flatnonzero(hexmap.present)
    q, r = (axis - axis.min() + _MARGIN for axis in hexmap.grid.axial(ids))
    stride = int(q.max()) + _MARGIN + 1
    tops = np.full((int(r.max()) + _MARGIN + 1) * stride, _NOTHING, np.int16)
    tops[r * stride + q] = hexmap.top[ids]
    hexes = np.stack([q, r, hexmap.ground[ids]], axis=1).astype(np.int32)
    tables = _tables(los.contents.table, int(np.ptp(hexmap.ground[ids])))
    seen = np.empty(len(ids), np.bool_)
    _viewshed(tops, stride, hexes[:1], tables, 0, seen)  # compiles

    spent, observers = 0.0, 0
    for observer in np.random.default_rng(0).permutation(len(ids)).tolist():
        started = time.perf_counter()
        _viewshed(tops, stride, hexes, tables, observer, seen)
        spent, observers = spent + time.perf_counter() - started, observers + 1
        if not np.array_equal(seen, los.viewshed(int(ids[observer]))[ids]):
            raise AssertionError(f"the walk and the engine differ from hex {ids[observer]}")
        if spent > sample_seconds and observers >= 8:
            break
    return spent / observers * (len(ids) - 1) / 2
