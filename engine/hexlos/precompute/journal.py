"""Holds swept batches until they are joined: in memory at first, then on disk, to resume from."""

import struct
import time
import zlib
from collections.abc import Iterable
from contextlib import nullcontext, suppress
from typing import IO, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hexlos.errors import FileError
from hexlos.grid import Ints
from hexlos.kernel.upward import NUMBER, TARGET
from hexlos.matrix import Words
from hexlos.precompute.batch import Swept
from hexlos.precompute.plan import Plan
from hexlos.precompute.workspace import Workspace
from hexlos.version import VERSION

SECONDS_IN_MEMORY = 2.0
"""A build this short is not worth resuming, and is spared the disk."""
BYTES_IN_MEMORY = 1 << 28

_RECORD = struct.Struct("<IIII")  # batch, pairs, words, checksum
_PAIR_BYTES, _WORD_BYTES = 12, 8


class _Entry(NamedTuple):
    """Where a batch is, and where in it each batch of targets begins."""

    first_target: int
    pair_starts: Ints
    word_starts: Ints
    place: Swept | int
    """In memory, or the offset of its pairs in the file."""


class Slice(NamedTuple):
    entry: _Entry
    pairs: range
    words: range


class Journal:
    """One thread adds batches; once they are all in, any number may read."""

    def __init__(self, plan: Plan, space: Workspace | None) -> None:
        self._plan, self._space = plan, space
        self._entries: dict[int, _Entry] = {}
        self._held: list[Swept] = []
        self._started = time.monotonic()
        self.bytes = self._end = 0
        """The size of all batches, and of the file."""
        if space is not None and space.sweeps.exists():
            self._recover(space.sweeps.stat().st_size)

    @property
    def _heading(self) -> bytes:
        plan = self._plan
        edits = "" if plan.edits is None else np.ravel(plan.edits.edited).tolist()
        identity = f"{VERSION} {plan.contents.fingerprint.hex()} {plan.batch_size} {edits}"
        return f"hexlos sweeps {identity}\n".encode()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        """Keeps the batches of a build that is stopped, unless it was the disk that stopped it."""
        if error is not None and not isinstance(error, OSError):
            with suppress(OSError, FileError):
                self._save()

    def __contains__(self, batch: int) -> bool:
        return batch in self._entries

    def add(self, swept: Swept) -> None:
        self._enter(swept, swept)
        self._held.append(swept)
        long_build = time.monotonic() - self._started > SECONDS_IN_MEMORY
        if long_build or self.bytes > BYTES_IN_MEMORY:
            self._save()

    def _save(self) -> None:
        """Moves every batch to the file, if there is one."""
        if self._space is None or not self._held:
            return
        with self._open("r+b" if self._end else "wb") as file:
            self._end = file.seek(self._end) or file.write(self._heading)
            while self._held:
                swept = self._held[-1]
                counts = swept.batch, len(swept.pairs), len(swept.words)
                start = self._end + file.write(_RECORD.pack(*counts, _checksum(swept)))
                end = start + file.write(swept.pairs.data) + file.write(swept.words.data)
                file.flush()
                self._entries[swept.batch] = self._entries[swept.batch]._replace(place=start)
                self._end = end
                self._held.pop()

    def bytes_by_batch(self) -> Ints:
        """What each batch of rows draws on, as observers and as targets."""
        sizes = np.zeros(len(self._plan.batches), np.int64)
        for batch, (first, pair_starts, word_starts, _) in self._entries.items():
            parts = np.diff(pair_starts * _PAIR_BYTES + word_starts * _WORD_BYTES)
            sizes[first : first + len(parts)] += parts
            sizes[batch] += parts.sum()
        return sizes

    def slices(self, observers: Iterable[int], targets: range) -> list[Slice]:
        """Where the upward blocks from some batches to a run of batches are."""
        slices = []
        for entry in map(self._entries.__getitem__, observers):
            known = len(entry.pair_starts) - 1
            start = min(max(targets.start - entry.first_target, 0), known)
            stop = min(max(targets.stop - entry.first_target, 0), known)
            pairs = range(entry.pair_starts.item(start), entry.pair_starts.item(stop))
            if pairs:
                words = range(entry.word_starts.item(start), entry.word_starts.item(stop))
                slices.append(Slice(entry, pairs, words))
        return slices

    def read(self, slices: list[Slice], to_pairs: NDArray[np.int32], to_words: Words) -> None:
        """Copies them, one after another."""
        # Read, not mapped: mapped pages would count as this process's memory.
        opened: Any = self._open("rb") if self._end else nullcontext()
        with opened as file:
            for entry, pairs, words in slices:
                if isinstance(entry.place, Swept):
                    to_pairs[: len(pairs)] = entry.place.pairs[pairs.start : pairs.stop]
                    to_words[: len(words)] = entry.place.words[words.start : words.stop]
                else:
                    file.seek(entry.place + pairs.start * _PAIR_BYTES)
                    _fill(file, to_pairs[: len(pairs)])
                    first_word = entry.place + entry.pair_starts.item(-1) * _PAIR_BYTES
                    file.seek(first_word + words.start * _WORD_BYTES)
                    _fill(file, to_words[: len(words)])
                to_pairs, to_words = to_pairs[len(pairs) :], to_words[len(words) :]

    def _open(self, mode: str) -> IO[bytes]:
        assert self._space is not None
        self._space.require_held()  # or the file may be another build's
        return self._space.sweeps.open(mode)

    def _enter(self, swept: Swept, place: Swept | int) -> None:
        targets = swept.pairs[:, TARGET] // self._plan.batch_size
        first, last = (targets.item(0), targets.item(-1)) if len(targets) else (0, -1)
        pair_starts = targets.searchsorted(np.arange(first, last + 2, dtype=np.int32))
        sizes = np.maximum(swept.pairs[:, NUMBER], 0)
        words_before = np.concatenate([[0], sizes.cumsum(dtype=np.int64)])
        self._entries[swept.batch] = _Entry(first, pair_starts, words_before[pair_starts], place)
        self.bytes += swept.pairs.nbytes + swept.words.nbytes

    def _recover(self, size: int) -> None:
        """Takes in the whole records of an earlier run of this very build, and drops the rest."""
        with self._open("r+b") as file:
            if file.read(len(self._heading)) == self._heading:
                self._end = file.tell()
            while self._end and len(record := file.read(_RECORD.size)) == _RECORD.size:
                batch, pairs, words, checksum = _RECORD.unpack(record)
                start = file.tell()
                if start + pairs * _PAIR_BYTES + words * _WORD_BYTES > size or batch in self:
                    break
                swept = Swept(batch, np.empty((pairs, 3), np.int32), np.empty(words, np.uint64))
                _fill(file, swept.pairs)
                _fill(file, swept.words)
                if _checksum(swept) != checksum:
                    break
                self._enter(swept, start)
                self._end = file.tell()
            file.truncate(self._end)


def _checksum(swept: Swept) -> int:
    counts = zlib.crc32(_RECORD.pack(swept.batch, len(swept.pairs), len(swept.words), 0))
    return zlib.crc32(swept.words.data, zlib.crc32(swept.pairs.data, counts))


def _fill(file: Any, array: NDArray[Any]) -> None:
    if array.size and file.readinto(array.data) != array.nbytes:
        raise OSError("a working file was cut short while the build ran")
