"""Builds by walking every line, with the whole rule worked out beforehand into a table.

For each range, run and climb the table has the greatest rise that is allowed. Heights have 8 bits,
so a step for 64 lines is a load, a lookup in a register and a comparison. It holds any rule.
"""

import threading
from math import isqrt
from typing import Any, NamedTuple

import numpy as np
from numba import uint64, uintp
from numpy.typing import NDArray

from hexlos.grid import Ints
from hexlos.kernel.compiler import inlined, kernel
from hexlos.kernel.lanes.obstacles import Obstacles, make_obstacles
from hexlos.kernel.lanes.planes import (
    NO_HEX,
    Planes,
    address_at,
    make_planes,
    row_start,
    tile_at,
    tile_corner,
    tiles_in_reach,
)
from hexlos.kernel.lanes.sightings import Sightings, collect_blocks, make_sightings, tile_number
from hexlos.kernel.lanes.singly import SingleLines, Walked, lay_over
from hexlos.kernel.lanes.walking import tile_of, walk_lines
from hexlos.kernel.references import by_reference
from hexlos.kernel.simd import (
    LOOKUP_WIDTH,
    Lanes,
    Word,
    aligned,
    bits,
    load,
    look_up,
    minimum,
    rolled,
    where,
)
from hexlos.kernel.upward import UpwardBuffer
from hexlos.kernel.walk.block_tests import allowance, first_run
from hexlos.kernel.walk.centres import Course, Place, make_course, retreat
from hexlos.kernel.walk.landscape import wall_tops
from hexlos.matrix.tiling import PLACES, SIDE
from hexlos.rules import Rules
from hexlos.rules.allowance import ranges_and_runs
from hexlos.rules.tables import SlopeTable
from hexlos.terrain import HexMap

_TALLEST = 255
"""Heights run from 1, the lowest end, to this. A hole is at 0."""
MOST_RELIEF = _TALLEST - 2
_MOST_TILED_BYTES = 1 << 27
_MOST_TABLE_BYTES = 1 << 26
_CASES_A_LINE = 8
"""How many cases of a test can be tabled in the time that one line takes by itself."""


class _Line(NamedTuple):
    eyes: Lanes
    climbs: Lanes
    ceilings: Lanes
    """No greater rise is allowed, whatever the table says."""
    run_zero: int
    """Where in the table this range's rows start."""
    width: int
    """How much of a row the climbs need."""


class RiseTable(NamedTuple):
    """A judge, as `walking.py` describes."""

    allowed: NDArray[np.uint8]
    """`allowance`, flat."""
    width: int
    reach: int
    overtop: bool
    both_ways: bool
    """Whether a line between level ends is walked from each."""
    is_rising: bool
    """Whether a greater climb never allows less, so that a hidden unit hides all below it."""

    def next_run(self, line: _Line, course: Course, place: Place, clear: Word) -> Place:
        inner, error = retreat(course, place[1], place[2])
        return place[0] - 1, inner, error

    def bar(self, line: _Line, run: int) -> Lanes:
        row, climb = line.run_zero + run * self.width, LOOKUP_WIDTH
        rises = look_up(self.allowed, row, line.climbs)
        while climb < line.width:
            further = look_up(self.allowed, row + climb, line.climbs)
            rises, climb = where(line.climbs >= climb, further, rises), rolled(climb + LOOKUP_WIDTH)
        return line.eyes + minimum(rises, line.ceilings)

    def tile(self, planes: Planes, values: NDArray[Any], at: int) -> Lanes:
        return load(values, at * PLACES) if values.ndim > 1 else tile_at(planes, values, at)

    def is_over(
        self, planes: Planes, tops: NDArray[Any], line: _Line, bar: Lanes, at: int, run: int
    ) -> Lanes:
        return tile_of(self, planes, tops, at) > bar

    def may_matter(self, line: _Line, at: int, clear: Word) -> bool:
        return True

    def checks_solid(self, line: _Line) -> bool:
        return True


def relief(hexmap: HexMap, rules: Rules) -> int:
    """The greatest climb or rise that the rule must tell apart from a greater."""
    ground = hexmap.ground[hexmap.present]
    highest = int(ground.max()) + rules.eye + rules.heights[-1]
    if not rules.overtop:
        highest = max(highest, int(hexmap.top[hexmap.present].max()), *wall_tops(hexmap).tolist())
    return highest - int(ground.min()) - rules.eye


class TabledWalk:
    """Lines that the table cannot hold, by their length or the relief, are walked one by one."""

    def __init__(self, hexmap: HexMap, rules: Rules, table: SlopeTable) -> None:
        planes = make_planes(hexmap, rules, margin=2 * SIDE)
        things = make_obstacles(planes, hexmap, rules, np.uint8)
        tallest = relief(hexmap, rules)
        width = min(tallest, _TALLEST) // LOOKUP_WIDTH * LOOKUP_WIDTH + LOOKUP_WIDTH
        reach = _longest_tabled(planes, hexmap, rules, width) if tallest <= MOST_RELIEF else 1
        reach = min(planes.reach, reach)
        lowest = int(hexmap.ground[hexmap.present].min()) + rules.eye
        self._singles = SingleLines(planes, hexmap, rules, table, reach)
        arrays = [_narrowed(planes.heights, lowest), _narrowed(things.tops, lowest), things.points]
        if PLACES * sum(array.nbytes for array in arrays) <= _MOST_TILED_BYTES:
            arrays = [_as_tiles(planes, array) for array in arrays]
        self._planes = planes._replace(heights=arrays[0])
        self._things = things._replace(tops=arrays[1], points=arrays[2], no_hex=0)
        allowed = allowance(rules.rule_set.tests, max(reach, 2), width)
        if rules.rule_set.slopes:
            allowed = np.minimum(allowed, _allowed_by_slopes(table, max(reach, 2), width))
        is_rising = planes.layers > 1 and bool((allowed[:, :-1] <= allowed[:, 1:]).all())
        self._judge = RiseTable(
            allowed.ravel(), width, reach, rules.overtop, rules.level_ends_differ, is_rising
        )
        self._local = threading.local()

    def add_blocks(self, out: UpwardBuffer, tiers: Ints, wanted: NDArray[np.bool_]) -> None:
        if not hasattr(self._local, "found"):
            self._local.found = make_sightings(self._planes)
        for start in range(0, len(tiers) or 1, self._singles.tiers_at_once):
            some = slice(start, start + self._singles.tiers_at_once)
            walked = self._singles.walk(tiers[some], out.stop)
            rule = self._things, self._judge
            walk_tiles(
                self._planes, *rule, walked, self._local.found, out, tiers[some], wanted[some]
            )


def _longest_tabled(planes: Planes, hexmap: HexMap, rules: Rules, width: int) -> int:
    """The range up to which a table fits in memory, and saves more time than it takes."""
    rows = _MOST_TABLE_BYTES // width
    if rules.rule_set.tests:
        units = hexmap.hex_count * planes.layers
        lines = units * min(units, 3 * planes.reach**2 * planes.layers) // 2
        rows = min(rows, max(_CASES_A_LINE * lines, 1 << 24) // width**2)
    return isqrt(2 * rows)


def _narrowed(heights: NDArray[np.int16], lowest: int) -> NDArray[np.uint8]:
    """A top below the lowest end is never in the way, so it may as well be level with it."""
    narrow = np.clip(heights - np.int32(lowest - 1), 1, _TALLEST).astype(np.uint8)
    return np.where(heights == NO_HEX, np.uint8(0), narrow)


def _as_tiles(planes: Planes, values: NDArray[Any]) -> NDArray[Any]:
    """At each address the whole tile there, so that it takes one load in place of eight."""
    starts, row = [row_start(planes, y) for y in range(SIDE)], f"V{SIDE * values.itemsize}"
    padded = np.concatenate([values, np.zeros(starts[-1] + SIDE, values.dtype)])
    # As single items, rows are copied several times as fast.
    rows = np.ndarray(len(padded) - SIDE, row, padded, strides=(values.itemsize,))
    tiles = aligned(len(values) * PLACES, values.dtype).reshape(-1, SIDE, SIDE)
    for y, start in enumerate(starts):
        tiles.view(row)[:, y, 0] = rows[start : start + len(values)]
    return tiles


def _allowed_by_slopes(table: SlopeTable, reach: int, width: int) -> NDArray[np.uint8]:
    (spans, runs), climbs = ranges_and_runs(np.arange(1, reach + 1)), np.arange(width)
    if table.need is None:
        return np.stack([(runs * climb // spans).astype(np.uint8) for climb in climbs], axis=1)
    need = table.need[np.minimum(np.arange(reach + 1), len(table.need) - 1)]
    steeper = np.array([row.searchsorted(climbs, "right") for row in need], np.int16)
    allowed = np.full((len(need), need.shape[1] + 1), _TALLEST, np.uint8)
    allowed[:, :-1] = np.minimum(need - 1, _TALLEST)
    return allowed[runs[:, None], steeper[spans]]


@inlined
def _aim(judge: RiseTable, eyes: Lanes, ends: Lanes, span: int, clear: Word) -> _Line:
    climbs, width = ends - minimum(ends, eyes), LOOKUP_WIDTH
    while width < judge.width and bits(climbs >= width) & clear:
        width += LOOKUP_WIDTH
    ceilings = climbs if judge.overtop else eyes ^ _TALLEST
    return _Line(eyes, climbs, ceilings, first_run(span) * judge.width, width)


@inlined
def _near_touched(found: Sightings, tile_row: int, tile_col: int) -> bool:
    """Whether the offsets that take the first observer into a tile take any to a touched one."""
    down, across = found.touched.shape
    near = False
    for row in range(max(tile_row, 0), min(tile_row + 2, down)):
        for col in range(max(tile_col - 1, 0), min(tile_col + 2, across)):
            near |= found.touched[uintp(row), uintp(col)] > 0
    return near


@inlined
def _walk_offset(
    planes: Planes,
    things: Obstacles,
    judge: RiseTable,
    found: Sightings,
    eyes: Lanes,
    own: int,
    dq: int,
    dr: int,
) -> None:
    course = make_course(own, dq, dr, planes.stride, things.corners)
    offset, looking = dr * planes.stride + dq, bits(eyes > 0)
    for layer in range(planes.layers - 1, -1, -1):
        far = layer * planes.size + own + offset
        ends = tile_of(judge, planes, planes.heights, far)
        clear = bits(ends >= eyes if offset >= 0 or judge.both_ways else ends > eyes) & looking
        if course.span > judge.reach:
            clear = uint64(0)
        elif clear and course.span > 1:
            line = _aim(judge, eyes, ends, course.span, clear)
            clear = walk_lines(planes, things, judge, line, course, clear)
        found.seen[uintp(far)] = clear
        looking = clear if judge.is_rising else looking


@kernel
def walk_tiles(
    planes: Planes,
    things: Obstacles,
    judge: RiseTable,
    walked: Walked,
    found: Sightings,
    out: UpwardBuffer,
    tiers: Ints,
    wanted: NDArray[np.bool_],
) -> None:
    """Adds the upward blocks of `tiers` to `out`. `wanted` is as for `Sweeper.sweep`."""
    planes, things = by_reference(planes), by_reference(things)
    found, out = by_reference(found), by_reference(out)
    for number, tier in enumerate(tiers):
        if out.stop[0] or not out.present[tier]:
            continue
        row, col = tile_corner(planes, tier // planes.layers)
        rows, cols = (
            tiles_in_reach(planes, row, planes.rows),
            tiles_in_reach(planes, col, planes.cols),
        )
        for tile_row in rows:
            for tile_col in cols:
                tile = tile_number(planes, found, tile_row, tile_col)
                is_wanted = not wanted.shape[1] or wanted[number, tile]
                found.touched[uintp(tile_row), uintp(tile_col)] = is_wanted
        own = address_at(planes, row, col)
        eyes = tile_of(judge, planes, planes.heights, tier % planes.layers * planes.size + own)
        # A tile of offsets at a time, since nearby lines cross the same hexes.
        for tile_row in range(rows.start - 1, rows.stop):
            for tile_col in range(cols.start - 1, cols.stop + 1):
                for place in range(PLACES * _near_touched(found, tile_row, tile_col)):
                    y, x = tile_row * SIDE + (place >> 3), tile_col * SIDE + (place & 7)
                    if x <= planes.cols:
                        dq = address_at(planes, y, x) - own - (y - row) * planes.stride
                        _walk_offset(planes, things, judge, found, eyes, own, dq, y - row)
        lay_over(walked, number, found)
        collect_blocks(planes, found, out, tier, row, col, wanted[number])
