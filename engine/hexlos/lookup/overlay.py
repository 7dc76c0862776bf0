"""Overlay: a built map with smoke, night or units on top."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from hexlos.grid import Ints
from hexlos.lookup.bits import Mask
from hexlos.lookup.layers import Layers
from hexlos.lookup.queries import Queries
from hexlos.lookup.screen import Screen
from hexlos.lookup.walk import explain_line
from hexlos.rules import Sight
from hexlos.terrain import Hex, HexMap

if TYPE_CHECKING:
    from hexlos.lookup.line_of_sight import LineOfSight

_LINES_AT_ONCE = 1 << 14


class Overlay(Queries):
    """What `los.overlay(...)` returns. It is immutable, and `overlay` on it adds to a copy.

    `exposure` is not stored for an overlay, so it costs a viewshed for every hex.
    """

    def __init__(self, base: "LineOfSight", layers: Layers) -> None:
        self.base, self.rules, self._layers = base, base.rules, layers

    @property
    def map(self) -> HexMap:
        return self.base.map

    def sees(self, a: Hex, b: Hex) -> bool:
        first, second = self.map.id(a), self.map.id(b)
        if not self.base.sees(first, second):
            return False
        return not self._screen.hides(np.array([first]), np.array([second]))[0]

    def explain(self, a: Hex, b: Hex) -> Sight:
        bare = self.base.explain(a, b)
        if not bare.clear:
            return bare
        sight = explain_line(self.base.contents, self._layers, self.map.id(a), self.map.id(b))
        return sight if sight.blocker is None else replace(sight, reason="overlay")

    def _under(self, layers: Layers) -> "Overlay":
        return Overlay(self.base, layers)

    def _pairs(self, a: Ints, b: Ints) -> Mask:
        return self._screened(self.base._pairs(a, b), a, b)

    def _viewshed(self, hex_id: int) -> Mask:
        seen = self.base._viewshed(hex_id)
        return self._screened(seen, np.broadcast_to(hex_id, seen.shape), None)

    def _screened(self, seen: Mask, a: Ints, b: Ints | None) -> Mask:
        """Clears the hidden among the pairs in `seen`. Without `b`, a pair's place is its id."""
        clear = np.flatnonzero(seen)
        for start in range(0, len(clear), _LINES_AT_ONCE):
            some = clear[start : start + _LINES_AT_ONCE]
            seen[some] = ~self._screen.hides(a[some], some if b is None else b[some])
        return seen

    @cached_property
    def _screen(self) -> Screen:
        return Screen(self.base.contents, self._layers)

    def __reduce__(self) -> tuple[Any, ...]:
        return Overlay, (self.base, self._layers)
