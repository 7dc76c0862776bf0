"""How terrain looks. Each name has a symbol of its own, so colour never stands alone."""

import colorsys
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, count, product
from string import ascii_lowercase

import numpy as np

from hexlos.grid import Ints
from hexlos.pictures.pen import Colour
from hexlos.symbols import BARE_OBSTACLE, LOOKS, OPEN
from hexlos.terrain import HexMap, TerrainNames
from hexlos.terrain.names import or_blank

_KNOWN = {name: look for names, look in LOOKS.items() for name in names}
_RANKS = {name: rank for rank, name in enumerate(_KNOWN)}
_GOLDEN = 0.381966
"""Of a turn: steps of this size keep any number of hues apart."""


@dataclass(frozen=True)
class Cover:
    name: str
    symbol: str
    """The name of a shape, or letters."""
    colour: Colour


class Covers:
    """The look of each terrain on a map. It is the same whichever part of the map is drawn."""

    def __init__(self, hexmap: HexMap, washed: Callable[[Colour], Colour]) -> None:
        terrain = or_blank(hexmap.terrain, hexmap.grid.size)
        kinds = [*(_names(kind, terrain) for kind in terrain.kinds), [BARE_OBSTACLE], []]
        self.codes = terrain.codes.astype(np.int32)
        """By id, an index into `kinds`."""
        unnamed = np.array([not names for names in kinds])[self.codes]
        self.codes[unnamed & (hexmap.obstacle > 0)] = len(kinds) - 2
        self.codes[~hexmap.present] = len(kinds) - 1

        hexes: dict[str, int] = {}
        for names, many in zip(kinds, np.bincount(self.codes).tolist(), strict=False):
            hexes |= {name: hexes.get(name, 0) + many for name in names if many}
        looks = _looks(sorted(hexes, key=lambda name: (-hexes[name], name)))
        self._covers = {look.name: replace(look, colour=washed(look.colour)) for look in looks}
        self.kinds = [[self._covers[name] for name in names if name in hexes] for names in kinds]
        """The covers of each kind of hex. The first gives it its colour."""

    def among(self, ids: Ints, most_in_a_hex: int) -> list[Cover]:
        """Those that these hexes show, the map's commonest first."""
        kinds = (self.kinds[code][:most_in_a_hex] for code in np.unique(self.codes[ids]).tolist())
        shown = set(chain.from_iterable(kinds))
        return [cover for cover in self._covers.values() if cover in shown]


def _names(kind: str, terrain: TerrainNames) -> list[str]:
    """The tallest first."""
    names = {name for name in kind.split("+") if name not in OPEN}
    return sorted(names, key=lambda n: (-terrain.height(n), _RANKS.get(n, len(_RANKS)), n))


def _looks(names: list[str]) -> Iterator[Cover]:
    """Of names that are alike, the first gets their shape; the rest, letters and other tints."""
    taken: set[str] = set()
    alike: dict[str, int] = {}
    spares = ("".join(word) for n in count(1) for word in product(ascii_lowercase, repeat=n))
    for name in names:
        shape, colour = _KNOWN.get(name, ("", (0, 0, 0)))
        earlier = alike[shape] = alike.get(shape, -1) + 1
        if not shape:
            tint = colorsys.hls_to_rgb(0.72 + _GOLDEN * earlier, 0.8 - earlier % 3 * 0.06, 0.42)
        else:
            hue, lightness, saturation = colorsys.rgb_to_hls(*(c / 255 for c in colour))
            turn, depth = 0.025 * earlier, 0.11 * (earlier % 2)
            tint = colorsys.hls_to_rgb(hue + turn, lightness - depth, saturation)
        if earlier or not shape:
            words = map(str.capitalize, chain(_initials(name), spares))
            shape = next(word for word in words if word not in taken)
            taken.add(shape)
        red, green, blue = (round(255 * channel) for channel in tint)
        yield Cover(name, shape, (red, green, blue))


def _initials(name: str) -> list[str]:
    """As L, Le, Lg and Ls for legs. Only plain letters, which every font tells apart."""
    plain = [c for c in unicodedata.normalize("NFD", name.lower()) if c in ascii_lowercase]
    return [plain[0] + second for second in ("", *plain[1:])] if plain else []
