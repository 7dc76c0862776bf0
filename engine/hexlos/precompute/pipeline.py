"""One run of a plan: sweep the batches that are missing, join them, and publish the result."""

from collections.abc import Callable, Generator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from hexlos.errors import FileError
from hexlos.kernel.interrupts import interruptible
from hexlos.kernel.sweeper import Sweeper
from hexlos.matrix import Matrix, Words
from hexlos.precompute.batch import Swept, make_sweeper, sweep_batch
from hexlos.precompute.cluster import sweep_remotely
from hexlos.precompute.estimating import require_disk, require_memory
from hexlos.precompute.joining import Joiner
from hexlos.precompute.journal import Journal
from hexlos.precompute.plan import Plan
from hexlos.precompute.threads import in_threads
from hexlos.precompute.workspace import Workspace
from hexlos.store import StoredFile
from hexlos.store.writer import FileWriter

Progress = Callable[[int, int], object]

SWEEP_STEPS, JOIN_STEPS = 7, 1
"""Progress for each tier in the two passes, about as their times compare."""


@dataclass
class Run:
    plan: Plan
    threads: int
    executor: Any = None
    progress: Progress | None = None
    old: StoredFile | None = None
    opened: int = 0
    """Afterwards: the ordered pairs that are clear and were not in `old`, a hex with itself too."""
    clear: int = 0
    """Afterwards: the ordered pairs of different hexes that are clear."""
    _done: int = 0
    _from_progress: OSError | None = None
    """The caller's own error, which must not pass for the disk's."""

    def in_memory(self) -> Matrix:
        plan, words = self.plan, [Matrix.SHARED]
        if plan.is_brief and self.executor is self.progress is None:
            joiner = _all_at_once(replace(plan, least_batches=1), words.append)
        else:
            require_memory(plan)
            journal = Journal(plan, None)
            self._sweep(journal)
            joiner = self._join(journal, words.append)
        return Matrix(plan.tiling, *joiner.finish(), np.concatenate(words))

    def to_file(self, space: Workspace) -> None:
        """Leaves the whole new file at `space.finished`."""
        try:
            for stale in (space.changes, space.finished, space.draft):
                stale.unlink(missing_ok=True)
            if self.plan.has_matrix:
                self._write_matrix(space)
            else:
                with closing(FileWriter(space.draft, self.plan.contents)) as writer:
                    writer.finish_without_matrix()
            space.lock.require_held()
            space.draft.replace(space.finished)
        except OSError as error:
            if error is self._from_progress:
                raise
            raise space.cannot_write(error) from error

    def _write_matrix(self, space: Workspace) -> None:
        journal = Journal(self.plan, space)
        require_disk(self.plan, space, journal.bytes)
        try:
            self._sweep(journal)
            space.lock.require_held()
            with closing(FileWriter(space.draft, self.plan.contents)) as writer:
                joiner = self._join(journal, writer.append)
                tiers, exposure = joiner.finish()
                writer.finish(tiers, exposure)
        except BaseException as error:
            if not isinstance(error, OSError) or error is self._from_progress:
                with suppress(OSError, FileError):
                    journal.save()
            raise
        self.opened, self.clear = joiner.opened, int(exposure.sum(dtype=np.int64))

    def _advance(self, steps: int) -> None:
        self._done += steps
        if self.progress is None:
            return
        try:
            self.progress(self._done, (SWEEP_STEPS + JOIN_STEPS) * self.plan.tier_count)
        except OSError as error:
            self._from_progress = error
            raise

    def _sweep(self, journal: Journal) -> None:
        plan = self.plan

        def steps(batch: int) -> int:
            return SWEEP_STEPS * len(plan.tiers(range(batch, batch + 1)))

        missing = [batch for batch in plan.batches if batch not in journal]
        results = self._sweeps(missing)
        self._advance(sum(steps(batch) for batch in plan.batches if batch in journal))
        with closing(results):
            for swept in results:
                journal.add(swept)
                self._advance(steps(swept.batch))

    def _sweeps(self, batches: list[int]) -> Generator[Swept, None, None]:
        if self.executor is not None:
            return sweep_remotely(self.plan, batches, self.executor, self.threads)
        sweeper = make_sweeper(self.plan)
        work = partial(sweep_batch, self.plan, sweeper)
        # With one thread nothing runs ahead, so this thread's work never overlaps the worker's.
        return in_threads(work, batches, self.threads, sweeper.stop, ahead=2 * (self.threads - 1))

    def _join(self, journal: Journal, append: Callable[[Words], None]) -> Joiner:
        joiner = Joiner(self.plan, journal, self.old)
        joiner.warm_up()
        # Few disks keep up with more, and each one holds a band in memory.
        joiners = min(self.threads, 4)
        bands = joiner.bands()
        results = (
            (joiner.join(band) for band in bands)
            if self.threads == 1
            else in_threads(joiner.join, bands, joiners)
        )
        with closing(results):
            for band in results:
                append(joiner.deliver(band))
                self._advance(JOIN_STEPS * len(band.records))
        return joiner


def _all_at_once(plan: Plan, append: Callable[[Words], None]) -> Joiner:
    """A plan of one batch, with no threads and no warming up: those would take most of the time."""
    journal, contents = Journal(plan, None), plan.contents
    with interruptible():
        journal.add(sweep_batch(plan, Sweeper(contents.hexmap, contents.rules, contents.table), 0))
        joiner = Joiner(plan, journal)
        append(joiner.deliver(joiner.join(plan.batches)))
    return joiner
