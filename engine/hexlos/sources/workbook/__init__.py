"""Excel workbooks. One sheet becomes CSV text, so that every rule for CSV holds for it."""

from pathlib import Path

from hexlos.checks import listed, shown
from hexlos.errors import MapError
from hexlos.sources.csv import read_table
from hexlos.sources.options import MapOptions
from hexlos.sources.remarks import Remarks, naming
from hexlos.sources.workbook.cells import SheetCells, read_cells
from hexlos.sources.workbook.opening import Book, opened
from hexlos.sources.workbook.table import SEPARATOR, as_csv, could_be_a_map
from hexlos.terrain import HexMap


def read_workbook(name: str, options: MapOptions, remarks: Remarks) -> HexMap:
    with opened(Path(name)) as book:
        filled = []
        for title in _titles(book, options.sheet):
            with naming(f"sheet {shown(title)}"):
                filled.append(read_cells(book, title))
    cells = _chosen([each for each in filled if each.rows], options)
    if len(book.parts) > 1 and options.sheet is None:
        remarks.notes.append(f"the map is the sheet {shown(cells.title)} (`sheet`)")
    place = f"sheet {shown(cells.title)}"
    with naming(place):
        text, options = as_csv(cells, options)
        table = read_table(f"{name}: {place}", text, options, remarks, SEPARATOR)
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
    likely = filled if len(filled) == 1 else [c for c in filled if could_be_a_map(c, options)]
    if len(likely) != 1:
        problem = "several sheets could be the map" if likely else "no sheet looks like a map"
        titles = listed([cells.title for cells in likely or filled])
        raise MapError(f"{problem}; set `sheet` to one of {titles}")
    return likely[0]
