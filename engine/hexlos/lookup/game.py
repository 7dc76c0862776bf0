"""Game: a built map that changes during play."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from hexlos.checks import whole
from hexlos.errors import MapError, QueryError
from hexlos.grid import Ints
from hexlos.limits import MAX_ABOVE_GROUND
from hexlos.lookup.additions import HEX_SETS, Additions, checked_smoke
from hexlos.lookup.explaining import explain_line
from hexlos.lookup.heights import ON_THE_GROUND, Heights, single_heights
from hexlos.lookup.overlay import Overlayable
from hexlos.lookup.queries import Answer
from hexlos.matrix import Matrix
from hexlos.rules import Sight
from hexlos.store import Contents
from hexlos.terrain import Hex, Hexes, HexMap
from hexlos.terrain.fields import CREST, HINDRANCE, LEVEL, OBSTACLE, Field, numeric
from hexlos.terrain.given import refuse_masked

if TYPE_CHECKING:
    from hexlos.lookup.scene import Scene

LIVE_FIELDS = (LEVEL, OBSTACLE, CREST, HINDRANCE)
"""Those that the compiled walk holds, and so a game can change. Any other stays as it was built."""
_MAP_FIELDS = {field.name: field for field in LIVE_FIELDS}
_FLAGS = {name: Field(name, CREST.dtype, 0, 1, "") for name in HEX_SETS}


class Game(Overlayable):
    """What `los.live()` returns. Its answers are always those of a rebuild.

    One game belongs to one thread; `copy` makes another.
    """

    def __init__(self, base: Overlayable, scene: "Scene") -> None:
        self._base, self.rules, self.path, self._state = base, base.rules, base.path, scene
        self._contents = 0, base.contents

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
        given, ids = locals(), self._names.members(hexes)
        values: dict[str, int | Ints] = {}
        for name, field in (_MAP_FIELDS | _FLAGS).items():
            if given[name] is not None:
                values[name] = _checked(field, given[name], len(ids))
        if smoke is not None:
            values["smoke_levels"], values["smoke_points"] = checked_smoke(smoke, self.rules, "")
        self._state.set(ids, **values)

    def set_wall(self, a: Hex, b: Hex, levels: int) -> None:
        """Puts a wall on the side between two hexes, or with 0 removes it."""
        first, second = self._names.id(a), self._names.id(b)
        levels = whole(levels, "the wall's height", 0, MAX_ABOVE_GROUND, QueryError)
        if self._names.distance(first, second) != 1:
            raise QueryError(f"a wall cannot stand between {a} and {b}: those hexes do not touch")
        if levels and self.rules.sightline == "peak":
            raise QueryError("peak-to-peak lines cannot have walls")
        self._state.set_wall(first, second, levels)

    def mark(self) -> int:
        """A mark of the game as it now stands, for `undo`."""
        return self._state.mark()

    def undo(self, mark: int) -> None:
        """Takes back every change since a mark, which can then be used again.

        Raises QueryError for a mark that was itself taken back, or is 262,144 changes old.
        """
        if not self._state.undo(whole(mark, "the mark", 0, 2**63 - 1, QueryError)):
            raise QueryError("that mark has been undone, is too old, or is another game's")

    def copy(self) -> "Game":
        """A game that goes its own way from here. Marks made so far serve both."""
        game = Game(self._base, self._state.copy(logged=True))
        game._contents = self._contents
        return game

    @property
    def contents(self) -> Contents:
        scene, built = self._state, self._base.contents
        if self._contents[0] != scene.revision:
            hexmap, ids = built.hexmap, scene.changed_ids()
            sides = {(a, b) for a in ids for b in hexmap.neighbours(a).tolist()}
            walls = {side: scene.wall(*side) for side in sides}
            edits: dict[str, Any] = {name: scene.get(name) for name in _MAP_FIELDS}
            changed = hexmap.replace(**edits, walls=walls)
            self._contents = scene.revision, Contents(changed, built.rules, built.table)
        return self._contents[1]

    @property
    def map(self) -> HexMap:
        """The map as it now stands, for `build` or `update`. Smoke and the like are not in it."""
        return self.contents.hexmap

    def explain(self, a: Hex, b: Hex, heights: Heights = ON_THE_GROUND) -> Sight:
        ends = self._names.id(a), self._names.id(b)
        return explain_line(self.contents, self._shown(), *ends, single_heights(heights))

    def _shown(self) -> Additions:
        get = self._state.get
        opaque, enemy, friendly = (frozenset(np.flatnonzero(get(name)).tolist()) for name in _FLAGS)
        levels, points = get("smoke_levels"), get("smoke_points")
        smoke = {i: (levels.item(i), points.item(i)) for i in np.flatnonzero(points).tolist()}
        return Additions({}, opaque, None, enemy, friendly, smoke)

    def _beneath(self) -> Overlayable:
        return self.copy()

    @property
    def _names(self) -> HexMap:
        return self._base.map

    @property
    def _scene(self) -> "Scene":
        return self._state

    @property
    def _matrix(self) -> Matrix:
        return self._base._matrix

    def _read(self, method: Callable[..., Answer], *arguments: Any) -> Answer:
        return self._base._read(method, *arguments)

    def __copy__(self) -> "Game":
        return self.copy()

    def __deepcopy__(self, _: object) -> "Game":
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self._base, self._state.differences())

    def __repr__(self) -> str:
        return f"<Game on {self._base!r}: {len(self._state.changed_ids()):,} hexes changed>"


def _checked(field: Field, given: Any, count: int) -> Ints:
    refuse_masked(given, field.name)
    try:
        values = numeric(given, field.name)
        if values.ndim and values.size != count:
            raise QueryError(f"{field.name} has {values.size:,} values, for {count:,} hexes")
        return (field.checked(values) if values.size else values).astype(np.int64).ravel()
    except MapError as error:
        raise QueryError(str(error)) from None


def _restore(base: Overlayable, differences: Ints) -> Game:
    """A pickled game keeps its changes, but not its marks."""
    scene = base._scene.copy(logged=True)
    scene.change(differences)
    return Game(base, scene)
