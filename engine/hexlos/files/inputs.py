"""Keeps track of the files that a job reads, so that it never writes over one of them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from hexlos.errors import FileError

Stamp = tuple[int, int, int] | None

_records: ContextVar[tuple[set[Path], ...]] = ContextVar("inputs", default=())


@contextmanager
def recording_inputs() -> Iterator[set[Path]]:
    """Collects every file given to `note_input`. Until this ends, none of them can be replaced."""
    inputs: set[Path] = set()
    token = _records.set((*_records.get(), inputs))
    try:
        yield inputs
    finally:
        _records.reset(token)


def note_input(*paths: str | os.PathLike[str]) -> None:
    """Whatever reads a user's file calls this."""
    for inputs in _records.get():
        inputs.update(Path(path).absolute() for path in paths)


def stamp_of(path: Path) -> Stamp:
    """Differs once the file has been written. None if it is not there."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def refuse_input(target: Path, *inputs: str | os.PathLike[str] | None) -> None:
    """Raises FileError if `target` is one of `inputs` or a recorded input, under any name."""
    for source in set(filter(None, inputs)).union(*_records.get()):
        with suppress(OSError, ValueError):  # a file that is not there is nobody's input
            if target.samefile(source):
                raise FileError(f"{target} is a file that is being read; choose another name")
