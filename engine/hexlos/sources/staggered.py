"""Maps that are drawn in square cells, of which every other one is a hex, as on a chessboard."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from hexlos.errors import MapError
from hexlos.sources.hexlist import HexList
from hexlos.sources.options import MapOptions
from hexlos.sources.remarks import Remarks

FEWEST_HEXES = 5
"""Fewer may lie on one colour of the board by chance."""


class Stagger(NamedTuple):
    """Two rows of cells make a row of flat-topped hexes; two columns, a column of pointy ones."""

    flat_topped: bool
    first: int
    """The first of the numbers that are halved, which stays as it is."""
    parity: int
    """Of a hex's column plus row, in cells."""

    def hex_at(self, col: Any, row: Any) -> tuple[Any, Any]:
        halved = self.first + ((row if self.flat_topped else col) - self.first) // 2
        return (col, halved) if self.flat_topped else (halved, row)

    def cell_of(self, col: int, row: int) -> tuple[int, int]:
        kept, halved = (col, row) if self.flat_topped else (row, col)
        doubled = 2 * halved - self.first
        doubled += (kept + doubled + self.parity) % 2
        return (col, doubled) if self.flat_topped else (doubled, row)


def unstaggered(
    hexes: HexList, options: MapOptions, remarks: Remarks
) -> tuple[HexList, MapOptions, Stagger] | None:
    """The hexes that the cells draw, and their layout. None for an ordinary map."""
    parity = (hexes.col + hexes.row) % 2
    if parity.size < FEWEST_HEXES or parity.min() != parity.max():
        return None
    cols, rows = int(np.ptp(hexes.col)) + 1, int(np.ptp(hexes.row)) + 1
    if min(cols, rows) < 2 or 4 * parity.size < cols * rows:
        return None
    as_holes = "`size` that counts every cell keeps the others as holes"
    axis = options.staggered_axis or (options.layout or "")[-1:]
    if not axis and cols > rows:
        raise MapError(
            "every other cell is a hex, and they may be flat-topped or pointy; set `layout` to "
            f"odd-q or even-q, or to odd-r or even-r. A {as_holes}"
        )
    flat_topped = axis != "r"
    first = int((hexes.row if flat_topped else hexes.col).min())
    stagger = Stagger(flat_topped, first, int(parity[0]))
    # Columns that start in the second row of cells sit lower, unless rows count upwards.
    upwards = flat_topped and options.rows_from == "bottom"
    odd_is_shifted = (first + stagger.parity + upwards) % 2 == 0
    layout = f"{'odd' if odd_is_shifted else 'even'}-{'q' if flat_topped else 'r'}"
    if options.layout not in (None, layout):
        raise MapError(
            f"every other cell is a hex; as they lie, `layout` is {layout}. A {as_holes}"
        )
    remarks.notes.append(
        f"every other cell is a hex, in the layout {layout} (`layout`); a {as_holes}"
    )
    col, row = stagger.hex_at(hexes.col, hexes.row)
    options = replace(options, layout=layout, size=None, first_col=None, first_row=None)
    return replace(hexes, col=col, row=row, labels=None), options, stagger
