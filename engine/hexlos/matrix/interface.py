"""What every encoding of a matrix answers."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hexlos.grid import Ints
from hexlos.matrix.tiling import PLACES, Mask, Tiling, Words

TILE_RECORD = np.dtype(
    [
        ("start", "<u8"),  # where the tile's index begins
        ("top", "<u4"),  # the rectangle of tiles that its index covers
        ("left", "<u4"),
        ("height", "<u4"),
        ("width", "<u4"),
        ("present", "<u8"),  # a bit for each place that holds a hex
    ]
)


class Matrix(ABC):
    """Ids are trusted, but the index never is: IndexError says that it names a missing block."""

    def __init__(
        self, tiling: Tiling, tiles: NDArray[np.void], exposure: NDArray[np.uint32]
    ) -> None:
        self.tiling, self.tiles, self.exposure = tiling, tiles, exposure
        self.present: Words = tiles["present"].copy()

    @abstractmethod
    def pair(self, a: int, b: int) -> bool:
        """Whether one hex sees another."""

    @abstractmethod
    def pairs(self, a: Ints, b: Ints) -> Mask:
        """`pair`, for flat arrays of the same length."""

    @abstractmethod
    def row(self, hex_id: int) -> Words:
        """What one hex sees: a word for each tile. Bits at holes mean nothing."""

    @abstractmethod
    def union(self, ids: Ints) -> Words:
        """`row`, for what at least one of these hexes sees."""

    @abstractmethod
    def quick_pair(self) -> Callable[[int, int], bool] | None:
        """A faster `pair`, once there have been reads enough to pay for its tables.

        It raises TypeError at a hole, and IndexError past the last id.
        """

    @abstractmethod
    def compiled(self) -> Any:
        """The arrays that `hexlos.jit` reads."""

    @abstractmethod
    def check_index(self) -> None:
        """Reads the whole index. If it passes, compiled code may follow it with no checks."""

    def has_hex(self, hex_id: int) -> bool:
        tile, place = self.tiling.locate(hex_id)
        on_grid = 0 <= hex_id < self.tiling.rows * self.tiling.cols
        return on_grid and bool(self.present.item(tile) >> place & 1)

    @cached_property
    def codes(self) -> NDArray[np.int32]:
        """By id: tile * 64 + place, or -1 at a hole."""
        tile, place = self.tiling.locate(np.arange(self.tiling.rows * self.tiling.cols))
        is_hex = self.tiling.unpack(self.present)
        return np.where(is_hex, tile * PLACES + place, -1).astype(np.int32)
