"""Is this move legal, what does it cost, and where does it end?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from hexlos.grid.layout import Floats
from hexlos.tactics.records import checked, refuse
from hexlos.tactics.tabletop import outlines
from hexlos.tactics.tabletop.assignment import longest_walk
from hexlos.tactics.tabletop.orders import (
    Advance,
    ChangeFormation,
    Order,
    Orders,
    Rally,
    Reform,
    Turn,
    Wheel,
)
from hexlos.tactics.tabletop.sweeps import TOUCH, covered, merged
from hexlos.tactics.tabletop.table import Pieces, Table
from hexlos.tactics.tabletop.units import Unit, cm, figure
from hexlos.tactics.tabletop.wheels import wheel_cost

SMALL_CHANGE, LARGE_CHANGE = 5, 10
"""The most models that the front rank can gain or lose for M/2, and for M."""

_QUARTERS = {"right": 1, "about": 2, "left": 3}


@dataclass(frozen=True)
class Violation:
    """A rule broken, and by how much: `excess`, counted in `measure`.

    `step` counts the orders from 1, and is None for a rule about the whole move.
    """

    rule: str
    message: str
    excess: float | None = None
    measure: Literal["cm", "degrees", "models", "orders"] | None = None
    step: int | None = None


@dataclass(frozen=True)
class Step:
    """One order carried out. `hindrance` is the part of `cost` that slow ground added.

    `swept` is the outline of the ground passed over, as an array of points.
    """

    order: Order
    cost: float
    hindrance: float
    after: Unit
    swept: Floats = field(repr=False, compare=False)


@dataclass(frozen=True)
class Move:
    """The verdict on a list of orders. `final` is where they lead, legal or not."""

    legal: bool
    march: bool
    allowance: float
    cost: float
    may_shoot: bool
    start: Unit
    final: Unit
    steps: tuple[Step, ...]
    violations: tuple[Violation, ...]


def move(table: Table, unit: str, orders: Sequence[Order], *, march: bool = False) -> Move:
    """Carry out the orders for the named unit, and report every rule that they break.

    The table is not changed. An illegal order is an answer; TacticsError is for an unknown unit,
    a malformed order, or more files than the unit has models.

    >>> from hexlos.tactics import Advance, Table, Unit, Wheel, move
    >>> table = Table([Unit("Spears", side="Blue", at=(0, 0), models=20, files=5, move=10)])
    >>> move(table, "Spears", [Wheel("left", 60), Advance(3)]).violations[0].message
    'the orders cost 13 cm, 3 cm over the allowance of 10 cm'
    """
    start = now = table.unit(unit)
    march = checked(march, bool, "march")
    steps: list[Step] = []
    violations: list[Violation] = []
    for number, order in enumerate(checked(orders, Orders, "orders"), 1):
        if isinstance(order, ChangeFormation | Reform) and (order.files or 0) > now.models:
            fix = f"it cannot be more than the {now.models} models"
            raise refuse(f"orders[{number}].files", order.files, fix)
        if isinstance(order, Advance | Wheel):
            step, broken = _travel(table, now, order, march)
        else:
            step = _rearrange(now, order)
            broken = [*_faults_in_place(table, now, step, march)]
        steps.append(step)
        violations += [replace(violation, step=number) for violation in broken]
        now = step.after

    if march:
        violations += _enemies_near(table, start, steps)
    allowance, cost = start.move * (2 if march else 1), sum(step.cost for step in steps)
    if (excess := cost - allowance) > TOUCH:
        message = f"the orders cost {cm(cost)}, {cm(excess)} over the allowance of {cm(allowance)}"
        violations.append(Violation("allowance", message, excess, "cm"))
    return Move(
        legal=not violations,
        march=march,
        allowance=allowance,
        cost=cost,
        may_shoot=not any(isinstance(step.order, Reform) for step in steps),
        start=start,
        final=now,
        steps=tuple(steps),
        violations=tuple(violations),
    )


def _travel(
    table: Table, unit: Unit, order: Advance | Wheel, march: bool
) -> tuple[Step, list[Violation]]:
    """An advance or a wheel. Its `extent` is in centimetres or in degrees."""
    block, advancing = unit.block, isinstance(order, Advance)
    if isinstance(order, Advance):
        extent = plain_cost = order.distance
        after = unit.advanced(extent)
        swept = np.concatenate([after.corners[:2], unit.corners[2:]])
        solid, slow = table.around(unit, extent)
        hits, slowed = (block.advance_spans(near.corners[:, None]) for near in (solid, slow))
    else:
        extent, angle = order.degrees, order.sign * order.degrees
        plain_cost = wheel_cost(unit.frontage, extent, table.settings.wheel)
        after, swept = unit.wheeled(angle), outlines.wheel_outline(unit, angle)
        solid, slow = table.around(unit, unit.diagonal)
        hits, slowed = (block.wheel_spans(near.corners, order.sign) for near in (solid, slow))

    def overruns(rule: str, verb: str, pieces: Pieces, starts: Floats) -> Iterator[Violation]:
        """One for each unit or patch of ground that is met, soonest first."""
        show = cm if advancing else lambda angle: f"{figure(angle)}°"
        firsts, met = np.maximum(starts.min(axis=1), 0), dict[str, float]()
        for index in np.argsort(firsts, kind="stable"):
            if firsts[index] < extent - TOUCH * advancing:
                met.setdefault(pieces.names[index], float(firsts[index]))
        for name, first in met.items():
            message = f"the {order.order} {verb} {name} after {show(first)}"
            message += f", and goes {show(extent - first)} too far"
            yield Violation(rule, message, extent - first, "cm" if advancing else "degrees")

    broken = list(overruns("collision", "runs into", solid, hits[0]))
    if march:
        broken += overruns("march-ground", "marches into", slow, slowed[0])
    slowed_share = float(covered(merged(slowed), extent)) / extent if extent else 0
    hindrance = plain_cost * slowed_share * (1 / table.settings.hindered_speed - 1)
    return Step(order, plain_cost + hindrance, hindrance, after, swept), broken


def _rearrange(unit: Unit, order: Turn | ChangeFormation | Reform) -> Step:
    if isinstance(order, Turn):
        after, cost = unit.turned_by(_QUARTERS[order.direction]), unit.move / 4
    elif isinstance(order, ChangeFormation):
        formed = replace(unit, files=order.files, turned=0)
        growth = formed.frontage - unit.frontage
        after = formed.placed(({"left": -growth, "both": 0, "right": growth}[order.flank] / 2, 0))
        is_small = abs(order.files - unit.abreast) <= SMALL_CHANGE
        cost = 0 if formed == unit else unit.move / 2 if is_small else unit.move
    else:
        x, y = unit.to_table((0, -unit.place[1] / 2))
        facing = unit.facing if order.facing is None else order.facing
        files, fleeing = order.files or unit.abreast, unit.fleeing and not isinstance(order, Rally)
        formed = replace(unit, at=(x, y), facing=facing, files=files, turned=0, fleeing=fleeing)
        after, cost = formed.advanced(unit.base[1] / 2), unit.move
    return Step(order, cost, 0, after, after.corners)


def _faults_in_place(table: Table, unit: Unit, step: Step, march: bool) -> Iterator[Violation]:
    """The rules that a turn, a change of formation or a reform breaks."""
    order, change = step.order, abs(step.after.files - unit.abreast)
    if isinstance(order, ChangeFormation) and (more := change - LARGE_CHANGE) > 0:
        message = f"the front rank changes by {change} models, {more} more than a change allows"
        yield Violation("formation-change", message, more, "models")
    if isinstance(order, Reform):
        walk = longest_walk(unit.model_centres, step.after.model_centres)
        if (excess := walk - 2 * unit.move) > TOUCH:
            message = f"a model must move {cm(walk)}, {cm(excess)} more than twice the allowance"
            yield Violation("reform-distance", message, excess, "cm")
    if not isinstance(order, Turn):  # which covers the same ground
        for name, depth in table.overlaps(step.after).items():
            message = f"the new formation stands {cm(depth)} into {name}"
            yield Violation("collision", message, depth, "cm")
    if march:
        message = f"a march allows only advances and wheels, so the {order.order} is one too many"
        yield Violation("march-orders", message, 1, "orders")


def _enemies_near(table: Table, unit: Unit, steps: Sequence[Step]) -> Iterator[Violation]:
    limit = table.settings.march_distance
    path = [step.swept for step in steps] if table.settings.march_whole_path else []
    for enemy in table.enemies(unit):
        gap = min(outlines.gap(shape, enemy.corners) for shape in (unit.corners, *path))
        if (excess := limit - gap) > TOUCH:
            message = f"{enemy.name} is {cm(gap)} away, {cm(excess)} too near for a march"
            yield Violation("march-enemy", message, excess, "cm")
