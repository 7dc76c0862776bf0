"""Which hex each cell of a raster lies in, and which cell is under each hex."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from hexlos.grid import Grid, Ints
from hexlos.grid.layout import Floats
from hexlos.sources.raster.cells import Area
from hexlos.sources.raster.fitting import rim_of
from hexlos.sources.raster.frame import Frame
from hexlos.terrain.placement import Placement, reproject, wrapped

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
    area: Area
    frame: Frame
    placement: Placement
    other_crs: bool = False
    """Whether the frame's CRS differs from the placement's, as a cover raster's may."""
    central_longitude: float | None = None

    @classmethod
    def of(
        cls, grid: Grid, extent: Area, frame: Frame, placement: Placement, other_crs: bool = False
    ) -> "CellLocator":
        """Its area is all of the raster that any hex needs, wherever a window ends."""
        middle = frame.middle_x(extent) if frame.in_degrees else None
        whole = cls(grid, extent, frame, placement, other_crs, middle)
        rim = rim_of(grid, margin=1.2)
        cells = np.array(whole.to_cells(*rim))
        if middle is not None:
            # A rim that goes round a pole, or just past it, does not bound the latitudes inside.
            for pole in (-90.0, 90.0):
                row = frame.positions(np.array([middle - 180, middle + 180]), np.full(2, pole))
                at = whole.to_page(*frame.positions(np.array(middle), np.array(pole - pole * 1e-9)))
                if all(abs(p - r.mean()) < 0.6 * np.ptp(r) for p, r in zip(at, rim, strict=True)):
                    cells = np.hstack([cells, row])
        return replace(whole, area=extent.around(cells[0], cells[1], margin=1))

    def to_page(self, col: Floats, row: Floats) -> tuple[Floats, Floats]:
        x, y = self.frame.transform @ (col, row)
        if self.other_crs:
            x, y = reproject(self.frame.crs, self.placement.crs, x, y)
        return self.placement.to_page(x, y)

    def to_cells(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        x, y = self.placement.to_source(x, y)
        if self.other_crs:
            x, y = reproject(self.placement.crs, self.frame.crs, x, y)
        if self.central_longitude is not None:
            x = wrapped(x, self.central_longitude)
        return self.frame.positions(x, y)

    def cells(self, piece: Area) -> Iterator[tuple[slice, Ints, Floats, Floats]]:
        """A few rows of the piece at a time: each cell centre's hex, and its page point."""
        cols = np.arange(piece.left + 0.5, piece.right, dtype=np.float64)
        rows = np.arange(piece.top + 0.5, piece.bottom, dtype=np.float64)
        centres = self._centres(cols, rows)
        step = max(1, BATCH // cols.size)
        for start in range(0, rows.size, step):
            some = slice(start, start + step)
            x, y = centres(some)
            yield some, self.grid.id_at_point(x, y), x, y

    def under(self, ids: Ints) -> Iterator[tuple[Area, Ints, Floats, Floats]]:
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

    def _centres(self, cols: Floats, rows: Floats) -> Callable[[slice], tuple[Floats, Floats]]:
        curved = self.other_crs or self.placement.plane_crs
        knots = self._knots(cols, rows) if curved and self.area.size > _EXACT_CELLS else None
        if knots is None:
            return lambda some: self.to_page(cols[None, :], rows[some, None])
        knot_cols, knot_rows = knots
        lattice = self.to_page(knot_cols[None, :], knot_rows[:, None])
        lines = np.array([[np.interp(cols, knot_cols, line) for line in xy] for xy in lattice])

        def between_knots(some: slice) -> tuple[Floats, Floats]:
            place = np.interp(rows[some], knot_rows, np.arange(knot_rows.size))
            above = np.minimum(place.astype(np.int64), knot_rows.size - 2)
            part = (place - above)[:, None]
            before, after = lines[:, above], lines[:, above + 1]
            return tuple(before + (after - before) * part)

        return between_knots

    def _knots(self, cols: Floats, rows: Floats) -> tuple[Floats, Floats] | None:
        """The coarsest lattice between whose points the projection is straight enough."""
        for step in (64, 16, 4):
            across, down = (np.arange(v[0], v[-1] + step + 1, step) for v in (cols, rows))
            # In the lattice's four corner cells, compare the midpoints of two sides with the truth.
            col, row = np.meshgrid(across[[0, -2]], down[[0, -2]])
            start = np.array(self.to_page(col, row))
            bends = [
                np.array(self.to_page(col + dx / 2, row + dy / 2))
                - (start + self.to_page(col + dx, row + dy)) / 2
                for dx, dy in ((step, 0), (0, step))
            ]
            if np.abs(bends).max() < _TOLERANCE / 2:
                return across, down
        return None
