"""The limits on a request. The `info` op reports them, and docs/limits.md lists them."""

REQUEST_BYTES = 4 << 20
"""A line of the pipe, or a body."""

BATCH_REQUESTS = 1000
BATCH_ANSWER_BYTES = 64 << 20
"""Once a list's answers pass this, the rest of its requests are refused."""

PAIRS = 100_000
OBSERVERS = 1000
OVERLAY_HEXES = 1000
CHANGED_HEXES = 100_000
MARKS = 100_000
TAG_CHARACTERS = 256

LIST_ITEMS = 1 << 21
"""A longer list must be asked for packed: writing it out would hold up every other thread."""

SECONDS = 30
"""After this long, no further request of a list is started, nor a further step of one."""

UPLOAD_SECONDS = 15
"""For an HTTP request's headers to arrive, again for its body, and for each part of its answer to
be read."""

HELD_BYTES = 64 << 20
"""The large bodies and answers of all HTTP clients that may be in the server's memory at once."""

SHORT_REQUESTS, LONG_REQUESTS = 1000, 100
"""The most that each of the server's two queues holds."""
