"""A scenario's `[zones]`, and the ways in which it names many hexes at once."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from hexlos.checks import shown
from hexlos.errors import MapError
from hexlos.grid import NOWHERE, Ints
from hexlos.sources.remarks import naming
from hexlos.terrain import HexMap
from hexlos.terrain.zones import zone_key


def apply_zones(hexmap: HexMap, table: Mapping[str, object]) -> HexMap:
    """The map with these zones. One may take in those before it, or replace one of the map's."""
    named: set[str] = set()
    for name, given in table.items():
        with naming(f"zone {shown(name)}"):
            key, items = zone_key(name), given if isinstance(given, list) else [given]
            if not key or key in named:
                raise MapError("a zone needs a name of its own; capitals make no difference")
            named.add(key)
            if not items or not all(isinstance(item, str) for item in items):
                raise MapError('list its hexes in quotes, as in ford = ["12.34", "14.30..16.33"]')
            ids = np.hstack([positions_named(hexmap, str(item)) for item in items])
            hexmap = replace(hexmap, zones={**hexmap.zones, key: ids})
    return hexmap


def runs(hexmap: HexMap, ids: Ints) -> list[str]:
    """Sorted ids as labels, and as "A..B" where three or more follow each other in a row."""
    breaks = (np.diff(ids) != 1) | (ids[1:] % hexmap.grid.cols == 0)
    label, names = hexmap.labels.label, list[str]()
    for run in map(np.ndarray.tolist, np.split(ids, np.flatnonzero(breaks) + 1)):
        names += [f"{label(run[0])}..{label(run[-1])}"] if len(run) > 2 else map(label, run)
    return names


def names_many(hexmap: HexMap, text: str) -> bool:
    return (text[:1] == "@" or ".." in text) and hexmap.labels.find(text) == NOWHERE


def positions_named(hexmap: HexMap, text: str) -> Ints:
    """A label's hex or hole; or the hexes of "@zone", or the rectangle between corners "A..B"."""
    if not names_many(hexmap, text):
        return np.array([position(hexmap, text)])
    if ".." not in text:
        return hexmap.ids(text).ravel()
    corners = [position(hexmap, label.strip()) for label in text.split("..", 1)]
    rows, cols = np.divmod(corners, hexmap.grid.cols)
    inside = np.zeros(hexmap.shape, np.bool_)
    inside[rows.min() : rows.max() + 1, cols.min() : cols.max() + 1] = True
    return hexmap.ids(inside)


def position(hexmap: HexMap, label: str) -> int:
    """The id of a hex or a hole."""
    hex_id = hexmap.labels.find(label)
    return hexmap.id(label) if hex_id == NOWHERE else hex_id  # raises, and says how labels run
