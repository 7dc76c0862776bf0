"""The `hexlos` command. Each subcommand is the `command` of the module with its name."""

import os
import sys
import warnings
from functools import cache
from importlib import import_module
from typing import Any

import click

import hexlos
from hexlos.cli.arguments import labels_as_arguments
from hexlos.cli.output import with_flags
from hexlos.cli.streams import guarded_streams
from hexlos.files.inputs import recording_inputs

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
    "rules",
    "table",
    "render",
    "export",
    "reader",
    "serve",
    "edit",
    "tactics",
)
_REPLACE_THEIR_INPUT = ("update", "edit")
"""No other command can write over a file that it has read."""


class _Commands(click.Group):
    """Imports only the subcommand that is run, and turns input errors into short messages."""

    def main(self, *args: Any, **options: Any) -> Any:
        # On Windows click expands wildcards, which suits `*.tif` but not the `*` of --cors.
        with guarded_streams():
            return super().main(*args, **options, windows_expand_args="--cors" not in sys.argv)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"hexlos.cli.{cmd_name}").command
        return command

    def resolve_command(self, ctx: click.Context, args: list[str]) -> tuple[Any, Any, list[str]]:
        name, command, words = super().resolve_command(ctx, args)
        return name, command, labels_as_arguments(command, words) if command else words

    def invoke(self, ctx: click.Context) -> Any:
        @cache  # a command may prepare one map twice, as for an estimate and then a build
        def show_once(message: str) -> None:
            click.echo(f"Warning: {with_flags(message)}", err=True)

        with warnings.catch_warnings():
            warnings.simplefilter("always", hexlos.MapWarning)
            warnings.showwarning = lambda message, *_, **__: show_once(str(message))
            try:
                return super().invoke(ctx)
            except hexlos.HexlosError as error:
                raise click.ClickException(with_flags(str(error))) from error
            except KeyboardInterrupt:
                click.echo("Stopped.", err=True)
                raise click.exceptions.Exit(130) from None


# Without `color`, click would cut some escapes out of a label, where they should be shown.
@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "color": True})
@click.version_option(hexlos.__version__, prog_name="hexlos")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Exact line of sight between every pair of hexes on a map.

    \b
    Example:
      hexlos build ridge.csv -o ridge.h5
      hexlos sees ridge.h5 12.34 20.05
    """
    # Nothing here does linear algebra, and OpenBLAS's idle threads spin against the build's.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if ctx.invoked_subcommand not in _REPLACE_THEIR_INPUT:
        ctx.with_resource(recording_inputs())
