"""Where a map's hexes lie in the coordinates of the raster that it came from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hexlos.errors import MapError
from hexlos.grid.layout import Floats, Ints

WGS84 = "EPSG:4326"
_MOST_TRIES = 200


@dataclass(frozen=True)
class Placement:
    """Page coordinates go through `affine` into `plane_crs`, and from there into `crs`.

    Page coordinates count hexes right and down from the centre of id 0. The plane is one on which
    distances are true. Every field is plain JSON, so that a built file can hold it.
    """

    affine: tuple[float, float, float, float, float, float]
    """(a, b, c, d, e, f): the page point (x, y) is (ax + by + c, dx + ey + f) on the plane."""
    crs: str | None = None
    """The raster's CRS as WKT, if it has one."""
    plane_crs: str | None = None
    """The plane's CRS as WKT, or None where the raster's own coordinates serve."""
    central_longitude: float | None = None
    """For a raster in degrees: longitudes are given within 180 of this, as the raster has them."""

    def to_source(self, x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        """The raster's coordinates of page points; NaN where its CRS has no such place."""
        a, b, c, d, e, f = self.affine
        x, y = np.asarray(x, dtype=np.float64), np.asarray(y, dtype=np.float64)
        x, y = a * x + b * y + c, d * x + e * y + f
        if self.plane_crs is not None:
            x, y = reproject(self.plane_crs, self.crs, x, y)
        if self.central_longitude is not None:
            x = wrapped(x, self.central_longitude)
        return x, y

    def to_page(self, x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        """The page coordinates of points in the raster's coordinates."""
        a, b, c, d, e, f = self.affine
        x, y = np.asarray(x, dtype=np.float64), np.asarray(y, dtype=np.float64)
        if self.plane_crs is not None:
            x, y = reproject(self.crs, self.plane_crs, x, y)
        determinant = a * e - b * d
        return (e * (x - c) - b * (y - f)) / determinant, (a * (y - f) - d * (x - c)) / determinant


def wrapped(longitude: Floats, centre: float) -> Floats:
    """The same longitudes, within 180 degrees of `centre`."""
    turns: Floats = np.rint((longitude - centre) / 360)
    return longitude - 360 * turns


def between_knots(knots: Floats, spacing: int, rows: Ints) -> Floats:
    """These rows, interpolated from every `spacing`th, which is far quicker than `reproject`."""
    before, part = np.divmod(rows, spacing)
    rises: Floats = (knots[before + 1] - knots[before]) * (part / spacing)[:, None]
    return knots[before] + rises


def reproject(
    source: str | None, target: str | None, x: Floats, y: Floats
) -> tuple[Floats, Floats]:
    """Points from one CRS in another, and NaN for those that have no place there.

    This uses the PROJ that read the raster: pyproj's own may be older, and lack its projection.
    """
    # Slow to import, and lookups never need it.
    import rasterio
    from rasterio._err import CPLE_BaseError
    from rasterio.errors import CRSError
    from rasterio.warp import transform

    x, y = np.broadcast_arrays(x, y)
    moved = np.full((2, x.size), np.nan)
    pending = [np.flatnonzero(np.isfinite(x) & np.isfinite(y))]
    with rasterio.Env():  # or GDAL prints its errors
        for _ in range(_MOST_TRIES):
            if not pending:
                break
            some = pending.pop(0)
            try:
                moved[:, some] = transform(source, target, x.ravel()[some], y.ravel()[some])
            except (CRSError, UnicodeError) as error:
                raise MapError("the map's coordinate system cannot be read") from error
            except CPLE_BaseError:  # one bad point fails them all, so bisect
                pending += np.array_split(some, 2) if some.size > 1 else []
    moved[~np.isfinite(moved)] = np.nan
    return moved[0].reshape(x.shape), moved[1].reshape(y.shape)
