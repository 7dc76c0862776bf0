"""The part of a map that a picture shows, and where each hex falls."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hexlos.grid import NOWHERE, Grid, Ints
from hexlos.grid.layout import LINE_SPACING, Floats, spacings


@dataclass(frozen=True)
class Viewport:
    """A block of a grid's rows and columns, counted from 0 at the top left, at a scale."""

    grid: Grid
    rows: range
    cols: range
    pitch: float = 1
    """From one hex's centre to the next, in a pen's units."""
    origin: Floats = field(default_factory=lambda: np.zeros(2))
    """Where the centre of id 0 falls."""

    @classmethod
    def whole(cls, grid: Grid) -> "Viewport":
        return cls(grid, range(grid.rows), range(grid.cols))

    @classmethod
    def around(cls, grid: Grid, ids: Ints, margin: int) -> "Viewport":
        """These hexes, and all within `margin` of them."""
        rows, cols = (
            range(max(int(places.min()) - margin, 0), min(int(places.max()) + margin + 1, count))
            for places, count in zip(np.divmod(ids, grid.cols), grid.shape, strict=True)
        )
        return cls(grid, rows, cols)

    @property
    def ids(self) -> Ints:
        """Rows by columns."""
        rows, cols = np.ix_(np.array(self.rows, int), np.array(self.cols, int))
        return np.asarray(rows * self.grid.cols + cols, np.int64)

    def holds(self, ids: ArrayLike) -> Any:
        (row, col), rows, cols = np.divmod(ids, self.grid.cols), self.rows, self.cols
        return (row >= rows.start) & (row < rows.stop) & (col >= cols.start) & (col < cols.stop)

    def places(self, ids: Ints) -> Ints:
        """Where ids that it holds are among its flat ids."""
        row, col = np.divmod(ids, self.grid.cols)
        return np.asarray((row - self.rows.start) * len(self.cols) + col - self.cols.start)

    @property
    def extent(self) -> Floats:
        """Width and height."""
        low, high = self.bounds()
        return high - low

    def bounds(self) -> tuple[Floats, Floats]:
        """The top left and the bottom right."""
        rows, cols = ([*places[:2], *places[-2:]] for places in (self.rows, self.cols))
        outermost = np.add.outer(np.array(rows) * self.grid.cols, cols).ravel()
        centres, reach = self.centres(outermost), self.grid.corners.max(axis=0) * self.pitch
        return centres.min(axis=0) - reach, centres.max(axis=0) + reach

    def moved(self, x: float, y: float) -> "Viewport":
        return replace(self, origin=self.origin + np.array([x, y]))

    def scaled(self, scale: float) -> "Viewport":
        return replace(self, pitch=self.pitch * scale, origin=self.origin * scale)

    def cropped(self, low: Floats, high: Floats) -> "Viewport":
        """With only the columns and rows that may show between these corners."""
        steps = self.pitch * np.array(spacings(self.grid.layout))
        firsts, lasts = ((np.array([low, high]) - self.origin) // steps).astype(int).tolist()
        cols, rows = (
            range(max(first - 1, shown.start), min(last + 3, shown.stop))
            for first, last, shown in zip(firsts, lasts, (self.cols, self.rows), strict=True)
        )
        return replace(self, rows=rows, cols=cols)

    def centres(self, ids: ArrayLike) -> Floats:
        """(x, y) along a last axis."""
        return np.stack(self.grid.centres(ids), axis=-1) * self.pitch + self.origin

    def outlines(self, ids: ArrayLike) -> Floats:
        """For each hex, its corners with the first again at the end."""
        corners = self.grid.corners[np.arange(7) % 6]
        return self.centres(ids)[..., None, :] + corners * self.pitch

    def places_at(self, x: Floats, y: Floats) -> NDArray[np.int32]:
        """For each y and each x: the hex there, as an index into the flat ids, or NOWHERE.

        Every other line of hexes forms a plain rectangular lattice, whose nearest point is found
        one axis at a time. That is many times quicker than `Grid.id_at_point` on every pixel.
        """
        flat = self.grid.flat_topped
        x, y = (x - self.origin[0]) / self.pitch, (y - self.origin[1]) / self.pitch
        shift = 0.5 if self.grid.page_layout.startswith("odd") else -0.5
        found = []
        for odd in (0, 1):
            across, along = (x, y - odd * shift) if flat else (y, x - odd * shift)
            line = 2 * np.rint((across / LINE_SPACING - odd) / 2) + odd
            squares = ((across - line * LINE_SPACING) ** 2, (along - np.rint(along)) ** 2)
            col, row = (line, np.rint(along)) if flat else (np.rint(along), line)
            dx2, dy2 = squares if flat else squares[::-1]
            distance = np.add.outer(dy2.astype(np.float32), dx2.astype(np.float32))
            row_starts = _index(row, self.rows, len(self.cols))
            found.append((distance, np.add.outer(row_starts, _index(col, self.cols))))
        (to_even, even_place), (to_odd, odd_place) = found
        return np.maximum(np.where(to_even <= to_odd, even_place, odd_place), NOWHERE)


def _index(lines: Floats, shown: range, stride: int = 1) -> NDArray[np.int32]:
    """Offsets into the flat ids. Outside `shown` they are so negative that any sum is too."""
    inside = (lines >= shown.start) & (lines < shown.stop)
    return np.where(inside, (lines - shown.start) * stride, -(1 << 29)).astype(np.int32)
