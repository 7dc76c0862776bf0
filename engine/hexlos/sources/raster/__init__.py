"""Elevation rasters as hex maps, with hexes a true distance apart on the ground."""

from dataclasses import replace

import numpy as np

from hexlos.errors import MapError
from hexlos.sources.heights import base_height, require_in_limits, to_levels
from hexlos.sources.options import MapOptions
from hexlos.sources.raster.cover import read_cover
from hexlos.sources.raster.curvature import USUAL_REFRACTION, Curvature
from hexlos.sources.raster.fitting import fit_grid
from hexlos.sources.raster.globe import in_own_longitudes, wanted_longitude
from hexlos.sources.raster.locating import CellLocator
from hexlos.sources.raster.lonlat import without_lonlat
from hexlos.sources.raster.sampling import fill_voids, sample
from hexlos.sources.raster.tiles import Surface, open_surface
from hexlos.sources.remarks import Remarks
from hexlos.sources.values import LOWEST
from hexlos.terrain import HexMap, TerrainNames


def read_raster(name: str, options: MapOptions, remarks: Remarks) -> HexMap:
    if not options.cover:
        options.refuse(("cover_classes",), "a map without `cover`")
    if not options.features:
        options.refuse(("feature_property",), "a map without `features`")
    if options.curvature is None:
        options.refuse(("refraction",), "a map without `curvature`")
    with open_surface([name, *(options.other_tiles or ())], options, remarks) as surface:
        options = without_lonlat(options, surface.frame, surface.extent)
        options = in_own_longitudes(options, surface.frame, surface.extent)
        if surface.frame.in_degrees and (longitude := wanted_longitude(options)) is not None:
            surface.centre_on(longitude)
        fit = fit_grid(surface.frame, surface.extent, options, remarks)
        locator = CellLocator.of(fit.labels.grid, surface.extent, surface.frame, fit.placement)
        if not locator.area.size:
            raise MapError(
                "the hex grid is off the raster; give `anchor` in its coordinates, X first"
            )
        refraction = USUAL_REFRACTION if options.refraction is None else options.refraction
        curvature = Curvature(locator.grid, fit.hex_size, refraction) if options.curvature else None
        if options.base_height == LOWEST:
            options = _from_lowest(surface, locator, options, curvature, remarks)
        sampled, error = sample(surface, locator, options, curvature), surface.error
    grid, metres = fit.labels.grid, sampled.metres
    if sampled.interpolated:
        remarks.notes.append(
            f"{sampled.interpolated:,} hexes lie between cells, and are interpolated"
        )
    filled = np.zeros(grid.size, np.bool_)
    if options.fill_voids:
        filled[fill_voids(grid, metres, curvature)] = True
        remarks.notes.append(f"{np.count_nonzero(filled):,} enclosed holes filled")
    present = ~np.isnan(metres)
    if not present.any():
        raise MapError("the raster has no data under the hexes; check `bounds` and `nodata`")
    remarks.notes.append(f"ground from {np.nanmin(metres):,.0f} to {np.nanmax(metres):,.0f} m")
    if curvature:
        remarks.notes.append(
            "the heights and levels shown are lowered for the Earth's curvature, by up to "
            f"{curvature.at_hexes()[present].max():,.1f} m at the rim (refraction {refraction:.3g})"
        )
    levels = np.nan_to_num(to_levels(metres, options, error), copy=False)
    require_in_limits(levels, options)
    level = levels.astype(np.int16)

    fine, why_no_fine = sampled.fine, sampled.why_no_fine
    if fine and filled.any():
        fine = fine.flattened(filled, level)
    if fine and (fine.peak[present] < 0).any():
        fine, why_no_fine = None, "some of its hexes hold no raster cell; use a larger `hex_size`"
    if options.cover:
        texts, codes = read_cover(options.cover, fit, present, options, remarks)
    else:
        texts, codes = [""], np.zeros(grid.size, np.uint8)
    terrain, implied = TerrainNames.parse(
        texts, codes, options.terrain_heights, options.terrain_points
    )
    hexmap = HexMap(
        fit.labels,
        level,
        **implied,
        present=present,
        hex_size=fit.hex_size,
        level_height=options.metres_a_level,
        terrain=terrain,
        placement=fit.placement,
        curved=bool(curvature),
        fine=fine,
        why_no_fine=why_no_fine,
    )
    if not options.features:
        return hexmap
    from hexlos.sources.features import with_features  # needs an extra

    return with_features(hexmap, options.features, options, remarks)


def _from_lowest(
    surface: Surface,
    locator: CellLocator,
    options: MapOptions,
    curvature: Curvature | None,
    remarks: Remarks,
) -> MapOptions:
    """Finds the base in a pass of its own, since sampling turns cells into levels as it goes."""
    metres = sample(surface, locator, replace(options, base_height=0), curvature).metres
    base = base_height(metres, options)
    remarks.notes.append(f"level 0 starts at the lowest hex, {base:,.2f} m")
    return replace(options, base_height=base)
