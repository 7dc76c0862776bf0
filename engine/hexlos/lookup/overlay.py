"""Overlay: a built map with smoke, night or units on top."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from hexlos.checks import whole
from hexlos.errors import QueryError
from hexlos.limits import MAX_HEIGHT, MAX_NUMBER
from hexlos.lookup.additions import HEX_SETS, Additions, checked_smoke
from hexlos.lookup.explaining import explain_line
from hexlos.lookup.heights import ON_THE_GROUND, Heights, single_heights
from hexlos.lookup.queries import Answer, Queries
from hexlos.matrix import Matrix
from hexlos.rules import Sight
from hexlos.store import Contents
from hexlos.terrain import Hex, Hexes, HexMap

if TYPE_CHECKING:
    from hexlos.lookup.scene import Scene

_OWN_REASONS = ("clear", "out-of-range", "hindrance")


class Overlayable(Queries):
    """Queries that an overlay can be laid on."""

    _added = Additions()

    def overlay(
        self,
        *,
        obstacles: Mapping[Any, int] | None = None,
        opaque: Hexes = (),
        max_range: int | None = None,
        enemy: Hexes = (),
        friendly: Hexes = (),
        smoke: Mapping[Any, tuple[int, int]] | None = None,
    ) -> "Overlay":
        """The same queries with things added that can only hide. What is in an end hex never does.

        obstacles        raises each hex's obstacle to at least this many levels
        opaque           hexes that block every line through them
        max_range        nothing further is seen
        enemy, friendly  units, which block at range 4 or less
        smoke            {hex: (levels, points)}, under rules with a hindrance limit

        >>> los = hexlos.build(hexlos.load("maps/ridge.csv"))
        >>> los.overlay(obstacles={"39.07": 3}).sees("38.07", "40.06")
        False
        """
        hexmap, old = self._names, self._added
        if obstacles is not None and not isinstance(obstacles, Mapping):
            raise QueryError('obstacles must map hexes to heights, as in {"12.34": 3}')
        raised = dict(old.obstacles)
        for hex_, height in (obstacles or {}).items():
            hex_id = hexmap.id(hex_)
            height = whole(height, f"the obstacle in {hex_}", 0, self._room(hex_id), QueryError)
            raised[hex_id] = max(height, raised.get(hex_id, 0))
        if smoke is not None and not isinstance(smoke, Mapping):
            raise QueryError('smoke must map hexes to (levels, points), as in {"12.34": (2, 1)}')
        clouds = dict(self._shown().smoke if smoke else old.smoke)
        for hex_, cloud in (smoke or {}).items():
            hex_id = hexmap.id(hex_)
            levels, points = checked_smoke(cloud, self.rules, f" in {hex_}", self._room(hex_id))
            if points:
                old_levels, old_points = clouds.get(hex_id, (0, 0))
                clouds[hex_id] = max(levels, old_levels), max(points, old_points)
        reach = old.max_range
        if max_range is not None:
            max_range = whole(max_range, "max_range", 1, MAX_NUMBER, QueryError)
            reach = min(max_range, reach or max_range)

        def ids(hexes: Hexes | None) -> frozenset[int]:
            return frozenset(() if hexes is None else hexmap.members(hexes).tolist())

        units = old.enemy | ids(enemy), old.friendly | ids(friendly)
        added = Additions(raised, old.opaque | ids(opaque), reach, *units, clouds)
        return Overlay(self._beneath(), added)

    def _room(self, hex_id: int) -> int:
        """The most levels that may stand on a hex."""
        return MAX_HEIGHT - self.map.ground.item(hex_id)

    def _shown(self) -> Additions:
        """All that `explain` must know of, beyond the map."""
        return self._added

    def _beneath(self) -> "Overlayable":
        """What a new overlay lies on. It must never change."""
        return self


class Overlay(Overlayable):
    """What `los.overlay(...)` returns. It is immutable, and `overlay` on it adds to a copy.

    It is a game that cannot change, and its first query imports Numba.
    """

    def __init__(self, base: Overlayable, added: Additions) -> None:
        self.base, self.rules, self.path, self._added = base, base.rules, base.path, added

    @property
    def contents(self) -> Contents:
        return self.base.contents

    def explain(self, a: Hex, b: Hex, heights: Heights = ON_THE_GROUND) -> Sight:
        bare = self.base.explain(a, b, heights)
        if not bare.clear:
            return bare
        ends = self.map.id(a), self.map.id(b)
        sight = explain_line(self.contents, self._shown(), *ends, single_heights(heights))
        return sight if sight.reason in _OWN_REASONS else replace(sight, reason="overlay")

    def _shown(self) -> Additions:
        own, under = self._added, self.base._shown()
        sets = {name: getattr(own, name) | getattr(under, name) for name in HEX_SETS}
        return replace(own, **sets, smoke={**under.smoke, **own.smoke})

    def _beneath(self) -> Overlayable:
        return self.base

    @property
    def _names(self) -> HexMap:
        return self.base._names

    @cached_property
    def _scene(self) -> "Scene":
        added = self._added
        scene = self.base._scene.copy(logged=False, reach=added.max_range)
        raised, smoky = np.fromiter(added.obstacles, np.int64), np.fromiter(added.smoke, np.int64)
        heights = np.fromiter(added.obstacles.values(), np.int64)
        scene.set(raised, obstacle=np.maximum(heights, scene.get("obstacle", raised)))
        levels, points = np.array([*added.smoke.values()], np.int64).reshape(-1, 2).T
        scene.set(smoky, smoke_levels=levels, smoke_points=points)
        for name in HEX_SETS:
            scene.set(np.fromiter(getattr(added, name), np.int64), **{name: 1})
        return scene

    def _layers_of(self, heights: Heights) -> tuple[int, int] | None:
        return self.base._layers_of(heights)

    @property
    def _matrix(self) -> Matrix:
        return self.base._matrix

    def _read(self, method: Callable[..., Answer], *arguments: Any) -> Answer:
        return self.base._read(method, *arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return Overlay, (self.base, self._added)
