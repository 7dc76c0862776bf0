"""`hexlos convert`."""

from pathlib import Path
from typing import Any

import click

import hexlos
from hexlos.cli.map_facts import map_facts
from hexlos.cli.map_options import map_options
from hexlos.cli.output import json_option, report
from hexlos.exports.map_csv import check_target, write_list


@click.command()
@click.argument("source", metavar="MAP")
@click.argument("target", metavar="OUT.csv", type=click.Path(path_type=Path))
@click.option("--force", is_flag=True, help="Replace OUT.csv if it is there.")
@json_option
@map_options
def command(source: str, target: Path, force: bool, as_json: bool, **options: Any) -> None:
    """Write any map as an editable list of hexes, which loads back as the same map.

    \b
    Example:
      hexlos convert jacksboro.tif jacksboro.csv --hex-size 200m
    """
    check_target(target, force)
    hexmap = hexlos.load(source, **options)
    write_list(hexmap, target)
    if hexmap.rules and hexmap.rules.sightline == "peak":
        click.echo("Warning: a list has one height a hex, so its lines join hex centres", err=True)
    facts = {"path": str(target), **map_facts(hexmap)}
    report(as_json, facts, f"Wrote {hexmap.hex_count:,} hexes to {target}")
