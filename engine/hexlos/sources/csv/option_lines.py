"""Lines such as `# layout = even-q`, which let a CSV file carry its own options."""

import re
import textwrap
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from hexlos.checks import nearest, shown
from hexlos.errors import MapError, RulesError
from hexlos.grid import Ints
from hexlos.rules import RULE_SETS, Rules
from hexlos.rules.files import changed_rules
from hexlos.rules.options import KEYS
from hexlos.sources.csv.cells import escaped
from hexlos.sources.csv.rule_lines import add_rule_line, rule_path, typed
from hexlos.sources.options import OPTIONS, MapOptions
from hexlos.sources.remarks import Remarks, naming
from hexlos.sources.zones import runs
from hexlos.terrain import HexMap
from hexlos.terrain.edits import with_rules
from hexlos.terrain.known import known
from hexlos.terrain.zones import zone_key

_KEYS = [name for name, option in OPTIONS.items() if option.line and not option.table]
# A spreadsheet adds quotes, separators or a garbled byte-order mark, and a person may omit the "#".
_LINE = re.compile(
    r"""^[ \t"',;ï»¿]{0,20}(\#?)[\# \t]{0,20}([A-Za-z][^=:\n,;"]{0,1000})([=:])(.*)""",
    re.MULTILINE,
)
_PADDING = " \t\xa0\"',;|"
_A_LENGTH = re.compile(r"[\d.,]+ ?(k?m|ft|feet|yds?|yards?|mi|miles?|met(re|er)s?)\b.*")
_A_LAYOUT = re.compile(r".*\b(odd|even|pointy)(?![a-z]).*")
_OTHER_KEYS = {
    "hex_size": (r"(map_|hex_)?scale|hex(es|size|_?width|_spacing)?|cell_size", _A_LENGTH, "100m"),
    "level_height": (
        r"contours?|(contour_|level_)?(interval|step)|level(s|height)?",
        _A_LENGTH,
        "10m",
    ),
    "layout": (r"(hex_)?orientation|stagger\w*|offset|hex(es)?|grid|type", _A_LAYOUT, "even-q"),
}
"""What people write for an option, the look of a value that shows they meant it, and an example."""
_SLIP = re.compile(r"[-\d.,]+\w*|bottom\S*")
"""A value that was meant for an option, though it does not suit it."""
_DESCRIPTIVE = ("size", "position", "letters", "decimal")
"""Options whose names also start ordinary comments."""


class OptionLine(NamedTuple):
    key: str
    """As hexlos would write it, but that a zone's name is not escaped."""
    value: str
    span: tuple[int, int]
    """Where the line is in the text."""
    value_at: int


class OptionLines:
    """What the option lines of a text set. `rest` is the text with those lines blanked.

    `# name = value` must be right if it has an option's name. With a colon, or without the "#", a
    line may be a comment or a title, so it counts only if its value suits the option.
    """

    def __init__(self, text: str, remarks: Remarks) -> None:
        self.options = MapOptions()
        self.zones: dict[str, list[str]] = {}
        self.lines: list[OptionLine] = []
        self.slips: dict[str, str] = {}
        """By option: the error for a line that was meant to set it, unless something else does."""
        self._text, self._remarks = text, remarks
        self._values: dict[str, str] = {}
        self._rule_keys: dict[str, Any] = {}
        self._first_rule: re.Match[str] | None = None
        self.rest = _LINE.sub(self._blanked, text) if "=" in text or ":" in text else text

    def ruled(self, hexmap: HexMap, folder: Path) -> HexMap:
        """The map with the lines' rules over its own. Any file that they name is in `folder`."""
        if self._first_rule is None:
            return hexmap
        with naming(f"the rules from {self._place(self._first_rule)}"):
            return with_rules(hexmap, changed_rules(hexmap.rules, self._rule_keys, folder))

    def _place(self, line: re.Match[str]) -> str:
        return f"line {self._text.count(chr(10), 0, line.start()) + 1}"

    def _blanked(self, line: re.Match[str]) -> str:
        try:
            return "#" if self._take(line) else line[0]
        except MapError:
            with naming(self._place(line)):
                raise

    def _take(self, line: re.Match[str]) -> bool:
        """False for a comment."""
        name, value = line[2].strip(), line[4].partition("#")[0].strip(_PADDING)
        is_meant = line[1] == "#" and line[3] == "="
        first, dot, entry = (part.strip() for part in name.partition("."))
        key = re.sub(r"[- ]", "_", name.lower())
        names_rules = value.lower() in RULE_SETS or value.lower().endswith(".toml")
        if is_meant and name.lower().startswith("zones."):
            hexes = self.zones.setdefault(zone := zone_key(unquote(entry)), [])
            hexes += map(zone_item, value.split())
            self._note(line, f"zones.{zone}", value)
        elif first.lower() == "rules" and (entry or names_rules):
            self._first_rule = self._first_rule or line
            add_rule_line(self._rule_keys, entry or "name", value)
            self._note(line, ".".join(["rules", *rule_path(entry or "name")]), value)
        elif (other := _option_meant(key, value.lower())) and not (is_meant and key in _KEYS):
            self._slip(line, other, f"write such a line as # {other} = {_OTHER_KEYS[other][2]}")
            return False
        elif key in _KEYS or (dot and first.lower() == "terrain"):
            return self._take_option(line, key, unquote(entry).lower(), value, is_meant)
        else:
            if is_meant:
                _refuse_misspelt(key, value)
                self._remarks.notes.append(f"the {shown(name)} line is a comment, not an option")
            return False
        return True

    def _take_option(
        self, line: re.Match[str], key: str, entry: str, value: str, is_meant: bool
    ) -> bool:
        name = shown(line[2].strip())
        given: dict[str, Any] = {"terrain": {entry: value}}
        if key in _KEYS:
            given = {key: value if OPTIONS[key].form else typed(key, value)}  # or a switch
        try:
            self.options = (own := MapOptions.checked(given)).over(self.options)
        except MapError as error:
            if is_meant or (entry and " " not in value):
                raise
            if key in _KEYS and key not in _DESCRIPTIVE and _is_slip(key, value.lower()):
                self._slip(line, key, str(error))
            self._remarks.notes.append(f"the {name} line is read as a comment, since {error}")
            return False
        key = terrain_key(*next(iter(own.terrain))) if own.terrain else key
        if self._values.setdefault(key, value) != value:
            raise MapError(f"{name} is set twice, to different values; keep one line")
        self._note(line, key, value)
        return True

    def _note(self, line: re.Match[str], key: str, value: str) -> None:
        self.lines.append(OptionLine(key, value, line.span(), line.start(4) + line[4].index(value)))

    def _slip(self, line: re.Match[str], option: str, fix: str) -> None:
        if option not in self.slips:
            problem = f"{shown(line[0].strip(_PADDING + '#'))} is not understood"
            self.slips[option] = f"{self._place(line)}: {problem}; {fix}. Or delete the line"


def _option_meant(key: str, value: str) -> str | None:
    """The option that a line such as "scale = 100m" stands for."""
    if key == "contours" and re.search(r"\d\D+\d", value.replace(".", "")):
        return None
    for option, (keys, look, _) in _OTHER_KEYS.items():
        if re.fullmatch(keys, key) and look.fullmatch(value):
            return option
    return None


def _is_slip(key: str, value: str) -> bool:
    """Whether a value that does not suit its option is a try at one, as "layout: even" is."""
    if key == "layout":
        return bool(_A_LAYOUT.fullmatch(value))
    return bool(_SLIP.fullmatch(value) or (key != "hex_size" and _A_LENGTH.search(value)))


def _refuse_misspelt(key: str, value: str) -> None:
    """Raises MapError for "hexsise = 100m", "woods = 2" and "eye = 1", but not "author = Jo"."""
    meant = nearest(key, _KEYS)
    if meant == "contours" and not _A_LENGTH.match(value):  # it is near "colours"
        meant = None
    first, *entry = re.split("[._]", key, maxsplit=1)
    table = nearest(first, ("terrain", "rules", "zones"), 0.8)
    if value.isdigit() and (row := known(key)) and row.height:
        meant = f"terrain.{entry[0] if table and entry else key}"
    elif table and "." in key:
        meant = f"{table}.{entry[0]}"
    elif table == "rules" and not entry and (rule_set := nearest(value, RULE_SETS, 0.8)):
        meant = f"rules = {rule_set}"
    with suppress(RulesError):
        if key in KEYS and value and Rules(**{key: typed(key, value)}):
            meant = f"rules.{key}"
    if meant:
        raise MapError(f"unknown option {shown(key)}; did you mean {meant}? Or delete the line")


def terrain_key(name: str, trait: str) -> str:
    return f"terrain.{escaped(name)}" + f".{trait}" * (trait != "height")


def zone_item(word: str) -> str:
    """The label, rectangle or @zone that a word of a zone's line stands for."""
    return unquote(word.strip(","))


def zone_lines(hexmap: HexMap, name: str, ids: Ints) -> list[tuple[str, str]]:
    """The keys and values of a zone's lines, each short enough to read."""
    hexes = " ".join(escaped(run, ".-") for run in runs(hexmap, ids))
    lines = textwrap.wrap(hexes, 100, break_long_words=False, break_on_hyphens=False)
    return [(f"zones.{escaped(name)}", line) for line in lines]
