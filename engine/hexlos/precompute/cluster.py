"""Sweeps on other processes or machines: a Dask cluster, or any standard executor.

Workers need hexlos, and nothing else: no shared disk. Joining and writing stay with the client.
"""

import os
import pickle
import threading
import uuid
import zlib
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, wait
from contextlib import contextmanager
from typing import Any

import hexlos
from hexlos.errors import BuildError, MissingExtra
from hexlos.kernel.sweeper import Sweeper
from hexlos.precompute.batch import Swept, make_sweeper, sweep_batch
from hexlos.precompute.plan import Plan
from hexlos.precompute.running import POLL_SECONDS

CONNECT_SECONDS = 10
_MOST_IN_FLIGHT = 64
"""Bounds the client's memory, however large the cluster."""
_PLANS_KEPT = 2

_prepared: dict[str, tuple[Plan, Sweeper]] = {}
"""On a worker: the latest builds that it has been sent."""
_preparing: dict[int, threading.Lock] = {}
"""By process, since a fork can copy a lock that is held."""


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """A Dask client for the scheduler at `address`, which has at least one worker."""
    try:
        import distributed
    except ImportError:
        raise MissingExtra.named("cluster", "Building on a cluster") from None
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise BuildError(
            f"cannot reach a Dask scheduler at {address} ({error}). Start one with `dask scheduler`"
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise BuildError(
                f"the scheduler at {address} has no workers. Start one with `dask worker {address}`"
            ) from None
        yield client


def sweep_remotely(
    plan: Plan, batches: Iterable[int], executor: Any, threads: int
) -> Generator[Swept, None, None]:
    """Swept batches, in any order. `threads` stands in where the workers cannot be counted."""
    key = uuid.uuid4().hex
    parcel: Any = zlib.compress(pickle.dumps(plan), 1)
    client = getattr(executor, "_client", executor)  # Dask's executor wraps its client
    on_dask = hasattr(client, "get_executor")
    if on_dask:
        # As a task's result, the map is copied to each worker once, and outlives any of them.
        parcel = client.submit(bytes, parcel, key=f"hexlos-map-{key}")
        executor = client.get_executor(pure=False) if client is executor else executor
    if not isinstance(executor, Executor):
        raise BuildError(f"executor is {executor!r:.40}; give an Executor or a Dask client")

    # Elsewhere, a batch goes without the map, and again with it if its worker has none yet.
    waiting = deque((batch, parcel if on_dask else None) for batch in batches)
    running: dict[Future[Swept | None], int] = {}
    try:
        while waiting or running:
            with _failures_as_build_errors():
                if on_dask and client.status != "running":
                    raise ConnectionError("the scheduler is gone")
                workers = sum(client.nthreads().values()) if on_dask else threads
                while waiting and len(running) < min(2 * workers + 2, _MOST_IN_FLIGHT):
                    batch, sent = waiting.popleft()
                    running[executor.submit(_sweep, hexlos.__version__, key, sent, batch)] = batch
                done = wait(running, POLL_SECONDS, FIRST_COMPLETED).done
                results = [(running.pop(future), future.result()) for future in done]
            for batch, swept in results:
                if swept is None:
                    waiting.appendleft((batch, parcel))
                else:
                    yield swept
    finally:
        for future in running:
            future.cancel()


@contextmanager
def _failures_as_build_errors() -> Iterator[None]:
    try:
        yield
    except (Exception, CancelledError) as error:  # an executor may raise anything of its own
        raise BuildError(
            f"the workers could not finish ({type(error).__name__}: {error}). Check that they are "
            "up and have this hexlos installed, then run the build again: it will resume"
        ) from error


def _sweep(version: str, key: str, parcel: bytes | None, batch: int) -> Swept | None:
    """Runs on a worker. Gives None if it needs the map."""
    if version != hexlos.__version__:
        raise BuildError(f"a worker has hexlos {hexlos.__version__}, and the client {version}")
    with _preparing.setdefault(os.getpid(), threading.Lock()):
        if key not in _prepared:
            if parcel is None:
                return None
            plan = pickle.loads(zlib.decompress(parcel))
            while len(_prepared) >= _PLANS_KEPT:
                del _prepared[next(iter(_prepared))]
            _prepared[key] = plan, make_sweeper(plan)
        plan, sweeper = _prepared[key]
    return sweep_batch(plan, sweeper, batch)
