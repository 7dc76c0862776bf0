"""From the bytes of a request to the bytes of its answer, for the pipe and for HTTP alike."""

import json
from functools import partial
from typing import Any, NamedTuple, NoReturn

from hexlos import checks
from hexlos.errors import HexlosError
from hexlos.lookup import LineOfSight, Queries
from hexlos.protocol import limits
from hexlos.protocol.answers import Answer
from hexlos.protocol.deadline import Deadline
from hexlos.protocol.fields import Fields, wrong_kind
from hexlos.protocol.ops import OPS
from hexlos.protocol.play import Play
from hexlos.protocol.refusals import Refusal, bad_request, code_of, require_at_most


class Reply(NamedTuple):
    body: bytes
    """One line of JSON, all ASCII, without the line's end."""
    code: str | None = None
    """The error's code, if the message as a whole was refused."""


def reply_to_bytes(los: LineOfSight, data: bytes, play: Play | None = None) -> Reply:
    """Answers a line of the pipe. Bad input is answered too, never raised."""
    try:
        return reply_to(los, parse(data), Deadline(), play)
    except Refusal as refusal:
        return refuse(refusal)


def reply_to(los: Queries, message: object, deadline: Deadline, play: Play | None = None) -> Reply:
    """Answers one parsed request, or a list of them. Raises Refusal only for too long a list.

    Without `play`, changes are refused.
    """
    if not isinstance(message, list):
        return _reply_to_one(los, message, deadline, play)
    require_at_most(len(message), limits.BATCH_REQUESTS, "requests in the list")
    parts, answered_bytes = [], 0
    for request in message:
        parts += [b", ", _reply_to_one(los, request, deadline, play, answered_bytes).body]
        answered_bytes += len(parts[-1])
    return Reply(b"".join([b"[", *parts[1:], b"]"]))


def refuse(error: HexlosError, echo: Answer | None = None) -> Reply:
    code = code_of(error)
    return Reply(_encode({**(echo or {}), "error": {"code": code, "message": str(error)}}), code)


def parse(data: bytes) -> Any:
    if len(data) > limits.REQUEST_BYTES:
        most = f"{limits.REQUEST_BYTES:,} bytes"
        raise Refusal("too-large", f"the request is over the limit of {most}")
    try:
        # Windows programs often start their output with a byte order mark.
        return _decode(data.decode().removeprefix("\ufeff"))
    except UnicodeDecodeError:
        fault = "is not UTF-8"
    except json.JSONDecodeError as error:
        fault = f"is not JSON: {error.msg} (character {error.pos + 1:,})"
    except ValueError:
        fault = "holds NaN, Infinity or a number with too many digits"
    except RecursionError:
        fault = "is nested too deeply"
    raise Refusal("bad-json", f"the request {fault}")


def _reply_to_one(
    los: Queries,
    request: object,
    deadline: Deadline,
    play: Play | None,
    answered_bytes: int = 0,
) -> Reply:
    echo: Answer = {}
    try:
        if not isinstance(request, dict):
            raise wrong_kind("a request", request, 'an object such as {"op": "info"}')
        if "tag" in request:
            echo["tag"] = _checked_tag(request["tag"])
        name = checks.choice(request.get("op"), "op", OPS, partial(Refusal, "unknown-op"))
        if answered_bytes:
            deadline.check()
            deadline.hold(answered_bytes)
            require_at_most(answered_bytes, limits.BATCH_ANSWER_BYTES, "bytes of answers already")
        fields = Fields(los, request, (*OPS[name].fields, "op", "tag"), name, play)
        return Reply(_encode(echo | OPS[name].work(fields, deadline)))
    except RecursionError:  # a value that could be parsed may still be too deep to show
        return refuse(Refusal("bad-json", "the request is nested too deeply"))
    except HexlosError as error:
        return refuse(error, echo)


def _checked_tag(tag: object) -> object:
    try:
        length = len(_encode(tag))
    except ValueError:  # 1e999 parses, as infinity
        raise bad_request("the tag cannot be written back as JSON") from None
    require_at_most(length, limits.TAG_CHARACTERS, "characters in the tag")
    return tag


def _no_constant(name: str) -> NoReturn:
    raise ValueError(name)


_decode = json.JSONDecoder(parse_constant=_no_constant).decode
_encoder = json.JSONEncoder(allow_nan=False, check_circular=False)


def _encode(value: object) -> bytes:
    return _encoder.encode(value).encode()
