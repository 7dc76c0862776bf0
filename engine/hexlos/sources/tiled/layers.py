"""A map's tile layers, from the bottom up, and what each tile in them means."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hexlos.checks import shown
from hexlos.errors import MapError
from hexlos.sources import values
from hexlos.sources.options import MapOptions
from hexlos.sources.remarks import Remarks, naming
from hexlos.sources.tiled.data import MAX_CELLS, chunks_of, placed_tiles
from hexlos.sources.tiled.documents import Node, children, member, properties
from hexlos.sources.tiled.tilesets import Tilesets
from hexlos.terrain.fields import LEVEL, OPTIONAL_FIELDS
from hexlos.terrain.names import CREST, HARMLESS, MAX_KINDS, TERRAIN_HEIGHTS, split_names

MAX_LAYERS = 1024
MAX_DEPTH = 32
_KINDS = ("tilelayer", "group", "objectgroup", "imagelayer")
_LEVEL_NAMES = ("level", "elevation")
_LEVEL_LAYER = re.compile(r"(?:level|elevation|height)[ _=:]*(-?[0-9]{1,9})")
_FLAGS = {"true": True, "1": True, "false": False, "0": False}

Meaning = dict[str, Any]
"""Checked values by the name of a field, and "terrain" as text."""


@dataclass(frozen=True)
class Layer:
    """Entry `i` is a tile at `x[i]`, `y[i]`, which means `meanings[codes[i]]`."""

    name: str
    x: NDArray[np.int32]
    y: NDArray[np.int32]
    codes: NDArray[np.intp]
    meanings: list[Meaning]


def read_layers(
    document: Node, infinite: bool, tilesets: Tilesets, options: MapOptions, remarks: Remarks
) -> list[Layer]:
    """The layers that hold any tile."""
    known = {*TERRAIN_HEIGHTS, *HARMLESS, *options.terrain_heights, *options.terrain_points, CREST}
    found = list(_tile_layers(document, {}, known, remarks))
    if len(found) > MAX_LAYERS:
        raise MapError(f"the map has {len(found):,} tile layers; the limit is {MAX_LAYERS:,}")
    chunks = []
    for node, _ in found:
        with naming(_place(node)):
            chunks.append(chunks_of(node, infinite))
    if (cells := sum(c.width * c.height for parts in chunks for c in parts)) > MAX_CELLS:
        raise MapError(f"the layers have {cells:,} cells in all; the limit is {MAX_CELLS:,}")
    layers = []
    for (node, shared), parts in zip(found, chunks, strict=True):
        with naming(_place(node)):
            x, y, gid = placed_tiles(node, parts)
            used = np.unique(gid)
            if used.size > MAX_KINDS:
                raise MapError(f"the limit is {MAX_KINDS:,} different tiles")
            meanings = [_of_tile(each, shared, tilesets, remarks) for each in used.tolist()]
        if meanings:
            layers.append(Layer(node.get("name", ""), x, y, np.searchsorted(used, gid), meanings))
    return layers


def _tile_layers(
    group: Node, inherited: Meaning, known: set[str], remarks: Remarks, depth: int = 0
) -> Iterator[tuple[Node, Meaning]]:
    """Each with what it, or a group round it, says of all its tiles."""
    if depth > MAX_DEPTH:
        raise MapError(f"groups are nested too deeply; the limit is {MAX_DEPTH}")
    for node in children(group, "layers"):
        place = _place(node)
        with naming(place):
            kind = values.choice(member(node, "type", ""), "its type", _KINDS)
            own = _named(member(node, "name", ""), known) | _meaning(properties(node), remarks)
            objects = children(node, "objects")
        if kind in ("group", "tilelayer") and node.get("visible") in (False, "0"):
            remarks.notes.append(f"{place} is hidden, and counts all the same")
        if kind == "group":
            yield from _tile_layers(node, inherited | own, known, remarks, depth + 1)
        elif kind == "tilelayer":
            yield node, inherited | own
        elif objects:
            keys = {*_LEVEL_NAMES, "terrain", *(field.name for field in OPTIONAL_FIELDS)}
            matter = own or any("gid" in each or keys & set(properties(each)) for each in objects)
            remark = remarks.doubts if matter else remarks.notes
            remark.append(f"the objects of {place} are ignored; only tile layers are read")


def _place(layer: Node) -> str:
    return f"layer {shown(layer.get('name', ''))}"


def _named(name: str, known: set[str]) -> Meaning:
    """What a layer's name says, as "Level 2" and "Woods" do."""
    if match := _LEVEL_LAYER.fullmatch(name.strip().lower()):
        return {"level": values.of_field(LEVEL, match[1], "its level")}
    names = split_names(name)
    return {"terrain": name} if names and known.issuperset(names) else {}


def _of_tile(gid: int, shared: Meaning, tilesets: Tilesets, remarks: Remarks) -> Meaning:
    """A tile's own properties override its layer's, and those override its class."""
    name, given = tilesets.tile(gid)
    with naming(name):
        return (
            _meaning({"terrain": given.get("class")}, remarks) | shared | _meaning(given, remarks)
        )


def _meaning(given: dict[str, Any], remarks: Remarks) -> Meaning:
    meaning: Meaning = {}
    if name := next((name for name in _LEVEL_NAMES if name in given), None):
        meaning["level"] = values.of_field(LEVEL, given[name], name)
    for name in given:
        if name.startswith(("height", "elev")) and "level" not in meaning:
            remarks.doubts.append(
                f"the property {shown(name)} is ignored; in whole levels, call it level for the "
                "ground, or obstacle for what stands on it"
            )
    if given.get("terrain") is not None:
        meaning["terrain"] = values.text(given["terrain"], "terrain")
    for field in OPTIONAL_FIELDS:
        if field.name in given:
            value = given[field.name]
            value = _FLAGS.get(str(value).lower(), value) if field.is_flag else value
            if value is not False or not field.is_flag:  # as in a list, "no" leaves it to terrain
                meaning[field.name] = values.of_field(field, value, field.name)
    return meaning
