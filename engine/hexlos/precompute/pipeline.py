"""One run of a plan: sweep the batches that are missing, and join them into the matrix."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hexlos.kernel.interrupts import interruptible
from hexlos.matrix import Matrix, Words
from hexlos.precompute.batch import BatchSweeper
from hexlos.precompute.cluster import sweep_remotely
from hexlos.precompute.estimating import require_disk, require_memory
from hexlos.precompute.joining import Joiner
from hexlos.precompute.journal import Journal
from hexlos.precompute.plan import Plan
from hexlos.precompute.threads import in_threads
from hexlos.precompute.workspace import Workspace
from hexlos.store import StoredFile

Progress = Callable[[int, int], object]

SWEEP_STEPS, JOIN_STEPS = 7, 1
"""Progress for each tier in the two passes, about as their times compare."""


@dataclass
class Run:
    """The passes yield their steps, so that an error from `progress` is never the disk's."""

    plan: Plan
    threads: int
    executor: Any = None
    progress: Progress | None = None
    old: StoredFile | None = None
    opened: int = 0
    """Afterwards: the ordered pairs that are clear and were not in `old`, a hex with itself too."""
    clear: int = 0
    """Afterwards: the ordered pairs of different hexes that are clear."""

    def in_memory(self) -> Matrix:
        at_once = self.plan.is_brief and self.executor is None and self.progress is None
        plan = replace(self.plan, least_batches=1) if at_once else self.plan
        journal, words = Journal(plan, None), [Matrix.SHARED]
        joiner = Joiner(plan, journal)
        if at_once:  # threads and warming up would take most of the time
            with interruptible():
                journal.add(BatchSweeper(plan).sweep(0))
                words.append(joiner.deliver(joiner.join(plan.batches)))
        else:
            require_memory(plan)
            self._follow(self._passes(journal, joiner, words.append))
        return Matrix(plan.tiling, *joiner.finish(), np.concatenate(words))

    def to_file(self, space: Workspace) -> None:
        """Leaves the whole new file in `space`, ready to be published."""
        self._follow(self._write(space))

    def _follow(self, work: Generator[int, None, None]) -> None:
        done, total = 0, (SWEEP_STEPS + JOIN_STEPS) * self.plan.tier_count
        with closing(work):
            for steps in work:
                done += steps
                if self.progress is not None:
                    self.progress(done, total)

    def _write(self, space: Workspace) -> Generator[int, None, None]:
        with space.writing(self.plan.contents) as writer, Journal(self.plan, space) as journal:
            require_disk(self.plan, space, journal.bytes)
            joiner = Joiner(self.plan, journal, self.old)
            yield from self._passes(journal, joiner, writer.append)
            tiers, exposure = joiner.finish()
            if self.old:  # or the new file may have another's blocks, under a true checksum
                self.old.require_unchanged()
            writer.finish(tiers, exposure)
        self.opened, self.clear = joiner.opened, int(exposure.sum(dtype=np.int64))

    def _passes(
        self, journal: Journal, joiner: Joiner, append: Callable[[Words], None]
    ) -> Generator[int, None, None]:
        yield from self._sweep(journal)
        joiner.warm_up()
        bands = joiner.bands()
        # Few disks keep up with more than four, and each thread holds a band in memory.
        joined = (
            in_threads(joiner.join, bands, min(self.threads, 4))
            if self.threads > 1
            else (joiner.join(band) for band in bands)
        )
        with closing(joined):
            for band in joined:
                append(joiner.deliver(band))
                yield JOIN_STEPS * len(band.records)

    def _sweep(self, journal: Journal) -> Iterator[int]:
        plan, threads = self.plan, self.threads
        missing = [batch for batch in plan.batches if batch not in journal]
        if self.executor is not None:
            results = sweep_remotely(plan, missing, self.executor, threads)
        else:
            sweeper = BatchSweeper.warmed_up(plan)
            # With one thread nothing runs ahead, so this thread's work never overlaps the worker's.
            results = in_threads(sweeper.sweep, missing, threads, sweeper.stop, 2 * (threads - 1))
        yield SWEEP_STEPS * sum(len(plan.tiers_of(b)) for b in plan.batches if b in journal)
        with closing(results):
            for swept in results:
                journal.add(swept)
                yield SWEEP_STEPS * len(plan.tiers_of(swept.batch))
