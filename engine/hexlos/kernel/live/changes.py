"""A landscape over its stored matrix, and the changes that set them apart."""

from typing import NamedTuple

import numpy as np
from numba import uintp
from numpy.typing import NDArray

from hexlos.kernel.compiler import kernel, shared, step
from hexlos.kernel.simd import signed
from hexlos.kernel.walk.landscape import (
    ADDRESS,
    CREST,
    ENEMY,
    FIELD_COUNT,
    FRIENDLY,
    HINDRANCE,
    WALLS,
    Landscape,
    Q,
    R,
    find_highest,
    neighbour,
)
from hexlos.limits import MAX_HEIGHT
from hexlos.matrix.interface import Compiled

CHANGED, OPENING, UNITS, REVISION, LOGGED, OLDEST, MARKS, COUNTERS = range(8)
"""The counters. The first two also number the lists in `Live.changed`."""
LOG_LENGTH = 1 << 18
"""The most changes and marks that can be undone."""
_MARK, _MARK_BITS = -1, 22


class Live(NamedTuple):
    """A stored matrix, and the landscape as it now stands."""

    matrix: Compiled
    heights: NDArray[np.int64]
    """The stored ones."""
    land: Landscape
    as_built: bool
    """Whether the matrix holds as it is, and always will."""
    built: NDArray[np.int16]
    """The fields that the matrix was built from."""
    changed: NDArray[np.int32]
    """(list, hex, 3): Q, R and id of the hexes that differ, and of those that may open a line."""
    counters: NDArray[np.int64]
    log: NDArray[np.int32]
    """A ring of (id, field, old value), or (_MARK, 0, its number). Empty except in a game."""


@step
def _lists(live: Live, address: int) -> int:
    """How many of the lists a hex belongs in."""
    differs = opens = False
    for field in range(FIELD_COUNT):
        now, built = live.land.fields[uintp(address), field], live.built[uintp(address), field]
        differs |= (now != built) & (field != ENEMY) & (field != FRIENDLY)
        # Higher ground moves an end, or joins a hill, and points make an obstacle soft.
        opens |= (now < built) | ((now > built) & ((field <= CREST) | (field == HINDRANCE)))
    return differs + opens


@shared
def _write(live: Live, hex_id: int, field: int, value: int) -> bool:
    """Whether the hex's tops are still within the limit."""
    land, counters, place = live.land, live.counters, live.land.places[hex_id]
    address = signed(place[ADDRESS])
    before = _lists(live, address)
    if field == ENEMY or field == FRIENDLY:  # noqa: SIM109
        counters[UNITS] += value - land.fields[address, field]
    land.fields[address, field] = value
    counters[REVISION] += 1
    after = _lists(live, address)
    for kind in range(before, after):
        entry = live.changed[kind, counters[kind]]
        entry[0], entry[1], entry[2] = place[Q], place[R], hex_id
        counters[kind] += 1
    for kind in range(after, before):
        counters[kind] = at = last = counters[kind] - 1
        while live.changed[kind, at, 2] != hex_id:
            at -= 1
        for column in range(3):
            live.changed[kind, at, column] = live.changed[kind, last, column]
    for side in range(6 if field <= CREST or field >= WALLS else 0):
        find_highest(land, neighbour(land, address, side), True)
    return find_highest(land, address, True) <= MAX_HEIGHT


@step
def _log(live: Live, hex_id: int, field: int, value: int) -> None:
    entry = live.log[live.counters[LOGGED] % LOG_LENGTH]
    entry[0], entry[1], entry[2] = hex_id, field, value
    live.counters[LOGGED] += 1
    live.counters[OLDEST] = max(live.counters[OLDEST], live.counters[LOGGED] - LOG_LENGTH)


@step
def set_field(live: Live, hex_id: int, field: int, value: int) -> bool:
    """False, with nothing changed, if a top would pass the limit."""
    hex_id, field, value = signed(hex_id), signed(field), signed(value)
    old = signed(live.land.fields[live.land.places[hex_id, ADDRESS], field])
    if value == old:
        return True
    if not _write(live, hex_id, field, value):
        _write(live, hex_id, field, old)
        return False
    if len(live.log):
        _log(live, hex_id, field, old)
    return True


@step
def make_mark(live: Live) -> int:
    """Its place in the log, and a number that tells it from a later mark in that place."""
    counters = live.counters
    if (
        counters[LOGGED] == counters[OLDEST]
        or live.log[(counters[LOGGED] - 1) % LOG_LENGTH, 0] != _MARK
    ):
        counters[MARKS] += 1
        _log(live, _MARK, 0, counters[MARKS] % (1 << _MARK_BITS))
    return signed(counters[LOGGED] << _MARK_BITS | live.log[(counters[LOGGED] - 1) % LOG_LENGTH, 2])


@step
def undo_to(live: Live, mark: int) -> bool:
    """False, with nothing changed, if the mark is no longer in the log."""
    counters, end = live.counters, mark >> _MARK_BITS
    entry = live.log[(end - 1) % LOG_LENGTH]
    is_marked = entry[0] == _MARK and entry[2] == mark % (1 << _MARK_BITS)
    if not (counters[OLDEST] < end <= counters[LOGGED] and is_marked):
        return False
    while counters[LOGGED] > end:
        counters[LOGGED] -= 1
        entry = live.log[counters[LOGGED] % LOG_LENGTH]
        if entry[0] != _MARK:
            _write(live, signed(entry[0]), signed(entry[1]), signed(entry[2]))
    return True


@kernel
def set_fields(live: Live, changes: NDArray[np.int64]) -> int:
    """Makes all of the changes, rows of id, field and value, and gives -1; or makes none, and
    gives the first that would take a top past the limit."""
    for number, change in enumerate(changes):
        old = live.land.fields[live.land.places[change[0], ADDRESS], change[1]]
        if not set_field(live, change[0], change[1], change[2]):
            for earlier in range(number - 1, -1, -1):
                set_field(live, changes[earlier, 0], changes[earlier, 1], changes[earlier, 2])
            return number
        change[2] = old
    return -1


@kernel
def mark_now(live: Live) -> int:
    return make_mark(live)


@kernel
def undo_now(live: Live, mark: int) -> bool:
    return undo_to(live, mark)
