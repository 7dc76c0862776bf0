"""`hexlos update`."""

import time
from dataclasses import asdict, astuple
from typing import Any

import click

import hexlos
from hexlos.cli.grouped_help import GroupedCommand
from hexlos.cli.loading import load_map_again
from hexlos.cli.map_options import map_options
from hexlos.cli.output import fact_table, format_seconds, json_option, report
from hexlos.cli.progress import showing_progress
from hexlos.cli.rule_options import rule_options, threads_option


@click.command("update", cls=GroupedCommand)
@click.argument("file")
@click.argument("sources", metavar="MAP", nargs=-1, required=True)
@rule_options
@threads_option
@map_options
@json_option
def command(
    file: str, sources: tuple[str, ...], threads: int | None, as_json: bool, **options: Any
) -> None:
    """Bring a built file in line with an edited map, working only what the edits touch.

    The result is what the build would give now. The file remembers its flags, and any that are
    given here are laid over those.

    \b
    Example:
      hexlos update ridge.h5 ridge.csv
    """
    hexmap = load_map_again(file, sources, options)
    before = _rules_of(file)
    started = time.perf_counter()
    with showing_progress("Updating") as progress:
        changes = hexlos.update(file, hexmap, threads=threads, progress=progress)
    seconds = time.perf_counter() - started
    counts = zip(("hexes changed", "pairs opened", "pairs closed"), astuple(changes), strict=True)
    lines = [("file", file), *((name, f"{n:,}") for name, n in counts if n is not None)]
    if (after := _rules_of(file)) != before:
        lines += [("rules were", str(before)), ("rules now", str(after))]
    lines.append(("time", format_seconds(seconds)))
    report(as_json, {"file": file, **asdict(changes), "seconds": seconds}, *fact_table(lines))


def _rules_of(file: str) -> "hexlos.Rules":
    with hexlos.open(file) as los:
        return los.rules
