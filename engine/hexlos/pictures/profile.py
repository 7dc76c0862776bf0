"""A line from the side: the ground, what stands on it, and the line of sight."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from hexlos.pictures.borders import WALL
from hexlos.pictures.colours import BLOCKED, CLEAR
from hexlos.pictures.legend import Entry, icon, round_number, swatch
from hexlos.pictures.lettering import printable
from hexlos.pictures.marks import draw_badge, draw_cross, draw_ring, draw_sight
from hexlos.pictures.pen import FAINT_INK, INK, Colour, Pen
from hexlos.rules import Sight
from hexlos.terrain import HexMap

GROUND: Colour = (214, 198, 166)
COVER: Colour = (58, 112, 82)
SOFT: Colour = (168, 208, 178)
IN_THE_WAY: Colour = (238, 150, 92)
_RULE: Colour = (228, 230, 233)

HEIGHT = 310
_TOP, _BOTTOM, _LEFT = 58, 256, 48
_POST = ((0, -10), (0, 10))


class _Bar(NamedTuple):
    label: str
    run: int
    level: int
    top: int
    blocks: bool = False
    soft: int = 0
    """The levels at its top that hinder, and do not block."""
    points: int = 0


def _bars(hexmap: HexMap, sight: Sight) -> list[_Bar]:
    """One for each hex of the line, and each end, from the lower."""
    bars = []
    for passed in sight.line:
        blocks = passed.blocks is not None and sight.blocker is not None
        is_soft = sight.rules.hindrance_limit and hexmap.hindrance[passed.id]
        soft = passed.top - int(hexmap.ground[passed.id]) if is_soft else 0
        points = passed.points * passed.counted
        bars.append(_Bar(passed.label, passed.run, passed.level, passed.top, blocks, soft, points))
    lower, *higher = (
        _Bar(end, run, hexmap.level.item(hexmap.id(end)), hexmap.ground.item(hexmap.id(end)))
        for run, end in {0: sight.lower, sight.range: sight.higher}.items()
    )
    return [lower, *bars, *higher]


def profile_key(hexmap: HexMap, sight: Sight) -> list[Entry]:
    bars, units = _bars(hexmap, sight), sight.lower_unit_height or sight.higher_unit_height
    is_shown = {
        swatch("ground", GROUND): True,
        swatch("obstacle or crest", COVER): any(bar.top - bar.soft > bar.level for bar in bars),
        swatch("soft obstacle", SOFT): any(bar.soft for bar in bars),
        icon("points that count", draw_badge): any(bar.points for bar in bars),
        icon("wall", lambda pen: pen.line(_POST, WALL, 6)): sight.walls,
        icon("unit height", lambda pen: pen.line(_POST, CLEAR, 6)): units,
        swatch("in the way", IN_THE_WAY): any(bar.blocks for bar in bars),
    }
    return [entry for entry in is_shown if is_shown[entry]]


def draw_profile(pen: Pen, hexmap: HexMap, a: int, b: int, sight: Sight, width: float) -> None:
    """`a` is on the left. Hexes at the same run share a column, as they share a run in the rule."""
    pen, order = pen.framed(width, HEIGHT), 1 if hexmap.label(a) == sight.lower else -1
    bars, heights = _bars(hexmap, sight), (sight.lower_height, sight.higher_height)[::order]
    columns: dict[int, list[_Bar]] = defaultdict(list)
    for bar in bars[::order]:
        columns[bar.run if order == 1 else sight.range - bar.run].append(bar)

    tops = [*(bar.top for bar in bars), *(wall.top for wall in sight.walls)]
    low, high = min(bar.level for bar in bars), max(*heights, *tops)
    floor, ceiling = low - max(1, (high - low) / 8), max(high, low + 3)
    step = (width - _LEFT) / (sight.range + 1)

    def x_of(run: float) -> float:
        return _LEFT + (run + 0.5) * step

    def y_of(level: float) -> float:
        return _BOTTOM - (level - floor) / (ceiling - floor) * (_BOTTOM - _TOP)

    levels_apart = int(max(1, round_number((ceiling - floor) / 3)))
    for level in range(-(-low // levels_apart) * levels_apart, ceiling + 1, levels_apart):
        pen.box(_LEFT, y_of(level), width, y_of(level) + 1, _RULE)
        pen.text(_LEFT - 8, y_of(level), str(level), 13, FAINT_INK, "rm")
    pen.text(_LEFT - 8, _TOP - 48, "level", 13, FAINT_INK, "rm")
    pen.text(_LEFT - 8, _BOTTOM + 12, "hexes", 13, FAINT_INK, "rm")
    for run in range(0, sight.range + 1, int(max(1, round_number(80 / step)))):
        pen.text(x_of(run), _BOTTOM + 12, str(run), 13, FAINT_INK)

    blocker: tuple[float, float, float] | None = None
    badges = []
    widest = max(pen.font.width(printable(bar.label), 11) for bar in bars)
    for run, column in columns.items():
        edges = np.linspace(x_of(run - 0.5), x_of(run + 0.5), len(column) + 1).round()
        for place, (bar, left, right) in enumerate(zip(column, edges, edges[1:], strict=False)):
            right -= step >= 12
            pen.box(left, y_of(bar.level), right, _BOTTOM, IN_THE_WAY if bar.blocks else GROUND)
            if bar.top > bar.level:
                pen.box(left, y_of(bar.top), right, y_of(bar.level), COVER)
            if bar.soft:
                pen.box(left, y_of(bar.top), right, y_of(bar.top - bar.soft), SOFT)
            if bar.points:
                badges.append((((left + right) / 2, _BOTTOM - 11), bar.points))
            if widest + 4 <= step and place < 2:
                pen.text(x_of(run), _BOTTOM + 29 + 13 * place, printable(bar.label), 11)
            if bar.label == sight.blocker:
                blocker = (run, (left + right) / 2, y_of(bar.top))

    for wall in sight.walls:
        along = float(np.mean(hexmap.distance(a, [wall.near, wall.far])))
        x, y = x_of(along), y_of(wall.top)
        pen.box(x - 3, y, x + 3, y_of(wall.top - wall.height), WALL)
        if wall == sight.wall:
            blocker = (along, x, y)
    for centre, points in badges:
        draw_badge(pen.moved(*centre), points)

    start, end = np.array([(x_of(0), y_of(heights[0])), (x_of(sight.range), y_of(heights[1]))])
    lower, higher = (start, end)[::order]
    stop = start + (end - start) * blocker[0] / sight.range if blocker else lower
    draw_sight(pen, lower, None if sight.clear else stop, higher, 3)
    units = (sight.lower_unit_height, sight.higher_unit_height)[::order]
    for hex_id, (x, y), unit in zip((a, b), (start, end), units, strict=True):
        pen.line([(x, y), (x, y_of(hexmap.ground[hex_id]))], INK, 2)  # the height of the eye
        if unit:
            pen.box(x - 3, y, x + 3, y + y_of(0) - y_of(unit), CLEAR)
        draw_ring(pen.moved(x, y))
        pen.tag(x, y - 24, printable(hexmap.label(hex_id)) + f" +{unit}" * bool(unit))
    if blocker and sight.blocker:
        _, x, y = blocker
        draw_cross(pen.moved(x, y))
        crowded = min(np.abs((x, y) - np.array([start, end])).dot((1 / 70, 1 / 30))) < 1.6
        name = "wall" if sight.wall else printable(sight.blocker)
        failed = sight.wall.blocks if sight.wall else sight.reason
        if any(test.name == failed for test in sight.rules.rule_set.tests):
            name += f": {failed}"
        pen.tag(x, y + (24 if crowded else -24), name, colour=BLOCKED)
