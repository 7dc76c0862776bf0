"""A map as it now stands: which hexes differ from the build, and the log that undoes changes."""

from typing import NamedTuple

import numpy as np
from numba import uintp
from numpy.typing import NDArray

from hexlos.kernel.compiler import inlined, kernel, not_inlined
from hexlos.kernel.references import by_reference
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

CHANGED, OPENING, UNITS, REVISION, LOGGED, OLDEST, MARKS, COUNTERS = range(8)
"""The counters. The first two are the lengths of the lists in `Live.changed`, and number them."""
_MARK, _MARK_BITS = -1, 22


class Live(NamedTuple):
    land: Landscape
    reach: int
    """Nothing further is seen. An overlay may make this less than the rules' range."""
    built: NDArray[np.int16]
    """`land.fields` before any change."""
    changed: NDArray[np.int32]
    """(list, entry, 3): Q, R and id of the hexes that differ, and of those that may open a line."""
    entries: NDArray[np.int32]
    """(list, id): the hex's entry in that list, if it has one."""
    counters: NDArray[np.int64]
    log: NDArray[np.int32]
    """A ring of (id, field, old value), or (_MARK, 0, its number). Empty unless it can change."""


@inlined
def _lists(live: Live, address: int) -> int:
    """How many of the lists a hex belongs in."""
    differs = opens = False
    for field in range(FIELD_COUNT):
        now, built = live.land.fields[uintp(address), field], live.built[uintp(address), field]
        differs |= (now != built) & (field != ENEMY) & (field != FRIENDLY)
        # Higher ground moves an end, or joins a hill, and points make an obstacle soft.
        opens |= (now < built) | ((now > built) & ((field <= CREST) | (field == HINDRANCE)))
    return differs + opens


@not_inlined
def _write(live: Live, hex_id: int, field: int, value: int) -> bool:
    """Whether the hex's tops are still within the limit."""
    land, counters, place = live.land, live.counters, live.land.places[hex_id]
    address = signed(place[ADDRESS])
    before = _lists(live, address)
    if field == ENEMY or field == FRIENDLY:  # noqa: SIM109
        counters[UNITS] += value - land.fields[address, field]
    counters[REVISION] += value != land.fields[address, field]
    land.fields[address, field] = value
    after = _lists(live, address)
    for kind in range(before, after):
        entry = live.changed[kind, counters[kind]]
        entry[0], entry[1], entry[2] = place[Q], place[R], hex_id
        live.entries[kind, hex_id] = counters[kind]
        counters[kind] += 1
    for kind in range(after, before):  # the last entry takes this one's place
        counters[kind] -= 1
        at, last = live.entries[kind, hex_id], live.changed[kind, counters[kind]]
        for column in range(3):
            live.changed[kind, at, column] = last[column]
        live.entries[kind, last[2]] = at
    for side in range(6 if field <= CREST or field >= WALLS else 0):
        find_highest(land, neighbour(land, address, side))
    return find_highest(land, address) <= MAX_HEIGHT


@inlined
def _slot(live: Live, number: int) -> int:
    """Where the log keeps an entry. Its length is a power of two."""
    return number & len(live.log) - 1


@inlined
def _log(live: Live, hex_id: int, field: int, value: int) -> None:
    entry = live.log[_slot(live, live.counters[LOGGED])]
    entry[0], entry[1], entry[2] = hex_id, field, value
    live.counters[LOGGED] += 1
    live.counters[OLDEST] = max(live.counters[OLDEST], live.counters[LOGGED] - len(live.log))


@inlined
def set_field(live: Live, hex_id: int, field: int, value: int) -> bool:
    """False, with nothing changed, if a top would pass the limit."""
    hex_id, field, value = signed(hex_id), signed(field), signed(value)
    old = signed(live.land.fields[live.land.places[hex_id, ADDRESS], field])
    if value == old:
        return True
    if not _write(live, hex_id, field, value):
        _write(live, hex_id, field, old)
        return False
    _log(live, hex_id, field, old)
    return True


@inlined
def make_mark(live: Live) -> int:
    """Its place in the log, and a number that tells it from a later mark in that place."""
    counters = live.counters
    if (
        counters[LOGGED] == counters[OLDEST]
        or live.log[_slot(live, counters[LOGGED] - 1), 0] != _MARK
    ):
        counters[MARKS] += 1
        _log(live, _MARK, 0, counters[MARKS] % (1 << _MARK_BITS))
    return signed(counters[LOGGED] << _MARK_BITS | live.log[_slot(live, counters[LOGGED] - 1), 2])


@inlined
def undo_to(live: Live, mark: int) -> bool:
    """False, with nothing changed, if the mark is no longer in the log."""
    counters, end = live.counters, mark >> _MARK_BITS
    entry = live.log[_slot(live, end - 1)]
    is_marked = entry[0] == _MARK and entry[2] == mark % (1 << _MARK_BITS)
    if not (counters[OLDEST] < end <= counters[LOGGED] and is_marked):
        return False
    while counters[LOGGED] > end:
        counters[LOGGED] -= 1
        entry = live.log[_slot(live, counters[LOGGED])]
        if entry[0] != _MARK:
            _write(live, signed(entry[0]), signed(entry[1]), signed(entry[2]))
    return True


@kernel
def set_fields(live: Live, changes: NDArray[np.int64], olds: NDArray[np.int64]) -> int:
    """Makes all of the changes, rows of id, field and value, and gives -1; or makes none, and
    gives a hex whose top they would take past the limit. `olds` is room for the old values."""
    live = by_reference(live)
    land = live.land
    for at in range(len(changes)):
        olds[at] = land.fields[land.places[changes[at, 0], ADDRESS], changes[at, 1]]
        _write(live, changes[at, 0], changes[at, 1], changes[at, 2])
    # Checked only now, since one change may make room for another.
    for at in range(len(changes)):
        if find_highest(land, signed(land.places[changes[at, 0], ADDRESS])) > MAX_HEIGHT:
            for back in range(len(changes) - 1, -1, -1):
                _write(live, changes[back, 0], changes[back, 1], olds[back])
            return changes[at, 0]  # type: ignore[no-any-return]
    for at in range(len(changes) if len(live.log) else 0):
        if olds[at] != changes[at, 2]:
            _log(live, changes[at, 0], changes[at, 1], olds[at])
    return -1


@kernel
def mark_now(live: Live) -> int:
    return make_mark(by_reference(live))


@kernel
def undo_now(live: Live, mark: int) -> bool:
    return undo_to(by_reference(live), mark)
