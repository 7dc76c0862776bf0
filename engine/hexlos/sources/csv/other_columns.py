"""The columns of a list that are not read, and whether they should have been."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import sqrt

import numpy as np

from hexlos.checks import nearest, shown
from hexlos.errors import MapError
from hexlos.sources.csv.cells import Column
from hexlos.sources.csv.header import GIS_EXTENT, OPTIONAL_ROLES, ListHeader
from hexlos.sources.csv.numbers import floats
from hexlos.sources.options import MapOptions
from hexlos.sources.remarks import Remarks
from hexlos.terrain.known import is_plain

Samples = Mapping[int, Sequence[str]]
"""By a column's index: its first different texts, in order."""

_NOTES = re.compile(
    r"(.*_)?(notes?|comments?|remarks?|description|name|title|cost)|(?!terrain).*_id"
)
_OTHER_NAMES = {
    "terrain": r"(land_?)?(cover|use)|biome|vegetation",
    "walls": r"walls?|hex_?sides?|walls?_[nsew]{1,2}",
    "obstacle": r"(trees?|canopy|buildings?|cover|vegetation)_height",
}
_SIDE = r"(?:[NS][EW]?|[EW])"
_WALL = re.compile(rf"\b{_SIDE}\s*(=|:\s*\d)", re.IGNORECASE)
_SIDES_ALONE = re.compile(rf"{_SIDE}([\s,;+|/]+{_SIDE})*", re.IGNORECASE)
_POINTS = re.compile(r"[-+]?\d+([.,]0*)?")
_SOME = re.compile(r"[0.,]*[1-9][\d.,]*|true|yes|[xy]", re.IGNORECASE)
_WRITE_WALLS = "with sides and heights, as in NE=1 SW=2"
_FORMS = {"walls": f", {_WRITE_WALLS}", "terrain": ", with names such as woods"}


def holds_notes(role: str, title: str, texts: Sequence[str], remarks: Remarks) -> bool:
    """Whether a column called walls or hindrance has words of its own, and none of our values.

    A single value keeps the column, so that a slip among values is still an error.
    """
    said = [text for text in texts if text.strip("0.,") and text != title]
    if not said or any(map(_WALL.search if role == "walls" else _POINTS.fullmatch, said)):
        return False
    if role == "walls" and (sides := next(filter(_SIDES_ALONE.fullmatch, said), None)):
        raise MapError(
            f"the column {shown(title)} has sides with no heights, such as {shown(sides)}; "
            f"write it {_WRITE_WALLS}, or to leave it out, call it notes"
        )
    wanted = _WRITE_WALLS if role == "walls" else "with whole numbers of points"
    remarks.doubts.append(
        f"the column {shown(title)} is ignored: it holds such things as {shown(said[0])}; "
        f"to be read, it is written {wanted}"
    )
    return True


def refuse_misnamed(
    header: ListHeader, samples: Samples, options: MapOptions, remarks: Remarks
) -> None:
    """Raises MapError for columns that hold what stands in a hex, under names that are not ours."""
    misnamed = []
    for index, texts in samples.items():
        title, name = shown(header.titles[index]), header.names[index]
        if _NOTES.fullmatch(name):
            continue
        like = _role_by_name(name)
        role = _role_by_values(name, like, [text for text in texts if text.strip("0.,")], options)
        given = {role, "obstacle"} if role == "terrain" else {role}
        if role and given.isdisjoint(header.columns):
            needs_form = role == "walls" or options.names_terrain(name)
            misnamed.append(f"{title} {role}" + _FORMS.get(role, "") * needs_form)
        elif role:
            remarks.notes.append(f"the column {title} is not read, though it looks like {role}")
        elif like and like not in header.columns:
            remarks.notes.append(f"the column {title} is not read; did you mean {like}?")
    if misnamed:
        raise MapError(
            f"line {header.line}: a column is read only under its right name; call "
            f"{', and '.join(misnamed[:4])}. To leave one out, call it notes"
        )


def with_gis_scale(
    header: ListHeader, samples: Samples, options: MapOptions, remarks: Remarks
) -> MapOptions:
    """QGIS gives each hex's extent, and its shorter side is the distance between centres."""
    first = {header.names[index]: texts[0] for index, texts in samples.items()}
    edges = [first.get(edge, "") for edge in GIS_EXTENT]
    cells, marks = np.arange(4, dtype=np.int32), (header.separator, options.decimal)
    try:
        left, top, right, bottom = floats(Column("", edges, cells, cells, *marks))
    except MapError:
        return options
    across, along = sorted((abs(right - left), abs(top - bottom)))
    in_degrees = max(map(abs, (left, top))) <= 360 and across < 1
    if options.hex_size or in_degrees or not abs(along - across * 2 / sqrt(3)) < along / 100:
        return options
    size = float(f"{across:.5g}")
    remarks.notes.append(f"hex size {size:g}m from the hexes' extents, read as metres (`hex_size`)")
    return replace(options, hex_size=size)


def _role_by_name(name: str) -> str | None:
    for role in OPTIONAL_ROLES:
        if role in name or re.fullmatch(_OTHER_NAMES.get(role, role), name):
            return role
    return nearest(name, OPTIONAL_ROLES, 0.8)


def _role_by_values(
    name: str, like: str | None, said: list[str], options: MapOptions
) -> str | None:
    """What the texts are, if reading them would change sight. Numbers need a name `like` ours."""
    names = [text for text in said if len(text) < 80 and options.names_terrain(text)]
    mostly = like == "terrain" or (2 * len(names) >= len(said) and any(map(is_plain, names)))
    if mostly and any(map(options.stands_up, names)):
        return "terrain"
    if not like and is_plain(name) and options.names_terrain(name):  # as woods, with ticks under it
        if not options.stands_up(name):
            return None
        if said and all(map(_SOME.fullmatch, said)):
            return "terrain"
    if said and all(map(_WALL.match, said)):
        return "walls"
    if like == "walls" and any(map(_SIDES_ALONE.fullmatch, said)):
        return "walls"
    return like if like != "terrain" and said and all(map(_SOME.fullmatch, said)) else None
