"""What a format takes: a `Layer`, and the `Target` that it writes to."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hexlos.grid import Ints
from hexlos.lookup.heights import Heights
from hexlos.sources.walls import written_cells
from hexlos.terrain import HexMap
from hexlos.terrain.fields import LEVEL, PRESENT, fields_in_use
from hexlos.terrain.names import name_at

_HEXES_AT_ONCE = 1 << 14

Target = Callable[[int], AbstractContextManager[Path]]
"""Gives the path to write to, or refuses a file of about this many bytes before compression."""


@dataclass(frozen=True)
class Layer:
    """A number for each hex."""

    map: HexMap
    name: str
    values: NDArray[np.int32]
    """By id."""
    listed: NDArray[np.bool_]
    """By id: the hexes that go into a list. A viewshed lists only those that are seen."""
    area: NDArray[np.bool_]
    """By id: the hexes that were asked about. The others' values are 0."""
    heights: Heights

    @cached_property
    def _walls(self) -> dict[int, str]:
        return written_cells(self.map)

    def batches(self) -> Iterator[Ints]:
        ids = np.flatnonzero(self.listed)
        return (ids[start : start + _HEXES_AT_ONCE] for start in range(0, len(ids), _HEXES_AT_ONCE))

    def records(self, ids: Ints) -> dict[str, list[Any]]:
        """The fields of these hexes, a list for each."""
        hexmap, hex_ids = self.map, ids.tolist()
        col, row = hexmap.grid.numbers(ids)
        others = [f.name for f in fields_in_use(hexmap) if f not in (LEVEL, PRESENT)]
        return {
            "hex": [hexmap.labels.label(i) for i in hex_ids],
            "id": hex_ids,
            "col": col.tolist(),
            "row": row.tolist(),
            "level": hexmap.level[ids].tolist(),
            "terrain": [name_at(hexmap.terrain, i) for i in hex_ids],
            **{name: getattr(hexmap, name)[ids].astype(int).tolist() for name in others},
            **({"walls": [self._walls.get(i, "") for i in hex_ids]} if hexmap.walls else {}),
            self.name: self.values[ids].tolist(),
        }

    def size_as(self, text: Callable[[Ints], str]) -> int:
        """The bytes of the whole list, judged by the `text` of an even sample."""
        ids = np.flatnonzero(self.listed)
        sample = ids[:: len(ids) // 256 + 1]
        return len(text(sample).encode()) * len(ids) // max(1, len(sample))
