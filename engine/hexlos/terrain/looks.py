"""How the terrain of one map is drawn, in pictures and in the viewer alike.

Each name has a symbol of its own, so colour never stands alone.
"""

import colorsys
import unicodedata
from collections.abc import Iterator
from itertools import chain, count, product
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hexlos.terrain.hexmap import HexMap
from hexlos.terrain.known import OPEN, TERRAINS, Terrain, known
from hexlos.terrain.names import TerrainNames, or_blank

BARE_OBSTACLE = Terrain("obstacle", 1, "obstacle", (180, 176, 214))
"""For an obstacle in a hex that has no name."""
_GOLDEN = 0.381966
"""Of a turn: steps of this size keep any number of hues apart."""


class Look(NamedTuple):
    name: str
    symbol: str
    """The name of a shape in `symbols`, or letters, of which the first is a capital."""
    colour: tuple[int, int, int]
    tall: bool


class MapLooks(NamedTuple):
    looks: list[Look]
    """One for each name that the map uses, the commonest first."""
    kinds: list[list[int]]
    """For each kind of hex, places in `looks`. The first gives the hex its colour.

    They are those of `terrain.kinds`, then a bare obstacle, and then a hole.
    """
    codes: NDArray[np.int32]
    """By id, a place in `kinds`."""


def map_looks(hexmap: HexMap) -> MapLooks:
    terrain = or_blank(hexmap.terrain, hexmap.grid.size)
    kinds = [*(_tallest_first(kind, terrain) for kind in terrain.kinds), [BARE_OBSTACLE.name], []]
    codes = terrain.codes.astype(np.int32)
    unnamed = np.array([not names for names in kinds])[codes]
    codes[unnamed & (hexmap.obstacle > 0)] = len(kinds) - 2
    codes[~hexmap.present] = len(kinds) - 1

    hexes: dict[str, int] = {}
    for names, many in zip(kinds, np.bincount(codes).tolist(), strict=False):
        hexes |= {name: hexes.get(name, 0) + many for name in names if many}
    looks = list(_looks(sorted(hexes, key=lambda name: (-hexes[name], name)), terrain))
    places = {look.name: place for place, look in enumerate(looks)}
    return MapLooks(looks, [[places[n] for n in names if n in places] for names in kinds], codes)


def _tallest_first(kind: str, terrain: TerrainNames) -> list[str]:
    def rank(name: str) -> tuple[int, int, str]:
        row = known(name)
        return -terrain.height(name), TERRAINS.index(row) if row else len(TERRAINS), name

    return sorted({name for name in kind.split("+") if name not in OPEN}, key=rank)


def _looks(names: list[str], terrain: TerrainNames) -> Iterator[Look]:
    """Of names that are alike, the first gets their shape; the rest, letters and other tints."""
    taken: set[str] = set()
    alike: dict[object, int] = {}
    spares = ("".join(word) for n in count(1) for word in product(ascii_lowercase, repeat=n))
    for name in names:
        row = BARE_OBSTACLE if name == BARE_OBSTACLE.name else known(name)
        family = row and row.colour
        earlier = alike[family] = alike.get(family, -1) + 1
        if row is None:
            tint = colorsys.hls_to_rgb(0.72 + _GOLDEN * earlier, 0.8 - earlier % 3 * 0.06, 0.42)
        else:
            hue, lightness, saturation = colorsys.rgb_to_hls(*(c / 255 for c in row.colour))
            turn, depth = 0.025 * earlier, 0.11 * (earlier % 2)
            tint = colorsys.hls_to_rgb(hue + turn, lightness - depth, saturation)
        symbol = row.symbol if row and not earlier else ""
        if not symbol:
            words = map(str.capitalize, chain(_initials(name), spares))
            symbol = next(word for word in words if word not in taken)
            taken.add(symbol)
        red, green, blue = (round(255 * channel) for channel in tint)
        tall = row is BARE_OBSTACLE or terrain.height(name) > 0
        yield Look(name, symbol, (red, green, blue), tall)


def _initials(name: str) -> list[str]:
    """As L, Le, Lg and Ls for legs. Only plain letters, which every font tells apart."""
    plain = [c for c in unicodedata.normalize("NFD", name.lower()) if c in ascii_lowercase]
    return [plain[0] + second for second in ("", *plain[1:])] if plain else []
