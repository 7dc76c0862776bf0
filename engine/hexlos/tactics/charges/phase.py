"""The charge phase, stage by stage."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hexlos.checks import choice
from hexlos.tactics.charges.charging import Charge, charge, closed, measure
from hexlos.tactics.charges.phase_values import (
    Decisions,
    Declaration,
    Event,
    Outcome,
    Phase,
    Stage,
    Status,
)
from hexlos.tactics.charges.straight import charge_allowance, enemy_ahead, run_ahead
from hexlos.tactics.dice import Seed
from hexlos.tactics.records import Items, TacticsError, checked, refuse, require_distinct
from hexlos.tactics.tabletop import outlines
from hexlos.tactics.tabletop.table import Table
from hexlos.tactics.tabletop.units import Unit, cm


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


@dataclass
class _Attempt:
    """A charge under way. `status` is set as soon as its end is known."""

    charge: Charge
    status: Status | None = None
    redirected: bool = False

    @property
    def charger(self) -> str:
        return self.charge.start.name

    @property
    def target(self) -> str:
        return self.charge.target.name


class _Referee:
    def __init__(self, table: Table, decisions: Sequence[Decisions], side: str, seed: int) -> None:
        self.table, self.side, self.seed = table, side, seed
        self.decisions = {unit.name: Decisions(unit.name) for unit in table.units}
        self.decisions.update({item.unit: item for item in decisions})
        self.events: list[Event] = []
        self.reacted: set[str] = set()
        self.moved: set[tuple[str, bool]] = set()
        """Each unit, and whether it fled: one that had to advance may still break afterwards."""
        self.threats: dict[str, Unit] = {}
        """Whom each unit runs from, if it broke in this phase."""

    def play(self, declarations: Sequence[Declaration]) -> Phase:
        calm = [item for item in declarations if not self.table.unit(item.charger).frenzied]
        attempts = [self.declare(item) for item in calm]
        self.react(attempts)
        frenzied = self.declare_frenzied([item for item in declarations if item not in calm])
        self.react(frenzied)
        self.note_reach(attempts)
        attempts += frenzied
        self.take_tests(attempts)
        self.rally()
        self.compulsory_moves()
        # Each unit flees only once, so the rounds come to an end.
        while redirected := [attempt for attempt in attempts if self.redirect(attempt)]:
            self.react(redirected)
            self.note_reach(redirected)
            self.take_tests(redirected)
            self.compulsory_moves()
        moved = [self.move_charger(attempt) for attempt in attempts]
        outcomes = tuple(_closed_in_turn(self.table, moved))
        return Phase(outcomes, tuple(self.events), self.table.units, self.table)

    def note(self, stage: Stage, unit: str, message: str) -> None:
        self.events.append(Event(stage, unit, message))

    def measured(self, item: Declaration, *, may_wheel: bool = True) -> Charge:
        # Each charger has a roll of its own, which the other declarations do not disturb.
        place = [unit.name for unit in self.table.units].index(item.charger)
        seed = self.seed ^ place
        return charge(
            self.table,
            item.charger,
            item.target,
            choice=item.choice,
            seed=seed,
            may_wheel=may_wheel,
        )

    def declare(self, item: Declaration) -> _Attempt:
        verdict = self.measured(item)
        what = "declares a charge on" if verdict.visible else "cannot see, so may not charge,"
        self.note("declare-charges", item.charger, f"{what} {item.target}")
        return _Attempt(verdict, None if verdict.visible else "refused")

    def react(self, attempts: Sequence[_Attempt]) -> None:
        for attempt in attempts:
            if attempt.status or attempt.target in self.reacted:
                continue
            self.reacted.add(attempt.target)
            fleeing = self.table.unit(attempt.target).fleeing
            reaction = "flee" if fleeing else self.decisions[attempt.target].reaction
            words = {"hold": "holds", "shoot": "stands and shoots", "flee": "flees"}
            self.note("declare-reactions", attempt.target, words[reaction])
            if reaction == "flee":
                self.rout(attempt.target, attempt.charger)

    def rout(self, name: str, threat: str) -> None:
        self.threats.setdefault(name, self.table.unit(threat))
        self.table = self.table.with_unit(replace(self.table.unit(name), fleeing=True))

    def declare_frenzied(self, wishes: Sequence[Declaration]) -> list[_Attempt]:
        """Each must charge if it can: the target declared for it, or else the soonest reached."""
        wished = {item.charger: item for item in wishes}
        ours = [unit for unit in self.table.units if unit.side == self.side and not unit.fleeing]
        attempts = []
        for name in dict.fromkeys([*wished, *(unit.name for unit in ours if unit.frenzied)]):
            wish = self.measured(wished[name]) if name in wished else None
            verdict = wish if wish and wish.legal else self.soonest_reached(name) or wish
            legal = verdict is not None and verdict.legal
            self.note("measure-frenzied", name, f"has {'an' if legal else 'no'} enemy in reach")
            if verdict:
                attempts.append(_Attempt(verdict, None if legal else "refused"))
        for attempt in attempts:
            if not attempt.status:
                self.note("declare-frenzied", attempt.charger, f"must charge {attempt.target}")
        return attempts

    def soonest_reached(self, name: str) -> Charge | None:
        unit = self.table.unit(name)
        verdicts = (
            self.measured(Declaration(name, enemy.name))
            for enemy in self.table.enemies(unit)
            if outlines.gap(unit.corners, enemy.corners) <= charge_allowance(unit) + 1
        )
        legal = [verdict for verdict in verdicts if verdict.legal]
        return min(legal, key=lambda verdict: round(verdict.cost or 0, 3), default=None)

    def note_reach(self, attempts: Sequence[_Attempt]) -> None:
        for attempt in attempts:
            if not attempt.status:
                can = "can" if attempt.charge.legal else "cannot"
                self.note("measure", attempt.charger, f"{can} reach {attempt.target}")

    def take_tests(self, attempts: Sequence[_Attempt]) -> None:
        """Only a charge that can reach frightens anyone."""
        for attempt in attempts:
            if attempt.status or not attempt.charge.legal:
                continue
            charger, target = attempt.charger, attempt.target
            if self.decisions[charger].fails_terror:
                self.note("tests", charger, "fails a terror test, and flees")
                self.rout(charger, target)
                attempt.status = "afraid"
            elif self.decisions[charger].fails_fear:
                self.note("tests", charger, "fails a fear test, and does not charge")
                attempt.status = "afraid"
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

    def remeasure(self, attempt: _Attempt) -> None:
        """The face stays as declared, unless one of the two units has moved."""
        declared, may_wheel = attempt.charge, not attempt.redirected
        unit, target = self.table.unit(attempt.charger), self.table.unit(attempt.target)
        target = replace(target, fleeing=declared.target.fleeing)  # breaking is not moving
        if (unit, target) == (declared.start, declared.target):
            attempt.charge = measure(self.table, declared, may_wheel=may_wheel)
        else:
            item = Declaration(attempt.charger, attempt.target)
            attempt.charge = self.measured(item, may_wheel=may_wheel)

    def redirect(self, attempt: _Attempt) -> bool:
        """Turns a charge whose target has got away onto the enemy straight ahead, if it will."""
        if attempt.status or attempt.target not in self.threats:
            return False
        self.remeasure(attempt)
        unit = attempt.charge.start
        enemy = None if attempt.charge.legal else enemy_ahead(self.table, unit)
        if enemy is None or enemy.name == attempt.target:
            return False
        if self.decisions[unit.name].redirects or unit.frenzied:
            verdict = self.measured(Declaration(unit.name, enemy.name), may_wheel=False)
            if verdict.legal:
                self.note("redirect", unit.name, f"redirects onto {enemy.name}")
                attempt.charge, attempt.redirected = verdict, True
                return True
        self.note("redirect", unit.name, f"will stop short of {enemy.name}")
        attempt.status = "stopped-short"
        return False

    def move_charger(self, attempt: _Attempt) -> Outcome:
        unit = self.table.unit(attempt.charger)
        if attempt.status == "stopped-short":
            gap = self.table.settings.stop_short
            unit, gone = run_ahead(self.table, unit, charge_allowance(unit), short_of_enemies=gap)
            self.note("move-chargers", unit.name, f"moves {cm(gone)}, and stops short")
        elif attempt.status is None:
            if self.moved or any(event.stage == "move-chargers" for event in self.events):
                self.remeasure(attempt)
            unit = attempt.charge.final
            attempt.status = "contact" if attempt.charge.legal else "failed"
            what = "charges" if attempt.charge.legal else "fails to reach"
            self.note("move-chargers", unit.name, f"{what} {attempt.target}")
        self.table = self.table.with_unit(unit)
        status, redirected = attempt.status, attempt.redirected
        return Outcome(unit.name, attempt.target, status, redirected, attempt.charge, unit)


def _closed_in_turn(table: Table, outcomes: Sequence[Outcome]) -> Iterator[Outcome]:
    """Chargers close up once all have moved, so that closing takes no other's path."""
    for outcome in outcomes:
        if outcome.status == "contact":
            verdict = closed(table, outcome.charge)
            table = table.with_unit(verdict.closed_up or verdict.final)
        else:
            verdict = replace(outcome.charge, closed_up=None)
        yield replace(outcome, charge=verdict)


def _facing_away(unit: Unit, threat: Unit) -> Unit:
    """Turned on the spot, so that the side furthest from the threat is its front."""
    across, ahead = unit.to_own(unit.centre) - unit.to_own(threat.centre)
    return unit.turned_by(int(np.round([ahead, across, -ahead, -across], 6).argmax()))
