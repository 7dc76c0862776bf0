"""`hexlos convert`."""

from pathlib import Path
from typing import Any

import click

from hexlos.cli.grouped_help import GroupedCommand
from hexlos.cli.loading import load_map
from hexlos.cli.map_facts import map_summary
from hexlos.cli.map_options import map_options
from hexlos.cli.output import json_option, report
from hexlos.exports.map_csv import check_target, write_list


@click.command(cls=GroupedCommand)
@click.argument("sources", metavar="MAP", nargs=-1, required=True)
@click.argument("target", metavar="OUT.csv", type=click.Path(path_type=Path))
@click.option("--force", is_flag=True, help="Replace OUT.csv if it is there.")
@json_option
@map_options
def command(
    sources: tuple[str, ...], target: Path, force: bool, as_json: bool, **options: Any
) -> None:
    """Write any map as an editable list of hexes, which loads back as the same map.

    MAP may also be a built file, or several rasters.

    \b
    Example:
      hexlos convert jacksboro.tif jacksboro.csv --hex-size 200m
    """
    check_target(target, force)
    hexmap = load_map(sources, options)
    write_list(hexmap, target)
    if hexmap.rules and hexmap.rules.sightline == "peak":
        click.echo("Warning: a list has one height a hex, so its lines join hex centres", err=True)
    facts, _ = map_summary(hexmap)
    report(as_json, {"path": str(target), **facts}, f"Wrote {hexmap.hex_count:,} hexes to {target}")
