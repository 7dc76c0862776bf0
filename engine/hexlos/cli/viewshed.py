"""`hexlos viewshed`."""

import click

import hexlos
from hexlos.cli.output import json_option, report


@click.command("viewshed")
@click.argument("file")
@click.argument("hexes", metavar="HEX...", nargs=-1, required=True)
@json_option
def command(file: str, hexes: tuple[str, ...], as_json: bool) -> None:
    """List the hexes seen from any of the given ones, one label a line.

    \b
    Example:
      hexlos viewshed ridge.h5 12.34 20.05
    """
    with hexlos.open(file) as los:
        seen = [los.map.labels.label(i) for i in los.seen_by(hexes).nonzero()[0].tolist()]
        facts = {"from": [los.map.label(h) for h in hexes], "count": len(seen), "hexes": seen}
    report(as_json, facts, *seen)
