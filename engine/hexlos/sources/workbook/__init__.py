"""Excel workbooks. One sheet becomes CSV text, so that every rule for CSV holds for it."""

from pathlib import Path

from openpyxl import Workbook

from hexlos.checks import listed, shown
from hexlos.errors import MapError
from hexlos.sources.csv import read_table
from hexlos.sources.options import MapOptions
from hexlos.sources.remarks import Remarks, naming
from hexlos.sources.workbook.cells import Cells, read_cells
from hexlos.sources.workbook.opening import opened
from hexlos.sources.workbook.table import SEPARATOR, as_csv, could_be_a_map
from hexlos.terrain import HexMap


def read_workbook(name: str, options: MapOptions, remarks: Remarks) -> HexMap:
    with opened(Path(name)) as (book, calculated):
        filled = []
        for title in _titles(book, options.sheet):
            with naming(f"sheet {shown(title)}"):
                filled.append(read_cells(book[title], calculated))
    cells = _chosen([each for each in filled if each.rows], options)
    if len(book.sheetnames) > 1 and options.sheet is None:
        remarks.notes.append(f"the map is the sheet {shown(cells.title)} (`sheet`)")
    place = f"sheet {shown(cells.title)}"
    with naming(place):
        text = as_csv(cells, options)
        return read_table(f"{name}: {place}", text, options, remarks, SEPARATOR).hexmap


def _titles(book: Workbook, wanted: str | None) -> list[str]:
    """The sheet that is named, or else those that are not hidden."""
    titles = [sheet.title for sheet in book.worksheets]
    if not titles:
        raise MapError("no sheet of cells can be read; save it as an ordinary Excel workbook")
    if wanted is not None:
        found = [title for title in titles if title.strip().casefold() == wanted.casefold()]
        if not found:
            raise MapError(f"there is no sheet {shown(wanted)}; set `sheet` to {listed(titles)}")
        return [wanted] if wanted in found else found
    return [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]


def _chosen(filled: list[Cells], options: MapOptions) -> Cells:
    """Goes by looks and not by what loads, or a slip in the map would select another sheet."""
    if not filled:
        raise MapError(
            f"the sheet {shown(options.sheet)} is empty"
            if options.sheet
            else "every sheet is empty or hidden; a hidden one is read if `sheet` names it"
        )
    likely = filled if len(filled) == 1 else [c for c in filled if could_be_a_map(c, options)]
    if len(likely) != 1:
        problem = "several sheets could be the map" if likely else "no sheet looks like a map"
        titles = listed([cells.title for cells in likely or filled])
        raise MapError(f"{problem}; set `sheet` to one of {titles}")
    return likely[0]
