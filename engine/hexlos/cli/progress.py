"""What a long job shows on standard error while it runs."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any

import click

from hexlos.cli.output import format_seconds

_SECONDS_BETWEEN_LINES = 10
"""Where there is no terminal, as in a log, a line now and then stands in for the bar."""


def announcing_compilation() -> AbstractContextManager[None]:
    from hexlos.kernel.compiler import on_compile

    message = "Compiling the kernel for this machine. Later runs load it from the cache."
    return on_compile(lambda: click.echo(message, err=True))


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """A callback for `build` and `update` that shows how far they are, and the time left."""
    bar: Any = None
    first = shown = 0
    started = last_line = 0.0

    def show(done: int, total: int) -> None:
        nonlocal bar, first, shown, started, last_line
        now = time.monotonic()
        if bar is None:
            if done:
                click.echo(f"Resuming from {done / total:.0%}.", err=True)
            first, shown, started, last_line = done, done, now, now
            hidden = not sys.stderr.isatty()
            bar = stack.enter_context(
                click.progressbar(length=total - done, label=label, file=sys.stderr, hidden=hidden)
            )
        bar.update(done - shown)
        shown = done
        if bar.hidden and now - last_line > _SECONDS_BETWEEN_LINES and first < done < total:
            left = (now - started) * (total - done) / (done - first)
            click.echo(f"{label}: {done / total:.0%}, about {format_seconds(left)} left", err=True)
            last_line = now

    with announcing_compilation(), ExitStack() as stack:
        try:
            yield show
        except KeyboardInterrupt:
            stack.close()
            click.echo("Stopped. Run the same command to resume.", err=True)
            raise click.exceptions.Exit(130) from None
