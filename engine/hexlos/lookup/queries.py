"""The questions that a map answers, whether it is a file, an overlay or a game."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from math import prod
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from hexlos.errors import QueryError
from hexlos.grid import Ints
from hexlos.lookup.answering import Answering
from hexlos.lookup.counting import count_seen
from hexlos.lookup.heights import (
    ON_THE_GROUND,
    Heights,
    checked_height,
    checked_heights,
    for_each,
    pick,
    single_heights,
)
from hexlos.lookup.rebuilding import rebuilt
from hexlos.lookup.units import Units, checked_units
from hexlos.matrix import Mask
from hexlos.rules import Sight
from hexlos.store import Contents
from hexlos.terrain import Hex, Hexes, HexMap
from hexlos.terrain.given import refuse_mask_of_numbers

if TYPE_CHECKING:
    from hexlos.lookup.game import Game

MAX_MATRIX_SIDE = 1 << 15
"""The most hexes in a dense matrix: a gigabyte."""
_MOST_ANSWERS = MAX_MATRIX_SIDE**2
_ONE_HEX = (int, str, np.integer)
_LINES_AT_ONCE = 1 << 15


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

    def __init__(self, engine: Answering) -> None:
        self._engine, self._built = engine, engine.built
        self.rules = engine.built.rules
        self.path: Path | None = engine.built.path
        """The file, or None for a map that is only in memory."""

    @property
    def contents(self) -> Contents:
        """The map, the rules and their slope table."""
        return self._built.contents

    @property
    def map(self) -> HexMap:
        """The map as it stands. Smoke, units and an overlay's obstacles are not in it."""
        return self.contents.hexmap

    @property
    def fingerprint(self) -> str:
        """Identifies `map`, its labels and the rules: the same on any machine."""
        return self.contents.fingerprint.hex()

    @property
    def has_matrix(self) -> bool:
        """Without one, every line is worked out when it is asked about."""
        return bool(self._built.heights)

    @property
    def max_range(self) -> int | None:
        """The shorter of the rules' limit on range and an overlay's."""
        return self.rules.max_range

    @property
    def compiled(self) -> Any:
        """A value for `hexlos.jit`, in your own Numba code. It outlives `close`."""
        return self._engine.compiled

    def stores(self, heights: Heights = ON_THE_GROUND) -> bool:
        """Whether answers at these heights are only read, and so need no compiled code."""
        return self._engine.stores(checked_heights(heights))

    def placed(self, name: str) -> dict[int, Any]:
        """By id, what lies on `map` under one of the keywords of `overlay`, such as "smoke"."""
        return {}

    def sees(self, a: Hex, b: Hex, heights: Heights = ON_THE_GROUND) -> bool:
        """Whether two hexes see each other. A hex sees itself and its neighbours.

        >>> los = hexlos.build(hexlos.load("maps/ridge.csv"))
        >>> los.sees("38.07", "44.05"), los.sees("38.07", "44.05", heights=(10, 0))
        (False, True)
        """
        hexmap = self._hexes
        return self._engine.sees(hexmap.id(a), hexmap.id(b), single_heights(heights))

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
        one, many = (a, b) if isinstance(a, _ONE_HEX) else (b, a)
        if heights is ON_THE_GROUND and isinstance(one, _ONE_HEX):
            hex_id, others = self._hexes.id(one), self._hexes.ids(many)
            refuse_mask_of_numbers(others, self._hexes.present)
            if (clear := self._engine.one_against(hex_id, others)) is not None:
                return deliver(clear, out)
            a, b = hex_id, others
        return self._each_line(self._engine.pairs, np.bool_, a, b, heights, out)

    def hindrance(self, a: Hexes, b: Hexes, heights: Heights = ON_THE_GROUND) -> Any:
        """The points on a clear line, or -1 for a blocked one. It takes arrays as `sees_many` does.

        >>> woods = hexlos.HexMap.from_arrays(
        ...     [[0] * 5], obstacle=[[0, 2, 0, 2, 0]], hindrance=[[0, 1, 0, 2, 0]], layout="odd-r"
        ... )
        >>> hexlos.build(woods, rules=hexlos.Rules(hindrance_limit=3)).hindrance(0, [1, 3, 4])
        array([ 0,  1, -1], dtype=int32)
        """
        points = self._each_line(self._engine.points, np.int32, a, b, heights)
        return points if points.ndim else int(points)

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
        hex_id = self._hexes.id(hex_)
        if max_range is None and facing is None and arc is None:
            own, far = heights = checked_heights(heights)
            if type(own) is int and type(far) is int and self._engine.stores(heights):
                built = self._built
                return deliver(
                    built.tiling.unpack(built.row(hex_id, own, far) & built.present), out
                )
        units, far, _ = checked_units(self._hexes, [hex_id], heights, (max_range, facing, arc))
        return deliver(self._engine.seen(units, far)[0], out)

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
        hexmap = self._hexes
        units, far, _ = checked_units(hexmap, [hexmap.id(hex_)], heights, (max_range, facing, arc))
        return self._engine.visible_ids(units, far)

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
        looking, far, _ = checked_units(self._hexes, units, heights, (max_range, facing, arc))
        self._require_room(looking.ids.size, "ask for fewer, or use `seen_by` or `visible_ids`")
        return deliver(self._engine.seen(looking.alone(), far), out)

    def seen_by(
        self,
        units: Hexes,
        *,
        heights: Heights = ON_THE_GROUND,
        max_range: ArrayLike | None = None,
        facing: ArrayLike | None = None,
        arc: ArrayLike | None = None,
        axis: int | None = None,
        where: ArrayLike | None = None,
        out: Mask | None = None,
    ) -> Mask:
        """A mask of the hexes that at least one of `units` sees.

        With `axis`, `units` holds many sides, each along that axis. The answer has the other
        axes, and then the ids. `where` is false for a unit that is not there, whose id and
        other values are not checked. It broadcasts against `units`, as the other values do.

        >>> los = hexlos.build(hexlos.HexMap.from_arrays([[0, 0, 5, 0]], layout="odd-r"))
        >>> games = np.array([[0, 3], [-1, 3]])
        >>> los.seen_by(games, axis=-1, where=games >= 0).astype(int).tolist()
        [[1, 1, 1, 1], [0, 0, 1, 1]]
        """
        sector = max_range, facing, arc
        looking, far, sides = checked_units(self._hexes, units, heights, sector, axis, where)
        self._require_room(len(looking.ids), "ask for fewer at a time")
        masks = self._engine.seen(looking, far)
        return deliver(masks.reshape(*sides, masks.shape[1]), out)

    def count_seen_by(
        self,
        units: Hexes,
        *,
        heights: Heights = ON_THE_GROUND,
        max_range: ArrayLike | None = None,
        facing: ArrayLike | None = None,
        arc: ArrayLike | None = None,
        axis: int | None = None,
        where: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        out: NDArray[Any] | None = None,
    ) -> NDArray[Any]:
        """For each hex, how many of `units` see it. A hex given twice counts twice.

        `axis` and `where` are as in `seen_by`. With `weights`, each unit adds its own in place
        of 1, and the answer is a float if they are.

        >>> los = hexlos.build(hexlos.HexMap.from_arrays([[0, 0, 5, 0]], layout="odd-r"))
        >>> los.count_seen_by([0, 3], weights=[0.5, 2]).tolist()
        [0.5, 0.5, 2.5, 2.0]
        """
        given = heights, (max_range, facing, arc), axis, where, weights
        looking, far, sides = checked_units(self._hexes, units, *given)
        self._require_room(len(looking.ids), "ask for fewer at a time")
        counts = self._engine.counts(looking, far)
        return deliver(counts.reshape(*sides, counts.shape[1]), out)

    def exposure(
        self, *, heights: Heights = ON_THE_GROUND, out: NDArray[np.int32] | None = None
    ) -> NDArray[np.int32]:
        """For each hex at the second height, how many other hexes at the first see it.

        Unless that is stored, it costs about as much as a build, and with arrays of heights more.
        """
        own, far = heights = checked_heights(heights)
        if type(own) is int and type(far) is int and self._engine.stores(heights):
            return deliver(self._built.exposure(own, far), out)
        present = self._hexes.present
        own, far = (for_each(height, present.size, "ids") for height in heights)
        ids, counts = np.flatnonzero(present), np.zeros(present.size, np.int32)
        if type(own) is int and type(far) is int:
            counts[ids] = count_seen(self._engine, ids, ids, (own, far)) - 1
        else:
            counts += self._engine.counts(Units(ids[None], pick(own, ids[None])), far)[0] - present
        return deliver(counts, out)

    def matrix(
        self, units: Hexes | None = None, *, heights: Any = 0, out: Mask | None = None
    ) -> Mask:
        """Who sees whom among `units`, as a square; by default, among all ids of a small map.

        Among `units`, `heights` is one for all or one for each, since each unit is at both ends.
        For the whole map, it is one for all, or (from, to): the rows' and the columns'.
        """
        hexmap = self._hexes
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
        down = pick(own, np.s_[:, None])
        if units is not None:
            return self.sees_many(ids[:, None], ids, heights=(down, far), out=out)
        engine = self._engine
        if type(own) is int and type(far) is int:
            engine, (down, far) = rebuilt(engine, (own, far))
        there = hexmap.present[:, None]
        everyone = np.where(there, np.arange(count)[:, None], hexmap.present.argmax())
        rows = Units(everyone, down, there=there)
        return deliver(engine.seen(rows, far), out)

    def overlay(
        self,
        *,
        obstacles: Mapping[Any, int] | None = None,
        opaque: Hexes | None = None,
        max_range: int | None = None,
        enemy: Hexes | None = None,
        friendly: Hexes | None = None,
        smoke: Mapping[Any, tuple[int, int]] | None = None,
    ) -> "Game":
        """The same queries with things added that can only hide: a game that cannot change.

        obstacles        raises each hex's obstacle to at least this many levels
        opaque           hexes that block every line through them
        max_range        nothing further is seen
        enemy, friendly  units, which block up to the range that the rules say
        smoke            {hex: (levels, points)}, under rules with a hindrance limit

        >>> los = hexlos.build(hexlos.load("maps/ridge.csv"))
        >>> los.overlay(obstacles={"39.07": 3}).sees("38.07", "40.06")
        False
        """
        from hexlos.lookup.game import overlaid

        hexes = {"opaque": opaque, "enemy": enemy, "friendly": friendly}
        return overlaid(self, obstacles, smoke, max_range, hexes)

    def snapshot(self) -> "Queries":
        """One that answers as this does now, whatever happens to a game later."""
        return self

    @property
    def _hexes(self) -> HexMap:
        """A map with the same hexes, which costs nothing to get after a change."""
        return self._built.contents.hexmap

    def _require_room(self, masks: int, advice: str) -> None:
        answers = masks * len(self._hexes.present)
        if answers > _MOST_ANSWERS:
            raise QueryError(f"{masks:,} masks would take {answers / 1e9:,.1f} GB; {advice}")

    def _each_line(
        self,
        work: Callable[[Ints, Ints, Heights], Any],
        dtype: DTypeLike,
        a: Hexes,
        b: Hexes,
        heights: Heights,
        out: NDArray[Any] | None = None,
    ) -> NDArray[Any]:
        """Hands `work` the broadcast lines a few at a time, so that only the answer is large."""
        parts = [*self._hexes.pairs(a, b), *checked_heights(heights)]
        arrays = [part for part in parts if type(part) is not int]
        try:
            shape = np.broadcast(*arrays).shape
        except ValueError:
            shapes = " and ".join(str(array.shape) for array in arrays)
            raise QueryError(f"hexes and heights of shapes {shapes} cannot be paired") from None
        if out is None and prod(shape) > _MOST_ANSWERS:
            raise QueryError(
                f"that is {prod(shape):,} pairs, and the limit is {_MOST_ANSWERS:,}; "
                "ask for fewer at a time"
            )
        out = np.empty(shape, dtype) if out is None else _checked_out(out, shape, dtype)
        flags: Any = ["external_loop", "buffered", "zerosize_ok"]
        roles: Any = [["readonly"]] * len(arrays) + [["writeonly"]]
        with np.nditer([*arrays, out], flags, roles, buffersize=_LINES_AT_ONCE) as batches:
            for first, second, *ends, answers in batches:
                own, far = (part if type(part) is int else ends.pop(0) for part in parts[2:])
                answers[:] = work(first, second, (own, far))
        return out


def deliver(answer: NDArray[Any], out: NDArray[Any] | None) -> NDArray[Any]:
    if out is None:
        return answer
    np.copyto(_checked_out(out, answer.shape, answer.dtype), answer)
    return out


def _checked_out(out: Any, shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    fits = isinstance(out, np.ndarray) and out.shape == shape and out.flags.writeable
    # Weights may add up in a wider float than the caller keeps them in.
    casting: Any = "same_kind" if np.dtype(dtype).kind == "f" else "safe"
    if not fits or not np.can_cast(dtype, out.dtype, casting):
        raise QueryError(f"out must be a writable {np.dtype(dtype)} array of shape {shape}")
    return out  # type: ignore[no-any-return]
