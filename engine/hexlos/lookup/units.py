"""The units of a query, and what is given for each of them."""

import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hexlos.checks import whole, wrong
from hexlos.errors import QueryError
from hexlos.grid import Ints
from hexlos.limits import MAX_NUMBER
from hexlos.lookup.heights import ON_THE_GROUND, checked_height, for_each, two_heights
from hexlos.lookup.sectors import Sector
from hexlos.matrix import Mask
from hexlos.terrain import Hexes, HexMap
from hexlos.terrain.given import as_array, as_set, refuse_masked

_MOST_FLOAT = sys.float_info.max


class Units(NamedTuple):
    """Arrays are (side, unit). Any field but `ids` may be one value for all, or None."""

    ids: Ints
    own: Any = 0
    """Their heights."""
    max_range: Any = None
    facing: Any = None
    arc: Any = None
    weights: Any = None
    there: Mask | None = None
    """False for one that is absent, whose other values are harmless."""

    @property
    def sector(self) -> Sector:
        return self.max_range, self.facing, self.arc

    @property
    def is_narrowed(self) -> bool:
        return self.max_range is not None or self.facing is not None

    def part(self, index: Any) -> "Units":
        return self._each_array(lambda values: values[index])

    def alone(self) -> "Units":
        """Each as a side of its own."""
        return self._each_array(lambda values: values.reshape(-1, 1))

    def batches(self, most: int) -> Iterator[tuple[slice, "Units"]]:
        """Up to `most` units at a time, with the sides that they are of."""
        sides, count = self.ids.shape
        if 0 < sides * count <= most:
            yield slice(None), self
            return
        sides_at_once = max(1, most // max(count, 1))
        for side in range(0, sides, sides_at_once):
            some = slice(side, side + sides_at_once)
            for unit in range(0, count, most):
                yield some, self.part((some, slice(unit, unit + most)))

    def _each_array(self, change: Callable[[Any], Any]) -> "Units":
        fields: list[Any] = [change(v) if type(v) is np.ndarray else v for v in self]
        return Units(*fields)


def checked_units(
    hexmap: HexMap,
    units: Hexes,
    heights: object,
    sector: Sector,
    axis: int | None = None,
    where: Any = None,
    weights: Any = None,
) -> tuple[Units, Any, tuple[int, ...]]:
    """The units; the heights of what they look at, by id; and the shape of their sides."""
    ids, there = _ids(hexmap, units, axis, where)
    if axis is not None:
        axis = whole(axis, "`axis`", -ids.ndim, ids.ndim - 1, QueryError) % ids.ndim
    sides = () if axis is None else ids.shape[:axis] + ids.shape[axis + 1 :]

    def each(given: Any, name: str) -> Any:
        """Broadcast against the units, and 0 for any that is absent."""
        if given is None or type(given) in (int, float):
            return given
        fits = type(given) is np.ndarray and given.shape == ids.shape
        values = given if fits else _broadcast(given, name, ids.shape, flat=axis is None)
        if values.size and values.dtype.kind not in ("biuf" if name == "`weights`" else "iuf"):
            raise wrong(name, given, "give a number, or one for each unit", QueryError)
        if not values.ndim:
            return values.item()
        return by_side(values if there is None else np.where(there, values, values.dtype.type(0)))

    def by_side(values: Any) -> Any:
        if axis is None:
            return values[None]
        if axis != ids.ndim - 1:
            values = np.moveaxis(values, axis, -1)
        return values.reshape(-1 if values.size else np.prod(sides, dtype=int), ids.shape[axis])

    max_range, facing, arc = sector
    if max_range is not None or facing is not None or arc is not None:
        sector = each(max_range, "`max_range`"), each(facing, "`facing`"), each(arc, "`arc`")
        _check_sector(*sector)
    if weights is not None:
        weights = each(np.asarray(weights) if np.isscalar(weights) else weights, "`weights`")
        _require_between(weights, "`weights`", -_MOST_FLOAT, _MOST_FLOAT, "a finite number")
    own, far = ON_THE_GROUND
    if heights is not ON_THE_GROUND:
        own, far = two_heights(heights)
        own = checked_height(each(own, "`heights`"))
        far = for_each(checked_height(far), len(hexmap.present), "ids")
    is_there = None if there is None else by_side(there)
    return Units(by_side(ids), own, *sector, weights, is_there), far, sides


def _check_sector(max_range: Any, facing: Any, arc: Any) -> None:
    """Each is None, a number, or an array of numbers."""
    if (facing is None) != (arc is None):
        raise QueryError("give `facing` and `arc` together: a direction, and the whole width")
    if max_range is not None and not (type(max_range) is int and 0 <= max_range <= MAX_NUMBER):
        for value in _extremes(max_range):
            whole(value, "`max_range`", 0, MAX_NUMBER, QueryError)
    if facing is not None:
        if type(facing) is not np.ndarray or facing.dtype.kind == "f":
            _require_between(facing, "`facing`", -_MOST_FLOAT, _MOST_FLOAT, "a number of degrees")
        _require_between(arc, "`arc`", 0, 360, "from 0 to 360 degrees")


def _ids(hexmap: HexMap, units: Hexes, axis: int | None, where: Any) -> tuple[Ints, Mask | None]:
    if axis is None and where is None:
        return hexmap.members(units), None
    if axis is None:
        given = as_set(units, hexmap.present, hexmap.shape)
        given = given.ravel() if given.ndim else hexmap.members(units)  # a zone has many
    else:
        given = as_array(units, hexmap.present, hexmap.shape, nested=True)
        if not given.ndim:
            raise QueryError("`axis` needs an array of units, not one hex or a zone")
    there = None
    if where is not None:
        there = _broadcast(where, "`where`", given.shape, flat=axis is None)
        if there.size and there.dtype != np.bool_:
            raise wrong("`where`", where, "give true or false for each unit", QueryError)
        there = there if there.ndim else np.full(given.shape, there)
        # A real hex stands in for each absent unit. Beside labels, an id must stay a number.
        given = given.astype(np.int64 if given.dtype.kind in "iu" else object, copy=False)
        given = np.where(there, given, hexmap.present.argmax())
    ids = hexmap.ids(given)
    if ids.shape != given.shape:
        raise QueryError("with `axis` or `where`, each unit is one hex: a zone cannot be one")
    return ids, there


def _broadcast(given: Any, name: str, shape: tuple[int, ...], flat: bool) -> NDArray[Any]:
    """In `shape`, unless it is a single value."""
    refuse_masked(given, name)
    try:
        values = np.asarray(given)
    except ValueError:
        raise wrong(name, given, "it is not a rectangular array", QueryError) from None
    if not values.ndim or values.shape == shape:
        return values
    try:
        return np.broadcast_to(values.ravel() if flat else values, shape)
    except ValueError:
        if flat:
            raise QueryError(f"{name} has {values.size:,} values, for {shape[0]:,} units") from None
        raise QueryError(f"{name} has shape {values.shape}, for units of shape {shape}") from None


def _extremes(values: Any) -> list[Any]:
    if type(values) is not np.ndarray:
        return [values]
    # These start sooner than `min` and `max`, and either finds a NaN.
    return [values.item(values.argmin()), values.item(values.argmax())] if values.size else []


def _require_between(values: Any, name: str, least: float, most: float, wanted: str) -> None:
    for value in _extremes(values):
        if not least <= value <= most:
            raise wrong(name, value, f"it must be {wanted}", QueryError)
