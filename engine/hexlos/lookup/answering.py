"""Answers checked questions: from the matrix where it holds, and else by compiled code."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from hexlos.errors import QueryError
from hexlos.grid import Ints
from hexlos.lookup.built import Built
from hexlos.lookup.heights import ON_THE_GROUND, Heights, pick
from hexlos.lookup.sectors import EVERYWHERE, in_sector, within
from hexlos.lookup.units import Units
from hexlos.matrix import Mask, Words
from hexlos.matrix.tiling import UNKNOWN

if TYPE_CHECKING:
    from hexlos.lookup.live_map import LiveMap

_MOST_TILES_MASKED = 1024
"""On a map up to this size, a whole row costs less than a list of some of its hexes."""
_LONGEST_LISTED = 64
"""Up to this range a unit's hexes can be listed, even on a map that is little larger."""
_FEW_LINES = 200
"""So many are walked sooner than NumPy reads their stored bits."""
_LINES_AT_ONCE, _WORDS_AT_ONCE = 1 << 15, 1 << 16


class Answering:
    """`changes` is the map as it now stands, or None if it is as it was built, for good.

    `far` is the height of what units look at: one for all, or one for each id.
    """

    def __init__(self, built: Built, changes: "LiveMap | None" = None) -> None:
        self.built, self.changes = built, changes
        self._is_large = built.tiling.count > _MOST_TILES_MASKED

    @property
    def live_map(self) -> "LiveMap":
        as_built = self.built.live_map  # raises once the file is closed
        return self.changes or as_built

    @property
    def compiled(self) -> Any:
        from hexlos.kernel.live.handle import Handle, Parts

        def handle() -> Handle:
            as_built = self.stores(ON_THE_GROUND)
            return Handle(Parts(self.live_map.live, self.built.stored_bits, as_built))

        if self.changes is None:
            return self.built.kept("handle", handle)
        self.changes.handle = self.changes.handle or handle()
        return self.changes.handle

    def stores(self, heights: Heights) -> bool:
        if self.changes is not None:
            return False
        return bool(self.built.heights) if heights is ON_THE_GROUND else self.built.holds(heights)

    def sees(self, a: int, b: int, heights: Heights) -> bool:
        return bool(self.live_map.points((a,), (b,), heights, UNKNOWN, False)[0] >= 0)

    def pairs(self, a: Ints, b: Ints, heights: Heights) -> Mask:
        """For flat arrays."""
        if self.stores(heights):
            return self.built.bits(a, b, heights).view(np.bool_)
        return self._walk(a, b, heights, counting=False) >= 0

    def one_against(self, hex_id: int, others: Ints) -> Mask | None:
        """On the ground, if a whole row takes fewer NumPy calls than the pairs would."""
        if self._is_large or not self.stores(ON_THE_GROUND):
            return None
        bits = np.unpackbits(self.built.row(hex_id, 0, 0).view(np.uint8), bitorder="little")
        return np.asarray(bits.view(np.bool_).take(self.built.tiling.places.take(others)))

    def points(self, a: Ints, b: Ints, heights: Heights) -> NDArray[np.int32]:
        if self.built.rules.hindrance_limit:
            return self._walk(a, b, heights, counting=True)
        return self.pairs(a, b, heights).astype(np.int32) - 1

    def seen(self, units: Units, far: Any) -> Mask:
        """(side, id): whether any of the side's units sees it."""
        tiling = self.built.tiling
        if self._is_large and units.is_narrowed:
            masks = np.zeros((len(units.ids), tiling.rows * tiling.cols), np.bool_)
            for numbers, ids in self._sightings(units, far):
                masks[numbers // units.ids.shape[1], ids] = True
            return masks
        return tiling.unpack(self.seen_words(units, far))

    def seen_words(self, units: Units, far: Any) -> Words:
        """`seen`, as (side, tile)."""
        built, tiling = self.built, self.built.tiling
        words = np.zeros((len(units.ids), tiling.count), np.uint64)
        for sides, batch in units.batches(1 + _WORDS_AT_ONCE // tiling.count):
            self._add_viewsheds(batch, far, words[sides])
        words &= built.present
        return words

    def counts(self, units: Units, far: Any) -> NDArray[Any]:
        """(side, id): the total weight of the side's units that see it."""
        tiling, weights = self.built.tiling, _weights(units)
        counts = np.zeros((len(units.ids), tiling.rows * tiling.cols), weights.dtype)
        if self._is_large and units.is_narrowed:
            for numbers, ids in self._sightings(units, far):
                sides, members = np.divmod(numbers, units.ids.shape[1])
                np.add.at(counts.ravel(), sides * counts.shape[1] + ids, weights[sides, members])
            return counts
        batches = units._replace(weights=weights).batches(1 + _WORDS_AT_ONCE // 4 // tiling.count)
        for some, batch in batches:
            masks = self.seen(batch.alone(), far).reshape(*batch.ids.shape, -1)
            if units.weights is None:  # adding bytes is several times as quick
                narrow = np.min_scalar_type(masks.shape[1])
                counts[some] += masks.view(np.uint8).sum(axis=1, dtype=narrow)
            else:
                counts[some] += np.einsum("su,sui->si", batch.weights, masks)
        return counts

    def visible_ids(self, unit: Units, far: Any) -> Ints:
        reach = self._listed_range(unit)
        if reach is None or self.built.tiling.count <= _MOST_TILES_MASKED // 4:
            return np.flatnonzero(self.seen(unit, far))
        return self._listed(unit, far, reach)[1]

    def _walk(self, a: Ints, b: Ints, heights: Heights, counting: bool) -> NDArray[np.int32]:
        stored = self.built.bits(a, b, heights) if len(a) > _FEW_LINES else UNKNOWN
        return self.live_map.points(a, b, heights, stored, counting)

    def _add_viewsheds(self, units: Units, far: Any, seen: Words) -> None:
        """`seen` has a row for each side."""
        built, ids = self.built, units.ids.ravel()
        own = units.own if type(units.own) is int else units.own.ravel()
        rows, known = built.rows(ids, own, far)
        is_final = known is True and self.changes is None
        wanted = rows if is_final else np.tile(built.present, (len(ids), 1))
        if units.is_narrowed:
            wanted &= built.sector_rows.of(ids, units.sector)
        if units.there is not None:
            wanted[~units.there.ravel()] = 0
        if is_final:
            seen |= np.bitwise_or.reduce(rows.reshape(*units.ids.shape, -1), axis=1)
        else:
            self.live_map.add_viewsheds(units.ids, (own, far), (rows, known), wanted, seen)

    def _listed_range(self, units: Units) -> int | None:
        """The longest range, if asking about each hex within it costs less than a viewshed."""
        if (reach := units.max_range) is None:
            return None
        grid = self.built.contents.hexmap.grid
        longest = min(reach if type(reach) is int else int(reach.max(initial=0)), grid.diameter)
        return longest if longest <= _LONGEST_LISTED or 64 * longest**2 < grid.size else None

    def _sightings(self, units: Units, far: Any) -> Iterator[tuple[Ints, Ints]]:
        """What units with sectors see, some at a time: each unit's flat index, and the id seen."""
        hexmap, reach, units = self.built.contents.hexmap, self._listed_range(units), units.alone()
        grid, numbers = hexmap.grid, np.arange(len(units.ids))
        numbers = numbers if units.there is None else numbers[units.there[:, 0]]
        at_once = 1 if reach is None else 1 + _LINES_AT_ONCE // (1 + 3 * reach**2)
        for start in range(0, len(numbers), at_once):
            some = numbers[start : start + at_once]
            batch = units.part(some)
            if reach is None:
                seen = np.flatnonzero(self.seen(Units(batch.ids, batch.own), far))
                offsets = np.subtract(grid.axial(seen), grid.axial(batch.ids[0]))
                seen = seen[in_sector(grid, batch.sector, tuple(offsets)).ravel()]
                yield some.repeat(len(seen)), seen
            else:
                which, seen = self._listed(batch, far, reach)
                yield some.take(which), seen

    def _listed(self, units: Units, far: Any, reach: int) -> tuple[Ints, Ints]:
        """`_sightings` for units that are each alone, by asking about every hex within `reach`."""
        hexmap, ids = self.built.contents.hexmap, units.ids[:, 0]
        is_disc = type(units.max_range) is int and units.facing is None
        which, near = within(hexmap.grid, ids, reach, EVERYWHERE if is_disc else units.sector)
        if hexmap.hex_count < len(hexmap.present):
            present = hexmap.present.take(near)
            which, near = which[present], near[present]
        clear = self.pairs(ids.take(which), near, (pick(units.own, (which, 0)), pick(far, near)))
        return which.compress(clear), near.compress(clear)


def _weights(units: Units) -> NDArray[Any]:
    """(side, unit), in the type of their totals: int32, unless those are floats or may not fit."""
    weights = np.asarray(1 if units.weights is None else units.weights)
    if weights.dtype.kind == "f":
        dtype = np.result_type(weights, np.float32)
    else:
        greatest = max(-int(weights.min(initial=0)), int(weights.max(initial=0)))
        total = greatest * units.ids.shape[1]
        if total >= 2**63:
            raise QueryError("those weights are too large to add up: give them as floats")
        dtype = np.dtype(np.int32 if total < 2**31 else np.int64)
    return np.broadcast_to(weights.astype(dtype, copy=False), units.ids.shape)
