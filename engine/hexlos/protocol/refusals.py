"""Why a request gets an error instead of an answer."""

from functools import partial

from hexlos.errors import FileError, HexlosError, UnknownHex

STATUSES = {
    "bad-json": 400,
    "bad-request": 400,
    "unknown-op": 400,
    "unknown-hex": 400,
    "bad-host": 403,
    "bad-origin": 403,
    "read-only": 403,
    "not-found": 404,
    "bad-method": 405,
    "stalled": 408,
    "changed": 409,
    "too-large": 413,
    "too-slow": 422,
    "bad-file": 503,
    "busy": 503,
}
"""Every error code, with its HTTP status."""


class Refusal(HexlosError):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


bad_request = partial(Refusal, "bad-request")


def code_of(error: HexlosError) -> str:
    if isinstance(error, Refusal):
        return error.code
    if isinstance(error, UnknownHex):
        return "unknown-hex"
    return "bad-file" if isinstance(error, FileError) else "bad-request"


def require_at_most(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise Refusal("too-large", f"there are {count:,} {what}; the limit is {limit:,}")
