"""The time that a message may take."""

import time
from collections.abc import Callable
from weakref import WeakSet

from hexlos.lookup import LineOfSight
from hexlos.protocol import limits
from hexlos.protocol.refusals import Refusal

_ready_to_walk: WeakSet[LineOfSight] = WeakSet()


class Deadline:
    """Stops work that has many steps, such as a list of requests, between two of them."""

    def __init__(self, stopping: Callable[[], bool] | None = None) -> None:
        self._end, self._stopping = time.monotonic() + limits.SECONDS, stopping

    def check(self) -> None:
        if self._stopping and self._stopping():
            raise Refusal("too-slow", "the server is stopping")
        if time.monotonic() >= self._end:
            raise Refusal("too-slow", f"stopped after {limits.SECONDS} s; ask for less at a time")

    def load_walk(self, los: LineOfSight) -> None:
        """Loads or compiles the code that walks lines, off the clock: it is no request's fault."""
        if los in _ready_to_walk:
            return
        started, view, hex_id = time.monotonic(), los.overlay(max_range=1), los.map.present.argmax()
        view.sees(int(hex_id), int(hex_id))
        view.viewshed(int(hex_id))
        _ready_to_walk.add(los)
        self._end += time.monotonic() - started
