"""What stands in each hex, by name. Sight depends only on the fields; names are for people."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hexlos.errors import MapError
from hexlos.limits import MAX_POINTS

TERRAIN_HEIGHTS: Mapping[str, int] = MappingProxyType(
    {"clear": 0, "orchard": 1, "town": 2, "woods": 3}
)
CREST = "crest"
HARMLESS = frozenset(
    {
        *("bridge", "creek", "field", "fields", "ford", "grass", "lake", "marsh", "meadow", "mud"),
        *("none", "open", "pavement", "pond", "railroad", "river", "road", "rough", "rubble"),
        *("sand", "sea", "stream", "swamp", "track", "trail", "water"),
    }
)
"""Names that add no height, and are too common to warn about."""

MAX_KINDS = 1 << 16
"""The most different combinations of names on a map."""


def split_names(text: str) -> list[str]:
    """The different names in "Woods + crest", in lower case."""
    visible = "".join(c for c in text if c.isprintable() or c.isspace())
    plain = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", visible).lower())
    names = (" ".join(name.split()) for name in plain.split("+"))
    return list(dict.fromkeys(name for name in names if name))


def combined(things: Iterable[tuple[int, int]]) -> tuple[int, int]:
    """A hex's obstacle and hindrance, from the height and points of each thing in it.

    The tallest counts, and points add up. A thing with height and no points makes the hex solid.
    """
    tallest, total, solid = 0, 0, False
    for height, points in things:
        tallest, total = max(tallest, height), total + points
        solid |= height > 0 and not points
    return tallest, 0 if solid else min(total, MAX_POINTS)


@dataclass(frozen=True, eq=False)
class TerrainNames:
    """Hex `i` holds `kinds[codes[i]]`: names joined by "+", or "" for none.

    A crest is not among the names: `HexMap.crest` holds it.
    """

    kinds: tuple[str, ...]
    codes: NDArray[np.uint16]
    heights: dict[str, int] = field(default_factory=lambda: dict(TERRAIN_HEIGHTS))
    """Obstacle height in levels for each name."""
    points: dict[str, int] = field(default_factory=dict)
    """Hindrance for each name that has any."""

    @classmethod
    def parse(
        cls,
        texts: Sequence[str],
        codes: NDArray[Any],
        heights: Mapping[str, int],
        points: Mapping[str, int],
    ) -> tuple["TerrainNames", dict[str, Any]]:
        """The names of hexes, and by field the arrays that they imply, such as obstacle.

        Hex `i` was typed as `texts[codes[i]]`. `heights` add to the usual ones, or replace them.
        """
        kinds = {"": 0}
        kind_of, crested = [], []
        for names in map(split_names, texts):
            kind = "+".join(name for name in names if name != CREST)
            kind_of.append(kinds.setdefault(kind, len(kinds)))
            crested.append(CREST in names)
        if len(kinds) > MAX_KINDS:
            raise MapError(
                f"the map has {len(kinds):,} kinds of terrain; the limit is {MAX_KINDS:,}"
            )
        terrain = cls(
            tuple(kinds),
            np.array(kind_of, np.uint16)[codes],
            {**TERRAIN_HEIGHTS, **heights},
            {name: value for name, value in points.items() if value},
        )
        obstacle, hindrance = np.array([terrain._effect(kind) for kind in kinds]).T
        return terrain, {
            "obstacle": obstacle.astype(np.int16)[terrain.codes],
            "crest": np.array(crested, np.bool_)[codes],
            "hindrance": hindrance.astype(np.uint8)[terrain.codes],
        }

    def name(self, hex_id: int) -> str:
        return self.kinds[int(self.codes[hex_id])]

    def height(self, kind: str) -> int:
        """The tallest of the names counts."""
        return self._effect(kind)[0]

    def _effect(self, kind: str) -> tuple[int, int]:
        names = kind.split("+")
        return combined((self.heights.get(name, 0), self.points.get(name, 0)) for name in names)


def name_at(terrain: TerrainNames | None, hex_id: int) -> str:
    """Blank on a map that has no names."""
    return terrain.name(hex_id) if terrain else ""


def or_blank(terrain: TerrainNames | None, size: int) -> TerrainNames:
    return terrain or TerrainNames(("",), np.zeros(size, np.uint16))
