"""Excel workbooks. One sheet becomes CSV text, so that every rule for CSV holds for it."""

import csv
import io
from dataclasses import replace
from itertools import islice
from pathlib import Path

from openpyxl.utils import get_column_letter

from hexlos.checks import listed, shown
from hexlos.errors import MapError
from hexlos.sources.csv import read_table
from hexlos.sources.csv.cells import cleaned
from hexlos.sources.csv.grid_form import is_title
from hexlos.sources.csv.header import ListHeader, find_header
from hexlos.sources.options import MapOptions
from hexlos.sources.remarks import Remarks, naming
from hexlos.sources.staggered import FEWEST_HEXES
from hexlos.sources.workbook.book import Book, Place, SheetCells, opened
from hexlos.terrain import HexMap

MAX_CELLS = 1 << 24
"""Counted from A1, with the empty ones."""
_SEPARATOR = ","
_LOOKED_AT = 200
"""The rows, and the cells of each, that show whether a sheet holds a grid."""


def read_workbook(name: str, options: MapOptions, remarks: Remarks) -> HexMap:
    with opened(Path(name)) as book:
        sheets = []
        for title in _titles(book, options.sheet):
            with naming(f"sheet {shown(title)}"):
                sheets.append(book.cells(title))
    cells = _chosen([each for each in sheets if each.rows or each.uncalculated], options)
    if len(book.parts) > 1 and options.sheet is None:
        remarks.notes.append(f"the map is the sheet {shown(cells.title)} (`sheet`)")
    place = f"sheet {shown(cells.title)}"
    with naming(place):
        header = find_header(text := _as_csv(cells), _SEPARATOR)
        for row, column in cells.uncalculated:
            if header is None or _is_read((row, column), header):
                raise MapError(
                    f"cell {get_column_letter(column)}{row} has a formula, but not its result; "
                    "open the workbook in a spreadsheet, recalculate it and save it"
                )
        if header:
            _show_as_list(cells, header)
            text = _as_csv(cells)
        else:
            options = replace(options, staggered_axis=_staggered_axis(cells, options))
        table = read_table(f"{name}: {place}", text, options, remarks, _SEPARATOR)
        if options.staggered_axis and not table.stagger:
            raise MapError("merged cells may be one hex or several; merge all the hexes, or none")
        return table.hexmap


def _titles(book: Book, wanted: str | None) -> list[str]:
    """The sheet that is named, or else those that are not hidden."""
    titles = list(book.parts)
    if not titles:
        raise MapError("no sheet of cells can be read; save it as an ordinary Excel workbook")
    if wanted is not None:
        found = [title for title in titles if title.strip().casefold() == wanted.casefold()]
        if not found:
            raise MapError(f"there is no sheet {shown(wanted)}; set `sheet` to {listed(titles)}")
        return [wanted] if wanted in found else found
    return [title for title in titles if title not in book.hidden]


def _chosen(filled: list[SheetCells], options: MapOptions) -> SheetCells:
    """By what looks like a map, not by what loads: else a typo would select another sheet."""
    if not filled:
        raise MapError(
            f"the sheet {shown(options.sheet)} is empty"
            if options.sheet
            else "every sheet is empty or hidden; a hidden one is read if `sheet` names it"
        )
    likely = filled if len(filled) == 1 else [c for c in filled if _could_be_a_map(c, options)]
    if len(likely) != 1:
        problem = "several sheets could be the map" if likely else "no sheet looks like a map"
        titles = listed([cells.title for cells in likely or filled])
        raise MapError(f"{problem}; set `sheet` to one of {titles}")
    return likely[0]


def _could_be_a_map(cells: SheetCells, options: MapOptions) -> bool:
    """Whether it has a list's header, or levels that are more than a legend's "woods, 3"."""
    for row in islice(cells.rows.values(), _LOOKED_AT):
        levels = [_is_level(text, options) for text in islice(row.values(), _LOOKED_AT)]
        if levels[0] or sum(levels) > 1:
            return True
    return bool(cells.uncalculated or find_header(_as_csv(cells), _SEPARATOR))


def _is_level(text: str, options: MapOptions) -> bool:
    return not is_title([cleaned(text)], options)


def _is_read(place: Place, header: ListHeader) -> bool:
    return place[0] > header.line and place[1] - 1 in header.columns.values()


def _staggered_axis(cells: SheetCells, options: MapOptions) -> str | None:
    """Pairs of cells that are merged like bricks are hexes: "q" if upright, and "r" if lying.

    Any other merged level may be one hex or several alike, and is refused.
    """
    merges = [
        merge
        for merge in cells.merged
        if merge.size != {"columns": 1, "rows": 1}
        and _is_level(cells.text(merge.min_row, merge.min_col), options)
    ]
    if not merges:
        return None
    shapes = {(m.size["columns"], m.size["rows"], (m.min_row + m.min_col) % 2) for m in merges}
    axis = {(1, 2): "q", (2, 1): "r"}.get(next(iter(shapes))[:2])
    if axis and len(shapes) == 1 and len(merges) >= FEWEST_HEXES:
        return axis
    raise MapError(
        f"the merged cells {merges[0].coord} may be one hex or several; give each hex one cell"
    )


def _show_as_list(cells: SheetCells, header: ListHeader) -> None:
    """Labels become what the sheet shows, and a cell merged down several rows holds for each."""
    for (row, column), label in cells.labels.items():
        if row > header.line and column - 1 == header.columns.get("hex"):
            cells.rows[row][column] = label
    count, last = 0, max(cells.rows)
    for merge in cells.merged:
        text = cells.text(merge.min_row, merge.min_col)
        if text and _is_read((merge.min_row, merge.min_col), header):
            below = range(merge.min_row + 1, min(merge.max_row, last) + 1)
            _require_cells_in_limit(count := count + len(below))
            for row in filter(cells.rows.get, below):
                cells.rows[row][merge.min_col] = text


def _as_csv(cells: SheetCells) -> str:
    """Rows of one width, as a spreadsheet saves them. With two cells, an empty row still counts."""
    width, height = max([2, *map(max, cells.rows.values())]), max(cells.rows, default=1)
    _require_cells_in_limit(width * height)
    rows = (cells.rows.get(number, {}) for number in range(1, height + 1))
    text = io.StringIO()
    writer = csv.writer(text, delimiter=_SEPARATOR, lineterminator="\n")
    writer.writerows(map(row.get, range(1, width + 1)) for row in rows)
    return text.getvalue()


def _require_cells_in_limit(count: int) -> None:
    if count > MAX_CELLS:
        raise MapError(
            f"the limit is {MAX_CELLS:,} cells, counted from A1; "
            "delete the rows and columns beyond the map"
        )
