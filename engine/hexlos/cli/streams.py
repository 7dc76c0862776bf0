"""Standard streams that may be closed or full."""

import errno
import io
import os
import sys
from typing import Any

import click

from hexlos.errors import reason

_NOBODY_READS = (errno.EPIPE, errno.EINVAL)  # Windows gives the second for a closed pipe


class _Remarks(io.FileIO):
    """Standard error. No job is worth stopping for a remark that cannot be shown."""

    broken = False

    def write(self, data: Any) -> int:
        try:
            return len(data) if self.broken else super().write(data)
        except OSError as error:
            self.broken = True  # or the last flush would fail again, as Python exits
            self.fail(error)
            return len(data)

    def fail(self, error: OSError) -> None:
        pass


class _Answers(_Remarks):
    """Standard output. A lost answer ends the command, quietly if the reader has left."""

    def fail(self, error: OSError) -> None:
        if error.errno in _NOBODY_READS:
            raise click.exceptions.Exit(1)
        raise click.ClickException(f"cannot write to standard output: {reason(error)}")


def guard_streams() -> None:
    """Streams that a calling program has put in their place are left alone."""
    # In this order, a closed one gets its own number back, so that no file of ours takes it.
    for name, kind in (("stdin", None), ("stdout", _Answers), ("stderr", _Remarks)):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, io.TextIOWrapper(io.FileIO(os.devnull, "r+"), "utf-8", "replace"))
        elif kind and stream is getattr(sys, f"__{name}__") and not _is_windows_console(stream):
            raw = io.BufferedWriter(kind(stream.fileno(), "w", closefd=False))
            by_line = stream.line_buffering or stream.write_through
            setattr(sys, name, io.TextIOWrapper(raw, stream.encoding, stream.errors, None, by_line))
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")  # labels outside the console's code page


def _is_windows_console(stream: io.TextIOWrapper) -> bool:
    """That is no file: it takes text, not bytes."""
    return sys.platform == "win32" and stream.isatty()
