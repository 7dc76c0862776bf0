"""`hexlos verify`."""

from typing import Any

import click

import hexlos
from hexlos.cli.grouped_help import GroupedCommand
from hexlos.cli.loading import load_map_again
from hexlos.cli.map_options import map_options
from hexlos.cli.output import echo_json, json_option, report, with_flags
from hexlos.cli.rule_options import rule_options
from hexlos.lengths import format_bytes


@click.command("verify", cls=GroupedCommand)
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

    The exit status is 1 if the file is damaged or stale. With --map, it is stale if
    `hexlos update` with the same flags would change an answer, a label or a zone.

    \b
    Example:
      hexlos verify ridge.h5 --map ridge.csv
    """
    if not sources and any(value is not None for value in options.values()):
        raise click.UsageError("map and rule options need --map")
    try:
        hexmap = load_map_again(file, sources, options) if sources else None
        checked = hexlos.verify(file, hexmap)
    except hexlos.FileError as error:
        if as_json:
            hexes = error.hexes if isinstance(error, hexlos.StaleFile) else None
            stale, message = hexes is not None, with_flags(str(error))
            echo_json({"ok": False, "stale": stale, "hexes": hexes or [], "message": message})
        raise
    text = f"{file} is sound: {format_bytes(checked.bytes)} match their checksums"
    text += f", and {checked.pairs:,} sampled pairs follow the rule." if checked.pairs else "."
    text += f" It is up to date with {', '.join(sources)}." if sources else ""
    report(as_json, {"ok": True, "file_bytes": checked.bytes, "pairs_checked": checked.pairs}, text)
