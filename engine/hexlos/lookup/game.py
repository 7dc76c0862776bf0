"""Game: a map that changes during play. An overlay is a game that cannot change any more."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from hexlos.checks import choice, counted, whole
from hexlos.errors import MapError, QueryError
from hexlos.grid import Ints
from hexlos.limits import MAX_ABOVE_GROUND, MAX_HEIGHT, MAX_NUMBER
from hexlos.lookup.answering import Answering
from hexlos.lookup.built import Built
from hexlos.lookup.changeable import HEX_SETS, LIVE_FIELDS, checked_smoke
from hexlos.lookup.explaining import explain_line
from hexlos.lookup.heights import ON_THE_GROUND, Heights, single_heights
from hexlos.lookup.queries import Queries
from hexlos.rules import Rules, Sight
from hexlos.store import Contents
from hexlos.store.preparing import contents_for
from hexlos.terrain import Hex, Hexes, HexMap
from hexlos.terrain.fields import CREST, Field, numeric
from hexlos.terrain.given import refuse_masked

if TYPE_CHECKING:
    from hexlos.lookup.live_map import LiveMap

_MAP_FIELDS = {field.name: field for field in LIVE_FIELDS}
_FLAGS = {name: Field(name, CREST.dtype, 0, 1, "") for name in HEX_SETS}
_REASONS_KEPT = ("clear", "out-of-range", "hindrance")
"""For a line that only an overlay blocks, any other reason is given as "overlay"."""


def live(hexmap: HexMap, rules: Rules | None = None) -> "Game":
    """A game with no build: each line is worked out when it is asked about.

    The rules are the map's own, unless others are given.

    >>> game = hexlos.live(hexlos.HexMap.from_arrays([[0, 0, 0]], layout="odd-r"))
    >>> game.set(1, obstacle=2)
    >>> game.sees(0, 2)
    False
    """
    built = Built(contents_for(hexmap, rules))
    return Game(built, built.live_map.copy(logged=True))


class Game(Queries):
    """What `hexlos.live`, `los.live` and `overlay` return. Its answers are those of a rebuild.

    One that can change belongs to one thread; `copy` makes another.
    """

    def __init__(self, built: Built, state: "LiveMap", under: Queries | None = None) -> None:
        """`under` is what an overlay lies on."""
        super().__init__(Answering(built, state))
        self._state, self._under = state, under
        self._contents = 0, built.contents
        """As of a revision of the state."""

    def set(
        self,
        hexes: Hexes,
        *,
        level: ArrayLike | None = None,
        crest: ArrayLike | None = None,
        obstacle: ArrayLike | None = None,
        hindrance: ArrayLike | None = None,
        smoke: tuple[int, int] | None = None,
        opaque: ArrayLike | None = None,
        enemy: ArrayLike | None = None,
        friendly: ArrayLike | None = None,
    ) -> None:
        """Changes one hex or many. A value is one for all of them, or one for each.

        `smoke` is (levels, points), and (0, 0) clears it. `opaque`, `enemy` and `friendly` are
        true or false, and act as in `overlay`. Raises QueryError, and changes nothing, for a bad
        value.
        """
        given, ids = locals(), self._hexes.members(hexes)
        values: dict[str, int | Ints] = {}
        for name, field in (_MAP_FIELDS | _FLAGS).items():
            if given[name] is not None:
                values[name] = _checked(field, given[name], len(ids))
        if smoke is not None:
            values["smoke_levels"], values["smoke_points"] = checked_smoke(smoke, self.rules, "")
        self._changing.set(ids, **values)

    def set_wall(self, a: Hex, b: Hex, levels: int) -> None:
        """Puts a wall on the side between two hexes, or with 0 removes it."""
        first, second = self._hexes.id(a), self._hexes.id(b)
        levels = whole(levels, "the wall's height", 0, MAX_ABOVE_GROUND, QueryError)
        if self._hexes.distance(first, second) != 1:
            raise QueryError(f"a wall cannot stand between {a} and {b}: those hexes do not touch")
        if levels and self.rules.sightline == "peak":
            raise QueryError("peak-to-peak lines cannot have walls")
        self._changing.set_wall(first, second, levels)

    def mark(self) -> int:
        """A mark of the game as it now stands, for `undo`."""
        return self._changing.mark()

    def undo(self, mark: int) -> None:
        """Takes back every change since a mark, which can then be used again.

        Raises QueryError for a mark that was itself taken back, or is too old: a game remembers
        at least 262,144 changes, and on a large map nine for each hex.
        """
        if not self._changing.undo(whole(mark, "the mark", 0, 2**63 - 1, QueryError)):
            raise QueryError("that mark has been undone, is too old, or is another game's")

    def copy(self) -> "Game":
        """A game that goes its own way from here. Marks made so far serve both."""
        return self._copy(logged=True) if self._state.can_change else self

    def snapshot(self) -> "Game":
        return self._copy(logged=False) if self._state.can_change else self

    @property
    def contents(self) -> Contents:
        if self._under is not None:
            return self._under.contents
        state, built = self._state, self._built.contents
        if self._contents[0] != state.revision:
            self._contents = state.revision, replace(built, hexmap=state.hexmap())
        return self._contents[1]

    @property
    def max_range(self) -> int | None:
        return min(filter(None, (self.rules.max_range, self._state.reach)), default=None)

    def placed(self, name: str) -> dict[int, Any]:
        get = self._state.get
        if name == "smoke":
            levels, points = get("smoke_levels"), get("smoke_points")
            return {i: (levels.item(i), points.item(i)) for i in np.flatnonzero(points).tolist()}
        if name == "obstacles":
            values = np.where(get("obstacle") > self.map.obstacle, get("obstacle"), 0)
        else:
            values = get(choice(name, "what is placed", HEX_SETS, QueryError))
        return {i: values.item(i) for i in np.flatnonzero(values).tolist()}

    def explain(self, a: Hex, b: Hex, heights: Heights = ON_THE_GROUND) -> Sight:
        if self._under is not None and not (bare := self._under.explain(a, b, heights)):
            return bare
        a, b, heights = self._hexes.id(a), self._hexes.id(b), single_heights(heights)
        sight = explain_line(self._built.contents, a, b, heights, self._state)
        if self._under is None or sight.reason in _REASONS_KEPT:
            return sight
        return replace(sight, reason="overlay")

    @property
    def _changing(self) -> "LiveMap":
        if not self._state.can_change:
            raise QueryError("an overlay cannot change: lay another on it, or use `los.live()`")
        return self._state

    def _copy(self, *, logged: bool) -> "Game":
        game = Game(self._built, self._state.copy(logged=logged))
        game._contents = self._contents
        return game

    def __copy__(self) -> "Game":
        return self.copy()

    def __deepcopy__(self, _: object) -> "Game":
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        state = self._state
        changes = state.differences(), state.can_change, state.reach, state.may_have_walls
        return _restore, (self._built, self._under, *changes)

    def __repr__(self) -> str:
        kind = "Game" if self._state.can_change else "Overlay"
        changed = counted(len(self._state.changed_ids), "hex")
        return f"<{kind} {self.path or 'in memory'}: {self.rules}; {changed} changed>"


Overlay = Game


def overlaid(
    view: Queries,
    obstacles: Mapping[Any, int] | None,
    smoke: Mapping[Any, tuple[int, int]] | None,
    max_range: int | None,
    hex_sets: Mapping[str, Hexes | None],
) -> Game:
    """`view.overlay(...)`."""
    hexmap = view._hexes
    if obstacles is not None and not isinstance(obstacles, Mapping):
        raise QueryError('obstacles must map hexes to heights, as in {"12.34": 3}')
    if smoke is not None and not isinstance(smoke, Mapping):
        raise QueryError('smoke must map hexes to (levels, points), as in {"12.34": (2, 1)}')
    if max_range is not None:
        max_range = whole(max_range, "max_range", 1, MAX_NUMBER, QueryError)
    state = view._engine.live_map.copy(logged=False, reach=max_range)

    def located(edits: Mapping[Any, Any] | None) -> tuple[Ints, Iterable[Any]]:
        """The hexes' ids; and each edit, with the levels that fit on its hex."""
        ids = np.array([hexmap.id(hex_) for hex_ in edits or ()], np.int64)
        room = MAX_HEIGHT - state.get("level", ids) - state.get("crest", ids)
        return ids, zip((edits or {}).items(), room.tolist(), strict=True)

    ids, items = located(obstacles)
    heights = [whole(h, f"the obstacle in {at}", 0, room, QueryError) for (at, h), room in items]
    state.raise_to("obstacle", ids, heights)
    ids, items = located(smoke)
    clouds = [checked_smoke(cloud, view.rules, f" in {at}", room) for (at, cloud), room in items]
    levels, points = np.array(clouds, np.int64).reshape(-1, 2).T
    thick = points > 0
    # Smoke of no points is no smoke, so its height does not carry over.
    state.set(ids[thick & (state.get("smoke_points", ids) == 0)], smoke_levels=0)
    state.raise_to("smoke_levels", ids[thick], levels[thick])
    state.raise_to("smoke_points", ids[thick], points[thick])
    for name, hexes in hex_sets.items():
        if hexes is not None:
            state.set(hexmap.members(hexes), **{name: 1})
    under = view._under if isinstance(view, Game) else None
    return Game(view._built, state, under or view.snapshot())


def _checked(field: Field, given: Any, count: int) -> Ints:
    refuse_masked(given, field.name)
    try:
        values = numeric(given, field.name)
        if values.ndim and values.size != count:
            raise QueryError(f"{field.name} has {values.size:,} values, for {count:,} hexes")
        return (field.checked(values) if values.size else values).astype(np.int64).ravel()
    except MapError as error:
        raise QueryError(str(error)) from None


def _restore(
    built: Built, under: Queries | None, changes: Ints, logged: bool, reach: int | None, walls: bool
) -> Game:
    """A pickled game keeps its changes, but not its marks."""
    state = built.live_map.copy(logged=logged, reach=reach)
    state.change(changes)
    state.may_have_walls = walls
    return Game(built, state, under)
