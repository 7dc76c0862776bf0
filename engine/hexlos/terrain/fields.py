"""The fields of a hex. Code that checks, copies, compares or stores them all loops over FIELDS."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hexlos.errors import MapError
from hexlos.limits import MAX_ABOVE_GROUND, MAX_HEIGHT, MAX_POINTS


@dataclass(frozen=True)
class Field:
    """One value for each hex. `HexMap` has an array of this name, which is 0 at holes."""

    name: str
    dtype: type[np.generic]
    least: int
    most: int
    description: str
    rare: bool = False
    """Whether files leave it out where it is 0 in every hex."""

    @property
    def is_flag(self) -> bool:
        return self.dtype is np.bool_

    @property
    def dataset(self) -> str:
        """Its path in a built file."""
        return f"map/{self.name}"

    @property
    def stored_type(self) -> np.dtype[Any]:
        return np.dtype(np.uint8 if self.is_flag else self.dtype)

    def checked(self, values: NDArray[Any]) -> NDArray[Any]:
        """A read-only copy in this field's type. Raises MapError unless every value fits."""
        bad = values[values != np.floor(values)] if values.dtype.kind == "f" else ()
        extremes = (values.min().item(), values.max().item())
        for value in (*bad[:1], *(end for end in extremes if not self.least <= end <= self.most)):
            within = f"whole numbers, and the limit is {self.least:,} to {self.most:,}"
            wanted = "true or false, or 1 or 0" if self.is_flag else within
            raise MapError(f"{self.name} holds {value}; it must be {wanted}")
        return frozen(values.astype(self.dtype))


LEVEL = Field("level", np.int16, -MAX_HEIGHT, MAX_HEIGHT, "Each hex's level.")
OBSTACLE = Field(
    "obstacle", np.int16, 0, MAX_ABOVE_GROUND, "Each hex's obstacle height, in levels."
)
PRESENT = Field("present", np.bool_, 0, 1, "0 at holes.")
CREST = Field("crest", np.bool_, 0, 1, "1 where a hex has a crest.")
HINDRANCE = Field("hindrance", np.uint8, 0, MAX_POINTS, "Each hex's hindrance, in points.", True)
FIELDS = (LEVEL, OBSTACLE, CREST, PRESENT, HINDRANCE)
VALUE_FIELDS = tuple(field for field in FIELDS if field is not PRESENT)
"""Those that a hex has, once it is there."""
OPTIONAL_FIELDS = tuple(field for field in VALUE_FIELDS if field is not LEVEL)
"""Those that are 0 unless a hex's terrain, a CSV column or an edit says otherwise."""


def fields_in_use(hexmap: object) -> list[Field]:
    """FIELDS, without the rare ones that are 0 all over this map."""
    return [field for field in FIELDS if not field.rare or getattr(hexmap, field.name).any()]


def is_masked(values: object) -> bool:
    """As `np.ma.isMaskedArray`, which a lookup would take milliseconds to import."""
    return isinstance(values, np.ndarray) and hasattr(values, "mask")


def numeric(values: ArrayLike, name: str) -> NDArray[Any]:
    """An array of numbers, with 0 for any that are masked. Raises MapError for anything else."""
    try:
        array = np.asarray(np.ma.filled(values, 0) if is_masked(values) else values)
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


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array
