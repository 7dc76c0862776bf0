"""What each brush does to a map. A stroke's value and hexes come from the page, unchecked."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from hexlos.checks import choice, whole, wrong
from hexlos.editor.changes import NO_HEXES, with_zones
from hexlos.errors import MapError
from hexlos.grid import Ints
from hexlos.limits import MAX_HEIGHT, MAX_NAME_LENGTH
from hexlos.terrain import HexMap
from hexlos.terrain.edits import edited
from hexlos.terrain.names import CREST, split_names
from hexlos.terrain.zones import zone_key


def painted(hexmap: HexMap, brush: Any, value: Any, hexes: Any) -> HexMap:
    """`hexes` are ids, which may be holes. For walls, they are the two hexes of each in turn."""
    paint = _BRUSHES[choice(brush, "the brush", _BRUSHES, MapError)]
    size = hexmap.grid.size
    if not isinstance(hexes, list) or not all(type(i) is int and 0 <= i < size for i in hexes):
        raise MapError(f"a stroke's hexes must be a list of ids, from 0 to {size - 1:,}")
    return paint(hexmap, value, np.array(hexes, np.int64))


def _level(hexmap: HexMap, value: Any, ids: Ints) -> HexMap:
    """It makes a hex of a hole."""
    level, present = hexmap.level.copy(), hexmap.present.copy()
    level[ids], present[ids] = whole(value, "the level", -MAX_HEIGHT, MAX_HEIGHT, MapError), True
    new, added = hexmap.replace(level=level, present=present), ids[~hexmap.present[ids]].tolist()
    # As in a scenario, a hex off the raster is the end of its finer ground.
    return edited(new, {"level": dict.fromkeys(added, value)}, {}) if added else new


def _hole(hexmap: HexMap, _: Any, ids: Ints) -> HexMap:
    present = hexmap.present.copy()
    present[ids] = False
    return with_zones(hexmap.replace(present=present), {})


def _raise(hexmap: HexMap, value: Any, ids: Ints) -> HexMap:
    level = hexmap.level.astype(np.int64)
    level[ids] += whole(value, "the rise", -MAX_HEIGHT, MAX_HEIGHT, MapError)
    return hexmap.replace(level=level)


def _terrain(hexmap: HexMap, value: Any, ids: Ints) -> HexMap:
    """A crest and terrain are painted apart, so each keeps the other. "clear" removes both."""
    names, ids = split_names(_name(value, "a terrain")), ids[hexmap.present[ids]]
    if names == [CREST]:
        return hexmap.replace(crest=dict.fromkeys(ids.tolist(), True))

    def typed(hex_id: int) -> str:
        keeps_crest = hexmap.crest[hex_id] and "clear" not in names
        return "+".join([name for name in names if name != "clear"] + [CREST] * bool(keeps_crest))

    return edited(hexmap, {}, {i: typed(i) for i in ids.tolist()})


def _wall(hexmap: HexMap, value: Any, ids: Ints) -> HexMap:
    if len(ids) % 2:
        raise MapError("each wall needs two hexes")
    return hexmap.replace(walls=dict.fromkeys(map(tuple, ids.reshape(-1, 2).tolist()), value))


def _zone(join: Callable[[Ints, Ints], Ints], hexmap: HexMap, value: Any, ids: Ints) -> HexMap:
    name = zone_key(_name(_name(value, "a zone").removeprefix("@"), "a zone"))
    joined = join(hexmap.zones.get(name, NO_HEXES), ids[hexmap.present[ids]])
    return with_zones(hexmap, {name: joined})


def _name(value: Any, what: str) -> str:
    name = " ".join(value.split()) if isinstance(value, str) else ""
    if not (name.isprintable() and 0 < len(name) <= MAX_NAME_LENGTH):
        raise wrong(what, value, f"type a name of up to {MAX_NAME_LENGTH} letters", MapError)
    return name


_BRUSHES: dict[str, Callable[[HexMap, Any, Ints], HexMap]] = {
    "level": _level,
    "raise": _raise,
    "hole": _hole,
    "terrain": _terrain,
    "wall": _wall,
    "zone": partial(_zone, np.union1d),
    "unzone": partial(_zone, np.setdiff1d),
}
