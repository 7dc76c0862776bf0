"""Grid form: a map row a line, with or without a spreadsheet's numbered edges."""

import re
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
from hexlos.sources.csv.numbers import NumberReader
from hexlos.sources.hexlist import HexList
from hexlos.sources.options import MapOptions
from hexlos.sources.printed import letter_number, letter_style
from hexlos.sources.remarks import Remarks
from hexlos.sources.walls import split_off_walls
from hexlos.terrain.names import HARMLESS, TERRAIN_HEIGHTS, split_names

_CELL = re.compile(r"([-+−–]?[\d.,]+(?:[eE][-+]?\d+)?)(?:[\s+]+([^\d\s+].*))?", re.DOTALL)
_EDGE_NUMBER = re.compile(r"[-+−]?\d{1,10}(?:[.,]\d{1,18})?(?:[eE][-+]?0{0,2}\d)?")
_CORNER = re.compile(r"|rows?|(row|col|column|[xy]) ?[/\\] ?(row|col|column|[xy])", re.IGNORECASE)
_STARTS_A_NUMBER = re.compile(r"[-+−–]?\d")
_WHOLE_LEVELS = "a grid holds whole levels. For elevation_m or elevation_ft, use list form"
_MARGIN = 200
"""Rows and columns allowed beyond the map's own, for titles and numbering."""


class _Axis(NamedTuple):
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
    table = _table(text, separator, remarks)
    if numbered := _numbered(table, options):
        body, across, down, margin = numbered
        if down.numbers[0] > down.numbers[-1] and options.rows_from is None:
            options = replace(options, rows_from="bottom")
            remarks.notes.append("rows counted from the bottom, as they are numbered")
        frame = {"first_col": across.numbers[0], "first_row": min(down.numbers)}
        for name, first in frame.items():
            if getattr(options, name) not in (None, first):
                options.refuse((name,), "a grid with its own numbers")
        options = replace(options, first_col=across.numbers[0], first_row=min(down.numbers))
    else:
        body, margin = _bare(table, options, remarks), 0
        grid = options.grid(cols=max(len(cells) for _, cells in body), rows=len(body))
        across = _Axis(grid.numbers(np.arange(grid.cols))[0].tolist())
        down = _Axis(grid.numbers(np.arange(grid.rows) * grid.cols)[1].tolist())
        options = replace(options, first_col=grid.first_col, first_row=grid.first_row)
    size = len(across.numbers), len(down.numbers)
    if options.size not in (None, size):
        raise MapError(f"the grid is {size[0]}x{size[1]}, which is not what `size` says")
    numbers = NumberReader(separator, options.decimal)
    row_lines = {row: line for row, (line, _) in zip(down.numbers, body, strict=True)}
    hexes = _hexes(body, across, down, numbers, margin)
    return hexes, replace(options, size=size), GridCells(separator, row_lines, margin)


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


def _table(text: str, separator: str, remarks: Remarks) -> list[Row]:
    """Cleaned rows without comments, empty lines, or empty cells at their ends."""
    table: list[Row] = []
    shared: dict[str, str] = {}
    widths: dict[int, int] = {}
    blanks: list[Row] = []
    for line, cells in rows(text, separator):
        if not cells or is_comment(cells[0]) or (len(cells) == 1 and not cleaned(cells[0])):
            continue
        row = [shared[c] if c in shared else shared.setdefault(c, cleaned(c)) for c in cells]
        if sum(bool(_STARTS_A_NUMBER.match(cell)) for cell in row[:20]) > 1:
            widths.setdefault(len(row), line)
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
    if len(widths) > 1:
        short, long = min(widths), max(widths)
        remarks.doubts.append(
            f"line {widths[short]} has {short} cells and line {widths[long]} has {long}; "
            "short rows end in holes, so check that no cell was skipped"
        )
    return table


def _numbered(table: list[Row], options: MapOptions) -> tuple[list[Row], _Axis, _Axis, int] | None:
    """The rows inside a numbered top and left edge, if there is one; the numbers; the margin."""
    filled = [(line, cells) for line, cells in table if cells]
    while len(filled) > 1 and is_title(top := filled[0][1], options):
        if _axis(top[_indent(filled[1][1]) + 1 :], options):  # letters over the columns
            break
        del filled[0]
    if len(filled) < 2:
        return None
    indent = min(_indent(cells) for _, cells in filled)
    (top_line, top), *body = [(line, cells[indent:]) for line, cells in filled]
    across = _axis(top[1:], options) if _CORNER.fullmatch(top[0]) else None
    down = _axis([cells[0] for _, cells in body], options)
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


def _axis(cells: list[str], options: MapOptions) -> _Axis | None:
    """The numbers of an edge, if its cells are consecutive numbers or letters."""
    if cells and all(_EDGE_NUMBER.fullmatch(cell) for cell in cells):
        numbers = [float(cell.replace(",", ".").replace("−", "-")) for cell in cells]
        if not all(number.is_integer() and abs(number) < 1e12 for number in numbers):
            return None
        axis = _Axis([int(number) for number in numbers])
    elif cells and all(re.fullmatch(r"([A-Za-z])\1{0,8}|[A-Za-z]{2,3}", cell) for cell in cells):
        names = [cell.upper() for cell in cells]
        style = options.letters or letter_style(set(names))
        axis = _Axis([letter_number(name, style) for name in names], cells)
    else:
        return None
    steps = {later - earlier for earlier, later in pairwise(axis.numbers)}
    return axis if steps <= {1} or steps == {-1} else None


def is_title(cells: list[str], options: MapOptions) -> bool:
    """Whether a row starts with words and not levels. "1863 Gettysburg" is not a level."""
    known = {*TERRAIN_HEIGHTS, *HARMLESS, *options.terrain_heights, "crest"}
    filled = [cell for cell in cells if cell]
    if len(filled) == 1 and (match := _CELL.fullmatch(filled[0])):
        words = match[2] and not known & set(split_names(match[2]))
        return bool(words) and len(match[1]) > 2
    return not any(_CELL.fullmatch(cell) for cell in filled[:2])


def _bare(table: list[Row], options: MapOptions, remarks: Remarks) -> list[Row]:
    """The rows of a grid without numbered edges."""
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
    if any(cells for _, cells in above):
        remarks.notes.append(f"the grid starts at line {body[0][0]}, under a title")
    elif above:
        remarks.doubts.append(f"the empty rows above line {body[0][0]} are not counted as rows")
    if empty := [line for line, cells in body if not cells]:
        remarks.doubts.append(f"line {listed(empty)} is read as a row of holes; delete it if not")
    if not any(cells[0] for _, cells in body if cells):
        remarks.doubts.append("the first column is read as holes; delete it if it is a margin")
    _doubt_edges(body, width, options, remarks)
    return body


def _doubt_edges(body: list[Row], width: int, options: MapOptions, remarks: Remarks) -> None:
    """Warns if what is read as levels looks like faulty numbering, or a list with no header."""
    filled = [cells for _, cells in body if cells]
    top, left = filled[0], [cells[0] for cells in filled]

    def counts(edge: list[str], beside: list[str]) -> bool:
        return len(edge) > 2 and bool(_axis(edge, options)) and not _axis(beside, options)

    second_column = ["".join(cells[1:2]) for cells in filled]
    if len(filled) > 1 and (counts(top[1:], filled[1][1:]) or counts(left[1:], second_column[1:])):
        remarks.doubts.append(
            "the first row and column are read as levels; for numbering, the corner must be "
            "empty and both must count by one"
        )
    elif width <= 3 < len(filled) // 2 and len({(*c[: width - 1],) for c in filled}) == len(filled):
        remarks.doubts.append(f"read as a grid {width} hexes wide; if it is a list, {EXPECTED}")


def _hexes(
    body: list[Row], across: _Axis, down: _Axis, numbers: NumberReader, margin: int
) -> HexList:
    known = {"": 0}
    table = np.zeros((len(body), len(across.numbers)), np.int32)
    for codes, (_, cells) in zip(table, body, strict=True):
        codes[: len(cells)] = [known.setdefault(cell, len(known)) for cell in cells]
    y, x = np.nonzero(table)
    line_numbers = np.array([line for line, _ in body], np.int32)[y]
    column = Column("", list(known)[1:], table[y, x] - 1, line_numbers, x + 1 + margin)
    levels, terrain, walls = [], [], []
    for code, cell in enumerate(column.texts):
        parts = split_cell(cell)
        if not parts:
            hint = "" if margin else f"\nIf this is not a grid: {EXPECTED}"
            raise column.fault(code, f"is not a level; write 3, or 3 woods+crest{hint}")
        levels.append(parts[0])
        terrain.append(parts[1])
        walls.append(parts[2])
    labels = None
    if across.letters and not down.letters:
        labels = [f"{across.letters[i]}{down.numbers[j]}" for i, j in zip(x, y, strict=True)]
    elif down.letters and not across.letters:
        labels = [f"{down.letters[j]}{across.numbers[i]}" for i, j in zip(x, y, strict=True)]
    return HexList(
        np.array(across.numbers, np.int64)[x],
        np.array(down.numbers, np.int64)[y],
        checked_levels(replace(column, texts=levels), numbers, _WHOLE_LEVELS),
        terrain,
        column.codes,
        where=lambda first, second: f"{column.place(first)} and {column.place(second)}",
        overrides={},
        labels=labels,
        walls=replace(column, texts=walls),
    )
