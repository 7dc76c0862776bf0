"""Keeps a painted level at its height, when the ground is counted in other levels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hexlos.editor.saving.map_text import MapText
from hexlos.grid import Ints
from hexlos.terrain import HexMap


def converted_levels(levels: Ints, before: MapText, after: MapText) -> Ints:
    """Levels of one map as the other would count them. They differ where both are made from the
    same heights, with another level height, base height or contours."""
    old, new = before.unedited, after.unedited
    if not counts_anew(before, after):
        return levels
    # A new base height shows as a shift of the whole ground. A small one is only rounding.
    shift = np.mean(_metres(new.level[new.present] + 0.5, new))
    shift -= np.mean(_metres(old.level[old.present] + 0.5, old))
    if _base_height(before) == _base_height(after):
        shift = np.float64(0)
    metres: NDArray[np.float64] = _metres(levels, old) + shift + 1e-6
    if new.contours:
        return np.searchsorted(new.contours, metres, side="right")
    return np.floor(metres / new.level_height).astype(np.int64)


def counts_anew(before: MapText, after: MapText) -> bool:
    old, new = before.unedited, after.unedited
    scales = {(t.map.level_height, t.map.contours, _base_height(t)) for t in (before, after)}
    if len(scales) == 1 or after.has_heights:
        return len(scales) > 1
    # A scenario does not know what its source's numbers are, but they show it by moving.
    return old.grid == new.grid and 2 * np.sum(old.level != new.level) > np.sum(old.level != 0)


def _base_height(text: MapText) -> object:
    settings = text.settings_in(text.text)
    return next(map(settings.get, text.settings_for({"base_height": "0m"}, text.path.parent)))


def _metres(levels: NDArray[Any], hexmap: HexMap) -> Any:
    """Where each level starts."""
    if not hexmap.contours:
        return levels * hexmap.level_height
    starts = hexmap.contours[0] - hexmap.level_height, *hexmap.contours
    return np.interp(levels, np.arange(len(starts)), starts)


def with_converted_edits(before: MapText, after: MapText) -> MapText:
    """`after` has the same edits as `before`, with other options. Those that fix a level follow."""
    if after.map.grid != before.map.grid:
        return after
    old, new = before.map.level, after.map.level.astype(np.int64)
    fixed = (old != before.unedited.level) & (old == new) & before.map.present
    new[fixed] = converted_levels(new[fixed], before, after)
    return after.showing(after.map.replace(level=new))
