"""The folder beside a target in which its next version is made, and the swap that ends a build."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from hexlos.errors import FileError
from hexlos.precompute.locking import FolderLock
from hexlos.store import StoredFile, is_hexlos_file

SUFFIX = ".hexlos-work"


@dataclass(frozen=True)
class Workspace:
    name: str
    """The target as the user wrote it."""
    path: Path
    """The same, made absolute."""
    target: Path
    """The same, with links followed."""
    folder: Path
    force: bool
    lock: FolderLock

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

    @property
    def changes(self) -> Path:
        """What an update counted on its way to the finished file."""
        return self.folder / "changes"

    def has_finished(self, fingerprint: bytes) -> bool:
        """Whether an earlier run left the whole file, so that it only needs renaming."""
        try:
            file = StoredFile(self.finished)
            if file.header.fingerprint != fingerprint:
                return False
            file.check_all()
        except FileError:
            return False
        return True

    def publish(self) -> None:
        """Puts the finished file in the target's place, in one step."""
        self.lock.require_held()
        with suppress(OSError):
            self.sweeps.unlink()
        with suppress(OSError):  # a new target, or a disk with no permissions
            self.finished.chmod(self.target.stat().st_mode & 0o777)
        try:
            # A long build gives another file time to appear there.
            _require_replaceable(self.name, self.target, self.force)
            self.finished.replace(self.target)
        except OSError as error:
            raise FileError(
                f"cannot replace {self.name} ({_reason(error)}), perhaps because a program has it "
                f"open. The new file is {self.finished}; run this again to move it into place"
            ) from error
        with suppress(OSError):  # Windows cannot sync a folder, and has no need to
            folder = os.open(self.target.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    def cannot_write(self, error: OSError) -> FileError:
        self.lock.require_held()
        kept = f"run this again to resume, or delete {self.folder}"
        return FileError(
            f"cannot write {self.name}: {_reason(error)}. Mend that and "
            + (kept if self._has_sweeps() else "run this again")
        )

    def tidy(self) -> None:
        """Leaves only what a rerun can use."""
        useful = {self.draft: False, self.sweeps: self._has_sweeps()}
        useful[self.changes] = self.finished.exists()
        for path, keep in useful.items():
            if not keep:
                with suppress(OSError):
                    path.unlink()

    def _has_sweeps(self) -> bool:
        return self.sweeps.is_file() and self.sweeps.stat().st_size > 0


@contextmanager
def workspace(path: str | os.PathLike[str], *, force: bool = False) -> Iterator[Workspace]:
    """Holds the right to replace `path`. Afterwards only what a rerun can use is left."""
    name = os.fspath(path)
    try:
        target = Path(os.path.realpath(path))
        _require_replaceable(name, target, force)
        folder = target.with_name(target.name + SUFFIX)
        space = Workspace(
            name, Path(path).absolute(), target, folder, force, FolderLock(folder, name)
        )
    except (OSError, ValueError) as error:
        raise FileError(f"cannot write {name}: {_reason(error)}. Choose another place") from error
    try:
        yield space
    finally:
        with suppress(OSError):
            try:
                if space.lock.held:
                    space.tidy()
            finally:
                space.lock.release()


def _reason(error: Exception) -> object:
    return getattr(error, "strerror", None) or error


def _require_replaceable(name: str, target: Path, force: bool) -> None:
    if not target.parent.is_dir():
        raise FileError(f"cannot write {name}: there is no folder {target.parent}")
    if not target.exists():
        return
    if not target.is_file():
        raise FileError(f"cannot write {name}: it is a folder or a device; name a file")
    if not force and target.stat().st_size and not is_hexlos_file(target):
        raise FileError(
            f"{name} exists and is not a hexlos file; choose another name, or replace it "
            "with --force (force=True in Python)"
        )
