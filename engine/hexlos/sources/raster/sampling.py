"""A height for each hex, from the cells whose centres lie in it."""

from dataclasses import dataclass

import numpy as np
from rasterio.fill import fillnodata

from hexlos.grid import NOWHERE, Grid, Ints
from hexlos.grid.layout import Floats
from hexlos.limits import MAX_FINE_CELLS, MAX_HEIGHT
from hexlos.sources.heights import to_levels
from hexlos.sources.holes import enclosed_holes
from hexlos.sources.options import MapOptions
from hexlos.sources.raster.band import HeightBand
from hexlos.sources.raster.cells import MAX_CELLS, Area, pieces
from hexlos.sources.raster.overlay import CellOverlay
from hexlos.terrain import NO_GROUND, FineGround

_NO_RANK = np.iinfo(np.int64).max


@dataclass(frozen=True)
class Sampled:
    metres: Floats
    """By id; NaN at a hole."""
    interpolated: int
    """How many hexes hold no cell centre, and took the value between cells."""
    fine: FineGround | None
    why_no_fine: str


def sample(band: HeightBand, overlay: CellOverlay, options: MapOptions) -> Sampled:
    grid, area, method = overlay.grid, overlay.area, options.sample or "max"
    keep_cells = method == "max" and area.size <= MAX_FINE_CELLS
    tally = {"max": _Highest, "mean": _Mean, "centre": _Central}[method](grid)
    keeper = _CellKeeper(grid, area, options, band.error) if keep_cells else None
    has_cells = np.zeros(grid.size + 1, np.bool_)  # the last entry takes NOWHERE
    for piece in pieces(band.dataset, band.index, area):
        heights = band.read(piece)
        for rows, ids, x, y in overlay.cells(piece):
            has_cells[ids] = True
            ranks = None
            if keeper or method == "centre":
                ranks = _ranks(grid, ids, x, y, _indices(area, piece, rows))
            if keeper and ranks is not None:
                keeper.add(piece, rows, ids, heights[rows], ranks)
            tally.add(ids.ravel(), heights[rows].ravel(), None if ranks is None else ranks.ravel())

    metres = tally.result()[:-1]
    empty = np.flatnonzero(~has_cells[:-1])
    for near, ids, x, y in overlay.under(empty):
        metres[ids] = _bilinear(band.read(near), x, y)
    interpolated = int(np.count_nonzero(~np.isnan(metres[empty])))

    if method != "max":
        why = f"it was sampled by {method}; load it with --sample max"
    elif not keeper:
        why = (
            f"it has {area.size:,} raster cells, and at most {MAX_FINE_CELLS:,} are kept; "
            "choose a part with --bounds"
        )
    elif interpolated:
        why = "its raster is not finer than its hexes; use a finer raster or a larger --hex-size"
    else:
        return Sampled(metres, 0, keeper.result(), "")
    return Sampled(metres, interpolated, None, why)


def fill_voids(grid: Grid, metres: Floats) -> Ints:
    """Gives enclosed holes heights, in place, and returns their ids.

    Filling hexes, not cells, needs no second copy of a large raster.
    """
    known = ~np.isnan(metres)
    voids = enclosed_holes(grid, known)
    if voids.size:
        heights = np.nan_to_num(metres).astype(np.float32).reshape(grid.shape)
        mask = known.astype(np.uint8).reshape(grid.shape)
        filled = fillnodata(heights, mask, max_search_distance=grid.rows + grid.cols)
        metres[voids] = filled.ravel()[voids]
    return voids


class _Highest:
    def __init__(self, grid: Grid) -> None:
        self.metres = np.full(grid.size + 1, np.nan)

    def add(self, ids: Ints, heights: Floats, ranks: Ints | None) -> None:
        # Cells side by side mostly share a hex, and runs reduce faster than single cells.
        starts = np.flatnonzero(np.diff(ids, prepend=NOWHERE - 1))
        np.fmax.at(self.metres, ids[starts], np.fmax.reduceat(heights, starts))

    def result(self) -> Floats:
        return self.metres


class _Mean(_Highest):
    def __init__(self, grid: Grid) -> None:
        self.metres, self.count = np.zeros(grid.size + 1), np.zeros(grid.size + 1, np.int64)

    def add(self, ids: Ints, heights: Floats, ranks: Ints | None) -> None:
        valid = ~np.isnan(heights)
        np.add.at(self.metres, ids[valid], heights[valid])
        np.add.at(self.count, ids[valid], 1)

    def result(self) -> Floats:
        with np.errstate(invalid="ignore"):
            self.metres /= self.count
        return self.metres


class _Central(_Highest):
    """The cell with data that is nearest the hex's centre."""

    def __init__(self, grid: Grid) -> None:
        super().__init__(grid)
        self.rank = np.full(grid.size + 1, _NO_RANK)

    def add(self, ids: Ints, heights: Floats, ranks: Ints | None) -> None:
        assert ranks is not None
        valid = ~np.isnan(heights)
        np.minimum.at(self.rank, ids[valid], ranks[valid])
        best = ranks == self.rank[ids]
        self.metres[ids[best]] = heights[best]


class _CellKeeper:
    """Gathers the fine ground for peak-to-peak lines."""

    def __init__(self, grid: Grid, area: Area, options: MapOptions, error: float) -> None:
        self.area, self.options, self.error = area, options, error
        self.level = np.empty(area.shape, np.int16)
        self.owner = np.empty(area.shape, np.int32)
        self.highest = np.full(grid.size + 1, np.nan)
        self.peak, self.middle = (np.full(grid.size + 1, _NO_RANK) for _ in range(2))

    def add(self, piece: Area, rows: slice, ids: Ints, heights: Floats, ranks: Ints) -> None:
        top, left = piece.top - self.area.top + rows.start, piece.left - self.area.left
        cells = np.s_[top : top + ids.shape[0], left : left + ids.shape[1]]
        levels = np.clip(to_levels(heights, self.options, self.error), -MAX_HEIGHT, MAX_HEIGHT)
        self.level[cells] = np.nan_to_num(levels, nan=NO_GROUND)
        self.owner[cells] = ids

        ids, heights, ranks = ids.ravel(), heights.ravel(), ranks.ravel()
        np.minimum.at(self.middle, ids, ranks)
        self.peak[ids[heights > self.highest[ids]]] = _NO_RANK
        np.fmax.at(self.highest, ids, heights)
        tallest = heights == self.highest[ids]
        np.minimum.at(self.peak, ids[tallest], ranks[tallest])

    def result(self) -> FineGround:
        peak, middle = (
            np.where(rank == _NO_RANK, NOWHERE, rank % MAX_CELLS).astype(np.int32)[:-1]
            for rank in (self.peak, self.middle)
        )
        return FineGround(self.level, self.owner, peak, middle)


def _indices(area: Area, piece: Area, rows: slice) -> Ints:
    """Of the piece's cells in the flattened area."""
    down = np.arange(piece.top, piece.bottom)[rows, None] - area.top
    return down * area.shape[1] + np.arange(piece.left, piece.right) - area.left


def _ranks(grid: Grid, ids: Ints, x: Floats, y: Floats, indices: Ints) -> Ints:
    """Orders a hex's cells by distance from its centre, then in reading order."""
    centre_x, centre_y = grid.centres(ids)
    squared = np.fmin((x - centre_x) ** 2 + (y - centre_y) ** 2, 1)
    # Rounded, so that float error does not break a tie.
    ranks: Ints = np.rint(squared * 2**26).astype(np.int64) * MAX_CELLS + indices
    return ranks


def _bilinear(heights: Floats, x: Floats, y: Floats) -> Floats:
    """NaN on a cell with no data. Beside one, the other cells share its weight."""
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
