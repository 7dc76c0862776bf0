"""Morale, formation and armour, counted as column shifts or as changes of strength."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from hexlos.tactics.combat.fight import Combatant, Fight
from hexlos.tactics.combat.system import Modifier, System

LEAST_PERCENT = Fraction(10)
"""No modifiers take a unit below this share of its strength."""


@dataclass(frozen=True)
class Shift:
    """A move along the odds table; positive favours the attacker."""

    kind: str
    columns: int
    reason: str


def exact(number: float) -> Fraction:
    """The decimal that was typed, so that 0.1 + 0.2 against 0.3 is even odds."""
    return Fraction(repr(number))


def leader(side: Sequence[Combatant]) -> Combatant:
    """The unit with the best morale, among lone units and the tops of stacks."""
    tops: dict[str | int, Combatant] = {}
    for index, unit in enumerate(side):
        tops.setdefault(unit.stack or index, unit)
    return max(tops.values(), key=lambda unit: unit.morale or 0)


def best_unit_shifts(fight: Fight, system: System) -> Iterator[Shift]:
    """The shifts that each side's best unit earns for the whole side."""
    ours, theirs = leader(fight.attackers), leader(fight.defenders)
    if system.morale and ours.morale is not None and theirs.morale is not None:
        reason = f"{ours.name} {ours.morale} against {theirs.name} {theirs.morale}"
        yield Shift("morale", system.morale.shift * (ours.morale - theirs.morale), reason)
    for sign, side in ((1, fight.attackers), (-1, fight.defenders)):
        best = max(side, key=lambda unit: _formation(unit, system).shift)
        if shift := _formation(best, system).shift:
            yield Shift("formation", sign * shift, f"{best.name} in {best.formation}")
    if system.armour and any(unit.armour for unit in fight.attackers):
        best = max(fight.attackers, key=lambda unit: _armour(unit, fight, system))
        shift = _armour(best, fight, system)
        weak = f"no armoured attacker has strength {system.armour.least_strength:g} or more"
        yield Shift("armour", shift, best.name if shift else _bar_to_armour(fight, system) or weak)


def common_shifts(fight: Fight, system: System) -> Iterator[Shift]:
    """The shifts that hold under either method."""
    terrain = min(fight.terrains, key=system.terrains.__getitem__)
    if system.terrains[terrain]:
        yield Shift("terrain", system.terrains[terrain], terrain)
    for reason, columns in fight.shifts.items():
        yield Shift("other", columns, reason)


def proportional_strengths(fight: Fight, system: System) -> tuple[list[Fraction], list[Fraction]]:
    """Each attacker's and each defender's strength after its own modifiers, which add up."""
    for_morale = exact(system.morale.percent) if system.morale else 0
    for_armour = exact(system.armour.percent) if system.armour else 0

    def modified(unit: Combatant, enemy_morale: Fraction, attacking: bool) -> Fraction:
        percent = 100 + for_morale * ((unit.morale or 0) - enemy_morale)
        if attacking:
            percent += exact(_formation(unit, system).percent)
            percent += for_armour * _armour(unit, fight, system)
        return exact(unit.strength) * max(percent, LEAST_PERCENT) / 100

    attack, defence = _mean_morale(fight.attackers), _mean_morale(fight.defenders)
    return (
        [modified(unit, defence, attacking=True) for unit in fight.attackers],
        [modified(unit, attack, attacking=False) for unit in fight.defenders],
    )


def _mean_morale(side: Sequence[Combatant]) -> Fraction:
    total = sum(exact(unit.strength) * (unit.morale or 0) for unit in side)
    return Fraction(total, sum(exact(unit.strength) for unit in side))


def _formation(unit: Combatant, system: System) -> Modifier:
    if unit.kind != "infantry" or unit.formation is None:
        return Modifier()
    return system.formations.get(unit.formation) or Modifier()


def _armour(unit: Combatant, fight: Fight, system: System) -> int:
    """The points of armour that an attacker may use."""
    if not system.armour or unit.strength < system.armour.least_strength:
        return 0
    return 0 if _bar_to_armour(fight, system) else unit.armour


def _bar_to_armour(fight: Fight, system: System) -> str | None:
    for unit in fight.defenders:
        if unit.armoured or not unit.soft:
            return f"{unit.name} is {'armoured' if unit.armoured else 'not a soft target'}"
    if fight.fortified:
        return "the defenders are fortified"
    if system.armour and not set(fight.terrains) <= set(system.armour.terrain):
        return f"the defenders are in {fight.terrain}"
    return None
