"""Follows a file through rebuilds."""

import os
from collections.abc import Callable
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple, Protocol

from hexlos.errors import FileError
from hexlos.lookup import LineOfSight, Sketch
from hexlos.protocol.deadline import Deadline
from hexlos.store import StoredFile

_version = attrgetter("st_ino", "st_size", "st_mtime_ns")


class Build(NamedTuple):
    los: LineOfSight | Sketch
    checksum: str
    """Unlike the fingerprint, it also changes with what is only shown, such as terrain names."""
    in_full: Callable[[Deadline], LineOfSight] | None = None
    """Builds a sketch, for questions about every pair."""


class Source(Protocol):
    """What a server answers from."""

    def get(self) -> Build: ...


class LatestBuild:
    """The newest whole file at a path. Queries under way keep the one that they started with."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = Path(path)
        self._stat = self._file_stat()
        self._build = _open_whole(self._path)
        self._opened = self._stat
        self._fault: str | None = None

    def get(self) -> Build:
        stat = self._file_stat()
        if stat is not None and (self._stat is None or _version(stat) != _version(self._stat)):
            self._stat = stat
            try:
                self._build, self._opened, self._fault = _open_whole(self._path), stat, None
            except FileError as error:
                # After a rename the old file is still mapped, and goes on answering. A file that
                # was written over in place has lost its old bytes.
                if self._opened is None or os.path.samestat(stat, self._opened):
                    self._fault = str(error)
        if self._fault:
            raise FileError(self._fault)
        return self._build

    def _file_stat(self) -> os.stat_result | None:
        try:
            return self._path.stat()
        except (OSError, ValueError):
            return None


def _open_whole(path: Path) -> Build:
    file = StoredFile(path)
    los = LineOfSight(file, file.matrix)
    _ = los.map  # read now, so that a damaged map is refused before it replaces a good one
    return Build(los, file.header.checksum.hex())
