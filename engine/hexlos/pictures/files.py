"""Output files: whole or not at all, and never in place of an input."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hexlos.errors import FileError
from hexlos.lookup import LineOfSight, Overlay


def file_of(source: object) -> Path | None:
    """The built file that answers for `source`, if there is one."""
    base = source.base if isinstance(source, Overlay) else source
    return base.path if isinstance(base, LineOfSight) else None


def refuse_input(path: Path, *inputs: str | os.PathLike[str] | None) -> None:
    for source in filter(None, inputs):
        with suppress(OSError):  # a file that is not there is nobody's input
            if path.samefile(source):
                raise FileError(f"{path} is the file being read; choose another name")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Where to write a file that takes the place of `path` once it is whole."""
    try:
        if path.exists() and not path.is_file():
            raise FileError(f"{path} is not a plain file; choose another name")
        if not path.parent.is_dir():
            raise FileError(f"{path} cannot be written: there is no folder {path.parent}")
        # A folder, because GDAL may put a second file beside the first.
        with tempfile.TemporaryDirectory(".partial", "hexlos-", path.absolute().parent) as folder:
            yield Path(folder, path.name)
            for written in list(Path(folder).iterdir()):
                with written.open("r+b") as file:
                    os.fsync(file.fileno())
                written.replace(path.with_name(written.name))
    except OSError as error:
        raise FileError(f"{path} cannot be written: {error.strerror or error}") from error
