"""A map's raster and rules, as the arrays that peak-to-peak lines are walked over."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hexlos.grid import NOWHERE
from hexlos.rules import Rules
from hexlos.rules.tables import UNREACHABLE, SlopeTable
from hexlos.terrain import NO_GROUND, HexMap

PEAK_ROW, PEAK_COL = 3, 4
AXES = 3
SUMMIT = 2 * AXES
STRETCH = 8
"""The steps of a line that can be skipped at once."""
_CLIMBS = 1024
"""The most climbs that have a column of `Peaks.slopes`."""


class Peaks(NamedTuple):
    hexes: NDArray[np.int32]
    """(id, field): its place on the AXES q, r and q + r, and its peak's cell."""
    tops: NDArray[np.int16]
    """By cell: NO_GROUND where nothing can block."""
    owners: NDArray[np.int32]
    windows: NDArray[np.int16]
    """(window, field): the least q, r, q + r, -q, -r and -q - r of its hexes, and its SUMMIT.

    A window holds a stretch of any line: it is STRETCH cells long, from a multiple of STRETCH,
    and one more wide, from any cell. Those that lie across the raster follow those that lie down.
    """
    height: int
    width: int
    need: NDArray[np.int16]
    """(slope, run), with a last slope that is never reached. Empty for `exact`."""
    slopes: NDArray[np.int16]
    """(range, climb >> climb_shift): the least slope of those climbs."""
    climb_shift: int
    reach: int
    overtop: bool
    close_range: int


def make_peaks(hexmap: HexMap, rules: Rules, table: SlopeTable) -> Peaks:
    fine, grid = hexmap.fine, hexmap.grid
    assert fine is not None, "checked before a build starts"
    q, r = (axis - axis[0] for axis in grid.axial(np.arange(grid.size)))
    cover = hexmap.top - hexmap.level
    height, width = fine.level.shape
    hexes = np.stack((q, r, q + r, *np.divmod(fine.peak, width)), axis=1).astype(np.int32)
    has_ground = (fine.level != NO_GROUND) & (fine.owner != NOWHERE) & hexmap.present[fine.owner]
    tops = np.where(has_ground, fine.level + cover[fine.owner], np.int16(NO_GROUND))
    nearest = [
        _over_windows(np.minimum, np.where(has_ground, axis[fine.owner], np.int16(grid.diameter)))
        for axis in np.array([q, r, q + r, -q, -r, -q - r], np.int16)
    ]
    relief = int(hexmap.top[hexmap.present].max()) - int(hexmap.ground[hexmap.present].min())
    relief += rules.heights[-1]
    climb_shift = (relief // _CLIMBS).bit_length()
    need = slopes = np.empty((0, 0), np.int16)
    if table.need is not None:
        need = np.pad(table.need, ((0, 0), (0, 1)), constant_values=UNREACHABLE).T.copy()
        climbs = np.arange(0, relief + 1, 1 << climb_shift)
        slopes = np.array([row[1:].searchsorted(climbs, "right") for row in table.need], np.int16)
    return Peaks(
        hexes=hexes,
        tops=tops.ravel(),
        owners=fine.owner.flatten(),
        windows=np.stack([*nearest, _over_windows(np.maximum, tops)], axis=1),
        height=height,
        width=width,
        need=need,
        slopes=slopes,
        climb_shift=climb_shift,
        reach=min(grid.diameter, rules.max_range or grid.diameter),
        overtop=rules.overtop,
        close_range=rules.rule_set.close_range,
    )


def _over_windows(extreme: np.ufunc, cells: NDArray[np.int16]) -> NDArray[np.int16]:
    """The least or greatest of the cells in each window. The raster's edge cuts a window short."""
    parts = []
    for turned in (cells, cells.T):
        windows = extreme.reduceat(turned, np.arange(0, len(turned), STRETCH))
        for _ in range(STRETCH):
            windows[:, :-1] = extreme(windows[:, :-1], windows[:, 1:])
        parts.append(windows.ravel())
    return np.concatenate(parts)
