"""What a stored height means: its unit, and whether it counts up or down."""

import math

import pyproj
from rasterio.crs import CRS

from hexlos.checks import shown
from hexlos.errors import MapError
from hexlos.lengths import FOOT, parse_length
from hexlos.sources.options import MapOptions
from hexlos.sources.raster.cells import sparse_sample
from hexlos.sources.raster.frame import Frame, given_crs
from hexlos.sources.raster.opening import Dataset
from hexlos.sources.remarks import Remarks

_NO_UNIT = ("", "unknown", "unspecified", "none", "1")


def height_unit(
    dataset: Dataset, index: int, frame: Frame, options: MapOptions, remarks: Remarks
) -> float:
    """Metres of height in one unit of the band: negative where it holds depths."""
    given = _vertical_axis(given_crs(options.crs)) if options.crs else None
    axis = given or _vertical_axis(dataset.crs)
    name = (dataset.units[index - 1] or "").strip().lower()
    if options.z_unit:
        metres, why = FOOT if options.z_unit == "ft" else 1.0, "as `z_unit` says"
    elif axis and (given or name in _NO_UNIT):
        metres, why = abs(axis), "as the CRS says"
    elif name not in _NO_UNIT:
        metres, why = _named_unit(name), "as the band says"
        if axis and {abs(axis), metres} == {1.0, FOOT}:
            own, other = ("ft", "m") if metres == FOOT else ("m", "ft")
            raise MapError(
                f"its band says that heights are in {_word(metres)}, but its CRS says "
                f"{_word(abs(axis))}; add `z_unit` {own} to follow the band, or `z_unit` {other}"
            )
    elif frame.crs and _is_foot(frame.unit or 0):
        metres, why = FOOT, "assumed from the CRS (`z_unit`)"
    else:
        metres, why = 1.0, "assumed (`z_unit`)"
    remarks.notes.append(f"heights in {_word(metres)}, {why}")
    if axis < 0 if axis else _holds_depths(dataset, index):
        remarks.notes.append("the values are depths, so a larger one is lower ground")
        return -metres
    return metres


def _vertical_axis(crs: CRS | None) -> float | None:
    """Metres of height in one of its units, negative if it points down."""
    if not crs:
        return None
    try:
        axes = pyproj.CRS.from_wkt(crs.to_wkt(version="WKT2_2019")).axis_info
    except pyproj.exceptions.CRSError as error:
        raise MapError("its CRS cannot be read; name another with `crs`") from error
    for axis in axes:
        if axis.direction in ("up", "down"):
            metres = axis.unit_conversion_factor
            return (FOOT if _is_foot(metres) else metres) * (-1 if axis.direction == "down" else 1)
    return None


def _holds_depths(dataset: Dataset, index: int) -> bool:
    attributes = dataset.tags(index)
    if direction := attributes.get("positive"):  # as netCDF's CF conventions say it
        return bool(direction.strip().lower() == "down")
    if attributes.get("standard_name", "").startswith("sea_floor_depth"):
        return True
    names = [attributes.get(key) for key in ("standard_name", "long_name", "NETCDF_VARNAME")]
    if not any("depth" in str(name).lower() for name in (*names, dataset.descriptions[index - 1])):
        return False
    # Many files give that name to heights below the sea, which are negative already.
    values = sparse_sample(dataset, index) * dataset.scales[index - 1] + dataset.offsets[index - 1]
    return bool((values > 0).sum() > (values < 0).sum())


def _is_foot(metres: float) -> bool:
    """The survey foot, 2 parts in a million longer, counts, so that contours stay round."""
    return math.isclose(metres, FOOT, rel_tol=1e-4)


def _named_unit(name: str) -> float:
    if "foot" in name or "feet" in name or name in ("us-ft", "ftus", "ft_us"):
        return FOOT
    try:
        return parse_length("1" + name.split()[0], "the unit")
    except MapError:
        raise MapError(f"the band's unit is {shown(name)}; say which it is with `z_unit`") from None


def _word(metres: float) -> str:
    return {1.0: "metres", FOOT: "feet", 1000.0: "kilometres"}.get(metres, f"units of {metres:g} m")
