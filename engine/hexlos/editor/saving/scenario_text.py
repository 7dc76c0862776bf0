"""A scenario's text. Its source is never written."""

import copy
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import tomlkit

from hexlos.editor.changes import MapChanges
from hexlos.editor.saving.map_text import MapText, Settings
from hexlos.editor.saving.scenario_edits import set_edits, set_walls, set_zones, with_edits_added
from hexlos.editor.saving.toml_tables import inline, put, table_named, typed_key, with_comments_of
from hexlos.files.text import is_remote
from hexlos.files.toml import mended, parse_toml, plain_key
from hexlos.rules import Rules
from hexlos.sources.options import OPTIONS, MapOptions
from hexlos.sources.remarks import Remarks
from hexlos.sources.scenario import laid_over, unedited_map
from hexlos.sources.values import terrain_traits
from hexlos.terrain import HexMap
from hexlos.terrain.zones import zone_key

_OVER_THE_SOURCE = ("zones", "edits", "walls", "rules")


class ScenarioText(MapText):
    """A setting's key is a table and a key in it, or "terrain", a name and a trait."""

    _remarks: Remarks
    """Those on the source."""

    def _load(self, like: Self | None) -> Remarks:
        document = parse_toml(self.text)
        tables = {plain_key(name): table for name, table in document.items()}
        self._source_tables = {n: table for n, table in tables.items() if n not in _OVER_THE_SOURCE}
        if like and like._source_tables == self._source_tables:
            self.unedited, self._remarks, self.sources = like.unedited, like._remarks, like.sources
        else:
            self._remarks = Remarks()
            self.unedited = unedited_map(self.path, document, self.reading, self._remarks)
        remarks = copy.deepcopy(self._remarks)
        self.map = laid_over(self.unedited, self.path, document, remarks)
        self.has_heights = self.map.placement is not None
        self.zone_items = {
            zone_key(name): items if isinstance(items, list) else [items]
            for name, items in tables.get("zones", {}).items()
        }
        return remarks

    @staticmethod
    def settings_in(text: str) -> Settings:
        settings: Settings = {}
        for typed, table in parse_toml(text).items():
            if (name := plain_key(typed)) == "terrain":
                settings |= {(name, *key): n for key, n in terrain_traits(table, name).items()}
            elif name in ("map", "cover", "rules") and isinstance(table, dict):
                settings |= {(name, plain_key(key)): value for key, value in table.items()}
        return settings

    @staticmethod
    def settings_for(options: Mapping[str, Any], folder: Path) -> Settings:
        checked = MapOptions.checked(options)
        settings: Settings = {("terrain", *key): n for key, n in (checked.terrain or {}).items()}
        settings |= {("cover", str(n)): name for n, name in (checked.cover_classes or {}).items()}
        for name, value in options.items():
            if OPTIONS[name].form == "FILE" and not is_remote(value):
                value = _relative(value, folder)
            if not OPTIONS[name].table:
                settings["map", name] = value
        return settings

    def _rule_settings(self, rules: Rules, whole: bool = False) -> Settings:
        keys = rules.given()
        if whole:  # with the defaults that take the place of the source's own
            stale = (key for table, key, *_ in self.settings_in(self.text) if table == "rules")
            inherited = (self.unedited.rules or Rules()).given()
            keys = dict.fromkeys(stale) | {key: getattr(rules, key) for key in inherited} | keys
        return {("rules", key): value for key, value in keys.items()}

    @staticmethod
    def with_settings(text: str, settings: Settings) -> str:
        document = tomlkit.parse(mended(text))
        for (name, key, *trait), value in settings.items():
            table = table_named(document, name)
            if trait:
                _set_trait(table, key, trait[0], value)
            elif value is None:
                table.pop(typed_key(table, key), None)
            else:
                put(table, typed_key(table, key), inline(value))
        return with_comments_of(text, tomlkit.dumps(document))

    def _with_changes(self, changes: MapChanges, wanted: HexMap, again: bool) -> str:
        document, edits = tomlkit.parse(mended(self.text)), {}
        if changes.zones:
            set_zones(table_named(document, "zones"), changes.zones, wanted)
        if changes.hexes:
            edits = set_edits(table_named(document, "edits"), changes.hexes, self.unedited)
        if changes.walls:
            set_walls(table_named(document, "walls"), changes.walls, self.map)
        text = with_edits_added(document, edits) if edits else tomlkit.dumps(document)
        return with_comments_of(self.text, text)


def _relative(name: str, folder: Path) -> str:
    with suppress(ValueError):  # on another drive
        return Path(os.path.relpath(name, folder)).as_posix()
    return str(Path(name).absolute())


def _set_trait(table: Any, name: str, trait: str, amount: int | None) -> None:
    """A name may stand as `woods = 2`, as `"woods.hindrance" = 1`, or with a table of both."""
    entries = list(_entries_for(table, name))
    traits = {key: old for _, held in entries for key, old in held.items()} | {trait: amount}
    traits = {key: value for key, value in traits.items() if value is not None}
    keys = [key for key, _ in entries]
    kept = next((key for key in keys if key.strip().lower() == name), name)
    for key in keys:
        if key != kept or not traits:
            del table[key]
    if isinstance(table.get(kept), dict) and amount is not None:
        for key, value in traits.items():
            put(table[kept], typed_key(table[kept], key), value)
    elif traits:
        put(table, kept, traits["height"] if [*traits] == ["height"] else inline(traits))


def _entries_for(table: Any, name: str) -> Iterator[tuple[str, dict[str, int]]]:
    for key, entry in table.unwrap().items():
        traits = terrain_traits({key: entry}, "terrain")
        if held := {trait: amount for (own, trait), amount in traits.items() if own == name}:
            yield key, held
