"""The map, laid out so that one load gives the hex at the same offset from 64 observers.

Hexes are pointy-topped here: a flat-topped map is mirrored in its diagonal first. The hex at
axial (q, r) has the address `origin + r * stride + q`, so an offset between hexes is the same
difference of addresses everywhere. Holes, and a margin all round, are lower than any ground.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hexlos.kernel.compiler import inlined
from hexlos.kernel.simd import Lanes, load_tile
from hexlos.matrix.tiling import SIDE
from hexlos.rules import Rules
from hexlos.terrain import HexMap

NO_HEX = -16384
"""Below every height, and near enough to them that differences fit in int16."""

# A tile that overlaps the map, moved a few hexes further, stays within this of it.
_SIDE_MARGIN = 3 * SIDE

Heights = NDArray[np.int16]


class Planes(NamedTuple):
    heights: NDArray[Any]
    """(plane, address), flat. The first planes are the ends at each stored unit height."""
    rows: int
    cols: int
    origin: int
    stride: int
    even: int
    """1 where even rows sit half a hex to the right, 0 where odd rows do."""
    reach: int
    """The longest range that is worked out."""
    size: int
    """The addresses in a plane."""
    layers: int
    both: bool
    """Whether a hexside blocks only when both of its hexes do."""
    mirrored: bool


def make_planes(hexmap: HexMap, rules: Rules, margin: int) -> Planes:
    """With `margin` rows of holes above and below."""
    grid = hexmap.grid
    rows, cols = grid.shape[::-1] if grid.flat_topped else grid.shape
    stride = cols + _SIDE_MARGIN + 1
    planes = Planes(
        heights=np.empty(0, np.int16),
        rows=rows,
        cols=cols,
        origin=margin * (stride + 1),
        stride=stride,
        even=int(grid.page_layout.startswith("even")),
        reach=min(grid.diameter, rules.max_range or grid.diameter),
        size=2 * margin * (stride + 1) + rows * stride,
        layers=len(rules.heights),
        both=rules.hexside == "both",
        mirrored=grid.flat_topped,
    )
    ends = (hexmap.ground + np.int16(rules.eye + height) for height in rules.heights)
    return planes._replace(heights=np.concatenate([spread(planes, hexmap, each) for each in ends]))


def spread(planes: Planes, hexmap: HexMap, by_id: NDArray[Any], fill: int = NO_HEX) -> NDArray[Any]:
    """Values by id, moved to their addresses, with `fill` where there is no hex."""
    values = np.where(hexmap.present, by_id, by_id.dtype.type(fill)).reshape(hexmap.shape)
    spaced = np.full(planes.size, fill, by_id.dtype)
    lines, two_rows = values.T if planes.mirrored else values, 2 * planes.stride - 1
    for parity in (0, 1):
        start, some = planes.origin + parity * (planes.stride - planes.even), lines[parity::2]
        room = spaced[start : start + len(some) * two_rows].reshape(len(some), two_rows)
        room[:, : planes.cols] = some
    return spaced


@inlined
def row_start(planes: Planes, row: int) -> int:
    """The address of a row's first hex, less that of row 0's. In Python, arrays too."""
    return row * planes.stride - ((row + planes.even) >> 1)


@inlined
def address_at(planes: Planes, row: int, col: int) -> int:
    return planes.origin + row_start(planes, row) + col


@inlined
def tile_at(planes: Planes, values: NDArray[Any], address: int) -> Lanes:
    """The 64 values of a tile whose first hex has been moved to `address`."""
    return load_tile(values, address, planes.stride - planes.even, 2 * planes.stride - 1)


@inlined
def plane_at(planes: Planes, plane: int, address: int) -> Lanes:
    return tile_at(planes, planes.heights, plane * planes.size + address)


@inlined
def tile_corner(planes: Planes, tile: int) -> tuple[int, int]:
    """The row and the column of a tile's first hex."""
    if planes.mirrored:
        down = (planes.rows + SIDE - 1) // SIDE
        return tile % down * SIDE, tile // down * SIDE
    across = (planes.cols + SIDE - 1) // SIDE
    return tile // across * SIDE, tile % across * SIDE


@inlined
def tiles_in_reach(planes: Planes, start: int, length: int) -> range:
    """Along a side of `length` hexes, the tiles within reach of the one that begins at `start`."""
    first, last = max(start - planes.reach, 0), min(start + SIDE + planes.reach, length) - 1
    return range(first // SIDE, last // SIDE + 1)
