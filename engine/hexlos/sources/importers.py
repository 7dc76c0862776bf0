"""The registry of importers, which are found by the ending of a file's name."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from hexlos.checks import shown
from hexlos.errors import MapError
from hexlos.files.built import is_hexlos_file
from hexlos.files.inputs import note_input
from hexlos.files.text import GDAL_NAME_FIX, is_unicode, refuse_remote
from hexlos.sources.file_kinds import is_text_grid
from hexlos.sources.options import ANY, CSV, FITTING, OPTIONS, RASTER, TILED, WORKBOOK, MapOptions
from hexlos.sources.remarks import Remarks, naming
from hexlos.terrain import HexMap

MAX_TILES = 200
"""Rasters in one map. All are open at once, and macOS allows a program 256 files."""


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
_CSV = Importer("a CSV file", (".csv", ".tsv", ".tab", ".txt"), "csv:read_csv", (ANY, FITTING, CSV))
IMPORTERS = (
    _CSV,
    Importer(
        "a workbook",
        (".xlsx", ".xlsm"),
        "workbook:read_workbook",
        (ANY, FITTING, WORKBOOK, "position", "decimal", "curved"),
    ),
    Importer("a Tiled map", (".tmx", ".tmj"), "tiled:read_tiled", (ANY, TILED)),
    Importer("a board", (".board",), "board:read_board", (ANY,)),
    _RASTERS,
)
_OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".fods", ".numbers")


def file_names(given: object) -> list[str]:
    """The different names in one path, or a list of paths."""
    paths: Any = given if isinstance(given, list | tuple) and given else [given]
    for path in paths:
        if not (isinstance(path, str | os.PathLike) and isinstance(os.fspath(path), str)):
            raise MapError(f"a map is named by its path, not by {shown(path)}")
    return list(dict.fromkeys(map(os.fspath, paths)))


def map_name(names: Sequence[str]) -> str:
    """What messages call the map in these files."""
    return names[0] if len(names) == 1 else f"{names[0]} and {len(names) - 1:,} more"


def read_files(names: Sequence[str], options: MapOptions, remarks: Remarks) -> HexMap:
    """The map in any one file but a scenario, or in several rasters."""
    name, *others = names
    if len(names) > MAX_TILES:
        raise MapError(f"the limit is {MAX_TILES} rasters; join more in a VRT, with gdalbuildvrt")
    for file in names:
        with naming(file) if others else nullcontext():
            refuse_remote(file, options.allow_remote)
            importer = _importer(Path(file))
            if others and (is_scenario(file) or importer is not _RASTERS):
                raise MapError("only rasters join; for other maps, see a scenario's [sheets]")
            if importer is _RASTERS and not is_unicode(Path(file)):
                raise MapError(GDAL_NAME_FIX)
    note_input(name)
    options = replace(options, other_tiles=tuple(others) or None)
    unfit = (n for n, option in OPTIONS.items() if {n, option.group}.isdisjoint(importer.takes))
    options.refuse(unfit, importer.what)
    remarks.named_terrain |= {terrain for terrain, _ in options.terrain or ()}
    hexmap: HexMap = resolve_name(f"{__package__}.{importer.reader}")(name, options, remarks)
    return hexmap


def is_scenario(name: str) -> bool:
    return name.lower().endswith(".toml")


def is_csv(path: Path) -> bool:
    return _importer(path) is _CSV


def _importer(path: Path) -> Importer:
    ending = path.suffix.lower()
    if is_hexlos_file(path):
        raise MapError("this is a built file, not a map; `hexlos convert` writes its map as a list")
    if ending in _OTHER_WORKBOOKS:
        raise MapError(f"{ending} workbooks are not read; save it as .xlsx, or its sheet as CSV")
    importer = next((each for each in IMPORTERS if ending in each.endings), _RASTERS)
    # ArcGIS and GRASS save their text rasters as .txt.
    return _RASTERS if importer is _RASTERS or is_text_grid(path) else importer
