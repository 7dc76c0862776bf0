"""The options for loading a map. Flags, keywords, scenarios and option lines all end up here."""

import dataclasses
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from hexlos.checks import unknown
from hexlos.errors import MapError
from hexlos.grid import LAYOUTS, Grid
from hexlos.lengths import FOOT, parse_length
from hexlos.limits import MAX_NUMBER
from hexlos.rules import Rules
from hexlos.sources import values

CHOICES = {
    "layout": LAYOUTS,
    "rows_from": ("top", "bottom"),
    "position": ("label", "col-row", "axial", "id"),
    "letters": ("doubled", "spreadsheet"),
    "decimal": ("point", "comma"),
    "sample": ("max", "mean", "centre"),
    "z_unit": ("m", "ft"),
}
CSV_ONLY = ("position", "decimal", "encoding")
RASTER_ONLY = (
    *("sample", "bounds", "anchor", "fill_voids", "z_unit", "nodata", "crs"),
    *("cell_size", "z_range", "band", "cover", "cover_classes"),
)
RULE_KEYS = tuple(field.name for field in dataclasses.fields(Rules))


@dataclass(frozen=True)
class MapOptions:
    """Checked options, with lengths in metres. None is "not given"."""

    layout: str | None = None
    rows_from: str | None = None
    first_col: int | None = None
    first_row: int | None = None
    size: tuple[int, int] | None = None
    """(columns, rows), as the flag is typed."""
    hex_size: float | None = None
    level_height: float | None = None
    base_height: float | None = None
    terrain: dict[str, int] | None = None
    letters: str | None = None
    position: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sample: str | None = None
    bounds: tuple[float, float, float, float] | None = None
    anchor: tuple[values.Anchor, ...] | None = None
    fill_voids: bool | None = None
    z_unit: str | None = None
    nodata: float | str | None = None
    crs: str | None = None
    cell_size: float | None = None
    z_range: tuple[values.Height, values.Height] | None = None
    band: int | str | None = None
    cover: str | None = None
    cover_classes: dict[int, str] | None = None
    allow_remote: bool | None = None

    @classmethod
    def checked(cls, given: Mapping[str, object]) -> "MapOptions":
        for name in given:
            if name not in _CHECKS:
                raise unknown("map option", name, OPTION_NAMES, MapError)
        return cls(**{k: _CHECKS[k](v, k) for k, v in given.items() if v is not None})

    def over(self, weaker: "MapOptions") -> "MapOptions":
        """These options, with `weaker` ones where these are not given. Tables merge by key."""
        merged = dict(vars(weaker))
        for name, value in vars(self).items():
            if isinstance(value, dict):
                merged[name] = (merged[name] or {}) | value
            elif value is not None:
                merged[name] = value
        return MapOptions(**merged)

    def refuse(self, names: tuple[str, ...], source: str) -> None:
        """An option that would be ignored is a mistake about the file."""
        for name in names:
            if getattr(self, name) is not None and getattr(self, name) is not False:
                raise MapError(f"{flag_for(name)} does not apply to {source}; leave it out")

    @property
    def metres_a_hex(self) -> float:
        return self.hex_size or parse_length("330ft", "hex_size")

    @property
    def metres_a_level(self) -> float:
        return self.level_height or 20 * FOOT

    def grid(self, *, cols: int, rows: int) -> Grid:
        first = self.first_col or 0, self.first_row or 0
        return Grid(rows, cols, self.layout or "odd-q", *first, self.rows_from or "top")


def flag_for(option: str) -> str:
    return "--cover-class" if option == "cover_classes" else "--" + option.replace("_", "-")


def checked_rules(given: Mapping[str, Any]) -> Rules:
    for name in given:
        if name not in RULE_KEYS:
            raise unknown("rule", name, RULE_KEYS, MapError)
    try:
        return Rules(**given)
    except ValueError:  # Python will not print an integer of thousands of digits
        raise MapError("a rule holds a huge number; correct it") from None


_number = partial(values.whole, least=-MAX_NUMBER, most=MAX_NUMBER)
_CHECKS: dict[str, Callable[[Any, str], Any]] = {
    **{name: partial(values.choice, choices=choices) for name, choices in CHOICES.items()},
    "first_col": _number,
    "first_row": _number,
    "size": values.size,
    "hex_size": parse_length,
    "level_height": parse_length,
    "base_height": partial(parse_length, signed=True),
    "terrain": values.terrain_heights,
    "encoding": values.text,
    "bounds": values.bounds,
    "anchor": values.anchors,
    "fill_voids": values.switch,
    "nodata": values.nodata,
    "crs": values.crs,
    "cell_size": parse_length,
    "z_range": values.height_range,
    "band": values.band,
    "cover": values.text,
    "cover_classes": values.cover_classes,
    "allow_remote": values.switch,
}
OPTION_NAMES = tuple(_CHECKS)
