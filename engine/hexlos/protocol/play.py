"""The game that the pipe keeps between requests, and the ops that change it."""

from collections import deque
from collections.abc import Callable

from hexlos import checks
from hexlos.limits import MAX_ABOVE_GROUND
from hexlos.lookup import Game, LineOfSight
from hexlos.lookup.changeable import HEX_SETS, LIVE_FIELDS
from hexlos.protocol import limits
from hexlos.protocol.answers import Answer, Op
from hexlos.protocol.deadline import Deadline
from hexlos.protocol.fields import Check, Fields, whole, with_id_keys
from hexlos.protocol.refusals import Refusal, bad_request
from hexlos.terrain.fields import CREST

_CHECKS: dict[str, Check] = {
    **{f.name: whole(f.least, f.most) for f in LIVE_FIELDS},
    # The map op lists crests as 1 and 0, and the hex op as true and false.
    CREST.name: lambda value, name: value if type(value) is bool else whole(0, 1)(value, name),
    **dict.fromkeys(HEX_SETS, lambda value, name: checks.switch(value, name, bad_request)),
}
_SETTINGS = (*_CHECKS, "smoke")


class Play:
    """Marks are numbered from 1: a game's own are too long for JavaScript's numbers."""

    def __init__(self, los: LineOfSight) -> None:
        self._los, self._marks_made = los, 0
        self.game: Game | None = None
        """None until it is needed, so that stored lookups import no Numba."""
        self._marks: deque[tuple[int, int]] = deque(maxlen=limits.MARKS)

    def set(self, request: Fields) -> None:
        ids = request.ids("hex", limits.CHANGED_HEXES)
        if not request.has(*_SETTINGS):
            raise bad_request(f"give one or more of {', '.join(_SETTINGS)}")
        values = {name: request.get(name, check, len(ids)) for name, check in _CHECKS.items()}
        self._started().set(ids, **values, smoke=request.get("smoke", lambda cloud, _: cloud))

    def set_wall(self, request: Fields) -> None:
        a, b = request.hex("from"), request.hex("to")
        if (levels := request.get("levels", whole(0, MAX_ABOVE_GROUND))) is None:
            raise bad_request("give levels: the wall's height, or 0 to remove it")
        self._started().set_wall(a, b, levels)

    def mark(self, _: Fields) -> Answer:
        own = self._started().mark()
        if not self._marks or self._marks[-1][1] != own:
            self._marks_made += 1
            self._marks.append((self._marks_made, own))
        return {"mark": self._marks[-1][0]}

    def undo(self, request: Fields) -> None:
        """With no number, to the latest mark that stands."""
        number = request.get("mark", whole(1, 2**53))
        if number is None and not self._marks:
            raise bad_request("there is no mark to go back to; send mark first, or use reset")
        for later, (standing, own) in enumerate(reversed(self._marks)):
            if number in (None, standing):
                self._started().undo(own)
                for _ in range(later):
                    self._marks.pop()
                return
        raise bad_request(f"mark {number} was never made, has been undone, or is too old")

    def reset(self, _: Fields) -> None:
        self.game = None
        self._marks.clear()

    def _started(self) -> Game:
        if self.game is None:
            self.game = self._los.live()
        return self.game


def _op(change: Callable[[Play, Fields], Answer | None], *fields: str) -> Op:
    def work(request: Fields, deadline: Deadline) -> Answer:
        if request.play is None:
            raise Refusal(
                "read-only",
                "the server never changes its map; send an overlay with each request, "
                "or play through the pipe of hexlos query",
            )
        with deadline.stopped():  # the first change of each kind may wait for the compiler
            return change(request.play, request) or {"ok": True}

    return Op(work, fields)


CHANGES = {
    "set": _op(Play.set, *with_id_keys("hex"), *_SETTINGS),
    "set_wall": _op(Play.set_wall, *with_id_keys("from", "to"), "levels"),
    "mark": _op(Play.mark),
    "undo": _op(Play.undo, "mark"),
    "reset": _op(Play.reset),
}
