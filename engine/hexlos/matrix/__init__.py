"""Who sees whom, as bits: one interface, and a class for each encoding."""

from hexlos.matrix.interface import Matrix
from hexlos.matrix.packed import PackedMatrix
from hexlos.matrix.plain import PlainMatrix
from hexlos.matrix.tiling import Mask, Tiling, Words

__all__ = ["Mask", "Matrix", "PackedMatrix", "PlainMatrix", "Tiling", "Words"]
