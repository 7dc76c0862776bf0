"""What sets one state of a map apart from another on the same grid."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hexlos.grid import Ints
from hexlos.terrain import HexMap
from hexlos.terrain.compare import different_walls
from hexlos.terrain.fields import LEVEL, OPTIONAL_FIELDS
from hexlos.terrain.names import CREST, or_blank
from hexlos.terrain.walls import Side

NO_HEXES: Ints = np.empty(0, np.int64)


@dataclass(frozen=True)
class MapChanges:
    hexes: dict[int, dict[str, Any]]
    """By id: its new values, under the keys of a scenario's edits."""
    walls: dict[Side, int]
    """0 removes one."""
    zones: dict[str, Ints]
    """One with no hexes goes."""

    def __bool__(self) -> bool:
        return bool(self.hexes or self.walls or self.zones)

    @classmethod
    def between(cls, old: HexMap, new: HexMap) -> "MapChanges":
        terrain = terrain_texts(new)
        renamed = terrain_names(old) != terrain_names(new)
        differing = {
            "hole": (old.present & ~new.present, ~new.present),
            LEVEL.name: (new.present & ((old.level != new.level) | ~old.present), new.level),
            "terrain": (new.present & renamed, terrain),
        }
        for name in (field.name for field in OPTIONAL_FIELDS):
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


def with_zones(hexmap: HexMap, zones: dict[str, Ints]) -> HexMap:
    kept = {name: ids for name, ids in {**hexmap.zones, **zones}.items() if len(ids)}
    return replace(hexmap, zones=kept)


def terrain_names(hexmap: HexMap) -> NDArray[np.object_]:
    """By id: `terrain_texts` without crests."""
    terrain = or_blank(hexmap.terrain, hexmap.grid.size)
    kinds = ["" if kind == "clear" else kind for kind in terrain.kinds]
    return np.array(kinds, object)[terrain.codes]


def terrain_texts(hexmap: HexMap) -> NDArray[np.object_]:
    """By id, as they would be typed: "woods+crest", or "" for clear ground."""
    texts = terrain_names(hexmap)
    texts[hexmap.crest] = [f"{names}+{CREST}".lstrip("+") for names in texts[hexmap.crest]]
    return texts
