"""What can stand in the way of a line, as planes for the walk of many lines."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hexlos.kernel.lanes.planes import NO_HEX, Planes, address_at, spread
from hexlos.kernel.walk.landscape import WALLS, wall_field, wall_tops
from hexlos.rules import Rules
from hexlos.terrain import HexMap

TOP, SOLID, FIRST_WALL = range(3)
"""The planes: every top; the tops without soft obstacles; and the walls on each of three sides."""


class Obstacles(NamedTuple):
    tops: NDArray[Any]
    """(plane, address), flat."""
    points: NDArray[Any]
    """By address."""
    limit: int
    no_hex: int
    """The top of a hole."""
    has_soft: bool
    has_walls: bool
    corners: bool


def make_obstacles(planes: Planes, hexmap: HexMap, rules: Rules, narrowest: Any) -> Obstacles:
    """Points have the `narrowest` type unless the limit is too high for it."""
    limit, soft = rules.hindrance_limit or 1, soft_hexes(hexmap, rules)
    points = (hexmap.hindrance * soft).astype(
        narrowest if limit <= np.iinfo(narrowest).max else np.uint32
    )
    if rules.hindrance_total == "max":  # then points count only where they reach the limit alone
        points *= points >= limit
    tops = np.full((FIRST_WALL + 3 * bool(hexmap.walls), planes.size), NO_HEX, np.int16)
    tops[TOP] = spread(planes, hexmap, hexmap.top)
    tops[SOLID] = spread(planes, hexmap, np.where(soft, hexmap.ground, hexmap.top))
    one, other = (_addresses(planes, hexmap, ids) for ids in hexmap.walls.table.T[:2])
    at, side = wall_field(one, other, planes.stride)
    tops[FIRST_WALL + side - WALLS, at] = wall_tops(hexmap)
    return Obstacles(
        tops.ravel(),
        spread(planes, hexmap, points, 0),
        limit,
        NO_HEX,
        has_soft=bool(soft.any()),
        has_walls=bool(hexmap.walls),
        corners=rules.rule_set.corners,
    )


def soft_hexes(hexmap: HexMap, rules: Rules) -> NDArray[np.bool_]:
    return (hexmap.hindrance > 0) & bool(rules.hindrance_limit)


def _addresses(planes: Planes, hexmap: HexMap, ids: Any) -> Any:
    row, col = np.divmod(ids.astype(np.int64), hexmap.shape[1])
    row, col = (col, row) if planes.mirrored else (row, col)
    return address_at(planes, row, col)
