"""A tile layer's data, in each of Tiled's encodings, as the tiles that it places."""

import base64
import sys
import zlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hexlos.checks import shown
from hexlos.errors import MapError
from hexlos.limits import MAX_NUMBER, MAX_SIDE
from hexlos.sources.tiled.documents import RESAVE, Node, children, member, whole

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_CELLS = 4 * MAX_SIDE * MAX_SIDE
"""In all layers together."""
WITHOUT_FLIPS = 0x0FFF_FFFF
"""A global id's other bits say how its tile is flipped or turned."""
_ZLIB_OR_GZIP = zlib.MAX_WBITS | 32


class Chunk(NamedTuple):
    """A rectangle of a layer. On a map that is not infinite, it is the whole layer."""

    x: int
    y: int
    width: int
    height: int
    data: object


def chunks_of(layer: Node, infinite: bool) -> list[Chunk]:
    is_split = "chunks" in layer or (infinite and not str(layer.get("data") or "").strip())
    chunks = []
    for node in children(layer, "chunks") if is_split else [layer]:
        x, y = (whole(node, key, -MAX_NUMBER, MAX_NUMBER) if is_split else 0 for key in "xy")
        width, height = (whole(node, key, 0, MAX_SIDE) for key in ("width", "height"))
        chunks.append(Chunk(x, y, width, height, node.get("data")))
    return chunks


def placed_tiles(layer: Node, chunks: list[Chunk]) -> NDArray[np.int32]:
    """Rows of x, y and global id, with a column a tile."""
    parts = [np.zeros((3, 0), np.int32)]
    for chunk in chunks:
        gids = _gids(layer, chunk).view(np.int32).reshape(chunk.height, chunk.width)
        y, x = np.nonzero(gids & WITHOUT_FLIPS)
        parts.append(np.array([x + chunk.x, y + chunk.y, gids[y, x]], np.int32))
    return np.concatenate(parts, axis=1)


def _gids(layer: Node, chunk: Chunk) -> NDArray[np.uint32]:
    data, count = chunk.data, chunk.width * chunk.height
    encoding = member(layer, "encoding", "") or "csv"
    if encoding not in ("csv", "base64"):
        raise MapError(f"the encoding {shown(encoding)} is not one of Tiled's; {RESAVE}")
    try:
        if isinstance(data, list) and set(map(type, data)) <= {int}:
            gids = np.array(data, np.uint32)
        elif not isinstance(data, str):
            raise ValueError("it is not a list of tile ids")
        elif encoding == "csv":
            gids = np.fromiter(map(int, data.replace(",", " ").split()), np.uint32)
        else:
            packed = base64.b64decode("".join(data.split()), validate=True)
            gids = np.frombuffer(_unpacked(packed, member(layer, "compression", ""), count), "<u4")
    except (ValueError, OverflowError, zlib.error, zstd.ZstdError) as error:
        raise MapError(f"the data is damaged; {RESAVE}") from error
    if gids.size != count:
        raise MapError(f"{gids.size:,} tiles cannot fill {chunk.width} by {chunk.height}; {RESAVE}")
    return gids


def _unpacked(packed: bytes, compression: str, count: int) -> bytes:
    """Stops at the first byte beyond `count` tiles."""
    if not compression:
        return packed
    if compression not in ("zlib", "gzip", "zstd"):
        raise MapError(f"the compression {shown(compression)} is not one of Tiled's; {RESAVE}")
    stream = zstd.ZstdDecompressor() if compression == "zstd" else zlib.decompressobj(_ZLIB_OR_GZIP)
    data = stream.decompress(packed, 4 * count + 1)
    if len(data) > 4 * count:
        raise MapError(f"the data swells beyond its {count:,} tiles; {RESAVE}")
    if not stream.eof:
        raise ValueError("it is cut short")
    return data
