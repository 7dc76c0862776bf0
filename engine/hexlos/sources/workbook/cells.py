"""What a sheet's cells hold, as text."""

from dataclasses import dataclass, field
from typing import Any

from defusedxml.ElementTree import iterparse
from openpyxl.styles.numbers import is_date_format
from openpyxl.worksheet._reader import FORMULA_TAG, ROW_TAG, VALUE_TAG, WorkSheetParser
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.xml.constants import SHEET_MAIN_NS

from hexlos.errors import MapError
from hexlos.sources.workbook.numbers import as_label, as_value
from hexlos.sources.workbook.opening import Book

MAX_CELLS = 1 << 24
"""Counted from A1, with the empty ones."""
_MAX_ROWS = 1 << 20  # Excel's own
_MERGE_TAG = f"{{{SHEET_MAIN_NS}}}mergeCell"

Place = tuple[int, int]
"""A row and a column, from 1."""


@dataclass
class SheetCells:
    title: str
    rows: list[list[str]] = field(default_factory=list)
    """From row 1, without empty cells or rows at the ends."""
    labels: dict[Place, str] = field(default_factory=dict)
    """Numbers as they read if they are labels, where that differs from their value."""
    merged: list[CellRange] = field(default_factory=list)
    uncalculated: list[Place] = field(default_factory=list)
    """Formulas whose results the file does not hold."""

    def text(self, row: int, column: int) -> str:
        return "".join(self.rows[row - 1][column - 1 : column]) if row <= len(self.rows) else ""


def require_cells_in_limit(count: int) -> None:
    if count > MAX_CELLS:
        raise MapError(
            f"the limit is {MAX_CELLS:,} cells, counted from A1; "
            "delete the rows and columns beyond the map"
        )


def read_cells(book: Book, title: str) -> SheetCells:
    """openpyxl's own sheets give merges only by making a cell for every place in them."""
    cells, count, calculated = SheetCells(title), 0, book.is_calculated
    zeros: list[Place] = []
    dates = {style for style, code in book.number_formats.items() if is_date_format(code)}
    source = book.archive.open(book.parts[title])
    parser = WorkSheetParser(source, book.strings, data_only=True, date_formats=dates)
    for _, element in iterparse(source):
        if element.tag == _MERGE_TAG:
            cells.merged.append(CellRange(element.get("ref")))
        if element.tag != ROW_TAG:
            continue
        number, row = parser.parse_row(element)
        if not 0 < number <= _MAX_ROWS:
            raise MapError(f"the limit is {_MAX_ROWS:,} rows")
        for written, cell in zip(element, row, strict=True):
            place, result = (number, cell["column"]), written.findtext(VALUE_TAG)
            count += _add_cell(cells, place, cell, book.number_formats.get(cell["style_id"], ""))
            require_cells_in_limit(count)
            if written.find(FORMULA_TAG) is None:
                continue
            if result == "0":
                zeros.append(place)
            elif result or (result == "" and written.get("t") == "str"):
                calculated = True
            else:
                cells.uncalculated.append(place)
        element.clear()
    if not calculated:  # XlsxWriter, and so pandas, stores 0 for every formula
        cells.uncalculated += zeros
    if cells.uncalculated and not cells.rows:
        cells.rows.append([])
    return cells


def _add_cell(cells: SheetCells, place: Place, cell: dict[str, Any], number_format: str) -> int:
    """Returns how much longer its row has become."""
    (row, column), value = place, cell["value"]
    if value is None or not (text := " ".join(str(value).replace("_x000D_", " ").split())):
        return 0  # text is kept on one line, so that a message's line is the sheet's row
    if cell["data_type"] == "n":
        text, label = as_value(value, number_format), as_label(value, number_format)
        if label != text:
            cells.labels[place] = label
    cells.rows += ([] for _ in range(row - len(cells.rows)))
    texts, added = cells.rows[row - 1], max(0, column - len(cells.rows[row - 1]))
    texts += [""] * added
    texts[column - 1] = text
    return added
