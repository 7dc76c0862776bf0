"""`hexlos export`."""

from typing import Any

import click

import hexlos
from hexlos.cli.height_options import height_facts, height_options
from hexlos.cli.output import json_option, report
from hexlos.cli.watch_options import watch_options
from hexlos.lengths import format_bytes

_CONTENTS = {
    "matrix": "the dense matrix",
    "pairs": "the visible pairs",
    "viewshed": "the viewshed",
    "hidden": "the dead ground",
    "exposure": "each hex's exposure",
    "level": "each hex's level",
    "page": "a page for players",
}


@click.command("export")
@click.argument("file")
@click.option("-o", "--output", metavar="OUT", required=True, help="Its ending picks the format.")
@click.option(
    "--from", "observers", metavar="HEX", multiple=True, help="Write what it sees; repeat for more."
)
@click.option("--exposure", is_flag=True, help="Write how many hexes see each hex.")
@height_options
@watch_options
@click.option("--allow-large", is_flag=True, help="Go on even if OUT would be over 1 GB.")
@click.option("--force", is_flag=True, help="Replace OUT if it is there.")
@json_option
def command(
    file: str,
    output: str,
    observers: tuple[str, ...],
    heights: tuple[int, int],
    watching: dict[str, Any],
    as_json: bool,
    **flags: bool,
) -> None:
    """Write a built file's answers in another format.

    \b
    Without --from or --exposure, the ending also picks what is written:
      .npy, .h5       the dense matrix
      .csv            the visible pairs
      .tif, .geojson  each hex's level, placed as on the source raster
      .html           the viewer with the map inside it, for players

    \b
    Example:
      hexlos export ridge.h5 -o pairs.csv
      hexlos export jacksboro.h5 -o viewshed.tif --from 150.160
      hexlos export ridge.h5 -o dead.csv --from @ridge --hidden --max-range 12
    """
    if observers and flags["exposure"]:
        raise click.UsageError("give --from or --exposure, not both")
    with hexlos.open(file) as los:
        done = hexlos.export(
            los, output, observers=observers or None, heights=heights, **flags, **watching
        )
    text = f"Wrote {_CONTENTS[done.holds]} to {output}, {format_bytes(done.file_bytes)}"
    report(as_json, vars(done) | {"path": output} | height_facts(heights) | watching, text)
