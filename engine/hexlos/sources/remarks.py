"""What a reader has to tell the user."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from hexlos.checks import one_line
from hexlos.errors import MapError, QueryError, RulesError


@dataclass
class Remarks:
    """`notes` end up in `HexMap.notes`; each of the `doubts` becomes a MapWarning."""

    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Puts a file's name, or a place in it, before the message of any error raised inside."""
    try:
        yield
    except (MapError, QueryError, RulesError) as error:
        raise MapError(f"{one_line(str(place), 300)}: {error}") from error.__cause__
