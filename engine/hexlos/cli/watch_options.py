"""The flags that narrow what observers look at. Each is named after a field of `Watch`."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from hexlos.limits import MAX_NUMBER


def watch_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the flags. Those that were given reach the command as `watching`, a dict of keywords."""

    @click.option("--hidden", is_flag=True, help="Dead ground: what is not seen.")
    @click.option(
        "--within", metavar="@ZONE", multiple=True, help="Ask only about it; repeat for more."
    )
    @click.option(
        "--max-range", type=click.IntRange(0, MAX_NUMBER), metavar="HEXES", help="Look no further."
    )
    @click.option("--facing", type=float, metavar="DEGREES", help="Clockwise from up the page.")
    @click.option("--arc", type=float, metavar="DEGREES", help="The whole width, with --facing.")
    @wraps(command)
    def with_watching(hidden: bool, within: tuple[str, ...], **others: Any) -> None:
        given = {name: others.pop(name) for name in ("max_range", "facing", "arc")}
        if (given["facing"] is None) != (given["arc"] is None):
            raise click.UsageError("give --facing and --arc together")
        given |= {"hidden": hidden or None, "within": within or None}
        command(watching={k: v for k, v in given.items() if v is not None}, **others)

    return with_watching
