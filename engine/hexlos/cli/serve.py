"""`hexlos serve`."""

import re
from collections.abc import Callable

import click

from hexlos.cli.map_options import Command
from hexlos.cli.output import json_option, report
from hexlos.errors import needing_packages

_ORIGIN = re.compile(r"\*|null|[a-z][a-z0-9+.-]*://[^/?#*\s]+")


def _origins(_: click.Context, __: click.Parameter, typed: tuple[str, ...]) -> list[str]:
    """As a browser sends them, since they are compared letter for letter."""
    origins = [origin.lower().removesuffix("/") for origin in typed]
    for origin in origins:
        if not _ORIGIN.fullmatch(origin):
            raise click.BadParameter(f"{origin!r} is not an origin such as http://localhost:3000")
    return [re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", origin) for origin in origins]


def port_option(default: int) -> Callable[[Command], Command]:
    text, ports = "The port to listen on; 0 picks a free one.", click.IntRange(0, 65535)
    return click.option("--port", type=ports, default=default, show_default=True, help=text)


@click.command("serve")
@click.argument("file")
@port_option(8000)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    metavar="ADDRESS",
    help="The address to listen on. With 0.0.0.0, anyone on your network can read the map.",
)
@click.option(
    "--cors",
    "origins",
    multiple=True,
    metavar="ORIGIN",
    callback=_origins,
    help="Let pages from this origin call the API, or from any with '*'. Can be repeated.",
)
@json_option
def command(file: str, port: int, host: str, origins: list[str], as_json: bool) -> None:
    """Start the viewer and the HTTP API, and print their address.

    \b
    Example:
      hexlos serve ridge.h5 --port 8000
      curl "http://127.0.0.1:8000/api/sees?from=12.34&to=20.05"
    """
    with needing_packages("hexlos serve", "serve"):
        from hexlos.server.latest import LatestBuild
        from hexlos.server.listening import serve

    def announce(url: str) -> None:
        report(as_json, {"file": file, "url": url}, f"Serving {file} at {url} (Ctrl+C stops it)")

    serve(LatestBuild(file).get, host=host, port=port, origins=origins, ready=announce)
