"""`hexlos commanding`."""

from typing import Any

import click

import hexlos
from hexlos.cli.height_options import height_facts, height_options
from hexlos.cli.output import aligned_rows, json_option, report
from hexlos.cli.watch_options import watch_options
from hexlos.limits import MAX_NUMBER
from hexlos.terrain.names import name_at


@click.command("commanding")
@click.argument("file")
@click.argument("hexes", metavar="[HEX]...", nargs=-1)
@click.option(
    "--top", type=click.IntRange(1, MAX_NUMBER), default=10, metavar="N", help="[default: 10]"
)
@click.option(
    "--apart",
    type=click.IntRange(1, MAX_NUMBER),
    default=1,
    metavar="HEXES",
    help="List only hexes at least this far from each other.",
)
@height_options
@watch_options
@json_option
def command(
    file: str,
    hexes: tuple[str, ...],
    top: int,
    apart: int,
    heights: tuple[int, int],
    watching: dict[str, Any],
    as_json: bool,
) -> None:
    """Name the hexes that see the most others; with --hidden, the fewest.

    They are picked from the given hexes and @zones, or else from the whole map.

    \b
    Example:
      hexlos commanding ridge.h5 --max-range 12 --apart 8
      hexlos commanding ridge.h5 @ridge --within @village --top 3
    """
    with hexlos.open(file) as los:
        watch, hexmap = hexlos.Watch(los, hexes or None, heights=heights, **watching), los.map
        best: list[dict[str, Any]] = [
            {
                "hex": hexmap.label(hex_id),
                "id": hex_id,
                "sees": seen,
                "level": hexmap.level.item(hex_id),
                "terrain": name_at(hexmap.terrain, hex_id),
            }
            for hex_id, seen in watch.commanding(top, apart=apart)
        ]
    spacing = [f"at least {apart} apart"] if apart > 1 else []
    caption = ", ".join(
        [f"Hexes that see {'least' if watch.hidden else 'most'}", *watch.conditions, *spacing]
    )
    rows = [("Hex", "Sees", "Level", "Terrain" * any(each["terrain"] for each in best))]
    rows += [(b["hex"], f"{b['sees']:,}", str(b["level"]), b["terrain"]) for b in best]
    facts = {"hexes": best, "caption": f"{caption}."} | height_facts(heights) | watching
    report(as_json, facts, f"{caption}:", *aligned_rows(rows))
