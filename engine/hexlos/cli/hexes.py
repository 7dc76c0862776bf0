"""Hexes as they are typed."""

from hexlos.checks import counted, one_line
from hexlos.errors import QueryError
from hexlos.terrain import HexMap


def one_hex(hexmap: HexMap, typed: str) -> int:
    """The id of a label, or of the only hex in an @zone."""
    ids = hexmap.members(typed)
    if len(ids) != 1:
        raise QueryError(
            f"{one_line(typed)} has {counted(len(ids), 'hex')}, where one is needed. "
            "For one zone against another, run hexlos viewshed with `within`"
        )
    return int(ids[0])
