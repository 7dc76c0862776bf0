"""The `hexlos` command. Each subcommand is the `command` of the module with its name."""

import os
import sys
import warnings
from importlib import import_module
from typing import Any

import click

import hexlos
from hexlos.cli.output import with_flags
from hexlos.cli.streams import guard_streams

COMMANDS = (
    "build",
    "sees",
    "explain",
    "viewshed",
    "commanding",
    "query",
    "info",
    "verify",
    "update",
    "diff",
    "convert",
    "new",
    "table",
    "render",
    "export",
    "serve",
    "edit",
    "tactics",
)


class _Commands(click.Group):
    """Imports only the subcommand that is run, and turns input errors into short messages."""

    def main(self, *args: Any, **options: Any) -> Any:
        guard_streams()
        # On Windows click expands wildcards, which suits `*.tif` but not the `*` of --cors.
        return super().main(*args, **options, windows_expand_args="--cors" not in sys.argv)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"hexlos.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        def show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
            click.echo(f"Warning: {with_flags(str(message))}", err=True)

        with warnings.catch_warnings():
            warnings.simplefilter("always", hexlos.MapWarning)
            warnings.showwarning = show_warning
            try:
                return super().invoke(ctx)
            except hexlos.HexlosError as error:
                raise click.ClickException(with_flags(str(error))) from error
            except KeyboardInterrupt:
                click.echo("Stopped.", err=True)
                raise click.exceptions.Exit(130) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(hexlos.__version__, prog_name="hexlos")
def main() -> None:
    """Exact line of sight between every pair of hexes on a map.

    \b
    Example:
      hexlos build ridge.csv -o ridge.h5
      hexlos sees ridge.h5 12.34 20.05
    """
    # Nothing here does linear algebra, and OpenBLAS's idle threads spin against the build's.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
