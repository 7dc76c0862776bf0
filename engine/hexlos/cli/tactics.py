"""`hexlos tactics`. The calculators are imported only when one of them runs."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

import hexlos
from hexlos.cli.output import echo_json, json_option, report
from hexlos.files.writing import replacing

_situation = click.argument("situation", type=click.Path(path_type=Path))
_draw = click.option(
    "--draw", metavar="OUT.png", type=click.Path(path_type=Path), help="Also draw the situation."
)
_force = click.option(
    "--force", is_flag=True, help="Replace OUT.png even if hexlos did not draw it."
)
_font = click.option("--font", metavar="FILE", help="For letters such as Japanese, as for render.")
_SEEDS = click.IntRange(0, 2**63 - 1)


@click.group("tactics")
def command() -> None:
    """Check a move or a charge, or work out melee odds.

    An illegal order is an answer, not an error, so the exit status is 0.

    \b
    Example:
      hexlos tactics charge examples/tactics/charge-flank.toml --draw charge.png
    """


@command.command()
@_situation
@_draw
@_force
@_font
@json_option
def move(situation: Path, **output: Any) -> None:
    """Cost a unit's orders, and say whether they are legal.

    \b
    Example:
      hexlos tactics move examples/tactics/move-wheel.toml --draw move.png
    """
    given = hexlos.tactics.load_move(situation)
    _answer(situation, given.resolve, given.table, **output)


@command.command()
@_situation
@_draw
@_force
@_font
@click.option("--events", is_flag=True, help="Also list what happens at each stage of the phase.")
@click.option("--seed", metavar="N", type=_SEEDS, help="Settle tied zones by this seed.")
@json_option
def charge(situation: Path, seed: int | None, **output: Any) -> None:
    """Play a charge phase: who reaches, and on which face.

    \b
    Example:
      hexlos tactics charge examples/tactics/charge-phase.toml --events
    """
    given = hexlos.tactics.load_charge(situation)
    given = given if seed is None else replace(given, seed=seed)
    _answer(situation, given.resolve, given.table, **output)


@command.command()
@_situation
@click.option("--system", metavar="NAME|FILE", help="Use this system instead of the situation's.")
@click.option("--compare", is_flag=True, help="Best-unit shifts beside proportional strengths.")
@click.option("--seed", metavar="N", type=_SEEDS, help="Also roll the dice, from this seed.")
@json_option
def melee(
    situation: Path, system: str | None, compare: bool, seed: int | None, as_json: bool
) -> None:
    """Find a fight's odds column, and the chance of each outcome.

    \b
    Example:
      hexlos tactics melee examples/tactics/melee-elite.toml --compare
    """
    given = hexlos.tactics.load_melee(situation)
    given = given if system is None else replace(given, system=hexlos.tactics.load_system(system))
    given = given if seed is None else replace(given, seed=seed)
    _answer(situation, given.compare if compare else given.resolve, None, as_json)


@command.command()
@click.argument("name", required=False)
@json_option
def system(name: str | None, as_json: bool) -> None:
    """List the melee systems, or print one to copy and change.

    \b
    Example:
      hexlos tactics system waterloo-1815 > house-rules.toml
    """
    tactics = hexlos.tactics
    if as_json:
        echo_json(tactics.to_json(tactics.load_system(name) if name else tactics.SYSTEMS))
    else:
        click.echo(tactics.system_text(name).rstrip() if name else "\n".join(tactics.SYSTEMS))


def _answer(
    situation: Path,
    resolve: Callable[[], Any],
    table: Any,
    as_json: bool,
    draw: Path | None = None,
    force: bool = False,
    font: str | None = None,
    events: bool = False,
) -> None:
    from hexlos.files.png import png_bytes, require_room_for_png
    from hexlos.tactics.records import prefixed
    from hexlos.tactics.reports.text import describe, describe_events, to_json

    with prefixed(f"{situation}: "):
        verdict = resolve()
    if draw:
        require_room_for_png(draw, force)
        with replacing(draw) as partial:
            partial.write_bytes(png_bytes(hexlos.tactics.draw(table, verdict, font=font)))
    stages = describe_events(verdict) + "\n\n" if events else ""
    report(as_json, to_json(verdict), stages + describe(verdict))
