"""Who fights in a melee, and where."""

from dataclasses import KW_ONLY, field
from typing import Annotated, Literal

from pydantic import Field

from hexlos.checks import choice
from hexlos.tactics.combat.system import Columns, Strength, System
from hexlos.tactics.records import ByName, Record, TacticsError, Text, Whole, item_key, refuse


class Combatant(Record):
    """One counter. Those with the same `stack` share a hex, and the first listed is on top.

    `armour` is the shift printed on an armoured unit. `soft` is false for a hard target.
    """

    name: Text
    strength: Strength
    _: KW_ONLY
    kind: Literal["infantry", "cavalry", "artillery", "armour"] = "infantry"
    morale: Annotated[Whole, Field(ge=0, le=100)] | None = None
    formation: Text | None = None
    armour: Annotated[Whole, Field(ge=0, le=100)] = 0
    soft: bool = True
    stack: Text | None = None
    corps: Text | None = None

    @property
    def armoured(self) -> bool:
        return self.kind == "armour" or self.armour > 0


Side = Annotated[tuple[Combatant, ...], Field(min_length=1, max_length=200)]


class Fight(Record):
    """Both sides, and the defenders' ground: one terrain, or several joined by "+".

    `shifts` holds any further column shifts by name. `roll_modifier` is added to the dice.
    """

    attackers: Side
    defenders: Side
    _: KW_ONLY
    terrain: Text = "clear"
    fortified: bool = False
    shifts: ByName[Columns] = field(default_factory=dict)
    roll_modifier: Annotated[Whole, Field(ge=-100, le=100)] = 0

    @property
    def terrains(self) -> list[str]:
        return [name.strip() or "clear" for name in self.terrain.split("+")]

    def require_fits(self, system: System) -> None:
        """Raises TacticsError unless the system knows and allows everything in this fight."""
        for name in self.terrains:
            choice(name, "terrain", system.terrains, TacticsError)
        rated = any(unit.morale is not None for unit in (*self.attackers, *self.defenders))
        for side in ("attackers", "defenders"):
            self._require_side_fits(side, system, rated)

    def _require_side_fits(self, side: str, system: System, rated: bool) -> None:
        corps_of: dict[str, str] = {}
        for number, unit in enumerate(getattr(self, side), 1):
            key = item_key(side, number, unit)
            if system.formations and unit.formation is not None:
                choice(unit.formation, f"{key}.formation", system.formations, TacticsError)
            if system.morale and rated and unit.morale is None:
                raise TacticsError(f"{key}.morale is missing; give it for every unit, or for none")
            if system.morale and (unit.morale or 0) > system.morale.highest:
                fix = f"morale in {system.name} runs from 0 to {system.morale.highest}"
                raise refuse(f"{key}.morale", unit.morale, fix)
            if unit.stack and unit.corps and not system.mixed_corps:
                corps = corps_of.setdefault(unit.stack, unit.corps)
                if corps != unit.corps:
                    fix = f"it holds corps {corps}, and different corps may not stack; split it"
                    raise refuse(f"{key}.stack", unit.stack, fix)
