"""`hexlos update`."""

import time
from dataclasses import asdict
from typing import Any

import click

import hexlos
from hexlos.cli.map_options import map_options
from hexlos.cli.output import fact_table, format_seconds, json_option, report
from hexlos.cli.progress import progress_bar
from hexlos.cli.rule_options import threads_option


@click.command("update")
@click.argument("file")
@click.argument("sources", metavar="MAP", nargs=-1, required=True)
@threads_option
@map_options
@json_option
def command(
    file: str, sources: tuple[str, ...], threads: int | None, as_json: bool, **options: Any
) -> None:
    """Bring a built file in line with an edited map, working only what the edits touch.

    The file keeps its rules. Give the map options that the build had.

    \b
    Example:
      hexlos update ridge.h5 ridge.csv
    """
    hexmap = hexlos.load(sources, **options)
    with hexlos.open(file) as los:
        if hexmap.rules is not None and hexmap.rules != los.rules:
            click.echo(
                f"Warning: {file} keeps its rules ({los.rules}); to use those of {sources[0]} "
                f"({hexmap.rules}), build it again",
                err=True,
            )
    started = time.perf_counter()
    with progress_bar("Updating") as progress:
        changes = hexlos.update(file, hexmap, threads=threads, progress=progress)
    seconds = time.perf_counter() - started
    lines = [
        ("file", file),
        ("hexes changed", f"{changes.hexes:,}"),
        ("pairs opened", f"{changes.opened:,}"),
        ("pairs closed", f"{changes.closed:,}"),
        ("time", format_seconds(seconds)),
    ]
    report(as_json, {"file": file, **asdict(changes), "seconds": seconds}, *fact_table(lines))
