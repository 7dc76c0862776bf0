"""Checks that turn a caller's arrays into the ones that a HexMap holds."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hexlos.errors import MapError
from hexlos.limits import MAX_HEIGHT


def numeric(values: ArrayLike, name: str) -> NDArray[Any]:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise MapError(f"{name} is not a rectangular array") from error
    if array.dtype.kind not in "biuf":
        raise MapError(f"{name} must hold numbers, not {array.dtype}")
    return array


def by_id(values: ArrayLike, name: str, shape: tuple[int, int]) -> NDArray[Any]:
    """A flat view of an array that has the map's shape, or is flat already."""
    array = numeric(values, name)
    if array.shape not in (shape, (shape[0] * shape[1],)):
        raise MapError(f"{name} has shape {array.shape}, but the map has shape {shape}")
    return array.reshape(-1)


def flags(values: NDArray[Any], name: str) -> NDArray[np.bool_]:
    if values.dtype != np.bool_:
        bad = values[(values != 0) & (values != 1)]
        if bad.size:
            raise MapError(f"{name} holds {bad[0]}; it must be true or false, or 1 or 0")
    return _frozen(values.astype(np.bool_))


def levels(values: NDArray[Any], name: str, least: int, most: int) -> NDArray[np.int16]:
    if values.dtype.kind == "f":
        bad = values[values != np.floor(values)]
        if bad.size:
            raise MapError(f"{name} holds {bad[0]}; heights are whole numbers of levels")
    for extreme in (values.min().item(), values.max().item()):
        if not least <= extreme <= most:
            raise MapError(f"{name} holds {extreme}; the limit is {least:,} to {most:,} levels")
    return _frozen(values.astype(np.int16))


def require_height(highest: int, what: str) -> None:
    if highest > MAX_HEIGHT:
        raise MapError(f"{what} is at {highest:,} levels; the limit is {MAX_HEIGHT:,}")


def _frozen(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array
