"""Python's side of the compiled walk. This imports Numba, so it is imported only when needed."""

import secrets
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hexlos.errors import QueryError
from hexlos.grid import Ints
from hexlos.kernel.live.asking import Lines, Viewsheds, answer
from hexlos.kernel.live.changes import (
    CHANGED,
    COUNTERS,
    LOGGED,
    MARKS,
    OPENING,
    REVISION,
    Live,
    mark_now,
    set_fields,
    undo_now,
)
from hexlos.kernel.walk import landscape
from hexlos.kernel.walk.landscape import ADDRESS, FIELD_COUNT, WALLS, make_landscape, wall_field
from hexlos.limits import MAX_HEIGHT, MAX_NUMBER
from hexlos.lookup.changeable import LIVE_FIELDS, PLACED
from hexlos.lookup.heights import Heights, too_high
from hexlos.matrix import Tiling, Words
from hexlos.store import Contents
from hexlos.terrain import HexMap

_NO_LIMIT = MAX_NUMBER + 1
_LOG_BITS = 18, 25
"""Between these powers of two, the log has room to change every field of every hex."""
_FIELDS = {
    "level": landscape.LEVEL,
    "crest": landscape.CREST,
    "obstacle": landscape.OBSTACLE,
    "hindrance": landscape.HINDRANCE,
    "smoke_levels": landscape.SMOKE_LEVELS,
    "smoke_points": landscape.SMOKE_POINTS,
    "opaque": landscape.OPAQUE,
    "enemy": landscape.ENEMY,
    "friendly": landscape.FRIENDLY,
}
_IS_PLACED = np.isin(range(FIELD_COUNT), [_FIELDS[name] for name in PLACED])


@dataclass
class LiveMap:
    """A map as it now stands, in arrays that compiled code reads. Ids and values come checked."""

    built: HexMap
    live: Live
    ids_by_tile: NDArray[np.int32]
    may_have_walls: bool
    handle: Any = None
    """For `hexlos.jit`, once it has been asked for."""

    @classmethod
    def of(cls, contents: Contents) -> "LiveMap":
        """One that cannot change: `copy` it."""
        hexmap, land = (
            contents.hexmap,
            make_landscape(contents.hexmap, contents.rules, contents.table),
        )
        live = Live(
            land,
            reach=_NO_LIMIT,
            built=land.fields,
            changed=np.empty((2, 0, 3), np.int32),
            entries=np.empty((2, 0), np.int32),
            counters=np.zeros(COUNTERS, np.int64),
            log=np.empty((0, 3), np.int32),
        )
        ids = Tiling(*hexmap.shape).by_tile(np.arange(hexmap.grid.size, dtype=np.int32)).copy()
        return cls(hexmap, live, ids, bool(hexmap.walls))

    def copy(self, *, logged: bool, reach: int | None = None) -> "LiveMap":
        """One that can be changed apart. Only if `logged` can changes be undone."""
        live, land = self.live, self.live.land
        # Only the parts of these that get filled take real memory.
        changed = np.empty((2, len(land.places), 3), np.int32)
        entries = np.empty((2, len(land.places)), np.int32)
        log_bits = (len(_FIELDS) * len(land.places)).bit_length()
        log = np.empty((logged << min(max(log_bits, _LOG_BITS[0]), _LOG_BITS[1]), 3), np.int32)
        for kind in (CHANGED, OPENING):
            count = live.counters[kind]
            changed[kind, :count] = live.changed[kind, :count]
            entries[kind, changed[kind, :count, 2]] = np.arange(count)
        used = min(live.counters[LOGGED], len(log))
        log[:used] = live.log[:used]
        counters = live.counters.copy()
        counters[MARKS] = secrets.randbits(32)  # so that another game's mark is almost never taken
        land = land._replace(fields=land.fields.copy(), highest=land.highest.copy())
        reach = min(live.reach, reach or _NO_LIMIT)
        live = Live(land, reach, live.built, changed, entries, counters, log)
        return replace(self, live=live, handle=None)

    @property
    def can_change(self) -> bool:
        return len(self.live.log) > 0

    @property
    def reach(self) -> int | None:
        """An overlay's `max_range`."""
        return None if self.live.reach == _NO_LIMIT else self.live.reach

    @property
    def revision(self) -> int:
        """It grows with every change."""
        return int(self.live.counters[REVISION])

    @property
    def changed_ids(self) -> NDArray[np.int32]:
        """The hexes that differ from the build, in more than their units."""
        return self.live.changed[CHANGED, : self.live.counters[CHANGED], 2]

    def get(self, name: str, ids: Any = slice(None)) -> NDArray[np.int16]:
        land = self.live.land
        return np.asarray(land.fields[land.places[ids, ADDRESS], _FIELDS[name]])

    def set(self, ids: Ints, **values: int | Ints) -> None:
        """Raises QueryError, and changes nothing, if a top would pass the limit."""
        changes = np.empty((len(values), len(ids), 3), np.int64)
        for rows, (name, value) in zip(changes, values.items(), strict=True):
            rows[:, 0], rows[:, 1], rows[:, 2] = ids, _FIELDS[name], value
        self.change(changes.reshape(-1, 3))

    def raise_to(self, name: str, ids: Ints, least: Any) -> None:
        """`set`, but never lower. Of a hex that is given twice, the greater value holds."""
        if len(ids):
            order = np.argsort(least)
            self.set(ids[order], **{name: np.maximum(least, self.get(name, ids))[order]})

    def wall(self, a: int, b: int) -> int:
        """Between hexes that touch; a hex has none with itself."""
        return 0 if a == b else int(self.live.land.fields[self._wall_field(a, b)])

    def set_wall(self, a: int, b: int, levels: int) -> None:
        address, field = self._wall_field(a, b)
        keeper = a if self.live.land.places[a, ADDRESS] == address else b
        self.change(np.array([[keeper, field, levels]], np.int64))
        self.may_have_walls = True

    @property
    def alters_map(self) -> bool:
        """Whether more has changed than smoke, opaque hexes and units."""
        addresses = self.live.land.places[self.changed_ids, ADDRESS]
        differ = self.live.land.fields[addresses] != self.live.built[addresses]
        return bool(differ[:, ~_IS_PLACED].any())

    def hexmap(self) -> HexMap:
        """The map with all that a build can hold."""
        edits: dict[str, Any] = {field.name: self.get(field.name) for field in LIVE_FIELDS}
        if self.may_have_walls:
            changes = self.differences()
            hexes = np.unique(changes[changes[:, 1] >= WALLS, 0]).tolist()
            sides = ((a, b) for a in hexes for b in self.built.neighbours(a).tolist())
            edits["walls"] = {side: self.wall(*side) for side in sides} or None
        return self.built.replace(**edits)

    def differences(self, *, placed_only: bool = False) -> Ints:
        """The `change` that makes this map from the built one, or else from its own `hexmap`."""
        land = self.live.land
        now, built = (fields[land.places[:, ADDRESS]] for fields in (land.fields, self.live.built))
        ids, fields = np.nonzero((now != built) & (_IS_PLACED | (not placed_only)))
        return np.stack([ids, fields, now[ids, fields]], axis=1)

    def change(self, changes: Ints) -> None:
        """From rows of id, field and value."""
        if not len(changes):
            return
        refused = set_fields(self.live, changes, np.empty(len(changes), np.int64))
        if refused >= 0:
            label = self.built.label(refused)
            raise QueryError(f"that puts a top in {label} above the limit, {MAX_HEIGHT:,} levels")

    def mark(self) -> int:
        return mark_now(self.live)

    def undo(self, mark: int) -> bool:
        return undo_now(self.live, mark)

    def points(
        self, a: Any, b: Any, heights: Heights, stored: Any, counting: bool
    ) -> NDArray[np.int32]:
        """For flat ids and their stored bits: -1 if blocked. Unless `counting`, else maybe 0."""
        pairs, points = np.empty((5, len(a)), np.int32), np.empty(len(a), np.int32)
        pairs[0], pairs[1], (pairs[2], pairs[3]), pairs[4] = a, b, heights, stored
        if not answer(self.live, Lines(pairs, counting, points), Viewsheds()):
            raise too_high()
        return points

    def add_viewsheds(
        self, ids: Ints, heights: Heights, stored: tuple[Words, Any], wanted: Words, seen: Words
    ) -> None:
        """`ids` is (side, unit). `stored` and `wanted` have a row a unit, `seen` one a side."""
        units, rows, known = np.empty((4, ids.size), np.int64), *stored
        units[0], units[1], units[2] = ids.ravel(), heights[0], known
        units[3] = np.arange(ids.size) // ids.shape[1]
        far = np.array(heights[1], np.int64, ndmin=1)
        viewsheds = Viewsheds(units, far, self.ids_by_tile, rows, wanted, seen)
        if not answer(self.live, Lines(), viewsheds):
            raise too_high()

    def _wall_field(self, a: int, b: int) -> tuple[int, int]:
        land = self.live.land
        return wall_field(land.places.item(a, ADDRESS), land.places.item(b, ADDRESS), land.stride)
