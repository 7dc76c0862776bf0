"""The states of a draft, for Undo and Redo."""

from hexlos.editor.saving.map_text import MapText

MOST_STEPS = 200
_MOST_HEXES_KEPT = 20_000_000
"""In all the steps together, so a very large map has fewer."""


class DraftState:
    """What Save would write, and the map that it loads as."""

    def __init__(self, loaded: MapText, base: MapText | None = None) -> None:
        self.text, self.map, self.warnings = loaded.text, loaded.map, loaded.warnings
        self.base = base or loaded
        """Strokes are written into this, all at once, so that one painted back leaves no trace."""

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

    def move(self, steps: int) -> None:
        self._at = min(max(self._at + steps, 0), len(self._steps) - 1)
