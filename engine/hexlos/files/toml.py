"""Reading TOML files, which may be a stranger's."""

import re
import tomllib
from pathlib import Path
from typing import Any

from hexlos.checks import one_line
from hexlos.errors import MapError
from hexlos.files.text import read_text

_DEEP_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){32}""")


def read_toml(path: Path, notes: list[str], most_bytes: int) -> dict[str, Any]:
    return parse_toml(read_text(path, notes, most=most_bytes))


def mended(text: str) -> str:
    """Text pasted from a web page has no-break spaces round its equals signs."""
    return re.sub("\xa0(?==)|(?<==)\xa0", " ", text)


def parse_toml(text: str) -> dict[str, Any]:
    if _DEEP_KEY.search(text):  # tomllib's memory grows as the square of a key's depth
        raise MapError("a key has dozens of dotted parts; no setting has so many")
    try:
        return tomllib.loads(mended(text))
    except (ValueError, RecursionError) as error:
        hint = "; write a Windows path with / or in 'single quotes'" * ("\\" in text)
        raise MapError(f"this is not valid TOML: {one_line(str(error), 120)}{hint}") from None
