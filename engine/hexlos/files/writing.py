"""Replacing a file in one step, and the refusals that come before."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from hexlos.errors import FileError, reason
from hexlos.files.inputs import refuse_input
from hexlos.files.scratch import LOCK, scratch_folder


def refuse_existing(path: Path) -> None:
    """A CSV file or a raster that is there may be somebody's map."""
    if os.path.lexists(path):
        raise FileError(f"{path} is there already; use `force` to replace it")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Where to write a file that takes the place of `path`, or of its link's target, once whole."""
    try:
        # A folder, because GDAL may put a second file beside the first.
        with scratch_folder(writable_target(path).parent) as folder:
            yield folder / path.name
            for written in [file for file in folder.iterdir() if file.name != LOCK]:
                with written.open("r+b") as file:
                    sync(file)
                move_into_place(written, Path(os.path.realpath(path.with_name(written.name))))
    except OSError as error:
        raise FileError(f"{path} cannot be written: {reason(error)}") from error


def writable_target(path: str | os.PathLike[str]) -> Path:
    """`path` with its links followed. Raises OSError unless a plain file can stand there."""
    refuse_input(Path(path))
    target = Path(os.path.realpath(path))
    if not target.parent.is_dir():
        raise OSError(f"there is no folder {target.parent}")
    if os.path.lexists(target) and not target.is_file():
        raise OSError("it is a folder or a device, not a plain file")
    return target


def sync(file: IO[bytes]) -> None:
    """Returns once what was written is on the disk."""
    file.flush()
    os.fsync(file.fileno())
    if sys.platform == "darwin":  # where fsync leaves the data in the drive's cache
        import fcntl

        with suppress(OSError):  # network disks refuse this
            fcntl.fcntl(file, fcntl.F_FULLFSYNC)


def move_into_place(written: Path, target: Path) -> None:
    """Replaces `target` in one step that outlasts a power cut, and keeps its permissions."""
    with suppress(OSError):  # a new target, or a disk with no permissions
        shutil.copymode(target, written)
    written.replace(target)
    with suppress(OSError):  # Windows cannot sync a folder, and has no need to
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
