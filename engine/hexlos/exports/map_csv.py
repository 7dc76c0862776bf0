"""Maps as CSV files that load again."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from hexlos.errors import FileError
from hexlos.files.writing import refuse_existing, replacing
from hexlos.grid import Grid
from hexlos.lengths import format_length
from hexlos.rules import Rules
from hexlos.sources.csv.option_lines import escaped, zone_lines
from hexlos.sources.options import MapOptions
from hexlos.sources.printed import column_letters
from hexlos.sources.values import traits_of
from hexlos.sources.walls import written_cells
from hexlos.terrain import TERRAIN_HEIGHTS, HexMap, TerrainNames
from hexlos.terrain.fields import OBSTACLE, OPTIONAL_FIELDS
from hexlos.terrain.names import CREST, or_blank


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
    _, implied = TerrainNames.parse(texts, codes, terrain.heights, terrain.points)
    # A field's cell is blank where the terrain gives its value, and a blank column is left out.
    differs = {f: getattr(hexmap, f.name) != implied.get(f.name, 0) for f in OPTIONAL_FIELDS}
    fields = [field for field in OPTIONAL_FIELDS if field is OBSTACLE or differs[field].any()]
    names = np.array([as_text(text) for text in texts], object)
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
        return zip(map(as_text, labels), *(column.tolist() for column in cells), strict=True)

    with _csv_writer(path, _list_options(hexmap, terrain)) as writer:
        writer.writerow(["hex", "col", "row", "level", "terrain", *titles])
        present = np.flatnonzero(hexmap.present)
        for start in range(0, present.size, 1 << 16):
            ids = present[start : start + (1 << 16)].tolist()
            writer.writerows(rows(ids, map(hexmap.labels.label, ids)))
        aliases = {label: i for label, i in hexmap.labels.aliases.items() if hexmap.present[i]}
        writer.writerows(rows(list(aliases.values()), aliases))


def write_blank_grid(grid: Grid, options: MapOptions, cell: str, path: Path) -> None:
    """A grid with numbered edges, and `cell` in every hex."""
    heads: Sequence[object] = range(grid.first_col, grid.first_col + grid.cols)
    if options.letters:
        heads = column_letters(grid, options.letters)
    with _csv_writer(path, _shared_options(grid, options)) as writer:
        writer.writerow(["", *heads])
        for first_id in range(0, grid.size, grid.cols):
            writer.writerow([grid.numbers(first_id)[1], *[cell] * grid.cols])


@contextmanager
def _csv_writer(path: Path, options: Iterable[tuple[str, object]]) -> Iterator[Any]:
    """Writes rows under these option lines, to a file that replaces `path` once it is whole."""
    # Without the byte-order mark, Excel reads UTF-8 in a local code page.
    with replacing(path) as partial, partial.open("w", encoding="utf-8-sig", newline="") as file:
        file.writelines(f"# {name} = {value}\n" for name, value in options)
        yield csv.writer(file, lineterminator="\n")


def _shared_options(grid: Grid, options: MapOptions) -> Iterator[tuple[str, object]]:
    yield "layout", grid.layout
    if grid.rows_from != "top":
        yield "rows_from", grid.rows_from
    yield "hex_size", format_length(options.metres_a_hex)
    yield "level_height", format_length(options.metres_a_level)
    if options.letters:
        yield "letters", options.letters
    for (name, trait), amount in (options.terrain or {}).items():
        if trait != "height" or TERRAIN_HEIGHTS.get(name) != amount:
            yield f"terrain.{escaped(name)}" + f".{trait}" * (trait != "height"), amount


def _list_options(hexmap: HexMap, terrain: TerrainNames) -> Iterator[tuple[str, object]]:
    grid = hexmap.grid
    options = MapOptions(
        hex_size=hexmap.hex_size, level_height=hexmap.level_height, terrain=traits_of(terrain)
    )
    yield from _shared_options(grid, options)
    present = hexmap.present.reshape(grid.shape)
    if not all(edge.any() for edge in (present[0], present[-1], present[:, 0], present[:, -1])):
        # An edge of holes has no lines, and ids would shift without it.
        yield "size", f"{grid.cols}x{grid.rows}"
        yield from (("first_col", grid.first_col), ("first_row", grid.first_row))
    if hexmap.labels.typed:
        yield "position", "col-row"
    if hexmap.rules:
        usual = asdict(Rules(hexmap.rules.name, sightline=hexmap.rules.sightline)) | {"name": None}
        for name, value in asdict(hexmap.rules).items():
            if value != usual[name]:
                # Spaces keep a list in one cell of a spreadsheet.
                items = value if isinstance(value, tuple) else (value,)
                yield f"rules.{name}", " ".join(map(str, items)).lower()
    for name, ids in hexmap.zones.items():
        yield from zone_lines(hexmap, name, ids)


def as_text(text: str) -> str:
    """An apostrophe in front keeps a spreadsheet from running text as a formula."""
    if not text.startswith((*"=+-@'#", "\t")):
        return text
    return f"'{text}'" if text.endswith("'") else f"'{text}"
