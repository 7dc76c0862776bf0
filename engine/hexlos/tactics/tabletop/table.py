"""The tabletop: units, ground, and the rules that can be changed."""

from dataclasses import KW_ONLY, field, replace
from functools import cached_property
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field

from hexlos.checks import choice
from hexlos.grid.layout import Floats
from hexlos.tactics.records import (
    Items,
    Real,
    Record,
    TacticsError,
    Text,
    item_key,
    require_distinct,
)
from hexlos.tactics.tabletop import outlines
from hexlos.tactics.tabletop.battlefield import Battlefield
from hexlos.tactics.tabletop.sweeps import TOUCH, in_box
from hexlos.tactics.tabletop.units import Distance, Point, Unit, cm
from hexlos.tactics.tabletop.wheels import WheelMethod


class Settings(Record):
    """The rules of manoeuvre and charges that differ between tables.

    wheel             how a wheel is measured
    hindered_speed    the share of its speed that a unit keeps in hindering ground
    march_distance    an enemy nearer than this prevents a march
    march_whole_path  whether that holds all along the march, or only where it starts
    front_arc         the angle within which a charger sees
    zone_angle        between a zone's boundary and the line of the target's flank
    stop_short        the gap left by a charger that does not redirect
    """

    _: KW_ONLY
    wheel: WheelMethod = "chord"
    hindered_speed: Annotated[Real, Field(ge=0.01, le=1)] = 0.5
    march_distance: Distance = 16
    march_whole_path: bool = False
    front_arc: Annotated[Real, Field(ge=0, le=360)] = 90
    zone_angle: Annotated[Real, Field(ge=1, le=89)] = 45
    stop_short: Distance = 2


class Area(Record):
    """A patch of ground. An obstacle, such as a hedge, slows a unit as hindering ground does."""

    name: Text
    kind: Literal["hindering", "obstacle", "impassable"]
    outline: Annotated[tuple[Point, ...], Field(min_length=3, max_length=100)]

    def __post_init__(self) -> None:
        if not outlines.encloses_ground(self.outline):
            raise TacticsError(
                "outline crosses itself or encloses nothing; list the corners in order around it"
            )

    @cached_property
    def pieces(self) -> Floats:
        return outlines.convex_pieces(self.outline)


class Pieces(NamedTuple):
    """Convex polygons in a unit's own frame, and the name of the unit or ground that each is of."""

    names: list[str]
    corners: Floats


class Table(Record):
    """Everything in play. No two units overlap, and none stands on impassable ground."""

    units: Annotated[tuple[Unit, ...], Field(min_length=1, max_length=100)]
    areas: Items[Area] = ()
    _: KW_ONLY
    settings: Settings = field(default_factory=Settings)
    battlefield: Battlefield | None = None

    def __post_init__(self) -> None:
        require_distinct("units", "name", (unit.name for unit in self.units))
        for number, unit in enumerate(self.units, 1):
            # A legal move may leave a corner a TOUCH deep both ways, so up to √2 times that in all.
            for name, depth in self.overlaps(unit, 2 * TOUCH).items():
                key = item_key("units", number, unit)
                raise TacticsError(f"{key}.at puts it {cm(depth)} into {name}; move it clear")

    def unit(self, name: str, key: str = "unit") -> Unit:
        """The unit of this name. `key` is what an error calls the name."""
        by_name = {unit.name: unit for unit in self.units}
        return by_name[choice(name, key, by_name, TacticsError)]

    def enemies(self, unit: Unit) -> list[Unit]:
        return [other for other in self.units if other.side != unit.side]

    def with_unit(self, unit: Unit) -> Self:
        """A copy in which `unit` takes the place of the one with its name."""
        old = self.unit(unit.name)
        return replace(self, units=tuple(unit if other is old else other for other in self.units))

    def overlaps(self, unit: Unit, margin: float = TOUCH) -> dict[str, float]:
        """How deep the unit stands in each other unit and each patch of impassable ground."""
        solid, _ = self.around(unit, 0)
        depths = unit.block.overlap(solid.corners)
        deepest_last = sorted(zip(depths.tolist(), solid.names, strict=True))
        return {name: depth for depth, name in deepest_last if depth > margin}

    def around(self, unit: Unit, reach: float) -> tuple[Pieces, Pieces]:
        """What would stop the unit, and what would slow it, within `reach` of where it stands."""
        low, high = unit.corners.min(axis=0) - reach, unit.corners.max(axis=0) + reach
        solid = [(name, piece) for name, piece in self._footprints if name != unit.name]
        slow: list[tuple[str, Floats]] = []
        for area in self.areas:
            named = [(area.name, piece) for piece in area.pieces]
            (solid if area.kind == "impassable" else slow).extend(named)
        if self.battlefield:
            solid += self.battlefield.hexes(self.battlefield.impassable, low, high)
            slow += self.battlefield.hexes(self.battlefield.hindering, low, high)

        def near(named: list[tuple[str, Floats]]) -> Pieces:
            pieces = np.array([piece for _, piece in named]).reshape(-1, outlines.CORNERS, 2)
            kept = np.flatnonzero(in_box(pieces, low, high))
            return Pieces([named[index][0] for index in kept], unit.to_own(pieces[kept]))

        return near(solid), near(slow)

    @cached_property
    def _footprints(self) -> list[tuple[str, Floats]]:
        return [(unit.name, outlines.as_piece(unit.corners)) for unit in self.units]
