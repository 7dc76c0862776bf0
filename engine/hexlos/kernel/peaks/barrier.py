"""Hides much of a tile at once, behind a barrier: a row or column of cells across all its lines."""

from typing import NamedTuple

import numpy as np
from numba import uintp
from numpy.typing import NDArray

from hexlos.grid import NOWHERE
from hexlos.kernel.compiler import inlined
from hexlos.kernel.peaks.ground import AXES, PEAK_COL, PEAK_ROW, Peaks
from hexlos.kernel.peaks.line import least_slope
from hexlos.kernel.simd import signed
from hexlos.kernel.walk.landscape import hex_range
from hexlos.matrix.tiling import PLACES, Tiling
from hexlos.rules import Rules
from hexlos.rules.tables import UNREACHABLE
from hexlos.terrain import HexMap


class PeakTiles(NamedTuple):
    ids: NDArray[np.int32]
    """(tile, place): NOWHERE at holes."""
    ends: NDArray[np.int32]
    """(tier, place): end heights."""
    bounds: NDArray[np.int32]
    """(tile, field, 2): the least and greatest of each field of `Peaks.hexes`."""


def make_peak_tiles(peaks: Peaks, hexmap: HexMap, rules: Rules) -> PeakTiles:
    ids = np.where(hexmap.present, np.arange(hexmap.grid.size), NOWHERE).astype(np.int32)
    ids = Tiling(*hexmap.shape).by_tile(ids, NOWHERE)
    # The last hex of a tile stands in for its holes, so that they widen no bound.
    filled = np.where(ids == NOWHERE, ids.max(axis=1, keepdims=True), ids)
    hexes, heights = peaks.hexes[filled], np.array(rules.heights, np.int32) + rules.eye
    return PeakTiles(
        ids=ids,
        ends=(hexmap.ground[filled][:, None] + heights[:, None]).reshape(-1, PLACES),
        bounds=np.stack((hexes.min(axis=1), hexes.max(axis=1)), axis=2),
    )


@inlined
def climb_over_barrier(
    peaks: Peaks, low: int, low_end: int, bounds: NDArray[np.int32], away: int
) -> int:
    """A climb that any line from `low` into a tile's `bounds` needs, or 0 if none is shown.

    The barrier stands `away` rows or columns from the lower end.
    """
    low, span = uintp(low), 0  # the least range of any hex in the tile
    for axis in range(AXES):
        origin = peaks.hexes[low, axis]
        span = max(span, bounds[axis, 0] - origin)
        span = max(span, origin - bounds[axis, 1])
    row, col = peaks.hexes[low, PEAK_ROW], peaks.hexes[low, PEAK_COL]
    near, far = bounds[PEAK_ROW, 0] - row, bounds[PEAK_ROW, 1] - row
    left, right = bounds[PEAK_COL, 0] - col, bounds[PEAK_COL, 1] - col
    # Turn the raster so that the tile lies ahead.
    forward, sideways = peaks.width, 1
    if max(left, -right) > max(near, -far):
        near, far, left, right, forward, sideways = left, right, near, far, sideways, forward
    if near < 0:
        near, far, forward = -far, -near, -forward
    if near <= away or span <= peaks.close_range:
        return 0
    middle, least = row * peaks.width + col + away * forward, UNREACHABLE
    first = away * left // (near if left < 0 else far)
    last = -(away * -right // (near if right > 0 else far))
    for aside in range(first, last + 1):
        cell = uintp(middle + aside * sideways)
        rise = peaks.tops[cell] - low_end
        if rise <= 0:
            return 0
        run = hex_range(peaks.hexes, signed(low), signed(peaks.owners[cell]))
        if not 0 < run < span:  # it may be an end hex
            return 0
        if len(peaks.need):
            climb = peaks.need[least_slope(peaks, rise, run), span]
        else:
            climb = rise * span // run
        least = min(least, max(signed(climb), rise * peaks.overtop))
    return least
