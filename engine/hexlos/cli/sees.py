"""`hexlos sees`."""

import click

import hexlos
from hexlos.cli.height_options import height_facts, height_options
from hexlos.cli.hexes import one_hex
from hexlos.cli.output import json_option, report


@click.command("sees")
@click.argument("file")
@click.argument("a")
@click.argument("b")
@height_options
@json_option
def command(file: str, a: str, b: str, heights: tuple[int, int], as_json: bool) -> None:
    """Print clear or blocked for the line between hexes A and B.

    Under a hindrance limit, a clear line's points follow. The exit status is 0 for both.

    \b
    Example:
      hexlos sees ridge.h5 12.34 20.05
    """
    with hexlos.open(file) as los:
        ends = one_hex(los.map, a), one_hex(los.map, b)
        # For one line, this is much quicker than loading the compiled walk.
        sight = los.explain(*ends, heights)
        facts = {"from": los.map.label(ends[0]), "to": los.map.label(ends[1]), "clear": sight.clear}
        text = "clear" if sight else "blocked"
        if los.rules.hindrance_limit:
            facts["hindrance"] = sight.hindrance if sight else -1
            text += f", hindrance {sight.hindrance}" * sight.clear
    report(as_json, facts | height_facts(heights), text)
