"""The game that the pipe keeps between requests."""

from collections import deque

from hexlos.lookup import Game, LineOfSight
from hexlos.protocol import limits
from hexlos.protocol.refusals import bad_request


class Play:
    """Marks are numbered from 1: a game's own are too long for JavaScript's numbers."""

    def __init__(self, los: LineOfSight) -> None:
        self._los, self._marks_made = los, 0
        self.game: Game | None = None
        """None until it is needed, so that stored lookups import no Numba."""
        self._marks: deque[tuple[int, int]] = deque(maxlen=limits.MARKS)

    def started(self) -> Game:
        if self.game is None:
            self.game = self._los.live()
        return self.game

    def mark(self) -> int:
        own = self.started().mark()
        if not self._marks or self._marks[-1][1] != own:
            self._marks_made += 1
            self._marks.append((self._marks_made, own))
        return self._marks[-1][0]

    def undo(self, number: int | None) -> None:
        """With no number, to the latest mark that stands."""
        if number is None and not self._marks:
            raise bad_request("there is no mark to go back to; send mark first, or use reset")
        for later, (standing, own) in enumerate(reversed(self._marks)):
            if number in (None, standing):
                self.started().undo(own)
                for _ in range(later):
                    self._marks.pop()
                return
        raise bad_request(f"mark {number} was never made, has been undone, or is too old")

    def reset(self) -> None:
        self.game = None
        self._marks.clear()
