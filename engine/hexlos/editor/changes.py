"""What sets one state of a map apart from another on the same grid."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hexlos.grid import Ints
from hexlos.terrain import HexMap
from hexlos.terrain.compare import different_walls
from hexlos.terrain.fields import CREST, LEVEL, OPTIONAL_FIELDS
from hexlos.terrain.names import CREST as CREST_NAME
from hexlos.terrain.walls import Side

NO_HEXES: Ints = np.empty(0, np.int64)


@dataclass(frozen=True)
class Changes:
    hexes: dict[int, dict[str, Any]]
    """By id: its new values, under the keys of a scenario's edits."""
    walls: dict[Side, int]
    """0 removes one."""
    zones: dict[str, Ints]
    """One with no hexes goes."""

    def __bool__(self) -> bool:
        return bool(self.hexes or self.walls or self.zones)

    @classmethod
    def between(cls, old: HexMap, new: HexMap) -> "Changes":
        terrain = terrain_texts(new)
        renamed = terrain_texts(old) != terrain
        differing = {
            "hole": (old.present & ~new.present, ~new.present),
            LEVEL.name: (new.present & ((old.level != new.level) | ~old.present), new.level),
            "terrain": (new.present & renamed, terrain),
        }
        for name in (field.name for field in OPTIONAL_FIELDS if field is not CREST):
            values = getattr(new, name)  # new terrain brings its own
            differing[name] = new.present & ~renamed & (getattr(old, name) != values), values
        hexes: dict[int, dict[str, Any]] = {}
        for key, (differs, values) in differing.items():
            for hex_id in np.flatnonzero(differs).tolist():
                hexes.setdefault(hex_id, {})[key] = values.item(hex_id)
        zones = {name: new.zones.get(name, NO_HEXES) for name in (*old.zones, *new.zones)}
        return cls(
            dict(sorted(hexes.items())),
            {side: new.walls.between(*side) for side in different_walls(old, new)},
            {n: ids for n, ids in zones.items() if not np.array_equal(ids, old.zones.get(n, ()))},
        )


def merged(old: HexMap, mine: HexMap, theirs: HexMap) -> HexMap:
    """`theirs`, with what I changed in `old`. A hex that they removed needs a level to return."""
    changes, present, by_key = Changes.between(old, mine), theirs.present.copy(), dict[str, Any]()
    for hex_id, edit in changes.hexes.items():
        present[hex_id] = "hole" not in edit and (present[hex_id] or LEVEL.name in edit)
        for key in edit if present[hex_id] else ():
            by_key.setdefault(key, {})[hex_id] = edit[key]
    walls = {side: levels for side, levels in changes.walls.items() if present[[*side]].all()}
    zones = {}
    for name, ids in changes.zones.items():
        before, after = (hexmap.zones.get(name, NO_HEXES) for hexmap in (old, theirs))
        both = np.union1d(np.setdiff1d(ids, before), np.setdiff1d(after, np.setdiff1d(before, ids)))
        zones[name] = both[present[both]]
    return with_zones(theirs.replace(**by_key, present=present, walls=walls), zones)


def with_zones(hexmap: HexMap, zones: dict[str, Ints]) -> HexMap:
    kept = {name: ids for name, ids in {**hexmap.zones, **zones}.items() if len(ids)}
    return replace(hexmap, zones=kept)


def terrain_texts(hexmap: HexMap) -> NDArray[np.object_]:
    """By id, as they would be typed: "woods+crest", or "" for clear ground."""
    terrain = hexmap.terrain
    kinds = ["" if kind == "clear" else kind for kind in terrain.kinds] if terrain else [""]
    texts = np.array([*kinds, *(f"{kind}+{CREST_NAME}".lstrip("+") for kind in kinds)], object)
    return texts[(terrain.codes if terrain else 0) + hexmap.crest * len(kinds)]
