"""Manoeuvre, charges and melee odds, on top of line of sight.

Three calculators, each a pure function from frozen values to a verdict with its reasons:
`move`, `charge` (or a whole `charge_phase`) and `melee`. They live in tabletop/, charges/ and
combat/. docs/tactics.md is the manual.
"""

from hexlos.tactics.charges.charging import Charge, View, charge
from hexlos.tactics.charges.phase import charge_phase
from hexlos.tactics.charges.phase_values import Decisions, Declaration, Event, Outcome, Phase
from hexlos.tactics.combat.fight import Combatant, Fight
from hexlos.tactics.combat.modifiers import Shift
from hexlos.tactics.combat.resolution import Chance, Comparison, Force, Melee, Roll, compare, melee
from hexlos.tactics.combat.system import SYSTEMS, System, load_system, system_text
from hexlos.tactics.records import TacticsError
from hexlos.tactics.reports.drawing import draw
from hexlos.tactics.reports.text import describe, to_json
from hexlos.tactics.situations import (
    ChargeSituation,
    MeleeSituation,
    MoveSituation,
    load_charge,
    load_melee,
    load_move,
)
from hexlos.tactics.tabletop.battlefield import Battlefield
from hexlos.tactics.tabletop.manoeuvre import Move, Step, Violation, move
from hexlos.tactics.tabletop.orders import (
    Advance,
    ChangeFormation,
    Order,
    Rally,
    Reform,
    Turn,
    Wheel,
)
from hexlos.tactics.tabletop.table import Area, Settings, Table
from hexlos.tactics.tabletop.units import Unit
from hexlos.tactics.tabletop.wheels import wheel_clearance, wheel_cost

__all__ = [
    "SYSTEMS",
    "Advance",
    "Area",
    "Battlefield",
    "Chance",
    "ChangeFormation",
    "Charge",
    "ChargeSituation",
    "Combatant",
    "Comparison",
    "Decisions",
    "Declaration",
    "Event",
    "Fight",
    "Force",
    "Melee",
    "MeleeSituation",
    "Move",
    "MoveSituation",
    "Order",
    "Outcome",
    "Phase",
    "Rally",
    "Reform",
    "Roll",
    "Settings",
    "Shift",
    "Step",
    "System",
    "Table",
    "TacticsError",
    "Turn",
    "Unit",
    "View",
    "Violation",
    "Wheel",
    "charge",
    "charge_phase",
    "compare",
    "describe",
    "draw",
    "load_charge",
    "load_melee",
    "load_move",
    "load_system",
    "melee",
    "move",
    "system_text",
    "to_json",
    "wheel_clearance",
    "wheel_cost",
]
