"""`hexlos build`."""

import time
import warnings
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

import hexlos
from hexlos.checks import counted
from hexlos.cli.file_facts import estimate_text, file_summary, lines_over_holes
from hexlos.cli.grouped_help import GroupedCommand
from hexlos.cli.loading import load_map
from hexlos.cli.map_options import map_options
from hexlos.cli.output import fact_table, format_seconds, json_option, report
from hexlos.cli.progress import showing_progress
from hexlos.cli.rule_options import rule_options, threads_option
from hexlos.store import contents_for

_LONG_BUILD = 20_000_000
"""Pairs of tiles from which a build starts by saying what it will take."""


@click.command("build", cls=GroupedCommand)
@click.argument("sources", metavar="MAP", nargs=-1, required=True)
@click.option("-o", "--output", metavar="FILE", help="[default: the map's name with .h5, here]")
@click.option("--force", is_flag=True, help="Replace FILE even if it is not a hexlos file.")
@click.option(
    "--no-matrix", is_flag=True, help="Keep only the map and the rules, for a small file."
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
    no_matrix: bool,
    threads: int | None,
    scheduler: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Work out sight between every pair of hexes on a map.

    MAP is a raster, a CSV file, a workbook, a Tiled map, a MegaMek board or a scenario file.
    Several rasters make one map. After an interruption, the same command resumes.
    MAP may also be a built file, to bring it up to date or to give it other rules.

    \b
    Example:
      hexlos build ridge.tif -o ridge.h5 --hex-size 100m --max-range 40
    """
    hexmap = load_map(sources, options)
    output = output or f"{Path(sources[0]).stem}.h5"

    from hexlos.precompute.cluster import connect
    from hexlos.precompute.plan import thread_count

    started = time.perf_counter()
    with (
        connect(scheduler) if scheduler and not no_matrix else nullcontext() as cluster,
        showing_progress("Building") as progress,
    ):
        if not (no_matrix or cluster) and _is_long(hexmap):
            expected = hexlos.estimate(hexmap, threads=threads)
            click.echo(f"Expect {estimate_text(expected)}.", err=True)
        los = hexlos.build(
            hexmap,
            output,
            threads=threads,
            executor=cluster,
            progress=progress,
            force=force,
            matrix=not no_matrix,
        )
    seconds = time.perf_counter() - started
    with los:
        facts, lines = file_summary(los, output)
        if doubt := lines_over_holes(los):
            warnings.warn(doubt, hexlos.MapWarning, stacklevel=1)
    here = counted(thread_count(threads), "thread")
    where = f"the cluster at {scheduler}" if scheduler else here
    lines.append(("time", format_seconds(seconds) + f" on {where}" * (not no_matrix)))
    report(as_json, {**facts, "seconds": seconds}, *fact_table(lines))


def _is_long(hexmap: "hexlos.HexMap") -> bool:
    from hexlos.precompute.plan import Plan

    plan = Plan(contents_for(hexmap))
    slowness = 10 if plan.contents.rules.sightline == "peak" else 1
    return plan.tier_count * plan.tiers_in_reach * slowness > _LONG_BUILD
