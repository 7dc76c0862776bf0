"""Rasters in degrees, whose longitudes come round again and meet at the poles."""

from dataclasses import replace

from hexlos.errors import MapError
from hexlos.sources.options import MapOptions
from hexlos.sources.raster.cells import Area
from hexlos.sources.raster.frame import Frame


def middle_longitude(frame: Frame, area: Area) -> float:
    return float(
        (frame.transform @ ((area.left + area.right) / 2, (area.top + area.bottom) / 2))[0]
    )


def in_own_longitudes(options: MapOptions, frame: Frame, area: Area) -> MapOptions:
    """The options with `bounds` and `anchor` moved by whole turns, to where the raster has them.

    A window from 170 to -170 then runs from 170 to 190.
    """
    if not frame.in_degrees:
        if options.bounds and options.bounds[0] > options.bounds[2]:
            raise MapError("in `bounds`, west is past east; if they are degrees, add `lonlat`")
        return options
    middle = middle_longitude(frame, area)

    def turns(longitude: float) -> int:
        return 360 * round((middle - longitude) / 360) if abs(longitude) <= 360 else 0

    if options.bounds:
        west, south, east, north = options.bounds
        east += 360 * (east < west)
        move = turns((west + east) / 2)
        options = replace(options, bounds=(west + move, south, east + move, north))
        middle = (west + east) / 2 + move
    if options.anchor:
        anchors = []
        for anchor in options.anchor:
            anchors.append(anchor._replace(x=anchor.x + turns(anchor.x)))
            middle = anchors[0].x
        options = replace(options, anchor=tuple(anchors))
    return options


def wanted_longitude(options: MapOptions) -> float | None:
    """About the middle of the map, where the options say where that is."""
    if options.bounds:
        return (options.bounds[0] + options.bounds[2]) / 2
    return options.anchor[0].x if options.anchor else None
