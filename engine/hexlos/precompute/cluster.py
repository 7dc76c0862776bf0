"""Sweeps on other processes or machines: a Dask cluster, or any standard executor.

The cluster needs hexlos, and nothing else: no shared disk. Joining and writing stay here.
"""

import logging
import math
import os
import pickle
import sys
import threading
import time
import uuid
import zlib
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, wait
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from hexlos.errors import BuildError, needing_packages
from hexlos.precompute.batch import BatchSweeper, Swept
from hexlos.precompute.plan import Plan
from hexlos.precompute.threads import POLL_SECONDS
from hexlos.version import VERSION

CONNECT_SECONDS = 10
SECONDS_WITHOUT_WORKERS = 120
"""How long a cluster that has lost every worker gets to bring one back."""
_MOST_IN_FLIGHT = 64
"""Bounds the client's memory, however large the cluster."""
_PLANS_KEPT = 2

_prepared: dict[str, BatchSweeper] = {}
"""On a worker: the latest builds that it has been sent."""
_preparing: dict[int, threading.Lock] = {}
"""By process, since a fork can copy a lock that is held."""


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """A Dask client for the scheduler at `address`, which has at least one worker."""
    with needing_packages("Building on a cluster", "cluster"):
        import distributed
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, OverflowError) as error:
        raise BuildError(
            f"cannot reach a Dask scheduler at {address} ({error}). Start one with `dask scheduler`"
        ) from error
    # Dask logs tracebacks for a lost scheduler, which would bury the command's own message.
    logging.disable(max(before := logging.root.manager.disable, logging.ERROR))
    try:
        with client:
            try:
                client.wait_for_workers(1, timeout=CONNECT_SECONDS)
            except TimeoutError:
                fix = f"Start one with `dask worker {address}`"
                raise BuildError(f"the scheduler at {address} has no workers. {fix}") from None
            yield client
    finally:
        logging.disable(before)


class _NeedsMap(NamedTuple):
    """A worker's answer to a batch of a build that it has not seen."""

    address: str | None
    """The worker's own, on Dask."""


class _Pool:
    """A standard executor. Its workers cannot be counted or addressed."""

    def __init__(self, executor: Executor, key: str, parcel: Any, workers: int) -> None:
        self._executor, self._parcel, self._workers = executor, parcel, workers
        self._sweep = partial(_sweep, VERSION, key)

    def workers(self) -> int:
        return self._workers

    def submit(self, batch: int, asker: _NeedsMap | None) -> Future[Swept | _NeedsMap]:
        return self._executor.submit(self._sweep, batch, asker and self._parcel)


class _DaskPool(_Pool):
    """Only a worker's first batches depend on the map, since Dask drops copies that lie idle."""

    def __init__(self, client: Any, executor: Executor, key: str, parcel: bytes) -> None:
        # As a task's result, the map leaves the client once, and outlives any worker.
        super().__init__(executor, key, client.submit(bytes, parcel, key=f"hexlos-map-{key}"), 0)
        self._client, self._last_seen = client, math.inf

    def workers(self) -> int:
        if self._client.status != "running":
            raise ConnectionError("the scheduler is gone")
        threads: int = sum(self._client.nthreads().values())
        if threads:
            self._last_seen = time.monotonic()
        elif time.monotonic() - self._last_seen > SECONDS_WITHOUT_WORKERS:
            raise ConnectionError("every worker is gone")
        return threads

    def submit(self, batch: int, asker: _NeedsMap | None) -> Future[Swept | _NeedsMap]:
        if asker is None:
            return super().submit(batch, None)
        there = self._client.get_executor(
            pure=False, workers=[asker.address], allow_other_workers=True
        )
        return there.submit(self._sweep, batch, self._parcel)  # type: ignore[no-any-return]


def sweep_remotely(
    plan: Plan, batches: Iterable[int], executor: Any, threads: int
) -> Generator[Swept, None, None]:
    """Swept batches, in any order. `threads` stands in where the workers cannot be counted."""
    key = uuid.uuid4().hex
    pool = _pool_for(executor, key, zlib.compress(pickle.dumps(plan), 1), threads)
    # A batch goes without the map, and again with it if its worker has none yet.
    waiting: deque[tuple[int, _NeedsMap | None]] = deque((batch, None) for batch in batches)
    running: dict[Future[Swept | _NeedsMap], int] = {}
    try:
        while waiting or running:
            with _failures_as_build_errors():
                room = min(2 * pool.workers() + 2, _MOST_IN_FLIGHT)
                while waiting and len(running) < room:
                    batch, asker = waiting.popleft()
                    running[pool.submit(batch, asker)] = batch
                done = wait(running, POLL_SECONDS, FIRST_COMPLETED).done
                results = [(running.pop(future), future.result()) for future in done]
            for batch, result in results:
                if isinstance(result, _NeedsMap):
                    waiting.appendleft((batch, result))
                else:
                    yield result
    finally:
        for future in running:
            future.cancel()


def _pool_for(executor: Any, key: str, parcel: bytes, threads: int) -> _Pool:
    client = getattr(executor, "_client", executor)  # Dask's executor wraps its client
    if hasattr(client, "get_executor"):
        with _failures_as_build_errors():
            executor = client.get_executor(pure=False) if client is executor else executor
            return _DaskPool(client, executor, key, parcel)
    if not isinstance(executor, Executor):
        raise BuildError(f"executor is {executor!r:.40}; give an Executor or a Dask client")
    return _Pool(executor, key, parcel, threads)


@contextmanager
def _failures_as_build_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # an executor may raise anything of its own
        cause = f"{type(error).__name__}: {error}".splitlines()[0][:200].removesuffix(": ")
        if isinstance(error, CancelledError):
            cause = "the scheduler is gone, or their work was cancelled"
        raise BuildError(
            f"the workers could not finish ({cause}). Check that they are up and have this "
            "hexlos installed, then run the build again: it will resume"
        ) from error


def _sweep(version: str, key: str, batch: int, parcel: bytes | None) -> Swept | _NeedsMap:
    """Runs on a worker."""
    if version != VERSION:
        raise BuildError(f"a worker has hexlos {VERSION}, and the client {version}")
    with _preparing.setdefault(os.getpid(), threading.Lock()):
        if key not in _prepared:
            if parcel is None:
                return _NeedsMap(_dask_address())
            while len(_prepared) >= _PLANS_KEPT:
                del _prepared[next(iter(_prepared))]
            _prepared[key] = BatchSweeper.warmed_up(pickle.loads(zlib.decompress(parcel)))
        sweeper = _prepared[key]
    return sweeper.sweep(batch)


def _dask_address() -> str | None:
    try:
        return str(sys.modules["distributed"].get_worker().address)
    except (KeyError, ValueError):  # this is another executor's worker
        return None
