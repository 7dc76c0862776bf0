"""A raster's georeferencing: its CRS and transform, with what the options add."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from affine import Affine
from rasterio.crs import CRS

from hexlos.checks import wrong
from hexlos.errors import MapError
from hexlos.files.text import REMOTE_FIX
from hexlos.grid.layout import LINE_SPACING, Floats
from hexlos.limits import MAX_SIDE
from hexlos.sources.options import MapOptions
from hexlos.sources.raster.cells import CellBox
from hexlos.sources.raster.netcdf import read_axes
from hexlos.sources.raster.network import proj_is_online
from hexlos.sources.raster.opening import Dataset
from hexlos.sources.remarks import Remarks

_AUTHORITY_CODE = re.compile(r"(?!https?:|ftp:)[A-Z_0-9]+:{1,2}[A-Z_0-9.+]+|[0-9]{1,9}", re.I)
_DEFINITION = re.compile(r"\+?(proj|init)=|[A-Z_]{5,}\[")
_GRID_FILE = re.compile(r'(?:grids=|PROJ4_GRIDS"|PARAMETERFILE\[)([^\]]*)', re.IGNORECASE)


@dataclass(frozen=True)
class Frame:
    """Ties cell positions (column, row) to coordinates. The first cell's centre is (0.5, 0.5)."""

    transform: Affine
    shape: tuple[int, int]
    """The raster's rows and columns."""
    crs: str | None
    """WKT, or None where the coordinates are not tied to the Earth."""
    unit: float | None
    """Metres in one unit of the coordinates; None where they are angles."""
    is_picture: bool = False
    """Without a transform, the coordinates are the cell positions, and y runs down."""

    @property
    def extent(self) -> CellBox:
        return CellBox(0, 0, *self.shape[::-1])

    @cached_property
    def in_degrees(self) -> bool:
        if self.crs is None or self.unit is not None:
            return False
        return math.isclose(CRS.from_wkt(self.crs).units_factor[1], math.pi / 180, rel_tol=1e-5)

    @property
    def middle_x(self) -> float:
        return float((self.transform @ (self.shape[1] / 2, self.shape[0] / 2))[0])

    def positions(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """The inverse of `transform`. Unlike `~transform`, it subtracts the large origin first."""
        (a, b), (d, e) = np.linalg.inv(np.transpose(self.transform.column_vectors[:2]))
        x, y = x - self.transform.c, y - self.transform.f
        return a * x + b * y, d * x + e * y


def place_of(dataset: Dataset, crs: CRS | None) -> tuple[Affine, CRS | None, float | None]:
    """The transform, the CRS, and the metres in a unit of the axes, if they say."""
    transform, axes = dataset.transform, read_axes(dataset)
    if axes is None:
        return _checked(transform), crs, None
    own = axes.transform
    if crs and crs.is_projected and axes.metres:
        ratio = axes.metres / crs.linear_units_factor[1]
        own = own if math.isclose(ratio, 1, rel_tol=1e-5) else Affine.scale(ratio) @ own
    corners = np.array([[0, dataset.width, 0], [0, 0, dataset.height]])
    apart = np.abs(np.subtract(~_checked(own) @ (transform @ tuple(corners)), corners)).max()
    # GDAL's may come from attributes, which have more digits than the axes.
    transform = transform if apart < 0.1 else own
    return transform, crs or (CRS.from_epsg(4326) if axes.in_degrees else None), axes.metres


def _checked(transform: Affine) -> Affine:
    if not all(abs(term) < 1e15 for term in transform) or abs(transform.determinant) < 1e-30:
        raise MapError("the raster's transform gives its cells no size; georeference it again")
    return transform


def checked_crs(crs: CRS | None, allow_remote: bool) -> str | None:
    """The WKT of a CRS that is tied to the Earth."""
    if not crs or not (crs.is_geographic or crs.is_projected):
        return None
    wkt: str = crs.to_wkt(version="WKT2_2019")
    # Read from the text, since pyproj looks for a grid's file when asked to list it.
    grids = _GRID_FILE.findall(wkt)
    if not allow_remote and any(proj_is_online() or re.search(r"//|\\\\", name) for name in grids):
        raise MapError(f"its CRS names a grid that could come from the network; {REMOTE_FIX}")
    return wkt


def read_frame(dataset: Dataset, options: MapOptions, remarks: Remarks) -> Frame:
    stated = given_crs(options.crs) if options.crs else dataset.crs
    transform, crs, axis_unit = place_of(dataset, stated)
    if options.cell_size:
        crs = stated
    elif crs and not stated:
        remarks.notes.append("its axes are in degrees, taken as WGS 84 (`crs`)")
    wkt = checked_crs(crs, bool(options.allow_remote))
    width, frame = math.hypot(transform.a, transform.d), partial(Frame, transform, dataset.shape)
    if transform == Affine.identity():
        if options.cell_size is None:
            has_heights = options.z_range or options.z_unit or options.rgb
            also = "" if has_heights else ", and for a heightmap `z_range` LOW HIGH"
            raise MapError(f"the raster does not say how large a cell is; add `cell_size`{also}")
        options.refuse(("crs",), "a picture that is not placed on the Earth")
        return frame(None, options.cell_size, is_picture=True)
    if crs and wkt:
        options.refuse(("cell_size",), "a raster with a CRS")
        return frame(wkt, None if crs.is_geographic else crs.linear_units_factor[1])
    if options.cell_size:
        return frame(None, options.cell_size / width)
    if crs:  # a local survey: a unit, but no place
        return frame(None, crs.units_factor[1])
    if axis_unit:
        remarks.notes.append(f"no CRS; its axes make cells {width * axis_unit:g} m wide")
        return frame(None, axis_unit)
    _refuse_degrees(transform, dataset, options)
    remarks.notes.append(f"no CRS, so cells are taken as {width:g} m wide (`crs`, `cell_size`)")
    return frame(None, 1.0)


def given_crs(text: str) -> CRS:
    # GDAL would also take a URL or a file's name.
    if _AUTHORITY_CODE.fullmatch(text) or _DEFINITION.match(text):
        with suppress(ValueError):
            read = CRS.from_wkt if "[" in text else CRS.from_user_input
            return read(f"EPSG:{text}" if text.isdigit() else text)
    raise wrong("crs", text, "give a code such as EPSG:4326, PROJ text or WKT", MapError)


def _refuse_degrees(transform: Affine, dataset: Dataset, options: MapOptions) -> None:
    width = math.hypot(transform.a, transform.d)
    (west, north), (east, south) = transform @ (0, 0), transform @ (dataset.width, dataset.height)
    on_the_globe = max(abs(west), abs(east)) <= 361 and max(abs(south), abs(north)) <= 91
    if width >= (1 if on_the_globe else 0.01):
        return
    # If they are degrees, the map may also be too wide: name both fixes in one message.
    across = 111_320 * max(abs(east - west), abs(north - south))
    needed = smallest_hex(across)
    too_wide = on_the_globe and needed > options.metres_a_hex and not options.bounds
    raise MapError(
        f"there is no CRS, and cells are {width:.3g} units wide; if those are degrees, add "
        f"`crs` EPSG:4326{f' `hex_size` {needed:g}m' * too_wide}, and if not, `cell_size`"
    )


def smallest_hex(metres_across: float) -> float:
    """A round hex size at which this much ground fits the size limit, in either direction."""
    least = metres_across / (MAX_SIDE - 1) / LINE_SPACING
    step = 10.0 ** math.floor(math.log10(least))
    return math.ceil(least / step) * step
