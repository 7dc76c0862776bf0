"""What a long job shows on standard error while it runs."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

import click

from hexlos.cli.output import format_seconds
from hexlos.cli.streams import rewrite_line


def announcing_compilation() -> AbstractContextManager[None]:
    from hexlos.kernel.compiler import on_compile

    message = "Compiling the kernel for this machine. Later runs load it from the cache."
    return on_compile(lambda: click.echo(message, err=True))


@contextmanager
def showing_progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """A callback for `build` and `update` that shows how far they are, and the time left.

    A terminal gets one line, kept up to date, and a log a new line now and then.
    """
    seconds_apart = 0.2 if rewrite_line("") else 10
    first: int | None = None
    started = shown = 0.0

    def show(done: int, total: int) -> None:
        nonlocal first, started, shown
        now = time.monotonic()
        if first is None:
            first, started, shown = done, now, now
            if done:
                click.echo(f"Resuming from {done / total:.0%}.", err=True)
        elif now - shown > seconds_apart and first < done < total:
            left, shown = (now - started) * (total - done) / (done - first), now
            line = f"{label}: {done / total:.0%}, about {format_seconds(left)} left"
            if not rewrite_line(line):
                click.echo(line, err=True)

    try:
        with announcing_compilation():
            try:
                yield show
            finally:
                rewrite_line("")
    except KeyboardInterrupt:
        click.echo("Stopped. Run the same command to resume.", err=True)
        raise click.exceptions.Exit(130) from None
