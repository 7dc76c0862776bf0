"""What stands in each hex, by name. Sight depends only on the heights; names are for people."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from types import MappingProxyType

import numpy as np
from numpy.typing import NDArray

TERRAIN_HEIGHTS: Mapping[str, int] = MappingProxyType(
    {"clear": 0, "orchard": 1, "town": 2, "woods": 3}
)


@dataclass(frozen=True, eq=False)
class TerrainNames:
    """Hex `i` holds `kinds[codes[i]]`: names joined by "+", or "" for none.

    A crest is not among the names: `HexMap.crest` holds it.
    """

    kinds: tuple[str, ...]
    codes: NDArray[np.uint16]
    heights: dict[str, int] = field(default_factory=lambda: dict(TERRAIN_HEIGHTS))
    """Obstacle height in levels for each name."""

    def name(self, hex_id: int) -> str:
        return self.kinds[self.codes[hex_id]]
