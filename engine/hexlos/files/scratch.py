"""A folder in which to write a file, and the removal of those that killed programs have left."""

import re
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

LOCK = "hexlos.lock"
"""Held for as long as the folder is in use. The system lets go of it if its holder dies."""
_NAME = re.compile(r"hexlos-[0-9a-f]{32}\.partial")
_SECONDS_TO_LOCK = 60


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Not one from tempfile: on Windows, a file would keep that folder's owner-only permissions."""
    with suppress(OSError):  # a folder that can be written to, but not listed
        for other in parent.glob("hexlos-*.partial"):
            _remove_if_abandoned(other)
    folder = parent / f"hexlos-{uuid.uuid4().hex}.partial"
    lock = _lock(folder)
    try:
        folder.mkdir()
        with suppress(OSError):  # on a disk with no locks, nobody can take it for abandoned either
            lock.acquire(blocking=False)
        yield folder
    finally:
        lock.release()
        shutil.rmtree(folder, ignore_errors=True)


def _remove_if_abandoned(folder: Path) -> None:
    with suppress(OSError):  # among them filelock's Timeout, for a folder in use
        if not _NAME.fullmatch(folder.name) or folder.is_symlink():
            return
        begun = any(file.name != LOCK for file in folder.iterdir())
        if begun or time.time() - folder.stat().st_mtime > _SECONDS_TO_LOCK:
            lock = _lock(folder)
            lock.acquire(blocking=False)
            lock.release()
            shutil.rmtree(folder)


def _lock(folder: Path) -> filelock.BaseFileLock:
    return filelock.FileLock(folder / LOCK, fallback_to_soft=False)
