"""Which hex each cell of a raster lies in, and which cell is under each hex."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rasterio.crs import CRS

from hexlos.grid import Grid, Ints
from hexlos.grid.layout import Floats
from hexlos.sources.raster.cells import CellBox
from hexlos.sources.raster.fitting import rim_of
from hexlos.sources.raster.frame import Frame
from hexlos.terrain.placement import Placement, between_knots, reproject, wrapped

BATCH = 1 << 15
"""Points worked at once: few enough for the temporary arrays to stay in the processor's cache."""

_EXACT_CELLS = 1 << 19
"""A larger area is projected only at a lattice of knots, and interpolated bilinearly between."""
_TOLERANCE = 1e-4
"""How far, in hexes, interpolation may move a cell."""
_TILE = 512


@dataclass(frozen=True)
class CellLocator:
    """A raster's cells on a page of hexes. Cell positions are (column, row)."""

    grid: Grid
    frame: Frame
    placement: Placement

    @cached_property
    def other_crs(self) -> bool:
        """Whether the frame's CRS differs from the placement's, as a cover raster's may."""
        own, other = self.frame.crs, self.placement.crs
        return own not in (None, other) and CRS.from_wkt(own) != CRS.from_wkt(other)

    @cached_property
    def area(self) -> CellBox:
        """All of the raster that any hex needs, wherever a window ends."""
        frame, middle, rim = self.frame, self.frame.middle_x, rim_of(self.grid, margin=1.2)
        cells = np.array(self.to_cells(*rim))
        if frame.in_degrees:
            # A rim that goes round a pole, or just past it, does not bound the latitudes inside.
            for pole in (-90.0, 90.0):
                row = frame.positions(np.array([middle - 180, middle + 180]), np.full(2, pole))
                at = self.to_page(*frame.positions(np.array(middle), np.array(pole - pole * 1e-9)))
                if all(abs(p - r.mean()) < 0.6 * np.ptp(r) for p, r in zip(at, rim, strict=True)):
                    cells = np.hstack([cells, row])
        return frame.extent.around(cells[0], cells[1], margin=1)

    def to_page(self, col: Floats, row: Floats) -> tuple[Floats, Floats]:
        x, y = self.frame.transform @ (col, row)
        if self.other_crs:
            x, y = reproject(self.frame.crs, self.placement.crs, x, y)
        return self.placement.to_page(x, y)

    def to_cells(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        x, y = self.placement.to_source(x, y)
        if self.other_crs:
            x, y = reproject(self.placement.crs, self.frame.crs, x, y)
        if self.frame.in_degrees:
            x = wrapped(x, self.frame.middle_x)
        return self.frame.positions(x, y)

    def cells(self, piece: CellBox) -> Iterator[tuple[slice, Ints, Floats, Floats]]:
        """A few rows of the piece at a time: each cell centre's hex, and its page point."""
        cols = np.arange(piece.left + 0.5, piece.right, dtype=np.float64)
        rows = np.arange(piece.top + 0.5, piece.bottom, dtype=np.float64)
        spacing = self._knot_spacing(cols, rows)
        if spacing:
            lattice = self.to_page(_knots(cols, spacing)[None, :], _knots(rows, spacing)[:, None])
            lines = [between_knots(xy.T, spacing, np.arange(cols.size)).T.copy() for xy in lattice]
        step = max(1, BATCH // cols.size)
        for start in range(0, rows.size, step):
            some = slice(start, start + step)
            if spacing:
                x, y = (between_knots(xy, spacing, np.arange(rows.size)[some]) for xy in lines)
            else:
                x, y = self.to_page(cols[None, :], rows[some, None])
            yield some, self.grid.id_at_point(x, y), x, y

    def under(self, ids: Ints) -> Iterator[tuple[CellBox, Ints, Floats, Floats]]:
        """The hexes whose centres are on the raster, a few at a time.

        With them come an area that holds the cells around them, and their positions in it.
        """
        for start in range(0, ids.size, 8 * BATCH):
            batch = ids[start : start + 8 * BATCH]
            x, y = self.to_cells(*self.grid.centres(batch))
            inside = self.area.holds(x, y)
            batch, x, y = batch[inside], x[inside], y[inside]
            tiles = (y // _TILE) * self.area.right + x // _TILE
            order = np.argsort(tiles, kind="stable")
            for some in np.split(order, np.flatnonzero(np.diff(tiles[order])) + 1):
                if some.size:
                    near = self.area.around(x[some], y[some], margin=1)
                    yield near, batch[some], x[some] - near.left, y[some] - near.top

    def _knot_spacing(self, cols: Floats, rows: Floats) -> int | None:
        """The widest at which the projection is straight enough between knots, if that pays."""
        if not (self.other_crs or self.placement.plane_crs) or self.area.size <= _EXACT_CELLS:
            return None
        for step in (64, 16, 4):
            # In the lattice's four corner cells, compare the midpoints of two sides with the truth.
            col, row = np.meshgrid(_knots(cols, step)[[0, -2]], _knots(rows, step)[[0, -2]])
            start = np.array(self.to_page(col, row))
            bends = [
                np.array(self.to_page(col + dx / 2, row + dy / 2))
                - (start + self.to_page(col + dx, row + dy)) / 2
                for dx, dy in ((step, 0), (0, step))
            ]
            if np.abs(bends).max() < _TOLERANCE / 2:
                return step
        return None


def _knots(positions: Floats, spacing: int) -> Floats:
    return np.arange(positions[0], positions[-1] + spacing + 1, spacing)
