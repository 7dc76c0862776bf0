"""From a fight to its column, and the chance of each outcome."""

from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction

from hexlos.tactics import dice
from hexlos.tactics.combat import modifiers
from hexlos.tactics.combat.fight import Fight
from hexlos.tactics.combat.modifiers import Shift
from hexlos.tactics.combat.odds import nearest_column
from hexlos.tactics.combat.system import Method, System, load_system
from hexlos.tactics.records import checked


@dataclass(frozen=True)
class Force:
    """One side: each unit's modified strength, and their sum.

    Where morale shifts the column, `morale` is the side's, and `takes_losses` the unit that set it.
    """

    strength: Fraction
    strengths: tuple[Fraction, ...]
    morale: int | None
    takes_losses: str | None


@dataclass(frozen=True)
class Chance:
    outcome: str
    meaning: str
    probability: Fraction


@dataclass(frozen=True)
class Roll:
    """The faces rolled, the row after the modifier, and what it says."""

    dice: tuple[int, ...]
    row: int
    outcome: str


@dataclass(frozen=True)
class Melee:
    """The odds of a fight. `examples` lists the system's values that are not the game's own."""

    system: str
    method: Method
    attack: Force
    defence: Force
    base_column: str
    shifts: tuple[Shift, ...]
    column: str
    roll_modifier: int
    chances: tuple[Chance, ...]
    roll: Roll | None
    examples: tuple[str, ...]

    @property
    def shift(self) -> int:
        """The sum of the shifts."""
        return sum(shift.columns for shift in self.shifts)


@dataclass(frozen=True)
class Comparison:
    """One fight on one table, by both methods."""

    best_unit: Melee
    proportional: Melee


def melee(
    fight: Fight, system: System | str, *, method: Method | None = None, seed: int | None = None
) -> Melee:
    """Work out a fight under a system, or a shipped system's name. A `seed` also rolls the dice.

    `method` replaces the system's own. TacticsError is for an unknown system, or for a terrain,
    formation, morale or stack that the system does not allow.

    >>> from hexlos.tactics import Combatant, Fight, melee
    >>> odds = melee(Fight([Combatant("Guard", 8)], [Combatant("Militia", 4)]), "waterloo-1815")
    >>> odds.column, sum(chance.probability for chance in odds.chances)
    ('2:1', Fraction(1, 1))
    """
    system = system if isinstance(system, System) else load_system(system)
    method = checked(method or system.method, Method, "method")
    fight = checked(fight, Fight, "fight")
    fight.require_fits(system)

    shifts = list(modifiers.common_shifts(fight, system))
    if method == "best-unit":
        shifts[:0] = modifiers.best_unit_shifts(fight, system)
    attack, defence = _forces(fight, system, method)
    base = _base_column(attack.strength / defence.strength, fight, system)
    column = _clamp(base + sum(shift.columns for shift in shifts), range(len(system.columns)))
    return Melee(
        system=system.name,
        method=method,
        attack=attack,
        defence=defence,
        base_column=system.columns[base],
        shifts=tuple(shifts),
        column=system.columns[column],
        roll_modifier=fight.roll_modifier,
        chances=_chances(system, column, fight.roll_modifier),
        roll=None if seed is None else _roll(system, column, fight.roll_modifier, seed),
        examples=system.examples,
    )


def compare(fight: Fight, system: System | str, *, seed: int | None = None) -> Comparison:
    """`melee` by both methods, best-unit shifts and proportional strengths. It fails alike."""
    return Comparison(
        melee(fight, system, method="best-unit", seed=seed),
        melee(fight, system, method="proportional", seed=seed),
    )


def _forces(fight: Fight, system: System, method: Method) -> list[Force]:
    if method == "proportional":
        sides = modifiers.proportional_strengths(fight, system)
        return [Force(sum(side, Fraction()), tuple(side), None, None) for side in sides]
    forces = []
    for units in (fight.attackers, fight.defenders):
        strengths = tuple(modifiers.exact(unit.strength) for unit in units)
        leader = modifiers.leader(units)
        morale = leader.morale if system.morale else None
        takes_losses = None if morale is None else leader.name
        forces.append(Force(sum(strengths, Fraction()), strengths, morale, takes_losses))
    return forces


def _base_column(ratio: Fraction, fight: Fight, system: System) -> int:
    """The nearest of the columns that can be reached without a shift."""
    usual = system.lowest or system.columns[0]
    lows = (system.lowest_against.get(unit.formation or "", usual) for unit in fight.defenders)
    lowest = min(map(system.columns.index, lows))
    highest = system.columns.index(system.highest or system.columns[-1])
    return _clamp(nearest_column(system.columns, ratio), range(lowest, highest + 1))


def _chances(system: System, column: int, modifier: int) -> tuple[Chance, ...]:
    rows = system.rows
    if not rows:
        return ()
    sums: dict[str, Fraction] = defaultdict(Fraction)
    for total, chance in dice.chances(system.dice, system.sides).items():
        sums[system.results[str(_clamp(total + modifier, rows))][column]] += chance
    return tuple(Chance(name, system.legend.get(name, ""), sums[name]) for name in sums)


def _roll(system: System, column: int, modifier: int, seed: int) -> Roll | None:
    if not system.rows:
        return None
    faces = dice.roll(system.dice, system.sides, seed)
    row = _clamp(sum(faces) + modifier, system.rows)
    return Roll(faces, row, system.results[str(row)][column])


def _clamp(number: int, span: range) -> int:
    return min(max(number, span[0]), span[-1])
