"""`diff`: what changed between two built files, and what that did to sight."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from hexlos.errors import MapError, QueryError
from hexlos.grid import Ints
from hexlos.lookup.blocks import Blocks, stored_blocks
from hexlos.lookup.heights import ON_THE_GROUND, Heights, single_heights
from hexlos.lookup.line_of_sight import LineOfSight
from hexlos.lookup.rebuilding import rebuilt
from hexlos.matrix import Tiling, Words
from hexlos.matrix.tiling import PLACES
from hexlos.terrain import HexMap
from hexlos.terrain.compare import different_frame, different_hexes, different_walls, same_place
from hexlos.terrain.fields import FIELDS
from hexlos.terrain.names import name_at


@dataclass(frozen=True, eq=False)
class Difference:
    """What `diff` found. In a pair of values, the old one comes first."""

    old: HexMap
    new: HexMap
    heights: tuple[int, int]
    hexes: Ints
    """The ids of the hexes that changed, came or went."""
    walls: dict[tuple[int, int], tuple[int, int]]
    """By the ids beside each wall that changed: its levels, with 0 for none."""
    rules: dict[str, tuple[Any, Any]]
    """The options that changed."""
    gained: Ints
    """By id: how many hexes it sees in the new file, and did not in the old."""
    lost: Ints
    """By id: how many it saw in the old file, and does not in the new."""

    @property
    def opened(self) -> int:
        """How many pairs. Between unequal heights, A to B and B to A are two."""
        return self._pairs(self.gained)

    @property
    def closed(self) -> int:
        return self._pairs(self.lost)

    def changes(self, hex_id: int) -> dict[str, tuple[Any, Any]]:
        """The fields that differ in a hex. There are none if only its finer ground does."""

        def values(hexmap: HexMap) -> dict[str, Any]:
            fields = {field.name: getattr(hexmap, field.name).item(hex_id) for field in FIELDS}
            return fields | {"terrain": name_at(hexmap.terrain, hex_id)}

        return _changed(values(self.old), values(self.new))

    def _pairs(self, counts: Ints) -> int:
        return int(counts.sum()) // (2 if self.heights[0] == self.heights[1] else 1)


def diff(old: LineOfSight, new: LineOfSight, *, heights: Heights = ON_THE_GROUND) -> Difference:
    """Compares two open files of one map, at any unit heights.

    Where a file does not store them, it is built again in memory.

    Raises MapError if the maps differ in size, layout, numbering, scale or place.

    >>> flat = hexlos.HexMap.from_arrays([[0, 0, 0, 0]], layout="odd-r")
    >>> found = hexlos.diff(hexlos.build(flat), hexlos.build(flat.replace(level={1: 5})))
    >>> found.changes(1), found.closed, found.lost.tolist()
    ({'level': (0, 5)}, 2, [2, 0, 1, 1])
    """
    heights = single_heights(heights)
    for los in (old, new):
        if not isinstance(los, LineOfSight):
            raise QueryError(f"cannot compare {los!r:.40}; pass what hexlos.open or build gives")
    before, after = old.map, new.map
    if mismatch := _mismatch(before, after):
        raise MapError(f"these maps cannot be compared hex by hex: {mismatch}")
    sides = different_walls(before, after)
    return Difference(
        before,
        after,
        heights,
        _changed_hexes(old, new),
        {side: (before.walls.get(side, 0), after.walls.get(side, 0)) for side in sides},
        _changed(asdict(old.rules), asdict(new.rules)),
        *_gained_and_lost(old, new, heights),
    )


def _mismatch(old: HexMap, new: HexMap) -> str | None:
    moved = old.placement and new.placement and not same_place(old.placement, new.placement)
    return different_frame(old, new) or ("they cover different ground" if moved else None)


def _changed(old: dict[str, Any], new: dict[str, Any]) -> dict[str, tuple[Any, Any]]:
    return {name: (old[name], new[name]) for name in old if old[name] != new[name]}


def _changed_hexes(old: LineOfSight, new: LineOfSight) -> Ints:
    before, after = old.map, new.map
    numbers = {"": 0}

    def terrain(hexmap: HexMap) -> Any:
        if hexmap.terrain is None:
            return 0
        kinds = [numbers.setdefault(kind, len(numbers)) for kind in hexmap.terrain.kinds]
        return np.array(kinds)[hexmap.terrain.codes]

    differs = (terrain(before) != terrain(after)) & after.present
    for field in FIELDS:
        differs |= getattr(before, field.name) != getattr(after, field.name)
    if before.fine is not None and after.fine is not None:
        differs[different_hexes(before, after, new.rules)] = True
    return np.flatnonzero(differs)


def _gained_and_lost(old: LineOfSight, new: LineOfSight, heights: Heights) -> tuple[Ints, Ints]:
    tiling = Tiling(*old.map.shape)
    gained, lost = np.zeros((2, tiling.count, PLACES), np.int64)
    sides = []
    for los in (old, new):
        engine, ends = rebuilt(los._engine, heights, fewest_hexes=0)
        if not engine.stores(ends):
            raise QueryError(f"{los._built.name} cannot be built in memory at those heights")
        sides.append(stored_blocks(engine.built, ends))
    for pieces in zip(*sides, strict=True):
        keys = [piece.own * tiling.count + piece.other for piece in pieces]
        pairs = np.union1d(*keys)
        before, after = (_spread(p.words, k, pairs) for p, k in zip(pieces, keys, strict=True))
        changed = np.flatnonzero((before != after).any(axis=0))
        before, after = before.take(changed, axis=1), after.take(changed, axis=1)
        own, other = np.divmod(pairs[changed], tiling.count)
        Blocks(own, other, after & ~before).add_to(gained)
        Blocks(own, other, before & ~after).add_to(lost)
    return tiling.by_id(gained), tiling.by_id(lost)


def _spread(words: Words, keys: Ints, pairs: Ints) -> Words:
    """A block for each of the sorted `pairs`, which is empty unless it is among `keys`."""
    spread = np.zeros((PLACES, len(pairs)), np.uint64)
    spread[:, pairs.searchsorted(keys)] = words
    return spread
