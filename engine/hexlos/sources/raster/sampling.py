"""A height for each hex, from the cells whose centres lie in it."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np
from rasterio.fill import fillnodata

from hexlos.grid import NOWHERE, Grid, Ints
from hexlos.grid.layout import Floats
from hexlos.limits import MAX_FINE_CELLS, MAX_HEIGHT
from hexlos.sources.heights import to_levels
from hexlos.sources.holes import enclosed_holes
from hexlos.sources.options import MapOptions
from hexlos.sources.raster.cells import MAX_CELLS, CellBox
from hexlos.sources.raster.curvature import Curvature
from hexlos.sources.raster.locating import CellLocator
from hexlos.sources.raster.tiles import Surface
from hexlos.terrain import NO_GROUND, FineGround

_NO_RANK = np.iinfo(np.int64).max
_Batch = tuple[Ints, Floats, Callable[[], Ints]]
"""Cells' hexes and heights, and a function for their `_ranks`, which are slow to work out."""


def sample(
    surface: Surface, locator: CellLocator, options: MapOptions, curvature: Curvature | None
) -> tuple[Floats, int, FineGround | None, str]:
    """Heights by id, NaN at a hole; how many lie between cells; the fine ground, or why not."""
    grid, area, method = locator.grid, locator.area, options.sample or "max"
    size = grid.size + 1  # the last entry takes NOWHERE
    has_cells = np.zeros(size, np.bool_)

    def batches() -> Iterator[_Batch]:
        for piece in surface.pieces(area):
            heights = surface.read(piece)
            for rows, ids, x, y in locator.cells(piece):
                has_cells[ids] = True
                ranks = partial(_ranks, locator, piece, rows, ids, x, y)
                lowered = heights[rows] - curvature.drop(x, y) if curvature else heights[rows]
                yield ids.ravel(), lowered.ravel(), ranks

    metres, fine = np.full(size, np.nan), None
    if method == "max" and area.size <= MAX_FINE_CELLS:
        fine = _highest_and_fine(metres, batches(), area, options, surface.error)
    else:
        {"max": _highest, "mean": _mean, "centre": _nearest}[method](metres, batches())
    metres = metres[:-1]
    empty = np.flatnonzero(~has_cells[:-1])
    for near, ids, x, y in locator.under(empty):
        metres[ids] = _bilinear(surface.read(near), x, y)
    if curvature:
        metres[empty] -= curvature.drop(*grid.centres(empty))
    interpolated = int(np.count_nonzero(~np.isnan(metres[empty])))

    if method != "max":
        why = f"it was sampled by {method}; load it with `sample` max"
    elif fine is None:
        why = (
            f"it has {area.size:,} raster cells, and at most {MAX_FINE_CELLS:,} are kept; "
            "choose a part with `bounds`"
        )
    elif interpolated:
        why = "its raster is not finer than its hexes; use a finer raster or a larger `hex_size`"
    else:
        return metres, 0, fine, ""
    return metres, interpolated, None, why


def fill_voids(grid: Grid, metres: Floats, curvature: Curvature | None) -> Ints:
    """Gives enclosed holes heights, in place, and returns their ids.

    GDAL's inverse distance weighting runs on hexes, not cells, so a large raster is not copied.
    """
    known = ~np.isnan(metres)
    voids = enclosed_holes(grid, known)
    if voids.size:
        # The ground is filled as it lies, and lowered after, so that a lake keeps its curve.
        drop = curvature.at_hexes() if curvature else np.zeros(grid.size)
        heights = np.nan_to_num(metres + drop).astype(np.float32).reshape(grid.shape)
        mask = known.astype(np.uint8).reshape(grid.shape)
        filled = fillnodata(heights, mask, max_search_distance=grid.rows + grid.cols)
        # GDAL has single precision, in which flat ground on a contour may fall just below it.
        metres[voids] = np.nextafter(filled.ravel()[voids], np.float32(np.inf)) - drop[voids]
    return voids


def _highest(metres: Floats, batches: Iterable[_Batch]) -> None:
    for ids, heights, _ in batches:
        # Cells side by side mostly share a hex, and runs reduce faster than single cells.
        starts = np.flatnonzero(np.diff(ids, prepend=NOWHERE - 1))
        np.fmax.at(metres, ids[starts], np.fmax.reduceat(heights, starts))


def _mean(metres: Floats, batches: Iterable[_Batch]) -> None:
    total, count = np.zeros(metres.size), np.zeros(metres.size, np.int64)
    for ids, heights, _ in batches:
        valid = ~np.isnan(heights)
        np.add.at(total, ids[valid], heights[valid])
        np.add.at(count, ids[valid], 1)
    np.divide(total, count, out=metres, where=count > 0)


def _nearest(metres: Floats, batches: Iterable[_Batch]) -> None:
    """The cell with data that is nearest the hex's centre."""
    least = np.full(metres.size, _NO_RANK)
    for ids, heights, ranks in batches:
        rank, valid = ranks(), ~np.isnan(heights)
        np.minimum.at(least, ids[valid], rank[valid])
        best = rank == least[ids]
        metres[ids[best]] = heights[best]


def _highest_and_fine(
    metres: Floats, batches: Iterable[_Batch], area: CellBox, options: MapOptions, error: float
) -> FineGround:
    """Also keeps every cell, as the fine ground for peak-to-peak lines."""
    level, owner = np.empty(area.shape, np.int16), np.empty(area.shape, np.int32)
    peak, middle = least = np.full((2, metres.size), _NO_RANK)
    for ids, heights, ranks in batches:
        rank = ranks()
        levels = np.clip(to_levels(heights, options, error), -MAX_HEIGHT, MAX_HEIGHT)
        level.put(cells := rank % MAX_CELLS, np.nan_to_num(levels, nan=NO_GROUND))
        owner.put(cells, ids)
        np.minimum.at(middle, ids, rank)
        peak[ids[heights > metres[ids]]] = _NO_RANK
        _highest(metres, [(ids, heights, ranks)])
        tallest = heights == metres[ids]
        np.minimum.at(peak, ids[tallest], rank[tallest])
    chosen = np.where(least == _NO_RANK, NOWHERE, least % MAX_CELLS).astype(np.int32)
    return FineGround(level, owner, *chosen[:, :-1])


def _ranks(
    locator: CellLocator, piece: CellBox, rows: slice, ids: Ints, x: Floats, y: Floats
) -> Ints:
    """Sort keys for cells: by distance from their hex's centre, then in reading order.

    A key modulo MAX_CELLS is the cell's index in the flattened area.
    """
    area = locator.area
    down = np.arange(piece.top, piece.bottom)[rows, None] - area.top
    index = down * area.shape[1] + np.arange(piece.left, piece.right) - area.left
    centre_x, centre_y = locator.grid.centres(ids)
    squared = np.fmin((x - centre_x) ** 2 + (y - centre_y) ** 2, 1)
    # Rounded, so that float error does not break a tie.
    return np.ravel(np.rint(squared * 2**26).astype(np.int64) * MAX_CELLS + index)


def _bilinear(heights: Floats, x: Floats, y: Floats) -> Floats:
    """Bilinear interpolation: NaN on a cell with no data, whose weight elsewhere is shared out."""
    own = heights[y.astype(np.int64), x.astype(np.int64)]
    left, top = np.floor(x - 0.5), np.floor(y - 0.5)
    total, weights = np.zeros(x.size), np.zeros(x.size)
    for col, row in ((left + i, top + j) for i in (0, 1) for j in (0, 1)):
        corner = heights[
            np.clip(row, 0, heights.shape[0] - 1).astype(np.int64),
            np.clip(col, 0, heights.shape[1] - 1).astype(np.int64),
        ]
        weight = (1 - abs(x - 0.5 - col)) * (1 - abs(y - 0.5 - row)) * ~np.isnan(corner)
        # As a difference from the hex's own cell, so that flat ground stays exactly flat.
        total += np.nan_to_num(corner - own) * weight
        weights += weight
    between: Floats = own + total / np.maximum(weights, 1e-9)
    return between
