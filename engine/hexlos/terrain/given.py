"""The forms in which a caller gives many hexes. One that is not meant is never read as ids."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hexlos.errors import QueryError, UnknownHex
from hexlos.terrain.fields import is_masked

_ID_TYPES = {int, np.int64, np.int32}
_FLAG_TYPES = {bool, np.bool_}
_FEW_IDS = 16
"""On a map this small, real ids may well look like a mask."""
_BY_NUMBERS = "turn each into an id with `hexmap.id(col=, row=)`, or give ids as a NumPy array"


def as_array(hexes: object, present: NDArray[np.bool_], shape: tuple[int, int]) -> NDArray[Any]:
    """Unchecked ids, or objects that should be labels or ids. A mask gives its hexes' ids."""
    given = hexes if type(hexes) is np.ndarray else _converted(hexes)
    covers_map = given.size == present.size and given.shape in (shape, present.shape)
    if given.dtype == np.bool_ and given.ndim:
        if not covers_map:
            raise UnknownHex(
                f"a mask of hexes must have the map's shape, {shape}, or one item for each of its "
                f"{present.size:,} ids; this has shape {given.shape}"
            )
        return np.flatnonzero(given.ravel() & present)
    if covers_map and given.size > 2 and given.dtype.itemsize == 1 and _are_flags(given):
        raise _not_ids(given)
    return given


def refuse_mask_of_numbers(
    ids: NDArray[Any], present: NDArray[np.bool_], partners: NDArray[Any] | None = None
) -> None:
    """A 0 or a 1 for every id is a mask, unless each of them has a partner of its own.

    So `np.full(size, 0)` may still be paired with every id.
    """
    if ids.size != present.size or ids.size <= _FEW_IDS or not _are_flags(ids):
        return
    if partners is None or np.broadcast_shapes(ids.shape, partners.shape) != partners.shape:
        raise _not_ids(ids)
    if _are_flags(partners) and np.ptp(ids) and np.ptp(partners):  # two masks
        raise _not_ids(ids)


def refuse_masked(values: object, name: str) -> None:
    """NumPy would hand over whatever lies under the mask."""
    if is_masked(values) and np.ma.is_masked(values):
        raise QueryError(f"some values of {name} are masked out: fill them in with `.filled(...)`")


def _are_flags(given: NDArray[Any]) -> bool:
    return bool(np.isin(given, (0, 1, 255)).all())


def _not_ids(given: NDArray[Any]) -> QueryError:
    return QueryError(
        f"this {given.dtype} array looks like a mask, not like ids: give it as `mask != 0`"
    )


def _converted(hexes: Any) -> NDArray[Any]:
    if is_masked(hexes) and np.ma.is_masked(hexes):
        raise QueryError("some of these ids are masked out: give `ids.compressed()`")
    if hasattr(hexes, "columns"):  # a data frame, which would iterate over its columns' names
        table = np.asarray(hexes)
        if table.shape[1:] != (1,):
            raise QueryError(f"this table has {table.shape[-1]} columns: give the one of hexes")
        return table[:, 0]
    is_array = hasattr(hexes, "__array__") or isinstance(hexes, bytearray | memoryview)
    if is_array or isinstance(hexes, str | bytes) or not isinstance(hexes, Iterable):
        return np.asarray(hexes)
    items = list(hexes)
    types = set(map(type, items))
    if types <= _ID_TYPES or types <= _FLAG_TYPES:
        given = np.array(items, None if items else np.int64)
        return given if given.dtype.kind in "iub" else np.array(items, object)  # ids past 2**63
    as_from_nonzero = type(hexes) is tuple and types == {np.ndarray}
    if as_from_nonzero and len(items) == 2:
        raise QueryError("these look like rows and columns from `nonzero`: give the mask itself")
    if as_from_nonzero and len(items) == 1:
        return np.array(items)
    if any(_is_two_numbers(item) for item in items):
        raise QueryError(f"these look like (col, row) pairs: {_BY_NUMBERS}")
    # Among labels, NumPy would turn ids into strings; among ids, True into 1.
    try:
        return np.array(items, object)
    except ValueError:
        raise QueryError("these hexes are nested unevenly: give one flat list") from None


def _is_two_numbers(item: Any) -> bool:
    is_sequence = isinstance(item, tuple | list) or getattr(item, "shape", None) == (2,)
    return is_sequence and len(item) == 2 and not any(isinstance(part, str) for part in item)
