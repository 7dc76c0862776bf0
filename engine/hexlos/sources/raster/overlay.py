"""Which hex each cell of a raster lies in, and which cell is under each hex."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from hexlos.grid import Grid, Ints
from hexlos.grid.layout import Floats
from hexlos.sources.raster.cells import Area

Move = Callable[[Floats, Floats], tuple[Floats, Floats]]

BATCH = 1 << 15
"""Points worked at once: few enough for the temporary arrays to stay in the processor's cache."""

_EXACT_CELLS = 1 << 19
"""Up to here every cell is projected. Beyond, PROJ would take most of the time."""
_TOLERANCE = 1e-4
"""How far, in hexes, interpolation may move a cell."""
_TILE = 512


@dataclass(frozen=True)
class CellOverlay:
    """A raster's cells on a page of hexes. Cell positions are (column, row)."""

    grid: Grid
    area: Area
    to_page: Move
    to_cells: Move
    is_affine: bool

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
        knots = (
            None if self.is_affine or self.area.size <= _EXACT_CELLS else self._knots(cols, rows)
        )
        if knots is None:
            return lambda some: self.to_page(cols[None, :], rows[some, None])
        knot_cols, knot_rows = knots
        x, y = (
            np.array([np.interp(cols, knot_cols, line) for line in lattice])
            for lattice in self.to_page(knot_cols[None, :], knot_rows[:, None])
        )

        def between_knots(some: slice) -> tuple[Floats, Floats]:
            place = np.interp(rows[some], knot_rows, np.arange(knot_rows.size))
            above = np.minimum(place.astype(np.int64), knot_rows.size - 2)
            part = (place - above)[:, None]
            return (
                x[above] + (x[above + 1] - x[above]) * part,
                y[above] + (y[above + 1] - y[above]) * part,
            )

        return between_knots

    def _knots(self, cols: Floats, rows: Floats) -> tuple[Floats, Floats] | None:
        """The coarsest lattice between whose points the projection is straight enough."""
        for step in (64, 16, 4):
            across, down = (np.arange(v[0], v[-1] + step + 1, step) for v in (cols, rows))
            # Try a cell of the lattice at each corner, halfway along two sides.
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
