"""`hexlos info`."""

from dataclasses import asdict
from typing import Any

import click

import hexlos
from hexlos.cli.file_facts import estimate_text, file_summary
from hexlos.cli.grouped_help import GroupedCommand
from hexlos.cli.loading import load_map
from hexlos.cli.map_facts import map_summary
from hexlos.cli.map_options import is_built, map_options
from hexlos.cli.output import fact_table, json_option, report
from hexlos.cli.progress import announcing_compilation
from hexlos.cli.rule_options import rule_options, threads_option
from hexlos.store import contents_for


@click.command("info", cls=GroupedCommand)
@click.argument("sources", metavar="FILE", nargs=-1, required=True)
@click.option("--no-estimate", is_flag=True, help="For a map, skip the expected time and size.")
@rule_options
@threads_option
@map_options
@json_option
def command(
    sources: tuple[str, ...], no_estimate: bool, threads: int | None, as_json: bool, **options: Any
) -> None:
    """Show the facts of a built file, or how a map is understood and what building it takes.

    \b
    Example:
      hexlos info ridge.h5
      hexlos info ridge.tif --hex-size 100m --max-range 40
    """
    source = sources[0]
    if is_built(sources, options):
        with hexlos.open(source) as los:
            facts, lines = file_summary(los, source)
    else:
        contents = contents_for(load_map(sources, options))
        hexmap, rules = contents.hexmap, contents.rules
        facts, lines = map_summary(hexmap)
        facts = {"file": source, **facts, "rules": asdict(rules), "estimate": None}
        lines = [("map", ", ".join(sources)), *lines, ("rules", str(rules))]
        if not no_estimate:
            with announcing_compilation():
                estimate = hexlos.estimate(hexmap, rules=rules, threads=threads)
            facts["estimate"] = asdict(estimate)
            lines.append(("build", estimate_text(estimate)))
    report(as_json, facts, *fact_table(lines))
