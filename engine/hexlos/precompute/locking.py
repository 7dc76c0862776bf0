"""One build at a time in a working folder."""

import errno
import os
import sys
import uuid
import weakref
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from hexlos.errors import FileError

_ATTEMPTS = 100
_HELD_BY_ANOTHER = (errno.EAGAIN, errno.EACCES, errno.EDEADLK)

_lock_files: "weakref.WeakSet[BinaryIO]" = weakref.WeakSet()


class FolderLock:
    """The system drops the lock when its process dies, so a killed build never blocks the next.

    Some disks have no locks, and a user can delete the folder. So the holder also leaves a mark,
    which a newcomer removes: the earlier build then stops, and their files never mix.
    """

    def __init__(self, folder: Path, name: str) -> None:
        self._name, self._path = name, folder / "lock"
        self._mark = folder / f"owner-{uuid.uuid4().hex}"
        self._file = self._acquire()
        try:
            self._mark.touch()
            for mark in set(folder.glob("owner-*")) - {self._mark}:
                mark.unlink(missing_ok=True)
        except BaseException:
            self._tidy_away()
            raise

    @property
    def held(self) -> bool:
        return self._mark.exists()

    def require_held(self) -> None:
        if not self.held:
            raise FileError(
                f"cannot write {self._name}: {self._path.parent} was deleted, or another build "
                "took it over. Run one build at a time"
            )

    def release(self) -> None:
        """Also removes the folder, if nothing else is in it."""
        if self.held:
            self._tidy_away()
        self._file.close()

    def _tidy_away(self) -> None:
        if sys.platform == "win32":
            self._file.close()  # an open file cannot be deleted there
        with suppress(OSError):
            self._mark.unlink(missing_ok=True)
            self._path.unlink()
        self._file.close()  # NFS keeps a deleted file in its folder until it is closed
        with suppress(OSError):
            self._path.parent.rmdir()

    def _acquire(self) -> BinaryIO:
        for _ in range(_ATTEMPTS):
            # A build that is just ending can tidy the folder away at any of these steps.
            with suppress(FileNotFoundError, FileExistsError):
                self._path.parent.mkdir(exist_ok=True)
                file = self._path.open("ab", buffering=0)
                _lock_files.add(file)
                try:
                    if not _try_lock(file):
                        raise FileError(
                            f"another build is writing {self._name}; wait for it to end"
                        )
                    if os.path.samestat(os.fstat(file.fileno()), self._path.stat()):
                        return file
                except BaseException:
                    file.close()
                    raise
                file.close()
        raise FileError(f"cannot write {self._name}: {self._path.parent} is in the way; remove it")


def _try_lock(file: BinaryIO) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return error.errno not in _HELD_BY_ANOTHER  # else the disk has no locks
    return True


def _close_inherited_locks() -> None:
    """Or a forked worker that outlived its killed parent would block every later build."""
    for file in list(_lock_files):
        file.close()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_close_inherited_locks)
