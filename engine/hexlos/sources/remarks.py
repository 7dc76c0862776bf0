"""What a loader hands back beside the map: notes, warnings, and what joining sheets needs."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from hexlos.checks import one_line
from hexlos.errors import MapError, QueryError, RulesError


class ListedWall(NamedTuple):
    """A wall as one of its hexes gives it."""

    hex_id: int
    direction: int
    """An index into NEIGHBOURS."""
    levels: int
    place: str
    """Where the file has it, for messages."""


@dataclass
class Remarks:
    """`notes` end up in `HexMap.notes`; each of the `doubts` becomes a MapWarning."""

    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    sheet_walls: dict[str, list[ListedWall]] = field(default_factory=dict)
    """By a sheet's name: walls that wait for the join, since they may face another sheet."""
    shared_zones: dict[str, list[str]] = field(default_factory=dict)
    """Likewise the zones of a file that holds several sheets."""
    named_terrain: set[str] = field(default_factory=set)
    """The names that the caller or a scenario gave a height or points."""
    wall_names: set[str] = field(default_factory=set)
    """The terrain names that stand for walls' heights, and so are used though in no hex."""


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Puts a file's name, or a place in it, before the message of any error raised inside."""
    try:
        yield
    except (MapError, QueryError, RulesError) as error:
        raise MapError(f"{one_line(str(place), 300)}: {error}") from error.__cause__
