"""A map's tilesets, embedded or in files of their own, and the properties of their tiles."""

from bisect import bisect_right
from pathlib import Path
from typing import Any

from hexlos.checks import shown
from hexlos.errors import MapError
from hexlos.files.text import is_remote
from hexlos.sources.remarks import naming
from hexlos.sources.tiled.documents import Node, children, member, properties, read_document, whole

_MAX_ID = 1 << 28


class _Tileset:
    def __init__(self, node: Node) -> None:
        self.name = member(node, "name", "")
        self.count = whole(node, "tilecount", 0, _MAX_ID) if "tilecount" in node else _MAX_ID
        self.shared = properties(node)
        self.tiles = {whole(tile, "id", 0, _MAX_ID): tile for tile in children(node, "tiles")}


class Tilesets:
    """A tileset's file is read once, and only if a tile of it is placed. Images are never read."""

    def __init__(self, document: Node, folder: Path, notes: list[str]) -> None:
        nodes = children(document, "tilesets")
        self._nodes = {whole(node, "firstgid", 1, _MAX_ID): node for node in nodes}
        self._firsts = sorted(self._nodes)
        self._folder, self._notes = folder, notes
        self._read: dict[int | str, _Tileset] = {}

    def tile(self, gid: int) -> tuple[str, dict[str, Any]]:
        """What messages call a tile, and its properties. Its class stands for its terrain."""
        index = bisect_right(self._firsts, gid) - 1
        if index < 0:
            raise MapError(f"tile {gid} is in no tileset; add its tileset to the map")
        tileset, number = self._tileset(self._firsts[index]), gid - self._firsts[index]
        name = f"tile {number} of {shown(tileset.name)}"
        if number >= tileset.count and number not in tileset.tiles:
            raise MapError(f"there is no {name}; the tileset has changed since the map was drawn")
        tile = tileset.tiles.get(number, {})
        kind = member(tile, "class", "") or member(tile, "type", "")  # Tiled 1.9 wrote "class"
        return name, tileset.shared | ({"class": kind} if kind else {}) | properties(tile)

    def _tileset(self, first: int) -> _Tileset:
        node = self._nodes[first]
        source = member(node, "source", "")
        key = source or first
        if key not in self._read:
            with naming(f"tileset {shown(source or node.get('name', first))}"):
                if is_remote(source):
                    raise MapError("this is not a local file; copy it beside the map, or embed it")
                if source:
                    node = read_document(self._folder / source.replace("\\", "/"), self._notes)
                self._read[key] = _Tileset(node)
        return self._read[key]
