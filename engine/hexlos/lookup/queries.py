"""The questions that a built map answers, with or without an overlay."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hexlos.errors import QueryError
from hexlos.grid import Ints
from hexlos.lookup.heights import (
    ON_THE_GROUND,
    Heights,
    checked_height,
    checked_heights,
    for_each,
    pick,
    single_heights,
)
from hexlos.lookup.sectors import Sectors, within
from hexlos.matrix import Mask, Matrix, Tiling, Words
from hexlos.rules import Rules, Sight
from hexlos.store import Contents
from hexlos.terrain import Hex, Hexes, HexMap
from hexlos.terrain.given import refuse_mask_of_numbers

if TYPE_CHECKING:
    from hexlos.lookup.scene import Scene

Answer = TypeVar("Answer")

MAX_MATRIX_SIDE = 1 << 15
"""The most hexes in a dense matrix: a gigabyte."""
_ONE_HEX = (int, str, np.integer)
_LINES_AT_ONCE = 1 << 15


class Units(NamedTuple):
    ids: Ints
    own: Any
    """Their heights: an int, or one for each."""
    far: Any
    """The heights of what they look at: an int, or one for each id."""
    sectors: Sectors | None


class Queries(ABC):
    """A hex is a label or an id; one that is unknown, or a hole, raises UnknownHex.

    Masks are flat, indexed by id, and false at holes. `out` is an array to write the answer
    into, of its shape and type.

    `heights` is (from, to): the unit heights of the two ends, in levels. Either may be an array,
    with one for each hex at that end. Stored heights are read, and others are worked out.

    `max_range`, `facing` and `arc` limit what a unit looks at, with one value for all or one for
    each. `facing` is in degrees clockwise from up the page, and `arc` is the whole width. A hex
    whose centre is on the arc's edge is in it, and so is the unit's own.
    """

    rules: Rules
    path: Path | None

    @property
    @abstractmethod
    def contents(self) -> Contents:
        """The map, the rules and their slope table."""

    @property
    def map(self) -> HexMap:
        """The map that was built."""
        return self.contents.hexmap

    @property
    def compiled(self) -> Any:
        """A value for `hexlos.jit`, in your own Numba code. It outlives `close`."""
        return self._scene.handle

    def sees(self, a: Hex, b: Hex, heights: Heights = ON_THE_GROUND) -> bool:
        """Whether two hexes see each other. A hex sees itself and its neighbours.

        >>> los = hexlos.build(hexlos.load("maps/ridge.csv"))
        >>> los.sees("38.07", "44.05"), los.sees("38.07", "44.05", heights=(10, 0))
        (False, True)
        """
        first, second = np.array([[self._names.id(a)], [self._names.id(b)]])
        return bool(self._pairs(first, second, single_heights(heights))[0])

    @abstractmethod
    def explain(self, a: Hex, b: Hex, heights: Heights = ON_THE_GROUND) -> Sight:
        """The steps of the rule for one line, with their numbers.

        It works the line afresh, and raises FileError if the stored answer differs.

        >>> sight = hexlos.build(hexlos.load("maps/ridge.csv")).explain("38.07", "44.05")
        >>> sight.reason, sight.blocker
        ('slope', '41.06')
        """

    def sees_many(
        self, a: Hexes, b: Hexes, *, heights: Heights = ON_THE_GROUND, out: Mask | None = None
    ) -> Mask:
        """`sees` for arrays of hexes and of heights, broadcast against each other as in NumPy."""
        if heights is ON_THE_GROUND and isinstance(b, _ONE_HEX) and not isinstance(a, _ONE_HEX):
            a, b = b, a
        if heights is ON_THE_GROUND and isinstance(a, _ONE_HEX):
            hexmap = self._names
            hex_id, others = hexmap.id(a), hexmap.ids(b)
            refuse_mask_of_numbers(others, hexmap.present)
            return deliver(self._one_against(hex_id, others), out)
        shape, *lines = self._lines(a, b, heights)
        return deliver(self._pairs(*lines).reshape(shape), out)

    def hindrance(self, a: Hexes, b: Hexes, heights: Heights = ON_THE_GROUND) -> Any:
        """The points on a clear line, or -1 for a blocked one. It takes arrays as `sees_many` does.

        >>> woods = hexlos.HexMap.from_arrays(
        ...     [[0] * 5], obstacle=[[0, 2, 0, 2, 0]], hindrance=[[0, 1, 0, 2, 0]], layout="odd-r"
        ... )
        >>> hexlos.build(woods, rules=hexlos.Rules(hindrance_limit=3)).hindrance(0, [1, 3, 4])
        array([ 0,  1, -1], dtype=int32)
        """
        shape, *lines = self._lines(a, b, heights)
        if self.rules.hindrance_limit:
            points = self._read(self._scene.points, *lines, True)
        else:
            points = self._pairs(*lines).astype(np.int32) - 1
        return points.reshape(shape) if shape else int(points[0])

    def viewshed(
        self,
        hex_: Hex,
        /,
        *,
        heights: Heights = ON_THE_GROUND,
        max_range: ArrayLike | None = None,
        facing: ArrayLike | None = None,
        arc: ArrayLike | None = None,
        out: Mask | None = None,
    ) -> Mask:
        """A mask of the hexes that one hex sees, itself included.

        >>> hexlos.build(hexlos.HexMap.from_arrays([[0, 0, 5, 0]], layout="odd-r")).viewshed(0)
        array([ True,  True,  True, False])
        """
        hex_id = self._names.id(hex_)
        if heights is ON_THE_GROUND and max_range is facing is arc is None:
            return deliver(self._viewshed(hex_id, heights), out)
        return self.seen_by(
            [hex_id], heights=heights, max_range=max_range, facing=facing, arc=arc, out=out
        )

    def visible_ids(
        self,
        hex_: Hex,
        /,
        *,
        heights: Heights = ON_THE_GROUND,
        max_range: ArrayLike | None = None,
        facing: ArrayLike | None = None,
        arc: ArrayLike | None = None,
    ) -> Ints:
        """`viewshed`, as sorted ids. With `max_range`, its cost does not grow with the map.

        >>> los = hexlos.build(hexlos.HexMap.from_arrays([[0] * 9], layout="odd-r"))
        >>> los.visible_ids(4, max_range=3, facing=90, arc=60).tolist()
        [4, 5, 6, 7]
        """
        [(_, seen)] = self._sightings(
            self._units([self._names.id(hex_)], heights, max_range, facing, arc)
        )
        return seen

    def viewsheds(
        self,
        units: Hexes,
        *,
        heights: Heights = ON_THE_GROUND,
        max_range: ArrayLike | None = None,
        facing: ArrayLike | None = None,
        arc: ArrayLike | None = None,
        out: Mask | None = None,
    ) -> Mask:
        """A `viewshed` for each unit, as rows."""
        looking, size = self._units(units, heights, max_range, facing, arc), self._names.grid.size
        count = len(looking.ids)
        if count * size > MAX_MATRIX_SIDE**2:
            raise QueryError(
                f"{count:,} viewsheds would take {count * size / 1e9:,.1f} GB; "
                "ask for fewer at a time, or use `seen_by` or `visible_ids`"
            )
        masks = np.zeros((count, size), np.bool_)
        for numbers, seen in self._sightings(looking):
            masks[numbers, seen] = True
        return deliver(masks, out)

    def seen_by(
        self,
        units: Hexes,
        *,
        heights: Heights = ON_THE_GROUND,
        max_range: ArrayLike | None = None,
        facing: ArrayLike | None = None,
        arc: ArrayLike | None = None,
        out: Mask | None = None,
    ) -> Mask:
        """A mask of the hexes that at least one of `units` sees."""
        looking = ids, own, far, sectors = self._units(units, heights, max_range, facing, arc)
        if sectors is None and type(own) is int:
            return deliver(
                self._seen_by(ids, heights if heights is ON_THE_GROUND else (own, far)), out
            )
        if sectors is not None:
            return deliver(self._seen_in_sectors(looking), out)
        mask = np.zeros(self._names.grid.size, np.bool_)
        for height in np.unique(own).tolist():
            mask |= self._seen_by(ids[own == height], (height, far))
        return deliver(mask, out)

    def count_seen_by(
        self,
        units: Hexes,
        *,
        heights: Heights = ON_THE_GROUND,
        max_range: ArrayLike | None = None,
        facing: ArrayLike | None = None,
        arc: ArrayLike | None = None,
        out: NDArray[np.int32] | None = None,
    ) -> NDArray[np.int32]:
        """For each hex, how many of `units` see it. A hex given twice counts twice."""
        looking = ids, own, far, sectors = self._units(units, heights, max_range, facing, arc)
        counts = np.zeros(self._names.grid.size, np.int32)
        if sectors is None:
            for number, hex_id in enumerate(ids.tolist()):
                counts += self._viewshed(hex_id, (pick(own, number), far))
        else:
            for _, seen in self._sightings(looking):
                np.add.at(counts, seen, np.int32(1))
        return deliver(counts, out)

    def exposure(
        self, *, heights: Heights = ON_THE_GROUND, out: NDArray[np.int32] | None = None
    ) -> NDArray[np.int32]:
        """For each hex at the second height, how many other hexes at the first see it.

        Unless that is stored, it costs a viewshed for every hex.
        """
        present, (own, far) = self._names.present, checked_heights(heights)
        own = own if type(own) is int else for_each(own, present.size, "ids")[present]
        return deliver(
            self.count_seen_by(np.flatnonzero(present), heights=(own, far)) - present, out
        )

    def matrix(
        self, units: Hexes | None = None, *, heights: Any = 0, out: Mask | None = None
    ) -> Mask:
        """Who sees whom among `units`, as a square; by default, among all ids of a small map.

        Among `units`, `heights` is one for all or one for each, since each unit is at both ends.
        For the whole map, it is one for all, or (from, to): the rows' and the columns'.
        """
        hexmap = self._names
        count = hexmap.grid.size if units is None else (ids := hexmap.members(units)).size
        if count > MAX_MATRIX_SIDE:
            raise QueryError(
                f"a dense matrix of {count:,} hexes would take {count * count / 1e9:,.1f} GB; "
                f"the limit is {MAX_MATRIX_SIDE:,} hexes, so pass the ones that you need"
            )
        if units is None and not np.isscalar(heights):
            own, far = (for_each(height, count, "ids") for height in checked_heights(heights))
        else:
            own = far = for_each(checked_height(heights), count, "units: give one for each unit")
        at_once = max(1, (1 << 22) // max(count, 1))
        in_bulk = units is None and type(own) is type(far) is int
        if in_bulk and hexmap.hex_count == count <= at_once:
            return deliver(self._viewsheds(np.arange(count), (own, far)), out)
        square = np.zeros((count, count), np.bool_)
        if in_bulk:  # tile by tile, which is how they are stored
            hexes = Tiling(*hexmap.shape).by_tile(np.where(hexmap.present, range(count), -1), -1)
            for some in np.array_split(hexes[hexes >= 0], -(-hexmap.hex_count // at_once)):
                square[some] = self._viewsheds(some, (own, far))
        elif units is None:
            for hex_id in np.flatnonzero(hexmap.present).tolist():
                square[hex_id] = self._viewshed(hex_id, (pick(own, hex_id), far))
        else:
            for start in range(0, count, at_once):
                rows = slice(start, start + at_once)
                ends = pick(own, (rows, None)), far
                square[rows] = self.sees_many(ids[rows, None], ids, heights=ends)
        return deliver(square, out)

    # What follows takes checked, flat ids and checked heights.

    @property
    def _names(self) -> HexMap:
        """A map with the same hexes, which costs nothing to get."""
        return self.map

    @property
    @abstractmethod
    def _scene(self) -> "Scene": ...

    @property
    @abstractmethod
    def _matrix(self) -> Matrix:
        """Raises FileError once the file is closed."""

    @abstractmethod
    def _read(self, method: Callable[..., Answer], *arguments: Any) -> Answer:
        """Calls a method of the matrix or the scene, and words the damage that it meets."""

    def _pairs(self, a: Ints, b: Ints, heights: Heights) -> Mask:
        return self._read(self._scene.points, a, b, heights, False) >= 0

    def _one_against(self, hex_id: int, others: Ints) -> Mask:
        """On the ground, in the shape of `others`."""
        clear = self._pairs(np.full(others.size, hex_id), others.ravel(), ON_THE_GROUND)
        return clear.reshape(others.shape)

    def _viewshed(self, hex_id: int, heights: Heights) -> Mask:
        return self._seen_by(np.array([hex_id]), heights)

    def _viewsheds(self, ids: Ints, heights: Heights) -> Mask:
        """`_viewshed` as rows, for ids that fill whole tiles."""
        return np.array([self._viewshed(hex_id, heights) for hex_id in ids.tolist()])

    def _seen_by(self, ids: Ints, heights: Heights) -> Mask:
        """The first height is one for all. The second may be an array, by id."""
        if layers := self._layers_of(heights):
            return self._mask(self._scene.union, ids, heights, layers)
        own, far = heights
        seen, waiting = (
            np.zeros(self._names.grid.size, np.bool_),
            np.flatnonzero(self._names.present),
        )
        for hex_id in ids.tolist():
            ends = own, pick(far, waiting)
            clear = self._pairs(np.broadcast_to(hex_id, waiting.shape), waiting, ends)
            seen[waiting[clear]], waiting = True, waiting[~clear]
        return seen

    def _seen_in_sectors(self, units: Units) -> Mask:
        mask = np.zeros(self._names.grid.size, np.bool_)
        for _, seen in self._sightings(units):
            mask[seen] = True
        return mask

    def _layers_of(self, heights: Heights) -> tuple[int, int] | None:
        """None unless both are single, stored heights."""
        if heights is ON_THE_GROUND:
            return ON_THE_GROUND
        (own, far), stored = heights, self.rules.heights
        if type(own) is type(far) is int and own in stored and far in stored:
            return stored.index(own), stored.index(far)
        return None

    def _mask(self, method: Callable[..., Words], *arguments: Any) -> Mask:
        matrix = self._matrix
        return matrix.tiling.unpack(self._read(method, *arguments) & matrix.present)

    def _lines(self, a: Hexes, b: Hexes, heights: Heights) -> tuple[Any, ...]:
        """The shape of the answer, then flat ids and heights."""
        parts = [*self._names.pairs(a, b), *checked_heights(heights)]
        arrays = [place for place, part in enumerate(parts) if type(part) is not int]
        try:
            alike = np.broadcast_arrays(*(parts[place] for place in arrays))
        except ValueError:
            shapes = " and ".join(str(parts[place].shape) for place in arrays)
            raise QueryError(f"hexes and heights of shapes {shapes} cannot be paired") from None
        for place, values in zip(arrays, alike, strict=True):
            parts[place] = values.ravel()
        return alike[0].shape, parts[0], parts[1], (parts[2], parts[3])

    def _units(self, units: Hexes, heights: Heights, *sector: ArrayLike | None) -> Units:
        ids, (own, far) = self._names.members(units), checked_heights(heights)
        own, far = for_each(own, len(ids), "units"), for_each(far, len(self._names.present), "ids")
        return Units(ids, own, far, Sectors.checked(len(ids), *sector))

    def _sightings(self, units: Units) -> Iterator[tuple[Any, Ints]]:
        """What the units see, some at a time: each sighting's unit, by its number, and its id."""
        (ids, own, far, sectors), hexmap = units, self._names
        reach = None if sectors is None else sectors.listed_range(hexmap.grid)
        if sectors is None or reach is None:
            for number, hex_id in enumerate(ids.tolist()):
                seen = np.flatnonzero(self._viewshed(hex_id, (pick(own, number), far)))
                yield (
                    number,
                    seen[sectors.hold(hexmap.grid, number, hex_id, seen)] if sectors else seen,
                )
            return
        at_once, ranged = 1 + _LINES_AT_ONCE // (1 + 3 * reach**2), sectors.ranges_differ
        for start in range(0, len(ids), at_once):
            numbers, near = within(hexmap.grid, ids[start : start + at_once], reach)
            numbers += start
            if ranged or sectors.facing is not None or hexmap.hex_count < len(hexmap.present):
                held = sectors.hold(hexmap.grid, numbers, ids[numbers], near, ranged)
                held &= hexmap.present[near]
                numbers, near = numbers[held], near[held]
            clear = self._pairs(ids.take(numbers), near, (pick(own, numbers), pick(far, near)))
            yield numbers.compress(clear), near.compress(clear)


def deliver(answer: NDArray[Any], out: NDArray[Any] | None) -> NDArray[Any]:
    if out is None:
        return answer
    fits = isinstance(out, np.ndarray) and out.shape == answer.shape and out.flags.writeable
    if not fits or not np.can_cast(answer.dtype, out.dtype):
        raise QueryError(f"out must be a writable {answer.dtype} array of shape {answer.shape}")
    np.copyto(out, answer)
    return out
