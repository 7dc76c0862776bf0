"""Checks on single option values, which come as text or as Python and TOML values."""

import math
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from hexlos import checks
from hexlos.checks import shown, unknown
from hexlos.errors import MapError
from hexlos.lengths import parse_length
from hexlos.limits import MAX_NAME_LENGTH, MAX_NUMBER
from hexlos.terrain.fields import HINDRANCE, OBSTACLE, Field
from hexlos.terrain.names import CREST, TerrainNames, split_names

LOWEST = "lowest"
"""In place of a base height: that of the lowest hex."""
WHOLE = re.compile(r"([-+]?[0-9]{1,18})(?![.,]000$)(?:[.,]0*)?")  # 1,000 may be a thousand
_TRAITS = {"height": OBSTACLE, "hindrance": HINDRANCE}

Traits = Mapping[tuple[str, str], int]
"""Heights and points, as in `{("woods", "height"): 2, ("woods", "hindrance"): 1}`."""


class Anchor(NamedTuple):
    label: str
    x: float
    y: float


class Height(NamedTuple):
    """Metres if it was given with a unit; otherwise a number of the raster's height unit."""

    value: float
    has_unit: bool


wrong = partial(checks.wrong, error=MapError)
switch = partial(checks.switch, error=MapError)


def text(value: object, name: str) -> str:
    given = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(given, str) or not given.strip() or "\0" in given:
        raise wrong(name, value, "it must be text, in quotes")
    return given.strip()


def choice(value: object, name: str, choices: tuple[str, ...]) -> str:
    word = re.sub(r"[_ ]", "-", value.strip().lower()) if isinstance(value, str) else ""
    word = word.replace("center", "centre")
    if word not in choices:  # no guess: "even" is as near to even-q as to even-r
        raise wrong(name, value, f"use one of {', '.join(choices)}")
    return word


def whole(value: object, name: str, least: int, most: int) -> int:
    """As `checks.whole`, but "3", "3.0" and 3.0 count as 3."""
    if isinstance(value, str) and (match := WHOLE.fullmatch(value.strip())):
        value = int(match[1])
    elif isinstance(value, float) and value.is_integer():
        value = int(value)
    return checks.whole(value, name, least, most, MapError)


number = partial(whole, least=-MAX_NUMBER, most=MAX_NUMBER)
"""A column, a row or a cover class."""


def of_field(field: Field, value: object, name: str) -> int:
    """One hex's level, obstacle or the like."""
    return switch(value, name) if field.is_flag else whole(value, name, field.least, field.most)


def size(value: object, name: str) -> tuple[int, int]:
    match = isinstance(value, str) and re.fullmatch(
        r"0*([1-9][0-9]{0,11}) *[x×] *0*([1-9][0-9]{0,11})", value.strip().lower()
    )
    if not match:
        raise wrong(name, value, 'give columns by rows, as in "62x34"')
    return int(match[1]), int(match[2])


def bounds(value: object, name: str) -> tuple[float, ...]:
    edges = tuple(_finite(edge, name) for edge in _items(value, name, 4, "W S E N"))
    across_180 = 180 <= edges[0] - edges[2] < 360 and -180 <= edges[2] < edges[0] <= 360
    if (edges[0] >= edges[2] and not across_180) or edges[1] >= edges[3]:
        raise wrong(name, value, "give W S E N, with west below east and south below north")
    return edges


def anchors(value: object, name: str) -> tuple[Anchor, ...]:
    """One (label, x, y), or a list of one or two."""
    several = isinstance(value, list | tuple) and all(isinstance(v, list | tuple) for v in value)
    given: Any = value if several else [value]
    if not 1 <= len(given) <= 2:
        raise MapError(f"{name} is given {len(given)} times; one or two fix the grid")
    return tuple(
        Anchor(text(label, f"{name}'s label"), _finite(x, name), _finite(y, name))
        for label, x, y in (_items(anchor, name, 3, "LABEL X Y") for anchor in given)
    )


def nodata(value: Any, name: str) -> float | str:
    if isinstance(value, str) and value.strip().lower() == "none":
        return "none"
    if not isinstance(value, bool):
        with suppress(TypeError, ValueError, OverflowError):
            return float(value)
    raise wrong(name, value, "give the number that marks missing cells, or none")


def refraction(value: object, name: str) -> float:
    """A number, or text such as "0.13" or "1/7"."""
    top, slash, bottom = value.partition("/") if isinstance(value, str) else (value, "", "")
    divisor = _finite(bottom, name) if slash else 1.0
    if not divisor or not -1 <= (share := _finite(top, name) / divisor) <= 1:
        raise wrong(name, value, "give a number from -1 to 1, such as 0.13, or 0 for none")
    return share


def crs(value: Any, name: str) -> str:
    if isinstance(value, Integral):
        return f"EPSG:{whole(value, name, 1, MAX_NUMBER)}"
    return text(value.to_wkt() if hasattr(value, "to_wkt") else value, name)


def base_height(value: object, name: str) -> float | str:
    if isinstance(value, str) and value.strip().lower() == LOWEST:
        return LOWEST
    return parse_length(value, name, signed=True)


def height_range(value: object, name: str) -> tuple[Height, ...]:
    return tuple(
        Height(parse_length(end, name, signed=True), True)
        if isinstance(end, str) and end.strip()[-1:].isalpha()
        else Height(_finite(end, name), False)
        for end in _items(value, name, 2, "LOW HIGH")
    )


def band(value: object, name: str) -> int | str:
    if isinstance(value, str) and not value.strip().isdigit():
        return text(value, name)
    return whole(value, name, 1, 65535)


def terrain_traits(value: object, name: str) -> Traits:
    """From entries such as `"woods": 2`, `"woods.hindrance": 1` and `"woods": {"height": 2}`."""
    traits = {}
    for key, entry in _table(value, name, '{"woods": 2}').items():
        given = text(key, "a terrain name")
        if not isinstance(entry, Mapping):
            stem, dot, last = given.rpartition(".")
            dotted = dot and last.strip().lower() in _TRAITS
            given, entry = (stem, {last: entry}) if dotted else (given, {"height": entry})
        names = split_names(given)
        if len(names) != 1 or names == [CREST] or len(names[0]) > MAX_NAME_LENGTH:
            raise MapError(
                f"terrain {shown(given)} cannot have a height; give one short name, and not crest"
            )
        for typed, amount in entry.items():
            trait = str(typed).strip().lower()
            if trait not in _TRAITS:
                raise unknown("key", str(typed), _TRAITS, MapError)
            what = f"the {trait} of {shown(given)}"
            traits[names[0], trait] = of_field(_TRAITS[trait], amount, what)
    return traits


def traits_of(terrain: TerrainNames) -> Traits:
    tables = {"height": terrain.heights, "hindrance": terrain.points}
    return {(name, trait): table[name] for trait, table in tables.items() for name in table}


def cover_classes(value: object, name: str) -> dict[int, str]:
    return {
        number(code, "a cover class"): text(names, f"cover class {shown(code)}")
        for code, names in _table(value, name, '{41: "woods"}').items()
    }


def tiles(value: object, name: str) -> dict[str, str]:
    return {
        text(tile, "a tile's name").casefold(): text(
            str(meaning) if type(meaning) is int else meaning, f"tile {shown(tile)}"
        )
        for tile, meaning in _table(value, name, '{"trees": "woods"}').items()
    }


def _table(value: object, name: str, example: str) -> Mapping[object, object]:
    if not isinstance(value, Mapping):
        raise wrong(name, value, f"give a table, such as {example}")
    return value


def _items(value: object, name: str, count: int, form: str) -> list[object]:
    items = value.tolist() if isinstance(value, np.ndarray) else value
    if not isinstance(items, list | tuple) or len(items) != count:
        raise wrong(name, value, f"give {count} values: {form}")
    return list(items)


def _finite(value: Any, name: str) -> float:
    with suppress(TypeError, ValueError, OverflowError):
        if not isinstance(value, bool) and math.fabs(float(value)) < 1e15:
            return float(value)
    raise MapError(f"{name} holds {shown(value)}, where a number belongs")
