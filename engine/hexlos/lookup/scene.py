"""Python's side of the compiled walk. This imports Numba, so it is imported only when needed."""

import secrets
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hexlos.errors import QueryError
from hexlos.grid import Ints
from hexlos.kernel.live.asking import DAMAGED, TOO_HIGH, add_viewsheds, answer_pairs
from hexlos.kernel.live.changes import (
    CHANGED,
    COUNTERS,
    LOG_LENGTH,
    LOGGED,
    MARKS,
    REVISION,
    Live,
    mark_now,
    set_fields,
    undo_now,
)
from hexlos.kernel.live.handle import Handle
from hexlos.kernel.walk import landscape
from hexlos.kernel.walk.landscape import ADDRESS, make_landscape, wall_field
from hexlos.limits import MAX_HEIGHT
from hexlos.lookup.heights import Heights, too_high
from hexlos.matrix import Matrix, Tiling, Words
from hexlos.store import Contents
from hexlos.terrain import HexMap

_PAIRS_AT_ONCE, _UNITS_AT_ONCE = 1 << 16, 64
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


class Scene:
    """A built map as it now stands. Ids and values are checked before they come here.

    As with a `Matrix`, IndexError says that the file is damaged.
    """

    def __init__(self, hexmap: HexMap, matrix: Matrix, live: Live, ids: NDArray[np.int32]) -> None:
        self._map, self._matrix, self.live, self._ids = hexmap, matrix, live, ids

    @classmethod
    def as_built(cls, contents: Contents, matrix: Matrix, heights: tuple[int, ...]) -> "Scene":
        """`heights` are those that the matrix holds."""
        land = make_landscape(contents.hexmap, contents.rules, contents.table)
        live = Live(
            matrix.compiled(),
            np.array(heights, np.int64),
            land,
            as_built=True,
            built=land.fields,
            changed=np.empty((2, 0, 3), np.int32),
            counters=np.zeros(COUNTERS, np.int64),
            log=np.empty((0, 3), np.int32),
        )
        tiling = Tiling(*contents.hexmap.shape)
        ids = tiling.by_tile(np.arange(len(land.places), dtype=np.int32)).copy()
        return cls(contents.hexmap, matrix, live, ids)

    def copy(self, *, logged: bool, reach: int | None = None) -> "Scene":
        """One that can be changed apart. Only if `logged` can changes be undone."""
        live, land = self.live, self.live.land
        # Only the parts of these that get filled take real memory.
        changed = np.empty((2, len(land.places), 3), np.int32)
        log = np.empty((LOG_LENGTH * logged, 3), np.int32)
        listed, used = live.counters[CHANGED], min(live.counters[LOGGED], len(log))
        changed[:, :listed], log[:used] = live.changed[:, :listed], live.log[:used]
        rule = land.rule._replace(reach=min(land.rule.reach, reach or land.rule.reach))
        land = land._replace(fields=land.fields.copy(), highest=land.highest.copy(), rule=rule)
        counters = live.counters.copy()
        counters[MARKS] = secrets.randbits(32)  # so that another game's mark is almost never taken
        live = live._replace(land=land, as_built=False, changed=changed, counters=counters, log=log)
        return Scene(self._map, self._matrix, live, self._ids)

    @cached_property
    def handle(self) -> Handle:
        return Handle(self.live)

    @property
    def revision(self) -> int:
        """It grows with every change."""
        return int(self.live.counters[REVISION])

    def get(self, name: str, ids: Ints | slice = slice(None)) -> NDArray[np.int16]:
        land = self.live.land
        return np.asarray(land.fields[land.places[ids, ADDRESS], _FIELDS[name]])

    def set(self, ids: Ints, **values: int | Ints) -> None:
        """Raises QueryError, and changes nothing, if a top would pass the limit."""
        changes = np.empty((len(values), len(ids), 3), np.int64)
        for rows, (name, value) in zip(changes, values.items(), strict=True):
            rows[:, 0], rows[:, 1], rows[:, 2] = ids, _FIELDS[name], value
        self.change(changes.reshape(-1, 3))

    def wall(self, a: int, b: int) -> int:
        return int(self.live.land.fields[self._wall_field(a, b)])

    def set_wall(self, a: int, b: int, levels: int) -> None:
        address, field = self._wall_field(a, b)
        keeper = a if self.live.land.places[a, ADDRESS] == address else b
        self.change(np.array([[keeper, field, levels]], np.int64))

    def changed_ids(self) -> list[int]:
        ids: list[int] = self.live.changed[CHANGED, : self.live.counters[CHANGED], 2].tolist()
        return ids

    def mark(self) -> int:
        return mark_now(self.live)

    def undo(self, mark: int) -> bool:
        return undo_now(self.live, mark)

    def points(self, a: Ints, b: Ints, heights: Heights, counting: bool) -> NDArray[np.int32]:
        """For flat ids: -1 where the line is blocked. Unless `counting`, the rest may be 0."""
        points = np.empty(len(a), np.int32)
        for start in range(0, len(a), _PAIRS_AT_ONCE):
            some = slice(start, start + _PAIRS_AT_ONCE)
            pairs = np.empty((4, len(points[some])), np.int64)
            for row, values in zip(pairs, (a, b, *heights), strict=True):
                row[:] = values if type(values) is int else values[some]
            answer_pairs(self.live, pairs, counting, points[some])
        worst = points.min(initial=0)
        if worst == DAMAGED:
            raise IndexError
        if worst == TOO_HIGH:
            raise too_high()
        return points

    def union(self, ids: Ints, heights: tuple[int, int], layers: tuple[int, int]) -> Words:
        """`Matrix.union`, for stored heights."""
        matrix, seen = self._matrix, np.zeros_like(self._matrix.present)
        for start in range(0, len(ids), _UNITS_AT_ONCE):
            units = ids[start : start + _UNITS_AT_ONCE].copy()
            stored = matrix.scattered_rows(units, layers)
            if not add_viewsheds(
                self.live, units, heights, stored, self._ids, matrix.present, seen
            ):
                raise too_high()
        return seen

    def _wall_field(self, a: int, b: int) -> tuple[int, int]:
        land = self.live.land
        return wall_field(land.places.item(a, ADDRESS), land.places.item(b, ADDRESS), land.stride)

    def differences(self) -> Ints:
        """The `change` that makes this scene from the built one. What falls comes first."""
        land = self.live.land
        now, built = (fields[land.places[:, ADDRESS]] for fields in (land.fields, self.live.built))
        ids, fields = np.nonzero(now != built)
        rises = (now > built)[ids, fields]
        return np.stack([ids, fields, now[ids, fields]], axis=1)[rises.argsort(kind="stable")]

    def change(self, changes: Ints) -> None:
        """From rows of id, field and value, which it spoils."""
        refused = set_fields(self.live, changes)
        if refused >= 0:
            label = self._map.label(changes[refused, 0])
            raise QueryError(f"that puts a top in {label} above the limit, {MAX_HEIGHT:,} levels")
