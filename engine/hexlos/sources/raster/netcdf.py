"""A netCDF variable's axes, in any order, direction and unit. GDAL assumes that x comes last."""

import os
from typing import Any, NamedTuple

import numpy as np
from affine import Affine
from rasterio.errors import RasterioError
from rasterio.io import DatasetReader

from hexlos.checks import shown
from hexlos.errors import MapError
from hexlos.grid.layout import Floats
from hexlos.lengths import parse_length
from hexlos.sources.raster.truncation import classic_dimensions

_NAMES = {
    **dict.fromkeys(("x", "lon", "long", "longitude", "rlon", "easting", "east"), "x"),
    **dict.fromkeys(("y", "lat", "latitude", "rlat", "northing", "north"), "y"),
    **dict.fromkeys(("projection_x_coordinate", "grid_longitude"), "x"),
    **dict.fromkeys(("projection_y_coordinate", "grid_latitude"), "y"),
}
_COMPASS = {"e": "x", "east": "x", "w": "x", "west": "x", "n": "y", "north": "y"}
_EVEN = 0.1
"""How far, in cells, a coordinate may be from its place on an even axis."""
_MAX_AXIS = 1 << 24


class _Axis(NamedTuple):
    name: str
    role: str | None
    """Either x or y, where the file says."""
    values: Floats
    precision: float
    metres: float | None
    """In one unit of the values, if that is a length."""
    compass: bool
    """Whether the unit is degrees east or north."""


class Axes(NamedTuple):
    transform: Affine
    """For the variable as it is read with `bottom_up`."""
    bottom_up: bool
    """Whether to read the last row first."""
    metres: float | None
    in_degrees: bool


def read_axes(dataset: Any) -> Axes | None:
    """None unless this is a local netCDF variable with coordinates along its rows and columns."""
    path = dataset.files[0] if dataset.driver == "netCDF" and dataset.files else ""
    if not os.path.isfile(path) or min(dataset.shape) < 2:  # noqa: PTH113 (it may be a URL)
        return None
    variable = dataset.tags(1).get("NETCDF_VARNAME", "")
    if dataset.name.upper().startswith("NETCDF:"):
        variable = dataset.name.rpartition(":")[2]  # with its group
    axes = [_axis(path, name) for name in _dimensions(path, variable)]
    roles = [axis.role if axis else None for axis in axes]
    if {"x", "y"} <= set(roles) and any(roles[:-2]):
        raise MapError("the variable's last two axes are not its x and y; reorder with ncpdq")
    rows, cols = [None, None, *axes][-2:]
    if not (rows and cols) or (rows.values.size, cols.values.size) != dataset.shape:
        return None
    swapped = rows.role == "x" or cols.role == "y"
    x, y = (rows, cols) if swapped else (cols, rows)
    (x_start, x_step), (y_start, y_step) = _spacing(x), _spacing(y)
    if x.metres and y.metres:
        y_start, y_step = (value * y.metres / x.metres for value in (y_start, y_step))
    bottom_up = not swapped and y_step > 0
    if bottom_up:
        y_start, y_step = y_start + y_step * y.values.size, -y_step
    terms = (0, x_step, x_start, y_step, 0) if swapped else (x_step, 0, x_start, 0, y_step)
    transform = Affine(*terms, y_start)
    return Axes(transform, bottom_up, x.metres if y.metres else None, x.compass and y.compass)


def _spacing(axis: _Axis) -> tuple[float, float]:
    """Where the first cell starts, and the step to the next."""
    values = axis.values
    if np.abs(values).max() < 1e15:
        if axis.compass and axis.role == "x":
            values = np.unwrap(values, period=360)
        even, step = np.linspace(values[0], values[-1], values.size, retstep=True)
        rounding = axis.precision * np.abs(values).max()
        if step and np.abs(values - even).max() <= _EVEN * abs(step) + rounding:
            return float(values[0] - step / 2), float(step)
    raise MapError(
        f"the axis {shown(axis.name)} is not evenly spaced; "
        "put the heights on an even grid, as with gdalwarp -geoloc or cdo remapbil"
    )


def _axis(path: str, name: str) -> _Axis | None:
    try:
        line = DatasetReader(f'NETCDF:"{path}":{name}', driver=["netCDF"])
    except RasterioError:  # a dimension need not have coordinates
        return None
    with line:
        if line.count != 1 or line.height != 1 or line.width > _MAX_AXIS:
            return None
        stored, tags = line.read(1)[0].real, {k: v.lower() for k, v in line.tags(1).items()}
        values = stored.astype(np.float64) * line.scales[0] + line.offsets[0]
    unit = tags.get("units", "").strip()
    point = unit.removeprefix("degree").lstrip("s_ ") if unit.startswith("degree") else ""
    if point in ("w", "west"):
        values = -values
    hints = (tags.get("axis"), tags.get("standard_name"), name.rpartition("/")[2].lower())
    role = _COMPASS.get(point) or next((_NAMES[hint] for hint in hints if hint in _NAMES), None)
    try:
        metres = parse_length(f"1{unit}", "the unit") if unit[:1].isalpha() else None
    except MapError:
        metres = None
    precision = float(np.finfo(stored.dtype).eps) if stored.dtype.kind == "f" else 0.0
    return _Axis(name.lstrip("/"), role, values, precision, metres, point in _COMPASS)


def _dimensions(path: str, variable: str) -> list[str]:
    """The names of a variable's dimensions in order, which rasterio does not give."""
    try:
        if (classic := classic_dimensions(path)) is not None:
            return classic.get(variable, [])
        import h5py  # netCDF-4 is HDF5

        with h5py.File(path, "r", locking=False) as tree:
            # A file's only variable is named without its group.
            names: list[str] = []
            tree.visit(names.append)
            own = [f"/{name}" for name in sorted(names, key=len)]
            found = [tree[name] for name in own if name.endswith(f"/{variable.lstrip('/')}")]
            dimensions = next((each.dims for each in found if isinstance(each, h5py.Dataset)), ())
            return [axis[0].name if len(axis) else "" for axis in dimensions]
    except (OSError, ValueError, LookupError, RuntimeError) as error:
        raise MapError("the netCDF file's axes cannot be read, and it may be damaged") from error
