"""A hidden file beside the map, from which the next start restores unsaved work."""

import json
import os
import shutil
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

import psutil

from hexlos.errors import FileError, reason
from hexlos.files.inputs import stamp_of
from hexlos.files.writing import replacing


@dataclass(frozen=True)
class Unsaved:
    text: str | None = None
    """What Save would write."""
    file_text: str | None = None
    """What the file held when that was made from it."""
    flags: str | None = None
    """Stands for the command's flags, which `text` has already taken."""
    set_aside: list[str] = field(default_factory=list)
    """Each earlier `text`, not all of which could be carried over to a changed file."""
    line_ups: dict[str, list[float]] = field(default_factory=dict)
    """By a scan's checksum: the matrix from its pixels to the page."""


class Recovery:
    def __init__(self, map_path: Path) -> None:
        self._map = Path(os.path.realpath(map_path))
        self.path = self._map.with_name(f".{self._map.name}.unsaved")
        self._me = [os.getpid(), psutil.Process().create_time()]
        self._stamp: object = None
        self.kept = self._read()

    def keep(self, unsaved: Unsaved) -> None:
        """Replaces anything `left_by_others`. Raises FileError if it cannot."""
        if unsaved == self.kept and self._stamp == stamp_of(self.path):
            return
        if unsaved == Unsaved():
            with suppress(OSError):
                self.path.unlink()
        else:
            self._write(unsaved)
        self.kept, self._stamp = unsaved, stamp_of(self.path)

    def left_by_others(self) -> list[str]:
        """The texts that another editor has put there since. Raises FileError if it still runs."""
        if stamp_of(self.path) == self._stamp:
            return []
        found, known = self._read(), (self.kept.text, *self.kept.set_aside)
        return [text for text in (*found.set_aside, found.text) if text and text not in known]

    def _write(self, unsaved: Unsaved) -> None:
        if self.path.is_symlink():  # it may have come with a stranger's map, and lead anywhere
            raise FileError(f"{self.path} is a link; delete it")
        with replacing(self.path) as partial:
            partial.write_text(json.dumps({"process": self._me, **asdict(unsaved)}), "ascii")
            with suppress(OSError):  # a private map stays private
                shutil.copymode(self._map, partial)
                partial.chmod(partial.stat().st_mode | 0o600)

    def _read(self) -> Unsaved:
        if not self.path.is_file():
            return Unsaved()
        try:
            fields = json.loads(self.path.read_bytes())
            process, unsaved = fields.pop("process"), Unsaved(**fields)
            texts = unsaved.text, unsaved.file_text, *unsaved.set_aside
            if not all(isinstance(text, str | None) for text in texts):
                raise TypeError
            if not all(map(is_matrix, unsaved.line_ups.values())):
                raise ValueError
            in_use = unsaved.text is not None and process != self._me and _is_running(*process)
        except OSError as error:
            raise FileError(f"{self.path} cannot be read: {reason(error)}") from None
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            raise FileError(
                f"{self.path} should hold unsaved work, but is damaged; delete it"
            ) from None
        if in_use:
            raise FileError(
                f"another `hexlos edit`, process {process[0]}, has unsaved work on "
                f"{self._map.name}; use its page, or stop it first"
            )
        return unsaved


def is_matrix(value: object) -> bool:
    """Whether it is six finite numbers."""
    numbers = value if isinstance(value, list) else []
    return len(numbers) == 6 and all(type(n) in (int, float) and abs(n) < 1e300 for n in numbers)


def _is_running(pid: int, started: float) -> bool:
    try:
        process = psutil.Process(pid)
        is_same = abs(process.create_time() - started) < 2  # ids are used again
        return bool(is_same and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.Error:
        return False
