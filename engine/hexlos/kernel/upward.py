"""Upward blocks: what the hexes of one tile see of another, at or above their own height.

An upward block has a word for each target and a bit for each observer.
"""

from typing import NamedTuple

import numpy as np
from numba import uintp
from numpy.typing import NDArray

from hexlos.kernel.compiler import inlined
from hexlos.kernel.simd import Lanes, Word, any_lane, full, load, store, where
from hexlos.matrix.tiling import PLACES, Words

OBSERVER, TARGET, NUMBER = 0, 1, 2
WHOLLY_SEEN = -1
"""The NUMBER of a pair of tiles in which every observer sees every target: it needs no block."""

_PLACE_BITS = np.uint64(1) << np.arange(PLACES, dtype=np.uint64)


class UpwardBuffer(NamedTuple):
    """Room for upward blocks, and how much of it is filled."""

    pairs: NDArray[np.int32]
    """Rows of OBSERVER tier, TARGET tier and the NUMBER of their block."""
    blocks: Words
    filled: NDArray[np.int64]
    """Pairs, and blocks."""
    present: Words
    """By tier."""
    stop: NDArray[np.uint8]
    """Another thread sets its one item to end the work early."""


@inlined
def whole_block(words_present: Word, bits_present: Word) -> Lanes:
    """The block in which every hex of one tile sees every hex of another."""
    has_hex = (load(_PLACE_BITS, 0) & words_present) != 0
    return where(has_hex, full(_PLACE_BITS, bits_present), 0)


@inlined
def keep_block(out: UpwardBuffer, observer: int, target: int, block: Lanes) -> None:
    if not any_lane(block):
        return
    number = WHOLLY_SEEN
    if any_lane(block ^ whole_block(out.present[target], out.present[observer])):
        number = out.filled[1]
        store(out.blocks, number * PLACES, block)
        out.filled[1] += 1
    keep_pair(out, observer, target, number)


@inlined
def keep_pair(out: UpwardBuffer, observer: int, target: int, number: int) -> None:
    pair = uintp(out.filled[0])
    out.pairs[pair, OBSERVER], out.pairs[pair, TARGET] = observer, target
    out.pairs[pair, NUMBER] = number
    out.filled[0] += 1
