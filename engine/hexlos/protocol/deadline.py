"""The time that a message may take."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hexlos.protocol import limits
from hexlos.protocol.refusals import Refusal

_STEP_SECONDS = 0.004


class Deadline:
    """Stops work that has many steps, such as a list of requests, between two of them.

    `pause` is called there too. It may wait, or raise a Refusal. `hold` is told how many bytes of
    a list's answers are in memory so far, and may raise one too.
    """

    def __init__(
        self, pause: Callable[[], None] = lambda: None, hold: Callable[[int], None] = lambda _: None
    ) -> None:
        self._end, self._pause, self.hold = time.monotonic() + limits.SECONDS, pause, hold

    def check(self) -> None:
        self._pause()
        if time.monotonic() >= self._end:
            raise Refusal("too-slow", f"stopped after {limits.SECONDS} s; ask for less at a time")

    def steps(self, count: int, size: int = 1) -> Iterator[slice]:
        """Cuts `count` items into steps of a few milliseconds, with a check before each."""
        start = 0
        while start < count:
            self.check()
            began = time.monotonic()
            yield slice(start, start + size)
            start += size
            quick = time.monotonic() - began < _STEP_SECONDS
            size = size * 2 if quick else max(1, size // 2)

    @contextmanager
    def stopped(self) -> Iterator[None]:
        """Keeps something off the clock."""
        started = time.monotonic()
        try:
            yield
        finally:
            self._end += time.monotonic() - started
