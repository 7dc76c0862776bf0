"""Does this charge reach, and on which face?"""

from dataclasses import dataclass, replace

import numpy as np

from hexlos.tactics import dice
from hexlos.tactics.charges import zones
from hexlos.tactics.charges.approach import best_path
from hexlos.tactics.charges.zones import Face
from hexlos.tactics.records import TacticsError, checked, refuse
from hexlos.tactics.tabletop import outlines
from hexlos.tactics.tabletop.battlefield import Battlefield
from hexlos.tactics.tabletop.manoeuvre import Step, Violation, move
from hexlos.tactics.tabletop.sweeps import TOUCH
from hexlos.tactics.tabletop.table import Table
from hexlos.tactics.tabletop.units import Unit, cm, figure

SIGHT_RULES = ("front-arc", "line-of-sight")


@dataclass(frozen=True)
class View:
    """A line of sight between two hexes, by label: a clear one, or else the shortest tried."""

    clear: bool
    from_hex: str
    to_hex: str
    blocker: str | None


@dataclass(frozen=True, kw_only=True)
class Charge:
    """The verdict on one charge.

    zones      the charger's models wholly in each zone that it stands in
    tied       the faces that tied for the most models, if any did
    view       None without a battlefield, or when the target is outside the front arc
    steps      the best path, even if it is too long; `cost` is None when there is none
    final      the charger in contact, or where it stood if the charge fails
    closed_up  the charger after that, square to the face; None without contact, or without room
    """

    legal: bool = False
    start: Unit
    target: Unit
    view: View | None
    zones: dict[Face, int]
    tied: tuple[Face, ...]
    face: Face
    allowance: float
    cost: float | None = None
    steps: tuple[Step, ...] = ()
    contact: tuple[float, float] | None = None
    final: Unit
    violations: tuple[Violation, ...]
    closed_up: Unit | None = None

    @property
    def visible(self) -> bool:
        return not any(violation.rule in SIGHT_RULES for violation in self.violations)


def charge(
    table: Table,
    charger: str,
    target: str,
    *,
    choice: Face | None = None,
    seed: int = 0,
    may_wheel: bool = True,
) -> Charge:
    """Measure one charge. Tied zones are settled by `choice`, or else by a roll from `seed`.

    A charge that fails is an answer. TacticsError is for an unknown unit, a friendly target, a
    `choice` outside the tie, or a unit off the battlefield's map.

    >>> from hexlos.tactics import Table, Unit, charge
    >>> spears = Unit("Spears", side="Blue", at=(0, 0), models=20, files=5, move=10)
    >>> orcs = Unit("Orcs", side="Red", at=(0, -12), facing=180, models=20, files=5, move=10)
    >>> verdict = charge(Table([spears, orcs]), "Spears", "Orcs")
    >>> verdict.legal, verdict.face, verdict.cost
    (True, 'front', 12.0)
    """
    unit, enemy = table.unit(charger, "charger"), table.unit(target, "target")
    if unit.side == enemy.side:
        raise refuse("target", target, f"it is on the same side as {charger}; name an enemy")
    counts = zones.count_models(unit, enemy, table.settings.zone_angle)
    fullest = tuple(face for face, count in counts.items() if count == max(counts.values()))
    view, unseen = _look(table, unit, enemy)
    declared = Charge(
        start=unit,
        target=enemy,
        view=view,
        zones=counts,
        tied=fullest if len(fullest) > 1 else (),
        face=_settle(fullest, checked(choice, Face | None, "choice"), seed),
        allowance=unit.charge_allowance,
        final=unit,
        violations=(unseen,) if unseen else (),
    )
    return declared if unseen else measure(table, declared, may_wheel=may_wheel)


def measure(table: Table, declared: Charge, *, may_wheel: bool = True) -> Charge:
    """Find the path to the declared face, on the table as it now stands."""
    unit, target, face = declared.start, declared.target, declared.face
    failed = replace(
        declared, legal=False, cost=None, steps=(), contact=None, final=unit, closed_up=None
    )
    edge = zones.face_edge(target, face)
    what = f"the {face}{' flank' if face in ('left', 'right') else ''} of {target.name}"

    gap = outlines.gap(unit.corners[:2], edge)
    if gap > 2 * declared.allowance + TOUCH:  # so far off that the best path is of no interest
        excess = gap - declared.allowance
        message = f"{what} is {cm(gap)} away, so the charge is at least {cm(excess)} short"
        return replace(failed, violations=(Violation("reach", message, excess, "cm"),))
    path = best_path(table, unit, target, edge, may_wheel=may_wheel)
    if path is None:
        how = "with one wheel" if may_wheel else "straight ahead"
        message = f"no path {how} reaches {what}, and a charge may not switch to another face"
        return replace(failed, violations=(Violation("face-blocked", message),))

    moved = move(table, unit.name, path.orders)
    cost, final = float(moved.cost), moved.final
    measured = replace(failed, cost=cost, steps=moved.steps, violations=())
    if (excess := cost - declared.allowance) > TOUCH:
        message = f"reaching {what} takes {cm(cost)}, so the charge is {cm(excess)} short"
        return replace(measured, violations=(Violation("reach", message, excess, "cm"),))
    contact = outlines.nearest_point(edge, final.corners[:2])
    return close_up(table, replace(measured, legal=True, contact=contact, final=final))


def close_up(table: Table, verdict: Charge) -> Charge:
    """A charge that makes contact, with `closed_up` as this table has room for it.

    The charger swings about the point of contact. Then it slides along the face, keeping that point
    on its front, as little as brings the most of the two edges together.
    """
    charger, target, face, contact = verdict.final, verdict.target, verdict.face, verdict.contact
    assert contact is not None
    half = charger.frontage / 2
    facing = target.facing + 90 * zones.FACES.index(face) + 180
    # Places along the face are counted to the charger's right, from the point of contact.
    centred = replace(charger, at=contact, facing=facing % 360)
    swung = -charger.to_own(contact)[0]
    left, right = np.sort(centred.to_own(zones.face_edge(target, face))[:, 0])

    # Sliding is an advance, for a block that faces sideways.
    sliding = centred.placed((-half, 0)).turned_by(1)
    solid, _ = table.around(sliding, charger.frontage)
    meets, leaves = sliding.block.advance_spans(solid.corners)
    beside_others = np.concatenate([meets, leaves]) - half
    places = np.clip([swung, left + half, right - half, *beside_others], -half, half)

    def merit(place: float) -> tuple[float, float]:
        together = min(place + half, right) - max(place - half, left)
        return -round(together, 6), abs(place - swung)

    units = (centred.placed((place, 0)) for place in sorted(set(places.tolist()), key=merit))
    return replace(verdict, closed_up=next((u for u in units if not table.overlaps(u)), None))


def _settle(fullest: tuple[Face, ...], choice: Face | None, seed: int) -> Face:
    rolled = fullest[dice.roll(1, len(fullest), seed)[0] - 1]
    if choice is None or len(fullest) == 1:
        return rolled
    if choice not in fullest:
        raise refuse("choice", choice, f"the tie is between {' and '.join(fullest)}; choose one")
    return choice


def _look(table: Table, unit: Unit, target: Unit) -> tuple[View | None, Violation | None]:
    half_arc = table.settings.front_arc / 2
    if (excess := zones.bearing_of(unit, target) - half_arc) > 0:
        message = f"{target.name} is {figure(excess)}° outside the front arc of {unit.name}"
        return None, Violation("front-arc", message, excess, "degrees")
    if table.battlefield is None:
        return None, None
    view, why = _line_of_sight(table.battlefield, unit, target, half_arc)
    message = f"{unit.name} cannot see {target.name}, from {view.from_hex} to {view.to_hex}. {why}"
    return view, None if view.clear else Violation("line-of-sight", message)


def _line_of_sight(
    battlefield: Battlefield, unit: Unit, target: Unit, half_arc: float
) -> tuple[View, str]:
    """From the hexes under the front rank, to those under the target's models in the arc."""
    models = target.model_centres
    bearings = zones.bearings(unit, models)
    in_arc = models[bearings <= max(half_arc, bearings.min() + 1e-9)]
    eyes, seen = battlefield.hexes_under(unit.front_rank), battlefield.hexes_under(in_arc)
    if not eyes or not seen:
        name = target.name if eyes else unit.name
        raise TacticsError(f"units[{name!r}].at is off the map, so sight is unknown; move it on")

    los, pairs = battlefield.los, np.meshgrid(eyes, seen, indexing="ij")
    clear, ranges = los.sees_many(pairs[0], pairs[1]), los.map.distance(pairs[0], pairs[1])
    pick = np.lexsort((ranges.ravel(), ~clear.ravel()))[0]
    ends = [los.map.label(int(ids.flat[pick])) for ids in pairs]
    if clear.any():
        return View(True, ends[0], ends[1], None), ""
    sight = los.explain(ends[0], ends[1])
    return View(False, ends[0], ends[1], sight.blocker), sight.verdict
