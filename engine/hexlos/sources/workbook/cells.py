"""What a sheet's cells hold, as text."""

from dataclasses import dataclass, field
from typing import Any

from defusedxml.ElementTree import iterparse
from openpyxl.utils import coordinate_to_tuple
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.xml.constants import SHEET_MAIN_NS

from hexlos.errors import MapError
from hexlos.sources.workbook.numbers import as_label, as_value

MAX_CELLS = 1 << 24
"""Counted from A1, with the empty ones."""
_MAX_ROWS = 1 << 20  # Excel's own
_ROW, _CELL, _FORMULA, _VALUE, _MERGE = (
    f"{{{SHEET_MAIN_NS}}}{tag}" for tag in ("row", "c", "f", "v", "mergeCell")
)

Place = tuple[int, int]
"""A row and a column, from 1."""


@dataclass
class Cells:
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


def read_cells(sheet: Any, calculated: bool) -> Cells:
    """`sheet` is one of a read-only workbook."""
    cells, count = Cells(sheet.title), 0
    sheet.reset_dimensions()  # some programs state a wrong size, which would cut the map short
    for number, row in enumerate(sheet.iter_rows(), 1):
        if number > _MAX_ROWS:
            raise MapError(f"the limit is {_MAX_ROWS:,} rows")
        require_cells_in_limit(count := count + len(row))
        texts: list[str] = []
        for cell in (cell for cell in row if cell.value is not None):
            if cell.data_type == "n":
                value, look = cell.value, cell.number_format
                text, label = as_value(value, look), as_label(value, look)
                if label != text:
                    cells.labels[number, cell.column] = label
            else:  # on one line, so that a message's line is the sheet's row
                text = " ".join(str(cell.value).replace("_x000D_", " ").split())
            if text:
                texts += [""] * (cell.column - 1 - len(texts)) + [text]
        cells.rows.append(texts)
    while cells.rows and not cells.rows[-1]:
        cells.rows.pop()
    _add_merges_and_formulas(sheet, cells, calculated)
    if cells.uncalculated and not cells.rows:
        cells.rows.append([])
    return cells


def _add_merges_and_formulas(sheet: Any, cells: Cells, calculated: bool) -> None:
    """openpyxl gives merges only by making a cell for every place in them, with no bound."""
    zeros: list[Place] = []
    row = column = 0
    with sheet._get_source() as source:
        for _, element in iterparse(source):
            if element.tag == _CELL:
                name = element.get("r")
                place = coordinate_to_tuple(name) if name else (row + 1, column + 1)
                column, result = place[1], element.findtext(_VALUE)
                if element.find(_FORMULA) is None:
                    continue
                if result == "0":
                    zeros.append(place)
                elif result or (result == "" and element.get("t") == "str"):
                    calculated = True
                else:
                    cells.uncalculated.append(place)
            elif element.tag == _ROW:
                row, column = int(float(element.get("r", row + 1))), 0
                element.clear()
            elif element.tag == _MERGE:
                cells.merged.append(CellRange(element.get("ref")))
    if not calculated:  # XlsxWriter, and so pandas, stores 0 for every formula
        cells.uncalculated += zeros
