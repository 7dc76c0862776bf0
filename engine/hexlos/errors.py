"""Every error that input can cause, under one root."""

from collections.abc import Iterator
from contextlib import contextmanager


class HexlosError(Exception):
    """The root of every error that input can cause. The message names the cause and the fix."""


class MapError(HexlosError):
    """A map, or an option for loading one, cannot be used."""


class RulesError(HexlosError):
    """The rules are not valid, or do not suit the map."""


class FileError(HexlosError):
    """A file cannot be read or written, is damaged, or is not a hexlos file."""


class StaleFile(FileError):
    """A file is whole, but was not built from this map. `hexes` are the labels that differ."""

    def __init__(self, message: str, hexes: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.hexes = hexes


class BuildError(HexlosError):
    """A build cannot start or go on: a bad setting, a lost cluster."""


class QueryError(HexlosError):
    """A query's arguments are not usable."""


class UnknownHex(QueryError):
    """A label or id names no hex of the map."""


class MissingExtra(HexlosError, ImportError):
    """A package is not installed: one of an extra, or any that a NumPy-only install leaves out."""


class MapWarning(UserWarning):
    """Something in a map looks wrong, but the map could be loaded or drawn."""


@contextmanager
def needing_packages(purpose: str, extra: str = "") -> Iterator[None]:
    """Goes round imports, and turns a package's absence into MissingExtra."""
    try:
        yield
    except ModuleNotFoundError as error:
        package = (error.name or "").partition(".")[0]
        if package == "hexlos":
            raise
        source, target = (f"the '{extra}' extra", f'".[{extra}]"') if extra else (package, ".")
        raise MissingExtra(
            f"{purpose} needs {source}; "
            f"in the hexlos folder, run: pip install --prefer-binary {target}"
        ) from error


def reason(error: Exception) -> object:
    """What the system says went wrong, without its error number and path."""
    return getattr(error, "strerror", None) or error
