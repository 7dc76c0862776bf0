"""Walls: things that stand on the side between two hexes."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from hexlos.errors import MapError
from hexlos.grid import Labels
from hexlos.limits import MAX_HEIGHT
from hexlos.terrain.fields import frozen

Side = tuple[int, int]
"""The ids of two hexes that touch, the lower first."""


class Walls(Mapping[Side, int]):
    """`{(lower id, higher id): levels}`, read-only."""

    def __init__(self, heights: Mapping[Side, int] | None = None) -> None:
        self._heights = {side: levels for side, levels in sorted((heights or {}).items()) if levels}

    def __getitem__(self, side: Side) -> int:
        return self._heights[side]

    def __iter__(self) -> Iterator[Side]:
        return iter(self._heights)

    def __len__(self) -> int:
        return len(self._heights)

    def __repr__(self) -> str:
        return repr(self._heights)

    def between(self, a: int, b: int) -> int:
        """The height of the wall between two ids, in either order; 0 if there is none."""
        return self._heights.get((min(a, b), max(a, b)), 0)

    @cached_property
    def table(self) -> NDArray[np.int32]:
        """Rows of lower id, higher id and levels, in order."""
        rows = [(*side, levels) for side, levels in self._heights.items()]
        return frozen(np.array(rows, np.int32).reshape(-1, 3))

    def on(self, labels: Labels, present: NDArray[np.bool_], ground: NDArray[np.int16]) -> "Walls":
        """Those that have a hex on both sides. Raises MapError for one that cannot stand."""
        if not self:
            return self
        a, b, levels = self.table.astype(np.int64).T
        if ((a < 0) | (a > b) | (b >= labels.grid.size) | (levels < 0)).any():
            raise MapError("walls must be {(lower id, higher id): levels}; `replace` takes labels")
        for faulty, fault in (
            (labels.grid.distance(a, b) != 1, "cannot stand there: those hexes do not touch"),
            (
                np.maximum(ground[a], ground[b]) + levels > MAX_HEIGHT,
                f"reaches above {MAX_HEIGHT:,} levels",
            ),
        ):
            for wall in np.flatnonzero(faulty)[:1]:
                names = (labels.label(int(ids[wall])) for ids in (a, b))
                raise MapError("the wall between {} and {} ".format(*names) + fault)
        standing = present[a] & present[b]
        return self if standing.all() else Walls(dict(compress(self.items(), standing)))
