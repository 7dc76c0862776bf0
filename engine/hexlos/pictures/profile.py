"""A line from the side: the ground, what stands on it, and the line of sight."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hexlos.pictures.barriers import WALL, draw_points
from hexlos.pictures.colours import BLOCKED, CLEAR
from hexlos.pictures.legend import Entry, icon, swatch
from hexlos.pictures.lettering import printable
from hexlos.pictures.marks import draw_cross, draw_ring, round_number
from hexlos.pictures.pen import FAINT_INK, INK, PAPER, Colour, Pen
from hexlos.rules import LineHex, Sight
from hexlos.terrain import HexMap

GROUND: Colour = (214, 198, 166)
COVER: Colour = (58, 112, 82)
SOFT: Colour = (168, 208, 178)
IN_THE_WAY: Colour = (238, 150, 92)
_RULE: Colour = (228, 230, 233)

HEIGHT = 310
_TOP, _BOTTOM, _LEFT = 58, 256, 48


class _Bar(NamedTuple):
    label: str
    level: int
    top: int
    blocks: bool = False
    soft: int = 0
    """The levels at its top that hinder, and do not block."""
    points: int = 0


def profile_key(hexmap: HexMap, sight: Sight) -> list[Entry]:
    entries = [swatch("ground", GROUND)]
    crests = hexmap.crest[hexmap.ids([sight.lower, sight.higher])]
    softs = [(passed, _soft_levels(hexmap, sight, passed)) for passed in sight.line]
    if crests.any() or any(passed.top - soft > passed.level for passed, soft in softs):
        entries.append(swatch("obstacle or crest", COVER))
    if any(soft for _, soft in softs):
        entries.append(swatch("soft obstacle", SOFT))
    if any(passed.counted for passed in sight.line):
        entries.append(icon("points that count", lambda pen, centre: draw_points(pen, centre, 1)))
    if sight.walls:
        entries.append(icon("wall", _post(WALL, 6)))
    if sight.lower_unit_height or sight.higher_unit_height:
        entries.append(icon("unit height", _post(CLEAR, 6)))
    if any(_is_in_the_way(sight, passed) for passed in sight.line):
        entries.append(swatch("in the way", IN_THE_WAY))
    return entries


def _post(colour: Colour, width: float) -> Callable[[Pen, ArrayLike], None]:
    upright = np.array([(0, -10), (0, 10)])
    return lambda pen, centre: pen.line(np.asarray(centre) + upright, colour, width)


def _soft_levels(hexmap: HexMap, sight: Sight, passed: LineHex) -> int:
    is_soft = sight.rules.hindrance_limit and hexmap.hindrance[passed.id]
    return passed.top - int(hexmap.ground[passed.id]) if is_soft else 0


def _is_in_the_way(sight: Sight, passed: LineHex) -> bool:
    return passed.blocks is not None and sight.blocker is not None


def draw_profile(pen: Pen, hexmap: HexMap, a: int, b: int, sight: Sight, width: float) -> None:
    """`a` is on the left. Hexes at the same run share a column, as they share a run in the rule."""
    from_lower = hexmap.label(a) == sight.lower
    order = 1 if from_lower else -1
    heights = (sight.lower_height, sight.higher_height)[::order]
    columns: dict[int, list[_Bar]] = defaultdict(list)
    for passed in sight.line[::order]:
        blocks, soft = _is_in_the_way(sight, passed), _soft_levels(hexmap, sight, passed)
        run = passed.run if from_lower else sight.range - passed.run
        columns[run].append(
            _Bar(
                passed.label, passed.level, passed.top, blocks, soft, passed.points * passed.counted
            )
        )
    for run, end in {0: a, sight.range: b}.items():
        bar = _Bar(hexmap.label(end), int(hexmap.level[end]), int(hexmap.ground[end]))
        columns[run].insert(len(columns[run]) if run else 0, bar)

    bars = [bar for column in columns.values() for bar in column]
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
        draw_points(pen, centre, points)

    start, end = np.array([(x_of(0), y_of(heights[0])), (x_of(sight.range), y_of(heights[1]))])
    if sight.clear:
        pen.line([start, end], CLEAR, 3)
    else:
        lower, higher = (start, end)[::order]
        stop = start + (end - start) * blocker[0] / sight.range if blocker else lower
        for stroke, thickness in ((PAPER, 5.5), (BLOCKED, 3)):  # bare red is lost on green
            pen.line([lower, stop], stroke, thickness)
            pen.dashes(stop, higher, stroke, thickness)
    units = (sight.lower_unit_height, sight.higher_unit_height)[::order]
    for hex_id, (x, y), unit in zip((a, b), (start, end), units, strict=True):
        pen.line([(x, y), (x, y_of(hexmap.ground[hex_id]))], INK, 2)  # the height of the eye
        if unit:
            pen.box(x - 3, y, x + 3, y + y_of(0) - y_of(unit), CLEAR)
        draw_ring(pen, (x, y))
        pen.tag(x, y - 24, printable(hexmap.label(hex_id)) + f" +{unit}" * bool(unit))
    if blocker and sight.blocker:
        _, x, y = blocker
        draw_cross(pen, (x, y))
        crowded = min(np.abs((x, y) - np.array([start, end])).dot((1 / 70, 1 / 30))) < 1.6
        name = "wall" if sight.wall else printable(sight.blocker)
        failed = sight.wall.blocks if sight.wall else sight.reason
        if any(test.name == failed for test in sight.rules.rule_set.tests):
            name += f": {failed}"
        pen.tag(x, y + (24 if crowded else -24), name, colour=BLOCKED)
