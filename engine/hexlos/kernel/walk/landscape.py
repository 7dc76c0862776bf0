"""The map and the rules, as arrays that a line can be walked across, and that can be changed.

Hexes are pointy-topped here: a flat-topped map is mirrored first. The hex at axial (q, r) has the
address `r * stride + q`, plus a constant, and there is a margin of holes all round.
"""

from typing import NamedTuple

import numpy as np
from numba import uintp
from numpy.typing import NDArray

from hexlos.kernel.compiler import inlined
from hexlos.kernel.walk.block_tests import Tests, make_tests
from hexlos.rules import Rules
from hexlos.rules.tables import UNREACHABLE, SlopeTable
from hexlos.terrain import HexMap

HOLE = -32768
"""The level of a hole, and the highest point of one."""
ENDLESS = 32767
"""The highest point of a hex that blocks at any height."""

LEVEL, CREST, OBSTACLE, HINDRANCE, SMOKE_LEVELS, SMOKE_POINTS, OPAQUE, ENEMY, FRIENDLY = range(9)
WALLS, FIELD_COUNT = 9, 12
"""The walls towards the three neighbours that have greater addresses."""
Q, R, ADDRESS, BUILT_LEVEL = range(4)


class Rule(NamedTuple):
    """`Rules` and its rule set, as numbers."""

    reach: int
    eye: int
    both: bool
    overtop: bool
    close_range: int
    limit: int
    """Of hindrance; 0 for none."""
    greatest: bool
    """Whether a line has the greatest of its points, and not their sum."""
    units_reach: int
    peaks: bool
    exact: bool
    corners: bool
    level_ends_differ: bool


class Cells(NamedTuple):
    """The raster under the hexes."""

    level: NDArray[np.int16]
    owner: NDArray[np.int32]
    ends: NDArray[np.int32]
    """(id, 2): the cell of the peak, and that of the middle, which serves if the level changes."""
    width: int


class Landscape(NamedTuple):
    places: NDArray[np.int32]
    """(id, 4): Q, R, ADDRESS and BUILT_LEVEL."""
    fields: NDArray[np.int16]
    """(address, field)."""
    highest: NDArray[np.int16]
    """By address: a line that passes over this need not look at the hex's fields."""
    stride: int
    limits: NDArray[np.int16]
    """(slope, run): the greatest rise whose slope is at most this. Empty with no slope table."""
    tests: Tests
    rule: Rule
    cells: Cells | None
    """None unless lines join peaks, so that their walk is not compiled."""


def make_landscape(hexmap: HexMap, rules: Rules, table: SlopeTable) -> Landscape:
    grid, rule_set = hexmap.grid, rules.rule_set
    (q, r), (q0, r0) = grid.axial(np.arange(grid.size)), grid.axial(0)
    q, r = (r - r0, q - q0) if grid.flat_topped else (q - q0, r - r0)
    stride = (grid.rows if grid.flat_topped else grid.cols) + 3
    address = (r + 1) * stride + q + 1
    fields = np.zeros((address.max() + stride + 2, FIELD_COUNT), np.int16)
    fields[:, LEVEL] = HOLE
    level = np.where(hexmap.present, hexmap.level, np.int16(HOLE))
    fields[address, :4] = np.stack([level, hexmap.crest, hexmap.obstacle, hexmap.hindrance], axis=1)
    one, other, levels = hexmap.walls.table.T
    fields[wall_field(address[one], address[other], stride)] = levels
    highest = np.full(len(fields), HOLE, np.int16)
    highest[address] = np.where(hexmap.present, hexmap.top, np.int16(HOLE))
    for side in (one, other):
        np.maximum.at(highest, address[side], wall_tops(hexmap))

    limits: NDArray[np.int16] = np.empty((0, 0), np.int16)
    if table.need is not None:
        limits = np.full(table.need.shape[::-1], UNREACHABLE, np.int16)
        limits[:-1] = table.need[:, 1:].T - 1
    cells = None
    if rules.sightline == "peak" and (fine := hexmap.fine):
        ends = np.stack([fine.peak, np.where(fine.middle < 0, fine.peak, fine.middle)], axis=1)
        width = fine.level.shape[1]
        cells = Cells(fine.level.flatten(), fine.owner.flatten(), ends.astype(np.int32), width)
    rule = Rule(
        reach=rules.max_range or grid.diameter,
        eye=rules.eye,
        both=rules.hexside == "both",
        overtop=rules.overtop,
        close_range=rule_set.close_range,
        limit=rules.hindrance_limit or 0,
        greatest=rules.hindrance_total == "max",
        units_reach=rules.units_reach,
        peaks=cells is not None,
        exact=rule_set.slopes == "exact",
        corners=rule_set.corners,
        level_ends_differ=rules.level_ends_differ,
    )
    places = np.stack([q, r, address, level], axis=1).astype(np.int32)
    tests = make_tests(rule_set.tests, min(rule.reach, grid.diameter))
    return Landscape(places, fields, highest, stride, limits, tests, rule, cells)


def wall_tops(hexmap: HexMap) -> NDArray[np.int16]:
    """For each row of the map's table of walls."""
    one, other, levels = hexmap.walls.table.T
    return (np.maximum(hexmap.ground[one], hexmap.ground[other]) + levels).astype(np.int16)  # type: ignore[no-any-return]


@inlined
def wall_field(one: int, other: int, stride: int) -> tuple[int, int]:
    """Where `fields` keeps the wall between two addresses that touch. In Python, arrays too."""
    apart = abs(one - other)
    return (one + other - apart) // 2, WALLS + (apart > 1) + (apart == stride)


@inlined
def hex_range(places: NDArray[np.int32], a: int, b: int) -> int:
    """From any table, by id, whose columns start with Q and R."""
    dq = places[uintp(b), Q] - places[uintp(a), Q]
    dr = places[uintp(b), R] - places[uintp(a), R]
    return (abs(dq) + abs(dr) + abs(dq + dr)) >> 1  # type: ignore[no-any-return]


@inlined
def ground_at(land: Landscape, address: int) -> int:
    return land.fields[uintp(address), LEVEL] + land.fields[uintp(address), CREST]  # type: ignore[no-any-return]


@inlined
def wall_top(land: Landscape, one: int, other: int) -> int:
    """The top of the wall between two addresses that touch, or HOLE."""
    address, field = wall_field(one, other, land.stride)
    levels = land.fields[uintp(address), uintp(field)]
    return max(ground_at(land, one), ground_at(land, other)) + levels if levels else HOLE


@inlined
def neighbour(land: Landscape, address: int, side: int) -> int:
    """The address across one of the six sides."""
    away = (1, land.stride - 1, land.stride)[side % 3]
    return address + away if side < 3 else address - away


@inlined
def find_highest(land: Landscape, address: int) -> int:
    """Sets `highest` for a changed hex. Gives the highest of its tops and its walls' tops."""
    hex_ = land.fields[uintp(address)]
    if hex_[LEVEL] == HOLE:
        return HOLE
    top = ground_at(land, address) + max(hex_[OBSTACLE], hex_[SMOKE_LEVELS])
    for side in range(6):
        top = max(top, wall_top(land, address, neighbour(land, address, side)))
    land.highest[uintp(address)] = ENDLESS if hex_[OPAQUE] else min(top, ENDLESS)
    return top  # type: ignore[no-any-return]
