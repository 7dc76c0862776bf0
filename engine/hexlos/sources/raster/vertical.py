"""What a stored height means: its unit, and whether it counts up or down."""

import math
from typing import NamedTuple

import pyproj
from rasterio.crs import CRS

from hexlos.checks import shown
from hexlos.errors import MapError
from hexlos.lengths import FOOT, parse_length
from hexlos.sources.options import MapOptions
from hexlos.sources.raster.frame import Frame, given_crs
from hexlos.sources.raster.opening import Dataset
from hexlos.sources.remarks import Remarks

_UNSAID = ("", "unknown", "unspecified", "none", "1")


class _Axis(NamedTuple):
    metres: float
    down: bool


def height_unit(
    dataset: Dataset, index: int, frame: Frame, options: MapOptions, remarks: Remarks
) -> float:
    """Metres of height in one unit of the band: negative where it holds depths."""
    given = _vertical_axis(given_crs(options.crs)) if options.crs else None
    axis = given or _vertical_axis(dataset.crs)
    name = (dataset.units[index - 1] or "").strip().lower()
    if options.z_unit:
        metres, why = FOOT if options.z_unit == "ft" else 1.0, "as `z_unit` says"
    elif axis and (given or name in _UNSAID):
        metres, why = axis.metres, "as the CRS says"
    elif name not in _UNSAID:
        metres, why = _named_unit(name), "as the band says"
        if axis and not math.isclose(axis.metres, metres, rel_tol=1e-4):
            remarks.doubts.append(
                f"heights are read in {_word(metres)}, as the band says, but the CRS says "
                f"{_word(axis.metres)}; settle it with `z_unit`"
            )
    elif frame.crs and _is_foot(frame.unit or 0):
        metres, why = FOOT, "assumed from the CRS (`z_unit`)"
    else:
        metres, why = 1.0, "assumed (`z_unit`)"
    remarks.notes.append(f"heights in {_word(metres)}, {why}")
    if axis.down if axis else _holds_depths(dataset.tags(index)):
        remarks.notes.append("the values are depths, so a larger one is lower ground")
        return -metres
    return metres


def _vertical_axis(crs: CRS | None) -> _Axis | None:
    if not crs:
        return None
    try:
        axes = pyproj.CRS.from_wkt(crs.to_wkt(version="WKT2_2019")).axis_info
    except pyproj.exceptions.CRSError as error:
        raise MapError("its CRS cannot be read; name another with `crs`") from error
    for axis in axes:
        if axis.direction in ("up", "down"):
            metres = axis.unit_conversion_factor
            return _Axis(FOOT if _is_foot(metres) else metres, axis.direction == "down")
    return None


def _holds_depths(attributes: dict[str, str]) -> bool:
    """As netCDF's CF conventions say it."""
    if direction := attributes.get("positive"):
        return direction.strip().lower() == "down"
    return attributes.get("standard_name", "").startswith("sea_floor_depth")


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
