"""The flags that choose the rules."""

import dataclasses
from collections.abc import Callable
from typing import Any

import click

from hexlos.cli.map_options import Command
from hexlos.rules import HEXSIDES, RULE_SETS, SIGHTLINES, Rules

_FLAGS = (
    click.option(
        "--rules",
        "rule_set",
        type=click.Choice(list(RULE_SETS)),
        help="The rule set.  [default: slope]",
    ),
    click.option(
        "--hexside",
        type=click.Choice(HEXSIDES),
        help="Which hexes of a pair must block a line along their side.  [default: either]",
    ),
    click.option(
        "--overtop/--no-overtop",
        default=None,
        help="Whether anything above both ends blocks.  [default: overtop]",
    ),
    click.option("--max-range", type=int, metavar="HEXES", help="Nothing further is seen."),
    click.option("--eye", type=int, metavar="LEVELS", help="Added to both ends.  [default: 0]"),
    click.option(
        "--sightline",
        type=click.Choice(SIGHTLINES),
        help="Join hex centres, or the hexes' highest raster cells.  [default: centre]",
    ),
)

threads_option = click.option("--threads", type=click.IntRange(min=1), help="[default: all cores]")


def rule_options(command: Command) -> Command:
    for flag in reversed(_FLAGS):
        command = flag(command)
    return command


def take_rule_flags(options: dict[str, Any]) -> Callable[[Rules | None], Rules]:
    """Removes the rule flags from `options`. The result lays them over a scenario's rules."""
    flags = {
        name: options.pop(name) for name in ("hexside", "overtop", "max_range", "eye", "sightline")
    }
    flags["name"] = options.pop("rule_set")
    given = {name: value for name, value in flags.items() if value is not None}
    return lambda rules: dataclasses.replace(rules or Rules(), **given)
