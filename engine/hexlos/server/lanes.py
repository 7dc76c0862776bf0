"""Queues for requests that take more than a moment."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from starlette.types import Receive

from hexlos.protocol.deadline import Deadline
from hexlos.protocol.messages import Reply
from hexlos.protocol.refusals import Refusal

_TURN_SECONDS = 0.002


class Lane:
    """A queue whose requests run one at a time, in turns of a few milliseconds. Threads that ran
    together would keep the GIL from the event loop, which answers the quick requests.

    A thread cannot be cancelled, so work gives up between two steps once its client has left or
    `stopping` is true. Between steps it must hold no lock that other requests take: a request that
    blocked on that lock would never give its turn back.
    """

    def __init__(self, what: str, most: int, stopping: Callable[[], bool]) -> None:
        self._what, self._most, self._stopping = what, most, stopping
        self._threads, self._turn, self._held = ThreadPoolExecutor(most), asyncio.Lock(), 0

    async def answer(
        self,
        work: Callable[[Deadline], Reply],
        receive: Receive,
        hold: Callable[[int], None],
        *,
        threaded: bool,
    ) -> Reply:
        if self._held >= self._most:
            raise Refusal("busy", f"{self._most:,} {self._what} are waiting; try again shortly")
        loop, hung_up = asyncio.get_running_loop(), asyncio.ensure_future(_hang_up(receive))
        turn_began = 0.0

        def require_wanted() -> None:
            if self._stopping():
                raise Refusal("too-slow", "the server is stopping")
            if hung_up.done():
                raise Refusal("too-slow", "the client has left")

        def pause() -> None:
            nonlocal turn_began
            require_wanted()
            if time.monotonic() - turn_began > _TURN_SECONDS:
                asyncio.run_coroutine_threadsafe(self._give_way(), loop).result()
                turn_began = time.monotonic()
                require_wanted()

        deadline = Deadline(pause, hold)
        self._held += 1
        try:
            await self._turn.acquire()
            try:
                if hung_up.done():  # a server that is stopping still answers what takes one step
                    require_wanted()
                if not threaded:
                    await asyncio.sleep(0)  # plain lookups that have arrived go first
                    return work(Deadline(require_wanted))
                turn_began = time.monotonic()
                return await loop.run_in_executor(self._threads, work, deadline)
            finally:
                if self._turn.locked():  # a forced stop may have cancelled `_give_way`
                    self._turn.release()
        finally:
            self._held -= 1
            hung_up.cancel()

    async def _give_way(self) -> None:
        self._turn.release()
        await self._turn.acquire()


async def _hang_up(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
