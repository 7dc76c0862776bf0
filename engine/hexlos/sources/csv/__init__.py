"""CSV files as people and spreadsheets save them, in list form or grid form."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hexlos.errors import MapError
from hexlos.files.text import read_text
from hexlos.lengths import USUAL_HEX_SIZE, USUAL_LEVEL_HEIGHT
from hexlos.sources.csv.cells import SEPARATORS
from hexlos.sources.csv.grid_form import GridCells, read_grid
from hexlos.sources.csv.header import ListHeader, find_header, refuse_half_header
from hexlos.sources.csv.list_form import read_list
from hexlos.sources.csv.option_lines import OptionLines
from hexlos.sources.file_kinds import table_of_heights
from hexlos.sources.hexlist import HexList, assemble
from hexlos.sources.options import MapOptions
from hexlos.sources.remarks import ListedWall, Remarks, naming
from hexlos.sources.staggered import Stagger, unstaggered
from hexlos.sources.walls import read_cell, with_listed_walls
from hexlos.sources.zones import apply_zones
from hexlos.terrain import HexMap


class ParsedTable(NamedTuple):
    """A map, and how its text holds it."""

    hexmap: HexMap
    hexes: HexList
    form: ListHeader | GridCells
    options: MapOptions
    stagger: Stagger | None
    """Where every other cell is a hex. `hexes` are then the hexes, and `form` tells of cells."""


def read_csv(name: str, options: MapOptions, remarks: Remarks) -> HexMap:
    text = read_text(Path(name), remarks.notes, options.encoding)
    try:
        return read_table(name, text, options, remarks).hexmap
    except MapError as error:
        if not find_header(text, SEPARATORS) and (kind := table_of_heights(Path(name))):
            raise MapError(f"{str(error).splitlines()[0]}\nIt looks like {kind}") from None
        raise


def read_table(
    name: str, text: str, options: MapOptions, remarks: Remarks, separator: str | None = None
) -> ParsedTable:
    """From the CSV text of the file `name`. The separator is worked out unless given."""
    own = OptionLines(text, remarks)
    text, options = own.rest, options.over(own.options)
    has_size = options.size is not None
    form: ListHeader | GridCells | None = find_header(text, separator or SEPARATORS)
    in_units = isinstance(form, ListHeader) and form.heights[0] != "level"
    for option, message in own.slips.items():
        harmless = option in ("level_height", "base_height", "contours") and not in_units
        if not harmless and getattr(options, option) is None:
            raise MapError(message)
    if isinstance(form, ListHeader):
        form.check(remarks)
        hexes, options = read_list(text, form, options, remarks)
    else:
        try:
            hexes, options, form = read_grid(text, options, remarks, separator)
        except MapError:
            refuse_half_header(text, separator or SEPARATORS)
            raise
    stagger = None
    # Labels name their hexes outright, and axial coordinates have no other reading.
    in_cells = not isinstance(form, ListHeader) or form.positions[0] == "col-row"
    if in_cells and not has_size and (drawn := unstaggered(hexes, options, remarks)):
        hexes, options, stagger = drawn
    if options.layout is None:
        remarks.notes.append("layout odd-q assumed (`layout`)")
    if options.hex_size is None:
        remarks.notes.append(f"hex size {USUAL_HEX_SIZE} assumed (`hex_size`)")
    if in_units and not (options.level_height or options.contours):
        remarks.notes.append(f"level height {USUAL_LEVEL_HEIGHT} assumed (`level_height`)")
    hexmap = own.ruled(assemble(hexes, options), Path(name).parent)
    walls = _listed_walls(hexes, hexmap, remarks)
    if sheet := options.joined_sheet:
        remarks.sheet_walls[sheet.name] = [w._replace(place=f"{name}: {w.place}") for w in walls]
    else:
        hexmap = with_listed_walls(hexmap, walls)
    if sheet and sheet.shares_file:
        remarks.shared_zones = own.zones
    else:
        hexmap = apply_zones(hexmap, own.zones)
    return ParsedTable(hexmap, hexes, form, options, stagger)


def _listed_walls(hexes: HexList, hexmap: HexMap, remarks: Remarks) -> Iterator[ListedWall]:
    if (column := hexes.walls) is None:
        return
    ids = hexmap.grid.id_at(hexes.col, hexes.row)
    read = cache(lambda text: read_cell(text, hexmap, remarks))
    for cell in np.flatnonzero(column.filled()).tolist():
        with naming(place := column.place(cell)):
            walls = read(column.texts[column.codes[cell]])
        yield from (ListedWall(int(ids[cell]), *wall, place) for wall in walls)
