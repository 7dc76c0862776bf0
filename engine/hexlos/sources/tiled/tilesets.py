"""A map's tilesets, embedded or in files of their own, and the properties of their tiles."""

from bisect import bisect_right
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from hexlos.checks import shown
from hexlos.errors import MapError
from hexlos.files.text import is_remote
from hexlos.sources.remarks import naming
from hexlos.sources.tiled.documents import Node, children, member, properties, read_document, whole
from hexlos.terrain.known import is_plain

_MAX_ID = 1 << 28


class TilesetTile(NamedTuple):
    place: str
    """What messages call it."""
    properties: dict[str, Any]
    kind: str
    """Its class, which stands for its terrain."""
    names: list[str]
    """Those that `tile` takes, the narrowest first: tileset:id, its picture and its tileset."""
    hints: list[str]
    """Those of its names that may be words for its terrain."""


class _Tileset:
    def __init__(self, node: Node) -> None:
        self.name = member(node, "name", "")
        self.count = whole(node, "tilecount", 0, _MAX_ID) if "tilecount" in node else _MAX_ID
        self.shared = properties(node)
        self.tiles = {whole(tile, "id", 0, _MAX_ID): tile for tile in children(node, "tiles")}
        self.picture = _picture(node)
        # Its own name is only a theme if it tells some tiles' terrain, or, as "Forest Tiles" may,
        # their levels under a name that is more than a terrain's.
        told = {"terrain"} if is_plain(self.name) else {"terrain", "level", "elevation"}
        self.is_themed = any(_kind(t) or told & properties(t).keys() for t in self.tiles.values())


class Tilesets:
    """A tileset's file is read once, and only if a tile of it is placed. Images are never read."""

    def __init__(self, document: Node, folder: Path, notes: list[str]) -> None:
        nodes = children(document, "tilesets")
        self._nodes = {whole(node, "firstgid", 1, _MAX_ID): node for node in nodes}
        self._firsts = sorted(self._nodes)
        self._folder, self._notes = folder, notes
        self._read: dict[int | str, _Tileset] = {}

    def tile(self, gid: int) -> TilesetTile:
        index = bisect_right(self._firsts, gid) - 1
        if index < 0:
            raise MapError(f"tile {gid} is in no tileset; add its tileset to the map")
        tileset, number = self._tileset(self._firsts[index]), gid - self._firsts[index]
        name = f"tile {number} of {shown(tileset.name)}"
        if number >= tileset.count and number not in tileset.tiles:
            raise MapError(f"there is no {name}; the tileset has changed since the map was drawn")
        tile = tileset.tiles.get(number, {})
        own, shared = [_picture(tile)], [tileset.picture, tileset.name]
        return TilesetTile(
            name,
            tileset.shared | properties(tile),
            _kind(tile),
            [*filter(None, [f"{tileset.name}:{number}", *own, *shared])],
            own if tileset.is_themed else own + shared,
        )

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


def _kind(tile: Node) -> str:
    return (member(tile, "class", "") or member(tile, "type", "")).strip()  # 1.9 wrote "class"


def _picture(node: Node) -> str:
    return PureWindowsPath(member(node, "image", "")).stem
