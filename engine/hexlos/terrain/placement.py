"""Where a map's hexes lie in the coordinates of the raster that it came from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Placement:
    """Page coordinates go through `affine` into `plane_crs`, and from there into `crs`.

    The plane is one on which distances are true. Every field is plain JSON, for the file.
    """

    affine: tuple[float, float, float, float, float, float]
    """(a, b, c, d, e, f): the page point (x, y) is (ax + by + c, dx + ey + f) on the plane."""
    crs: str | None = None
    """The raster's CRS as WKT, if it has one."""
    plane_crs: str | None = None
    """The plane's CRS as WKT, or None where the raster's own coordinates serve."""

    def to_source(self, x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        """The raster's coordinates of page points."""
        a, b, c, d, e, f = self.affine
        x, y = np.asarray(x, dtype=np.float64), np.asarray(y, dtype=np.float64)
        return self._reproject(self.plane_crs, self.crs, a * x + b * y + c, d * x + e * y + f)

    def to_page(self, x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        """The page coordinates of points in the raster's coordinates."""
        a, b, c, d, e, f = self.affine
        x, y = np.asarray(x, dtype=np.float64), np.asarray(y, dtype=np.float64)
        x, y = self._reproject(self.crs, self.plane_crs, x, y)
        determinant = a * e - b * d
        return (e * (x - c) - b * (y - f)) / determinant, (a * (y - f) - d * (x - c)) / determinant

    def _reproject(
        self, source: str | None, target: str | None, x: Floats, y: Floats
    ) -> tuple[Floats, Floats]:
        if self.plane_crs is None:
            return x, y
        from rasterio.warp import transform  # slow to import, and lookups never need it

        x, y = np.broadcast_arrays(x, y)
        xs, ys = transform(source, target, x.ravel(), y.ravel())
        return np.reshape(xs, x.shape), np.reshape(ys, y.shape)
