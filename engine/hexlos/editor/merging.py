"""Carries unsaved changes over to a map that has changed meanwhile, field by field."""

from typing import Any

import numpy as np

from hexlos.editor.blank import blank_like
from hexlos.editor.changes import NO_HEXES, MapChanges, terrain_names, with_zones
from hexlos.editor.levels import converted_levels, counts_anew
from hexlos.editor.map_file import MapFile
from hexlos.editor.saving.map_text import MapText, differences
from hexlos.editor.saving.zone_items import with_following_zones
from hexlos.grid import NOWHERE
from hexlos.sources.remarks import naming
from hexlos.terrain import HexMap
from hexlos.terrain.edits import edited
from hexlos.terrain.names import CREST


def carried_over(file: MapFile, old: str | None, mine: MapText, theirs: str) -> "Merge":
    """`theirs`, with what sets `mine` apart from `old`, which is None for a new map."""
    old = blank_like(mine, {}) if old is None else old
    with naming(file.path.name):
        at_first, in_file = mine.settings_in(old), mine.settings_in(theirs)
        settings = differences(at_first, mine.settings_in(mine.text))
        before = mine.reread(mine.with_settings(old, settings))
        theirs = mine.with_settings(theirs, settings)
    merge = Merge(before, mine.map, file.loaded(theirs))
    for key, value in settings.items():
        if in_file.get(key) not in (at_first.get(key), value):
            merge.clashes.append(key if isinstance(key, str) else ".".join(key))
    return merge


class Merge:
    """`text` is `after`, with what I have changed in the map of `before`."""

    def __init__(self, before: MapText, mine: HexMap, after: MapText) -> None:
        self._old, self._mine, self._theirs = before.map, mine, after.map
        self._changes = MapChanges.between(before.map, mine)
        self.clashes: list[str] = []
        """Such as "03.02 (level)": both sides changed it, and mine holds."""
        self.lost: list[str] = []
        """My changes that have no place on their map."""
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
        both = self._with_zones(self._with_walls(self._with_hexes()))
        self.base, self.lost = after, list(dict.fromkeys(self.lost))
        with naming(f"{after.path.name} cannot hold your changes now"):
            self.text = after.showing(with_following_zones(after.zone_items, after.map, both))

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
                        self.clashes.append(f"{label} (hole)")
            elif is_there or (place != NOWHERE and "level" in edit):
                fields["present"][place] = True
                for name, value in self._my_values(hex_id, edit, place).items():
                    fields[name][place] = value
            else:
                self.lost.append(label)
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
                    self.clashes.append(f"{self._mine.labels.label(hex_id)} ({name})")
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
                self.lost += [name] * bool(levels)
                continue
            if hexmap.walls.between(a, b) not in (levels, self._old.walls.between(*side)):
                self.clashes.append(name)
            walls[a, b] = levels
        return hexmap.replace(walls=walls)

    def _with_zones(self, hexmap: HexMap) -> HexMap:
        """A zone takes the changes of both."""
        zones = {}
        for name, ids in self._changes.zones.items():
            old = self._old.zones.get(name, NO_HEXES)
            added, removed = np.setdiff1d(ids, old), np.setdiff1d(old, ids).tolist()
            places = np.array([*map(self._place, added.tolist())], int)
            fits = (places != NOWHERE) & hexmap.present[places]
            self.lost += map(self._mine.labels.label, added[~fits].tolist())
            kept = np.setdiff1d(hexmap.zones.get(name, NO_HEXES), [*map(self._place, removed)])
            zones[name] = np.union1d(kept, places[fits])
        return with_zones(hexmap, zones)
