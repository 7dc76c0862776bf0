"""How many of a set of hexes see each of another: the work behind `exposure` and `Watch`."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hexlos.grid import Grid, Ints
from hexlos.lookup.answering import Answering
from hexlos.lookup.blocks import Blocks, Steps, at_once, stored_blocks
from hexlos.lookup.heights import Heights
from hexlos.lookup.rebuilding import rebuilt
from hexlos.lookup.sectors import EVERYWHERE, Sector, stencils, turned
from hexlos.lookup.units import Units
from hexlos.matrix import Mask, Tiling
from hexlos.matrix.tiling import PLACES, SIDE

_FEW = 16
"""So many viewsheds, or those of a sixteenth of the map, cost less than a pass over every pair."""


def count_seen(
    engine: Answering,
    units: Ints,
    targets: Ints,
    heights: Heights,
    sector: Sector = EVERYWHERE,
    steps: Steps = at_once,
) -> NDArray[Any]:
    """For each target, how many of the units see it. Neither has repeats."""
    hexmap, fewer = engine.built.contents.hexmap, min(len(units), len(targets))
    are_many = fewer > max(_FEW, hexmap.hex_count // 16)
    if are_many and steps is at_once:  # a server's memory would not hold a build for each request
        engine, heights = rebuilt(engine, heights, sector[0])
    built, (own, far) = engine.built, heights
    if engine.stores(heights) and sector == EVERYWHERE and len(units) == hexmap.hex_count:
        return built.exposure(own, far)[targets] + 1
    among = np.zeros_like(hexmap.present)
    among[units] = True
    if engine.stores(heights) and are_many:
        pieces = stored_blocks(built, (far, own), steps)
        return (_count_blocks(pieces, hexmap.grid, among, turned(sector)) + among)[targets]
    # Sight is the same both ways, so the looking is done by whichever are fewer.
    counts = np.zeros(len(targets), np.int32)
    for some in steps(fewer):
        if len(units) == fewer:
            counts += engine.counts(Units(units[None, some], own, *sector), far)[0, targets]
        else:
            looking = (Units(one, far, *turned(sector)) for one in targets[some, None, None])
            counts[some] = [among[engine.visible_ids(one, own)].sum() for one in looking]
    return counts


def _count_blocks(pieces: Iterable[Blocks], grid: Grid, among: Mask, sector: Sector) -> Ints:
    """By id: how many other hexes of `among` it sees in its sector."""
    tiling = Tiling(*grid.shape)
    wanted, counts = tiling.pack(among), np.zeros((tiling.count, PLACES), np.int64)
    if sector != EVERYWHERE:
        by_row = [stencils(grid, places, sector) for places in np.arange(PLACES).reshape(SIDE, -1)]
        # A margin of empty words stands for every tile that is further off.
        inside = np.pad(np.concatenate(by_row), [(0, 0), (1, 1), (1, 1)])
        half = np.array(inside.shape[1:])[:, None] // 2
    for own, other, words in pieces:
        words &= wanted[other]
        if sector != EVERYWHERE:
            apart = np.subtract(np.divmod(other, tiling.across), np.divmod(own, tiling.across))
            down, across = apart.clip(-half, half) + half
            words &= inside[:, down, across]
        Blocks(own, other, words).add_to(counts)
    return tiling.by_id(counts)
