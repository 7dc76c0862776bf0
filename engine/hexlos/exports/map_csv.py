"""Maps as CSV files that load again."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from hexlos.errors import FileError
from hexlos.files.writing import refuse_existing, replacing
from hexlos.grid import Grid
from hexlos.lengths import format_length, format_lengths
from hexlos.sources.csv.cells import defused
from hexlos.sources.csv.option_lines import terrain_key, zone_lines
from hexlos.sources.csv.rule_lines import rule_lines
from hexlos.sources.options import MapOptions
from hexlos.sources.printed import column_letters
from hexlos.sources.values import traits_of
from hexlos.sources.walls import written_cells
from hexlos.terrain import HexMap, TerrainNames
from hexlos.terrain.fields import OBSTACLE, OPTIONAL_FIELDS
from hexlos.terrain.names import CREST, or_blank

_ROWS = 1 << 16  # made at once
_NEEDS_QUOTES = re.compile(r'[;,\t\r\n"]')


def check_target(path: Path, force: bool) -> None:
    """Raises FileError unless `path` ends in .csv, and is new or `force` is given."""
    if path.suffix.lower() != ".csv":
        raise FileError(f"{path}: the name must end in .csv, or the file would not load again")
    if not force:
        refuse_existing(path)


def write_list(hexmap: HexMap, path: Path) -> None:
    """A hex a line. A hex with a second label, as on a seam, has a second line."""
    terrain = or_blank(hexmap.terrain, hexmap.grid.size)
    texts = [*terrain.kinds, *(f"{kind}+{CREST}" if kind else CREST for kind in terrain.kinds)]
    codes = terrain.codes + hexmap.crest * len(terrain.kinds)
    _, implied = terrain.renamed(texts, codes)
    # A field's cell is blank where the terrain gives its value, and a blank column is left out.
    differs = {f: getattr(hexmap, f.name) != implied.get(f.name, 0) for f in OPTIONAL_FIELDS}
    for field in OPTIONAL_FIELDS:
        differs[field][terrain.overridden.get(field.name, [])] = True
    fields = [field for field in OPTIONAL_FIELDS if field is OBSTACLE or differs[field].any()]
    names = np.array([csv_cell(text) for text in texts], object)
    walls = written_cells(hexmap)
    titles = [field.name for field in fields] + ["walls"] * bool(walls)

    def rows(ids: list[int], labels: Iterable[str]) -> Iterable[Sequence[object]]:
        col, row = hexmap.grid.numbers(np.array(ids, np.int64))
        cells: list[Any] = [col, row, hexmap.level[ids], names[codes[ids]]]
        for field in fields:
            values = getattr(hexmap, field.name)[ids].astype(int).astype(object)
            cells.append(np.where(differs[field][ids], values, ""))
        if walls:
            cells.append(np.array([walls.get(hex_id, "") for hex_id in ids], object))
        return zip(map(csv_cell, labels), *(column.tolist() for column in cells), strict=True)

    present = np.flatnonzero(hexmap.present)
    parts = (present[start : start + _ROWS].tolist() for start in range(0, present.size, _ROWS))
    own = chain.from_iterable(rows(ids, map(hexmap.labels.label, ids)) for ids in parts)
    aliases = {label: i for label, i in hexmap.labels.aliases.items() if hexmap.present[i]}
    header = ["hex", "col", "row", "level", "terrain", *titles]
    table = chain([header], own, rows(list(aliases.values()), aliases))
    _write(path, _list_options(hexmap, terrain), table)


def write_blank_grid(grid: Grid, options: MapOptions, cell: str, path: Path) -> None:
    """A grid with numbered edges, and `cell` in every hex."""
    heads: Sequence[object] = range(grid.first_col, grid.first_col + grid.cols)
    if options.letters:
        heads = column_letters(grid, options.letters)
    numbers = (grid.numbers(first_id)[1] for first_id in range(0, grid.size, grid.cols))
    body = ([number, *[cell] * grid.cols] for number in numbers)
    _write(path, _shared_options(grid, options), chain([["", *heads]], body))


def _write(path: Path, options: Iterable[tuple[str, object]], rows: Iterable[Any]) -> None:
    # Without the byte-order mark, Excel reads UTF-8 in a local code page.
    with replacing(path) as partial, partial.open("w", encoding="utf-8-sig", newline="") as file:
        file.writelines(f"# {name} = {value}\n" for name, value in options)
        file.writelines(",".join(map(str, row)) + "\n" for row in rows)


def _shared_options(grid: Grid, options: MapOptions) -> Iterator[tuple[str, object]]:
    yield "layout", grid.layout
    if grid.rows_from != "top":
        yield "rows_from", grid.rows_from
    yield "hex_size", format_length(options.metres_a_hex)
    yield "level_height", format_length(options.metres_a_level)
    if options.letters:
        yield "letters", options.letters
    for (name, trait), amount in (options.terrain or {}).items():
        yield terrain_key(name, trait), amount


def _list_options(hexmap: HexMap, terrain: TerrainNames) -> Iterator[tuple[str, object]]:
    grid = hexmap.grid
    options = MapOptions(
        hex_size=hexmap.hex_size, level_height=hexmap.level_height, terrain=traits_of(terrain)
    )
    yield from _shared_options(grid, options)
    if hexmap.contours:
        yield "contours", " ".join(format_lengths(hexmap.contours))
    if hexmap.curved:
        yield "curved", "true"
    present = hexmap.present.reshape(grid.shape)
    if not all(edge.any() for edge in (present[0], present[-1], present[:, 0], present[:, -1])):
        # An edge of holes has no lines, and ids would shift without it.
        yield "size", f"{grid.cols}x{grid.rows}"
        yield from (("first_col", grid.first_col), ("first_row", grid.first_row))
    if hexmap.labels.typed:
        yield "position", "col-row"
    if hexmap.rules:
        yield from rule_lines(hexmap.rules)
    for name, ids in hexmap.zones.items():
        yield from zone_lines(hexmap, name, ids)


def csv_cell(text: str) -> str:
    """The csv module would quote only a comma, and not the separators of other locales."""
    text = as_text(text)
    return '"{}"'.format(text.replace('"', '""')) if _NEEDS_QUOTES.search(text) else text


def as_text(text: str) -> str:
    """An apostrophe in front keeps a spreadsheet from running text as a formula."""
    text = defused(text)
    if not text.startswith((*"=+-@'#", "\t")):
        return text
    return f"'{text}'" if text.endswith("'") else f"'{text}"
