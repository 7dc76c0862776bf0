"""Grid form: a map row a line, with or without a spreadsheet's numbered edges."""

import re
from collections import Counter
from dataclasses import replace
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from hexlos.checks import listed, shown
from hexlos.errors import MapError
from hexlos.limits import MAX_SIDE
from hexlos.sources.csv.cells import SEPARATORS, Column, Row, cleaned, is_comment, lines, rows
from hexlos.sources.csv.header import EXPECTED
from hexlos.sources.csv.list_form import checked_levels
from hexlos.sources.hexlist import HexList
from hexlos.sources.options import MapOptions
from hexlos.sources.printed import letter_numbers
from hexlos.sources.remarks import Remarks
from hexlos.sources.walls import split_off_walls

_CELL = re.compile(r"([-+−–]?[\d.,]+(?:[eE][-+]?\d+)?)(?:[\s+]+([^\d\s+].*))?", re.DOTALL)
_EDGE_NUMBER = re.compile(r"[-+−]?\d{1,10}(?:[.,]\d{1,18})?(?:[eE][-+]?0{0,2}\d)?")
_CORNER = re.compile(r"|rows?|(row|col|column|[xy]) ?[/\\] ?(row|col|column|[xy])", re.IGNORECASE)
_STARTS_A_NUMBER = re.compile(r"[-+−–]?\d")
_LONGEST_RAMP = 8
"""One edge that counts by one for this many cells is more likely numbering than a slope."""
_MARGIN = 200
"""Rows and columns allowed beyond the map's own, for titles and numbering."""


class _Edge(NamedTuple):
    numbers: list[int]
    letters: list[str] | None = None


class GridCells(NamedTuple):
    """Where a grid lies in its text."""

    separator: str
    lines: dict[int, int]
    """By the number of a row."""
    margin: int
    """The cells to the left of the first column."""


def read_grid(
    text: str, options: MapOptions, remarks: Remarks, separator: str | None
) -> tuple[HexList, MapOptions, GridCells]:
    options.refuse(("base_height", "position"), "a grid of levels")
    separator = separator or _separator(text)
    table, widths = _table(text, separator)
    if numbered := _numbered(table, options):
        body, across, down, margin = numbered
        if down.numbers[0] > down.numbers[-1] and options.rows_from is None:
            options = replace(options, rows_from="bottom")
            remarks.notes.append("rows counted from the bottom, as they are numbered")
        frame = {"first_col": across.numbers[0], "first_row": min(down.numbers)}
        clashes = (name for name, first in frame.items() if getattr(options, name) != first)
        options.refuse(clashes, "a grid with its own numbers")
    else:
        body, margin = _bare(table, options, remarks)
        grid = options.grid(cols=max(len(cells) for _, cells in body), rows=len(body))
        across = _Edge(grid.numbers(np.arange(grid.cols))[0].tolist())
        down = _Edge(grid.numbers(np.arange(grid.rows) * grid.cols)[1].tolist())
    size = len(across.numbers), len(down.numbers)
    if options.size not in (None, size):
        raise MapError(f"the grid is {size[0]}x{size[1]}, which is not what `size` says")
    row_lines = {row: line for row, (line, _) in zip(down.numbers, body, strict=True)}
    form = GridCells(separator, row_lines, margin)
    hexes = _hexes(body, across, down, form, options.decimal)
    _check_widths(widths, options, remarks)  # a bad cell, as in woods,road, may be the cause
    options = replace(options, size=size, first_col=across.numbers[0], first_row=min(down.numbers))
    return hexes, options, form


def split_cell(cell: str) -> tuple[str, str, str] | None:
    """The level, terrain and walls of "3 woods NE=1"; None unless it starts with a level."""
    match = _CELL.fullmatch(cell)
    parts = match and (match[1], *split_off_walls(match[2] or ""))
    return parts if parts and parts[1] not in ("m", "ft") else None


def _separator(text: str) -> str:
    """The first of SEPARATORS that is in most of the lines that hold levels."""
    written = (line for line in lines(text) if not line.lstrip('" ').startswith("#"))
    sample = [line.strip(" \n") for line in islice(written, _MARGIN) if re.search(r"\d", line)]
    levelled = [line for line in sample if not line[0].isalpha()] or sample
    for separator in SEPARATORS[:-1]:
        # A stray tab beside a comma separates nothing.
        stray = re.compile(r"[,;]\t|\t[,;]|[,;][^\t]*\t$" if separator == "\t" else "(?!)")
        holding = (separator in line and not stray.search(line[:2000]) for line in levelled)
        if 2 * sum(holding) > len(levelled):
            return separator
    spaced = all(re.fullmatch(r'(?:[-+\d.eE\s]|"[^"]*")+', line) for line in levelled)
    return " " if spaced else ","


def _table(text: str, separator: str) -> tuple[list[Row], dict[int, int]]:
    """Cleaned rows without comments, empty lines, or empty cells at their ends.

    Also, by line: how many cells a row of levels was written with.
    """
    table: list[Row] = []
    shared: dict[str, str] = {}
    widths: dict[int, int] = {}
    blanks: list[Row] = []
    for line, cells in rows(text, separator):
        if not cells or is_comment(cells[0]) or (len(cells) == 1 and not cleaned(cells[0])):
            continue
        row = [shared[c] if c in shared else shared.setdefault(c, cleaned(c)) for c in cells]
        if sum(bool(_STARTS_A_NUMBER.match(cell)) for cell in row[:20]) > 1:
            widths[line] = len(row)
        while row and not row[-1]:
            row.pop()
        if not row:
            blanks += [(line, row)] * (len(blanks) < 2 * MAX_SIDE)
            continue
        table += [*blanks, (line, row)]
        blanks = []
        if max(len(table), len(row)) > MAX_SIDE + _MARGIN:
            raise MapError(
                f"line {line}: the size limit of a grid is {MAX_SIDE:,} rows and {MAX_SIDE:,} "
                f"columns; if this is a list, {EXPECTED}"
            )
    return table, widths


def _check_widths(widths: dict[int, int], options: MapOptions, remarks: Remarks) -> None:
    """A skipped cell shifts the rest of its row. But a map's edge may be ragged, or zigzag."""
    counts = list(widths.values())
    if len(set(counts)) < 2:
        return
    usual, often = Counter(counts).most_common(1)[0]
    unusual = [index for index, count in enumerate(counts) if count != usual]
    by_turns = counts[2:] == counts[:-2] and sum(count < max(counts) for count in counts) > 1
    are_lone = 2 * often > len(counts) and all(b - a > 1 for a, b in pairwise(unusual))
    if are_lone and not by_turns and unusual[0] < len(counts) - 1 and not options.size:
        line, count = list(widths.items())[unusual[0]]
        raise MapError(
            f"line {line} has {count} cells, where most rows have {usual}; "
            f"{'add the missing' if count < usual else 'delete the extra'} cell. "
            "If short rows do end in holes, give the map's `size`"
        )
    remarks.notes.append("short rows end in holes")


def _numbered(table: list[Row], options: MapOptions) -> tuple[list[Row], _Edge, _Edge, int] | None:
    """The rows inside a numbered top and left edge, if there is one; the numbers; the margin."""
    filled = [(line, cells) for line, cells in table if cells]
    while len(filled) > 1 and is_title(top := filled[0][1], options):
        if _edge(top[_indent(filled[1][1]) + 1 :], options):  # letters over the columns
            break
        del filled[0]
    if len(filled) < 2:
        return None
    indent = min(_indent(cells) for _, cells in filled)
    (top_line, top), *body = [(line, cells[indent:]) for line, cells in filled]
    across = _edge(top[1:], options) if _CORNER.fullmatch(top[0]) else None
    down = _edge([cells[0] for _, cells in body], options)
    if not across or not down or across.numbers[0] > across.numbers[-1]:
        return None
    for line, cells in body:
        if len(cells) > len(top):
            raise MapError(
                f"line {line}: {shown(cells[-1])} is beyond the last column that line {top_line} "
                "numbers; number the column, or delete the cell"
            )
    return [(line, cells[1:]) for line, cells in body], across, down, indent + 1


def _indent(cells: list[str]) -> int:
    return next(index for index, cell in enumerate(cells) if cell)


def _edge(cells: list[str], options: MapOptions) -> _Edge | None:
    """The numbers of an edge, if its cells are consecutive numbers or letters."""
    if cells and all(_EDGE_NUMBER.fullmatch(cell) for cell in cells):
        numbers = [float(cell.replace(",", ".").replace("−", "-")) for cell in cells]
        if not all(number.is_integer() and abs(number) < 1e12 for number in numbers):
            return None
        axis = _Edge([int(number) for number in numbers])
    elif cells and all(re.fullmatch(r"([A-Za-z])\1{0,8}|[A-Za-z]{2,3}", cell) for cell in cells):
        axis = _Edge(letter_numbers(cells, options.letters)[0].tolist(), cells)
    else:
        return None
    steps = {later - earlier for earlier, later in pairwise(axis.numbers)}
    return axis if steps <= {1} or steps == {-1} else None


def is_title(cells: list[str], options: MapOptions) -> bool:
    """Whether a row starts with words and not levels. "1863 Gettysburg" is not a level."""
    filled = [cell for cell in cells if cell]
    if len(filled) == 1 and (match := _CELL.fullmatch(filled[0])):
        words = match[2] and not any(map(options.names_terrain, match[2].split("+")))
        return bool(words) and len(match[1]) > 2
    return not any(_CELL.fullmatch(cell) for cell in filled[:2])


def _bare(table: list[Row], options: MapOptions, remarks: Remarks) -> tuple[list[Row], int]:
    """The rows of a grid without numbered edges, and its margin. `size` settles any doubt."""
    start = next((i for i, (_, c) in enumerate(table) if not is_title(c, options)), len(table))
    above, body = table[:start], table[start:]
    if not body:
        raise MapError(f"no line holds a level; {EXPECTED}")
    width = max(len(cells) for _, cells in body)
    for line, cells in above:
        # Words over two or more columns may be a header that was meant to be understood.
        if sum(map(bool, cells)) >= max(2, min(width, 3)):
            raise MapError(
                f"line {line}: {shown(', '.join(cells))} is not a header that hexlos knows; "
                f"{EXPECTED}, and a grid's edges count up by one"
            )
    if above:
        remarks.notes.append(f"the grid starts at line {body[0][0]}")
    filled = [(line, cells) for line, cells in body if cells]
    margin = min(_indent(cells) for _, cells in filled)
    cols, height = options.size or (None, None)
    double_spaced = len(filled) > 2 and body[::2] == filled
    if height == len(filled) or (height is None and double_spaced):
        body = filled
    sized = f"set `size` to {width}x{len(body)}"
    if height is None and (empty := listed([line for line, cells in body if not cells])):
        raise MapError(f"line {empty} is empty; delete it. If it is a row of holes, {sized}")
    if cols == width:
        margin = 0
    elif margin and cols is None and not above:
        raise MapError(f"the first column is empty; delete it. If it is holes, {sized}")
    elif margin:
        remarks.notes.append("the empty cells on the left are a margin, unless `size` counts them")
    body = [(line, cells[margin:]) for line, cells in body]
    if options.size is None:
        _refuse_lookalikes(body, width - margin, options)
    return body, margin


def _refuse_lookalikes(body: list[Row], width: int, options: MapOptions) -> None:
    """Raises MapError if the levels look like faulty numbering, or like a list with no header."""
    filled = [cells for _, cells in body]
    top, left = filled[0], [cells[0] for cells in filled]
    second_row = filled[1] if len(filled) > 1 else top
    second_column = ["".join(cells[1:2]) for cells in filled] if width > 1 else left
    counting = [
        len(edge) - 1
        for edge, beside in ((top, second_row), (left, second_column))
        if len(edge) > 3 and _edge(edge[1:], options) and not _edge(beside[1:], options)
    ]
    as_levels = f"if they are all levels, set `size` to {width}x{len(body)}"
    if counting and (not top[0] or len(counting) == 2 or counting[0] >= _LONGEST_RAMP):
        raise MapError(
            f"line {body[0][0]}: the first row or column looks like numbering, but for that the "
            f"corner must be empty and both must count by one; {as_levels}"
        )
    if width <= 3 < len(filled) // 2 and len({(*c[: width - 1],) for c in filled}) == len(filled):
        raise MapError(f"this looks like a list with no header; {EXPECTED}. Or {as_levels}")


def _hexes(
    body: list[Row], across: _Edge, down: _Edge, form: GridCells, decimal: str | None
) -> HexList:
    known = {"": 0}
    table = np.zeros((len(body), len(across.numbers)), np.int32)
    for codes, (_, cells) in zip(table, body, strict=True):
        codes[: len(cells)] = [known.setdefault(cell, len(known)) for cell in cells]
    y, x = np.nonzero(table)
    texts, at = list(known)[1:], np.array([line for line, _ in body], np.int32)[y]
    column = Column("", texts, table[y, x] - 1, at, form.separator, decimal, x + 1 + form.margin)
    split = [*map(split_cell, texts)]
    if None in split:
        hint = "" if form.margin else f"\nIf this is not a grid: {EXPECTED}"
        raise column.fault(split.index(None), f"is not a level; write 3, or 3 woods+crest{hint}")
    levels, terrain, walls = ([parts[part] for parts in split if parts] for part in range(3))
    labels = None
    if across.letters and not down.letters:
        labels = [f"{across.letters[i]}{down.numbers[j]}" for i, j in zip(x, y, strict=True)]
    elif down.letters and not across.letters:
        labels = [f"{down.letters[j]}{across.numbers[i]}" for i, j in zip(x, y, strict=True)]
    return HexList(
        np.array(across.numbers, np.int64)[x],
        np.array(down.numbers, np.int64)[y],
        checked_levels(replace(column, texts=levels)),
        terrain,
        column.codes,
        overrides={},
        labels=labels,
        walls=replace(column, texts=walls),
    )
