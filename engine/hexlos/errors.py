"""Every error that input can cause, under one root."""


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
    """An optional part of hexlos is not installed."""

    @classmethod
    def named(cls, extra: str, purpose: str) -> "MissingExtra":
        return cls(
            f"{purpose} needs the '{extra}' extra; "
            f'in the hexlos folder, run: pip install --prefer-binary ".[{extra}]"'
        )


class MapWarning(UserWarning):
    """A doubt about a map that could be loaded all the same."""


def reason(error: Exception) -> object:
    """What the system says went wrong, without its error number and path."""
    return getattr(error, "strerror", None) or error
