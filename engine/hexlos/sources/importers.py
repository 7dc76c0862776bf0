"""The registry of importers, which are found by the ending of a file's name."""

from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

from hexlos.errors import MapError
from hexlos.files.text import read_start, refuse_remote
from hexlos.sources.options import ANY, CSV, FITTING, OPTIONS, RASTER, WORKBOOK, MapOptions
from hexlos.sources.remarks import Remarks
from hexlos.terrain import HexMap


@dataclass(frozen=True)
class Importer:
    what: str
    """What messages call its files."""
    endings: tuple[str, ...]
    reader: str
    """A function of (file name, options, remarks) in this package, imported only when needed."""
    takes: tuple[str, ...]
    """Groups of options, and single options by name. Any other option is refused."""


_RASTERS = Importer("a raster", (), "raster:read_raster", (ANY, FITTING, RASTER))
"""For every ending that no other importer has, since GDAL knows hundreds."""
IMPORTERS = (
    Importer("a CSV file", (".csv", ".tsv", ".tab", ".txt"), "csv:read_csv", (ANY, FITTING, CSV)),
    Importer(
        "a workbook",
        (".xlsx", ".xlsm"),
        "workbook:read_workbook",
        (ANY, FITTING, WORKBOOK, "position", "decimal"),
    ),
    Importer("a Tiled map", (".tmx", ".tmj"), "tiled:read_tiled", (ANY,)),
    Importer("a board", (".board",), "board:read_board", (ANY,)),
    _RASTERS,
)
_OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".fods", ".numbers")
_TEXT_RASTER_STARTS = (b"ncols ", b"ncols\t", b"north:")


def read_map(name: str, options: MapOptions, remarks: Remarks) -> HexMap:
    """The map in any file but a scenario."""
    refuse_remote(name, options.allow_remote)
    importer = _importer(Path(name))
    others = (n for n, option in OPTIONS.items() if {n, option.group}.isdisjoint(importer.takes))
    options.refuse(others, importer.what)
    hexmap: HexMap = resolve_name(f"{__package__}.{importer.reader}")(name, options, remarks)
    return hexmap


def _importer(path: Path) -> Importer:
    ending = path.suffix.lower()
    if ending in _OTHER_WORKBOOKS:
        raise MapError(f"{ending} workbooks are not read; save it as .xlsx, or its sheet as CSV")
    importer = next((each for each in IMPORTERS if ending in each.endings), _RASTERS)
    # ArcGIS and GRASS save their text rasters as .txt.
    if importer is _RASTERS or read_start(path, 6).lower() in _TEXT_RASTER_STARTS:
        return _RASTERS
    return importer
