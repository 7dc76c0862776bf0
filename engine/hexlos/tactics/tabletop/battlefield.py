"""A hex map laid under the table, for its terrain and its lines of sight."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np

from hexlos.checks import choice
from hexlos.grid import NOWHERE
from hexlos.grid.layout import LINE_SPACING, Floats, Ints
from hexlos.lookup.queries import Queries
from hexlos.tactics.records import Between, Record, TacticsError

MAX_HEXES_IN_REACH = 5_000

_USUAL_HINDERING = ("orchard", "town", "woods")


@dataclass(frozen=True)
class Battlefield(Record):
    """The centre of the map's top left hex lies at (0, 0), and centres are `cm_per_hex` apart.

    `los` is an open file or an overlay. `hindering` and `impassable` name terrains of the map.
    """

    los: Queries
    cm_per_hex: Annotated[float, Between(0.1, 100)]
    _: KW_ONLY
    hindering: tuple[str, ...] = _USUAL_HINDERING
    impassable: tuple[str, ...] = ()

    def _check(self) -> None:
        known = set(_USUAL_HINDERING)
        if terrain := self.los.map.terrain:
            known.update(terrain.heights, *(kind.split("+") for kind in terrain.kinds if kind))
        for key, names in (("hindering", self.hindering), ("impassable", self.impassable)):
            for name in names:
                choice(name, key, sorted(known), TacticsError)

    def centre(self, hex_: str | int) -> tuple[float, float]:
        """Where a hex's centre lies on the table."""
        x, y = self.los.map.grid.centres(self.los.map.id(hex_))
        return float(x) * self.cm_per_hex, float(y) * self.cm_per_hex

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

    def ids_within(self, low: Floats, high: Floats) -> Ints:
        """The hexes that may reach into a box on the table."""
        hexmap = self.los.map
        spacing = np.array([LINE_SPACING, 1] if hexmap.grid.flat_topped else [1, LINE_SPACING])
        size = np.array(hexmap.shape[::-1])
        first, last = (
            np.clip(corner / self.cm_per_hex / spacing + slack, 0, size).astype(np.int64)
            for corner, slack in ((low, -1), (high, 3))
        )
        ids = np.arange(first[1], last[1])[:, None] * size[0] + np.arange(first[0], last[0])
        within: Ints = ids[hexmap.present[ids]]
        return within

    def outlines(self, ids: Ints) -> Floats:
        """The six corners of each hex, on the table."""
        grid = self.los.map.grid
        return (np.column_stack(grid.centres(ids))[:, None] + grid.corners) * self.cm_per_hex

    def holding(self, terrains: Iterable[str], ids: Ints) -> Ints:
        """Those of the hexes that hold any of the terrains."""
        terrain, wanted = self.los.map.terrain, set(terrains)
        if terrain is None:
            return ids[:0]
        matches = np.array([bool(wanted & set(kind.split("+"))) for kind in terrain.kinds])
        chosen: Ints = ids[matches[terrain.codes[ids]]]
        return chosen

    def hexes(self, terrains: Iterable[str], low: Floats, high: Floats) -> list[tuple[str, Floats]]:
        """The terrain and the corners of each hex of these terrains near a box."""
        terrain, ids = self.los.map.terrain, self.holding(terrains, self.ids_within(low, high))
        if len(ids) > MAX_HEXES_IN_REACH:
            raise TacticsError(
                f"battlefield.cm_per_hex is {self.cm_per_hex:g}, which puts {len(ids):,} hexes of "
                f"terrain in reach; the limit is {MAX_HEXES_IN_REACH:,}, so use larger hexes"
            )
        names = [f"the {terrain.name(i)}" for i in ids] if terrain else []
        return list(zip(names, self.outlines(ids), strict=True))
