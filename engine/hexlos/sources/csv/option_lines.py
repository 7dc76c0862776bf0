"""Lines such as `# layout = even-q`, which let a CSV file carry its own options."""

import re
import textwrap
from typing import NamedTuple
from urllib.parse import quote, unquote

from hexlos.checks import nearest, shown, unknown
from hexlos.errors import MapError, RulesError
from hexlos.grid import Ints
from hexlos.rules import Rules
from hexlos.sources.options import OPTIONS, MapOptions, changed_rules
from hexlos.sources.remarks import Remarks, naming
from hexlos.sources.zones import runs
from hexlos.terrain import HexMap
from hexlos.terrain.zones import zone_key

_KEYS = [name for name, option in OPTIONS.items() if option.line and not option.table]
_TABLES = {option.table: name for name, option in OPTIONS.items() if option.line and option.table}
# A spreadsheet adds quotes and separators round a line, and a person may leave out the "#".
_LINE = re.compile(
    r"""^[ \t"',;]{0,20}(\#?)[\# \t]{0,20}([A-Za-z][^=:\n,;"]{0,1000})([=:])(.*)""", re.MULTILINE
)
_PADDING = " \t\xa0\"',;|"


class OptionLines(NamedTuple):
    rest: str
    """The text, with these lines blanked."""
    options: MapOptions
    rules: Rules | None
    zones: dict[str, list[str]]


def read_option_lines(text: str, remarks: Remarks) -> OptionLines:
    """What the option lines of a text set.

    `# name = value` is always meant as an option. With a colon, or without the "#", a line may be
    a comment or a title, so it counts only if its value is one that the option can have.
    """
    options, rules = MapOptions(), None
    seen: dict[str, str] = {}
    zones: dict[str, list[str]] = {}

    def take(line: re.Match[str]) -> str:
        nonlocal options, rules
        name, value = line[2].strip(), line[4].partition("#")[0].strip(_PADDING)
        if (zone := zone_of_line(line[0])) is not None:
            zones.setdefault(zone, []).extend(unquote(item.strip(",")) for item in value.split())
            return "#"
        is_meant = line[1] == "#" and line[3] == "="
        table, dot, entry = (part.strip() for part in name.lower().partition("."))
        key = f"{table}.{entry}" if dot else re.sub(r"[- ]", "_", table)
        if key not in _KEYS and not (dot and table in ("rules", *_TABLES)):
            if is_meant:
                if nearest(key, _KEYS):
                    raise unknown("option", name, _KEYS, MapError)
                remarks.doubts.append(f"{shown(name)} is not an option, so its line is ignored")
            return line[0]
        try:
            if table == "rules":
                rules = changed_rules(rules, {entry: _typed(value.lower())})
            else:
                given = {_TABLES[table]: {unquote(entry): value}} if dot else {key: value}
                options = MapOptions.checked(given).over(options)
        except (MapError, RulesError) as error:
            if is_meant:
                raise
            # One word, as in "layout: even", is more likely a slip than prose.
            remark = remarks.notes if " " in value else remarks.doubts
            remark.append(f"the {shown(name)} line is read as a comment, since {error}")
            return line[0]
        if seen.setdefault(key, value) != value:
            raise MapError(f"{shown(name)} is set twice, to different values; keep one line")
        return "#"

    def take_naming_the_line(line: re.Match[str]) -> str:
        try:
            return take(line)
        except (MapError, RulesError):
            with naming(f"line {text.count(chr(10), 0, line.start()) + 1}"):
                raise

    if "=" in text or ":" in text:
        text = _LINE.sub(take_naming_the_line, text)
    return OptionLines(text, options, rules, zones)


def zone_of_line(line: str) -> str | None:
    """The zone that a line such as `# zones.ford = 12.34 14.30..16.33` adds hexes to."""
    match = _LINE.match(line)
    if match and match[1] + match[3] == "#=" and match[2].lower().startswith("zones."):
        return zone_key(unquote(match[2].partition(".")[2]))
    return None


def zone_lines(hexmap: HexMap, name: str, ids: Ints) -> list[tuple[str, str]]:
    """The keys and values of a zone's lines, each short enough to read."""
    hexes = " ".join(escaped(run, ".-") for run in runs(hexmap, ids))
    lines = textwrap.wrap(hexes, 100, break_long_words=False, break_on_hyphens=False)
    return [(f"zones.{escaped(name)}", line) for line in lines]


def escaped(text: str, kept: str = " ") -> str:
    """As in a URL, so that no name can end a spreadsheet's cell or start a formula."""
    return "".join(c if c.isalnum() or c in kept else quote(c, safe="") for c in text)


def _typed(value: str) -> object:
    if re.fullmatch("[0-9]{1,18}", value):
        return int(value)
    # A spreadsheet makes cells of a list such as 0,1,10, and may put quotes round them.
    return {"true": True, "false": False}.get(value, re.sub(r'["|]', " ", value))
