"""What a reader has to tell the user, and the small pieces that its messages are made of."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from difflib import get_close_matches

from hexlos.errors import MapError, QueryError, RulesError

LISTED = 8
"""How many items a message names before it counts the rest."""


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


def one_line(text: str, most: int = 40) -> str:
    """A stranger's text, cut short and without control characters."""
    return "".join(c if c.isprintable() else " " for c in text[:most]) + "..." * (len(text) > most)


def shown(value: object) -> str:
    try:
        return repr(one_line(value)) if isinstance(value, str) else one_line(repr(value), 60)
    except ValueError:  # Python will not print an integer of thousands of digits
        return "a huge number"


def listed(items: Sequence[object], total: int | None = None) -> str:
    more = (len(items) if total is None else total) - LISTED
    named = ", ".join(one_line(str(item)) for item in items[:LISTED])
    return f"{named} and {more:,} more" if more > 0 else named


def nearest(word: str, known: Iterable[str], likeness: float = 0.75) -> str | None:
    """The known word that `word` is probably a slip for."""
    return next(iter(get_close_matches(word[:40], list(known), 1, likeness)), None)


def unknown(what: str, word: str, known: Sequence[str]) -> MapError:
    meant = nearest(word, known, 0.5)
    hint = f"did you mean {meant}?" if meant else f"use one of {', '.join(known)}"
    return MapError(f"unknown {what} {shown(word)}; {hint}")
