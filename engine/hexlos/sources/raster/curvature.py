"""The Earth's curvature, as a lowering of the ground away from the middle of the map.

Bowls about different middles differ by a plane, which no straight line notices. So this one bowl
gives every observer the right horizon.
"""

from dataclasses import dataclass

import numpy as np

from hexlos.grid import Grid
from hexlos.grid.layout import Floats

EARTH_RADIUS = 6_371_000.0
USUAL_REFRACTION = 1 / 7
"""GDAL's default: air bends light round the Earth by this share of its curve."""

_STEPS_A_METRE = 1024


@dataclass(frozen=True)
class Curvature:
    grid: Grid
    hex_size: float
    refraction: float

    def drop(self, x: Floats, y: Floats) -> Floats:
        """How many metres lower the ground is at these page points."""
        last_x, last_y = self.grid.centres(self.grid.size - 1)
        across, down = (x - last_x / 2) * self.hex_size, (y - last_y / 2) * self.hex_size
        metres = (across * across + down * down) * ((1 - self.refraction) / (2 * EARTH_RADIUS))
        # To a millimetre, since a projection's last digits differ between CPUs.
        return np.rint(metres * _STEPS_A_METRE) / _STEPS_A_METRE

    def at_hexes(self) -> Floats:
        """By id: the drop at each hex's centre."""
        return self.drop(*self.grid.centres(np.arange(self.grid.size)))
