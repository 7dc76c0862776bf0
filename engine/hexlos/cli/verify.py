"""`hexlos verify`."""

import dataclasses
from typing import Any

import click

import hexlos
from hexlos.cli.map_options import map_options
from hexlos.cli.output import any_given, echo_json, json_option, report, with_flags
from hexlos.cli.rule_options import rule_options, take_rule_flags
from hexlos.lengths import format_bytes


@click.command("verify")
@click.argument("file")
@click.option(
    "--map",
    "sources",
    metavar="MAP",
    multiple=True,
    help="Also check that FILE was built from this. Repeat for several rasters.",
)
@rule_options
@map_options
@json_option
def command(file: str, sources: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Check every byte of a built file, and work a sample of its pairs again.

    The exit status is 1 if the file is damaged or stale. With --map, give the map and rule
    options that the build had.

    \b
    Example:
      hexlos verify ridge.h5 --map ridge.csv
    """
    if not sources and any_given(options):
        raise click.UsageError("map and rule options need --map")
    overridden = take_rule_flags(options)
    hexmap = hexlos.load(sources, **options) if sources else None
    try:
        if hexmap is not None:
            # Where neither the map nor a flag names a rule, the file's own will do.
            with hexlos.open(file) as los:
                hexmap = dataclasses.replace(hexmap, rules=overridden(hexmap.rules or los.rules))
        checked = hexlos.verify(file, hexmap)
    except hexlos.FileError as error:
        if as_json:
            hexes = error.hexes if isinstance(error, hexlos.StaleFile) else None
            stale, message = hexes is not None, with_flags(str(error))
            echo_json({"ok": False, "stale": stale, "hexes": hexes or [], "message": message})
        raise
    text = (
        f"{file} is sound: {format_bytes(checked.bytes)} match their checksums, and "
        f"{checked.pairs:,} sampled pairs follow the rule."
    ) + (f" It is up to date with {', '.join(sources)}." if sources else "")
    report(as_json, {"ok": True, "file_bytes": checked.bytes, "pairs_checked": checked.pairs}, text)
