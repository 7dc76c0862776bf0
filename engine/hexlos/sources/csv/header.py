"""Finding the header of a list of hexes, and which of its columns matter."""

import csv
import re
from dataclasses import dataclass
from itertools import islice

from hexlos.checks import nearest, shown
from hexlos.errors import MapError
from hexlos.sources.csv.cells import SEPARATORS, cleaned, lines
from hexlos.sources.remarks import Remarks
from hexlos.terrain.fields import OPTIONAL_FIELDS

POSITIONS = {"label": ("hex",), "col-row": ("col", "row"), "axial": ("q", "r"), "id": ("id",)}
HEIGHTS = ("level", "m", "ft")
EXPECTED = (
    "a list's header needs hex (or col and row, q and r, or id) "
    "and level (or elevation_m, or elevation_ft)"
)
_OPTIONAL = ("terrain", "walls", *(field.name for field in OPTIONAL_FIELDS))
_SEARCHED_LINES = 200

# Each role's column names, the preferred first.
_NAMES = {
    "hex": ("hex", "label"),
    "col": ("col", "column"),
    "level": ("level", "elevation", "height"),
    "m": tuple(
        f"{name}_{unit}"
        for name in ("elevation", "elev", "height")
        for unit in ("m", "metres", "meters")
    ),
    "ft": tuple(f"{n}_{unit}" for n in ("elevation", "elev", "height") for unit in ("ft", "feet")),
    **{name: (name,) for name in ("row", "q", "r", "id", *_OPTIONAL)},
}


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    titles: list[str]
    """As typed."""
    columns: dict[str, int]
    """The index of the column in each role."""

    @property
    def positions(self) -> list[str]:
        """The ways of placing a hex that the file offers, the preferred first."""
        return [way for way, roles in POSITIONS.items() if set(roles) <= set(self.columns)]

    @property
    def heights(self) -> list[str]:
        found = [role for role in HEIGHTS if role in self.columns]
        # Beside elevation_m, a bare "height" is more likely that of the trees.
        if len(found) > 1 and _name(self.titles[self.columns[found[0]]]) == "height":
            return found[1:] + found[:1]
        return found


def find_header(text: str, remarks: Remarks) -> Header | None:
    """The first line that names a position and a height, or None for a grid."""
    written = ((number, line) for number, line in enumerate(lines(text), 1) if line != "#\n")
    for number, line in islice(written, _SEARCHED_LINES):
        if len(line) > 20_000 or not re.search("level|elev|height", line, re.IGNORECASE):
            continue
        for separator in SEPARATORS.replace(" ", "") if line.lstrip()[0] == "#" else SEPARATORS:
            cells = line.split() if separator == " " else _cells(line, separator)
            header = _header(number, separator, [cleaned(cell) for cell in cells])
            # A title such as "Hex level data" is not a header with spaces between its columns.
            prose = separator == " " and len(header.columns) < len(cells)
            if header.positions and header.heights and not prose:
                _check(header, remarks)
                return header
    return None


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _name(title: str) -> str:
    """'Elevation (m)' is elevation_m."""
    return "_".join(re.findall(r"[^\W_]+", title.casefold()))


def _header(line: int, separator: str, titles: list[str]) -> Header:
    names = [_name(title) for title in titles]
    columns: dict[str, int] = {}
    for role, known in _NAMES.items():
        if found := next((name for name in known if name in names), None):
            columns[role] = names.index(found)
    return Header(line, separator, titles, columns)


def _check(header: Header, remarks: Remarks) -> None:
    names = [_name(title) for title in header.titles]
    for index in header.columns.values():
        if names.count(names[index]) > 1:
            raise MapError(
                f"line {header.line}: two columns are named {shown(names[index])}; rename one"
            )
    absent = [role for role in _OPTIONAL if role not in header.columns]
    used = header.columns[header.heights[0]]
    for index, (name, title) in enumerate(zip(names, header.titles, strict=True)):
        if index != used and any(name in _NAMES[role] for role in HEIGHTS):
            remarks.notes.append(f"heights from {shown(header.titles[used])}, not {shown(title)}")
        elif meant := nearest(name, absent, 0.8) or next((r for r in absent if r in name), None):
            remarks.doubts.append(f"the column {shown(title)} is ignored; did you mean {meant}?")
