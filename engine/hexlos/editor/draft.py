"""The map being edited, with its history."""

import secrets
from collections.abc import Callable
from typing import Any

from hexlos.editor.brushes import painted
from hexlos.editor.changes import Changes, merged
from hexlos.editor.map_file import MapFile
from hexlos.errors import MapError
from hexlos.lookup import LineOfSight, Sketch
from hexlos.precompute import build
from hexlos.precompute.plan import Plan
from hexlos.protocol.deadline import Deadline
from hexlos.rules import Rules
from hexlos.server.latest import Build
from hexlos.store import Contents
from hexlos.terrain import HexMap

MOST_STEPS = 200
_MOST_HEXES_KEPT = 50_000_000
"""In all the steps together, so a very large map has fewer."""


class Draft:
    """One thread at a time may change it. `get` is safe from any."""

    def __init__(self, file: MapFile, rules_over: Callable[[Rules | None], Rules]) -> None:
        self.file, self._rules_over = file, rules_over
        self._stroke: object = None
        self._show([file.saved], 0)

    def get(self) -> Build:
        return self._shown

    @property
    def map(self) -> HexMap:
        return self._steps[self._at]

    @property
    def unsaved(self) -> bool:
        return self.map is not self.file.saved

    @property
    def can_undo(self) -> bool:
        return self._at > 0

    @property
    def can_redo(self) -> bool:
        return self._at < len(self._steps) - 1

    def paint(self, stroke: object, brush: Any, value: Any, hexes: Any) -> None:
        """A stroke comes again, whole, as it grows, and stays one step of the history."""
        again = stroke is not None and stroke == self._stroke
        steps = self._steps[: self._at + (not again)]
        new = painted(steps[-1], brush, value, hexes)
        if Changes.between(steps[-1], new):
            most = max(1, min(MOST_STEPS, _MOST_HEXES_KEPT // new.grid.size))
            self._show([*steps[-most:], new], min(most, len(steps)))
            self._stroke = stroke
        elif again:
            self._show(steps, len(steps) - 1)

    def undo(self) -> None:
        self._show(self._steps, self._at - self.can_undo)

    def redo(self) -> None:
        self._show(self._steps, self._at + self.can_redo)

    def save(self) -> None:
        """The file may label a new hex, or shape a raster's finer ground, in its own way."""
        loaded = self.file.save(self.map)
        if self._contents(loaded).fingerprint != self._shown.los.contents.fingerprint:
            self._show([*self._steps[: self._at], loaded, *self._steps[self._at + 1 :]], self._at)
            self.file.saved = loaded

    def merge(self) -> None:
        """Reads the file again, and makes the unsaved changes to what it now holds."""
        file = self.file.reopened()
        if file.saved.grid != self.map.grid:
            raise MapError("the file now has other columns or rows, so your changes do not fit it")
        both = merged(self.file.saved, self.map, file.saved)
        steps = [file.saved, both] if Changes.between(file.saved, both) else [file.saved]
        self._show(steps, len(steps) - 1)
        self.file = file

    def _contents(self, hexmap: HexMap) -> Contents:
        return Plan.for_map(hexmap, self._rules_over(hexmap.rules)).contents

    def _show(self, steps: list[HexMap], at: int) -> None:
        """Raises, and changes nothing, if the rules cannot take that map."""
        hexmap, built = steps[at], list[LineOfSight]()
        contents = self._contents(hexmap)

        def in_full(deadline: Deadline) -> LineOfSight:
            if not built:
                built.append(
                    build(hexmap, rules=contents.rules, progress=lambda *_: deadline.check())
                )
            return built[0]

        self._shown = Build(Sketch(contents, self.file.path), secrets.token_hex(8), in_full)
        self._steps, self._at, self._stroke = steps, at, None
