"""Thins out what a sweep has seen, by the things that do not fit a horizon.

Points, walls and touched corners only ever hide, so the sweep is for the solid hexes, and the
lines that it leaves are walked. The 64 lines of one offset cross the same hexes and sides, so they
are walked together, comparing keys. They stop only where the sweep has noted a doubt: an *extra*,
which is a soft top or a wall, that stands above the horizon. Lines with a rule of their own go to
the walk of one line.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import uint64, uintp
from numpy.typing import NDArray

from hexlos.kernel.compiler import routine, step
from hexlos.kernel.simd import Lanes, Word, bits, full, load, lowest_bit, signed, store, where
from hexlos.kernel.sweep.field import (
    HOLE,
    SMALLEST_PATCH,
    Field,
    Heights,
    row_start,
    spread,
    tile_at,
    tiles_in_reach,
)
from hexlos.kernel.sweep.horizon import aligned
from hexlos.kernel.sweep.keys import Keys, key_of
from hexlos.kernel.sweep.sextant import Sightings, observers
from hexlos.kernel.walk.centres import Course, advance, hexes_at, make_course
from hexlos.kernel.walk.landscape import WALLS, Landscape, Q, R, make_landscape, wall_field
from hexlos.kernel.walk.lines import points_between
from hexlos.kernel.walk.sightline import BLOCKED
from hexlos.limits import MAX_HEIGHT
from hexlos.matrix.tiling import PLACES, SIDE, Words
from hexlos.rules import Rules
from hexlos.rules.tables import SlopeTable
from hexlos.terrain import HexMap

_SOFT = 3
"""The plane of soft tops. Before it are those of the walls on three sides."""
_MEMO_BITS = 11
_SCATTER = 0x9E3779B1
"""Knuth's multiplier, which spreads nearby addresses over the memo."""


class Extras(NamedTuple):
    tops: Heights
    """(plane, address), flat: HOLE where there is nothing."""
    points: Heights
    has_soft: bool
    has_walls: bool
    one_by_one: bool
    """Whether no lines can be walked together."""
    land: Landscape


class Memo(NamedTuple):
    """The keys of the tops that were met lately. Nearby lines meet mostly the same ones."""

    tags: NDArray[np.int64]
    keys: NDArray[Any]


def walked_landscape(
    hexmap: HexMap, soft: NDArray[np.bool_], rules: Rules, table: SlopeTable
) -> Landscape | None:
    """None if the sweep alone is exact."""
    inexact = rules.rule_set.corners or rules.rule_set.clearance > 0
    needed = inexact or hexmap.walls or soft.any()
    return make_landscape(hexmap, rules, table, solid=inexact) if needed else None


def make_extras(field: Field, hexmap: HexMap, soft: NDArray[np.bool_], land: Landscape) -> Extras:
    tops = np.full((_SOFT + 1, field.size), HOLE, np.int16)
    tops[_SOFT] = spread(field, hexmap, np.where(soft, hexmap.top, np.int16(HOLE)))
    one, other, levels = hexmap.walls.table.T
    address = field.origin + land.places[:, R].astype(np.int64) * field.stride + land.places[:, Q]
    at, side = wall_field(address[one], address[other], field.stride)
    tops[side - WALLS, at] = np.maximum(hexmap.ground[one], hexmap.ground[other]) + levels
    points = spread(field, hexmap, hexmap.hindrance.astype(np.int16))
    # Totals in a vector have 16 bits.
    one_by_one = land.rule.corners or land.rule.clearance > 0 or land.rule.limit > 2 * MAX_HEIGHT
    return Extras(tops.ravel(), points, bool(soft.any()), bool(hexmap.walls), one_by_one, land)


def make_memo(keys: Keys) -> Memo:
    size = 1 << _MEMO_BITS
    return Memo(np.empty(size, np.int64), aligned(size * PLACES, keys.level_key.dtype))


@step
def _key(
    field: Field, keys: Keys, extras: Extras, memo: Memo, eyes: Lanes, at: int, run: int
) -> Lanes:
    slot = (at * _SCATTER & 0xFFFFFFFF) >> (32 - _MEMO_BITS)
    if memo.tags[uintp(slot)] != at:
        memo.tags[uintp(slot)] = at
        store(memo.keys, slot * PLACES, key_of(keys, tile_at(field, extras.tops, at) - eyes, run))
    return load(memo.keys, slot * PLACES)


@step
def _walk_together(
    field: Field,
    keys: Keys,
    extras: Extras,
    memo: Memo,
    doubts: Words,
    eyes: Lanes,
    course: Course,
    end: Lanes,
    clear: Word,
) -> Word:
    """Those of the `clear` lines that stay so. `end` is the keys of their far ends."""
    inner, error, points = course.start, 0, full(eyes, 0)
    for run in range(1, course.span):
        inner, error = advance(course, inner, error)
        at, last = hexes_at(course, inner, error, course.crosses)
        if not (doubts[uintp(at)] | doubts[uintp(last)]) & clear:
            continue
        beyond, its_error = advance(course, inner, error)
        beyond = hexes_at(course, beyond, its_error, course.crosses)[0]
        while at != beyond:  # each hex at this run, and the side by which the line leaves it
            next_hex = beyond if at == last else last
            is_ends_side = next_hex == beyond and run + 1 == course.span
            if extras.has_walls and doubts[uintp(at)] & clear and not is_ends_side:
                keeper, side = wall_field(at, next_hex, field.stride)
                wall = (side - WALLS) * field.size + keeper
                clear &= ~bits(_key(field, keys, extras, memo, eyes, wall, run) > end)
            if extras.has_soft and doubts[uintp(at)] & clear:
                in_way = _key(field, keys, extras, memo, eyes, _SOFT * field.size + at, run) > end
                points = points + where(in_way, tile_at(field, extras.points, at), 0)
                clear &= ~bits(points >= extras.land.rule.limit)
            at = next_hex
        if not clear:
            break
    return clear


@step
def _hex_id(field: Field, row: int, address: int) -> int:
    col = address - field.origin - row_start(field, row)
    return col * field.rows + row if field.mirrored else row * field.cols + col


@routine
def _walk_singly(
    field: Field, land: Landscape, row: int, own: int, dr: int, far: int, clear: Word
) -> Word:
    """As `_walk_together`. `own` and `far` are the first observer's ends, in `field.heights`."""
    waiting = clear
    while waiting:
        place, waiting = lowest_bit(waiting), waiting & (waiting - uint64(1))
        y = row + place // SIDE
        shift = row_start(field, y) - row_start(field, row) + place % SIDE
        a = _hex_id(field, y, (own + shift) % field.size)
        b = _hex_id(field, y + dr, (far + shift) % field.size)
        ends = signed(field.heights[own + shift]), signed(field.heights[far + shift])
        if points_between(land, a, b, ends[0], ends[1]) == BLOCKED:
            clear ^= uint64(1) << uint64(place)
    return clear


@routine
def thin_out(
    field: Field,
    keys: Keys,
    extras: Extras,
    memo: Memo,
    found: Sightings,
    row: int,
    col: int,
    layer: int,
) -> None:
    """Walks every line that the tile at `row` and `col` has seen."""
    for slot in range(len(memo.tags)):
        memo.tags[slot] = -1
    own, (down, across) = field.origin + row_start(field, row) + col, found.touched.shape
    eyes = observers(field, layer, own)
    # A tile of offsets at a time, for the memo's sake. Offsets can lead just off the map.
    for tile_row in tiles_in_reach(field, row // SIDE + 1, down + 1):
        for tile_col in tiles_in_reach(field, col // SIDE + 1, across + 2):
            for place in range(PLACES * field.layers):
                y = (tile_row - 1) * SIDE + place // SIDE % SIDE
                address = field.origin + row_start(field, y) + (tile_col - 1) * SIDE + place % SIDE
                far = place // PLACES * field.size + address
                clear = found.seen[uintp(far)]
                if not clear:
                    continue
                dq = address - own - (y - row) * field.stride
                course = make_course(own, dq, y - row, field.stride, False)
                if (
                    extras.one_by_one
                    or course.along_sides
                    or course.span <= extras.land.rule.close_range
                ):
                    clear = _walk_singly(
                        field, extras.land, row, layer * field.size + own, y - row, far, clear
                    )
                else:
                    end = key_of(keys, tile_at(field, field.heights, far) - eyes, course.span)
                    clear = _walk_together(
                        field, keys, extras, memo, found.doubts, eyes, course, end, clear
                    )
                found.seen[uintp(far)] = clear
    # A doubt that was left would only cost time.
    margin = field.reach + 2 * SMALLEST_PATCH
    first, last = max(row - margin, -2 * SIDE), min(row + margin, field.rows + 2 * SIDE)
    for y in range(first, last):
        start = field.origin + row_start(field, y)
        for x in range(max(col - margin, -2 * SIDE), min(col + margin, field.cols + 2 * SIDE)):
            found.doubts[uintp(start + x)] = 0
