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


class _Outlet(io.FileIO):
    """A lost answer ends the command. No job is worth stopping for a lost remark."""

    broken = False

    def write(self, data: Any) -> int:
        try:
            return len(data) if self.broken else super().write(data)
        except OSError as error:
            self.broken = True  # or the last flush would fail again, as Python exits
            if self.fileno() == 1:
                raise _ending(error) from error
            return len(data)


def _ending(error: OSError) -> Exception:
    if error.errno in _NOBODY_READS:
        return click.exceptions.Exit(1)
    return click.ClickException(f"cannot write to standard output: {reason(error)}")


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
    # In this order, a closed one gets its own number back, so that no file of ours takes it.
    for name in ("stdin", "stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, io.TextIOWrapper(io.FileIO(os.devnull, "r+"), "utf-8", "replace"))
        elif name != "stdin" and _is_plain_file(stream):
            raw = io.BufferedWriter(_Outlet(stream.fileno(), "w", closefd=False))
            by_line = stream.line_buffering or stream.write_through
            setattr(sys, name, io.TextIOWrapper(raw, stream.encoding, stream.errors, None, by_line))
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")  # labels outside the console's code page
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


def _is_plain_file(stream: io.TextIOWrapper) -> bool:
    """Not one that a calling program has put in place, nor Windows' console, which takes text."""
    is_console = sys.platform == "win32" and stream.isatty()
    return stream in (sys.__stdout__, sys.__stderr__) and not is_console
