"""Lets the walk of many lines finish what a sweep has begun.

Points, walls and touched corners do not fit a horizon, but they only ever hide. So the sweep is
for the solid hexes, and the lines that it leaves clear are walked. They stop only where the sweep
has noted a *doubt*: a soft top or a wall that stands above the horizon.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import uint64, uintp
from numpy.typing import NDArray

from hexlos.kernel.compiler import inlined
from hexlos.kernel.lanes.obstacles import FIRST_WALL, TOP, Obstacles
from hexlos.kernel.lanes.planes import NO_HEX, Heights, Planes, tile_at
from hexlos.kernel.lanes.walking import walk_lines
from hexlos.kernel.simd import Lanes, Word, aligned, bits, highest_bit, load, maximum, store
from hexlos.kernel.sweep.horizon import WHOLE
from hexlos.kernel.sweep.keys import Keys, key_of
from hexlos.kernel.sweep.sextant import DIRECTION_BINS, Sextant
from hexlos.kernel.walk.centres import Course, Place, course_of, position
from hexlos.matrix.tiling import PLACES, Words

_BIN_WIDTH = WHOLE // DIRECTION_BINS
_STRETCH = 4
_MEMO_BITS = 12
_SCATTER = 0x9E3779B1
"""Knuth's multiplier, which spreads nearby addresses over the memo."""


class _Line(NamedTuple):
    eyes: Lanes
    end: Lanes
    """The keys of the far ends."""
    runs: int
    """The bit of its run 0 in `Doubts.runs`; or -1 if it touches hexes that it does not cross."""


class Doubts(NamedTuple):
    """A judge, as `lanes/walking.py` describes, and one thread's memory for it."""

    keys: Keys
    things: Obstacles
    lanes: Words
    """By address: the observers in doubt. A hex with no doubt may have any old value."""
    runs: Words
    """(bin of directions, run), as bits: whether there is a doubt."""
    runs_a_bin: int
    highest: NDArray[Any]
    """(bin, stretch of runs, observer): the highest key of the doubts, if it has any."""
    memo_tags: NDArray[np.int64]
    memo_keys: NDArray[Any]
    """The keys of the tops that were met lately. Nearby lines meet mostly the same ones."""

    def next_run(self, line: _Line, course: Course, place: Place, clear: Word) -> Place:
        run = place[0] - 1
        while line.runs >= 0 and run > 0:
            nearer = self.runs[uintp(line.runs + run >> 6)] << uint64(~run & 63)
            if not nearer:
                run = (run & -64) - 1
                continue
            run += highest_bit(nearer) - 63
            if bits(load(self.highest, (line.runs + run) // _STRETCH * PLACES) > line.end) & clear:
                break
            run = (run & -_STRETCH) - 1
        inner, error = position(course, run)
        return run, inner, error

    def bar(self, line: _Line, run: int) -> Lanes:
        return line.end

    def tile(self, planes: Planes, values: NDArray[Any], at: int) -> Lanes:
        return tile_at(planes, values, at)

    def is_over(
        self, planes: Planes, tops: Heights, line: _Line, bar: Lanes, at: int, run: int
    ) -> Lanes:
        slot, tag = (at * _SCATTER & 0xFFFFFFFF) >> (32 - _MEMO_BITS), at << 16 | run
        if self.memo_tags[uintp(slot)] != tag:
            self.memo_tags[uintp(slot)] = tag
            key = key_of(self.keys, tile_at(planes, tops, at) - line.eyes, run)
            store(self.memo_keys, slot * PLACES, key)
        return load(self.memo_keys, slot * PLACES) > bar

    def may_matter(self, line: _Line, at: int, clear: Word) -> bool:
        return bool(line.runs < 0 or self.lanes[uintp(at)] & clear)

    def checks_solid(self, line: _Line) -> bool:
        return line.runs < 0


def make_doubts(planes: Planes, keys: Keys, things: Obstacles) -> Doubts:
    runs_a_bin = (planes.reach | 63) + 1
    runs = np.empty((DIRECTION_BINS + 1) * runs_a_bin // 64, np.uint64)
    highest = aligned(len(runs) * 64 // _STRETCH * PLACES, keys.level_key.dtype)
    tags = np.empty(1 << _MEMO_BITS, np.int64)
    memo = aligned(len(tags) * PLACES, keys.level_key.dtype)
    return Doubts(
        keys, things, np.zeros(planes.size, np.uint64), runs, runs_a_bin, highest, tags, memo
    )


def doubtful_tops(planes: Planes, things: Obstacles) -> Heights:
    """By address: the highest of a hex's soft top and the walls on its sides."""
    tops = things.tops.reshape(-1, planes.size)
    highest = np.where(things.points > 0, tops[TOP], np.int16(NO_HEX))
    for walls, away in zip(tops[FIRST_WALL:], (1, planes.stride - 1, planes.stride), strict=False):
        highest = np.maximum(highest, np.maximum(walls, np.roll(walls, away)))
    return highest


@inlined
def forget_doubts(doubts: Doubts) -> None:
    """Before each sextant."""
    for word in range(len(doubts.runs)):
        doubts.runs[word] = 0
    for slot in range(len(doubts.memo_tags)):
        doubts.memo_tags[slot] = -1


@inlined
def note_doubt(
    doubts: Doubts, address: int, run: int, first: int, last: int, key: Lanes, floor: Lanes
) -> None:
    """For a hex that covers the directions from `first` to `last`."""
    doubts.lanes[uintp(address)] = bits(key > floor)
    for bin_ in range(first // _BIN_WIDTH, min(last, WHOLE) // _BIN_WIDTH + 1):
        at = bin_ * doubts.runs_a_bin + run
        noted, stretch = doubts.runs[uintp(at >> 6)], at // _STRETCH * PLACES
        is_begun = noted >> uint64(at & 63 & -_STRETCH) & uint64((1 << _STRETCH) - 1)
        highest = maximum(key, load(doubts.highest, stretch)) if is_begun else key
        store(doubts.highest, stretch, highest)
        doubts.runs[uintp(at >> 6)] = noted | uint64(1) << uint64(at & 63)


@inlined
def walk_seen(
    planes: Planes,
    doubts: Doubts,
    sextant: Sextant,
    offset: tuple[int, int, int],
    eyes: Lanes,
    end: Lanes,
    seen: Word,
) -> Word:
    """Those of the lines `seen` that stay clear. `offset` is the far end's u, v and direction."""
    u, v, direction = offset
    things = doubts.things
    course = course_of(sextant.address, sextant.u_step, sextant.v_step, v, u + v, things.corners)
    runs = direction // _BIN_WIDTH * doubts.runs_a_bin if course.touches == course.crosses else -1
    return walk_lines(planes, things, doubts, _Line(eyes, end, runs), course, seen)
