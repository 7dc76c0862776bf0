"""The matrix of format version 1."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hexlos.matrix import PlainMatrix, Tiling
from hexlos.matrix.interface import TILE_RECORD
from hexlos.matrix.plain import SHARED_BLOCKS
from hexlos.matrix.tiling import PLACES

TILES, INDEX, BLOCKS, EXPOSURE = DATASETS = tuple(
    f"sight/0/{name}" for name in ("tiles", "index", "blocks", "exposure")
)


def read_matrix(array: Callable[[str, Any], NDArray[Any]], tiling: Tiling) -> PlainMatrix:
    """Raises ValueError if the datasets, which `array` gives by name and type, make no sense."""
    tiles = array(TILES, TILE_RECORD).reshape(tiling.count)
    index, blocks = array(INDEX, np.uint32), array(BLOCKS, np.uint64).reshape(-1, PLACES)
    top, left, height, width = (
        tiles[name].astype(np.uint64) for name in ("top", "left", "height", "width")
    )
    inside = (top + height <= tiling.down) & (left + width <= tiling.across)
    inside &= (tiles["start"] <= len(index)) & (tiles["start"] + height * width <= len(index))
    if not inside.all() or not len(index):
        raise ValueError("a tile's entries lie outside the index")
    if not np.array_equal(blocks[:2], SHARED_BLOCKS):
        raise ValueError("the two shared blocks are wrong")
    exposure = array(EXPOSURE, np.uint32).reshape(tiling.rows * tiling.cols)
    return PlainMatrix(tiling, tiles, exposure, index, blocks)
