"""Every question to a map. Stored lookups import neither numba, rasterio nor h5py."""

from hexlos.lookup.difference import Difference, diff
from hexlos.lookup.game import Game, Overlay, live
from hexlos.lookup.line_of_sight import LineOfSight, open
from hexlos.lookup.queries import Queries
from hexlos.lookup.verification import Verified, verify
from hexlos.lookup.watch import Watch

__all__ = [
    "Difference",
    "Game",
    "LineOfSight",
    "Overlay",
    "Queries",
    "Verified",
    "Watch",
    "diff",
    "live",
    "open",
    "verify",
]
