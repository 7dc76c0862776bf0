"""A rectangle of hex positions, and the conversions between ways of naming one.

id      counts positions in reading order from the top left
number  the column and row as the map prints them
axial   (q, r), with q growing to the right and r down the page
page    (x, y) in hexes from the centre of id 0, x to the right and y down
"""

import math
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hexlos.errors import MapError
from hexlos.limits import MAX_NUMBER, MAX_SIDE

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Whole = TypeVar("Whole", int, Ints)

LAYOUTS = ("odd-q", "even-q", "odd-r", "even-r")
NOWHERE = -1
"""The id given for a position off the grid."""

LINE_SPACING = math.sqrt(3) / 2
"""From one line of hexes to the next, in hexes: rows if pointy-topped, columns if flat."""
CORNER_RADIUS = 1 / math.sqrt(3)
"""From a hex's centre to a corner, in hexes."""


def to_axial(layout: str, col: Whole, row: Whole) -> tuple[Whole, Whole]:
    """Axial coordinates of a column and a row, with rows counted down the page."""
    even = int(layout.startswith("even"))
    if layout.endswith("q"):
        return col, row - (col + even) // 2
    return col - (row + even) // 2, row


def from_axial(layout: str, q: Whole, r: Whole) -> tuple[Whole, Whole]:
    """The inverse of `to_axial`."""
    even = int(layout.startswith("even"))
    if layout.endswith("q"):
        return q, r + (q + even) // 2
    return q + (r + even) // 2, r


def spacings(layout: str) -> tuple[float, float]:
    """From one column to the next and one row to the next, in hexes."""
    return (LINE_SPACING, 1) if layout.endswith("q") else (1, LINE_SPACING)


def hex_distance(dq: Whole, dr: Whole) -> Whole:
    """The number of steps in an axial offset."""
    return (abs(dq) + abs(dr) + abs(dq + dr)) // 2


@dataclass(frozen=True)
class Grid:
    """Shape, layout and numbering. `first_col` and `first_row` are the lowest numbers.

    "Odd" and "even" in the layout refer to the map's own numbers. Conversions take single
    values or arrays, and check nothing.
    """

    rows: int
    cols: int
    layout: str = "odd-q"
    first_col: int = 0
    first_row: int = 0
    rows_from: str = "top"

    def __post_init__(self) -> None:
        if self.layout not in LAYOUTS:
            raise MapError(f"the layout is {self.layout!r}; use one of {', '.join(LAYOUTS)}")
        if self.rows_from not in ("top", "bottom"):
            raise MapError(f"rows are counted from {self.rows_from!r}; use top or bottom")
        if self.rows < 1 or self.cols < 1:
            raise MapError("the map has no hexes")
        if max(self.rows, self.cols) > MAX_SIDE:
            raise MapError(
                f"the map spans {self.cols:,} columns and {self.rows:,} rows; "
                f"the size limit is {MAX_SIDE:,} of each"
            )
        if max(abs(self.first_col), abs(self.first_row)) > MAX_NUMBER:
            raise MapError(f"column and row numbers must be within ±{MAX_NUMBER:,}")

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.cols

    @property
    def size(self) -> int:
        return self.rows * self.cols

    @property
    def flat_topped(self) -> bool:
        return self.layout.endswith("q")

    @property
    def page_layout(self) -> str:
        """The layout that the same hexes have when numbered from 0 at the top left."""
        first = self.first_col if self.flat_topped else self._top_row
        odd = self.layout.startswith("odd") != bool(first % 2)
        return ("odd" if odd else "even") + self.layout[-2:]

    @property
    def diameter(self) -> int:
        """No two positions are further apart than this."""
        along, across = self.shape if self.flat_topped else self.shape[::-1]
        return max(across - 1, along - 1 + across // 2)

    @property
    def _down(self) -> int:
        """What a step down the page adds to the row number."""
        return 1 if self.rows_from == "top" else -1

    @property
    def _top_row(self) -> int:
        return self.first_row if self.rows_from == "top" else self.first_row + self.rows - 1

    def numbers(self, ids: Whole) -> tuple[Whole, Whole]:
        """Column and row, in the map's own numbers."""
        return self.first_col + ids % self.cols, self._top_row + self._down * (ids // self.cols)

    def id_at(self, col: Whole, row: Whole) -> Whole:
        """The id with these numbers, or NOWHERE."""
        across, down = col - self.first_col, (row - self._top_row) * self._down
        inside = (across >= 0) & (across < self.cols) & (down >= 0) & (down < self.rows)
        return inside * (down * self.cols + across + 1) - 1

    def axial(self, ids: Whole) -> tuple[Whole, Whole]:
        col, row = self.numbers(ids)
        return to_axial(self.layout, col, row * self._down)

    def id_at_axial(self, q: Whole, r: Whole) -> Whole:
        """The id with these axial coordinates, or NOWHERE."""
        col, row = from_axial(self.layout, q, r)
        return self.id_at(col, row * self._down)

    def distance(self, a: Whole, b: Whole) -> Whole:
        (aq, ar), (bq, br) = self.axial(a), self.axial(b)
        return hex_distance(bq - aq, br - ar)

    def centres(self, ids: ArrayLike) -> tuple[Floats, Floats]:
        """Page coordinates of hex centres."""
        q0, r0 = self.axial(0)
        q, r = self.axial(np.asarray(ids, dtype=np.int64))
        return self.on_page(q - q0, r - r0)

    def bearing(self, a: Ints, b: Ints) -> Floats:
        """Degrees clockwise from up the page, rounded so that multiples of 30 are exact."""
        (aq, ar), (bq, br) = self.axial(a), self.axial(b)
        x, y = self.on_page(bq - aq, br - ar)
        return np.asarray(np.degrees(np.arctan2(x, 0.0 - y)).round(9) % 360)

    def on_page(self, dq: ArrayLike, dr: ArrayLike) -> tuple[Floats, Floats]:
        """An axial offset, as x and y."""
        q, r = np.asarray(dq, np.float64), np.asarray(dr, np.float64)
        return (q * LINE_SPACING, r + q / 2) if self.flat_topped else (q + r / 2, r * LINE_SPACING)

    @property
    def corners(self) -> Floats:
        """Six (x, y) page offsets from a hex's centre to its corners, in order round it."""
        angles = np.arange(6) * 2 * np.pi / 6
        around: Floats = CORNER_RADIUS * np.column_stack([np.cos(angles), np.sin(angles)])
        return around if self.flat_topped else around[:, ::-1]

    def id_at_point(self, x: ArrayLike, y: ArrayLike) -> Ints:
        """The ids of the hexes that hold these page points, or NOWHERE."""
        # Far-off and non-finite points are brought to a place that is off every grid.
        far = 4.0 * MAX_SIDE
        x, y = (np.fmin(np.fmax(np.asarray(v, dtype=np.float64), -far), far) for v in (x, y))
        if self.flat_topped:
            q = x / LINE_SPACING
            r = y - q / 2
        else:
            r = y / LINE_SPACING
            q = x - r / 2
        whole_q, whole_r, whole_s = np.rint(q), np.rint(r), np.rint(-q - r)
        off_q, off_r, off_s = abs(whole_q - q), abs(whole_r - r), abs(whole_s + q + r)
        # The three cube coordinates sum to 0: the one rounded furthest gives way.
        adjust_q = (off_q > off_r) & (off_q > off_s)
        adjust_r = ~adjust_q & (off_r > off_s)
        q0, r0 = self.axial(0)
        return self.id_at_axial(
            np.where(adjust_q, -whole_r - whole_s, whole_q).astype(np.int64) + q0,
            np.where(adjust_r, -whole_q - whole_s, whole_r).astype(np.int64) + r0,
        )
