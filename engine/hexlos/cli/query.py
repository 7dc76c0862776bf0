"""`hexlos query`."""

import sys

import click

import hexlos
from hexlos.protocol.pipe import answer_lines


@click.command("query")
@click.argument("file")
def command(file: str) -> None:
    """Answer JSON requests on a pipe: one a line in, one a line out.

    The ops are sees, sees_many, hindrance, viewshed, seen_by, count_seen_by, commanding, explain,
    exposure, hex, map and info. With set, set_wall, mark, undo and reset, the map changes for the
    requests that follow; the file is left alone. A bad request gets an error for its answer, and
    the pipe goes on until its input ends.

    \b
    Example:
      echo '{"op": "sees", "from": "12.34", "to": "20.05"}' | hexlos query ridge.h5
    """
    with hexlos.open(file) as los:
        answer_lines(los, sys.stdin.buffer, sys.stdout.buffer)
