"""Longitude and latitude, for a raster that has other coordinates."""

from dataclasses import replace

import numpy as np

from hexlos.errors import MapError
from hexlos.grid.layout import Floats
from hexlos.sources.options import MapOptions
from hexlos.sources.raster.cells import Area
from hexlos.sources.raster.frame import Frame
from hexlos.sources.raster.network import refuse_online_shift
from hexlos.sources.values import Anchor
from hexlos.terrain.placement import WGS84, reproject

_MESH = 33


def without_lonlat(options: MapOptions, frame: Frame, area: Area) -> MapOptions:
    """The options with `bounds` and `anchor` in the raster's own coordinates."""
    if not (options.lonlat and (options.bounds or options.anchor)):
        options.refuse(("lonlat",), "a map without `bounds` or `anchor`")
        return options
    if frame.crs is None:
        raise MapError("`lonlat` needs a raster that is placed on the Earth; give its `crs`")
    if frame.unit is None:
        return options
    refuse_online_shift(options.allow_remote)

    def projected(name: str, lon: Floats, lat: Floats) -> tuple[Floats, Floats]:
        if np.abs(lon).max() > 360 or np.abs(lat).max() > 90:
            raise MapError(f"with `lonlat`, `{name}` is in degrees, longitude first")
        x, y = reproject(WGS84, frame.crs, lon, lat)
        # A printed map may reach past the raster, so one of its anchors may too.
        if not (np.isfinite([x, y]).all() and area.around(*frame.positions(x, y), margin=0).size):
            own = reproject(frame.crs, WGS84, *frame.transform @ _mesh(*area))
            edges = " ".join(
                f"{end(axis):.6g}" for end in (np.fmin.reduce, np.fmax.reduce) for axis in own
            )
            raise MapError(f"`{name}` is off the raster, whose W S E N in degrees are {edges}")
        return x, y

    if options.bounds:
        west, south, east, north = options.bounds
        x, y = projected("bounds", *_mesh(west, south, east + 360 * (east < west), north))
        if np.abs(np.diff(x.reshape(_MESH, _MESH))).max() > np.ptp(x) / 2:
            raise MapError(
                "`bounds` crosses the edge of the raster's CRS, as 180 degrees is of Mercator's; "
                "reproject the raster to EPSG:4326, as with gdalwarp"
            )
        options = replace(options, bounds=(x.min(), y.min(), x.max(), y.max()))
    if options.anchor:
        labels, lon, lat = zip(*options.anchor, strict=True)
        x, y = projected("anchor", np.array(lon), np.array(lat))
        options = replace(options, anchor=tuple(map(Anchor, labels, x.tolist(), y.tolist())))
    return options


def _mesh(left: float, top: float, right: float, bottom: float) -> tuple[Floats, Floats]:
    """Points all over a rectangle, whose sides may bend in another CRS."""
    x, y = np.meshgrid(np.linspace(left, right, _MESH), np.linspace(top, bottom, _MESH))
    return x.ravel(), y.ravel()
