"""The flags that every command which loads a map shares."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from hexlos.sources.options import CHOICES, flag_for

Command = TypeVar("Command", bound=Callable[..., Any])


def _table(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str] | None:
    for pair in pairs:
        if "=" not in pair:
            raise click.BadParameter(f"{pair!r} has no '='")
    return dict(pair.split("=", 1) for pair in pairs) or None


def _takes(metavar: str, text: str, **settings: Any) -> dict[str, Any]:
    return {"metavar": metavar, "help": text, **settings}


_FLAGS: dict[str, dict[str, Any]] = {
    "layout": {"help": "Which columns (q) sit lower, or rows (r) further right. [odd-q]"},
    "rows_from": {"help": "Where the lowest row number is. [top]"},
    "first_col": _takes("N", "The first column's number, on a map without labels. [0]", type=int),
    "first_row": _takes("N", "The first row's number, on a map without labels. [0]", type=int),
    "size": _takes("COLSxROWS", "The size of the hex grid, as in 62x34."),
    "hex_size": _takes("LENGTH", "From centre to centre, as in 100m. [330ft]"),
    "level_height": _takes("LENGTH", "The height of one level. [20ft]"),
    "base_height": _takes("LENGTH", "The height at which level 0 starts. [0]"),
    "terrain": _takes(
        "NAME=LEVELS", "A terrain's height; repeat for more.", multiple=True, callback=_table
    ),
    "letters": {"help": "Lettered columns go on after Z as AA, BB (doubled) or AA, AB."},
    "position": {"help": "CSV: the columns that place a hex, where there is a choice."},
    "decimal": {"help": "CSV: the decimal mark, where 1,234 leaves it open."},
    "encoding": _takes("NAME", "CSV: the encoding, if not Unicode or Windows-1252."),
    "sample": {"help": "Raster: a hex's height from its cells. [max]"},
    "bounds": _takes("W S E N", "Raster: read only this window.", type=float, nargs=4),
    "anchor": _takes(
        "LABEL X Y",
        "Raster: put this hex's centre here; a second sets rotation and hex size.",
        type=(str, float, float),
        multiple=True,
        callback=lambda _, __, anchors: anchors or None,
    ),
    "fill_voids": {"help": "Raster: interpolate enclosed no-data.", "is_flag": True},
    "z_unit": {"help": "Raster: the unit of its heights."},
    "nodata": _takes("VALUE", "Raster: the value of missing cells, or none."),
    "crs": _takes("CRS", "Raster: its coordinate system, as in EPSG:4326."),
    "cell_size": _takes("LENGTH", "Raster: a cell's width, where there is no CRS."),
    "z_range": _takes("LOW HIGH", "Heightmap: the heights of black and of white.", nargs=2),
    "band": _takes("N|NAME", "Raster: the band, or netCDF variable, with the heights."),
    "cover": _takes("RASTER", "Raster: land-cover classes, for terrain."),
    "cover_classes": _takes(
        "N=TERRAIN", "What a cover class is; repeat for more.", multiple=True, callback=_table
    ),
    "allow_remote": {"help": "Let the map read data over the network.", "is_flag": True},
}


def map_flags(*names: str) -> Callable[[Command], Command]:
    """Adds the flags with these option names. Each is None unless it is given."""

    def decorate(command: Command) -> Command:
        for name in reversed(names):
            flag = flag_for(name)
            settings = {"default": None, **_FLAGS[name]}
            if name in CHOICES:
                settings["type"] = click.Choice(CHOICES[name], case_sensitive=False)
            if settings.get("is_flag") and name != "allow_remote":
                flag += f"/--no-{flag[2:]}"  # to override a scenario file
            command = click.option(flag, name, **settings)(command)
        return command

    return decorate


def map_options(command: Command) -> Command:
    """Adds every map flag. The command takes them as `**options`, for `hexlos.load`."""
    return map_flags(*_FLAGS)(command)
