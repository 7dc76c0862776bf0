"""A plane under the map on which distances are true, whatever the raster's CRS."""

from dataclasses import dataclass

import numpy as np
import pyproj
from numpy.typing import NDArray
from rasterio.crs import CRS

from hexlos.errors import MapError
from hexlos.grid.layout import Floats
from hexlos.sources.raster.frame import Frame
from hexlos.sources.remarks import Remarks
from hexlos.terrain.placement import Placement, reproject

Points = NDArray[np.complex128]
"""Metres on the plane: the real part to the right, the imaginary part down the page."""

TRUE_ENOUGH = 0.002
"""A CRS whose scale is within this of 1, as UTM's is, is its own plane."""

_WARNED_STRETCH, _REFUSED_STRETCH = 0.01, 0.1
_OFF_THE_EARTH = "in its CRS, these coordinates are not on the Earth; name the right `crs`"


@dataclass(frozen=True)
class Plane:
    frame: Frame
    crs: str | None
    """None where the raster's own coordinates serve."""
    up: complex = 1j
    """The direction of the top of the page, in the plane's own x + iy."""
    central_longitude: float | None = None

    @property
    def _unit(self) -> float:
        return 1.0 if self.crs else self.frame.unit or 1.0

    def points(self, x: Floats, y: Floats) -> Points:
        """Where the raster's coordinates lie on the plane."""
        if self.crs:
            x, y = reproject(self.frame.crs, self.crs, x, y)
        points = np.asarray((x + 1j * y) * self._unit, np.complex128)
        if not np.isfinite(points).all():
            raise MapError("the map's edge or an anchor is off the Earth; check `crs` and `anchor`")
        return points if self.frame.is_picture else np.conj(points * 1j / self.up)

    def placement(self, origin: complex, step: complex) -> Placement:
        """Puts the page point x + iy at `origin + step * (x + iy)`."""
        ends = np.array([step, step * 1j, origin]) / self._unit
        if not self.frame.is_picture:
            ends = np.conj(ends) * self.up / 1j
        (a, b, c), (d, e, f) = ends.real.tolist(), ends.imag.tolist()
        return Placement((a, b, c, d, e, f), self.frame.crs, self.crs, self.central_longitude)


def true_plane(frame: Frame, x: Floats, y: Floats, remarks: Remarks) -> Plane:
    """The raster's own plane if it is true around these points, or else a stereographic one."""
    if frame.crs is None:
        return Plane(frame, None)
    x, y = np.meshgrid(np.linspace(x.min(), x.max(), 3), np.linspace(y.min(), y.max(), 3))
    crs = pyproj.CRS.from_wkt(frame.crs)
    if crs.ellipsoid is None:
        raise MapError("its CRS does not give the shape of the Earth; name another with `crs`")
    radius, flattening = crs.ellipsoid.semi_major_metre, crs.ellipsoid.inverse_flattening
    figure = f"+a={radius} +rf={flattening}" if flattening else f"+R={radius}"
    # An ellipsoid without a datum: PROJ then makes no datum shift, and needs no grid files.
    lon, lat = reproject(frame.crs, f"+proj=longlat {figure}", x[1, 1], y[1, 1])
    if not abs(lat) <= 90:
        raise MapError(_OFF_THE_EARTH)
    if frame.in_degrees and np.ptp(x) > 270 and y.min() * y.max() > 0:  # a ring round a pole
        lat = np.copysign(90.0, lat)
    local = CRS.from_string(f"+proj=stere +lat_0={lat:.9f} +lon_0={lon:.9f} {figure}").to_wkt()

    def on_local(dx: float, dy: float) -> Points:
        east, north = reproject(frame.crs, local, x + dx, y + dy)
        return east + 1j * north

    # A stereographic plane is true at its centre, and grows by this much away from it.
    here = on_local(0, 0)
    growth = (np.abs(here) / (2 * radius)) ** 2
    if frame.unit:  # measure the CRS's scale with 10 m steps, in directions about 45 degrees apart
        step = 10 / frame.unit
        moves = [on_local(step * np.cos(a), step * np.sin(a)) - here for a in np.arange(4) * 0.79]
        if (np.abs(np.abs(moves) / 10 / (1 + growth) - 1) < TRUE_ENOUGH).all():
            return Plane(frame, None)
    worst = float(growth.max())
    if np.isnan(worst) and frame.unit is None and np.abs(y).max() > 100:
        raise MapError(_OFF_THE_EARTH)
    if not worst < _REFUSED_STRETCH:
        raise MapError("this is too much of the globe for a flat map; choose a part with `bounds`")
    if worst > _WARNED_STRETCH:
        remarks.doubts.append(f"so wide a map cannot be flat: rim hexes are {worst:.0%} small")
    remarks.notes.append("hexes laid out at true distances, on a plane centred on the map")
    if frame.unit is None:
        return Plane(frame, local, central_longitude=float(x[1, 1]) if frame.in_degrees else None)
    up = complex((on_local(0, 10 / frame.unit) - here)[1, 1])
    return Plane(frame, local, up / abs(up))
