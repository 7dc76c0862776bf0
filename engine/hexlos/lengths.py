"""Quantities with a unit, such as "330ft", as people write and read them."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import pairwise
from numbers import Real

from hexlos.checks import wrong
from hexlos.errors import MapError

FOOT = 0.3048
USUAL_HEX_SIZE, USUAL_LEVEL_HEIGHT = "330ft", "20ft"

_UNITS = {
    "1": ("m", "metre", "metres", "meter", "meters"),
    "1000": ("km", "kilometre", "kilometres", "kilometer", "kilometers"),
    "0.01": ("cm",),
    "0.001": ("mm",),
    "0.3048": ("ft", "foot", "feet", "'"),
    "0.0254": ("in", "inch", "inches"),
    "0.9144": ("yd", "yds", "yard", "yards"),
    "1609.344": ("mi", "mile", "miles"),
}
_METRES_IN = {name: Decimal(metres) for metres, names in _UNITS.items() for name in names}
_LENGTH = re.compile(r"([-+]?(?:\d{1,30}\.?\d{0,30}|\.\d{1,30})(?:e[-+]?\d{1,3})?)\s*([a-z']*)")
_SHORTEST, _LONGEST = 1e-6, 1e7


def parse_length(length: object, name: str, *, signed: bool = False) -> float:
    """A length in metres, from text with a unit or from a number of metres.

    `name` is what messages call it. It must be above zero unless `signed`, and at most
    10,000 km. Raises MapError otherwise.
    """
    if isinstance(length, Real) and not isinstance(length, bool):
        metres = float(length) if -_LONGEST <= length <= _LONGEST else float("inf")  # type: ignore[operator]
    else:
        match = _LENGTH.fullmatch(length.strip().lower()) if isinstance(length, str) else None
        if match and signed and Decimal(match[1]) == 0:
            return 0.0
        if not match or match[2] not in _METRES_IN:
            raise wrong(name, length, "give a length with a unit, as in 330ft or 100m", MapError)
        # In decimal, so that 330ft and 110yd are the very same float.
        metres = float(Decimal(match[1]) * _METRES_IN[match[2]])
    shortest = -_LONGEST if signed else _SHORTEST
    if not shortest <= metres <= _LONGEST:
        raise wrong(name, length, f"it must be from {shortest:g} m to {_LONGEST:g} m", MapError)
    return metres


def parse_contours(given: object, name: str) -> tuple[float, ...]:
    """Rising heights in metres, from a list of lengths or from text such as "0m,10m,25m"."""
    if isinstance(given, str):
        # A space parts two heights, but not a number from its unit.
        given = [item for item in re.split(r'[,;|"]|\s(?=[-+.0-9])', given) if item.strip()]
    items = list(given) if isinstance(given, Iterable) else [given]
    heights = tuple(parse_length(item, f"one of `{name}`", signed=True) for item in items)
    if not 0 < len(heights) <= 1000 or any(low >= high for low, high in pairwise(heights)):
        raise wrong(name, items, "give up to 1,000 rising heights, as in 0m,10m,25m", MapError)
    return heights


def format_lengths(lengths: Sequence[float]) -> list[str]:
    """As `format_length`, with 0 in the unit of the others."""
    in_feet = any(format_length(metres).endswith("ft") for metres in lengths)
    return [format_length(metres) if metres else "0ft" if in_feet else "0m" for metres in lengths]


def contour_names(contours: Sequence[float]) -> list[str]:
    """By level, for a legend: where each starts, as in "<0m", "0m", "10m"."""
    names = format_lengths(contours)
    return [f"<{name}" for name in names[:1]] + names


def format_length(metres: float) -> str:
    """Text that parses back to the same length: feet where that is the rounder number."""
    in_feet, in_metres = f"{metres / FOOT:.6g}ft", f"{metres!r}".removesuffix(".0") + "m"
    exact = float(Decimal(in_feet.removesuffix("ft")) * _METRES_IN["ft"]) == metres
    return in_feet if exact and len(in_feet) <= len(in_metres) else in_metres


def format_bytes(count: float) -> str:
    for unit, size in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if count >= size:
            return f"{count / size:.1f} {unit}"
    return f"{count:.0f} bytes"
