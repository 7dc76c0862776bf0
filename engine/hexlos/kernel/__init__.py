"""The compiled heart: arrays in, blocks out. docs/kernel.md explains the method."""

from hexlos.errors import needing_packages

with needing_packages("Building, or working out a line that is not stored,"):
    import numba  # noqa: F401
