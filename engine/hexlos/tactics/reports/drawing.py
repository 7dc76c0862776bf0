"""A picture of a move or a charge. The colours are Okabe and Ito's, for colour-blind readers."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from hexlos.grid.layout import Floats
from hexlos.pictures import legend
from hexlos.pictures.colours import HEIGHTS, Ramp
from hexlos.pictures.image_pen import ImagePen
from hexlos.pictures.lettering import Font, printable
from hexlos.pictures.pen import FAINT_INK, INK, PAPER, Colour
from hexlos.tactics.charges import zones
from hexlos.tactics.charges.charging import Charge, View
from hexlos.tactics.charges.phase import Outcome, Phase
from hexlos.tactics.records import FilePath
from hexlos.tactics.reports.text import forced_moves, headline
from hexlos.tactics.tabletop import outlines
from hexlos.tactics.tabletop.battlefield import Battlefield
from hexlos.tactics.tabletop.manoeuvre import Move, Step
from hexlos.tactics.tabletop.orders import Wheel
from hexlos.tactics.tabletop.table import Table
from hexlos.tactics.tabletop.units import Unit

_SIDES: tuple[Colour, ...] = ((0, 114, 178), (230, 159, 0), (204, 121, 167), (86, 180, 233))
_GREEN, _YELLOW, _ALARM = (0, 158, 115), (240, 228, 66), (213, 94, 0)
_GROUND = {"hindering": (_GREEN, 0.3), "obstacle": (_GREEN, 0.65), "impassable": (INK, 0.6)}
_WIDTH, _LEAST_HEIGHT, _MOST_HEIGHT, _MARGIN = 960, 420, 760, 16
_LEAST_PITCH_FOR_EDGES, _LEAST_PITCH_FOR_LABELS = 9, 44


def draw(
    table: Table, verdict: Move | Charge | Phase, *, font: FilePath | None = None
) -> Image.Image:
    """The verdict drawn on the table that it was given for. A unit not there is a TacticsError.

    `font` is as for `hexlos.render`.
    """
    outcomes = verdict.outcomes if isinstance(verdict, Phase) else (verdict,)
    parts = [item.charge if isinstance(item, Outcome) else item for item in outcomes]
    captions = []
    for item, part in zip(outcomes, parts, strict=True):
        captions += [headline(item), *(f"• {v.rule}: {v.message}" for v in part.violations)]
    if isinstance(verdict, Phase):
        captions += [words for _, words in forced_moves(verdict)]
    charges = [part for part in parts if isinstance(part, Charge)]
    closed = {charge.start.name: charge.closed_up for charge in charges if charge.closed_up}
    finals = verdict.units if isinstance(verdict, Phase) else [verdict.final]
    lasts = [closed.get(unit.name, unit) for unit in finals]
    moved = [unit for unit in lasts if not unit.stands_as(table.unit(unit.name))]
    shapes = [unit.corners for unit in (*table.units, *moved)]
    shapes += [step.swept for part in parts for step in part.steps]
    picture = _TableTop(np.vstack(shapes), captions, Font(font))
    sides = dict.fromkeys(unit.side for unit in table.units)
    colours = {side: _SIDES[number % len(_SIDES)] for number, side in enumerate(sides)}
    illegal = isinstance(verdict, Move) and not verdict.legal

    if table.battlefield:
        picture.hexes(table.battlefield)
    for area in table.areas:
        picture.shape(area.outline, *_GROUND[area.kind])
        picture.name(np.mean(area.outline, axis=0), f"{area.name} ({area.kind})", FAINT_INK, 13)
    for charge in {(c.target, c.face): c for c in charges if c.visible}.values():
        picture.zones(charge, table.settings.zone_angle)
    for part in (part for part in parts if part.steps):
        swept = outlines.joined([step.swept for step in part.steps])
        picture.shape(swept, colours[part.start.side] if part.legal else _ALARM, 0.16)
    for unit in table.units:
        picture.unit(unit, colours[unit.side], ghost=any(unit.name == u.name for u in moved))
    for unit in finals:
        if not unit.stands_as(closed.get(unit.name, unit)):
            picture.unit(unit, colours[unit.side], ghost=True)
    for unit in moved:
        picture.unit(unit, _ALARM if illegal else colours[unit.side], ghost=illegal)
    if isinstance(verdict, Move):
        picture.collisions(table, verdict)
    for part in parts:
        picture.path(part.start, part.steps)
    for charge in charges:
        if table.battlefield and charge.view and not charge.view.clear:
            picture.blocked_sight(charge.view, table.battlefield)
        if charge.contact:
            picture.dot(charge.contact, _YELLOW, 7)
    for unit in {unit.name: unit for unit in (*table.units, *moved)}.values():
        picture.name(unit.centre, unit.name)
    return picture.with_captions()


class _TableTop:
    """Shows at least the given points of the table, over the captions."""

    def __init__(self, points: Floats, captions: Sequence[str], font: Font) -> None:
        low, high = points.min(axis=0), points.max(axis=0)
        extent = (high - low) * 1.12 + 6
        self.scale = float(min(_WIDTH / extent[0], _MOST_HEIGHT / extent[1]))
        """Pixels a centimetre."""
        self.size = np.array([_WIDTH, max(round(extent[1] * self.scale), _LEAST_HEIGHT)])
        self.low, self.high = (low + high + np.outer((-1, 1), self.size) / self.scale) / 2
        ruler_cm = legend.round_number(_WIDTH / 5 / self.scale)
        self.under = legend.Column(_WIDTH - 2 * _MARGIN, font)
        self.under.key([legend.ruler(ruler_cm * self.scale, f"{ruler_cm:g} cm")])
        for caption in captions:
            self.under.paragraph(caption)
        self.pen = ImagePen((_WIDTH, self.size[1] + self.under.height + _MARGIN), font)

    def with_captions(self) -> Image.Image:
        self.pen.mat(*self.size)
        self.pen.box(0, self.size[1], _WIDTH, self.size[1] + 1, INK)
        self.under.draw(self.pen.moved(_MARGIN, self.size[1]))
        self.pen.font.warn()
        return self.pen.image

    def at(self, points: ArrayLike) -> Floats:
        """Points of the table, in pixels."""
        return np.asarray(np.clip((np.asarray(points) - self.low) * self.scale, -1e6, 1e6))

    def shape(self, corners: ArrayLike, colour: Colour, opacity: float, edge: float = 1) -> None:
        pixels = self.at(corners)
        self.pen.fill(pixels, colour, opacity)
        self.pen.line([*pixels, pixels[0]], colour, edge)

    def dot(self, point: ArrayLike, colour: Colour, radius: float) -> None:
        pen = self.pen.moved(*self.at(point))
        pen.dot(radius, INK)
        pen.dot(radius - 1.5, colour)

    def name(self, point: ArrayLike, text: str, colour: Colour = INK, size: int = 15) -> None:
        x, y = self.at(point).tolist()
        self.pen.plate(x, y, printable(text, 60), size * 1.1, PAPER)
        self.pen.text(x, y, printable(text, 60), size, colour)

    def hexes(self, battlefield: Battlefield) -> None:
        """Higher ground is darker."""
        hexmap, pitch = battlefield.los.map, battlefield.cm_per_hex * self.scale
        view = battlefield.view.cropped(self.low, self.high).moved(*-self.low).scaled(self.scale)
        ids = view.ids.ravel()
        if not (present := hexmap.present[ids]).any():
            return
        levels = hexmap.ground[ids]
        ramp = Ramp("", HEIGHTS, int(levels[present].min()), int(levels[present].max()))
        shades = ramp.shades(levels)
        for kind in ("hindering", "impassable"):
            held = np.isin(ids, battlefield.holding(getattr(battlefield, kind), ids))
            colour, opacity = _GROUND[kind]
            shades[held] += opacity * (colour - shades[held])
        self.pen.hexes(view, shades, present, float(pitch >= _LEAST_PITCH_FOR_EDGES))
        for hex_id in ids[present].tolist() if pitch >= _LEAST_PITCH_FOR_LABELS else ():
            x, y = view.centres(hex_id).tolist()
            self.pen.text(x, y - 0.3 * pitch, printable(hexmap.label(hex_id)), 11, FAINT_INK)

    def zones(self, charge: Charge, zone_angle: float) -> None:
        past_the_edge = 1.5 * float(np.linalg.norm(self.high - self.low))
        lines = self.at(zones.zone_lines(charge.target, zone_angle, past_the_edge))
        first = zones.FACES.index(charge.face)
        self.pen.fill(np.vstack([lines[first], lines[(first + 1) % 4][::-1]]), _YELLOW, 0.16)
        for start, end in lines:
            self.pen.dashes(start, end, FAINT_INK, 1)

    def collisions(self, table: Table, move: Move) -> None:
        """The ground that the mover would take from others, drawn over them."""
        numbers = {broken.step for broken in move.violations if broken.rule == "collision"}
        for number, step in enumerate(move.steps, 1):
            if number in numbers:
                solid, _ = table.around(step.after, float(np.ptp(step.swept, axis=0).max()))
                for patch in outlines.shared(step.swept, step.after.to_table(solid.corners)):
                    self.shape(patch, _ALARM, 1)
                    self.shape(patch, INK, 0, 2)

    def unit(self, unit: Unit, colour: Colour, *, ghost: bool) -> None:
        bases, ink = self.at(unit.model_corners), colour if ghost else INK
        for base in bases:
            self.pen.fill(base, colour, 0.22 if ghost else 1)
        self.pen.lines(bases[:, [0, 1, 2, 3, 0]], PAPER, 0.6)
        self.shape(unit.corners, colour, 0, 1.5)
        size = min(unit.frontage / 4, unit.depth / 3, 10 / self.scale)
        self.pen.line(self.at(unit.corners[:2]), ink, 3)
        self.pen.fill(self.at(unit.to_table([(-size, -size), (0, 0), (size, -size)])), ink)

    def path(self, start: Unit, steps: Sequence[Step]) -> None:
        """The track of the middle of the front edge."""
        points, befores = [start.at], [start, *(step.after for step in steps)][:-1]
        for before, step in zip(befores, steps, strict=True):
            if isinstance(step.order, Wheel):
                angles = np.linspace(0, step.order.sign * step.order.degrees, 30).tolist()
                points += [before.wheeled(angle).at for angle in angles]
            points.append(step.after.at)
        self.pen.line(self.at(points), INK, 1.5)
        for unit in befores:
            self.dot(unit.at, PAPER, 4)

    def blocked_sight(self, view: View, battlefield: Battlefield) -> None:
        start, end = self.at([battlefield.centre(label) for label in (view.from_hex, view.to_hex)])
        self.pen.dashes(start, end, _ALARM, 2.5)
        if view.blocker:
            corners = battlefield.view.outlines(battlefield.los.map.id(view.blocker))
            self.shape(corners, _ALARM, 0, 3)
            self.name(battlefield.centre(view.blocker), "blocks", _ALARM, 13)
