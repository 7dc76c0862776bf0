"""Upward blocks for peak-to-peak lines, each of which learns from the lines beside it."""

import numpy as np
from numba import uintp
from numpy.typing import NDArray

from hexlos.grid import NOWHERE
from hexlos.kernel.compiler import kernel
from hexlos.kernel.peaks.barrier import PeakTiles, climb_over_barrier, make_peak_tiles
from hexlos.kernel.peaks.ground import Peaks, make_peaks
from hexlos.kernel.peaks.line import clear_upward
from hexlos.kernel.simd import bits, full, load, lowest_bit, signed, store
from hexlos.kernel.upward import UpwardBuffer, keep_block
from hexlos.kernel.walk.landscape import Landscape, make_landscape
from hexlos.matrix.tiling import PLACES, Words
from hexlos.rules import Rules
from hexlos.rules.tables import SlopeTable
from hexlos.terrain import HexMap


class PeakWalk:
    def __init__(self, hexmap: HexMap, rules: Rules, table: SlopeTable) -> None:
        peaks = make_peaks(hexmap, rules, table)
        land = make_landscape(hexmap, rules, table) if peaks.close_range else None
        self._ground = peaks, make_peak_tiles(peaks, hexmap, rules), land

    def add_blocks(
        self, out: UpwardBuffer, tiers: NDArray[np.int64], wanted: NDArray[np.bool_]
    ) -> None:
        words, hints = np.empty(PLACES, np.uint64), np.zeros(PLACES, np.int64)
        walk_tiles(*self._ground, out, tiers, wanted, words, hints)


@kernel
def walk_tiles(
    peaks: Peaks,
    tiled: PeakTiles,
    land: Landscape | None,
    out: UpwardBuffer,
    tiers: NDArray[np.int64],
    wanted: NDArray[np.bool_],
    words: Words,
    hints: NDArray[np.int64],
) -> None:
    """Adds the upward blocks of `tiers` to `out`. `wanted` is as for `sweep_tiles`.

    `hints` keeps, by place, how far from each target its last blocker stood. An observer's first
    blocker in each tile shows where to try a barrier.
    """
    layers = len(tiled.ends) // len(tiled.ids)
    for position, tier in enumerate(tiers):
        for target in range(len(tiled.ends)):
            tile, far_tile = tier // layers, target // layers
            if out.stop[0]:
                return
            if not (out.present[tier] and out.present[target]):
                continue
            if wanted.shape[1] and not wanted[position, far_tile]:
                continue
            store(words, 0, full(words, 0))
            from_low = 0
            for place in range(PLACES):
                low = signed(tiled.ids[tile, place])
                if low == NOWHERE:
                    continue
                low_end, barred = signed(tiled.ends[tier, place]), False
                left = bits(load(tiled.ends, target * PLACES) >= low_end) & out.present[target]
                while left:
                    at = uintp(lowest_bit(left))
                    left &= left - np.uint64(1)
                    high, high_end = signed(tiled.ids[far_tile, at]), signed(tiled.ends[target, at])
                    clear, (from_low, hints[at]) = clear_upward(
                        peaks, low, high, low_end, high_end, (from_low, hints[at]), land
                    )
                    if clear:
                        words[at] |= np.uint64(1) << np.uint64(place)
                    elif not barred:
                        barred, bounds = True, tiled.bounds[far_tile]
                        seen = low_end + climb_over_barrier(peaks, low, low_end, bounds, from_low)
                        left &= bits(load(tiled.ends, target * PLACES) >= seen)
            keep_block(out, tier, target, load(words, 0))
