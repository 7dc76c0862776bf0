"""A hex map laid under the table, for its terrain and its lines of sight."""

from collections.abc import Iterable
from dataclasses import KW_ONLY
from typing import Annotated

import numpy as np
from pydantic import Field

from hexlos.checks import choice
from hexlos.grid import NOWHERE
from hexlos.grid.layout import Floats, Ints
from hexlos.lookup.queries import Queries
from hexlos.pictures.view import Viewport
from hexlos.tactics.records import Items, Real, Record, TacticsError, Text
from hexlos.terrain.known import known, usual_spelling
from hexlos.terrain.names import TERRAIN_HEIGHTS, or_blank

MAX_HEXES_IN_REACH = 5_000


class Battlefield(Record):
    """The centre of the map's top left hex lies at (0, 0), and centres are `cm_per_hex` apart.

    `los` is an open file or a game. `hindering` and `impassable` name terrains of the map.
    """

    los: Queries
    cm_per_hex: Annotated[Real, Field(ge=0.1, le=100)]
    _: KW_ONLY
    hindering: Items[Text] = ("orchard", "town", "woods")
    impassable: Items[Text] = ()

    def __post_init__(self) -> None:
        terrain = or_blank(self.los.map.terrain, 0)
        names = {*TERRAIN_HEIGHTS, *terrain.heights, *"+".join(terrain.kinds).split("+")}
        for key, listed in (("hindering", self.hindering), ("impassable", self.impassable)):
            for name in listed:
                if not known(name):
                    choice(name, key, sorted(names - {""}), TacticsError)

    @property
    def view(self) -> Viewport:
        """The whole map, in the table's centimetres."""
        return Viewport.whole(self.los.map.grid).scaled(self.cm_per_hex)

    def centre(self, hex_: str | int) -> tuple[float, float]:
        """Where a hex's centre lies on the table."""
        x, y = self.view.centres(self.los.map.id(hex_)).tolist()
        return x, y

    def hexes_under(self, points: Floats) -> list[int]:
        """The ids of the hexes that hold these points, each once. Some may be off the map."""
        hexmap = self.los.map
        # Rounded, so that float error does not choose the hex for a point on a hexside.
        ids = hexmap.grid.id_at_point(*np.round(points / self.cm_per_hex, 9).reshape(-1, 2).T)
        return [i for i in dict.fromkeys(ids.tolist()) if i != NOWHERE and hexmap.present[i]]

    def terrain_at(self, point: Floats | tuple[float, float]) -> str:
        """The terrain under a point of the table, as a `Fight` takes it."""
        terrain, under = self.los.map.terrain, self.hexes_under(np.asarray(point, np.float64))
        return (terrain.name(under[0]) if terrain and under else "") or "clear"

    def holding(self, terrains: Iterable[str], ids: Ints) -> Ints:
        """Those of the hexes that hold any of the terrains."""
        terrain, wanted = self.los.map.terrain, set(map(usual_spelling, terrains))
        if terrain is None:
            return ids[:0]
        matches = np.array([bool(wanted & _counts_as(kind)) for kind in terrain.kinds])
        return np.asarray(ids[matches[terrain.codes[ids]]])

    def hexes(self, terrains: Iterable[str], low: Floats, high: Floats) -> list[tuple[str, Floats]]:
        """The terrain and the corners of each hex of these terrains near a box."""
        terrain, near = self.los.map.terrain, self.view.cropped(low, high).ids
        ids = self.holding(terrains, near[self.los.map.present[near]])
        if len(ids) > MAX_HEXES_IN_REACH:
            raise TacticsError(
                f"battlefield.cm_per_hex is {self.cm_per_hex:g}, which puts {len(ids):,} hexes of "
                f"terrain in reach; the limit is {MAX_HEXES_IN_REACH:,}, so use larger hexes"
            )
        names = [f"the {terrain.name(i)}" for i in ids] if terrain else []
        return list(zip(names, self.view.outlines(ids)[:, :-1], strict=True))


def _counts_as(kind: str) -> set[str]:
    """A tall terrain also counts as its broad kind, so jungle is woods; a stream is not water."""
    names = kind.split("+")
    broad = (row.name for row in map(known, names) if row and row.height)
    return {*map(usual_spelling, names), *broad}
