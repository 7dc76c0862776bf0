"""One build at a time in a working folder."""

import errno
import uuid
from contextlib import suppress
from pathlib import Path

import filelock

from hexlos.errors import FileError

_ATTEMPTS = 100
_DISK_HAS_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP, errno.EINVAL)


class FolderLock:
    """The system drops the lock when its process dies, so a killed build never blocks the next.

    Some disks have no locks, and a user can delete the folder. So the holder also leaves a mark,
    which a newcomer removes: the earlier build then stops, and their files never mix.
    """

    def __init__(self, folder: Path, name: str) -> None:
        self._name, self._path = name, folder / "lock"
        self._mark = folder / f"owner-{uuid.uuid4().hex}"
        self._lock = filelock.FileLock(self._path, thread_local=False, fallback_to_soft=False)
        self._acquire()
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
        self._lock.release()

    def _tidy_away(self) -> None:
        with suppress(OSError):
            self._mark.unlink(missing_ok=True)
            self._path.unlink()  # Windows refuses, but deletes the file on its release
        self._lock.release()  # NFS keeps a deleted file in its folder until it is closed
        with suppress(OSError):
            self._path.parent.rmdir()

    def _acquire(self) -> None:
        for _ in range(_ATTEMPTS):
            try:
                self._lock.acquire(blocking=False)
                return
            except filelock.Timeout:
                busy = f"another build is writing {self._name}; wait for it to end"
                raise FileError(busy) from None
            except (FileNotFoundError, FileExistsError):
                continue  # a build that was just ending has tidied the folder away
            except OSError as error:
                if error.errno in _DISK_HAS_NO_LOCKS:
                    return
                raise
        raise FileError(f"cannot write {self._name}: {self._path.parent} is in the way; remove it")
