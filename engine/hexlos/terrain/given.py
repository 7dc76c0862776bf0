"""The forms in which a caller gives many hexes.

Lists, sets, arrays of ids and bool masks are hexes. A tuple of numbers never is: it may be a
column and a row. Where a set of hexes goes, ids must also be flat, and not a value for each id.
"""

from collections.abc import Iterable
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hexlos.errors import QueryError
from hexlos.terrain.fields import is_masked

_ID_TYPES = {int, np.int64, np.int32}
_FLAG_TYPES = {bool, np.bool_}
_SHORT_LIST = 16
"""A list of units may well be this long, and so as long as a toy map, by chance."""
_BY_NUMBERS = "for a column and a row, use `hexmap.id(col=, row=)`"
_AS_A_MASK = "give a bool mask, as in `values != 0`"


def as_array(
    hexes: object, present: NDArray[np.bool_], shape: tuple[int, int], *, nested: bool = False
) -> NDArray[Any]:
    """Unchecked ids, or objects that should be labels or ids. A mask gives its hexes' ids.

    `nested` says that the caller asked for several axes, so that no list is a column and a row.
    """
    given = hexes if type(hexes) is np.ndarray else _converted(hexes, nested)
    if given.dtype != np.bool_ or not given.ndim:
        return given
    if nested:
        raise QueryError("with `axis`, give the units' ids or labels, and not a mask")
    if given.shape not in (shape, present.shape):
        raise QueryError(
            f"a mask of hexes must have the map's shape, {shape}, or one item for each of its "
            f"{present.size:,} ids; this has shape {given.shape}"
        )
    return np.flatnonzero(given.ravel() & present)


def as_set(hexes: object, present: NDArray[np.bool_], shape: tuple[int, int]) -> NDArray[Any]:
    """`as_array`, where a set of hexes goes."""
    given = as_array(hexes, present, shape)
    if given.ndim > 1 and given.dtype.kind in "iu":
        raise QueryError(
            f"these numbers have shape {given.shape}, where a flat set of hexes goes. For rows and "
            "columns, give the bool mask that they came from; for ids, use `.ravel()` or `axis`"
        )
    is_by_id = given.size == present.size and given.dtype.kind in "iu"
    is_short = isinstance(hexes, list) and given.size <= _SHORT_LIST
    if is_by_id and not is_short and len(np.unique(given)) < given.size:
        raise QueryError(f"these are a value for each id, with repeats, and not ids: {_AS_A_MASK}")
    return given


def refuse_mask_of_numbers(ids: NDArray[Any], present: NDArray[np.bool_]) -> None:
    """For one end of many lines, where ids may repeat: a 0 or a 1 for every id is still a mask."""
    if ids.size == present.size > 2 and np.unique(ids).tolist() in ([0, 1], [0, 255]):
        raise QueryError(f"these {ids.dtype} values look like a mask, and not ids: {_AS_A_MASK}")


def refuse_masked(values: object, name: str) -> None:
    """NumPy would hand over whatever lies under the mask."""
    if is_masked(values) and np.ma.is_masked(values):
        raise QueryError(f"some values of {name} are masked out: fill them in with `.filled(...)`")


def _converted(hexes: Any, nested: bool) -> NDArray[Any]:
    if is_masked(hexes) and np.ma.is_masked(hexes):
        raise QueryError("some of these ids are masked out: give `ids.compressed()`")
    if hasattr(hexes, "columns") and not nested:  # a data frame
        table = np.asarray(hexes)
        if table.shape[1:] != (1,):
            raise QueryError(f"this table has {table.shape[-1]} columns: give the one of hexes")
        return table[:, 0]
    is_array = hasattr(hexes, "__array__") or isinstance(hexes, bytearray | memoryview)
    if is_array or isinstance(hexes, str | bytes) or not isinstance(hexes, Iterable):
        return np.asarray(hexes)
    items = list(hexes)
    types = set(map(type, items))
    if isinstance(hexes, tuple):
        _refuse_numbers(hexes)
        if types == {np.ndarray} and not nested:  # as `nonzero` gives
            if len(items) > 1:
                raise QueryError("these look like rows and columns from `nonzero`: give the mask")
            return items[0]  # type: ignore[no-any-return]
    if types <= _ID_TYPES or types <= _FLAG_TYPES:
        given = np.array(items, None if items else np.int64)
        return given if given.dtype.kind in "iub" else np.array(items, object)  # ids past 2**63
    for item in items:
        if isinstance(item, tuple):
            _refuse_numbers(item)
    # Among labels, NumPy would turn ids into strings; among ids, True into 1.
    try:
        given = np.array(items, object)
    except ValueError:
        raise QueryError("these hexes are nested unevenly: give one flat list") from None
    if given.ndim > 1 and any(isinstance(item, Number) for item in given.flat):
        if given.shape[-1] == 2 and not nested:
            raise QueryError(f"these look like (col, row) pairs: {_BY_NUMBERS}")
        if set(map(type, given.flat)) <= _ID_TYPES and (ids := np.array(items)).dtype.kind == "i":
            return ids
    return given


def _refuse_numbers(items: tuple[Any, ...]) -> None:
    if any(isinstance(item, Number) for item in items):
        raise QueryError(f"a tuple of numbers may be (col, row): give ids as a list; {_BY_NUMBERS}")
