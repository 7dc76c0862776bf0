"""Edits of single hexes that keep a map's terrain names and fine ground in step."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from hexlos.grid import NOWHERE
from hexlos.terrain.hexmap import HexMap


def edited(
    hexmap: HexMap, changes: Mapping[str, Mapping[int, int]], terrain: Mapping[int, str]
) -> HexMap:
    """A copy of a loaded map with `changes`, by field and id, and new `terrain` names, by id.

    New terrain replaces the old, with all that it implies. `changes` then override that.
    """
    fields: dict[str, Any] = dict(changes)
    new = hexmap.replace(**fields, terrain=terrain)
    if new.fine is None:
        return new
    # A hex that was given a level is flat at it, even if that is the level it had.
    levelled = np.zeros(hexmap.grid.size, np.bool_)
    levelled[list(changes.get("level", ()))] = True
    if (new.fine.middle[levelled] == NOWHERE).any():
        return replace(new, fine=None, why_no_fine="an edit adds a hex off the raster; remove it")
    return replace(new, fine=new.fine.flattened(levelled, new.level))
