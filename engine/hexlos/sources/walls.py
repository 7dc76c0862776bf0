"""Walls as files give them: `NE=1 S=hedge` in a hex's cell, and a scenario's `[walls]` table."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from hexlos.checks import one_line, shown, unknown
from hexlos.errors import MapError
from hexlos.grid import NEIGHBOURS, NOWHERE, Grid
from hexlos.sources import values
from hexlos.sources.remarks import ListedWall, Remarks, naming
from hexlos.sources.zones import position
from hexlos.terrain import HexMap
from hexlos.terrain.fields import OBSTACLE
from hexlos.terrain.known import TERRAINS
from hexlos.terrain.names import split_names
from hexlos.terrain.walls import Side, Walls

_FLAT_SIDES = ("SE", "S", "SW", "NW", "N", "NE")
_POINTY_SIDES = ("E", "SE", "SW", "W", "NW", "NE")
_ANY_SIDES = {*_FLAT_SIDES, *_POINTY_SIDES}
_SIDE_NAMED = re.compile(r"(?<![^\s,;+])([A-Za-z]+) ?[=:]")
_TABLE_FORM = 'write a wall as "12.34/12.35" = 1, with the quotes'


def read_cell(text: str, hexmap: HexMap, remarks: Remarks) -> list[tuple[int, int]]:
    """The walls in a cell, each as its index in NEIGHBOURS and its levels."""
    before, *parts = _SIDE_NAMED.split(" ".join(text.split()))
    if before.strip("0.,"):
        raise MapError(f"{shown(text)} is not a list of walls; write sides and heights: NE=1 SW=2")
    sides, walls = _sides(hexmap.grid), []
    for side, height in zip(map(str.upper, parts[::2]), parts[1::2], strict=True):
        if side not in sides:
            shape = "flat" if hexmap.grid.flat_topped else "pointy"
            raise MapError(
                f"{shape}-topped hexes have no side {shown(side)}; "
                f"use one of {', '.join(sides)}, or check `layout`"
            )
        walls.append((sides.index(side), _levels(height.strip(" ,;+"), hexmap, remarks)))
    return walls


def written_cells(hexmap: HexMap) -> dict[int, str]:
    """By id: the cells that give the map's walls, each wall in the first of its two hexes."""
    cells = defaultdict(list)
    for (a, b), levels in hexmap.walls.items():
        cells[a].append(f"{side_towards(hexmap.grid, a, b)}={levels}")
    return {hex_id: " ".join(walls) for hex_id, walls in cells.items()}


def walls_of(hexmap: HexMap, place: str) -> Iterator[ListedWall]:
    grid = hexmap.grid
    for (a, b), levels in hexmap.walls.items():
        yield ListedWall(a, _sides(grid).index(side_towards(grid, a, b)), levels, place)


def side_towards(grid: Grid, a: int, b: int) -> str:
    """The name of the side of `a` that it shares with `b`."""
    (aq, ar), (bq, br) = grid.axial(a), grid.axial(b)
    return _sides(grid)[NEIGHBOURS.index((bq - aq, br - ar))]


def with_wall(cell: str, side: str, levels: int) -> str:
    """A cell of walls with one side set, or with 0 left out. The others stay as they were typed."""
    before, *parts = _SIDE_NAMED.split(cell)
    walls = dict(zip(map(str.upper, parts[::2]), parts[1::2], strict=True)) | {side: str(levels)}
    kept = (f"{name}={height.strip(' ,;+')}" for name, height in walls.items() if height != "0")
    return " ".join([before.strip().removeprefix("0"), *kept]).strip()


def split_off_walls(text: str) -> tuple[str, str]:
    """The two parts of "woods NE=1 S=2"."""
    first = next((m for m in _SIDE_NAMED.finditer(text) if m[1].upper() in _ANY_SIDES), None)
    return (text[: first.start()].strip(), text[first.start() :]) if first else (text, "")


def with_listed_walls(hexmap: HexMap, listed: Iterable[ListedWall]) -> HexMap:
    """The map with these walls. Both hexes may list a wall, if they agree on its height."""
    grid, sides = hexmap.grid, _sides(hexmap.grid)
    found: dict[Side, ListedWall] = {}
    for wall in listed:
        (q, r), (dq, dr) = grid.axial(wall.hex_id), NEIGHBOURS[wall.direction]
        beyond = grid.id_at_axial(q + dq, r + dr)
        if beyond == NOWHERE or not hexmap.present[beyond]:
            if wall.levels:
                raise MapError(
                    f"{wall.place}: there is no hex {sides[wall.direction]} of "
                    f"{one_line(hexmap.label(wall.hex_id))}, and a wall stands between two; "
                    "remove it, or check `layout`"
                )
            continue
        side = min(wall.hex_id, beyond), max(wall.hex_id, beyond)
        first = found.setdefault(side, wall)
        if first.levels != wall.levels:
            a, b = (one_line(hexmap.label(hex_id)) for hex_id in side)
            raise MapError(
                f"{wall.place}: the wall between {a} and {b} is {wall.levels} high here, but "
                f"{first.levels} at {first.place}; keep one, or make them agree"
            )
    if not found:
        return hexmap
    return replace(hexmap, walls=Walls({side: wall.levels for side, wall in found.items()}))


def apply_walls(hexmap: HexMap, table: Mapping[str, object], remarks: Remarks) -> HexMap:
    """The map after `table`, which holds a height for each "LABEL/LABEL". 0 removes a wall."""
    heights: dict[Side, int] = {}
    for key, given in table.items():
        with naming(f"wall {shown(key)}"):
            if isinstance(given, dict):  # TOML splits a bare 12.34 at the point
                raise MapError(_TABLE_FORM)
            side, levels = side_named(key, hexmap), _levels(given, hexmap, remarks)
            if heights.setdefault(side, levels) != levels:
                raise MapError("this wall is there twice, with different heights; keep one")
    return hexmap.replace(walls=heights)


def _sides(grid: Grid) -> tuple[str, ...]:
    """Compass points on the page, in the order of NEIGHBOURS."""
    return _FLAT_SIDES if grid.flat_topped else _POINTY_SIDES


def side_named(key: str, hexmap: HexMap) -> Side:
    """From "LABEL/LABEL"."""
    # A label may have a slash of its own, as 12/34 has, so split at the middle one.
    parts = key.split("/")
    half, odd = divmod(len(parts), 2)
    if odd:
        raise MapError(_TABLE_FORM)
    labels = ("/".join(label).strip() for label in (parts[:half], parts[half:]))
    a, b = sorted(hexmap.id(position(hexmap, label)) for label in labels)
    if hexmap.grid.distance(a, b) != 1:
        raise MapError("those hexes do not touch; name two that share a side, or check `layout`")
    return a, b


def _levels(given: object, hexmap: HexMap, remarks: Remarks) -> int:
    """A wall's height, from a number or a terrain's name."""
    if isinstance(given, str) and hexmap.terrain:
        terrain, name = hexmap.terrain, "+".join(split_names(given))
        if name in terrain.heights or name == "clear" or terrain.height(name):
            remarks.wall_names.update(name.split("+"))
            return terrain.height(name)
        if name[:1].isalpha():
            tall = [*terrain.heights, *(row.name for row in TERRAINS if row.height)]
            error = unknown("terrain", given, tall, MapError)
            raise MapError(f"a wall needs a height, or a terrain that has one: {error}")
        given = re.sub(r"[.,]0+$", "", given)  # no wall is a thousand levels high
    return values.of_field(OBSTACLE, given, "a wall's height")
