"""Opens rasters so that a stranger's file cannot make GDAL reach the network.

GDAL follows references in many formats, and in the files that it finds beside a raster. So only
formats that hold their own cells are opened, and a VRT only once all it names has been checked.
"""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import rasterio
from rasterio._err import CPLE_BaseError  # GDAL's own errors have no public name
from rasterio.drivers import raster_driver_extensions
from rasterio.errors import CRSError, RasterioError
from rasterio.io import DatasetReader

from hexlos.checks import listed, shown
from hexlos.errors import MapError
from hexlos.files.inputs import note_input
from hexlos.files.text import is_remote, read_start, refuse_remote
from hexlos.sources.file_kinds import not_a_map
from hexlos.sources.raster.decompression import refuse_large_block
from hexlos.sources.raster.mosaic import masked
from hexlos.sources.raster.netcdf import read_axes
from hexlos.sources.raster.network import could_be_remote
from hexlos.sources.raster.text_grid import cleaned
from hexlos.sources.raster.truncation import refuse_truncated
from hexlos.sources.raster.vrt import is_vrt, local_sources
from hexlos.sources.remarks import naming

Dataset = Any
"""An open rasterio dataset; rasterio has no type stubs."""

# For a VRT's sources and for sidecars, GDAL picks the driver itself. These formats are safe there:
# GDAL tries them before any driver that follows references, or knows them by their first bytes.
_INNER_DRIVERS = ("GTiff", "HFA", "AAIGrid", "DTED", "PNG", "JPEG", "SRTMHGT", "netCDF", "USGSDEM")
_DRIVERS = (
    *_INNER_DRIVERS,
    *("GRASSASCIIGrid", "ISG", "JDEM", "GIF", "BMP", "PCRaster", "Leveller", "Terragen", "BT"),
    *("JP2OpenJPEG", "GRIB", "RST", "GSAG", "GSBG", "GS7BG", "WEBP", "PNM", "GTX", "ACE2", "GXF"),
    *("BAG", "HDF5", "HDF5Image", "NWT_GRD", "SAGA", "HF2", "ZMap", "SIGDEM", "RRASTER"),
    *("GPKG", "AIG", "ENVI", "EHdr"),
)
_SHARED_ENDINGS = ("VRT", "PDS4", "MAP", "KMLSUPEROVERLAY", "PDF")
"""Drivers whose endings seldom mean a raster of heights."""
_DESCRIPTION = re.compile(
    rb"<(?:VRTDataset|GDAL|WCS_|WMT_|WMS_|(?:wmts:)?Capabilities|TileMap|Services|kml)|stac_version",
    re.IGNORECASE,
)
# In case a check misses something: GDAL may fetch only the URL "none", and run no Python.
_OFFLINE = {"CPL_VSIL_CURL_ALLOWED_FILENAME": "none", "GDAL_VRT_ENABLE_PYTHON": "NO"}
# Reading many rows at once, GDAL takes the missing end of a .bil or the like for zeros.
_SETTINGS = {"GDAL_CACHEMAX": 96 << 20, "GDAL_ONE_BIG_READ": "NO"}
_MAX_DEPTH = 8


@contextmanager
def open_raster(name: str, allow_remote: bool, variable: str | None = None) -> Iterator[Dataset]:
    """The open raster. Any GDAL error while it is open becomes a MapError."""
    try:
        with rasterio.Env(**_SETTINGS, **({} if allow_remote else _OFFLINE)), ExitStack() as stack:
            dataset = stack.enter_context(_open_checked(name, allow_remote, stack))
            if not dataset.count:
                drivers = ("netCDF", "HDF5Image", "GPKG")
                dataset = stack.enter_context(_opened(_subdataset(dataset, variable), drivers))
            elif variable not in (None, dataset.tags(1).get("NETCDF_VARNAME")):
                raise MapError(
                    f"there is no variable {shown(variable)}; give `band` a band's number"
                )
            if axes := read_axes(dataset):
                with rasterio.Env(GDAL_NETCDF_BOTTOMUP=axes.bottom_up):
                    dataset = stack.enter_context(_opened(dataset.name, ("netCDF",)))
            yield _accepted(dataset)
    except (RasterioError, CRSError, CPLE_BaseError, UnicodeError) as error:
        if is_remote(name):
            raise MapError("the raster cannot be fetched; check its address") from error
        raise MapError(
            "the raster cannot be read, and may be damaged or cut short; fetch or export it "
            "again, with any files that belong beside it"
        ) from error


def _open_checked(name: str, allow_remote: bool, stack: ExitStack) -> Dataset:
    refuse_remote(name, allow_remote)
    if is_remote(name):
        return _opened(name, None)
    path = Path(name).absolute()
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises for a name that is too long)
        raise MapError("no such file")
    path = cleaned(path, stack)
    # The XYZ driver is only for .xyz files: it would take a list of hexes for cells 1 m wide.
    drivers = ("XYZ",) if path.suffix.lower() == ".xyz" else _DRIVERS
    name = _References(allow_remote, stack).name_for(path, drivers)
    return _opened(name, ("VRT",) if is_vrt(path) else None if allow_remote else drivers)


def _opened(path: Path | str, drivers: tuple[str, ...] | None) -> Dataset:
    try:
        # rasterio.open takes only one driver.
        return DatasetReader(str(path), driver=drivers and list(drivers))
    except RasterioError as error:
        if "not recognized" not in str(error):
            raise
        raise _unknown(Path(path), drivers) from None


def _accepted(dataset: Dataset) -> Dataset:
    """Call this only once its references are checked: GDAL opens overviews to list its files."""
    note_input(*dataset.files)  # with its sidecars, and the tiles of a VRT
    refuse_large_block(dataset)
    refuse_truncated(dataset)
    return dataset


def _unknown(path: Path, drivers: tuple[str, ...] | None) -> MapError:
    if not path.is_file():
        return MapError("this is not a raster that hexlos reads; name a file, such as a GeoTIFF")
    if drivers == _INNER_DRIVERS:
        return MapError(
            "it is damaged, or in a format that is not read through another file; "
            "name the tiles in place of a VRT, or save them as GeoTIFFs"
        )
    driver = raster_driver_extensions().get(path.suffix[1:].lower())
    if drivers and driver not in (None, *_SHARED_ENDINGS, *drivers):
        return MapError(
            f"files with this ending may be {driver}, whose references are not checked.\nIf it "
            "is that, save it as a GeoTIFF with gdal_translate, or trust it with `allow_remote`"
        )
    return not_a_map(path)


def _subdataset(dataset: Dataset, name: str | None) -> str:
    """A netCDF file of several variables has no band of its own."""
    tags = dataset.tags(ns="SUBDATASETS")
    parts = {v.rpartition(":")[2].lstrip("/"): v for k, v in tags.items() if k.endswith("_NAME")}
    if name not in parts:
        choice = listed(list(parts)) or "none"
        raise MapError(f"choose the variable that holds the heights with `band`: {choice}")
    return str(parts[name])


class _References:
    """Follows a raster's references, as GDAL would, to check its files and to mask its VRTs."""

    def __init__(self, allow_remote: bool, stack: ExitStack) -> None:
        self._allow_remote, self._stack = allow_remote, stack
        self._names: dict[Path, str] = {}
        self._folders: dict[Path, dict[str, list[Path]]] = {}

    def name_for(self, path: Path, drivers: tuple[str, ...], depth: int = 0) -> str:
        """What to open in place of this file."""

        def follow(other: Path) -> str:
            with naming(other.name):
                return self._names.get(other) or self.name_for(other, _INNER_DRIVERS, depth + 1)

        if depth > _MAX_DEPTH:
            raise MapError("its files refer to each other in a circle, or too deeply")
        if not self._allow_remote:
            self._refuse_remote(path, drivers, follow)
        copy = masked(path, follow) if is_vrt(path) else None
        self._names[path] = str(path) if copy is None else self._stack.enter_context(copy).name
        return self._names[path]

    def _refuse_remote(
        self, path: Path, drivers: tuple[str, ...], follow: Callable[[Path], str]
    ) -> None:
        described = _is_description(path)
        if "<" in str(path) or ".gti." in path.name.lower():
            raise could_be_remote("GDAL may take its name for a description or a tile index")
        for notes in self._sidecars(path, f"{path.name}.aux", f"{path.stem}.aux"):
            if notes.is_file() and notes.stat().st_size and _is_description(notes):
                raise could_be_remote(f"{shown(notes.name)} describes data that is kept elsewhere")
        inner = local_sources(path) if described else []
        for other in (*inner, *self._sidecars(path, f"{path.name}.msk", f"{path.name}.ovr")):
            follow(other)
        with _opened(path, ("VRT",) if described else drivers) as dataset:
            if dataset.tags(ns="OVERVIEWS"):
                raise could_be_remote("its metadata names a file of overviews")
            _accepted(dataset)

    def _sidecars(self, path: Path, *names: str) -> list[Path]:
        """The files beside `path` with these names, which GDAL finds in any letter case."""
        if path.parent not in self._folders:
            files = self._folders[path.parent] = {}
            try:
                for file in path.parent.iterdir():
                    files.setdefault(file.name.lower(), []).append(file)
            except OSError as error:
                raise could_be_remote("its folder cannot be listed") from error
        files = self._folders[path.parent]
        return [file for name in names for file in files.get(name.lower(), [])]


def _is_description(path: Path) -> bool:
    """Whether the file only says where data is kept, as a VRT or a WMS file does."""
    header = path / "hdr.adf"  # an ArcInfo grid is a folder
    start = read_start(header if os.path.exists(header) else path, 1 << 14)  # noqa: PTH110
    # GDAL reads a description only as far as the first NUL, and a TIFF has one at once.
    return bool(_DESCRIPTION.search(start.partition(b"\0")[0]))
