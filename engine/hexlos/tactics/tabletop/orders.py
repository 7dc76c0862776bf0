"""The orders that a unit can be given."""

from dataclasses import KW_ONLY, field
from typing import Annotated, Literal

from pydantic import Field

from hexlos.tactics.records import Real, Record
from hexlos.tactics.tabletop.units import Distance, Facing, Models


class Advance(Record):
    """Straight ahead, by `distance` centimetres."""

    order: Literal["advance"] = field(default="advance", kw_only=True)
    distance: Distance


class Wheel(Record):
    """Pivot on the front corner on the side of `direction`."""

    order: Literal["wheel"] = field(default="wheel", kw_only=True)
    direction: Literal["left", "right"]
    degrees: Annotated[Real, Field(ge=0, le=360)]

    @property
    def sign(self) -> int:
        return 1 if self.direction == "right" else -1


class Turn(Record):
    """Every model turns on the spot."""

    order: Literal["turn"] = field(default="turn", kw_only=True)
    direction: Literal["left", "right", "about"]


class ChangeFormation(Record):
    """Widen or narrow the front rank to `files`, at one `flank` or evenly at both."""

    order: Literal["change-formation"] = field(default="change-formation", kw_only=True)
    files: Models
    flank: Literal["left", "right", "both"] = "both"


class Reform(Record):
    """Form up afresh about the centre of the front rank. What is left out stays as it is."""

    order: Literal["reform"] = field(default="reform", kw_only=True)
    _: KW_ONLY
    facing: Facing | None = None
    files: Models | None = None


class Rally(Reform):
    """Stop fleeing, and reform."""

    order: Literal["rally"] = field(default="rally", kw_only=True)  # type: ignore[assignment]


Order = Advance | Wheel | Turn | ChangeFormation | Reform | Rally
Orders = Annotated[tuple[Annotated[Order, Field(discriminator="order")], ...], Field(max_length=50)]
