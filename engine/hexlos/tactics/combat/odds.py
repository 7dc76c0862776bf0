"""The columns of an odds table."""

import re
from collections.abc import Sequence
from fractions import Fraction

from hexlos.tactics.records import refuse

_NUMBER = r"([0-9]{1,6}(?:\.[0-9]{1,6})?)"
_COLUMN = re.compile(f"<?{_NUMBER}:{_NUMBER}")


def ratio_of(column: str, key: str = "the column") -> Fraction:
    """Attack over defence in a heading such as "3:1", "1:1.5" or "<1:4"."""
    match = _COLUMN.fullmatch(column)
    if not match or not Fraction(match[1]) or not Fraction(match[2]):
        raise refuse(key, column, 'write odds as in "3:1", "1:1.5" or "<1:4"')
    return Fraction(match[1]) / Fraction(match[2])


def require_ascending(columns: Sequence[str]) -> None:
    """Checks that odds rise from left to right. Only the first may be a "<" column."""
    ratios = [ratio_of(column, f"columns[{n}]") for n, column in enumerate(columns, 1)]
    catch_all = columns[0].startswith("<")
    if catch_all and columns[0][1:] != columns[1]:
        raise refuse("columns[1]", columns[0], f'before "{columns[1]}" it must be "<{columns[1]}"')
    for index in range(1 + catch_all, len(columns)):
        if columns[index].startswith("<") or ratios[index] <= ratios[index - 1]:
            fix = 'list the columns from the worst odds to the best, with "<" only on the first'
            raise refuse(f"columns[{index + 1}]", columns[index], fix)


def nearest_column(columns: Sequence[str], ratio: Fraction) -> int:
    """The index of the column nearest to these odds. Halfway favours the defender."""
    catch_all = columns[0].startswith("<")
    if catch_all and ratio < ratio_of(columns[0]):
        return 0
    return min(
        range(catch_all, len(columns)),
        key=lambda index: abs(_advantage(ratio_of(columns[index])) - _advantage(ratio)),
    )


def _advantage(ratio: Fraction) -> Fraction:
    """Larger strength over smaller, on one scale: 1:3 is -2, 1:1 is 0 and 3:1 is 2."""
    return ratio - 1 if ratio >= 1 else 1 - 1 / ratio
