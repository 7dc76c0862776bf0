"""Where a map's edits lie, on the plane in which its lines are straight."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hexlos.grid import NOWHERE, Ints
from hexlos.kernel.affected import Boxes
from hexlos.matrix.tiling import Tiling
from hexlos.store import Contents

_MOST_EDITED_TILES = 24
"""Past this, most lines pass near an edit, and picking out the others costs more than it saves."""


class Edits(NamedTuple):
    tiles: Boxes
    """Around each tile."""
    edited: Boxes
    """Around the edited hexes of each tile that has any."""


def locate_edits(contents: Contents, edited: Ints) -> Edits | None:
    """For these edited ids, or None if there are so many that everything should be swept."""
    hexmap, tiling = contents.hexmap, Tiling(*contents.hexmap.shape)
    # With another raster every hex is edited, and one that went may have no cell to place it by.
    everywhere = len(edited) >= hexmap.hex_count
    if everywhere or len(np.unique(tiling.locate(edited)[0])) > _MOST_EDITED_TILES:
        return None
    if contents.rules.sightline == "peak" and hexmap.fine is not None:
        owner = hexmap.fine.owner
    else:
        owner = np.arange(hexmap.grid.size, dtype=np.int32).reshape(hexmap.shape)
    tile_of = tiling.locate(np.arange(hexmap.grid.size))[0].astype(np.int32)
    rows, cols = np.nonzero(owner != NOWHERE)
    tiles = _around(tile_of[owner[rows, cols]], tiling.count, rows, cols)
    rows, cols = np.nonzero(np.isin(owner, edited))
    edited_tiles, group = np.unique(tile_of[owner[rows, cols]], return_inverse=True)
    return Edits(tiles, _around(group, len(edited_tiles), rows, cols))


def _around(group: NDArray[np.signedinteger[Any]], groups: int, rows: Ints, cols: Ints) -> Boxes:
    """A box for each group of places."""
    middles, halves = [], []
    for values in (rows, cols):
        low, high = np.full(groups, values.max(initial=0), np.int64), np.zeros(groups, np.int64)
        np.minimum.at(low, group, values)
        np.maximum.at(high, group, values)
        middles.append(low + high)
        halves.append(np.maximum(high - low, 0))
    return Boxes(*middles, *halves)
