"""Finding the header of a list of hexes, and which of its columns matter."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise

from hexlos.checks import listed, shown
from hexlos.errors import MapError
from hexlos.sources.csv.cells import cleaned, lines, rows
from hexlos.sources.printed import refuse_h3
from hexlos.sources.remarks import Remarks
from hexlos.terrain.fields import OPTIONAL_FIELDS

POSITIONS = {"label": ("hex",), "col-row": ("col", "row"), "axial": ("q", "r"), "id": ("id",)}
HEIGHTS = ("level", "m", "ft")
EXPECTED = (
    "a list's header needs hex (or col and row, q and r, or id) "
    "and level (or elevation_m, or elevation_ft)"
)
OPTIONAL_ROLES = ("terrain", "walls", *(field.name for field in OPTIONAL_FIELDS))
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
    **{name: (name,) for name in ("row", "q", "r", "id", *OPTIONAL_ROLES)},
}
# Other programs' names, such as row_index from QGIS. They count where only ids would be left.
_OTHER_NAMES = {
    role: re.compile(rf"(hex|grid|tile|cell)?_?({stem})_?(index|idx|id|number|num|no|nr)?")
    for role, stem in (("col", "col|column"), ("row", "row"))
}
GIS_EXTENT = ("left", "top", "right", "bottom")
"""The columns in which QGIS gives each hex's extent."""


@dataclass(frozen=True)
class ListHeader:
    line: int
    separator: str
    titles: list[str]
    """As typed."""

    @cached_property
    def names(self) -> list[str]:
        """The titles in one spelling: "Elevation (m)" is elevation_m."""
        return ["_".join(re.findall(r"[^\W_]+", title.casefold())) for title in self.titles]

    @cached_property
    def columns(self) -> dict[str, int]:
        """The index of the column in each role."""
        columns = {}
        for role, known in _NAMES.items():
            if found := next((name for name in known if name in self.names), None):
                columns[role] = self.names.index(found)
        for role, pattern in _OTHER_NAMES.items() if _positions(columns) in ([], ["id"]) else ():
            fitting = [index for index, name in enumerate(self.names) if pattern.fullmatch(name)]
            if len(fitting) == 1:
                columns.setdefault(role, fitting[0])
        return columns

    @property
    def positions(self) -> list[str]:
        return _positions(self.columns)

    @property
    def heights(self) -> list[str]:
        found = [role for role in HEIGHTS if role in self.columns]
        # Beside elevation_m, a bare "height" is more likely that of the trees.
        if len(found) > 1 and self.names[self.columns[found[0]]] == "height":
            return found[1:] + found[:1]
        return found

    def check(self, remarks: Remarks) -> None:
        """Raises MapError if two columns have one role. Notes the heights that are passed over."""
        for name in (self.names[index] for index in self.columns.values()):
            if self.names.count(name) > 1:
                raise MapError(f"line {self.line}: two columns are named {shown(name)}; rename one")
        used = self.titles[self.columns[self.heights[0]]]
        for name, title in zip(self.names, self.titles, strict=True):
            if title != used and any(name in _NAMES[role] for role in HEIGHTS):
                remarks.notes.append(f"heights from {shown(used)}, not {shown(title)}")


def _positions(roles: Iterable[str]) -> list[str]:
    """The ways of placing a hex that these columns offer, the preferred first."""
    return [way for way, needed in POSITIONS.items() if set(needed) <= set(roles)]


def find_header(text: str, separators: str) -> ListHeader | None:
    """The first line that names a position and a height, or None for a grid."""
    for number, line in _first_lines(text):
        if re.search("level|elev|height", line, re.IGNORECASE):
            for header in _readings(number, line, separators):
                if header.positions and header.heights:
                    return header
    return None


def refuse_half_header(text: str, separators: str) -> None:
    """Raises MapError if a line heads a list, but names no position or no height."""
    for (number, line), (_, below) in pairwise(_first_lines(text)):
        for header in _readings(number, line, separators):
            named = [title for title in header.titles if title]
            is_edge = len(named) > 3 and all(len(title) == 1 for title in named)  # P, Q, R, S
            is_names = len(named) > 1 and not any(title[0].isdigit() for title in named)
            if is_edge or not is_names or len(_cells(below, header.separator)) < len(named):
                continue
            if header.positions:
                raise MapError(
                    f"line {number}: there is no level column among {listed(named)}; call one "
                    "level, or elevation_m or elevation_ft. For flat ground, fill it with 0"
                )
            if header.heights:
                for cell in _cells(below, header.separator):
                    refuse_h3(cell, f"line {number}")
                raise MapError(
                    f"line {number}: no column among {listed(named)} places a hex; call one hex, "
                    "or two col and row, or q and r. Points on the ground must be a raster first"
                )


def _first_lines(text: str) -> Iterator[tuple[int, str]]:
    written = ((number, line) for number, line in enumerate(lines(text), 1) if line != "#\n")
    searched = islice(written, _SEARCHED_LINES)
    return ((number, line) for number, line in searched if len(line) <= 20_000 and line.strip())


def _readings(number: int, line: str, separators: str) -> Iterator[ListHeader]:
    """A line as a header, with each separator in turn."""
    for separator in separators.replace(" ", "") if line.lstrip()[0] == "#" else separators:
        header = ListHeader(number, separator, _cells(line, separator))
        # A title such as "Hex level data" is not a header with spaces between its columns.
        if separator != " " or len(header.columns) == len(header.titles):
            yield header


def _cells(line: str, separator: str) -> list[str]:
    _, cells = next(rows(line, separator))
    return [cleaned(cell) for cell in cells]
