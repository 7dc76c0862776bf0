"""Elevation rasters as hex maps, with hexes a true distance apart on the ground."""

import warnings
from dataclasses import replace

import numpy as np
from rasterio.errors import NotGeoreferencedWarning

from hexlos.checks import counted
from hexlos.errors import MapError
from hexlos.lengths import format_length
from hexlos.sources.heights import based_on, to_levels, within_limits
from hexlos.sources.options import MapOptions
from hexlos.sources.raster.cover import with_cover
from hexlos.sources.raster.curvature import USUAL_REFRACTION, Curvature
from hexlos.sources.raster.fitting import fit_grid
from hexlos.sources.raster.locating import CellLocator
from hexlos.sources.raster.lonlat import in_own_coordinates
from hexlos.sources.raster.sampling import fill_voids, sample
from hexlos.sources.raster.tiles import open_surface
from hexlos.sources.remarks import Remarks
from hexlos.sources.values import LOWEST
from hexlos.terrain import HexMap

_NEEDS = {"cover_classes": "cover", "feature_property": "features", "refraction": "curvature"}


def read_raster(name: str, options: MapOptions, remarks: Remarks) -> HexMap:
    for option, needs in _NEEDS.items():
        if getattr(options, needs) is None:
            options.refuse((option,), f"a map without `{needs}`")
    with warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
        hexmap = _ground([name, *(options.other_tiles or ())], options, remarks)
        if options.cover:
            hexmap = with_cover(hexmap, options.cover, options, remarks)
    if not options.features:
        return hexmap
    from hexlos.sources.features import with_features  # needs an extra

    return with_features(hexmap, options.features, options, remarks)


def _ground(names: list[str], options: MapOptions, remarks: Remarks) -> HexMap:
    """The map with its levels, and no terrain yet."""
    with open_surface(names, options, remarks) as surface:
        options = in_own_coordinates(options, surface)
        labels, placement, hex_size = fit_grid(surface.frame, options, remarks)
        grid = labels.grid
        locator = CellLocator(grid, surface.frame, placement)
        if not locator.area.size:
            raise MapError(
                "the hex grid is off the raster; give `anchor` in its coordinates, X first"
            )
        refraction = USUAL_REFRACTION if options.refraction is None else options.refraction
        curvature = Curvature(grid, hex_size, refraction) if options.curvature else None
        if options.base_height == LOWEST:
            # A pass of its own, since sampling turns cells into levels as it goes.
            metres, *_ = sample(surface, locator, replace(options, base_height=0), curvature)
            options = based_on(metres, options)
            remarks.notes.append(f"level 0 starts at the lowest hex, {options.base_height:,.2f} m")
        metres, interpolated, fine, why_no_fine = sample(surface, locator, options, curvature)
    if interpolated:
        remarks.notes.append(f"{interpolated:,} hexes lie between cells, and are interpolated")
    filled = np.zeros(grid.size, np.bool_)
    if options.fill_voids is not False:
        filled[fill_voids(grid, metres, curvature)] = True
    if filled.any():
        remarks.notes.append(f"enclosed voids filled, in {counted(filled.sum(), 'hex')}")
    present = ~np.isnan(metres)
    if not present.any():
        raise MapError("the raster has no data under the hexes; check `bounds` and `nodata`")
    remarks.notes.append(f"ground from {np.nanmin(metres):,.0f} to {np.nanmax(metres):,.0f} m")
    if curvature:
        remarks.notes.append(
            "the heights and levels shown are lowered for the Earth's curvature, by up to "
            f"{curvature.at_hexes()[present].max():,.1f} m at the rim (refraction {refraction:.3g})"
        )
    if not options.level_height:
        mean = ", the contours' mean interval" if len(options.contours or ()) > 1 else ""
        assumed = format_length(options.metres_a_level)
        remarks.notes.append(f"{assumed} a level assumed{mean} (`level_height`)")
    levels = np.nan_to_num(to_levels(metres, options, surface.error), copy=False)
    level = within_limits(levels, options)

    if fine and filled.any():
        fine = fine.flattened(filled, level)
    if fine and (fine.peak[present] < 0).any():
        fine, why_no_fine = None, "some of its hexes hold no raster cell; use a larger `hex_size`"
    terrain, _ = options.terrain_names.renamed([""], np.zeros(grid.size, np.uint8))
    return HexMap(
        labels,
        level,
        present=present,
        hex_size=hex_size,
        level_height=options.metres_a_level,
        contours=options.contours or (),
        terrain=terrain,
        placement=placement,
        curved=bool(curvature),
        fine=fine,
        why_no_fine=why_no_fine,
    )
