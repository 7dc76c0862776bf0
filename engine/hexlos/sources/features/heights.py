"""The height and hindrance that a feature's own properties give it."""

import math
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from hexlos.checks import nearest, shown
from hexlos.errors import MapError
from hexlos.lengths import FOOT, parse_length
from hexlos.sources import values
from hexlos.sources.remarks import Remarks
from hexlos.terrain.fields import OBSTACLE, Field

STOREY = 3.0
_METRES_IN = {
    "height": 1.0,
    "height_m": 1.0,
    "height_ft": FOOT,
    "building:height": 1.0,
    "building:levels": STOREY,
    "building_levels": STOREY,
}
"""By property, in the order in which they count: the metres that a bare 1 stands for."""
_OURS = ("obstacle", "hindrance", "height")
_HIDES_A_PERSON = 1.5
"""What is this many metres high has at least one level, however tall a level is."""
_NUMBER = r"\d{1,9}(?:\.\d*)?"
_FEET_AND_INCHES = re.compile(rf"({_NUMBER})\s*'\s*({_NUMBER})\s*(?:\"|'')?")
_BLANK = ("", "none", "null", "nan", "n/a", "<na>")


def is_blank(value: object) -> bool:
    """As GIS programs and data frames write an empty cell."""
    return value is None or isinstance(value, dict | list) or str(value).strip().lower() in _BLANK


def own_field(properties: Mapping[str, Any], field: Field, remarks: Remarks) -> int | None:
    """`obstacle` in levels, or `hindrance` in points."""
    value = properties.get(field.name)
    if is_blank(value):
        return None
    if not re.search(r"\d", str(value)):  # OpenStreetMap has obstacle=vegetation
        remarks.doubts.append(f"{field.name} is ignored where it is not a number")
        return None
    return values.of_field(field, value, field.name)


def own_height(properties: Mapping[str, Any], level: float, remarks: Remarks) -> int | None:
    """From a length or a count of storeys, to the nearest of levels that are `level` metres."""
    for key, unit in _METRES_IN.items():
        if is_blank(value := properties.get(key)):
            continue
        metres = _metres(str(value), unit)
        if metres is None:
            remarks.doubts.append(f"{key} is ignored where it is not a height")
        elif metres > 0:  # data sets write 0 or -1 for a height that is not known
            levels = max(math.floor(metres / level + 0.5), int(metres >= _HIDES_A_PERSON))
            return values.of_field(OBSTACLE, levels, f"{key} {shown(value)}, in levels,")
    return None


def refuse_misspelt(properties: Mapping[str, Any]) -> None:
    for key, value in properties.items():
        meant = _meant(key)
        if meant and meant not in properties and re.match(_NUMBER, str(value)):
            raise MapError(
                f"the property {shown(key)} is not read; if it is {meant}, spell it so, "
                "and if not, give it another name"
            )


@lru_cache(maxsize=1024)
def _meant(key: str) -> str | None:
    """Which of our properties this is a slip for. "weight" and "height_source" are not slips."""
    ours = [name for name in _OURS if name[0] == key[:1] and name != key]
    return nearest(key, ours, 0.8) if key.isalpha() else None


def _metres(text: str, unit: float) -> float | None:
    """As mappers type it: 12, 12,5 m, 40', 7'4", or the greatest of 12;15 and of 2-3."""
    text = re.sub(r"(?<=\d),(?=\d\d?\b)", ".", text.strip(" ~"))
    if both := _FEET_AND_INCHES.fullmatch(text):
        return (float(both[1]) + float(both[2]) / 12) * FOOT
    try:
        return max(
            float(part) * unit
            if re.fullmatch(f"-?{_NUMBER}", part)
            else parse_length(part, "a height", signed=True)
            for part in re.split(r"\s*;\s*|(?<=\d)\s*-\s*", text)
        )
    except MapError:
        return None
