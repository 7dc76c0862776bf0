"""What stands in each hex, by name. Sight depends only on the fields; names are for people."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hexlos.checks import LISTED, listed, nearest
from hexlos.errors import MapError
from hexlos.grid import Ints
from hexlos.limits import MAX_POINTS
from hexlos.terrain.known import DENSITIES, SYNONYMS, TERRAINS, broader, known

TERRAIN_HEIGHTS: Mapping[str, int] = MappingProxyType({t.name: t.height for t in TERRAINS})
CREST = "crest"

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
    heights: dict[str, int] = field(default_factory=dict)
    """Levels, for the names to which the map or its user gave a height. Others take a default."""
    points: dict[str, int] = field(default_factory=dict)
    """Hindrance, likewise."""
    defaults: dict[str, tuple[int, int]] = field(default_factory=dict)
    """A rule's height and points for each name, which come before those of `known.TERRAINS`."""
    overridden: dict[str, Ints] = field(default_factory=dict)
    """For "obstacle" and "hindrance": the hexes that were given a value, whatever their names."""

    def renamed(
        self, texts: Sequence[str], codes: NDArray[Any]
    ) -> tuple["TerrainNames", dict[str, Any]]:
        """The names of hexes typed as `texts[codes[i]]`, and by field the arrays they imply."""
        kinds = {"": 0}
        kind_of, crested = [], []
        for names in map(self.names_in, texts):
            kind = "+".join(name for name in names if name != CREST)
            kind_of.append(kinds.setdefault(kind, len(kinds)))
            crested.append(CREST in names)
        if len(kinds) > MAX_KINDS:
            raise MapError(
                f"the map has {len(kinds):,} kinds of terrain; the limit is {MAX_KINDS:,}"
            )
        terrain = replace(self, kinds=tuple(kinds), codes=np.array(kind_of, np.uint16)[codes])
        return terrain, terrain.implied() | {"crest": np.array(crested, np.bool_)[codes]}

    def names_in(self, text: str) -> list[str]:
        """As `split_names`, but "woods, road" is two names too. "woods, light" is one."""
        names = []
        for name in split_names(text):
            parts = split_names(re.sub("[,;|/&]", "+", name))
            is_list = name not in self.heights and DENSITIES.keys().isdisjoint(parts)
            names += parts if is_list and any(map(self.knows, parts)) else [name]
        return list(dict.fromkeys(names))

    def implied(self) -> dict[str, NDArray[Any]]:
        """By id: the obstacle and the hindrance that the names alone would give."""
        obstacle, hindrance = np.array([self._effect(kind) for kind in self.kinds]).T
        return {
            "obstacle": obstacle.astype(np.int16)[self.codes],
            "hindrance": hindrance.astype(np.uint8)[self.codes],
        }

    def overriding(self, name: str, ids: Ints) -> "TerrainNames":
        """With a record that these hexes have an "obstacle" or a "hindrance" of their own."""
        named = ids[np.array([bool(kind) for kind in self.kinds])[self.codes[ids]]]
        if name not in ("obstacle", "hindrance") or not named.size:
            return self
        both = np.union1d(self.overridden.get(name, named), named)
        return replace(self, overridden=self.overridden | {name: both})

    def name(self, hex_id: int) -> str:
        return self.kinds[int(self.codes[hex_id])]

    def height(self, kind: str) -> int:
        """The tallest of the names counts."""
        return self._effect(kind)[0]

    def knows(self, name: str) -> bool:
        """Whether the map, a rule or the table of terrains says anything of one name."""
        tables = self.heights, self.points, self.defaults
        given = (link in table for link in broader(name) for table in tables)
        return name in ("", CREST) or any(given) or known(name) is not None

    def traits(self, name: str) -> tuple[int, int]:
        """One name's height and points. A narrow name comes before a broad one, as "heavy woods"
        before "woods"; for one name the map comes first, and then the rule."""
        points = None
        for link in broader(name):
            points = self.points.get(link) if points is None else points
            if link in self.heights:
                return self.heights[link], points or 0
            if link in self.defaults:
                height, usual_points = self.defaults[link]
                return height, usual_points if points is None else points
        row = known(name)
        return row.height if row else 0, points or 0

    def warning_for(self, names: Iterable[str]) -> str | None:
        """What to tell the user if any of these names is unknown."""
        strange = sorted(name for name in set(names) if not self.knows(name))
        for index, name in enumerate(strange[:LISTED]):
            if meant := nearest(name, [*self.heights, *TERRAIN_HEIGHTS, "forest", CREST]):
                strange[index] = f"{name} ({meant}?)"
        fix = "set heights with `terrain` or a scenario's [terrain]"
        return f"unknown terrain adds no height: {listed(strange)}; {fix}" if strange else None

    def counts_as(self, name: str) -> str:
        """A forest among woods is more woods, unless it has a height or points of its own."""
        is_own = name in self.heights or name in self.points or name in self.defaults
        return name if is_own else SYNONYMS.get(name, name)

    def _effect(self, kind: str) -> tuple[int, int]:
        return combined(map(self.traits, set(map(self.counts_as, kind.split("+")))))


def name_at(terrain: TerrainNames | None, hex_id: int) -> str:
    """Blank on a map that has no names."""
    return terrain.name(hex_id) if terrain else ""


def or_blank(terrain: TerrainNames | None, size: int) -> TerrainNames:
    return terrain or TerrainNames(("",), np.zeros(size, np.uint16))
