"""What a tile or a layer says of its hexes: by its properties, by its name, or by `tile`."""

import re
from typing import Any

from hexlos.checks import nearest, shown
from hexlos.errors import MapError
from hexlos.sources import values
from hexlos.sources.csv.grid_form import split_cell
from hexlos.sources.options import MapOptions
from hexlos.sources.remarks import naming
from hexlos.sources.tiled.documents import Node, member, properties
from hexlos.sources.tiled.tilesets import TilesetTile
from hexlos.terrain.fields import LEVEL, OPTIONAL_FIELDS
from hexlos.terrain.known import broader, is_plain
from hexlos.terrain.names import CREST

Meaning = dict[str, Any]
"""Checked values by the name of a field, and "terrain" and "walls" as text."""

_PROPERTIES = ("level", "elevation", "terrain", "walls", *(f.name for f in OPTIONAL_FIELDS))
_HEIGHT = re.compile(r"(\w+_)?(height|elev|elevation|altitude|lvl)(_(m|ft|levels?))?")
_NOT_OURS = re.compile(
    r"(_|sprite|image|pixel).*|(.*_)?(name|place|label|title|description|notes?|comment)"
)
_SIGHT = re.compile(r"opaque|blocks?_(sight|los|vision|view)|(sight|los|vision)_block\w*")
_LEVEL_LAYER = re.compile(r"(?:level|elevation|height)[ _=:]*(-?[0-9]{1,9})")
_FLAGS = {"true": True, "1": True, "false": False, "0": False}
_FILLER = {"hex", "hexes", "tile", "tiles", "tileset", "terrain"}


def of_properties(given: dict[str, Any], options: MapOptions) -> Meaning:
    meaning: Meaning = {}
    if key := next((key for key in ("level", "elevation") if key in given), None):
        meaning["level"] = values.of_field(LEVEL, given[key], key)
    for name in given.keys() & {"terrain", "walls"}:
        meaning[name] = values.text(given[name], name)
    for field in OPTIONAL_FIELDS:
        if field.name in given:
            value = given[field.name]
            value = _FLAGS.get(str(value).lower(), value) if field.is_flag else value
            if value is not False or not field.is_flag:  # as in a list, "no" leaves it to terrain
                meaning[field.name] = values.of_field(field, value, field.name)
    for name, value in given.items():
        text = str(value).lower()
        if name in _PROPERTIES or _NOT_OURS.fullmatch(name) or text in ("0", "0.0", "false"):
            continue
        ticked = re.sub("^(is|has)_", "", name)  # a tick box for each terrain
        is_named = is_plain(ticked) or ticked in options.terrain_names.heights
        if _FLAGS.get(text) and options.stands_up(ticked) and (is_named or ticked == CREST):
            meaning["terrain"] = _joined(meaning.get("terrain"), ticked)
        elif meant := _property_meant(name, text, options, meaning):
            raise MapError(
                f"the property {shown(name)} is not read; call it {meant}, "
                "or to leave it out, start its name with _"
            )
    return meaning


def of_layer(layer: Node, options: MapOptions) -> Meaning:
    """Its properties, over a name such as "Level 2". A name such as "Woods" replaces nothing."""
    name, own = member(layer, "name", ""), of_properties(properties(layer), options)
    if match := _LEVEL_LAYER.fullmatch(name.strip().lower()):
        return {"level": values.of_field(LEVEL, match[1], "its level")} | own
    return {"added": name} | own if options.names_terrain(name) else own


def of_tile(tile: TilesetTile, layer: Meaning, options: MapOptions) -> Meaning:
    """`tile` options come first, then the tile's properties, its layer's, and last, names."""
    with naming(tile.place):
        meaning = layer | of_properties(tile.properties, options)
        chosen = ((options.tile or {}).get(name.casefold()) for name in reversed(tile.names))
        for text in filter(None, chosen):  # the narrowest last
            level, terrain, walls = split_cell(text) or (None, text, "")
            given = {"level": level, "terrain": terrain, "walls": walls}
            meaning |= of_properties({key: v for key, v in given.items() if v}, options)
    added = meaning.pop("added", None)
    if "terrain" not in meaning:
        own = tile.kind or next(filter(options.names_terrain, map(_words, tile.hints)), None)
        if added and own and not options.names_terrain(own):
            own = None
        if own or added:
            meaning["terrain"] = _joined(own, added)
    return meaning


def changes_sight(meaning: Meaning, options: MapOptions) -> bool:
    names = _joined(meaning.get("terrain"), meaning.get("added"))
    others = (value for key, value in meaning.items() if key not in ("terrain", "added"))
    return any(others) or options.stands_up(names)


def _property_meant(name: str, text: str, options: MapOptions, meaning: Meaning) -> str | None:
    """The property of ours that another is a slip for, by both its name and its value."""
    if text == "true" and options.stands_up(name):
        return broader(name)[-1]
    is_number = bool(re.fullmatch(r"-?[\d.]+", text))
    if is_number and _HEIGHT.fullmatch(name) and not {"level", "obstacle"} <= meaning.keys():
        return "level for the ground, or obstacle for what stands on it, in whole levels"
    if _SIGHT.fullmatch(name) and not changes_sight(meaning | {"level": 0}, options):
        return "obstacle, with its height in levels"
    if "terrain" not in meaning and options.names_terrain(text) and options.stands_up(text):
        return "terrain"
    near = nearest(name, [each for each in _PROPERTIES if each[:2] == name[:2]], 0.8)
    suits = is_number or near in ("terrain", "walls", "crest")
    return near if suits and near not in meaning else None


def _words(name: str) -> str:
    """A picture's name without its filler: "hexPineForest_02" is "pine forest"."""
    words = re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())
    return " ".join(word for word in words if word not in _FILLER)


def _joined(*names: str | None) -> str:
    return "+".join(filter(None, names))
