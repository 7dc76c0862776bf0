"""How many hexes of an area each hex sees within a sector, counted in one pass over the file."""

import numpy as np

from hexlos.grid import Ints
from hexlos.lookup.blocks import Blocks, Steps, all_blocks
from hexlos.lookup.line_of_sight import LineOfSight
from hexlos.lookup.sectors import Sectors
from hexlos.lookup.stencil import Stencil
from hexlos.matrix import Mask, Tiling
from hexlos.matrix.tiling import PLACES


def census(
    los: LineOfSight, area: Mask, heights: tuple[int, int], sector: Sectors | None, steps: Steps
) -> Ints:
    """By id, not counting the hex itself. The heights are stored, and one sector serves for all."""
    grid, tiling = los.map.grid, Tiling(*los.map.shape)
    wanted, counts = tiling.pack(area), np.zeros((tiling.count, PLACES), np.int64)
    reach = los.rules.max_range or grid.diameter
    held = None if sector is None else Stencil(grid, sector, reach).blocks()
    for own, other, words in all_blocks(los, heights, steps):
        words &= wanted[other]
        if held is not None:
            apart = np.subtract(np.divmod(other, tiling.across), np.divmod(own, tiling.across))
            half = np.array(held.shape[1:])[:, None] // 2
            down, across = apart.clip(-half, half) + half
            words &= held[:, down, across]
        Blocks(own, other, words).add_to(counts)
    return tiling.by_id(counts)
