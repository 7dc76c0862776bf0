"""The part of a map that a picture shows, and the pixels of each hex."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hexlos.grid import NOWHERE, Grid, Ints
from hexlos.grid.layout import LINE_SPACING, Floats


@dataclass(frozen=True)
class Window:
    """A block of a grid's rows and columns, counted from 0 at the top left."""

    grid: Grid
    rows: range
    cols: range

    @classmethod
    def whole(cls, grid: Grid) -> "Window":
        return cls(grid, range(grid.rows), range(grid.cols))

    @classmethod
    def around(cls, grid: Grid, ids: Ints, margin: int) -> "Window":
        """These hexes, and all within `margin` of them."""
        rows, cols = (
            range(max(int(places.min()) - margin, 0), min(int(places.max()) + margin + 1, count))
            for places, count in zip(np.divmod(ids, grid.cols), grid.shape, strict=True)
        )
        return cls(grid, rows, cols)

    @property
    def ids(self) -> Ints:
        """Rows by columns."""
        rows, cols = np.ix_(self.rows, self.cols)
        return np.asarray(rows * self.grid.cols + cols, np.int64)

    def holds(self, hex_id: int) -> bool:
        return hex_id // self.grid.cols in self.rows and hex_id % self.grid.cols in self.cols

    def bounds(self) -> tuple[Floats, Floats]:
        """The top left and the bottom right, on the page."""
        rows, cols = ([*places[:2], *places[-2:]] for places in (self.rows, self.cols))
        outermost = np.add.outer(np.array(rows) * self.grid.cols, cols).ravel()
        centres = np.stack(self.grid.centres(outermost), axis=1)
        reach = self.grid.corners.max(axis=0)
        return centres.min(axis=0) - reach, centres.max(axis=0) + reach


@dataclass(frozen=True)
class View:
    """A window at a scale."""

    window: Window
    pitch: float
    """Pixels from one hex's centre to the next."""
    origin: Floats
    """Where the centre of id 0 falls, in pixels."""
    size: tuple[int, int]
    """Width and height."""

    @classmethod
    def fitting(cls, window: Window, pitch: float) -> "View":
        low, high = window.bounds()
        width, height = np.ceil((high - low) * pitch - 1e-6).astype(int).tolist()
        return cls(window, pitch, -low * pitch, (max(width, 1), max(height, 1)))

    def moved(self, x: int, y: int) -> "View":
        return View(self.window, self.pitch, self.origin + np.array([x, y]), self.size)

    def centres(self, ids: ArrayLike) -> Floats:
        """(x, y) along a last axis."""
        return np.stack(self.window.grid.centres(ids), axis=-1) * self.pitch + self.origin

    def outline(self, hex_id: int) -> Floats:
        """Goes a side past its start, so that every corner is joined."""
        corners = self.window.grid.corners[np.arange(8) % 6]
        return self.centres(hex_id) + corners * self.pitch

    def places(self, x: Floats, y: Floats) -> NDArray[np.int32]:
        """For each y and each x: the hex there, as an index into the window's flat ids, or NOWHERE.

        Every other line of hexes forms a plain rectangular lattice, whose nearest point is found
        one axis at a time. That is many times quicker than `Grid.id_at_point` on every pixel.
        """
        window, flat = self.window, self.window.grid.flat_topped
        x, y = (x - self.origin[0]) / self.pitch, (y - self.origin[1]) / self.pitch
        shift = 0.5 if window.grid.page_layout.startswith("odd") else -0.5
        found = []
        for odd in (0, 1):
            across, along = (x, y - odd * shift) if flat else (y, x - odd * shift)
            line = 2 * np.rint((across / LINE_SPACING - odd) / 2) + odd
            squares = ((across - line * LINE_SPACING) ** 2, (along - np.rint(along)) ** 2)
            col, row = (line, np.rint(along)) if flat else (np.rint(along), line)
            dx2, dy2 = squares if flat else squares[::-1]
            distance = np.add.outer(dy2.astype(np.float32), dx2.astype(np.float32))
            row_starts = _index(row, window.rows, len(window.cols))
            found.append((distance, np.add.outer(row_starts, _index(col, window.cols))))
        (to_even, even_place), (to_odd, odd_place) = found
        return np.maximum(np.where(to_even <= to_odd, even_place, odd_place), NOWHERE)


def _index(lines: Floats, shown: range, stride: int = 1) -> NDArray[np.int32]:
    """Offsets into the window. Outside `shown` they are so negative that any sum is too."""
    inside = (lines >= shown.start) & (lines < shown.stop)
    return np.where(inside, (lines - shown.start) * stride, -(1 << 29)).astype(np.int32)
