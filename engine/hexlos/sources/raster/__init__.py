"""Elevation rasters as hex maps, with hexes a true distance apart on the ground."""

import numpy as np

from hexlos.errors import MapError
from hexlos.sources.heights import require_in_limits, to_levels
from hexlos.sources.options import MapOptions
from hexlos.sources.raster.band import HeightBand
from hexlos.sources.raster.cells import extent
from hexlos.sources.raster.cover import read_cover
from hexlos.sources.raster.curvature import USUAL_REFRACTION, Curvature
from hexlos.sources.raster.fitting import fit_grid
from hexlos.sources.raster.frame import read_frame
from hexlos.sources.raster.locating import CellLocator
from hexlos.sources.raster.opening import open_raster
from hexlos.sources.raster.sampling import fill_voids, sample
from hexlos.sources.remarks import Remarks
from hexlos.terrain import HexMap, TerrainNames


def read_raster(name: str, options: MapOptions, remarks: Remarks) -> HexMap:
    if not options.cover:
        options.refuse(("cover_classes",), "a map without `cover`")
    if options.curvature is None:
        options.refuse(("refraction",), "a map without `curvature`")
    variable = options.band if isinstance(options.band, str) else None
    with open_raster(name, bool(options.allow_remote), variable) as dataset:
        frame = read_frame(dataset, options, remarks)
        band = HeightBand.of(dataset, frame, options, remarks)
        fit = fit_grid(frame, extent(dataset), options, remarks)
        locator = CellLocator(fit.labels.grid, fit.area, frame, fit.placement)
        refraction = USUAL_REFRACTION if options.refraction is None else options.refraction
        curvature = Curvature(locator.grid, fit.hex_size, refraction) if options.curvature else None
        sampled, error = sample(band, locator, options, curvature), band.error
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
    return HexMap(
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
