"""The folder beside a target in which its next version is made, by one build at a time."""

import errno
import os
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Self

import filelock

from hexlos.errors import FileError, reason
from hexlos.files.built import is_hexlos_file
from hexlos.files.writing import move_into_place, writable_target
from hexlos.store import Contents, StoredFile
from hexlos.store.writer import FileWriter

_LOCK_ATTEMPTS = 100
_DISK_HAS_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP, errno.EINVAL)


class Workspace:
    """Holds the right to replace a file. Afterwards only what a rerun can use is left.

    The system drops the lock when its process dies, so a killed build never blocks the next.
    Some disks have no locks, and a user can delete the folder. So the holder also leaves a mark,
    which a newcomer removes: the earlier build then stops, and their files never mix.
    """

    def __init__(self, path: str | os.PathLike[str], force: bool = False) -> None:
        self.name, self._force = os.fspath(path), force
        try:
            self.path, self.target = Path(path).absolute(), self._replaceable(path)
            self.folder = folder = self.target.with_name(f"{self.target.name}.hexlos-work")
            self.sweeps, self._draft = folder / "sweeps", folder / "draft"
            self._finished = folder / "finished.h5"
            """Exists only between the draft's sync and its taking the target's place."""
            self.changes = folder / "changes"
            """What an update counted on its way to the finished file."""
            self._mark = folder / f"owner-{uuid.uuid4().hex}"
            self._lock = self._acquire()
            try:
                self._mark.touch()
                for mark in set(folder.glob("owner-*")) - {self._mark}:
                    mark.unlink(missing_ok=True)
            except BaseException:
                self._leave()
                raise
        except (OSError, ValueError) as error:
            why = reason(error)
            raise FileError(f"cannot write {self.name}: {why}. Choose another place") from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            try:
                if self._mark.exists():
                    self._leave()
            finally:
                self._lock.release()

    def require_held(self) -> None:
        if not self._mark.exists():
            raise FileError(
                f"cannot write {self.name}: {self.folder} was deleted, or another build "
                "took it over. Run one build at a time"
            )

    @contextmanager
    def writing(self, contents: Contents) -> Iterator[FileWriter]:
        """Gives the new file's writer. Once that has finished, the file is ready to `publish`."""
        self.require_held()
        try:
            for stale in (self.changes, self._finished, self._draft):
                stale.unlink(missing_ok=True)
            with closing(FileWriter(self._draft, contents)) as writer:
                yield writer
            self.require_held()
            self._draft.replace(self._finished)
        except OSError as error:
            self.require_held()
            resume = f" to resume, or delete {self.folder}" if self._has_sweeps() else ""
            raise FileError(
                f"cannot write {self.name}: {reason(error)}. Mend that and run this again{resume}"
            ) from error

    def has_finished(self, contents: Contents) -> bool:
        """Whether an earlier run left the whole file, so that it only needs renaming."""
        try:
            file = StoredFile(self._finished)
            if not (file.header.has_matrix and file.holds(contents)):
                return False
            file.check_all()
        except FileError:
            return False
        return True

    def publish(self) -> None:
        """Puts the finished file in the target's place, in one step."""
        self.require_held()
        with suppress(OSError):
            self.sweeps.unlink()
        try:
            # A long build gives another file time to appear there.
            move_into_place(self._finished, self._replaceable(self.target))
        except OSError as error:
            raise FileError(
                f"cannot replace {self.name} ({reason(error)}), perhaps because a program has it "
                f"open. The new file is {self._finished}; run this again to move it into place"
            ) from error

    def _acquire(self) -> filelock.BaseFileLock:
        lock = filelock.FileLock(self.folder / "lock", thread_local=False, fallback_to_soft=False)
        for _ in range(_LOCK_ATTEMPTS):
            try:
                lock.acquire(blocking=False)
            except filelock.Timeout:
                busy = f"another build is writing {self.name}; wait for it to end"
                raise FileError(busy) from None
            except (FileNotFoundError, FileExistsError):
                continue  # a build that was just ending has removed the folder
            except OSError as error:
                if error.errno not in _DISK_HAS_NO_LOCKS:
                    raise
            return lock
        raise FileError(f"cannot write {self.name}: {self.folder} is in the way; remove it")

    def _leave(self) -> None:
        """Deletes what no rerun can use, and then the folder, if that was everything."""
        useless = [self._draft]
        useless += [] if self._has_sweeps() else [self.sweeps]
        useless += [] if self._finished.exists() else [self.changes]
        # Windows refuses to delete the lock's file, but does so on its release.
        for path in (*useless, self._mark, Path(self._lock.lock_file)):
            with suppress(OSError):
                path.unlink()
        self._lock.release()  # NFS keeps a deleted file in its folder until it is closed
        with suppress(OSError):
            self.folder.rmdir()

    def _has_sweeps(self) -> bool:
        return self.sweeps.is_file() and self.sweeps.stat().st_size > 0

    def _replaceable(self, path: str | os.PathLike[str]) -> Path:
        """`path` with its links followed, unless that holds somebody else's file."""
        target = writable_target(path)
        is_foreign = target.exists() and target.stat().st_size and not is_hexlos_file(target)
        if is_foreign and not self._force:
            raise FileError(
                f"{self.name} exists and is not a hexlos file; choose another name, or use `force`"
            )
        return target
