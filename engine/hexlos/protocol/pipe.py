"""One request a line in, one answer a line out."""

from collections.abc import Iterator
from typing import BinaryIO

from hexlos.lookup import LineOfSight
from hexlos.protocol import limits
from hexlos.protocol.messages import reply_to_bytes
from hexlos.protocol.play import Play


def answer_lines(los: LineOfSight, requests: BinaryIO, answers: BinaryIO) -> None:
    """Runs until the requests end. Each answer is flushed before the next line is read."""
    play = Play(los)
    for line in _lines(requests):
        answers.write(reply_to_bytes(los, line, play).body + b"\n")
        answers.flush()


def _lines(stream: BinaryIO) -> Iterator[bytes]:
    """The lines that are not blank. One over the limit is cut just past it, to be refused."""
    most = limits.REQUEST_BYTES + len(b"\r\n") + 1
    while line := stream.readline(most):
        rest = line
        while len(rest) == most and not rest.endswith(b"\n"):
            rest = stream.readline(most)
        if len(line) == most or not line.isspace():
            yield line.removesuffix(b"\n").removesuffix(b"\r")
