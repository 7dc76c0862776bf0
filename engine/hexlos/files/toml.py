"""Reading TOML files, which may be a stranger's."""

import re
import tomllib
from pathlib import Path
from typing import Any

from hexlos.checks import shown
from hexlos.errors import MapError
from hexlos.files.text import read_text

_DEEP_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){32}""")


def read_toml(path: Path, notes: list[str], most_bytes: int) -> dict[str, Any]:
    return parse_toml(read_text(path, notes, most=most_bytes))


def plain_key(typed: str) -> str:
    """A key may be typed in any case, and with hyphens."""
    return typed.strip().lower().replace("-", "_")


def mended(text: str) -> str:
    """Text pasted from a web page has no-break spaces round its equals signs."""
    return re.sub("\xa0(?==)|(?<==)\xa0", " ", text)


def parse_toml(text: str) -> dict[str, Any]:
    if _DEEP_KEY.search(text):  # tomllib's memory grows as the square of a key's depth
        raise MapError("a key has dozens of dotted parts; no setting has so many")
    try:
        return tomllib.loads(mended(text))
    except (ValueError, RecursionError) as error:
        raise MapError(_why_invalid(text, str(error))) from None


def _why_invalid(text: str, complaint: str) -> str:
    """tomllib gives a line's number, but neither its text nor the cure."""
    lines = text.rstrip().split("\n")
    found = re.search(r"at line (\d+)", complaint)
    number = min(int(found[1]), len(lines)) if found else len(lines)
    line = lines[number - 1].strip()
    fix = 'write key = value, with "straight quotes" round text, and close every bracket'
    if re.search("twice|overwrite|redefine|Duplicate", complaint):
        fix = "its name is there twice; keep one"
    elif "\\" in line:
        fix = "write a Windows path with / or in 'single quotes'"
    return f"line {number}, {shown(line)}, is not valid TOML; {fix}"
