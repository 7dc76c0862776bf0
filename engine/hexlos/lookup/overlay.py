"""Overlay: a built map with smoke, night or units on top."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from hexlos.checks import whole
from hexlos.errors import QueryError
from hexlos.grid import Ints
from hexlos.limits import MAX_HEIGHT, MAX_NUMBER
from hexlos.lookup.explaining import explain_line
from hexlos.lookup.hiding import OverlayTest
from hexlos.lookup.layers import Layers
from hexlos.lookup.queries import Queries
from hexlos.matrix import Mask
from hexlos.rules import Sight
from hexlos.store import Contents
from hexlos.terrain import Hex, Hexes

_LINES_AT_ONCE = 1 << 14


class Layered(Queries):
    """Queries that an overlay can be laid on."""

    _layers = Layers()

    def overlay(
        self,
        *,
        obstacles: Mapping[Any, int] | None = None,
        opaque: Hexes = (),
        max_range: int | None = None,
        enemy: Hexes = (),
        friendly: Hexes = (),
    ) -> "Overlay":
        """The same queries with things added that can only hide. What is in an end hex never does.

        obstacles        raises each hex's obstacle to at least this many levels
        opaque           hexes that block every line through them
        max_range        nothing further is seen
        enemy, friendly  units, which block at range 4 or less

        >>> los = hexlos.build(hexlos.load("maps/ridge.csv"))
        >>> los.overlay(obstacles={"39.07": 3}).sees("38.07", "40.06")
        False
        """
        hexmap, old = self.map, self._layers
        if obstacles is not None and not isinstance(obstacles, Mapping):
            raise QueryError('obstacles must map hexes to heights, as in {"12.34": 3}')
        raised = dict(old.obstacles)
        for hex_, height in (obstacles or {}).items():
            hex_id = hexmap.id(hex_)
            room = MAX_HEIGHT - hexmap.ground.item(hex_id)
            height = whole(height, f"the obstacle in {hex_}", 0, room, QueryError)
            raised[hex_id] = max(height, raised.get(hex_id, 0))
        reach = old.max_range
        if max_range is not None:
            max_range = whole(max_range, "max_range", 1, MAX_NUMBER, QueryError)
            reach = min(max_range, reach or max_range)

        def ids(hexes: Hexes | None) -> frozenset[int]:
            return frozenset(() if hexes is None else hexmap.ids(hexes).ravel().tolist())

        units = old.enemy | ids(enemy), old.friendly | ids(friendly)
        layers = Layers(raised, old.opaque | ids(opaque), reach, *units)
        return Overlay(self.base if isinstance(self, Overlay) else self, layers)


class Overlay(Layered):
    """What `los.overlay(...)` returns. It is immutable, and `overlay` on it adds to a copy.

    `exposure` is not stored for an overlay, so it costs a viewshed for every hex.
    """

    def __init__(self, base: Queries, layers: Layers) -> None:
        self.base, self.rules, self.path, self._layers = base, base.rules, base.path, layers

    @property
    def contents(self) -> Contents:
        return self.base.contents

    def sees(self, a: Hex, b: Hex) -> bool:
        first, second = self.map.id(a), self.map.id(b)
        if not self.base.sees(first, second):
            return False
        return not self._test.hides(np.array([first]), np.array([second]))[0]

    def explain(self, a: Hex, b: Hex) -> Sight:
        bare = self.base.explain(a, b)
        if not bare.clear:
            return bare
        sight = explain_line(self.base.contents, self._layers, self.map.id(a), self.map.id(b))
        return sight if sight.blocker is None else replace(sight, reason="overlay")

    def _pairs(self, a: Ints, b: Ints) -> Mask:
        return self._without_hidden(self.base._pairs(a, b), a, b)

    def _viewshed(self, hex_id: int) -> Mask:
        seen = self.base._viewshed(hex_id)
        return self._without_hidden(seen, np.broadcast_to(hex_id, seen.shape), None)

    def _without_hidden(self, seen: Mask, a: Ints, b: Ints | None) -> Mask:
        """Clears the hidden among the pairs in `seen`. Without `b`, a pair's place is its id."""
        clear = np.flatnonzero(seen)
        for start in range(0, len(clear), _LINES_AT_ONCE):
            some = clear[start : start + _LINES_AT_ONCE]
            seen[some] = ~self._test.hides(a[some], some if b is None else b[some])
        return seen

    @cached_property
    def _test(self) -> OverlayTest:
        return OverlayTest(self.base.contents, self._layers)

    def __reduce__(self) -> tuple[Any, ...]:
        return Overlay, (self.base, self._layers)
