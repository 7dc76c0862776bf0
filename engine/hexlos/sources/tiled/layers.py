"""A map's tile layers, from the bottom up, and what each tile in them means."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hexlos.checks import shown
from hexlos.errors import MapError
from hexlos.sources import values
from hexlos.sources.options import MapOptions
from hexlos.sources.remarks import Remarks, naming
from hexlos.sources.tiled.data import MAX_CELLS, WITHOUT_FLIPS, chunks_of, placed_tiles
from hexlos.sources.tiled.documents import Node, children, member, properties, whole
from hexlos.sources.tiled.meanings import Meaning, changes_sight, of_layer, of_properties, of_tile
from hexlos.sources.tiled.tilesets import Tilesets, TilesetTile
from hexlos.terrain.names import MAX_KINDS

MAX_LAYERS = 1024
MAX_DEPTH = 32
_WITH_TILES = ("tilelayer", "group")
_KINDS = (*_WITH_TILES, "objectgroup", "imagelayer")


@dataclass(frozen=True)
class TileLayer:
    """At `x[i]`, `y[i]` lies `tiles[codes[i]]`, which means `meanings[codes[i]]`."""

    x: NDArray[np.int32]
    y: NDArray[np.int32]
    codes: NDArray[np.intp]
    tiles: list[TilesetTile]
    meanings: list[Meaning]


def read_layers(
    document: Node, infinite: bool, tilesets: Tilesets, options: MapOptions, remarks: Remarks
) -> list[TileLayer]:
    """The layers that hold any tile."""
    found = []
    for node, kind, shared in _all_layers(document, {}, options):
        place, is_hidden = _place(node), node.get("visible") in (False, "0")
        with naming(place):
            if kind == "tilelayer":
                found.append((node, shared, chunks_of(node, infinite)))
            if kind == "objectgroup" and not is_hidden:
                _refuse_standing_objects(node, tilesets, options)
            if kind in _WITH_TILES and is_hidden:
                remarks.notes.append(f"{place} is hidden, and counts all the same")
            if kind not in _WITH_TILES and children(node, "objects"):
                remarks.notes.append(f"the objects of {place} are not read")
    if len(found) > MAX_LAYERS:
        raise MapError(f"the map has {len(found):,} tile layers; the limit is {MAX_LAYERS:,}")
    if (cells := sum(c.width * c.height for *_, chunks in found for c in chunks)) > MAX_CELLS:
        raise MapError(f"the layers have {cells:,} cells in all; the limit is {MAX_CELLS:,}")
    layers = []
    for node, shared, chunks in found:
        with naming(_place(node)):
            x, y, gid = placed_tiles(node, chunks)
            unflipped = gid & WITHOUT_FLIPS
            used = np.unique(unflipped)
            if used.size > MAX_KINDS:
                raise MapError(f"the limit is {MAX_KINDS:,} different tiles")
            tiles, codes = [*map(tilesets.tile, used.tolist())], np.searchsorted(used, unflipped)
            meanings = [of_tile(tile, shared, options) for tile in tiles]
            for code in np.unique(codes[gid != unflipped]).tolist():
                if "walls" in meanings[code]:
                    raise MapError(
                        f"{tiles[code].place} has walls, and is flipped or turned; "
                        "use a tile of its own for each side"
                    )
        if tiles:
            layers.append(TileLayer(x, y, codes, tiles, meanings))
    return layers


def _all_layers(
    group: Node, inherited: Meaning, options: MapOptions, depth: int = 0
) -> Iterator[tuple[Node, str, Meaning]]:
    """Each with its kind, and with what it, or a group round it, says of all its tiles."""
    if depth > MAX_DEPTH:
        raise MapError(f"groups are nested too deeply; the limit is {MAX_DEPTH}")
    for node in children(group, "layers"):
        with naming(_place(node)):
            kind = values.choice(member(node, "type", ""), "its type", _KINDS)
            shared = inherited | of_layer(node, options) if kind in _WITH_TILES else {}
        yield node, kind, shared
        if kind == "group":
            yield from _all_layers(node, shared, options, depth + 1)


def _refuse_standing_objects(layer: Node, tilesets: Tilesets, options: MapOptions) -> None:
    """Objects lie at pixels, not in hexes. Most are units and labels, which do no harm."""
    for each in (each for each in children(layer, "objects") if "text" not in each):
        kind = member(each, "class", "") or member(each, "type", "")
        said = [of_layer(layer, options), {"terrain": kind}]
        with suppress(MapError):  # a unit may have a level or a height of its own kind
            said.append(of_properties(properties(each), options))
            if "gid" in each:
                tile = tilesets.tile(whole(each, "gid", 1, 1 << 32) & WITHOUT_FLIPS)
                said.append(of_tile(tile, {}, options))
        said[2:] = [meaning | {"level": 0} for meaning in said[2:]]
        if any(changes_sight(meaning, options) for meaning in said):
            raise MapError(
                "its objects would change sight, but only tile layers are read; "
                "paint them on one, or to leave them out, hide the layer"
            )


def _place(layer: Node) -> str:
    return f"layer {shown(layer.get('name', ''))}"
