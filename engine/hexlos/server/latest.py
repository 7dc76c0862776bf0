"""Follows a file through rebuilds."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from hexlos.errors import FileError
from hexlos.files.inputs import stamp_of
from hexlos.lookup import LineOfSight
from hexlos.protocol.deadline import Deadline
from hexlos.store import StoredFile


class Build(NamedTuple):
    los: LineOfSight
    checksum: str
    """Unlike the fingerprint, it also changes with what is only shown, such as terrain names."""
    in_full: Callable[[Deadline], LineOfSight] | None = None
    """Builds the matrix that `los` lacks, for questions about every pair."""


class LatestBuild:
    """The newest whole file at a path. Queries under way keep the one that they started with."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = Path(path)
        self._stamp = stamp_of(self._path)
        self._build = _open_whole(self._path)

    def get(self) -> Build:
        if (stamp := stamp_of(self._path)) not in (None, self._stamp):
            self._stamp = stamp
            # The old file goes on answering. If it is mapped and was overwritten, it refuses.
            with suppress(FileError):
                self._build = _open_whole(self._path)
        return self._build


def _open_whole(path: Path) -> Build:
    file = StoredFile(path)
    los = LineOfSight(file)
    _ = los.map  # read now, so that a damaged map is refused before it replaces a good one
    return Build(los, file.header.checksum.hex())
