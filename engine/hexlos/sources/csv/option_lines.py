"""Lines such as `# layout = even-q`, which let a CSV file carry its own options."""

import re
from typing import Any
from urllib.parse import unquote

from hexlos.checks import nearest, shown, unknown
from hexlos.errors import MapError, RulesError
from hexlos.rules import Rules
from hexlos.sources.options import MapOptions, checked_rules
from hexlos.sources.remarks import Remarks, naming

_KEYS = (
    *("layout", "rows_from", "first_col", "first_row", "size", "hex_size", "level_height"),
    *("base_height", "letters", "position", "decimal"),
)
# A spreadsheet adds quotes and separators. A line that lost its "#" must not pass for a title.
_LINE = re.compile(
    r"""^[ \t"',;]{0,20}(\#?)[\# \t]{0,20}([A-Za-z][^=:\n,;"]{0,1000})([=:])(.*)""", re.MULTILINE
)
_PADDING = " \t\xa0\"',;|"


def read_option_lines(text: str, remarks: Remarks) -> tuple[str, MapOptions, Rules | None]:
    """The text with its option lines blanked, and what they set."""
    options = MapOptions()
    rules: dict[str, Any] = {}
    seen: dict[str, str] = {}

    def take(line: re.Match[str]) -> str:
        nonlocal options
        marked, name, value = line[1], line[2].strip(), line[4].partition("#")[0].strip(_PADDING)
        table, dot, entry = (part.strip() for part in name.lower().partition("."))
        key = f"{table}.{entry}" if dot else re.sub(r"[- ]", "_", table)
        if key not in _KEYS and not (dot and table in ("terrain", "rules")):
            if marked and line[3] == "=":
                if nearest(key, _KEYS):
                    raise unknown("option", name, _KEYS, MapError)
                remarks.doubts.append(f"{shown(name)} is not an option, so its line is ignored")
            return line[0]
        if seen.setdefault(key, value) != value:
            raise MapError(f"{shown(name)} is set twice, to different values; keep one line")
        if table == "rules":
            rules[entry] = _typed(value.lower())
            checked_rules(rules)
        else:
            given = {"terrain": {unquote(entry): value}} if dot else {key: value}
            options = MapOptions.checked(given).over(options)
        return "#"

    def take_in_place(line: re.Match[str]) -> str:
        try:
            return take(line)
        except (MapError, RulesError):
            with naming(f"line {text.count(chr(10), 0, line.start()) + 1}"):
                raise

    if "=" in text or ":" in text:
        text = _LINE.sub(take_in_place, text)
    return text, options, checked_rules(rules) if rules else None


def _typed(value: str) -> object:
    if re.fullmatch("[0-9]{1,18}", value):
        return int(value)
    return {"true": True, "false": False}.get(value, value)
