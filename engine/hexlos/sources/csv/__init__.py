"""CSV files as people and spreadsheets save them, in list form or grid form."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from hexlos.errors import MapError
from hexlos.files.text import read_text
from hexlos.sources.csv.cells import SEPARATORS
from hexlos.sources.csv.grid_form import read_grid
from hexlos.sources.csv.header import find_header, refuse_half_header
from hexlos.sources.csv.list_form import read_list
from hexlos.sources.csv.option_lines import read_option_lines
from hexlos.sources.hexlist import HexList, assemble
from hexlos.sources.options import MapOptions
from hexlos.sources.remarks import ListedWall, Remarks, naming
from hexlos.sources.walls import read_cell, with_listed_walls
from hexlos.terrain import HexMap


def read_csv(name: str, options: MapOptions, remarks: Remarks) -> HexMap:
    text = read_text(Path(name), remarks.notes, options.encoding)
    return read_table(name, text, options, remarks)


def read_table(
    name: str, text: str, options: MapOptions, remarks: Remarks, separator: str | None = None
) -> HexMap:
    """The map in the CSV text of the file `name`. The separator is worked out unless given."""
    text, own_options, rules = read_option_lines(text, remarks)
    options = options.over(own_options)
    if header := find_header(text, remarks, separator or SEPARATORS):
        hexes, options = read_list(text, header, options, remarks)
    else:
        try:
            hexes, options = read_grid(text, options, remarks, separator)
        except MapError:
            refuse_half_header(text, separator or SEPARATORS)
            raise
    if options.layout is None:
        remarks.notes.append("layout odd-q assumed (`layout`)")
    hexmap = replace(assemble(hexes, options), rules=rules)
    walls = _listed_walls(hexes, hexmap)
    remarks.name_walls(hexes.walls.texts if hexes.walls else ())
    if options.joined_sheet is None:
        return with_listed_walls(hexmap, walls)
    remarks.sheet_walls[options.joined_sheet.name] = [
        wall._replace(place=f"{name}: {wall.place}") for wall in walls
    ]
    return hexmap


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
