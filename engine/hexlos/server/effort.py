"""How much work a request is, judged at a glance. Its fields are not yet checked."""

from enum import Enum, auto

from hexlos.lookup import LineOfSight
from hexlos.protocol.fields import HEIGHTS, with_id_keys

_PLAIN_OPS = ("sees", "hex", "info")
_SHORT_OPS = ("sees_many", "viewshed", "seen_by", "count_seen_by", "explain", "exposure", "map")
_OPS_WITH_NO_LOOKUP = ("hex", "info", "map", "explain")
_BRIEF_FIELDS = {"op", "tag", "packed", *HEIGHTS, *with_id_keys("from", "to")}
_BRIEF_RANGE = 600
"""On a map no wider than this, a line or a packed viewshed takes a few milliseconds at most."""


class Effort(Enum):
    PLAIN = auto()
    """Less than it would take to queue it."""
    BRIEF = auto()
    """Not worth handing to a thread."""
    SHORT = auto()
    LONG = auto()


def effort_of(message: object, los: LineOfSight) -> Effort:
    if not isinstance(message, dict):
        return Effort.LONG
    op, stored = message.get("op"), (None, *los.rules.heights)
    # These run compiled code, whose first use takes seconds.
    if message.get("overlay") is not None or any(message.get(k) not in stored for k in HEIGHTS):
        return Effort.LONG
    if not los.has_matrix and op not in _OPS_WITH_NO_LOOKUP:
        return Effort.LONG
    if op in _PLAIN_OPS:
        return Effort.PLAIN
    small = op in ("explain", "sees_many") or (op == "viewshed" and message.get("packed"))
    if small and message.keys() <= _BRIEF_FIELDS and los.map.grid.diameter <= _BRIEF_RANGE:
        return Effort.BRIEF
    return Effort.SHORT if op in _SHORT_OPS else Effort.LONG
