"""List form: a header, then a hex a line."""

import re
from array import array
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from hexlos.checks import LISTED, listed, shown
from hexlos.errors import MapError
from hexlos.grid import Ints
from hexlos.lengths import FOOT
from hexlos.limits import MAX_HEIGHT, MAX_SIDE
from hexlos.sources.csv.cells import Column, Row, cleaned, is_comment, rows
from hexlos.sources.csv.header import ListHeader
from hexlos.sources.csv.numbers import floats, wholes
from hexlos.sources.csv.other_columns import Samples, holds_notes, refuse_misnamed, with_gis_scale
from hexlos.sources.csv.positions import on_sheet, read_positions
from hexlos.sources.heights import based_on, to_levels, within_limits
from hexlos.sources.hexlist import FROM_TERRAIN, HexList
from hexlos.sources.options import MapOptions
from hexlos.sources.printed import BATCH
from hexlos.sources.remarks import Remarks
from hexlos.terrain.fields import OPTIONAL_FIELDS, Field

MAX_LINES = MAX_SIDE * MAX_SIDE + 100_000
"""The largest map, with room for titles and seams."""

_WHOLE_LEVELS = (
    "levels are whole numbers. For metres or feet, name a list's column elevation_m or elevation_ft"
)
_NO_DATA = (-9999, -32767, -32768, 32767, -99999)
_YES, _NO = ("1", "true", "yes", "y", "x"), ("", "0", "false", "no", "n")
_SAMPLED = 256
"""How many different texts are kept of a column that is not read."""


def read_list(
    text: str, header: ListHeader, options: MapOptions, remarks: Remarks
) -> tuple[HexList, MapOptions]:
    if (count := text.count("\n")) > MAX_LINES:
        raise MapError(f"the file has {count:,} lines; the size limit is {MAX_LINES:,}")
    columns, others = _columns(text, header, options.decimal)
    for role in filter(columns.get, ("walls", "hindrance")):
        if holds_notes(role, columns[role].name, columns[role].texts, remarks):
            del columns[role]
    refuse_misnamed(header, others, options, remarks)
    height, sheet = header.heights[0], options.joined_sheet
    keep = _with_heights(columns, height, remarks)
    if sheet and "hex" in columns:
        keep &= on_sheet(columns["hex"], sheet)
    columns = {role: column.only(keep) for role, column in columns.items()}
    lines = columns[height].lines
    if not lines.size:
        which = f"of sheet {sheet.name} " if sheet else ""
        raise MapError(f"the map has no hexes: no line {which}under the header gives a height")

    options = with_gis_scale(header, others, options, remarks)
    level, options = _levels(columns[height], height, options)
    col, row, labels, options = read_positions(columns, header, options, remarks)
    terrain, optional = columns.get("terrain"), (f for f in OPTIONAL_FIELDS if f.name in columns)
    hexes = HexList(
        col,
        row,
        level,
        terrain.texts if terrain else [""],
        terrain.codes if terrain else np.zeros(lines.size, np.int32),
        overrides={f.name: _overrides(columns[f.name], f) for f in optional},
        labels=labels,
        walls=columns.get("walls"),
        lines=lines,
    )
    return hexes, options


def checked_levels(column: Column) -> NDArray[np.int16]:
    levels = wholes(column, _WHOLE_LEVELS)
    column.refuse(np.abs(levels) > MAX_HEIGHT, f"is past the limit of ±{MAX_HEIGHT:,} levels")
    column.refuse(levels == -9999, "looks like a mark for no data; leave the cell empty")
    return levels.astype(np.int16)


def _columns(
    text: str, header: ListHeader, decimal: str | None
) -> tuple[dict[str, Column], Samples]:
    """The columns that have a role, without the rows that hold no hex; samples of the others."""
    width = len(header.titles)
    first_is_used = 0 in header.columns.values()

    def holds_a_hex(row: Row) -> bool:
        line, cells = row
        if line <= header.line or not cells:
            return False
        if "#" in cells[0] and is_comment(cells[0]) and (first_is_used or not any(cells[1:])):
            return False
        if len(cells) < width:
            cells += [""] * (width - len(cells))
        elif len(cells) > width and (extra := "".join(cells[width:]).strip()):
            raise MapError(
                f"line {line}: {shown(extra)} is beyond the last column; "
                f"put quotes round a cell that holds {header.separator!r}, or name the column"
            )
        return True

    known: dict[str, dict[str, int]] = {role: {} for role in header.columns}
    codes = {role: array("i") for role in header.columns}
    lines = array("i")
    others: dict[int, dict[str, None]] = {
        index: {} for index in range(width) if index not in header.columns.values()
    }
    body = filter(holds_a_hex, rows(text, header.separator))
    while batch := list(islice(body, BATCH)):
        lines.extend([line for line, _ in batch])
        for role, index in header.columns.items():
            seen = known[role]
            codes[role].extend([seen.setdefault(cells[index], len(seen)) for _, cells in batch])
        for index, sample in others.items():
            if len(sample) < _SAMPLED:
                sample.update({cells[index]: None for _, cells in batch})
    samples = {index: [*map(cleaned, sample)] for index, sample in others.items() if sample}
    columns = {
        role: Column(
            header.titles[index][:40],
            [cleaned(cell) for cell in known.pop(role)],
            np.asarray(codes[role], np.int32),
            np.asarray(lines, np.int32),
            header.separator,
            decimal,
        )
        for role, index in header.columns.items()
    }
    return columns, samples


def _with_heights(columns: dict[str, Column], height: str, remarks: Remarks) -> NDArray[np.bool_]:
    """Which rows give a height. The others are blank, or holes, or the header again."""
    heights = columns[height]
    keep = heights.filled()
    for role in filter(columns.get, ("terrain", "obstacle")):
        problem = f"is empty, but the hex has {role}; give it a height"
        heights.refuse(columns[role].filled() & ~keep, problem)
    holes = heights.lines[~keep & np.any([c.filled() for c in columns.values()], axis=0)]
    if holes.size:
        lines = listed(holes[:LISTED].tolist(), holes.size)
        written = {re.sub("[.,]0*$", "", text) for text in heights.texts}
        if height == "level" and "1" in written and "0" not in written:
            raise MapError(
                f"line {lines}: no level is given, and as no line says 0, it may be 0 or a hole; "
                "write 0, or delete the line for a hole"
            )
        remarks.notes.append(f"no height on line {lines}, so no hex")
    title = heights.name.lstrip("# ").casefold()
    repeats = [code for code, text in enumerate(heights.texts) if text.casefold() == title]
    return keep & ~np.isin(heights.codes, repeats)


def _levels(column: Column, unit: str, options: MapOptions) -> tuple[NDArray[np.int16], MapOptions]:
    """With the options in which a lowest base height has become a length."""
    if unit == "level":
        options.refuse(("base_height",), "heights in levels")
        return checked_levels(column), options
    heights = floats(column, unit)
    marks = np.isin(heights, _NO_DATA)[column.codes]
    column.refuse(marks, "looks like a mark for no data; leave the cell empty")
    metres = heights * (FOOT if unit == "ft" else 1)
    options = based_on(metres, options)
    return within_limits(to_levels(metres, options), options)[column.codes], options


def _overrides(column: Column, field: Field) -> Ints:
    """A field's value in each cell. An empty cell, or a "no", leaves it to the terrain."""
    if field.is_flag:
        meanings = dict.fromkeys((*_YES, field.name), 1) | dict.fromkeys(_NO, FROM_TERRAIN)
        answers = [meanings.get(re.sub(r"[.,]0+$", "", t[:20].lower())) for t in column.texts]
        if None in answers:
            raise column.fault(answers.index(None), "is neither yes nor no; use 1 or 0")
        return np.array(answers, np.int64)[column.codes]
    values = wholes(column, empty=FROM_TERRAIN)
    beyond = column.filled() & ((values < field.least) | (values > field.most))
    column.refuse(beyond, f"is not from {field.least:,} to {field.most:,}")
    return values
