"""`hexlos viewshed`."""

import click

import hexlos
from hexlos.cli.height_options import height_facts, height_options
from hexlos.cli.output import json_option, report


@click.command("viewshed")
@click.argument("file")
@click.argument("hexes", metavar="HEX...", nargs=-1, required=True)
@height_options
@json_option
def command(file: str, hexes: tuple[str, ...], heights: tuple[int, int], as_json: bool) -> None:
    """List the hexes seen from any of the given ones, one label a line.

    \b
    Example:
      hexlos viewshed ridge.h5 12.34 20.05
      hexlos viewshed ridge.h5 12.34 --from-height 10
    """
    with hexlos.open(file) as los:
        ids = los.seen_by(hexes, heights=heights).nonzero()[0]
        seen = [los.map.labels.label(i) for i in ids.tolist()]
        facts = {
            "from": [los.map.label(i) for i in los.map.ids(hexes)],
            "count": len(seen),
            "hexes": seen,
        }
    report(as_json, facts | height_facts(heights), *seen)
