"""Turns a map into a matrix: plans the tiles, runs them, resumes, and writes the result."""

from hexlos.precompute.building import build
from hexlos.precompute.estimating import Estimate, estimate
from hexlos.precompute.updating import Changes, update

__all__ = ["Changes", "Estimate", "build", "estimate", "update"]
