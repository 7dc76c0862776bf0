"""Opens rasters so that a stranger's file cannot make GDAL reach the network.

GDAL follows references in many formats, and in the files that it finds beside a raster. So only
formats that hold their own cells are opened, and a VRT only once all it names has been checked.
"""

import os
import re
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import rasterio
from rasterio._err import CPLE_BaseError  # GDAL's own errors have no public name
from rasterio.drivers import raster_driver_extensions
from rasterio.errors import CRSError, NotGeoreferencedWarning, RasterioError
from rasterio.io import DatasetReader

from hexlos.checks import listed, one_line, shown
from hexlos.errors import MapError
from hexlos.files.text import REMOTE_FIX, is_remote, read_start, refuse_remote
from hexlos.sources.looks import is_table, known_kind, table_of_heights
from hexlos.sources.raster.mosaic import MAX_DEPTH, Masker, source_path
from hexlos.sources.raster.netcdf import read_axes
from hexlos.sources.raster.swelling import refuse_large_block
from hexlos.sources.raster.text_grid import cleaned, needs_cleaning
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
_DESCRIPTION = re.compile(
    rb"<(?:VRTDataset|GDAL|WCS_|WMT_|WMS_|(?:wmts:)?Capabilities|TileMap|Services|kml)|stac_version",
    re.IGNORECASE,
)
_VRT_ELEMENTS = {
    *("vrtdataset", "srs", "geotransform", "metadata", "mdi", "vrtrasterband", "description"),
    *("nodatavalue", "hidenodatavalue", "colorinterp", "unittype", "offset", "scale", "nodata"),
    *("simplesource", "complexsource", "averagedsource", "sourcefilename", "sourceband"),
    *("sourceproperties", "srcrect", "dstrect", "scaleoffset", "scaleratio", "usemaskband"),
    *("colortable", "entry", "categorynames", "category", "overviewlist", "maskband", "lut"),
    *("histograms", "histitem", "histmin", "histmax", "bucketcount", "includeoutofrange"),
    *("approximate", "histcounts"),
}
_MAX_VRT_BYTES = 1 << 24
# In case a check misses something: GDAL may fetch only the URL "none", and run no Python.
_OFFLINE = {"CPL_VSIL_CURL_ALLOWED_FILENAME": "none", "GDAL_VRT_ENABLE_PYTHON": "NO"}
_CACHE_BYTES = 96 << 20


@contextmanager
def open_raster(name: str, allow_remote: bool, variable: str | None = None) -> Iterator[Dataset]:
    """The open raster. Any GDAL error while it is open becomes a MapError."""
    settings = {} if allow_remote else _OFFLINE
    try:
        with rasterio.Env(GDAL_CACHEMAX=_CACHE_BYTES, **settings), ExitStack() as stack:
            dataset = stack.enter_context(_open_checked(name, allow_remote, stack))
            dataset = stack.enter_context(_variable(dataset, variable))
            if axes := read_axes(dataset):
                with rasterio.Env(GDAL_NETCDF_BOTTOMUP=axes.bottom_up):
                    dataset = stack.enter_context(_opened(dataset.name, ("netCDF",)))
            yield dataset
    except (RasterioError, CRSError, CPLE_BaseError, UnicodeError) as error:
        cause = one_line(str(error.__cause__ or error), 160)
        raise MapError(f"the raster cannot be read, and may be damaged: {cause}") from error


def _open_checked(name: str, allow_remote: bool, stack: ExitStack) -> Dataset:
    refuse_remote(name, allow_remote)
    if is_remote(name):
        return _opened(name, None)
    path = Path(name).absolute()
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises for a name that is too long)
        raise MapError("no such file")
    path = stack.enter_context(cleaned(path))
    drivers: tuple[str, ...] | None = None
    if not allow_remote:
        # The XYZ driver is only for .xyz files: it would take a list of hexes for cells 1 m wide.
        drivers = ("XYZ",) if path.suffix.lower() == ".xyz" else _DRIVERS
        if _ReferenceChecker().check(path, drivers):
            drivers = ("VRT",)
    if _is_vrt(path):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", NotGeoreferencedWarning)
            return _opened(Masker(stack, _is_vrt).masked(path), ("VRT",))
    return _opened(path, drivers)


def _opened(path: Path | str, drivers: tuple[str, ...] | None) -> Dataset:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", NotGeoreferencedWarning)
        try:
            # rasterio.open takes only one driver.
            dataset = DatasetReader(str(path), driver=drivers and list(drivers))
        except RasterioError as error:
            if "not recognized" not in str(error):
                raise
            raise _unknown(path, drivers) from None
    with ExitStack() as unless_refused:
        refuse_large_block(unless_refused.enter_context(dataset))
        unless_refused.pop_all()
    return dataset


def _unknown(path: Path | str, drivers: tuple[str, ...] | None) -> MapError:
    unknown = "this is not a raster that hexlos knows"
    if isinstance(path, Path) and path.is_file():
        if kind := known_kind(path) or table_of_heights(path):
            return MapError(f"{unknown}.\nIt looks like {kind}")
        driver = raster_driver_extensions().get(path.suffix[1:].lower())
        if drivers and driver not in (None, "VRT", "PDS4", *drivers):
            return MapError(
                f"by its ending this is {driver}, whose references to other data are not checked.\n"
                "Save it as a GeoTIFF with gdal_translate, or if you trust it, use `allow_remote`"
            )
        if is_table(path):
            return MapError(f"{unknown}.\nIt looks like text; for hexes, give it the ending .csv")
    return MapError(f"{unknown}, nor a .csv, .board or .toml file; save it as a GeoTIFF")


@contextmanager
def _variable(dataset: Dataset, name: str | None) -> Iterator[Dataset]:
    """A netCDF file of several variables has no band of its own."""
    if dataset.count:
        if name is not None and name != dataset.tags(1).get("NETCDF_VARNAME"):
            raise MapError(f"there is no variable {shown(name)}; give `band` a band's number")
        yield dataset
        return
    tags = dataset.tags(ns="SUBDATASETS")
    parts = {v.rpartition(":")[2].lstrip("/"): v for k, v in tags.items() if k.endswith("_NAME")}
    if name not in parts:
        choice = listed(list(parts)) or "none"
        raise MapError(f"choose the variable that holds the heights with `band`: {choice}")
    with _opened(parts[name], ("netCDF", "HDF5Image", "GPKG")) as part:
        yield part


class _ReferenceChecker:
    """Follows a raster's references, as GDAL would, and refuses any that might not be local."""

    def __init__(self) -> None:
        self._checked: set[Path] = set()
        self._folders: dict[Path, dict[str, list[Path]]] = {}

    def check(self, path: Path, drivers: tuple[str, ...], depth: int = 0) -> bool:
        """Whether the file is a VRT."""
        if depth > MAX_DEPTH:
            raise MapError("its files refer to each other in a circle, or too deeply")
        is_vrt = _is_description(path)
        if depth and needs_cleaning(path):
            raise MapError("a VRT would misread this text grid; name the tiles in place of the VRT")
        if "<" in str(path) or ".gti." in path.name.lower():
            raise _refusal("GDAL may take its name for a description or a tile index")
        for notes in self._sidecars(path, f"{path.name}.aux", f"{path.stem}.aux"):
            if notes.is_file() and notes.stat().st_size and _is_description(notes):
                raise _refusal(f"{shown(notes.name)} describes data that is kept elsewhere")
        inner = _vrt_sources(path) if is_vrt else []
        for other in (*inner, *self._sidecars(path, f"{path.name}.msk", f"{path.name}.ovr")):
            if other not in self._checked:
                with naming(other.name):
                    self.check(other, _INNER_DRIVERS, depth + 1)
                self._checked.add(other)
        with _opened(path, ("VRT",) if is_vrt else drivers) as dataset:
            if dataset.tags(ns="OVERVIEWS"):
                raise _refusal("its metadata names a file of overviews")
        return is_vrt

    def _sidecars(self, path: Path, *names: str) -> list[Path]:
        """The files beside `path` with these names, which GDAL finds in any letter case."""
        if path.parent not in self._folders:
            files = self._folders[path.parent] = {}
            try:
                for file in path.parent.iterdir():
                    files.setdefault(file.name.lower(), []).append(file)
            except OSError as error:
                raise _refusal("its folder cannot be listed") from error
        files = self._folders[path.parent]
        return [file for name in names for file in files.get(name.lower(), [])]


def _is_description(path: Path) -> bool:
    """Whether the file only says where data is kept, as a VRT or a WMS file does."""
    header = path / "hdr.adf"  # an ArcInfo grid is a folder
    start = read_start(header if os.path.exists(header) else path, 1 << 14)  # noqa: PTH110
    # GDAL reads a description only as far as the first NUL, and a TIFF has one at once.
    return bool(_DESCRIPTION.search(start.partition(b"\0")[0]))


def _is_vrt(path: Path) -> bool:
    return path.is_file() and b"<VRTDataset" in read_start(path, 1024).partition(b"\0")[0]


def _vrt_sources(path: Path) -> list[Path]:
    """The files of a plain mosaic. Anything that GDAL might parse differently is refused."""
    data = read_start(path, _MAX_VRT_BYTES)
    try:
        text = re.sub(r"^\s*<\?xml[^<>]*\?>", "", data.decode("utf-8-sig"))
        odd = re.search(r"<[!?]|xmlns|&#", text)
        root = None if odd else ElementTree.fromstring(text)
    except (UnicodeError, ElementTree.ParseError) as error:
        if _is_vrt(path):
            raise MapError(f"this VRT is not valid XML in UTF-8: {one_line(str(error))}") from None
        odd = root = None
    if odd and _is_vrt(path):
        raise MapError(
            "this VRT has a comment, entity or namespace, which could hide a source; remove it"
        )
    if root is None or root.tag != "VRTDataset":
        if b"<kml" in data and b"NetworkLink" not in data:
            raise _unknown(path, None)
        raise _refusal("it describes data that is kept elsewhere")
    sources = []
    for element in root.iter():
        tag, content = element.tag.lower(), element.text or ""
        settings = {key.lower(): value for key, value in element.attrib.items()}
        plain = settings.get("subclass", "VRTSourcedRasterBand") == "VRTSourcedRasterBand"
        # GDAL takes an attribute in place of an element.
        hidden = len(settings) < len(element.attrib) or any(
            key.startswith(("source", "open", "srs")) for key in settings
        )
        if tag not in _VRT_ELEMENTS or hidden or not plain:
            raise MapError(
                f"it is a VRT with more than a plain mosaic, at <{one_line(tag)}>, so its sources "
                "cannot be checked.\nSave it as a GeoTIFF with gdal_translate, or if you trust it, "
                "use `allow_remote`"
            )
        if tag in ("srs", "sourcefilename") and is_remote(content) and content[:5] != "EPSG:":
            raise _refusal(f"it refers to {shown(content)}")
        if tag == "sourcefilename":
            sources.append(_source(path, content, settings.get("relativetovrt", "0")))
    return sources


def _source(vrt: Path, name: str, relative: str) -> Path:
    odd = name != name.strip() or re.search(r"[<>\r\n]|..:|^\\", name) or relative not in ("0", "1")
    if odd or is_remote(name):
        raise _refusal(f"it refers to {shown(name)}")
    return source_path(vrt, name, relative == "1")


def _refusal(cause: str) -> MapError:
    return MapError(f"{cause}, so reading it could reach the network; {REMOTE_FIX}")
