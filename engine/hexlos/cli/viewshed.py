"""`hexlos viewshed`."""

from typing import Any

import click

import hexlos
from hexlos.cli.height_options import height_facts, height_options
from hexlos.cli.output import echo_json, json_option
from hexlos.cli.watch_options import watch_options


@click.command("viewshed")
@click.argument("file")
@click.argument("hexes", metavar="HEX...", nargs=-1, required=True)
@height_options
@watch_options
@json_option
def command(
    file: str,
    hexes: tuple[str, ...],
    heights: tuple[int, int],
    watching: dict[str, Any],
    as_json: bool,
) -> None:
    """List the hexes seen from any of the given ones, one label a line.

    A HEX may be an @zone. If a flag narrows the question, the share follows, on standard error.

    \b
    Example:
      hexlos viewshed ridge.h5 12.34 20.05
      hexlos viewshed ridge.h5 12.34 --from-height 10
      hexlos viewshed ridge.h5 @ridge --within @village --hidden
    """
    with hexlos.open(file) as los:
        watch = hexlos.Watch(los, hexes, heights=heights, **watching)
        found = [los.map.labels.label(i) for i in watch.mask.nonzero()[0].tolist()]
        facts = {
            "from": [los.map.label(i) for i in los.map.ids(hexes)],
            "count": len(found),
            "hexes": found,
            "area": int(watch.area.sum()),
            "share": watch.share,
            "caption": watch.sentence,
        }
    if as_json:
        echo_json(facts | height_facts(heights) | watching)
        return
    click.echo("".join(f"{label}\n" for label in found), nl=False)
    if watching:
        click.echo(facts["caption"], err=True)
