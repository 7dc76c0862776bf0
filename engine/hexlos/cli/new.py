"""`hexlos new`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from hexlos.cli.map_options import map_flags
from hexlos.cli.output import json_option, report
from hexlos.exports.map_csv import check_target, write_blank_grid
from hexlos.sources.options import MapOptions


@click.command()
@click.argument("target", metavar="OUT.csv", type=click.Path(path_type=Path))
@click.option("--size", required=True, metavar="COLSxROWS", help="Columns by rows, as in 62x34.")
@map_flags("layout", "rows_from", "first_col", "first_row", "letters")
@map_flags("hex_size", "level_height", "terrain")
@click.option("--empty", is_flag=True, help="Leave the cells empty, not at level 0.")
@click.option("--force", is_flag=True, help="Replace OUT.csv if it is there.")
@json_option
def command(target: Path, empty: bool, force: bool, as_json: bool, **given: Any) -> None:
    """Write a blank numbered grid, to type a paper map into.

    A cell is a level, with terrain if it has any: 3, or 3 woods+crest. An empty cell is a hole.

    \b
    Example:
      hexlos new field.csv --size 62x34 --first-col 1 --first-row 1 --layout even-q
    """
    check_target(target, force)
    options = MapOptions.checked(given)
    if options.letters and options.first_col is None:
        options = replace(options, first_col=1)  # column A
    assert options.size is not None
    grid = options.grid(cols=options.size[0], rows=options.size[1])
    write_blank_grid(grid, options, "" if empty else "0", target)
    text = f"Wrote {grid.cols:,} columns by {grid.rows:,} rows, {grid.layout}, to {target}"
    report(as_json, {"path": str(target), "columns": grid.cols, "rows": grid.rows}, text)
