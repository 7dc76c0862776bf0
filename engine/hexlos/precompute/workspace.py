"""The folder beside a target in which its next version is made, and the swap that ends a build."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Self

from hexlos.errors import FileError, reason
from hexlos.files.built import is_hexlos_file
from hexlos.files.writing import move_into_place, writable_target
from hexlos.precompute.locking import FolderLock
from hexlos.store import Contents, StoredFile

SUFFIX = ".hexlos-work"


class Workspace:
    """Holds the right to replace a file. Afterwards only what a rerun can use is left."""

    def __init__(self, path: str | os.PathLike[str], force: bool = False) -> None:
        self.name, self._force = os.fspath(path), force
        try:
            self.path, self.target = Path(path).absolute(), self._replaceable(path)
            self.folder = self.target.with_name(self.target.name + SUFFIX)
            self.lock = FolderLock(self.folder, self.name)
        except (OSError, ValueError) as error:
            why = reason(error)
            raise FileError(f"cannot write {self.name}: {why}. Choose another place") from error
        self.sweeps, self.draft = self.folder / "sweeps", self.folder / "draft"
        self.finished = self.folder / "finished.h5"
        """Exists only between the draft's sync and its taking the target's place."""
        self.changes = self.folder / "changes"
        """What an update counted on its way to the finished file."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            try:
                if self.lock.held:
                    self._tidy()
            finally:
                self.lock.release()

    def has_finished(self, contents: Contents) -> bool:
        """Whether an earlier run left the whole file, so that it only needs renaming."""
        try:
            file = StoredFile(self.finished)
            if not (file.header.has_matrix and file.holds(contents)):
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
            move_into_place(self.finished, self._replaceable(self.target))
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

    def _tidy(self) -> None:
        useful = {self.draft: False, self.sweeps: self._has_sweeps()}
        useful[self.changes] = self.finished.exists()
        for path, keep in useful.items():
            if not keep:
                with suppress(OSError):
                    path.unlink()

    def _has_sweeps(self) -> bool:
        return self.sweeps.is_file() and self.sweeps.stat().st_size > 0

    def _replaceable(self, path: str | os.PathLike[str]) -> Path:
        """`path` with its links followed, unless that holds somebody else's file."""
        target = writable_target(path)
        if (
            target.exists()
            and target.stat().st_size
            and not (self._force or is_hexlos_file(target))
        ):
            raise FileError(
                f"{self.name} exists and is not a hexlos file; choose another name, or use `force`"
            )
        return target
