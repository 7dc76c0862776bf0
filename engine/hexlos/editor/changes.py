"""What sets one state of a map apart from another on the same grid."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hexlos.grid import Ints
from hexlos.terrain import HexMap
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
        sides = sorted({side for side, _ in old.walls.items() ^ new.walls.items()})
        zones = {name: new.zones.get(name, NO_HEXES) for name in (*old.zones, *new.zones)}
        return cls(
            dict(sorted(hexes.items())),
            {side: new.walls.between(*side) for side in sides},
            {n: ids for n, ids in zones.items() if not np.array_equal(ids, old.zones.get(n, ()))},
        )

    def made_to(self, hexmap: HexMap) -> HexMap:
        by_key: dict[str, Any] = {"present": {}}
        for hex_id, edit in self.hexes.items():
            by_key["present"][hex_id] = "hole" not in edit
            for key in edit.keys() - {"hole"}:
                by_key.setdefault(key, {})[hex_id] = edit[key]
        return with_zones(hexmap.replace(**by_key, walls=self.walls), self.zones)


def with_zones(hexmap: HexMap, zones: dict[str, Ints]) -> HexMap:
    kept = {name: ids for name, ids in {**hexmap.zones, **zones}.items() if len(ids)}
    return replace(hexmap, zones=kept)


def terrain_texts(hexmap: HexMap) -> NDArray[np.object_]:
    """By id, as they would be typed: "woods+crest", or "" for clear ground."""
    terrain = hexmap.terrain
    kinds = ["" if kind == "clear" else kind for kind in terrain.kinds] if terrain else [""]
    texts = np.array([*kinds, *(f"{kind}+{CREST_NAME}".lstrip("+") for kind in kinds)], object)
    return texts[(terrain.codes if terrain else 0) + hexmap.crest * len(kinds)]
