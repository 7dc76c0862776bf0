"""Heights in metres as levels."""

import numpy as np
from numpy.typing import NDArray

from hexlos.errors import MapError
from hexlos.lengths import format_length
from hexlos.limits import MAX_HEIGHT
from hexlos.sources.options import MapOptions
from hexlos.sources.values import LOWEST

EXACT = 1e-12
"""The relative error of a height that was typed, or stored as a whole number."""


def base_height(metres: NDArray[np.float64], options: MapOptions) -> float:
    """Where level 0 starts, on a map with these heights."""
    if options.base_height != LOWEST:
        return float(options.base_height or 0)
    if options.joined_sheet:
        raise MapError("joined sheets need one `base_height` for all; give it as a length")
    return float(np.fmin.reduce(metres, axis=None))


def to_levels(
    metres: NDArray[np.float64], options: MapOptions, error: float = EXACT
) -> NDArray[np.float64]:
    """Rounds down to levels. A height within its relative `error` of a contour is on it.

    Where the base height is "lowest", `metres` must be the whole map's.
    """
    if options.contours:
        options.refuse(("base_height", "curvature"), "a map with `contours`")
        passed = np.searchsorted(options.contours, metres + error * np.abs(metres), side="right")
        return np.where(np.isnan(metres), np.nan, passed)
    base = base_height(metres, options)
    slack = error * np.abs(metres) + EXACT * (abs(base) + options.metres_a_level)
    levels: NDArray[np.float64] = np.floor((metres - base + slack) / options.metres_a_level)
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


def require_in_limits(levels: NDArray[np.float64], options: MapOptions) -> None:
    furthest = max(levels.min(initial=0), levels.max(initial=0), key=abs)
    if abs(furthest) > MAX_HEIGHT:
        raise MapError(
            f"the ground reaches level {furthest:,.0f} at {format_length(options.metres_a_level)} "
            f"a level; the limit is ±{MAX_HEIGHT:,}, so raise `level_height` or set `base_height`"
        )
