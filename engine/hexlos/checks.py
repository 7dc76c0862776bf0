"""Checks on single values, and the pieces that messages about bad ones are made of.

Each check takes the class of error to raise, since that depends on what the value was for.
A message names an option as Python does, in backticks: "use `force`". The command line shows
that as its own flag.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from difflib import get_close_matches
from numbers import Integral

import numpy as np

from hexlos.errors import HexlosError

ErrorClass = Callable[[str], HexlosError]

LISTED = 8
"""How many items a message names before it counts the rest."""


def whole(value: object, name: str, least: int, most: int, error: ErrorClass) -> int:
    """`value` as a Python int, if it is an integer from `least` to `most`. True is not one."""
    if isinstance(value, Integral) and not isinstance(value, bool) and least <= int(value) <= most:
        return int(value)
    raise wrong(name, value, f"it must be a whole number from {least:,} to {most:,}", error)


def choice(value: object, name: str, choices: Collection[str], error: ErrorClass) -> str:
    if isinstance(value, str) and value in choices:
        return value
    raise wrong(name, value, suggestion(value, choices), error)


def switch(value: object, name: str, error: ErrorClass) -> bool:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    raise wrong(name, value, "it must be true or false, without quotes", error)


def wrong(name: str, value: object, fix: str, error: ErrorClass) -> HexlosError:
    return error(f"{name} is {shown(value)}; {fix}")


def unknown(what: str, word: object, known: Collection[str], error: ErrorClass) -> HexlosError:
    return error(f"unknown {what} {shown(word)}; {suggestion(word, known)}")


def suggestion(word: object, known: Collection[str]) -> str:
    """What to write in place of a word that is not one of the `known`."""
    meant = nearest(word, known, 0.6) if isinstance(word, str) else None
    return f"did you mean {meant}?" if meant else f"use one of {', '.join(known)}"


def nearest(word: str, known: Iterable[str], likeness: float = 0.75) -> str | None:
    """The known word that `word` is probably a slip for, whatever its case."""
    folded = {name.casefold(): name for name in known}
    matches = get_close_matches(word[:60].casefold(), folded, 1, likeness)
    return folded[matches[0]] if matches else None


def shown(value: object) -> str:
    """Any value, short enough for a message."""
    try:
        return repr(one_line(value)) if isinstance(value, str) else one_line(repr(value), 60)
    except ValueError:  # Python will not print an integer of thousands of digits
        return "a huge number"


def one_line(text: str, most: int = 40) -> str:
    """A user's text, cut short and without control characters."""
    return "".join(c if c.isprintable() else " " for c in text[:most]) + "..." * (len(text) > most)


def listed(items: Sequence[object], total: int | None = None) -> str:
    """The first few items, and how many more of `total` there are."""
    more = (len(items) if total is None else total) - LISTED
    named = ", ".join(one_line(str(item)) for item in items[:LISTED])
    return f"{named} and {more:,} more" if more > 0 else named


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}" + ("" if count == 1 else "es" if thing.endswith("x") else "s")
