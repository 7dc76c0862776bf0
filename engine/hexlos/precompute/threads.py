"""Runs jobs on this machine's threads, with few results waiting at any time."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

POLL_SECONDS = 0.2
"""Waits are this short, because on Windows Ctrl-C cannot interrupt one."""


def in_threads(
    work: Callable[[Job], Result],
    jobs: Iterable[Job],
    threads: int,
    stop: Callable[[], None] | None = None,
    ahead: int = 1,
) -> Generator[Result, None, None]:
    """Results in order. Closing the generator calls `stop`, which should hurry running jobs.

    `ahead` is how many jobs may be under way or waiting beyond one for each thread.
    """
    jobs = iter(jobs)
    pool = ThreadPoolExecutor(threads, thread_name_prefix="hexlos")
    pending: deque[Future[Result]] = deque()
    try:
        while True:
            room = threads + ahead - len(pending)
            pending.extend(pool.submit(work, job) for job in islice(jobs, room))
            if not pending:
                return
            if wait([pending[0]], POLL_SECONDS).done:
                yield pending.popleft().result()
    finally:
        if stop is not None and pending:
            stop()
        pool.shutdown(cancel_futures=True)
