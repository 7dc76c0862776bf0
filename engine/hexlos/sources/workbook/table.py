"""A sheet as the CSV text that means the same."""

import csv
import io
from dataclasses import replace
from itertools import islice

from openpyxl.utils import get_column_letter

from hexlos.errors import MapError
from hexlos.sources.csv.cells import cleaned
from hexlos.sources.csv.grid_form import is_title
from hexlos.sources.csv.header import ListHeader, find_header
from hexlos.sources.options import MapOptions
from hexlos.sources.remarks import Remarks
from hexlos.sources.staggered import FEWEST_HEXES
from hexlos.sources.workbook.cells import Place, SheetCells, require_cells_in_limit

SEPARATOR = ","
_LOOKED_AT = 200
"""The rows, and the cells of each, that show whether a sheet holds a grid."""


def could_be_a_map(cells: SheetCells, options: MapOptions) -> bool:
    """Whether it has a list's header, or levels that are more than a legend's "woods, 3"."""
    for row in islice(filter(None, cells.rows), _LOOKED_AT):
        levels = [_is_level(text, options) for text in islice(filter(None, row), _LOOKED_AT)]
        if levels[0] or sum(levels) > 1:
            return True
    return bool(cells.uncalculated or find_header(_text(cells), Remarks(), SEPARATOR))


def as_csv(cells: SheetCells, options: MapOptions) -> tuple[str, MapOptions]:
    """Raises MapError where the map depends on a formula with no result, or an unclear merge."""
    text = _text(cells)
    header = find_header(text, Remarks(), SEPARATOR)
    for place in cells.uncalculated:
        if header is None or _is_read(place, header):
            raise MapError(
                f"cell {get_column_letter(place[1])}{place[0]} has a formula, but not its result; "
                "open the workbook in a spreadsheet, recalculate it and save it"
            )
    if header is None:
        return text, replace(options, staggered_axis=_staggered_axis(cells, options))
    for (row, column), label in cells.labels.items():
        if row > header.line and column - 1 == header.columns.get("hex"):
            cells.rows[row - 1][column - 1] = label
    _fill_merged_rows(cells, header)
    return _text(cells), options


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


def _fill_merged_rows(cells: SheetCells, header: ListHeader) -> None:
    """In a list, a cell merged down over several rows holds for each."""
    count = 0
    for merge in cells.merged:
        text = cells.text(merge.min_row, merge.min_col)
        if text and _is_read((merge.min_row, merge.min_col), header):
            below = cells.rows[merge.min_row : merge.max_row]
            require_cells_in_limit(count := count + len(below))
            for row in filter(None, below):
                row += [""] * (merge.min_col - len(row))
                row[merge.min_col - 1] = text


def _text(cells: SheetCells) -> str:
    """Rows of one width, as a spreadsheet saves them. With two cells, an empty row still counts."""
    width = max(2, *map(len, cells.rows))
    require_cells_in_limit(width * len(cells.rows))
    text = io.StringIO()
    writer = csv.writer(text, delimiter=SEPARATOR, lineterminator="\n")
    writer.writerows(row + [""] * (width - len(row)) for row in cells.rows)
    return text.getvalue()
