"""Reads all of a matrix at one pair of stored heights, in pieces of bounded size."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from hexlos.grid import Ints
from hexlos.lookup.built import Built
from hexlos.matrix import Matrix, Words
from hexlos.matrix.tiling import PLACES
from hexlos.matrix.unpacking import transpose, unpack

_PAIRS_AT_ONCE = 1 << 14
_PLACES = np.arange(PLACES, dtype=np.uint64)[:, None]


Steps = Callable[[int], Iterable[slice]]
"""Cuts so many items into slices. It may wait or raise between two, as a server's clock does."""


def at_once(count: int) -> list[slice]:
    return [slice(0, count)]


class Blocks(NamedTuple):
    """Bit j of `words[i, n]` says that place i of tile `own[n]` sees place j of tile `other[n]`.

    No bit is set for a hole, or from a hex to itself.
    """

    own: Ints
    other: Ints
    words: Words

    def add_to(self, counts: Ints) -> None:
        """Adds how many hexes each one sees here to `counts`, which is (tile, place)."""
        places = self.own * PLACES + np.arange(PLACES)[:, None]
        seen = np.bitwise_count(self.words).astype(counts.dtype)
        np.add.at(counts.reshape(-1), places.ravel(), seen.ravel())


def stored_blocks(
    built: Built, heights: tuple[int, int], steps: Steps = at_once
) -> Iterator[Blocks]:
    """Each pair of tiles with any sight, once each way.

    For maps of one shape, a pair of tiles falls in the same piece.
    """
    count, layers = built.tiling.count, [built.layer(height) for height in heights]
    run = 1 + _PAIRS_AT_ONCE // count
    runs = [range(first, min(first + run, count)) for first in range(0, count, run)]
    for some in steps(len(runs)):
        for tiles in runs[some]:
            yield built.read(_read, built.matrix, tiles, layers)


def _read(matrix: Matrix, tiles: range, layers: list[int]) -> Blocks:
    """The pairs whose lesser tile is one of these."""
    tiers = range(tiles.start * matrix.layers, tiles.stop * matrix.layers)
    lesser, greater, starts = matrix.blocks_of(tiers)
    (own, layer), (other, other_layer) = (np.divmod(t, matrix.layers) for t in (lesser, greater))
    forward = (lesser <= greater) & (layer == layers[0]) & (other_layer == layers[1])
    back = (lesser < greater) & (layer == layers[1]) & (other_layer == layers[0])
    wanted = np.flatnonzero(forward | back)
    full = unpack(matrix.words, starts[wanted])
    turned = full.compress(back[wanted], axis=1)
    transpose(turned)
    words = np.hstack([full.compress(forward[wanted], axis=1), turned])
    own, other = np.hstack([own[forward], other[back]]), np.hstack([other[forward], own[back]])
    words &= (matrix.present[own] >> _PLACES & 1) * matrix.present[other]
    words[:, own == other] &= ~(1 << _PLACES)
    return Blocks(own, other, words)
