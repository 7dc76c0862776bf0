"""Writing that is not just one letter after another, such as Arabic, Hebrew and Devanagari.

Pillow and fpdf2 shape such text. They are given it in stretches of one direction, since Pillow
takes one font at a time, and fpdf2 misplaces a number that follows right-to-left words.
"""

import re
from unicodedata import bidirectional, category

_KINDS = {"L": "L", "R": "R", "AL": "R", "EN": "9", "AN": "9", "NSM": "'"}
_REVERSED_WITHIN = {False: "R(?:[^L]*[R9])?'*", True: "L(?:[^R]*[L9])?'*|9(?:.?9)*"}
"""By whether text runs leftwards: the stretches of it that run the other way."""
_FIRST_SHAPED = "\u0590"
"""Latin, Greek, Cyrillic and their accents come before this."""


def needs_shaping(text: str) -> bool:
    if text.isascii():
        return False
    letters = (letter for letter in text if letter >= _FIRST_SHAPED)
    return any(bidirectional(c) in ("R", "AL") or category(c)[0] == "M" for c in letters)


def by_direction(text: str, leftwards: bool | None = None) -> list[tuple[str, bool]]:
    """A line's stretches from left to right, and whether each is read leftwards."""
    kinds = "".join(_KINDS.get(bidirectional(letter), " ") for letter in text)
    if leftwards is None:
        leftwards = bool(re.match("[^L]*R", kinds))
    parts, start = [], 0
    for other in re.finditer(_REVERSED_WITHIN[leftwards], kinds):
        parts.append([(text[start : other.start()], leftwards)])
        parts.append(by_direction(text[other.start() : other.end()], not leftwards))
        start = other.end()
    parts.append([(text[start:], leftwards)])
    return [stretch for part in (parts[::-1] if leftwards else parts) for stretch in part]
