"""The test of one peak-to-peak line.

A line takes one *step* for each cell along the raster's axis on which it goes further. Between
its ends, each step crosses the interior of one cell, or of two side by side.
"""

from typing import NamedTuple

import numpy as np
from numba import uintp
from numpy.typing import NDArray

from hexlos.kernel.compiler import inlined, not_inlined
from hexlos.kernel.peaks.ground import AXES, PEAK_COL, PEAK_ROW, STRETCH, SUMMIT, Peaks
from hexlos.kernel.simd import signed
from hexlos.kernel.walk.landscape import Landscape, hex_range
from hexlos.kernel.walk.lines import points_between
from hexlos.kernel.walk.sightline import BLOCKED
from hexlos.limits import MAX_FINE_CELLS
from hexlos.rules.tables import UNREACHABLE

_POINT = (2 * MAX_FINE_CELLS**2).bit_length()
"""The fraction bits of a sideways distance. At a step's edge, a line of n steps is on a cell's
side or at least 1 / 2n from it. That is 2n units or more, and rounding loses less than n."""
_HALF = 1 << (_POINT - 1)


class _Line(NamedTuple):
    low: int
    high: int
    low_end: int
    climb: int
    span: int
    steeper: int
    """The least slope that blocks."""
    ceiling: int
    """The greatest rise that does not block by overtopping."""
    start: int
    """The lower end's cell."""
    steps: int
    forward: int
    """What a step adds to a cell's index."""
    sideways: int
    drift: int
    """How far a step goes sideways, in fixed point."""


@inlined
def least_slope(peaks: Peaks, rise: int, run: int) -> int:
    """The slope of a rise of 0 or more, or on a tall map perhaps a little less."""
    column = min(rise >> peaks.climb_shift, peaks.slopes.shape[1] - 1)
    return peaks.slopes[uintp(run), uintp(column)]  # type: ignore[no-any-return]


@inlined
def _limit(peaks: Peaks, line: _Line, run: int) -> int:
    """The highest top that does not block at this run."""
    if len(peaks.need):
        rise = peaks.need[uintp(line.steeper), uintp(run)] - 1
    else:
        rise = signed(uintp(line.climb * run) // uintp(line.span))
    return line.low_end + min(rise, line.ceiling)


@inlined
def _cell(line: _Line, at: int, edge: int) -> int:
    """The cell in which step `at` starts (edge -1), has its middle (0) or ends (1)."""
    # Just inside the step, so that a cell touched only at its corner is left out.
    reach = (line.drift >> 1) - line.steps
    aside = (_HALF + at * line.drift + edge * reach) >> _POINT
    return uintp(line.start + at * line.forward + aside * line.sideways)  # type: ignore[no-any-return]


@inlined
def _blocks(peaks: Peaks, line: _Line, cell: int) -> bool:
    owner = signed(peaks.owners[cell])
    # A cell of no hex has NO_GROUND, which is too high at no run.
    run = hex_range(peaks.hexes, line.low, max(owner, 0))
    too_high: bool = peaks.tops[cell] > _limit(peaks, line, run)
    return too_high & (owner != line.low) & (owner != line.high)


@not_inlined
def _walk(peaks: Peaks, line: _Line, down: bool) -> int:
    """The step of a crest that blocks the line, or 0 if it is clear."""
    low, high = uintp(line.low), uintp(line.high)
    # No hex's run is less than its gain on any one axis. The line's own axis bounds it best.
    axis = 0
    while abs(peaks.hexes[high, axis] - peaks.hexes[low, axis]) < line.span:
        axis += 1
    origin = peaks.hexes[low, axis]
    if peaks.hexes[high, axis] < origin:
        axis, origin = axis + AXES, -origin
    # `base` is the window that starts beside the lower end, moved on by one stretch at a time.
    along, aside = peaks.hexes[low, PEAK_ROW], peaks.hexes[low, PEAK_COL]
    breadth, base = peaks.width, 0
    if not down:
        along, aside = aside, along
        breadth, base = peaks.height, (peaks.height + STRETCH - 1) // STRETCH * peaks.width
    base += along // STRETCH * breadth + aside
    last = STRETCH - 1 - along % STRETCH
    if line.forward < 0:
        breadth, last = -breadth, along % STRETCH
    first, reach = 1, (line.drift >> 1) - line.steps
    while first < line.steps:
        last = min(last, line.steps - 1)
        if line.sideways > 0:
            window = base + ((_HALF + first * line.drift - reach) >> _POINT)
        else:
            window = base - ((_HALF + last * line.drift + reach) >> _POINT)
        run = min(max(peaks.windows[uintp(window), uintp(axis)] - origin, 1), line.span)
        limit = _limit(peaks, line, run)
        if peaks.windows[uintp(window), SUMMIT] > limit:
            for at in range(first, last + 1):
                for edge in (-1, 1):
                    cell = _cell(line, at, edge)
                    if peaks.tops[cell] > limit and _blocks(peaks, line, cell):
                        return _crest(peaks.tops, line, at)
        first, last, base = last + 1, last + STRETCH, base + breadth
    return 0


@inlined
def _crest(tops: NDArray[np.int16], line: _Line, at: int) -> int:
    """The step up to which the ground goes on rising in the lower end's view: the best hint."""
    rise = tops[_cell(line, at, 0)] - line.low_end
    while at + 1 < line.steps:
        further = tops[_cell(line, at + 1, 0)] - line.low_end
        if further * at < rise * (at + 1):
            break
        at, rise = at + 1, further
    return at


@inlined
def clear_upward(
    peaks: Peaks,
    low: int,
    high: int,
    low_end: int,
    high_end: int,
    hints: tuple[int, int],
    land: Landscape | None,
) -> tuple[bool, tuple[int, int]]:
    """Whether the line from hex `low` to hex `high` is clear, where `low_end <= high_end`.

    Also gives the hints for a line nearby: how many steps from each end to look first for a
    blocker. Any hints give the same answer, and (0, 0) is none.
    `land` is for lines at close range, and is None under a rule that has none.
    """
    span, climb = hex_range(peaks.hexes, low, high), high_end - low_end
    if span <= 1 or span > peaks.reach:
        return span <= 1, hints
    if land is not None:  # noqa: SIM102  (Numba drops a branch only for a test by itself)
        if span <= peaks.close_range:
            return points_between(land, low, high, low_end, high_end) != BLOCKED, hints
    steeper = 0
    if len(peaks.need):
        steeper = least_slope(peaks, climb, span) + 1
        while peaks.need[uintp(steeper), uintp(span)] <= climb:
            steeper += 1
    row, col = peaks.hexes[uintp(low), PEAK_ROW], peaks.hexes[uintp(low), PEAK_COL]
    rows, cols = peaks.hexes[uintp(high), PEAK_ROW] - row, peaks.hexes[uintp(high), PEAK_COL] - col
    forward, sideways = peaks.width if rows > 0 else -peaks.width, 1 if cols > 0 else -1
    steps, aside = abs(rows), abs(cols)
    down = steps >= aside
    if not down:
        steps, aside, forward, sideways = aside, steps, sideways, forward
    drift = signed(uintp(aside << _POINT) // uintp(steps))
    ceiling = climb if peaks.overtop else UNREACHABLE
    start = row * peaks.width + col
    line = _Line(
        low, high, low_end, climb, span, steeper, ceiling, start, steps, forward, sideways, drift
    )
    for at in (hints[0], steps - hints[1]):
        if 0 < at < steps and _blocks(peaks, line, _cell(line, at, 0)):
            return False, (at, steps - at)
    at = _walk(peaks, line, down)
    return at == 0, (at, steps - at) if at else hints
