"""The charge phase, stage by stage."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Literal

import numpy as np

from hexlos.checks import choice
from hexlos.tactics.charges.charging import Charge, charge, close_up, measure
from hexlos.tactics.charges.straight import enemy_ahead, run_ahead
from hexlos.tactics.charges.zones import Face
from hexlos.tactics.dice import Seed
from hexlos.tactics.records import (
    Items,
    Record,
    TacticsError,
    Text,
    checked,
    refuse,
    require_distinct,
)
from hexlos.tactics.tabletop import outlines
from hexlos.tactics.tabletop.table import Table
from hexlos.tactics.tabletop.units import Distance, Unit, cm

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


def charge_phase(
    table: Table,
    charges: Sequence[Declaration] = (),
    decisions: Sequence[Decisions] = (),
    *,
    side: str | None = None,
    seed: int = 0,
) -> Phase:
    """Play one side's charge phase. `side` is needed only if it declares no charges.

    TacticsError is raised as by `charge`, and for a charger that is fleeing, listed twice or of
    another side. The table is not changed: `Phase.table` is the one afterwards.
    """
    charges = checked(charges, Items[Declaration], "charges")
    decisions = checked(decisions, Items[Decisions], "decisions")
    side = _active_side(table, charges, side)
    require_distinct("decisions", "unit", (item.unit for item in decisions))
    for number, item in enumerate(decisions, 1):
        table.unit(item.unit, f"decisions[{number}].unit")
    return _Referee(table, decisions, side, checked(seed, Seed, "seed")).play(charges)


def _active_side(table: Table, charges: Sequence[Declaration], side: str | None) -> str:
    require_distinct("charges", "charger", (item.charger for item in charges))
    for number, item in enumerate(charges, 1):
        key = f"charges[{number}]"
        unit = table.unit(item.charger, f"{key}.charger")
        side = unit.side if side is None else side
        if unit.side != side:
            raise refuse(f"{key}.charger", unit.name, f"only units of {side} charge in this phase")
        if unit.fleeing:
            raise refuse(f"{key}.charger", unit.name, "it is fleeing, so name another")
        if table.unit(item.target, f"{key}.target").side == side:
            raise refuse(f"{key}.target", item.target, "it is on the same side; name an enemy")
    if side is None:
        raise TacticsError("charges is missing; declare one, or set side for its frenzied units")
    return choice(side, "side", dict.fromkeys(unit.side for unit in table.units), TacticsError)


class _Referee:
    """Units go by their names, and charges by those of their chargers."""

    def __init__(self, table: Table, decisions: Sequence[Decisions], side: str, seed: int) -> None:
        self.table, self.side, self.seed = table, side, seed
        self.decisions = {unit.name: Decisions(unit.name) for unit in table.units}
        self.decisions.update({item.unit: item for item in decisions})
        self.events: list[Event] = []
        self.charges: dict[str, Charge] = {}
        """Each one's last measurement, in the order resolved."""
        self.statuses: dict[str, Status] = {}
        """Set as soon as a charge's end is known."""
        self.redirected: set[str] = set()
        self.reacted: set[str] = set()
        self.moved: set[tuple[str, bool]] = set()
        """Each unit, and whether it fled: one that had to advance may still break afterwards."""
        self.threats: dict[str, Unit] = {}
        """Whom each unit runs from, if it broke in this phase."""

    def play(self, declarations: Sequence[Declaration]) -> Phase:
        calm = [self.declare(d) for d in declarations if not self.table.unit(d.charger).frenzied]
        self.react(calm)
        self.react(self.declare_frenzied([d for d in declarations if d.charger not in calm]))
        self.note_reach(calm)
        self.take_tests(self.charges)
        self.rally()
        self.compulsory_moves()
        # Each unit flees only once, so the rounds come to an end.
        while redirected := [c for c, t in self.under_way(self.charges) if self.redirect(c, t)]:
            self.react(redirected)
            self.note_reach(redirected)
            self.take_tests(redirected)
            self.compulsory_moves()
        moved = [self.move_charger(charger) for charger in self.charges]
        outcomes = tuple(_closed_in_turn(self.table, moved))
        return Phase(outcomes, tuple(self.events), self.table.units, self.table)

    def note(self, stage: Stage, unit: str, message: str) -> None:
        self.events.append(Event(stage, unit, message))

    def under_way(self, chargers: Iterable[str]) -> list[tuple[str, str]]:
        """Those whose charges have not ended, each with its target."""
        return [(c, self.charges[c].target.name) for c in chargers if c not in self.statuses]

    def measured(
        self, charger: str, target: str, face: Face | None = None, *, may_wheel: bool = True
    ) -> Charge:
        # Each charger has a roll of its own, which the other declarations do not disturb.
        seed = self.seed ^ [unit.name for unit in self.table.units].index(charger)
        return charge(self.table, charger, target, choice=face, seed=seed, may_wheel=may_wheel)

    def declare(self, item: Declaration) -> str:
        verdict = self.charges[item.charger] = self.measured(item.charger, item.target, item.choice)
        what = "declares a charge on" if verdict.visible else "cannot see, so may not charge,"
        self.note("declare-charges", item.charger, f"{what} {item.target}")
        if not verdict.visible:
            self.statuses[item.charger] = "refused"
        return item.charger

    def react(self, chargers: Iterable[str]) -> None:
        for charger, target in self.under_way(chargers):
            if target in self.reacted:
                continue
            self.reacted.add(target)
            fleeing = self.table.unit(target).fleeing
            reaction = "flee" if fleeing else self.decisions[target].reaction
            words = {"hold": "holds", "shoot": "stands and shoots", "flee": "flees"}
            self.note("declare-reactions", target, words[reaction])
            if reaction == "flee":
                self.rout(target, charger)

    def rout(self, name: str, threat: str) -> None:
        self.threats.setdefault(name, self.table.unit(threat))
        self.table = self.table.with_unit(replace(self.table.unit(name), fleeing=True))

    def declare_frenzied(self, wishes: Sequence[Declaration]) -> list[str]:
        """Each must charge if it can: the target declared for it, or else the soonest reached."""
        wished = {d.charger: self.measured(d.charger, d.target, d.choice) for d in wishes}
        ours = [unit for unit in self.table.units if unit.side == self.side and not unit.fleeing]
        names = [*dict.fromkeys([*wished, *(unit.name for unit in ours if unit.frenzied)])]
        for name in names:
            wish = wished.get(name)
            verdict = wish if wish and wish.legal else self.soonest_reached(name) or wish
            legal = verdict is not None and verdict.legal
            self.note("measure-frenzied", name, f"has {'an' if legal else 'no'} enemy in reach")
            if verdict:
                self.charges[name] = verdict
            if not legal:
                self.statuses[name] = "refused"
        for name, target in self.under_way(names):
            self.note("declare-frenzied", name, f"must charge {target}")
        return names

    def soonest_reached(self, name: str) -> Charge | None:
        unit = self.table.unit(name)
        verdicts = (
            self.measured(name, enemy.name)
            for enemy in self.table.enemies(unit)
            if outlines.gap(unit.corners, enemy.corners) <= unit.charge_allowance + 1
        )
        legal = [verdict for verdict in verdicts if verdict.legal]
        return min(legal, key=lambda verdict: round(verdict.cost or 0, 3), default=None)

    def note_reach(self, chargers: Iterable[str]) -> None:
        for charger, target in self.under_way(chargers):
            can = "can" if self.charges[charger].legal else "cannot"
            self.note("measure", charger, f"{can} reach {target}")

    def take_tests(self, chargers: Iterable[str]) -> None:
        """Only a charge that can reach frightens anyone."""
        for charger, target in self.under_way(c for c in chargers if self.charges[c].legal):
            if self.decisions[charger].fails_terror:
                self.note("tests", charger, "fails a terror test, and flees")
                self.rout(charger, target)
                self.statuses[charger] = "afraid"
            elif self.decisions[charger].fails_fear:
                self.note("tests", charger, "fails a fear test, and does not charge")
                self.statuses[charger] = "afraid"
            elif self.decisions[target].fails_terror and target not in self.threats:
                self.note("tests", target, "fails a terror test, and flees")
                self.rout(target, charger)

    def rally(self) -> None:
        for unit in self.table.units:
            if unit.fleeing and unit.name not in self.threats and self.decisions[unit.name].rallies:
                self.note("rally", unit.name, "rallies")
                self.table = self.table.with_unit(replace(unit, fleeing=False))

    def compulsory_moves(self) -> None:
        for unit in self.table.units:
            chosen, threat = self.decisions[unit.name], self.threats.get(unit.name)
            flees = threat is not None or (unit.fleeing and unit.side == self.side)
            if (unit.name, flees) in self.moved or not (flees or chosen.compulsory):
                continue
            distance = 2 * unit.move if chosen.flees is None else chosen.flees
            turned = _facing_away(unit, threat) if threat else unit
            after, gone = run_ahead(self.table, turned, distance if flees else chosen.compulsory)
            self.note("compulsory-moves", unit.name, f"{'flees' if flees else 'moves'} {cm(gone)}")
            self.table = self.table.with_unit(after)
            self.moved.add((unit.name, flees))

    def remeasure(self, charger: str) -> Charge:
        """The face stays as declared, unless one of the two units has moved."""
        declared, may_wheel = self.charges[charger], charger not in self.redirected
        target = self.table.unit(declared.target.name)
        target = replace(target, fleeing=declared.target.fleeing)  # breaking is not moving
        if (self.table.unit(charger), target) == (declared.start, declared.target):
            return measure(self.table, declared, may_wheel=may_wheel)
        return self.measured(charger, target.name, may_wheel=may_wheel)

    def redirect(self, charger: str, target: str) -> bool:
        """Turns a charge whose target has got away onto the enemy straight ahead, if it will."""
        if target not in self.threats:
            return False
        verdict = self.charges[charger] = self.remeasure(charger)
        enemy = None if verdict.legal else enemy_ahead(self.table, verdict.start)
        if enemy is None or enemy.name == target:
            return False
        if self.decisions[charger].redirects or verdict.start.frenzied:
            verdict = self.measured(charger, enemy.name, may_wheel=False)
            if verdict.legal:
                self.note("redirect", charger, f"redirects onto {enemy.name}")
                self.charges[charger] = verdict
                self.redirected.add(charger)
                return True
        self.note("redirect", charger, f"will stop short of {enemy.name}")
        self.statuses[charger] = "stopped-short"
        return False

    def move_charger(self, charger: str) -> Outcome:
        unit, verdict = self.table.unit(charger), self.charges[charger]
        target, status = verdict.target.name, self.statuses.get(charger)
        if status == "stopped-short":
            gap = self.table.settings.stop_short
            unit, gone = run_ahead(self.table, unit, unit.charge_allowance, short_of_enemies=gap)
            self.note("move-chargers", charger, f"moves {cm(gone)}, and stops short")
        elif status is None:
            if self.moved or any(event.stage == "move-chargers" for event in self.events):
                verdict = self.remeasure(charger)
            unit, status = verdict.final, "contact" if verdict.legal else "failed"
            what = "charges" if verdict.legal else "fails to reach"
            self.note("move-chargers", charger, f"{what} {target}")
        self.table = self.table.with_unit(unit)
        return Outcome(charger, target, status, charger in self.redirected, verdict, unit)


def _closed_in_turn(table: Table, outcomes: Sequence[Outcome]) -> Iterator[Outcome]:
    """Chargers close up once all have moved, so that closing takes no other's path."""
    for outcome in outcomes:
        if outcome.status == "contact":
            verdict = close_up(table, outcome.charge)
            table = table.with_unit(verdict.closed_up or verdict.final)
        else:
            verdict = replace(outcome.charge, closed_up=None)
        yield replace(outcome, charge=verdict)


def _facing_away(unit: Unit, threat: Unit) -> Unit:
    """Turned on the spot, so that the side furthest from the threat is its front."""
    across, ahead = unit.to_own(unit.centre) - unit.to_own(threat.centre)
    return unit.turned_by(int(np.round([ahead, across, -ahead, -across], 6).argmax()))
