"""Replacing a file in one step, and the refusals that come before."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hexlos.errors import FileError


def refuse_existing(path: Path) -> None:
    """A CSV file or a raster that is there may be somebody's map."""
    if os.path.lexists(path):
        raise FileError(f"{path} is there already; add --force to replace it")


def refuse_input(path: Path, *inputs: str | os.PathLike[str] | None) -> None:
    for source in filter(None, inputs):
        with suppress(OSError):  # a file that is not there is nobody's input
            if path.samefile(source):
                raise FileError(f"{path} is the file being read; choose another name")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Where to write a file that takes the place of `path` once it is whole."""
    # A folder, because GDAL may put a second file beside the first. Not one from tempfile:
    # on Windows, the file would keep that folder's owner-only permissions.
    folder = path.absolute().parent / f"hexlos-{uuid.uuid4().hex}.partial"
    try:
        if path.exists() and not path.is_file():
            raise FileError(f"{path} is not a plain file; choose another name")
        if not path.parent.is_dir():
            raise FileError(f"{path} cannot be written: there is no folder {path.parent}")
        folder.mkdir()
        yield folder / path.name
        for written in list(folder.iterdir()):
            with written.open("r+b") as file:
                os.fsync(file.fileno())
            written.replace(path.with_name(written.name))
    except OSError as error:
        raise FileError(f"{path} cannot be written: {error.strerror or error}") from error
    finally:
        shutil.rmtree(folder, ignore_errors=True)
