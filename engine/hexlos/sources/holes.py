"""Which holes are enclosed by hexes."""

import numpy as np
from numpy.typing import NDArray

from hexlos.grid import NEIGHBOURS, Grid, Ints


def enclosed_holes(grid: Grid, present: NDArray[np.bool_]) -> Ints:
    """The ids of the holes from which no path of holes leads to the map's edge."""
    # Most holes have a straight run to an edge, and need no search.
    hexes = present.reshape(grid.shape)
    hemmed_in = ~hexes
    for axis in (0, 1):
        hemmed_in &= np.logical_or.accumulate(hexes, axis)
        hemmed_in &= np.flip(np.logical_or.accumulate(np.flip(hexes, axis), axis), axis)
    ids = np.flatnonzero(hemmed_in)

    # Node 0 is the outside; the others are the hemmed-in holes, whose neighbours are on the grid.
    node = np.zeros(grid.size, np.int32)
    node[ids] = np.arange(1, ids.size + 1)
    q, r = grid.axial(ids)
    links = []
    for dq, dr in NEIGHBOURS:
        beside = grid.id_at_axial(q + dq, r + dr)
        linked = ~present[beside] & (node[beside] < node[ids])
        links.append(np.stack([node[ids[linked]], node[beside[linked]]]))
    return ids[np.flatnonzero(_roots(ids.size + 1, np.concatenate(links, axis=1))[1:])]


def _roots(count: int, links: NDArray[np.int32]) -> NDArray[np.int32]:
    """Connected components, by union-find: for each node, the lowest that it is joined to."""
    root = np.arange(count, dtype=np.int32)
    while links.size:
        np.minimum.at(root, links.max(axis=0), links.min(axis=0))
        while not np.array_equal(root, further := root[root]):
            root = further
        links = root[links]
        links = links[:, links[0] != links[1]]
    return root
