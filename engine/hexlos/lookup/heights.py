"""The unit heights of a query's two ends."""

from typing import Any, cast

import numpy as np

from hexlos.checks import whole, wrong
from hexlos.errors import QueryError
from hexlos.limits import MAX_ABOVE_GROUND, MAX_HEIGHT
from hexlos.rules import Rules
from hexlos.terrain.given import refuse_masked

Heights = tuple[Any, Any]
"""From and to. Once checked, each is an int or an array of int64."""
ON_THE_GROUND: Heights = (0, 0)


def checked_heights(heights: object) -> Heights:
    if heights is ON_THE_GROUND:
        return ON_THE_GROUND
    if not _is_pair(heights):
        raise wrong("`heights`", heights, "give one for each end, as in (10, 0)", QueryError)
    first, second = cast(Heights, heights)
    return checked_height(first), checked_height(second)


def single_heights(heights: object) -> tuple[int, int]:
    checked = checked_heights(heights)
    if type(checked[0]) is not int or type(checked[1]) is not int:
        raise wrong("`heights`", heights, "one line has one height at each end", QueryError)
    return checked


def are_stored(heights: Heights, rules: Rules) -> bool:
    """Whether the matrix holds the answers for all of these checked heights."""
    return heights is ON_THE_GROUND or all(
        end in rules.heights if type(end) is int else np.isin(end, rules.heights).all()
        for end in heights
    )


def too_high() -> QueryError:
    return QueryError(f"those heights put an end above the limit, {MAX_HEIGHT:,} levels")


def _is_pair(heights: object) -> bool:
    has_items = isinstance(heights, tuple | list) or np.ndim(heights) > 0  # type: ignore[arg-type]
    return has_items and len(heights) == 2  # type: ignore[arg-type]


def checked_height(given: Any) -> Any:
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
    return values.astype(np.int64)


def for_each(height: Any, count: int, what: str) -> Any:
    """A checked height, which is one for all, or flat with one for each of `count` things."""
    if type(height) is not int and height.size != count:
        raise QueryError(f"there are {height.size:,} heights for {count:,} {what}")
    return height if type(height) is int else height.ravel()


def pick(height: Any, which: Any) -> Any:
    """Some of a checked height, which may be one for all."""
    if type(height) is int:
        return height
    return height.item(which) if type(which) is int else height[which]
