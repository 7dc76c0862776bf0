"""The orders that a unit can be given."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Literal

from hexlos.tactics.records import Between, Record
from hexlos.tactics.tabletop.units import Distance, Facing, Models


@dataclass(frozen=True)
class Advance(Record):
    """Straight ahead, by `distance` centimetres."""

    order = "advance"
    distance: Distance


@dataclass(frozen=True)
class Wheel(Record):
    """Pivot on the front corner on the side of `direction`."""

    order = "wheel"
    direction: Literal["left", "right"]
    degrees: Annotated[float, Between(0, 360)]

    @property
    def sign(self) -> int:
        return 1 if self.direction == "right" else -1


@dataclass(frozen=True)
class Turn(Record):
    """Every model turns on the spot."""

    order = "turn"
    direction: Literal["left", "right", "about"]


@dataclass(frozen=True)
class ChangeFormation(Record):
    """Widen or narrow the front rank to `files`, at one `flank` or evenly at both."""

    order = "change-formation"
    files: Models
    flank: Literal["left", "right", "both"] = "both"


@dataclass(frozen=True)
class Reform(Record):
    """Form up afresh about the centre of the front rank. What is left out stays as it is."""

    order = "reform"
    _: KW_ONLY
    facing: Facing | None = None
    files: Models | None = None


@dataclass(frozen=True)
class Rally(Reform):
    """Stop fleeing, and reform."""

    order = "rally"


Order = Advance | Wheel | Turn | ChangeFormation | Reform | Rally
Orders = Annotated[tuple[Order, ...], Between(0, 50)]
