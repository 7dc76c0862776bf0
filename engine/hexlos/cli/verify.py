"""`hexlos verify`."""

from typing import Any

import click

import hexlos
from hexlos.cli.map_options import load_map, map_options
from hexlos.cli.output import echo_json, json_option
from hexlos.lengths import format_bytes


@click.command("verify")
@click.argument("file")
@click.option("--map", "source", metavar="MAP", help="Also check that FILE was built from this.")
@map_options
@json_option
def command(file: str, source: str | None, as_json: bool, **options: Any) -> None:
    """Check every byte of a built file, and work a sample of its pairs again.

    The exit status is 1 if the file is damaged or stale. Give --map the map options that the
    build had.

    \b
    Example:
      hexlos verify ridge.h5 --map ridge.csv
    """
    hexmap = None if source is None else load_map(source, options)
    try:
        checked = hexlos.verify(file, hexmap)
    except hexlos.FileError as error:
        if as_json:
            hexes = error.hexes if isinstance(error, hexlos.StaleFile) else None
            echo_json(
                {
                    "ok": False,
                    "stale": hexes is not None,
                    "hexes": hexes or [],
                    "message": str(error),
                }
            )
        raise
    if as_json:
        echo_json({"ok": True, "file_bytes": checked.bytes, "pairs_checked": checked.pairs})
    else:
        click.echo(
            f"{file} is sound: {format_bytes(checked.bytes)} match their checksums, and "
            f"{checked.pairs:,} sampled pairs follow the rule."
            + (f" It is up to date with {source}." if source else "")
        )
