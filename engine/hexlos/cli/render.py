"""`hexlos render`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

import hexlos
from hexlos.checks import counted
from hexlos.cli.grouped_help import GroupedCommand
from hexlos.cli.height_options import height_facts, height_options
from hexlos.cli.hexes import one_hex
from hexlos.cli.map_options import is_built, map_options
from hexlos.cli.output import json_option, report, with_flags
from hexlos.cli.watch_options import watch_options


@click.command("render", cls=GroupedCommand)
@click.argument("sources", metavar="FILE", nargs=-1, required=True)
@click.option("-o", "--output", metavar="OUT", required=True, help="The .png or .pdf to write.")
@click.option(
    "--from", "observers", metavar="HEX", multiple=True, help="Show what it sees; repeat for more."
)
@click.option("--to", "target", metavar="HEX", help="Show the line to it, with its profile.")
@click.option("--exposure", is_flag=True, help="Show how many hexes see each hex.")
@height_options
@watch_options
@click.option("--around", metavar="HEX", help="Show only the part of the map around it.")
@click.option("--radius", type=int, metavar="HEXES", help="How far around.  [default: 15]")
@click.option("--width", type=int, metavar="PIXELS", help="[default: to suit the map]")
@click.option("--hex-mm", type=float, metavar="MM", help="True size, from side to side, in a PDF.")
@click.option("--paper", metavar="SIZE", help="A0 to A5, Letter, or mm: 500x700.  [default: A4]")
@click.option(
    "--cards", metavar="@ZONE", multiple=True, help="A sight card for each hex, in a PDF."
)
@click.option("--title", metavar="TEXT", help="A title of your own.")
@click.option("--font", metavar="FILE", help="For letters such as Japanese: .ttf, .otf or .ttc.")
@click.option("--force", is_flag=True, help="Replace OUT even if hexlos did not draw it.")
@json_option
@map_options
def command(
    sources: tuple[str, ...], output: str, force: bool, as_json: bool, **options: Any
) -> None:
    """Draw a map, a viewshed, a line with its profile, or exposure. FILE is a built file or a map.

    \b
    Example:
      hexlos render ridge.csv -o map.png
      hexlos render ridge.h5 -o viewshed.png --from 12.34
      hexlos render ridge.h5 -o line.png --from 12.34 --to 20.05
      hexlos render ridge.csv -o map.pdf --hex-mm 19 --paper A4
      hexlos render ridge.h5 -o cards.pdf --cards @ridge --max-range 8
    """
    from hexlos.pictures.rendering import Conflict

    drawing = ("observers", "target", "exposure", "heights", "around", "radius", "width")
    printing = ("hex_mm", "paper", "cards", "title", "font")
    wanted = {name: options.pop(name) for name in (*drawing, *printing)}
    wanted |= {name: wanted[name] or None for name in ("observers", "cards")}
    wanted |= options.pop("watching")
    is_pdf, built = output.lower().endswith(".pdf"), is_built(sources, options)
    asks_sight = bool(wanted["observers"] or wanted["exposure"] or wanted["cards"])
    if is_pdf and not asks_sight and wanted["title"] is None:
        wanted["title"] = Path(sources[0]).stem
    if asks_sight and not built:
        raise hexlos.QueryError(
            f"{sources[0]} is not a built file, which --from, --exposure and --cards need; "
            "run `hexlos build` on it first"
        )
    with ExitStack() as stack:
        los = stack.enter_context(hexlos.open(sources[0])) if built else None
        hexmap = los.map if los else hexlos.load(sources, **options)
        for name in ("target", "around"):
            wanted[name] = None if wanted[name] is None else one_hex(hexmap, wanted[name])
        try:
            picture = hexlos.render(los or hexmap, output, force=force, **wanted)
        except Conflict as conflict:
            raise click.UsageError(with_flags(str(conflict))) from None

    facts = {name: getattr(picture, name) for name in ("shows", "title", "caption", "labelled")}
    if picture.pages:
        sizes = {"pages": picture.pages, "paper": picture.paper, "hex_mm": picture.hex_mm}
        pages = counted(picture.pages, "page")
        size = f"{pages} of {picture.paper}, with hexes of {picture.hex_mm:.4g} mm"
    else:
        width, height = picture.image.size
        sizes = {"width": width, "height": height, "hex_pixels": picture.hex_pixels}
        size = f"{width} by {height} pixels"
    facts = {"path": output} | sizes | facts | height_facts(wanted["heights"])
    report(as_json, facts, f"{picture.title}. {picture.caption}", f"Wrote {output}, {size}")
    if picture.shows == "map" and not picture.labelled and not as_json:
        fix = "make them larger with --hex-mm" if is_pdf else "look closer with --around HEX"
        click.echo(f"The hexes are too small to label; {fix}.", err=True)
