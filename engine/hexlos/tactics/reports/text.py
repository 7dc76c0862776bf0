"""Verdicts as text for people, and as JSON for programs."""

import dataclasses
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from hexlos.tactics.charges.charging import Charge
from hexlos.tactics.charges.phase import Outcome, Phase
from hexlos.tactics.combat.resolution import Chance, Comparison, Force, Melee
from hexlos.tactics.tabletop.manoeuvre import Move, Step, Violation
from hexlos.tactics.tabletop.orders import Advance, ChangeFormation, Order, Turn, Wheel
from hexlos.tactics.tabletop.units import Unit, cm, figure

Verdict = Move | Charge | Phase | Melee | Comparison
_Rows = list[tuple[str, ...]]


def to_json(value: object) -> Any:
    """A verdict, or any part of one, as dicts and lists with its names, to six decimals."""
    if dataclasses.is_dataclass(value):
        shown = (field.name for field in dataclasses.fields(value) if field.repr)
        keys = {name: to_json(getattr(value, name)) for name in shown}
        if isinstance(value, Chance):
            keys.update(probability=float(value.probability), exact=str(value.probability))
        return keys
    if isinstance(value, dict):
        return {key: to_json(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return [to_json(item) for item in value]
    return round(float(value), 6) + 0.0 if isinstance(value, float | Fraction) else value


def describe(verdict: Verdict) -> str:
    """Any verdict as lines of text for people. Programs should read `to_json` instead."""
    if isinstance(verdict, Move):
        return _move(verdict)
    if isinstance(verdict, Charge):
        return _section(headline(verdict), _charge(verdict))
    if isinstance(verdict, Phase):
        sections = [*map(_outcome, verdict.outcomes)] or ["No unit charges."]
        for unit, words in forced_moves(verdict):
            sections.append(_section(words, [("ends", _position(unit))]))
        return "\n\n".join(sections)
    if isinstance(verdict, Comparison):
        return _melees(verdict.best_unit, verdict.proportional)
    return _melees(verdict)


def headline(verdict: Move | Charge | Outcome) -> str:
    if isinstance(verdict, Move):
        what = f"{'legal' if verdict.legal else 'illegal'} {'march' if verdict.march else 'move'}"
        return f"{verdict.start.name}: {what}, {figure(verdict.cost)} of {cm(verdict.allowance)}"
    if isinstance(verdict, Charge):
        status = "contact" if verdict.legal else "failed" if verdict.visible else "refused"
        return f"{verdict.start.name} against {verdict.target.name}: {status}"
    ending = verdict.status.replace("-", " ") + (", redirected" if verdict.redirected else "")
    return f"{verdict.charger} against {verdict.target}: {ending}"


def forced_moves(phase: Phase) -> list[tuple[Unit, str]]:
    """Each unit that fled or had to move, where it ended, and a headline that says so."""
    moves: dict[str, list[str]] = {}
    for event in phase.events:
        if event.stage == "compulsory-moves":
            moves.setdefault(event.unit, []).append(event.message)
    return [(phase.table.unit(name), f"{name} {', then '.join(moves[name])}") for name in moves]


def describe_events(phase: Phase) -> str:
    rows: _Rows = [(event.stage, f"{event.unit} {event.message}") for event in phase.events]
    return _section("The phase", rows)


def _section(title: str, rows: Sequence[tuple[str, ...]]) -> str:
    """Rows in columns. A row's last cell does not widen its column."""
    count = max(map(len, rows), default=0)
    widths = [max((len(row[i]) for row in rows if row[i + 1 :]), default=0) for i in range(count)]
    lines = ("  ".join(map(str.ljust, row, widths)) for row in rows)
    return "\n".join([title, *(f"  {line}".rstrip() for line in lines)])


def _move(move: Move) -> str:
    rows = [*_steps(move.steps), ("ends", _position(move.final))]
    rows += [] if move.may_shoot else [("shooting", "not after a reform or a rally")]
    return _section(headline(move), rows + _violations(move.violations))


def _outcome(outcome: Outcome) -> str:
    rows = _charge(outcome.charge, moves=outcome.status == "contact")
    if outcome.status != "contact" and outcome.final != outcome.charge.start:
        rows.append(("ends", _position(outcome.final)))
    return _section(headline(outcome), rows)


def _charge(charge: Charge, *, moves: bool = True) -> _Rows:
    rows: _Rows = []
    if charge.view and charge.view.clear:
        rows.append(("sight", f"clear from {charge.view.from_hex} to {charge.view.to_hex}"))
    if charge.visible:
        counts = ", ".join(f"{count} {face}" for face, count in charge.zones.items())
        tie = f"; a tie between {' and '.join(charge.tied)}" if charge.tied else ""
        rows.append(("face", f"{charge.face} (models by zone: {counts}{tie})"))
    if charge.cost is not None:
        rows += _steps(charge.steps)
        rows.append(("cost", f"{figure(charge.cost)} of {cm(charge.allowance)}"))
    if charge.contact and moves:
        rows += [("contact", f"at {_point(charge.contact)}"), ("ends", _position(charge.final))]
        if charge.closed_up is None:
            rows.append(("closes up", "no: there is no room to stand square to the face"))
        elif not charge.closed_up.stands_as(charge.final):
            rows.append(("closes up", _position(charge.closed_up)))
    return rows + _violations(charge.violations)


def _steps(steps: Iterable[Step]) -> _Rows:
    rows: _Rows = []
    for number, step in enumerate(steps, 1):
        slowed = f" ({cm(step.hindrance)} of it for the ground)" if step.hindrance > 0.005 else ""
        rows.append((f"step {number}", _order(step.order, step.after), cm(step.cost) + slowed))
    return rows


def _order(order: Order, after: Unit) -> str:
    if isinstance(order, Advance):
        return f"advance {cm(order.distance)}"
    if isinstance(order, Wheel):
        return f"wheel {order.direction} {figure(order.degrees)}°"
    if isinstance(order, Turn):
        return f"turn {order.direction}"
    if isinstance(order, ChangeFormation):
        return f"change to {order.files} files"
    return f"{order.order} in {after.files} files, facing {figure(after.facing)}°"


def _violations(violations: Iterable[Violation]) -> _Rows:
    return [
        ("breaks", f"{v.rule}{f' (step {v.step})' if v.step else ''}: {v.message}")
        for v in violations
    ]


def _position(unit: Unit) -> str:
    size = f"{figure(unit.frontage)} cm wide and {figure(unit.depth)} deep"
    return f"at {_point(unit.at)}, facing {figure(round(unit.facing, 2) % 360)}°, {size}"


def _point(point: tuple[float, float]) -> str:
    return f"({figure(round(point[0], 2))}, {figure(round(point[1], 2))})"


def _melees(*melees: Melee) -> str:
    """One fight, with a column of text for each method."""
    first = melees[0]
    rows: _Rows = [
        ("method", *(melee.method for melee in melees)),
        ("attack", *(_force(melee.attack) for melee in melees)),
        ("defence", *(_force(melee.defence) for melee in melees)),
        ("odds", *(melee.base_column for melee in melees)),
    ]
    for shift in dict.fromkeys(shift for melee in melees for shift in melee.shifts):
        text = f"{shift.columns:+} ({shift.reason})"
        rows.append((shift.kind, *(text if shift in melee.shifts else "" for melee in melees)))
    rows.append(("column", *(melee.column for melee in melees)))
    rows += [("dice", f"{first.roll_modifier:+}")] if first.roll_modifier else []
    for outcome, meaning in {c.outcome: c.meaning for m in melees for c in m.chances}.items():
        rows.append((f"{outcome} {meaning}", *(_chance(melee, outcome) for melee in melees)))
    if first.roll:
        faces = "+".join(map(str, first.roll.dice))
        outcomes = (melee.roll.outcome for melee in melees if melee.roll)
        rows.append((f"roll {faces}, row {first.roll.row}", *outcomes))
    text = _section(f"{first.system}: {' or '.join(melee.column for melee in melees)}", rows)
    note = f"\nExample values, not the game's: {'; '.join(first.examples)}."
    return text + note if first.examples else text


def _force(force: Force) -> str:
    losses = f" ({force.takes_losses} takes the losses)" if force.takes_losses else ""
    return figure(float(force.strength)) + losses


def _chance(melee: Melee, outcome: str) -> str:
    chance = sum(c.probability for c in melee.chances if c.outcome == outcome)
    return f"{float(chance):6.1%}  {chance}"
