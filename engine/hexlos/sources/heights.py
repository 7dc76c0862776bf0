"""Heights in metres as levels."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from hexlos.errors import MapError
from hexlos.grid.layout import Floats
from hexlos.lengths import format_length
from hexlos.limits import MAX_HEIGHT
from hexlos.sources.options import MapOptions
from hexlos.sources.values import LOWEST

EXACT = 1e-12
"""The relative error of a height that was typed, or stored as a whole number."""


def based_on(metres: Floats, options: MapOptions) -> MapOptions:
    """The options with a base height of "lowest" as a length, for a map with these heights."""
    if options.base_height != LOWEST:
        return options
    if options.joined_sheet:
        raise MapError("joined sheets need one `base_height` for all; give it as a length")
    return replace(options, base_height=float(np.fmin.reduce(metres, axis=None)))


def to_levels(metres: Floats, options: MapOptions, error: float = EXACT) -> Floats:
    """Rounds down to levels. A height within its relative `error` of a contour is on it."""
    if options.contours:
        options.refuse(("base_height", "curvature"), "a map with `contours`")
        passed = np.searchsorted(options.contours, metres + error * np.abs(metres), side="right")
        return np.where(np.isnan(metres), np.nan, passed)
    base = float(options.base_height or 0)
    slack = error * np.abs(metres) + EXACT * (abs(base) + options.metres_a_level)
    levels: Floats = np.floor((metres - base + slack) / options.metres_a_level)
    return levels


def heights_of(level: int, options: MapOptions) -> tuple[float, float]:
    """In metres: where a level starts, and where the next does."""
    step = options.metres_a_level
    if contours := options.contours:
        if not 0 <= level <= len(contours):
            raise MapError(f"this map's contours give levels from 0 to {len(contours)}")
        edges = (contours[0] - step, *contours, contours[-1] + step)
        return edges[level], edges[level + 1]
    base = options.base_height if isinstance(options.base_height, float) else 0.0
    return base + level * step, base + (level + 1) * step


def within_limits(levels: Floats, options: MapOptions) -> NDArray[np.int16]:
    furthest = max(levels.min(initial=0), levels.max(initial=0), key=abs)
    if abs(furthest) > MAX_HEIGHT:
        raise MapError(
            f"the ground reaches level {furthest:,.0f} at {format_length(options.metres_a_level)} "
            f"a level; the limit is ±{MAX_HEIGHT:,}, so raise `level_height` or set `base_height`"
        )
    return levels.astype(np.int16)
