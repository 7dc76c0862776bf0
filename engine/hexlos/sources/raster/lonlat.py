"""`bounds` and `anchor`, from the degrees in which they may be given to the raster's own terms."""

from dataclasses import replace

import numpy as np

from hexlos.errors import MapError
from hexlos.grid.layout import Floats
from hexlos.sources.options import MapOptions
from hexlos.sources.raster.fitting import edges_text
from hexlos.sources.raster.frame import Frame
from hexlos.sources.raster.network import refuse_online_shift
from hexlos.sources.raster.tiles import Surface
from hexlos.sources.values import Anchor
from hexlos.terrain.placement import WGS84, reproject

_MESH = 33


def _projected(options: MapOptions, frame: Frame) -> MapOptions:
    if not (options.lonlat and (options.bounds or options.anchor)):
        options.refuse(("lonlat",), "a map without `bounds` or `anchor`")
        return options
    if frame.crs is None:
        raise MapError("`lonlat` needs a raster that is placed on the Earth; give its `crs`")
    if frame.unit is None:
        return options
    refuse_online_shift(options.allow_remote)
    area = frame.extent

    def projected(name: str, lon: Floats, lat: Floats) -> tuple[Floats, Floats]:
        if np.abs(lon).max() > 360 or np.abs(lat).max() > 90:
            raise MapError(f"with `lonlat`, `{name}` is in degrees, longitude first")
        x, y = reproject(WGS84, frame.crs, lon, lat)
        # A printed map may reach past the raster, so one of its anchors may too.
        if not (np.isfinite([x, y]).all() and area.around(*frame.positions(x, y), margin=0).size):
            edges = edges_text(*reproject(frame.crs, WGS84, *frame.transform @ _mesh(*area)))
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


def in_own_coordinates(options: MapOptions, surface: Surface) -> MapOptions:
    """The options with `bounds` and `anchor` in the raster's own coordinates.

    Longitudes move by whole turns, so a window from 170 to -170 runs from 170 to 190, and the
    surface is centred on them.
    """
    options = _projected(options, surface.frame)
    if not surface.frame.in_degrees:
        if options.bounds and options.bounds[0] > options.bounds[2]:
            raise MapError("in `bounds`, west is past east; if they are degrees, add `lonlat`")
        return options
    middle = surface.frame.middle_x

    def turns(longitude: float) -> int:
        return 360 * round((middle - longitude) / 360) if abs(longitude) <= 360 else 0

    if options.bounds:
        west, south, east, north = options.bounds
        east += 360 * (east < west)
        move = turns((west + east) / 2)
        options = replace(options, bounds=(west + move, south, east + move, north))
        middle = (west + east) / 2 + move
    if options.anchor:
        middle = options.anchor[0].x + turns(options.anchor[0].x)
        anchors = tuple(anchor._replace(x=anchor.x + turns(anchor.x)) for anchor in options.anchor)
        options = replace(options, anchor=anchors)
    if options.bounds or options.anchor:
        surface.centre_on(sum(options.bounds[::2]) / 2 if options.bounds else middle)
    return options
