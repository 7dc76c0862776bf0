"""The states of a draft, for Undo and Redo."""

from dataclasses import dataclass
from typing import Self

from hexlos.editor.saving.map_text import MapText
from hexlos.terrain import HexMap

MOST_STEPS = 200
_MOST_HEXES_KEPT = 20_000_000
"""In all the steps together, so a very large map has fewer."""


@dataclass(frozen=True, eq=False)
class DraftState:
    base: MapText
    """Strokes are written into this text, all at once, so that one painted back leaves no trace."""
    map: HexMap
    text: str
    """What Save would write. It loads as `map`."""
    warnings: list[str]

    @classmethod
    def of(cls, loaded: MapText, base: MapText | None = None) -> Self:
        return cls(base or loaded, loaded.map, loaded.text, loaded.warnings)

    @property
    def loaded(self) -> MapText:
        return self.base.reread(self.text)


class History:
    def __init__(self, first: DraftState) -> None:
        self._steps, self._at = [first], 0

    @property
    def now(self) -> DraftState:
        return self._steps[self._at]

    @property
    def can_undo(self) -> bool:
        return self._at > 0

    @property
    def can_redo(self) -> bool:
        return self._at < len(self._steps) - 1

    def add(self, step: DraftState) -> None:
        most = max(1, min(MOST_STEPS, _MOST_HEXES_KEPT // step.map.grid.size))
        self._steps = [*self._steps[: self._at + 1][-most:], step]
        self._at = len(self._steps) - 1

    def undo(self) -> None:
        self._at -= self.can_undo

    def redo(self) -> None:
        self._at += self.can_redo
