"""The labels printed on maps, as columns and rows."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from hexlos.checks import one_line, shown
from hexlos.errors import MapError
from hexlos.grid import Grid, Ints

_SEPARATED = re.compile(r"([^\W\d_]{0,9})\s*(-?[0-9]{1,10})\s*([-–.,:/_\s])\s*(-?[0-9]{1,10})")
_UNSEPARATED = re.compile(r"([A-Za-z]{0,9})\s*([0-9]{1,10})")
_AS_TEXT = "format the column as text and type the labels again, or add col and row columns"

BATCH = 64
"""Lines parsed at once. A larger batch's objects outlive a garbage collection, and then set off
full collections that walk the long lists, so that time grows as the square of the file."""

Place = Callable[[int], str]
"""Where the label with this index stands, such as "line 12"."""


class SheetChoice(NamedTuple):
    """The name of the sheet to read from a file, and the names of all the scenario's sheets."""

    name: str
    placed: tuple[str, ...]
    shares_file: bool
    """Whether the file is the scenario's one source, where only prefixes tell the sheets apart."""


class Printed(NamedTuple):
    """What some labels say. `sheets` are their prefixes in upper case, with "" for none."""

    col: Ints
    row: Ints
    sheets: set[str]
    note: str | None = None


def parse_labels(labels: Sequence[str], letters: str | None, place: Place) -> Printed:
    """Reads a map's labels together: some styles can only be told from the whole set."""
    if _SEPARATED.fullmatch(labels[0]):
        sheets, cols, marks, rows = _split(_SEPARATED, labels, place)
        if set(marks) <= {".", ","}:
            _refuse_decimals(labels, cols, rows, place)
        return Printed(_numbers(cols), _numbers(rows), {sheet.upper() for sheet in sheets})
    prefixes, digits = _split(_UNSEPARATED, labels, place)
    if any(prefixes) and not all(prefixes):
        raise _other_style(labels, [bool(p) for p in prefixes].index(not prefixes[0]), place)
    if not prefixes[0] or (letters is None and {len(d) for d in digits} in ({4}, {6})):
        half = _half_width(labels, digits, place)
        col, row = np.divmod(_numbers(digits), 10**half)
        note = f"labels read as {'C' * half}{'R' * half}"
        return Printed(col, row, {sheet.upper() for sheet in prefixes}, note)
    col, style = letter_numbers(prefixes, letters)
    past_z = "AA, BB" if style == "doubled" else "AA, AB"
    how = f"columns after Z read as {past_z} (`letters`)" if col.max() > 26 else None
    return Printed(col, _numbers(digits), {""}, how)


def refuse_h3(text: str, place: str) -> None:
    if re.fullmatch("8[0-9a-f]{13}f", text.lower()):
        raise MapError(
            f"{place}: H3 cells such as {text} lie on a sphere, and are not read; "
            "load a DEM of that ground, with `hex_size`"
        )


def letter_style(names: set[str]) -> str:
    """How these columns go on after Z: "doubled" if there is a BB or the like, but no AB."""
    doubled = any(len(name) > 1 and name != "AA" for name in names)
    return "doubled" if doubled and all(len(set(name)) == 1 for name in names) else "spreadsheet"


def letter_numbers(names: Sequence[str], letters: str | None) -> tuple[Ints, str]:
    """Lettered columns as numbers, where A is 1, and their style: `letters`, or else their own."""
    style, numbers = letters or letter_style({name.upper() for name in set(names)}), {}
    for name in dict.fromkeys(names):
        places = [ord(letter) - ord("A") + 1 for letter in name.upper()]
        if style == "spreadsheet":
            numbers[name] = reduce(lambda number, place: 26 * number + place, places)
        elif len(set(places)) == 1:
            numbers[name] = 26 * (len(name) - 1) + places[0]
        else:
            raise MapError(f"column {name} does not fit AA, BB, CC; set `letters` to spreadsheet")
    return np.array([numbers[name] for name in names], np.int64), style


def column_letters(grid: Grid, style: str) -> list[str]:
    """The names of a grid's columns: the inverse of `letter_numbers`."""

    def name(number: int) -> str:
        laps, place = divmod(number - 1, 26)
        letter = chr(ord("A") + place)
        return letter * (laps + 1) if style == "doubled" else (name(laps) if laps else "") + letter

    cols = range(grid.first_col, grid.first_col + grid.cols)
    last = 9 * 26 if style == "doubled" else 26**3 + 26**2 + 26  # ZZZZZZZZZ, or ZZZ
    if cols[0] < 1 or cols[-1] > last:
        raise MapError(f"lettered columns run from 1, which is A, to {last:,}; see `first_col`")
    return [name(col) for col in cols]


def labels_like(example: str, grid: Grid, letters: str) -> list[str] | None:
    """Every position's label in the style of `example`, or None where that is CC.RR."""
    cols = range(grid.first_col, grid.first_col + grid.cols)
    rows = grid.numbers(np.arange(0, grid.size, grid.cols))[1].tolist()
    if match := _SEPARATED.fullmatch(example):
        sheet, col, mark, row = match.groups()
        if not sheet and mark == ".":
            return None
        width = max(len(col) * (col[0] == "0"), len(row) * (row[0] == "0"), 2)
        starts = [f"{sheet}{number:0{width}d}{mark}" for number in cols]
    else:
        (prefix,), (digits,) = _split(_UNSEPARATED, [example], lambda _: "anchor")
        if prefix and len(digits) not in (4, 6):
            width, starts = len(digits) * (digits[0] == "0"), column_letters(grid, letters)
            fits = min(rows) >= 0
        else:
            width = (len(digits) + 1) // 2
            starts = [f"{prefix}{number:0{width}d}" for number in cols]
            fits = min(cols[0], *rows) >= 0 and max(cols[-1], *rows) < 10**width
        if not fits:
            raise MapError(f"labels like {example} cannot name every hex; write it as CC.RR")
    return [f"{start}{number:0{width}d}" for number in rows for start in starts]


def _split(style: re.Pattern[str], labels: Sequence[str], place: Place) -> list[list[str]]:
    parts: list[list[str]] = [[] for _ in range(style.groups)]
    shared: dict[str, str] = {}  # a million labels have few different parts
    for start in range(0, len(labels), BATCH):
        matches = [style.fullmatch(label) for label in labels[start : start + BATCH]]
        if None in matches:
            raise _other_style(labels, start + matches.index(None), place)
        groups = zip(*(match.groups() for match in matches if match), strict=True)
        for part, texts in zip(parts, groups, strict=True):
            part.extend(map(shared.setdefault, texts, texts))
    return parts


def _other_style(labels: Sequence[str], index: int, place: Place) -> MapError:
    label = labels[index]
    refuse_h3(label, place(index))
    if not (_SEPARATED.fullmatch(label) or _UNSEPARATED.fullmatch(label)):
        dated = re.fullmatch(r"\d+[-/. ]+\w+([-/. ]+\d+)?[ :\d]*|[^\W\d]{3}-\d+", label[:40])
        fix = f"if a spreadsheet made it a date, {_AS_TEXT}" if dated else "use 12.34, 1234 or B7"
        return MapError(f"{place(index)}: {shown(label)} is not a hex label; {fix}")
    clash = f"{place(index)}: the label {shown(label)} is not in the style of {shown(labels[0])}"
    numeric = all(re.fullmatch(r"[-\d.,]+", text) for text in (label, labels[0]))
    fix = f"a spreadsheet probably turned the labels into numbers: {_AS_TEXT}"
    return MapError(f"{clash}; {fix if numeric else 'use one style throughout'}")


def _refuse_decimals(labels: Sequence[str], cols: list[str], rows: list[str], place: Place) -> None:
    """A spreadsheet that takes 1.10 for a number saves it as 1.1, which is another hex."""
    counts = Counter(rows)
    padded = [len(row) for row in counts if row[0] == "0" and len(row) > 1]
    longest = max(map(len, counts))
    if padded:
        width = max(padded)
        cut = {row for row in counts if len(row) < width}
    elif any(row.endswith("0") and row != "0" for row in counts):
        return
    elif longest > 1:  # 1.19, 1.2, 1.21
        width, full = longest, {int(row) for row in counts if len(row) == longest}
        restored = {row: int(row.ljust(width, "0")) for row in counts if len(row) < width}
        cut = {row for row, number in restored.items() if {number - 1, number + 1} & full}
    else:  # 1.8, 1.9, 1.1
        width, cut = 2, {"1"} if counts["1"] >= 2 * counts["9"] > 0 else set()
        ones = [col for col, row in zip(cols, rows, strict=True) if row == "1"]
        cut = cut if len(set(ones)) * 2 <= len(ones) else set()
    if set(counts) == {"0"} and min(map(len, cols)) >= 3 and cols[0][0] != "0":
        numbers = np.unique(_numbers(cols))
        if numbers[-1] - numbers[0] >= numbers.size:
            raise MapError(f"{place(0)}: the label {labels[0]} was saved as a number; {_AS_TEXT}")
    if not cut:
        return
    index = next(i for i, row in enumerate(rows) if row in cut)
    label = one_line(labels[index])
    across, down = _numbers(cols), _numbers(rows)
    same = np.flatnonzero((across == across[index]) & (down == down[index])).tolist()
    fault = f"{place(index)}: the label {label} has fewer digits than others"
    if len(same) > 1:
        fault = f"hex {label} is there twice, at {place(same[0])} and {place(same[1])}"
    raise MapError(
        f"{fault}; a spreadsheet probably turned the label "
        f"{label}{'0' * (width - len(rows[index]))} into a number.\nTo mend it, {_AS_TEXT}"
    )


def _half_width(labels: Sequence[str], digits: list[str], place: Place) -> int:
    """How many of the digits are the row. A spreadsheet may have dropped zeros from the front."""
    lengths = set(map(len, digits))
    half = (max(lengths) + 1) // 2
    if lengths == {2 * half}:
        return half
    numbers = np.unique(_numbers(digits))
    col, row = np.divmod(numbers, 10**half)
    kept_zeros = any(text[0] == "0" and len(text) > 1 for text in digits)
    counted = numbers[0] <= 1 and numbers[-1] - numbers[0] < numbers.size  # 1, 2, 3: not places
    scattered = half > 2 and numbers.size * 2 < (np.ptp(col) + 1) * (np.ptp(row) + 1)
    if half == 1 or counted or scattered or (kept_zeros and max(lengths) % 2):
        index = max(range(len(digits)), key=lambda i: len(digits[i]))
        raise MapError(
            f"{place(index)}: it is not clear where the column ends in {shown(labels[index])}; "
            "write the labels with a separator, as in 12.34, or add col and row columns"
        )
    return half


def _numbers(texts: list[str]) -> Ints:
    return np.fromiter(map(int, texts), np.int64, len(texts))
