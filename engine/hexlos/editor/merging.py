"""Carries unsaved changes over to a map that has changed meanwhile, field by field."""

from typing import Any, NamedTuple

import numpy as np

from hexlos.editor.changes import NO_HEXES, MapChanges, terrain_names, with_zones
from hexlos.editor.levels import converted_levels, counts_anew
from hexlos.editor.saving.map_text import MapText
from hexlos.grid import NOWHERE
from hexlos.terrain import HexMap
from hexlos.terrain.edits import edited
from hexlos.terrain.names import CREST


class Merged(NamedTuple):
    map: HexMap
    clashes: list[str]
    """Such as "03.02 (level)": both sides changed it, and mine holds."""
    lost: list[str]
    """My changes that have no place on their map."""


def merged(before: MapText, mine: HexMap, after: MapText) -> Merged:
    """The map of `after`, with what I have changed in that of `before`."""
    return _Merge(before, mine, after).result()


class _Merge:
    def __init__(self, before: MapText, mine: HexMap, after: MapText) -> None:
        self._old, self._mine, self._theirs = before.map, mine, after.map
        self._changes = MapChanges.between(before.map, mine)
        self._clashes: list[str] = []
        self._lost: list[str] = []
        maps = self._old, mine, self._theirs
        self._values: dict[str, list[Any]] = {
            name: [getattr(hexmap, name) for hexmap in maps]
            for name in ("level", "crest", "obstacle", "hindrance")
        }
        self._values["terrain"] = list(map(terrain_names, maps))
        levels = self._values["level"]
        levels[:2] = (converted_levels(own.astype(np.int64), before, after) for own in levels[:2])
        coarser = self._old.level_height / self._theirs.level_height
        self._rounding = int(coarser) + 1 if counts_anew(before, after) else 0

    def result(self) -> Merged:
        hexmap = self._with_zones(self._with_walls(self._with_hexes()))
        return Merged(hexmap, self._clashes, list(dict.fromkeys(self._lost)))

    def _place(self, hex_id: int) -> int:
        """The same hex or hole on their map, or NOWHERE."""
        labels = self._theirs.labels
        if labels.grid == self._mine.grid:
            return hex_id
        if self._old.labels.typed and self._old.present[hex_id]:
            return labels.find(self._old.labels.label(hex_id))
        return int(labels.grid.id_at(*self._mine.grid.numbers(hex_id)))

    def _with_hexes(self) -> HexMap:
        fields: dict[str, dict[int, Any]] = {name: {} for name in ("present", *self._values)}
        for hex_id, edit in self._changes.hexes.items():
            place, label = self._place(hex_id), self._mine.labels.label(hex_id)
            is_there = place != NOWHERE and self._theirs.present[place]
            if "hole" in edit:
                if is_there:
                    fields["present"][place] = False
                    if any(self._they_changed(name, hex_id, place) for name in self._values):
                        self._clashes.append(f"{label} (hole)")
            elif is_there or (place != NOWHERE and "level" in edit):
                fields["present"][place] = True
                for name, value in self._my_values(hex_id, edit, place).items():
                    fields[name][place] = value
            else:
                self._lost.append(label)
        terrain = fields.pop("terrain")
        for place in terrain:  # new terrain would take their crest away
            terrain[place] += f"+{CREST}" * bool(self._theirs.crest[place])
        return edited(self._theirs, fields, terrain)

    def _my_values(self, hex_id: int, edit: dict[str, Any], place: int) -> dict[str, Any]:
        values = {}
        for name, (old, mine, theirs) in self._values.items():
            if name in edit or (name == "crest" and old[hex_id] != mine[hex_id]):
                values[name] = mine.item(hex_id)
                if self._they_changed(name, hex_id, place) and theirs[place] != mine[hex_id]:
                    self._clashes.append(f"{self._mine.labels.label(hex_id)} ({name})")
        return values

    def _they_changed(self, name: str, hex_id: int, place: int) -> bool:
        old, _, theirs = self._values[name]
        if name != "level":
            return bool(old[hex_id] != theirs[place])
        moved = abs(int(old[hex_id]) - int(theirs[place])) > self._rounding
        return bool(moved or self._old.present[hex_id] != self._theirs.present[place])

    def _with_walls(self, hexmap: HexMap) -> HexMap:
        walls = {}
        for side, levels in self._changes.walls.items():
            a, b = map(self._place, side)
            name = "the wall " + "/".join(map(self._mine.labels.label, side))
            if NOWHERE in (a, b) or not hexmap.present[[a, b]].all() or hexmap.distance(a, b) != 1:
                self._lost += [name] * bool(levels)
                continue
            if hexmap.walls.between(a, b) not in (levels, self._old.walls.between(*side)):
                self._clashes.append(name)
            walls[a, b] = levels
        return hexmap.replace(walls=walls)

    def _with_zones(self, hexmap: HexMap) -> HexMap:
        """A zone takes the changes of both."""
        zones = {}
        for name, ids in self._changes.zones.items():
            old = self._old.zones.get(name, NO_HEXES)
            added, removed = np.setdiff1d(ids, old), np.setdiff1d(old, ids)
            places, gone = (
                np.array([*map(self._place, i.tolist())], int) for i in (added, removed)
            )
            fits = (places != NOWHERE) & hexmap.present[places]
            self._lost += map(self._mine.labels.label, added[~fits].tolist())
            kept = np.setdiff1d(hexmap.zones.get(name, NO_HEXES), gone)
            zones[name] = np.union1d(kept, places[fits])
        return with_zones(hexmap, zones)
