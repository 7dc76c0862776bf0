"""The raster cells under a map's hexes, for peak-to-peak lines."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hexlos.grid import NOWHERE

NO_GROUND = -32768
"""The level of a cell with no data."""


@dataclass(frozen=True, eq=False)
class FineGround:
    """Cells are named by their index in the flattened raster; NOWHERE stands for none."""

    level: NDArray[np.int16]
    """Rows by columns: each cell's level, or NO_GROUND."""
    owner: NDArray[np.int32]
    """Rows by columns: the id of the hex that holds the cell's centre, with data or without."""
    peak: NDArray[np.int32]
    """By id: the highest cell. Ties go to the nearest to the hex's centre, then to the first."""
    middle: NDArray[np.int32]
    """By id: the cell nearest the hex's centre, which is the peak once the hex is flat."""

    def flattened(self, edited: NDArray[np.bool_], level: NDArray[np.int16]) -> "FineGround":
        """A copy in which each `edited` hex is flat at its `level`; both are by id."""
        under_edit = edited[self.owner] & (self.owner != NOWHERE)
        return FineGround(
            np.where(under_edit, level[self.owner], self.level),
            self.owner,
            np.where(edited, self.middle, self.peak),
            self.middle,
        )
