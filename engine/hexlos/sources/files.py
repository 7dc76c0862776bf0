"""Which reader takes a file."""

from pathlib import Path

from hexlos.errors import MapError
from hexlos.files.text import refuse_remote
from hexlos.sources.board import read_board
from hexlos.sources.csv import read_csv
from hexlos.sources.options import MapOptions
from hexlos.sources.printed import SheetChoice
from hexlos.sources.remarks import Remarks
from hexlos.terrain import HexMap

_CSV = (".csv", ".tsv", ".tab", ".txt")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")


def read_map(
    name: str, options: MapOptions, remarks: Remarks, sheet: SheetChoice | None = None
) -> HexMap:
    """Any map but a scenario. `sheet` picks one sheet's hexes from a list that has several."""
    refuse_remote(name, options.allow_remote)
    path = Path(name)
    suffix = path.suffix.lower()
    if suffix in _WORKBOOKS:
        raise MapError("this is a workbook; save the map's sheet as CSV, and load that")
    if suffix == ".board":
        return read_board(path, options, remarks)
    if suffix in _CSV and not _is_ascii_raster(path):
        return read_csv(path, options, remarks, sheet)
    from hexlos.sources.raster import read_raster  # rasterio is slow to import

    return read_raster(name, options, remarks)


def _is_ascii_raster(path: Path) -> bool:
    """ArcGIS saves its ASCII grids as .txt."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return file.read(6).lower() in (b"ncols ", b"ncols\t", b"north:")
    except OSError:
        return False  # the CSV reader says what is wrong
