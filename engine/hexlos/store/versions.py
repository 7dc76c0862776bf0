"""The format's versions: which datasets hold the matrix, and in which encoding."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hexlos.matrix import Matrix, PackedMatrix, PlainMatrix, Tiling
from hexlos.matrix.interface import TILE_RECORD
from hexlos.matrix.packed import GROUP_SLOTS
from hexlos.matrix.tiling import PLACES


@dataclass(frozen=True)
class Version:
    encoding: type[Matrix]
    tiles: str
    index: str | None
    """None where it lies among the blocks."""
    blocks: str
    exposure: str
    block_shape: tuple[int, ...]
    """What one item of `blocks` is, in words."""
    descriptions: tuple[str, ...]

    @property
    def datasets(self) -> tuple[str, ...]:
        """The first entries of the directory, in order."""
        return (self.tiles, *self.bulk, self.exposure)

    @property
    def bulk(self) -> tuple[str, ...]:
        """The datasets that are too large to check on opening."""
        return (self.index, self.blocks) if self.index else (self.blocks,)

    def read_matrix(
        self, array: Callable[[str, Any], NDArray[Any]], tiling: Tiling, layers: int
    ) -> Matrix:
        """`array` gives a dataset by name and type. Raises ValueError if they make no sense."""
        tiers = array(self.tiles, TILE_RECORD).reshape(tiling.count * layers)
        words = array(self.blocks, np.uint64).reshape(-1, *self.block_shape).reshape(-1)
        entries = array(self.index, np.uint32) if self.index else None
        start, top, left, height, width = (
            tiers[name].astype(np.uint64) for name in ("start", "top", "left", "height", "width")
        )
        room, used = len(words), (height * width * layers + GROUP_SLOTS - 1) // GROUP_SLOTS
        if entries is not None:
            room, used = len(entries), height * width
        inside = (top + height <= tiling.down) & (left + width <= tiling.across)
        if not (room and (inside & (start <= room) & (start + used <= room)).all()):
            raise ValueError("a tile's entries lie outside the index")
        if not np.array_equal(words[: len(self.encoding.SHARED)], self.encoding.SHARED):
            raise ValueError("the two shared blocks are wrong")
        return self.encoding(tiling, tiers, array(self.exposure, np.uint32), words, entries)


VERSIONS = {
    1: Version(
        PlainMatrix,
        "sight/0/tiles",
        "sight/0/index",
        "sight/0/blocks",
        "sight/0/exposure",
        block_shape=(PLACES,),
        descriptions=(
            "For each 8x8 tile, in reading order: its part of the index, and its hexes as bits.",
            "For each tile, the block number of each tile in the rectangle that it sees.",
            "Bit j of word i: place i of one tile sees place j of the other. 0 and 1 are shared.",
            "For each hex, how many other hexes see it.",
        ),
    ),
    2: Version(
        PackedMatrix,
        "sight/tiers",
        None,
        "sight/words",
        "sight/exposure",
        block_shape=(),
        descriptions=(
            "For each 8x8 tile at each stored height: where its index is, and its hexes as bits.",
            "For each tier, its packed blocks of bits and then its index to them.",
            "[from, to, row, col]: how many other hexes at one height see this one at another.",
        ),
    ),
}
FORMAT_VERSION = max(VERSIONS)
