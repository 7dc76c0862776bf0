"""The unit heights of a query's two ends."""

from typing import Any

import numpy as np

from hexlos.checks import whole, wrong
from hexlos.errors import QueryError
from hexlos.limits import MAX_ABOVE_GROUND, MAX_HEIGHT
from hexlos.terrain.given import refuse_masked

Heights = tuple[Any, Any]
"""From and to. Once checked, each is an int or an array of int64."""
ON_THE_GROUND: Heights = (0, 0)


def two_heights(heights: Any) -> Heights:
    """From and to, not yet checked."""
    if not (isinstance(heights, tuple | list) or np.ndim(heights)) or len(heights) != 2:
        raise wrong("`heights`", heights, "give one for each end, as in (10, 0)", QueryError)
    first, second = heights
    return first, second


def checked_heights(heights: object) -> Heights:
    if heights is ON_THE_GROUND:
        return ON_THE_GROUND
    first, second = two_heights(heights)
    return checked_height(first), checked_height(second)


def single_heights(heights: object) -> tuple[int, int]:
    checked = checked_heights(heights)
    if type(checked[0]) is not int or type(checked[1]) is not int:
        raise wrong("`heights`", heights, "one line has one height at each end", QueryError)
    return checked


def too_high() -> QueryError:
    return QueryError(f"those heights put an end above the limit, {MAX_HEIGHT:,} levels")


def checked_height(given: Any) -> Any:
    if type(given) is int and 0 <= given <= MAX_ABOVE_GROUND:
        return given
    refuse_masked(given, "heights")
    try:
        values = np.asarray(given if type(given) is not int else None)
    except ValueError:
        raise wrong("a unit height", given, "it is not a rectangular array", QueryError) from None
    if not values.ndim:
        return whole(
            given[()] if isinstance(given, np.ndarray) else given,
            "a unit height",
            0,
            MAX_ABOVE_GROUND,
            QueryError,
        )
    is_whole = values.dtype.kind in "iu"
    for value in (values.min(), values.max()) if is_whole and values.size else values.flat:
        checked_height(value.item() if isinstance(value, np.generic) else value)
    return values.astype(np.int64, copy=False)


def for_each(height: Any, count: int, what: str) -> Any:
    """A checked height, which is one for all, or flat with one for each of `count` things."""
    if type(height) is not int and height.size != count:
        raise QueryError(f"there are {height.size:,} heights for {count:,} {what}")
    return height if type(height) is int else height.ravel()


def pick(values: Any, which: Any) -> Any:
    """Some of an array, such as of checked heights, or else the one value for all."""
    return values[which] if isinstance(values, np.ndarray) else values
