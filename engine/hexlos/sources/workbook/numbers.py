"""A stored number as text. A height is its value, but a label is what the sheet shows."""

import re
from functools import lru_cache
from itertools import takewhile

_TOKEN = re.compile(r'"([^"]*)"|\\(.)|[_*].|\[[^]]*]|(.)')
_UNIT = re.compile(r"m|met(?:er|re)s|ft|feet")
_READS_AS_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def as_value(number: float, number_format: str) -> str:
    """To Excel's 15 digits, with any unit that a format such as 0 "ft" shows."""
    text = f"{number:.15g}"
    if _READS_AS_THOUSANDS.fullmatch(text):
        text += "0"  # so that no decimal comma makes 1.234 into 1234
    return text + _unit(number_format)


def as_label(number: float, number_format: str) -> str:
    """With the zeros and marks of a format such as 0.00, 0000 or "A"00\\.00. It never rounds."""
    plain = f"{number:.15g}"
    before, after = _places(number_format)
    if "e" in plain or not {"0", "#"} & {*before, *after}:
        return plain
    whole, _, fraction = plain.lstrip("-").partition(".")
    digits = list(whole.zfill(before.count("0")))
    text = ""
    for token in reversed(before):
        text = (token[1:] if token[0] == "'" else digits.pop() if digits else "") + text
    prefix = "".join(token[1:] for token in takewhile(lambda token: token[0] == "'", before))
    text = prefix + "".join(digits) + text.removeprefix(prefix)
    fraction = fraction.ljust(after.count("0"), "0")
    return "-" * (number < 0) + text + f".{fraction}" * bool(fraction)


@lru_cache(maxsize=256)
def _unit(number_format: str) -> str:
    before, after = _places(number_format)
    words = "".join(token[1:] for token in (*before, *after)).strip().lower()
    return f" {words}" if _UNIT.fullmatch(words) else ""


@lru_cache(maxsize=256)
def _places(number_format: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A format before and after its point: "0" or "#" for a digit, and "'" before literal text."""
    sides: list[list[str]] = [[], []]
    side = 0
    for quoted, escaped, bare in _TOKEN.findall(number_format[:255]):
        if bare == ";":
            break
        if bare == ".":
            side = 1
        elif bare in ("0", "#"):
            sides[side].append(bare)
        elif literal := quoted or escaped or (bare if bare in "- :/" else ""):
            sides[side].append(f"'{literal}")
    return tuple(sides[0]), tuple(sides[1])
