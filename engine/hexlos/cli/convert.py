"""`hexlos convert`."""

from pathlib import Path
from typing import Any

import click

import hexlos
from hexlos.cli.map_facts import map_facts
from hexlos.cli.map_options import is_built, map_options
from hexlos.cli.output import json_option, report
from hexlos.exports.map_csv import check_target, write_list
from hexlos.terrain import HexMap


@click.command()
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
    hexmap = _map_in(sources, options)
    write_list(hexmap, target)
    if hexmap.rules and hexmap.rules.sightline == "peak":
        click.echo("Warning: a list has one height a hex, so its lines join hex centres", err=True)
    if hexmap.curved:
        click.echo("Warning: the list's levels are lowered for the Earth's curvature", err=True)
    facts = {"path": str(target), **map_facts(hexmap)}
    report(as_json, facts, f"Wrote {hexmap.hex_count:,} hexes to {target}")


def _map_in(sources: tuple[str, ...], options: dict[str, Any]) -> HexMap:
    if not is_built(sources, options):
        return hexlos.load(sources, **options)
    with hexlos.open(sources[0]) as los:
        return los.map
