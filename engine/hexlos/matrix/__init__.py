"""Who sees whom, as bits."""

from hexlos.matrix.packed import GROUP_SLOTS, TILE_RECORD, Matrix
from hexlos.matrix.tiling import Mask, Tiling, Words

__all__ = ["GROUP_SLOTS", "TILE_RECORD", "Mask", "Matrix", "Tiling", "Words"]
