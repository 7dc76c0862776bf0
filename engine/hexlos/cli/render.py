"""`hexlos render`."""

from pathlib import Path
from typing import Any

import click

import hexlos
from hexlos.cli.file_facts import names_built_file
from hexlos.cli.height_options import height_facts, height_options
from hexlos.cli.map_options import map_options
from hexlos.cli.output import any_given, json_option, report
from hexlos.files.writing import refuse_input


@click.command("render")
@click.argument("sources", metavar="FILE", nargs=-1, required=True)
@click.option("-o", "--output", metavar="OUT.png", required=True, help="The picture to write.")
@click.option(
    "--from", "observers", metavar="HEX", multiple=True, help="Show what it sees; repeat for more."
)
@click.option("--to", "target", metavar="HEX", help="Show the line to it, with its profile.")
@click.option("--exposure", is_flag=True, help="Show how many hexes see each hex.")
@height_options
@click.option("--around", metavar="HEX", help="Show only the part of the map around it.")
@click.option("--radius", type=int, metavar="HEXES", help="How far around.  [default: 15]")
@click.option("--width", type=int, metavar="PIXELS", help="[default: to suit the map]")
@click.option("--force", is_flag=True, help="Replace OUT.png even if hexlos did not draw it.")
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
    """
    drawing = ("observers", "target", "exposure", "heights", "around", "radius", "width")
    wanted = {name: options.pop(name) for name in drawing}
    _check_usage(wanted)
    refuse_input(Path(output), *sources, options["cover"], options["features"])
    source = sources[0]
    if len(sources) == 1 and names_built_file(source):
        if any_given(options):
            raise click.UsageError("a built file has its own map, so it takes no map flags")
        with hexlos.open(source) as los:
            picture = hexlos.render(los, output, force=force, **wanted)
    elif wanted["observers"] or wanted["exposure"]:
        raise hexlos.QueryError(
            f"{source} is not a built file, which --from and --exposure need; "
            "run `hexlos build` on it first"
        )
    else:
        picture = hexlos.render(hexlos.load(sources, **options), output, force=force, **wanted)

    width, height = picture.image.size
    names = ("shows", "title", "caption", "hex_pixels", "labelled")
    facts = {"path": output, "width": width, "height": height}
    facts |= {name: getattr(picture, name) for name in names} | height_facts(wanted["heights"])
    wrote = f"Wrote {output}, {width} by {height} pixels"
    report(as_json, facts, f"{picture.title}. {picture.caption}", wrote)
    if picture.shows == "map" and not picture.labelled and not as_json:
        click.echo("The hexes are too small to label; look closer with --around HEX.", err=True)


def _check_usage(wanted: dict[str, Any]) -> None:
    if wanted["target"] is not None and len(wanted["observers"]) != 1:
        raise click.UsageError("--to needs exactly one --from")
    if wanted["exposure"] and wanted["observers"]:
        raise click.UsageError("give --from or --exposure, not both")
    if any(wanted["heights"]) and not (wanted["exposure"] or wanted["observers"]):
        raise click.UsageError("--from-height and --to-height need --from or --exposure")
    if wanted["radius"] is not None and wanted["around"] is None:
        raise click.UsageError("--radius needs --around")
