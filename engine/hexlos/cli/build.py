"""`hexlos build`."""

import time
import warnings
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

import hexlos
from hexlos.checks import counted
from hexlos.cli.file_facts import (
    estimate_text,
    file_fact_lines,
    file_facts,
    lines_over_holes,
)
from hexlos.cli.map_options import map_options
from hexlos.cli.output import fact_table, format_seconds, json_option, report
from hexlos.cli.progress import progress_bar
from hexlos.cli.rule_options import rule_options, take_rule_flags, threads_option
from hexlos.files.writing import refuse_input
from hexlos.store import FORMAT_VERSION

_LONG_BUILD = 20_000_000
"""Pairs of tiles from which a build starts by saying what it will take."""


@click.command("build")
@click.argument("sources", metavar="MAP", nargs=-1, required=True)
@click.option("-o", "--output", metavar="FILE", help="[default: the map's name with .h5, here]")
@click.option("--force", is_flag=True, help="Replace FILE even if it is not a hexlos file.")
@click.option(
    "--format",
    type=click.IntRange(1, FORMAT_VERSION),
    default=FORMAT_VERSION,
    show_default=True,
    metavar="VERSION",
    help="1 is larger, for a game that has shipped a reader of it.",
)
@rule_options
@threads_option
@click.option("--scheduler", metavar="ADDRESS", help="Sweep on this Dask cluster.")
@map_options
@json_option
def command(
    sources: tuple[str, ...],
    output: str | None,
    force: bool,
    format: int,
    threads: int | None,
    scheduler: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Work out sight between every pair of hexes on a map.

    MAP is a raster, a CSV file, a workbook, a Tiled map, a MegaMek board or a scenario file.
    Several rasters make one map. After an interruption, the same command resumes.

    \b
    Example:
      hexlos build ridge.tif -o ridge.h5 --hex-size 100m --max-range 40
    """
    overridden = take_rule_flags(options)
    hexmap = hexlos.load(sources, **options)
    rules = overridden(hexmap.rules)
    output = output or f"{Path(sources[0]).stem}.h5"
    refuse_input(Path(output), *sources)

    from hexlos.precompute.cluster import connect
    from hexlos.precompute.plan import Plan, thread_count

    started = time.perf_counter()
    with (
        connect(scheduler) if scheduler else nullcontext() as cluster,
        progress_bar("Building") as progress,
    ):
        plan = Plan.for_map(hexmap, rules, format)
        slowness = 10 if rules.sightline == "peak" else 1
        if plan.tier_count * plan.tiers_in_reach * slowness > _LONG_BUILD and not cluster:
            expected = hexlos.estimate(hexmap, rules=rules, threads=threads, format=format)
            click.echo(f"Expect {estimate_text(expected)}.", err=True)
        los = hexlos.build(
            hexmap,
            output,
            rules=rules,
            threads=threads,
            executor=cluster,
            progress=progress,
            force=force,
            format=format,
        )
    seconds = time.perf_counter() - started
    with los:
        facts = file_facts(los, output)
        if doubt := lines_over_holes(los):
            warnings.warn(doubt, hexlos.MapWarning, stacklevel=1)
        here = counted(thread_count(threads), "thread")
        where = f"the cluster at {scheduler}" if scheduler else here
        lines = [*file_fact_lines(los, facts), ("time", f"{format_seconds(seconds)} on {where}")]
    report(as_json, {**facts, "seconds": seconds}, *fact_table(lines))
