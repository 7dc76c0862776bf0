"""What the players bring to a charge phase, and what comes out of it."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Literal

from hexlos.tactics.charges.charging import Charge
from hexlos.tactics.charges.zones import Face
from hexlos.tactics.records import Record, Text
from hexlos.tactics.tabletop.table import Table
from hexlos.tactics.tabletop.units import Distance, Unit

Stage = Literal[
    "declare-charges",
    "declare-reactions",
    "measure-frenzied",
    "declare-frenzied",
    "measure",
    "tests",
    "rally",
    "compulsory-moves",
    "redirect",
    "move-chargers",
]
Status = Literal["contact", "refused", "failed", "afraid", "stopped-short"]


class Declaration(Record):
    """A charge. `choice` settles tied zones."""

    charger: Text
    target: Text
    _: KW_ONLY
    choice: Face | None = None


class Decisions(Record):
    """One unit's choices and dice, each used if the phase calls for it.

    reaction      what it does when charged
    fails_fear    as a charger, it stays where it is
    fails_terror  as a charger or a target, it flees
    rallies       it was fleeing as the phase began, and stops
    flees         how far it runs when it flees; None for 2M
    compulsory    how far it must go straight ahead, if it is not fleeing
    redirects     if its target flees out of reach, it charges the next enemy straight ahead
    """

    unit: Text
    _: KW_ONLY
    reaction: Literal["hold", "shoot", "flee"] = "hold"
    fails_fear: bool = False
    fails_terror: bool = False
    rallies: bool = False
    flees: Distance | None = None
    compulsory: Distance = 0
    redirects: bool = False


@dataclass(frozen=True)
class Event:
    stage: Stage
    unit: str
    message: str


@dataclass(frozen=True)
class Outcome:
    """How one charge ended. `charge` is its last measurement, and `final` where the unit stands."""

    charger: str
    target: str
    status: Status
    redirected: bool
    charge: Charge
    final: Unit


@dataclass(frozen=True)
class Phase:
    """Outcomes in the order resolved, everything that happened, and the table afterwards."""

    outcomes: tuple[Outcome, ...]
    events: tuple[Event, ...]
    units: tuple[Unit, ...]
    table: Table = field(repr=False)
