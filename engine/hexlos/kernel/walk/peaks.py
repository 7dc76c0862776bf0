"""Upward blocks for peak-to-peak lines: a walk over raster cells, as far as the first blocker."""

from typing import NamedTuple

import numpy as np
from numba import uintp
from numpy.typing import NDArray

from hexlos.grid import NOWHERE
from hexlos.kernel.compiler import kernel, routine, step
from hexlos.kernel.simd import load
from hexlos.kernel.upward import UpwardBuffer, keep_block
from hexlos.matrix.tiling import PLACES, Tiling, Words
from hexlos.rules import Rules
from hexlos.rules.tables import STEEPEST, UNREACHABLE, SlopeTable
from hexlos.terrain import NO_GROUND, HexMap

_Q, _R, _END, _COVER, _PEAK_ROW, _PEAK_COL = range(6)
CLOSE_HEXES = 64
"""More hexes than a close-range line can pass."""


class Peaks(NamedTuple):
    hexes: NDArray[np.int32]
    """(id, field): axial place, end height, crest + obstacle, and the peak's cell."""
    ids: NDArray[np.int32]
    """(tile, place): NOWHERE at holes."""
    tops: NDArray[np.int16]
    """By cell: NO_GROUND where nothing can block."""
    owners: NDArray[np.int32]
    width: int
    need: NDArray[np.int16]
    """With a last column that is never reached. Empty for `exact`."""
    reach: int
    overtop: bool
    close_range: int


def make_peaks(hexmap: HexMap, rules: Rules, table: SlopeTable) -> Peaks:
    fine, grid = hexmap.fine, hexmap.grid
    assert fine is not None, "checked before a build starts"
    ids = np.arange(grid.size)
    (q, r), (q0, r0) = grid.axial(ids), grid.axial(0)
    cover = hexmap.top - hexmap.level
    width = fine.level.shape[1]
    hexes = (q - q0, r - r0, hexmap.ground + rules.eye, cover, *np.divmod(fine.peak, width))
    has_ground = (fine.level != NO_GROUND) & (fine.owner != NOWHERE) & hexmap.present[fine.owner]
    need = np.empty((0, 0), np.int16)
    if table.need is not None:
        need = np.pad(table.need, ((0, 0), (0, 1)), constant_values=UNREACHABLE)
    return Peaks(
        hexes=np.stack(hexes, axis=1).astype(np.int32),
        ids=Tiling(*grid.shape).by_tile(
            np.where(hexmap.present, ids, NOWHERE).astype(np.int32), NOWHERE
        ),
        tops=np.where(has_ground, fine.level + cover[fine.owner], np.int16(NO_GROUND)).ravel(),
        owners=fine.owner.flatten(),
        width=width,
        need=need,
        reach=min(grid.diameter, rules.max_range or grid.diameter),
        overtop=rules.overtop,
        close_range=rules.rule_set.close_range,
    )


@step
def _range(peaks: Peaks, a: int, b: int) -> int:
    dq = peaks.hexes[uintp(b), _Q] - peaks.hexes[uintp(a), _Q]
    dr = peaks.hexes[uintp(b), _R] - peaks.hexes[uintp(a), _R]
    return max(abs(dq), abs(dr), abs(dq + dr))  # type: ignore[no-any-return]


@step
def _course(peaks: Peaks, a: int, b: int) -> tuple[int, int, tuple[int, int, int, int]]:
    """The peak cells of two hexes, and the line's extent and direction down and across."""
    row, col = peaks.hexes[uintp(a), _PEAK_ROW], peaks.hexes[uintp(a), _PEAK_COL]
    down, across = peaks.hexes[uintp(b), _PEAK_ROW] - row, peaks.hexes[uintp(b), _PEAK_COL] - col
    start = row * peaks.width + col
    heading = (
        abs(down),
        abs(across),
        peaks.width if down > 0 else -peaks.width,
        1 if across > 0 else -1,
    )
    return start, start + down * peaks.width + across, heading


@step
def _advance(cell: int, lead: int, heading: tuple[int, int, int, int]) -> tuple[int, int]:
    """The next cell whose interior the line enters.

    `lead` is above 0 if the next column comes before the next row, and 0 at a corner.
    """
    down, across, row_step, col_step = heading
    to_col, to_row = lead >= 0, lead <= 0
    return cell + col_step * to_col + row_step * to_row, lead + 2 * (
        across * to_row - down * to_col
    )


@step
def _clear_by_slope(peaks: Peaks, low: int, high: int, span: int) -> bool:
    eye = peaks.hexes[uintp(low), _END]
    climb, exact = peaks.hexes[uintp(high), _END] - eye, len(peaks.need) == 0
    steeper = 0  # the least slope that blocks, found only once something stands above the eye
    cell, last, heading = _course(peaks, low, high)
    lead = heading[1] - heading[0]
    while cell != last:
        cell, lead = _advance(cell, lead, heading)
        rise, owner = peaks.tops[uintp(cell)] - eye, peaks.owners[uintp(cell)]
        if rise <= 0 or owner == low or owner == high:  # noqa: SIM109
            continue
        if peaks.overtop and rise > climb:
            return False
        run = _range(peaks, low, owner)
        if exact:
            if rise * span > climb * run:
                return False
            continue
        if steeper == 0:
            for bit in range(8, -1, -1):
                reached = (
                    peaks.need[uintp(span), uintp(min(steeper + (1 << bit), STEEPEST + 1))] <= climb
                )
                steeper += reached << bit
            steeper += 1
        if rise >= peaks.need[uintp(run), uintp(steeper)]:
            return False
    return True


@routine
def _clear_at_close_range(peaks: Peaks, low: int, high: int, passed: NDArray[np.int32]) -> bool:
    """`passed` is room for (id, ground) of each hex, in the order that the line enters them."""
    cell, last, heading = _course(peaks, low, high)
    lead, count = heading[1] - heading[0], 0
    while cell != last:
        cell, lead = _advance(cell, lead, heading)
        ground, owner = peaks.tops[cell], peaks.owners[cell]
        if ground == NO_GROUND or owner == low or owner == high:  # noqa: SIM109
            continue
        if peaks.hexes[owner, _COVER]:
            return False
        known = 0
        while known < count and passed[known, 0] != owner:
            known += 1
        if known == count:
            passed[known, 0], passed[known, 1] = owner, ground
            count = min(count + 1, CLOSE_HEXES - 1)
        passed[known, 1] = max(passed[known, 1], ground)
    hill = peaks.hexes[high, _END]
    for known in range(count - 1, -1, -1):
        if passed[known, 1] > max(hill, peaks.hexes[low, _END]):
            return False
        hill = min(hill, passed[known, 1])
    return True


@kernel
def walk_tiles(
    peaks: Peaks,
    out: UpwardBuffer,
    tiles: NDArray[np.int64],
    wanted: NDArray[np.bool_],
    words: Words,
    passed: NDArray[np.int32],
) -> None:
    """Adds the upward blocks of `tiles` to `out`. `wanted` is as for `sweep_tiles`."""
    for position, tile in enumerate(tiles):
        for target in range(len(peaks.ids)):
            if out.stop[0]:
                return
            if not (out.present[tile] and out.present[target]):
                continue
            if len(wanted) and not wanted[position * len(peaks.ids) + target]:
                continue
            for target_place in range(PLACES):
                high, word = peaks.ids[target, target_place], np.uint64(0)
                for place in range(PLACES if high != NOWHERE else 0):
                    low = peaks.ids[tile, place]
                    if low == NOWHERE or peaks.hexes[low, _END] > peaks.hexes[high, _END]:
                        continue
                    span = _range(peaks, low, high)
                    if span <= 1 or span > peaks.reach:
                        clear = span <= 1
                    elif span <= peaks.close_range:
                        clear = _clear_at_close_range(peaks, low, high, passed)
                    else:
                        clear = _clear_by_slope(peaks, low, high, span)
                    word |= np.uint64(clear) << np.uint64(place)
                words[target_place] = word
            keep_block(out, tile, target, load(words, 0))
