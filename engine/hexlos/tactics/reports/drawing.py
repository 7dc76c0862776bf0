"""A picture of a move or a charge. The colours are Okabe and Ito's, for colour-blind readers."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from hexlos.grid.layout import Floats
from hexlos.tactics.charges import zones
from hexlos.tactics.charges.charging import Charge
from hexlos.tactics.charges.phase_values import Outcome, Phase
from hexlos.tactics.reports.canvas import INK, PAPER, Canvas, Colour
from hexlos.tactics.reports.text import forced_moves, headline
from hexlos.tactics.tabletop import outlines
from hexlos.tactics.tabletop.battlefield import Battlefield
from hexlos.tactics.tabletop.manoeuvre import Move, Step
from hexlos.tactics.tabletop.orders import Wheel
from hexlos.tactics.tabletop.table import Table
from hexlos.tactics.tabletop.units import Unit

_SIDES: tuple[Colour, ...] = ((0, 114, 178), (230, 159, 0), (204, 121, 167), (86, 180, 233))
_GREEN, _YELLOW, _ALARM = (0, 158, 115), (240, 228, 66), (213, 94, 0)
_GREY, _EARTH = (105, 105, 105), (140, 116, 84)
_GROUND = {"hindering": (_GREEN, 0.3), "obstacle": (_GREEN, 0.65), "impassable": (INK, 0.6)}
_MOST_HEXES, _LEAST_PIXELS_TO_LABEL = 20_000, 44


def draw(table: Table, verdict: Move | Charge | Phase) -> Image.Image:
    """The verdict drawn on the table that it was given for. A unit not there is a TacticsError."""
    outcomes = verdict.outcomes if isinstance(verdict, Phase) else (verdict,)
    parts = [item.charge if isinstance(item, Outcome) else item for item in outcomes]
    captions = []
    for item, part in zip(outcomes, parts, strict=True):
        captions += [headline(item), *(f"    {v.rule}: {v.message}" for v in part.violations)]
    if isinstance(verdict, Phase):
        captions += [words for _, words in forced_moves(verdict)]
    charges = [part for part in parts if isinstance(part, Charge)]
    closed = {charge.start.name: charge.closed_up for charge in charges if charge.closed_up}
    finals = verdict.units if isinstance(verdict, Phase) else [verdict.final]
    lasts = [closed.get(unit.name, unit) for unit in finals]
    moved = [unit for unit in lasts if not unit.stands_as(table.unit(unit.name))]
    shapes = [unit.corners for unit in (*table.units, *moved)]
    canvas = Canvas(np.vstack(shapes + [step.swept for part in parts for step in part.steps]))
    sides = dict.fromkeys(unit.side for unit in table.units)
    colours = {side: _SIDES[number % len(_SIDES)] for number, side in enumerate(sides)}

    _ground(canvas, table)
    for charge in {(c.target, c.face): c for c in charges if c.visible}.values():
        _zones(canvas, charge, table.settings.zone_angle)
    for part in parts:
        _swept(canvas, part.steps, colours[part.start.side] if part.legal else _ALARM)
    for unit in table.units:
        left = any(unit.name == other.name for other in moved)
        _unit(canvas, unit, colours[unit.side], ghost=left)
    for unit in finals:
        if not unit.stands_as(closed.get(unit.name, unit)):
            _unit(canvas, unit, colours[unit.side], ghost=True)
    for unit in moved:
        illegal = isinstance(verdict, Move) and not verdict.legal
        _unit(canvas, unit, _ALARM if illegal else colours[unit.side], ghost=illegal)
    if isinstance(verdict, Move):
        _collisions(canvas, table, verdict)
    for part in parts:
        _path(canvas, part.start, part.steps)
    for charge in charges:
        _sight_and_contact(canvas, charge, table.battlefield)
    for unit in {unit.name: unit for unit in (*table.units, *moved)}.values():
        canvas.text(unit.centre, unit.name)
    return canvas.finished(captions)


def _ground(canvas: Canvas, table: Table) -> None:
    if table.battlefield:
        _hexes(canvas, table.battlefield)
    for area in table.areas:
        outline = np.array(area.outline)
        canvas.fill(outline, *_GROUND[area.kind])
        canvas.outline(outline, _GROUND[area.kind][0])
        canvas.text(outline.mean(axis=0), f"{area.name} ({area.kind})", _GREY, 13)


def _hexes(canvas: Canvas, battlefield: Battlefield) -> None:
    """Higher ground is darker."""
    hexmap, ids = battlefield.los.map, battlefield.ids_within(canvas.low, canvas.high)
    if not 0 < len(ids) <= _MOST_HEXES:
        return
    levels = hexmap.ground[ids].astype(np.float64)
    heights = (levels - levels.min()) / max(np.ptp(levels), 1)
    shapes = battlefield.outlines(ids)
    for shape, height in zip(shapes, heights, strict=True):
        canvas.fill(shape, _EARTH, 0.55 * height)
    for kind in ("hindering", "impassable"):
        for shape in battlefield.outlines(battlefield.holding(getattr(battlefield, kind), ids)):
            canvas.fill(shape, *_GROUND[kind])
    labelled = battlefield.cm_per_hex * canvas.scale >= _LEAST_PIXELS_TO_LABEL
    for hex_id, shape in zip(ids.tolist(), shapes, strict=True):
        canvas.outline(shape, (196, 188, 174), 0.5)
        if labelled:
            top = shape.mean(axis=0) - np.array([0, 0.3 * battlefield.cm_per_hex])
            canvas.text(top, hexmap.label(hex_id), _GREY, 11, halo=False)


def _zones(canvas: Canvas, charge: Charge, zone_angle: float) -> None:
    past_the_edge = 1.5 * float(np.linalg.norm(canvas.high - canvas.low))
    lines = zones.zone_lines(charge.target, zone_angle, past_the_edge)
    first = zones.FACES.index(charge.face)
    canvas.fill(np.vstack([lines[first], lines[(first + 1) % 4][::-1]]), _YELLOW, 0.16)
    for line in lines:
        canvas.dashes(line, _GREY)


def _swept(canvas: Canvas, steps: Sequence[Step], colour: Colour) -> None:
    if steps:
        outline = outlines.joined([step.swept for step in steps])
        canvas.fill(outline, colour, 0.16)
        canvas.outline(outline, colour)


def _collisions(canvas: Canvas, table: Table, move: Move) -> None:
    """The ground that the mover would take from others, drawn over them."""
    numbers = {broken.step for broken in move.violations if broken.rule == "collision"}
    for number, step in enumerate(move.steps, 1):
        if number in numbers:
            solid, _ = table.around(step.after, float(np.ptp(step.swept, axis=0).max()))
            for patch in outlines.shared(step.swept, step.after.to_table(solid.corners)):
                canvas.fill(patch, _ALARM)
                canvas.outline(patch, INK, 2)


def _unit(canvas: Canvas, unit: Unit, colour: Colour, *, ghost: bool) -> None:
    for base in unit.model_corners:
        canvas.fill(base, colour, 0.22 if ghost else 1)
        canvas.outline(base, PAPER, 0.5)
    canvas.outline(unit.corners, colour, 1.5)
    size = min(unit.frontage / 4, unit.depth / 3, 10 / canvas.scale)
    canvas.line(unit.corners[:2], colour if ghost else INK, 3)
    canvas.fill(unit.to_table([(-size, -size), (0, 0), (size, -size)]), colour if ghost else INK)


def _path(canvas: Canvas, start: Unit, steps: Sequence[Step]) -> None:
    """The track of the middle of the front edge."""
    points: list[Floats] = [np.array(start.at)]
    for before, step in zip([start, *(step.after for step in steps)], steps, strict=False):
        if isinstance(step.order, Wheel):
            angles = np.linspace(0, step.order.sign * step.order.degrees, 30).tolist()
            points += [np.array(before.wheeled(angle).at) for angle in angles]
        points.append(np.array(step.after.at))
    canvas.line(points, INK, 1.5)
    for unit in (start, *(step.after for step in steps[:-1])) if steps else ():
        canvas.dot(unit.at, PAPER, 3.5)


def _sight_and_contact(canvas: Canvas, charge: Charge, battlefield: Battlefield | None) -> None:
    if battlefield and charge.view and not charge.view.clear:
        ends = [battlefield.centre(label) for label in (charge.view.from_hex, charge.view.to_hex)]
        canvas.dashes(np.array(ends), _ALARM, 2.5)
        if charge.view.blocker:
            (shape,) = battlefield.outlines(battlefield.los.map.ids([charge.view.blocker]))
            canvas.outline(shape, _ALARM, 3)
            canvas.text(shape.mean(axis=0), "blocks", _ALARM, 13)
    if charge.contact:
        canvas.dot(charge.contact, _YELLOW, 7)
