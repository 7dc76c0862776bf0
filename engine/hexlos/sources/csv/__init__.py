"""CSV files as people and spreadsheets save them, in list form or grid form."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hexlos.errors import MapError
from hexlos.files.text import read_text
from hexlos.sources.csv.cells import SEPARATORS
from hexlos.sources.csv.grid_form import GridCells, read_grid
from hexlos.sources.csv.header import Header, find_header, refuse_half_header
from hexlos.sources.csv.list_form import read_list
from hexlos.sources.csv.option_lines import read_option_lines
from hexlos.sources.hexlist import HexList, assemble
from hexlos.sources.options import MapOptions
from hexlos.sources.remarks import ListedWall, Remarks, naming
from hexlos.sources.walls import read_cell, with_listed_walls
from hexlos.sources.zones import apply_zones
from hexlos.terrain import HexMap


class Table(NamedTuple):
    """A map, and how its text holds it."""

    hexmap: HexMap
    hexes: HexList
    form: Header | GridCells
    options: MapOptions


def read_csv(name: str, options: MapOptions, remarks: Remarks) -> HexMap:
    text = read_text(Path(name), remarks.notes, options.encoding)
    return read_table(name, text, options, remarks).hexmap


def read_table(
    name: str, text: str, options: MapOptions, remarks: Remarks, separator: str | None = None
) -> Table:
    """From the CSV text of the file `name`. The separator is worked out unless given."""
    text, own_options, rules, zones = read_option_lines(text, remarks)
    options = options.over(own_options)
    form: Header | GridCells | None = find_header(text, remarks, separator or SEPARATORS)
    if isinstance(form, Header):
        hexes, options = read_list(text, form, options, remarks)
    else:
        try:
            hexes, options, form = read_grid(text, options, remarks, separator)
        except MapError:
            refuse_half_header(text, separator or SEPARATORS)
            raise
    if options.layout is None:
        remarks.notes.append("layout odd-q assumed (`layout`)")
    hexmap = replace(assemble(hexes, options), rules=rules)
    walls = _listed_walls(hexes, hexmap)
    remarks.name_walls(hexes.walls.texts if hexes.walls else ())
    if options.joined_sheet is None:
        hexmap = apply_zones(with_listed_walls(hexmap, walls), zones)
    else:
        remarks.sheet_walls[options.joined_sheet.name] = [
            wall._replace(place=f"{name}: {wall.place}") for wall in walls
        ]
        if zones:
            remarks.doubts.append("a sheet's own zones are left out; give them under [zones]")
    return Table(hexmap, hexes, form, options)


def _listed_walls(hexes: HexList, hexmap: HexMap) -> Iterator[ListedWall]:
    column = hexes.walls
    if column is None:
        return
    ids = hexmap.grid.id_at(hexes.col, hexes.row)
    read: dict[int, list[tuple[int, int]]] = {}
    for cell in np.flatnonzero(column.filled()).tolist():
        code, place = int(column.codes[cell]), column.place(cell)
        if code not in read:
            with naming(place):
                read[code] = read_cell(column.texts[code], hexmap)
        yield from (ListedWall(int(ids[cell]), *wall, place) for wall in read[code])
