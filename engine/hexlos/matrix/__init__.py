"""Who sees whom, as bits."""

from hexlos.matrix.packed import Matrix
from hexlos.matrix.tiling import Mask, Tiling, Words

__all__ = ["Mask", "Matrix", "Tiling", "Words"]
