"""Tells a built file from a map by its first bytes, whatever it is called."""

from pathlib import Path

MAGIC = b"\x89HEXLOS\n"


def is_hexlos_file(path: str | Path) -> bool:
    """Whether the file begins as ours do, whatever its state."""
    try:
        if not Path(path).is_file():  # opening a pipe would wait for ever
            return False
        with Path(path).open("rb") as file:
            return file.read(len(MAGIC)) == MAGIC
    except OSError:
        return False
