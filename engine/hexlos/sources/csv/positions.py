"""Where each hex of a list lies: by label, by column and row, by axial coordinates or by id."""

import re
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from hexlos.checks import listed, shown
from hexlos.errors import MapError
from hexlos.grid import Ints, from_axial, label_key, plain_label
from hexlos.sources.csv.cells import Column
from hexlos.sources.csv.header import GIS_EXTENT, POSITIONS, ListHeader
from hexlos.sources.csv.numbers import wholes
from hexlos.sources.options import MapOptions
from hexlos.sources.printed import SheetChoice, letter_numbers, parse_labels
from hexlos.sources.remarks import Remarks

_PREFIX = re.compile(r"([^\W\d_]{0,9})\s*(?:-?\d+\s*[-–.,:/_\s]\s*-?\d+|\d{4}|\d{6})")
_DECIMAL = re.compile(r"-?[0-9]{1,10}(?:[.,][0-9]{1,10})?")


def read_positions(
    columns: dict[str, Column], header: ListHeader, options: MapOptions, remarks: Remarks
) -> tuple[Ints, Ints, list[str] | None, MapOptions]:
    """Columns, rows, labels unless they are all CC.RR, and the options with what they imply."""
    ways = header.positions
    if options.position:
        if options.position not in ways:
            needed = " and ".join(POSITIONS[options.position])
            raise MapError(f"position is {options.position}, but the header has no {needed}")
        ways = [options.position]
    elif ways == ["id"] and set(GIS_EXTENT) <= set(header.names):
        raise MapError(
            "this looks like a grid from QGIS, whose ids run down the columns; "
            "add row_index and col_index, or set `position` to id if they run along the rows from 0"
        )
    named = columns.get("hex")
    labels = [named.texts[code] for code in named.codes.tolist()] if named else None
    if ways[0] != "label":
        col, row, options = _numbered(ways[0], columns, options)
        return col, row, _as_names(named, labels, col, row, remarks), options

    assert named is not None and labels is not None
    try:
        col, row = _labelled(named, labels, options, remarks)
    except MapError:
        if len(ways) == 1 or (ways[1] == "id" and not options.size):
            raise
        remarks.notes.append(f"hexes placed by {' and '.join(POSITIONS[ways[1]])}, not by label")
        col, row, options = _numbered(ways[1], columns, options)
        return col, row, _as_names(named, labels, col, row, remarks), options
    if "col-row" in ways and columns["col"].filled().all() and columns["row"].filled().all():
        other_col, other_row, _ = _numbered("col-row", columns, options)
        if not (np.array_equal(col, other_col) and np.array_equal(row, other_row)):
            if _were_numbers(labels, other_col, other_row):
                names = _as_names(named, labels, other_col, other_row, remarks)
                return other_col, other_row, names, options
            # They may count from elsewhere than the labels, but must show the same map.
            shifts = np.array([col - other_col, row - other_row]).T
            fix = "correct it, or set `position` to label or col-row"
            odd_ones = (shifts != np.median(shifts, axis=0)).any(axis=1)
            named.refuse(odd_ones, f"disagrees with its col and row; {fix}")
    return col, row, None if _are_plain(labels, col, row) else labels, options


def on_sheet(labels: Column, sheet: SheetChoice) -> NDArray[np.bool_]:
    """Which rows belong to the sheet. In a file of its own, those without a prefix do."""
    matches = (_PREFIX.fullmatch(text[:60]) for text in labels.texts)
    prefixes = [match[1].upper() if match else "" for match in matches]
    for code, prefix in enumerate(prefixes):
        if prefix and prefix not in sheet.placed:
            raise labels.fault(code, f"is on no sheet of the scenario; add [sheets.{prefix}]")
        if not prefix and sheet.shares_file and re.search(r"\d", labels.texts[code]):
            raise labels.fault(code, "does not say which sheet it is on; write it as A12.34")
    return np.isin(prefixes, ["", sheet.name])[labels.codes]


def _labelled(
    column: Column, labels: list[str], options: MapOptions, remarks: Remarks
) -> tuple[Ints, Ints]:
    printed = parse_labels(labels, options.letters, lambda cell: f"line {column.lines[cell]}")
    if len(sheets := sorted(printed.sheets)) > 1:
        raise MapError(
            f"the labels are on several sheets ({listed([s or 'none' for s in sheets])}); "
            "place each under [sheets] in a scenario file"
        )
    if printed.note:
        remarks.notes.append(printed.note)
    return printed.col, printed.row


def _numbered(
    way: str, columns: dict[str, Column], options: MapOptions
) -> tuple[Ints, Ints, MapOptions]:
    if way == "col-row":
        across, row = columns["col"], wholes(columns["row"])
        if all(re.fullmatch("[A-Za-z]{1,9}", text) for text in across.texts):
            return letter_numbers(across.texts, options.letters)[0][across.codes], row, options
        return wholes(across), row, options
    if way == "axial":
        q, r = wholes(columns["q"]), wholes(columns["r"])
        col, row = from_axial(options.layout or "odd-q", q, r)
        return col, -row if options.rows_from == "bottom" else row, options
    if options.size is None:
        raise MapError(
            "ids do not say how wide the map is; call two columns col and row, "
            "or give `size`, as in 62x34, if the ids run along the rows from 0"
        )
    grid = options.grid(cols=options.size[0], rows=options.size[1])
    ids = wholes(columns["id"])
    outside = (ids < 0) | (ids >= grid.size)
    columns["id"].refuse(outside, f"is off the map; ids run from 0 to {grid.size - 1}")
    return *grid.numbers(ids), replace(options, first_col=grid.first_col, first_row=grid.first_row)


def _as_names(
    column: Column | None, labels: list[str] | None, col: Ints, row: Ints, remarks: Remarks
) -> list[str] | None:
    """Labels that only name hexes placed by other columns. No two hexes may share one."""
    if column is None or labels is None or _are_plain(labels, col, row):
        return None
    if _were_numbers(labels, col, row):
        remarks.notes.append("labels that were saved as numbers are CC.RR again")
        return None
    places = list(zip(col.tolist(), row.tolist(), strict=True))
    owners: dict[str, int] = {}
    for cell, (label, place) in enumerate(zip(labels, places, strict=True)):
        first = owners.setdefault(label_key(label or plain_label(*place)), cell)
        if places[first] != place:
            raise MapError(
                f"lines {column.lines[first]} and {column.lines[cell]}: two hexes have the label "
                f"{shown(label or labels[first])}; change one, or delete the column"
            )
    return labels


def _are_plain(labels: list[str], col: Ints, row: Ints) -> bool:
    return all(map(str.__eq__, labels, map(plain_label, col.tolist(), row.tolist())))


def _were_numbers(labels: list[str], col: Ints, row: Ints) -> bool:
    """Whether the labels are what a spreadsheet leaves of CC.RR, with zeros lost from the end."""
    lost_zeros = False
    for label, c, r in zip(labels, col.tolist(), row.tolist(), strict=True):
        if r >= 0 and not (
            _DECIMAL.fullmatch(label) and float(label.replace(",", ".")) == float(plain_label(c, r))
        ):
            return False
        lost_zeros |= r >= 0 and not label.endswith((f".{r:02d}", f",{r:02d}"))
    return lost_zeros
