"""Answers during play. Nothing here imports numba, rasterio or h5py."""

from hexlos.lookup.line_of_sight import LineOfSight, open
from hexlos.lookup.overlay import Overlay
from hexlos.lookup.queries import Queries
from hexlos.lookup.verification import Verified, verify

__all__ = ["LineOfSight", "Overlay", "Queries", "Verified", "open", "verify"]
