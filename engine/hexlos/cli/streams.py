"""Standard streams that may be closed or full, and that never pass on a terminal escape."""

import errno
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

import click

from hexlos.errors import reason

_NOBODY_READS = (errno.EPIPE, errno.EINVAL)  # Windows gives the second for a closed pipe
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
"""What a terminal obeys, but for tabs and new lines; and what reorders the rest of a line."""


class _StandardError(io.FileIO):
    """No job is worth stopping for a remark that cannot be shown."""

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


class _StandardOutput(_StandardError):
    """A lost answer ends the command, quietly if the reader has left."""

    def fail(self, error: OSError) -> None:
        if error.errno in _NOBODY_READS:
            raise click.exceptions.Exit(1)
        raise click.ClickException(f"cannot write to standard output: {reason(error)}")


class _PlainText(io.TextIOBase):
    """Shows control characters as escapes. Labels and file names may be a stranger's."""

    # With these, and no file number, click writes here and not to the buffer beneath.
    encoding, errors = "utf-8", "strict"

    def __init__(self, stream: Any) -> None:
        self.stream, self.buffer = stream, getattr(stream, "buffer", None)

    def write(self, text: str) -> int:
        self.stream.write(_CONTROL.sub(lambda found: ascii(found[0])[1:-1], text))
        return len(text)

    def flush(self) -> None:
        self.stream.flush()

    def close(self) -> None:
        """The stream beneath is not this one's to flush or close."""


@contextmanager
def guarded_streams() -> Iterator[None]:
    _survive_faults()
    with redirect_stdout(_PlainText(sys.stdout)), redirect_stderr(_PlainText(sys.stderr)):
        yield


def rewrite_line(text: str) -> bool:
    """Shows `text` on standard error until it is written over, if that is a terminal."""
    stream = getattr(sys.stderr, "stream", sys.stderr)
    if not stream.isatty():
        return False
    stream.write(f"{text:<50}\r")
    stream.flush()
    return True


def _survive_faults() -> None:
    """Streams that a calling program has put in their place are left alone."""
    # In this order, a closed one gets its own number back, so that no file of ours takes it.
    for name, kind in (("stdin", None), ("stdout", _StandardOutput), ("stderr", _StandardError)):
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
