"""A whole rule as option lines, such as `# rules.eye = 1`, and back."""

import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

from hexlos.checks import shown
from hexlos.errors import MapError
from hexlos.rules import RULE_SETS, Rules
from hexlos.sources.csv.cells import cleaned, defused, escaped

_NUMBER = re.compile(r"[-+]?[0-9]{1,18}")
_TRAITS = ("height", "hindrance")


def rule_lines(rules: Rules) -> list[tuple[str, str]]:
    """The keys and values of the lines that `add_rule_line` reads as these rules."""
    entries = rules.given().items()
    return [(f"rules.{key}", text) for name, value in entries for key, text in _lines(name, value)]


def rule_path(key: str) -> list[str]:
    """The rule that follows "rules.", and any entry in it, which keeps its own spelling."""
    first, *entries = (part.strip() for part in key.split(".", 1))
    return [re.sub("[- ]", "_", first.lower()), *entries]


def add_rule_line(keys: dict[str, Any], key: str, text: str) -> None:
    """`key` follows "rules.". Lines are only gathered, as a test may need a later table."""
    _, *entries = path = rule_path(key)
    if (path[0] in ("blocks", "tables", "terrain")) != bool(entries):
        raise MapError("write rules.KEY, or for blocks, tables and terrain, rules.KEY.NAME")
    if path[0] == "terrain":
        stem, _, trait = entries[0].rpartition(".")
        path[1:] = [stem, trait.lower()] if trait.lower() in _TRAITS else entries
        path[1] = unquote(path[1])
    table, name, value = keys, path[-1], typed(path[0], text)
    for part in path[:-1]:
        if not isinstance(table.setdefault(part, {}), dict):
            table[part] = {"height": table[part]}
        table = table[part]
    if isinstance(table.get(name), dict):  # a terrain's height, after its points
        table, name = table[name], "height"
    if table.setdefault(name, value) != value:
        raise MapError(f"rules.{shown(key)[1:-1]} is set twice, differently; keep one line")


def typed(key: str, text: str) -> Any:
    """A spreadsheet makes cells of a line with commas, and may put quotes round them."""
    if key == "name":
        return text.lower() if text.lower() in RULE_SETS else unquote(text)
    if key == "blocks":
        test = re.sub("[;|\t]", ",", cleaned(text.replace('"', "")))
        return re.sub(r"\\u([0-9a-f]{4})", lambda match: chr(int(match[1], 16)), test)
    if key in ("slopes", "tables") and re.fullmatch(r'(?:[\s,;|"\[\]]++|-?[0-9]{1,18}+)++', text):
        rows = [[*map(int, _NUMBER.findall(row))] for row in text.split("]")]
        return [row for row in rows if row] if "]" in text else rows[0]
    if key == "slopes" and text.lower() not in ("formula", "exact"):
        return text
    if _NUMBER.fullmatch(text):
        return int(text)
    return {"true": True, "false": False}.get(text.lower(), re.sub('["|]', " ", text.lower()))


def _lines(key: str, value: Any) -> Iterator[tuple[str, str]]:
    """Numbers are parted by spaces, which keep a line in one cell of a spreadsheet."""
    if key == "blocks":
        yield from ((f"blocks.{name}", _plain_test(test)) for name, test in value.items())
    elif isinstance(value, Mapping):
        for name, entry in value.items():
            word = escaped(name, " _").replace(".", "%2E")
            yield from _lines(f"{key}.{word}", entry)
    elif isinstance(value, tuple) and isinstance(value[0], tuple):
        yield key, " ".join(f"[{' '.join(map(str, row))}]" for row in value)
    elif isinstance(value, tuple):
        yield key, " ".join(map(str, value))
    else:
        yield key, escaped(value) if key == "name" else str(value).lower()


def _plain_test(test: str) -> str:
    """With an escape for what a line cannot hold. A URL's would be taken for the operator %."""
    unfit = r"[^A-Za-z0-9_ ()<>=!+*/%,-]|^ | $|,$"
    return defused(re.sub(unfit, lambda match: f"\\u{ord(match[0]):04x}", test))
