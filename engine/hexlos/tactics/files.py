"""Reading TOML files, and naming them in errors."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hexlos.errors import HexlosError
from hexlos.files import toml
from hexlos.files.text import is_remote
from hexlos.tactics.records import TacticsError, refuse

FilePath = str | os.PathLike[str]

MAX_FILE_BYTES = 1 << 20


@contextmanager
def naming(path: FilePath) -> Iterator[None]:
    """Puts the file's name in front of any error that input causes."""
    try:
        yield
    except HexlosError as error:
        if isinstance(error, ImportError):  # a missing extra is not the file's fault
            raise
        raise TacticsError(f"{os.fspath(path)}: {error}") from None


def read_toml(path: FilePath) -> dict[str, Any]:
    if Path(path).is_dir():
        raise TacticsError("this is a folder; name a .toml file")
    return toml.read_toml(Path(path), [], MAX_FILE_BYTES)


def beside(path: FilePath, name: str, key: str) -> Path:
    """The file that another names, relative to itself. It may be a stranger's, so no network."""
    if is_remote(name):
        raise refuse(key, name, "it must be a file on this computer")
    return Path(path).parent / name.replace("\\", "/")  # as written on Windows
