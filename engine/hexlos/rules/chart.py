"""A game's printed slope table, typed into CSV: runs across the top, rises down the side."""

import csv
import re

from hexlos.checks import shown
from hexlos.errors import RulesError
from hexlos.rules.record import MAX_TABLE_VALUES

_NUMBER = r"([0-9]{1,9})(?:[.,]0*)?"
_HEADING = re.compile(rf"[≥>=\s]*{_NUMBER}(?:\s*(?:-|–|to)\s*{_NUMBER})?\s*(?:\+|or more)?")

Line = tuple[int, list[str]]


def parse_chart(text: str) -> list[list[int]]:
    """The rows for rises from 1. A heading may be a span, as 5-7. Titles and notes are left out."""
    (top, headings), *lines = _from_headings(text)
    widths = _spans([(top, heading) for heading in headings[1:]], "run", 1)
    lines = [(n, cells) for n, cells in lines if cells[1:] or re.match(r"[≥>=\s]*\d", cells[0])]
    if not lines:
        raise RulesError("no row of slopes follows the runs")
    first = 0 if re.fullmatch(r"0+([.,]0*)?", lines[0][1][0]) else 1
    heights = _spans([(number, cells[0]) for number, cells in lines], "rise", first)
    if sum(heights) * sum(widths) > 2 * MAX_TABLE_VALUES:
        raise RulesError(f"the table is too large; the limit is {MAX_TABLE_VALUES:,} values")
    rows = []
    for (number, cells), height in zip(lines, heights, strict=True):
        if len(cells) != len(headings):
            counts = f"{len(cells) - 1} slopes, but there are {len(headings) - 1} runs"
            raise RulesError(f"line {number} has {counts}")
        slopes = [_slope(number, cell) for cell in cells[1:]]
        rows += [
            [s for s, width in zip(slopes, widths, strict=True) for _ in range(width)]
        ] * height
    if not first and any(rows.pop(0)):
        raise RulesError(f"line {lines[0][0]}: a rise of 0 has the slope 0")
    return rows


def _from_headings(text: str) -> list[Line]:
    """The lines that hold anything, from the runs on, without empty cells to either side."""
    for separator in ",;\t|":
        try:
            reader = csv.reader(text.split("\n"), delimiter=separator, skipinitialspace=True)
            rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
        except csv.Error:
            continue
        for at, (_, cells) in enumerate(rows):
            numbered = [col for col, cell in enumerate(cells) if _HEADING.fullmatch(cell)]
            if numbered and numbered[0] > 0:
                lines = [(n, _trimmed(row[numbered[0] - 1 :])) for n, row in rows[at:]]
                return [line for line in lines if line[1] and not line[1][0].startswith("#")]
    raise RulesError("no line has the runs; start with one such as: rise,1,2,3+")


def _trimmed(cells: list[str]) -> list[str]:
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _spans(headings: list[tuple[int, str]], what: str, first: int) -> list[int]:
    """How many rises or runs each heading stands for."""
    spans = []
    for number, heading in headings:
        match = _HEADING.fullmatch(heading)
        start = match and int(match[1]) + bool(re.match(r">\s*\d", heading))  # >3 is 4+
        if not match or not start == first <= int(match[2] or first):
            raise RulesError(
                f"line {number}: {what} {first} should come next, not {shown(heading)}"
            )
        spans.append(int(match[2] or first) + 1 - first)
        first += spans[-1]
    return spans


def _slope(number: int, cell: str) -> int:
    if not (match := re.fullmatch(r"([0-9]{1,9})(?:[.,]0{1,2})?", cell)):
        raise RulesError(f"line {number}: {shown(cell)} is not a whole number from 0")
    return int(match[1])
