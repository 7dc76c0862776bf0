"""The folder beside a target in which its next version is made, and the swap that ends a build."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from hexlos.errors import FileError
from hexlos.store import is_hexlos_file

SUFFIX = ".hexlos-work"


@dataclass(frozen=True)
class Workspace:
    name: str
    """The target as the user wrote it."""
    target: Path

    @property
    def folder(self) -> Path:
        return self.target.with_name(self.target.name + SUFFIX)

    @property
    def sweeps(self) -> Path:
        return self.folder / "sweeps"

    @property
    def draft(self) -> Path:
        return self.folder / "draft"

    @property
    def finished(self) -> Path:
        """Exists only between the draft's sync and its taking the target's place."""
        return self.folder / "finished.h5"

    def publish(self) -> None:
        """Puts the finished file in the target's place, in one step."""
        self.sweeps.unlink(missing_ok=True)
        with suppress(OSError):  # a new target, or a disk with no permissions
            self.finished.chmod(self.target.stat().st_mode & 0o777)
        try:
            self.finished.replace(self.target)
        except PermissionError as error:
            raise FileError(
                f"cannot replace {self.name}, perhaps because a program has it open. The new file "
                f"is {self.finished}; close that program and run this again to move it into place"
            ) from error
        with suppress(OSError):  # Windows cannot sync a folder, and has no need to
            folder = os.open(self.target.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)


@contextmanager
def workspace(path: str | os.PathLike[str], *, force: bool = False) -> Iterator[Workspace]:
    """Holds the right to replace `path`. Afterwards only what a rerun can use is left."""
    name = os.fspath(path)
    try:
        space = Workspace(name, Path(os.path.realpath(path)))
        _require_replaceable(space, force)
        lock = _lock(space)
    except (OSError, ValueError) as error:
        raise _cannot_write(name, error) from error
    try:
        yield space
    except OSError as error:
        raise _cannot_write(name, error) from error
    finally:
        with suppress(OSError):
            space.draft.unlink(missing_ok=True)
        with suppress(OSError):
            if not space.sweeps.stat().st_size:
                space.sweeps.unlink()
        if sys.platform == "win32":
            lock.close()  # an open file cannot be deleted there
        with lock, suppress(OSError):
            (space.folder / "lock").unlink()
            space.folder.rmdir()


def _cannot_write(name: str, error: Exception) -> FileError:
    return FileError(f"cannot write {name}: {getattr(error, 'strerror', None) or error}")


def _require_replaceable(space: Workspace, force: bool) -> None:
    target = space.target
    if not target.parent.is_dir():
        raise FileError(f"cannot write {space.name}: there is no folder {target.parent}")
    if not target.exists():
        return
    if not target.is_file():
        raise FileError(f"cannot write {space.name}: it is a folder or a device; name a file")
    if not force and target.stat().st_size and not is_hexlos_file(target):
        raise FileError(
            f"{space.name} exists and is not a hexlos file; choose another name, or replace it "
            "with --force (force=True in Python)"
        )


def _lock(space: Workspace) -> BinaryIO:
    """The system drops the lock when its process dies, so a killed build never blocks the next."""
    path = space.folder / "lock"
    while True:
        space.folder.mkdir(exist_ok=True)
        with suppress(FileNotFoundError):  # a build that was just ending has tidied it away
            file = path.open("ab")
            try:
                if not _try_lock(file):
                    raise FileError(f"another build is writing {space.name}; wait for it to end")
                if os.path.samestat(os.fstat(file.fileno()), path.stat()):
                    return file
            except BaseException:
                file.close()
                raise
            file.close()


def _try_lock(file: BinaryIO) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return error.errno in (errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOSYS)  # a disk without locks
    return True
