"""The folder beside a target in which its next version is made, and the swap that ends a build."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from hexlos.errors import FileError, reason
from hexlos.files.built import is_hexlos_file
from hexlos.files.writing import move_into_place, writable_target
from hexlos.precompute.locking import FolderLock
from hexlos.precompute.plan import Plan
from hexlos.store import StoredFile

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

    def has_finished(self, plan: Plan) -> bool:
        """Whether an earlier run left the whole file, so that it only needs renaming."""
        try:
            file = StoredFile(self.finished)
            if file.header.version != plan.version or not file.contents.same_as(plan.contents):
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
        try:
            # A long build gives another file time to appear there.
            move_into_place(self.finished, _replaceable(self.target, self.name, self.force))
        except OSError as error:
            raise FileError(
                f"cannot replace {self.name} ({reason(error)}), perhaps because a program has it "
                f"open. The new file is {self.finished}; run this again to move it into place"
            ) from error

    def cannot_write(self, error: OSError) -> FileError:
        self.lock.require_held()
        kept = f"run this again to resume, or delete {self.folder}"
        return FileError(
            f"cannot write {self.name}: {reason(error)}. Mend that and "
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
        target = _replaceable(path, name, force)
        folder = target.with_name(target.name + SUFFIX)
        space = Workspace(
            name, Path(path).absolute(), target, folder, force, FolderLock(folder, name)
        )
    except (OSError, ValueError) as error:
        raise FileError(f"cannot write {name}: {reason(error)}. Choose another place") from error
    try:
        yield space
    finally:
        with suppress(OSError):
            try:
                if space.lock.held:
                    space.tidy()
            finally:
                space.lock.release()


def _replaceable(path: str | os.PathLike[str], name: str, force: bool) -> Path:
    """`path` with its links followed, unless that holds somebody else's file."""
    target = writable_target(path)
    if not force and target.exists() and target.stat().st_size and not is_hexlos_file(target):
        raise FileError(
            f"{name} exists and is not a hexlos file; choose another name, or use `force`"
        )
    return target
