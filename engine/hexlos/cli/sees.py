"""`hexlos sees`."""

import click

import hexlos
from hexlos.cli.height_options import height_facts, height_options
from hexlos.cli.output import json_option, report


@click.command("sees")
@click.argument("file")
@click.argument("a")
@click.argument("b")
@height_options
@json_option
def command(file: str, a: str, b: str, heights: tuple[int, int], as_json: bool) -> None:
    """Print clear or blocked for the line between hexes A and B.

    The exit status is 0 for both.

    \b
    Example:
      hexlos sees ridge.h5 12.34 20.05
    """
    with hexlos.open(file) as los:
        clear = los.sees(a, b, heights)
        facts = {"from": los.map.label(a), "to": los.map.label(b), "clear": clear}
    report(as_json, facts | height_facts(heights), "clear" if clear else "blocked")
