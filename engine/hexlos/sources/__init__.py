"""Files into hex maps: CSV, workbooks, Tiled maps, rasters, boards, and scenarios over them."""

import dataclasses
import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from hexlos.errors import MapWarning, needing_packages
from hexlos.files.inputs import recording_inputs
from hexlos.sources.importers import file_names, is_scenario, map_name, read_files
from hexlos.sources.options import OPTIONS, MapOptions
from hexlos.sources.recipes import load_recipe
from hexlos.sources.remarks import Remarks, naming
from hexlos.sources.review import review
from hexlos.sources.scenario import read_scenario
from hexlos.terrain import HexMap

__all__ = ["load"]


def load(
    path: str | os.PathLike[str] | Sequence[str | os.PathLike[str]],
    *,
    layout: str | None = None,
    rows_from: str | None = None,
    first_col: int | None = None,
    first_row: int | None = None,
    size: str | None = None,
    hex_size: str | float | None = None,
    level_height: str | float | None = None,
    base_height: str | float | None = None,
    contours: str | Sequence[str | float] | None = None,
    terrain: Mapping[str, int | Mapping[str, int]] | None = None,
    letters: str | None = None,
    position: str | None = None,
    decimal: str | None = None,
    curved: bool | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    tile: Mapping[str, str | int] | None = None,
    sample: str | None = None,
    bounds: Sequence[float] | None = None,
    anchor: Sequence[Any] | None = None,
    lonlat: bool | None = None,
    fill_voids: bool | None = None,
    curvature: bool | None = None,
    refraction: float | str | None = None,
    z_unit: str | None = None,
    nodata: float | str | None = None,
    crs: Any = None,
    cell_size: str | float | None = None,
    z_range: Sequence[str | float] | None = None,
    band: int | str | None = None,
    rgb: str | None = None,
    raw_size: str | None = None,
    byte_order: str | None = None,
    cover: str | os.PathLike[str] | None = None,
    cover_classes: Mapping[int, str] | None = None,
    features: str | os.PathLike[str] | None = None,
    feature_property: str | None = None,
    allow_remote: bool | None = None,
    **options: Any,
) -> HexMap:
    """The map in a CSV file, workbook, Tiled map, raster, MegaMek board or TOML scenario.

    A list of rasters is read as one map, with holes where none lies.

    Options override what the file says, and None is "not given". A length is text with a unit, or
    a number of metres. docs/maps.md and docs/rasters.md explain each option. The map's `notes` say
    what was assumed. Nothing reaches the network without `allow_remote`.

    Raises MapError if the file is unusable or ambiguous, or if an option is bad, does not apply
    to the file, or is unknown (which is all that `options` can hold). Gives a MapWarning for each
    doubt about a usable file.

    >>> ridge = hexlos.load("maps/ridge.csv", hex_size="100m")
    >>> ridge.hex_size, ridge.distance("38.07", "44.05")
    (100.0, 6)
    """
    options |= {name: value for name, value in locals().items() if name in OPTIONS}
    return load_under(path, options, lambda hexmap: hexmap)


@needing_packages("hexlos.load")
def load_under(
    path: object, options: Mapping[str, Any], ruled: Callable[[HexMap], HexMap]
) -> HexMap:
    """As `load`, but its warnings are of the `ruled` map, whose rule may know more terrain."""
    names = file_names(path)
    name = map_name(names)
    given, remarks = MapOptions.checked(options), Remarks()
    with naming(name), recording_inputs() as inputs:
        if len(names) == 1 and is_scenario(name):
            hexmap = read_scenario(name, given, remarks)
        else:
            hexmap = read_files(names, given, remarks)
    hexmap = dataclasses.replace(hexmap, recipe=load_recipe(name, options, inputs))
    reviewed = ruled(hexmap)
    with naming(name):
        review(reviewed, remarks)
    for doubt in dict.fromkeys(remarks.doubts):
        warnings.warn(f"{name}: {doubt}", MapWarning, stacklevel=4)  # the caller of `load`
    return dataclasses.replace(hexmap, notes=tuple(dict.fromkeys(remarks.notes)))
