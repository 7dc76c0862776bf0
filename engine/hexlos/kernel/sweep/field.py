"""The map, laid out so that one load gives the hex at the same offset from 64 observers.

Hexes are pointy-topped here: a flat-topped map is mirrored in its diagonal first. The hex at
axial (q, r) has the address `origin + r * stride + q`, so an offset between hexes is the same
difference of addresses everywhere. Holes, and a margin all round, are lower than any ground.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hexlos.grid import NEIGHBOURS
from hexlos.kernel.compiler import step
from hexlos.kernel.simd import Lanes, load_tile
from hexlos.matrix.tiling import SIDE
from hexlos.rules import Rules
from hexlos.terrain import HexMap

HOLE = -16384
"""Below every height, and near enough to them that differences fit in int16."""

SMALLEST_PATCH, LARGEST_PATCH = 4, 32
"""The sides of the patches of offsets that are skipped whole when no observer sees into them."""
PATCH_SIZES = 3
"""Those above the smallest, whose summits are kept."""

# A tile that overlaps the map, moved across a smallest patch, stays within this of it.
_SIDE_MARGIN = 24
# The corner of a largest patch that overlaps the map stays within this of it.
_END_MARGIN = 2 * LARGEST_PATCH + 3 * SIDE

Heights = NDArray[np.int16]


class Field(NamedTuple):
    heights: Heights
    """(plane, address), flat: ends at each stored height, tops if they differ, and extras."""
    summits: Heights
    """(patch size, sextant % 3, address): the highest end or top in the patch with that corner."""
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
    planes: int
    tops: int
    extras: int
    """The plane of the tops, and that of the extras, or -1."""
    both: bool
    """Whether a hexside blocks only when both of its hexes do."""
    mirrored: bool


def make_field(hexmap: HexMap, rules: Rules, extras: NDArray[np.int16] | None = None) -> Field:
    """Every obstacle is solid here. A rule set's clearance lowers them, which hides no more.

    `extras` is, by id, the highest of what else could be in the way in a hex: see `thinning.py`.
    """
    grid = hexmap.grid
    rows, cols = grid.shape[::-1] if grid.flat_topped else grid.shape
    stride = cols + _SIDE_MARGIN + 1
    unfilled = np.empty(0, np.int16)
    covers: list[Any] = [np.int16(rules.eye + height) for height in rules.heights]
    obstacle = hexmap.obstacle - np.int16(rules.rule_set.clearance)
    same = (
        plane for plane, cover in enumerate(covers) if (obstacle == cover)[hexmap.present].all()
    )
    tops = next(same, len(covers))
    covers += [obstacle] * (tops == len(covers))
    field = Field(
        heights=unfilled,
        summits=unfilled,
        rows=rows,
        cols=cols,
        origin=_END_MARGIN * (stride + 1),
        stride=stride,
        even=int(grid.page_layout.startswith("even")),
        reach=min(grid.diameter, rules.max_range or grid.diameter),
        size=2 * _END_MARGIN * (stride + 1) + rows * stride,
        layers=len(rules.heights),
        planes=len(covers) + (extras is not None),
        tops=tops,
        extras=-1 if extras is None else len(covers),
        both=rules.hexside == "both",
        mirrored=grid.flat_topped,
    )
    planes = [hexmap.ground + cover for cover in covers]
    planes += [] if extras is None else [np.maximum(extras, HOLE)]
    heights = np.array([spread(field, hexmap, plane) for plane in planes])
    return field._replace(heights=heights.ravel(), summits=_summits(heights.max(axis=0), stride))


def spread(field: Field, hexmap: HexMap, by_id: NDArray[Any]) -> Heights:
    """Values by id, moved to their addresses."""
    values = np.where(hexmap.present, by_id, np.int16(HOLE)).reshape(hexmap.shape)
    spaced = np.full(field.size, HOLE, np.int16)
    lines, two_rows = values.T if field.mirrored else values, 2 * field.stride - 1
    for parity in (0, 1):
        start, some = field.origin + parity * (field.stride - field.even), lines[parity::2]
        room = spaced[start : start + len(some) * two_rows].reshape(len(some), two_rows)
        room[:, : field.cols] = some
    return spaced


def highest_within_one(heights: Heights, stride: int) -> Heights:
    """At each address, the highest of that hex and its neighbours."""
    for dq, dr in NEIGHBOURS[::2]:  # these three steps, each taken or not, reach all seven
        heights = _higher_of(heights, dr * stride + dq)
    return heights


def _higher_of(heights: Heights, offset: int) -> Heights:
    """At each address, the higher of that hex and the one `offset` on."""
    higher, near, far = heights.copy(), slice(-abs(offset)), slice(abs(offset), None)
    here, there = (near, far) if offset > 0 else (far, near)
    np.maximum(heights[here], heights[there], out=higher[here])
    return higher


def _summits(heights: Heights, stride: int) -> Heights:
    summits = np.empty((PATCH_SIZES, 3, len(heights)), np.int16)
    for sextant in range(3):
        highest, size = heights, 1
        while size < LARGEST_PATCH:
            for dq, dr in NEIGHBOURS[sextant : sextant + 2]:
                highest = _higher_of(highest, size * (dr * stride + dq))
            size *= 2
            if size > SMALLEST_PATCH:
                summits[(size // SMALLEST_PATCH).bit_length() - 2, sextant] = highest
    return summits.ravel()


@step
def row_start(field: Field, row: int) -> int:
    """The address of a row's first hex, less that of row 0's."""
    return row * field.stride - (row + field.even) // 2


@step
def tile_at(field: Field, heights: Heights, address: int) -> Lanes:
    """The 64 heights of a tile whose first hex has been moved to `address`."""
    return load_tile(heights, address, field.stride - field.even, 2 * field.stride - 1)


@step
def plane_at(field: Field, plane: int, address: int) -> Lanes:
    return tile_at(field, field.heights, plane * field.size + address)


@step
def tiles_in_reach(field: Field, tile: int, count: int) -> range:
    """Of `count` tiles in a row or a column, those within reach of one of them."""
    away = (field.reach + SIDE - 1) // SIDE
    return range(max(tile - away, 0), min(tile + away + 1, count))
