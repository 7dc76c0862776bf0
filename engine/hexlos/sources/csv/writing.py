"""Maps as CSV files that load again."""

import codecs
import csv
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import TextIO
from urllib.parse import quote

import numpy as np

from hexlos.errors import FileError
from hexlos.files.writing import refuse_existing, replacing
from hexlos.grid import Grid
from hexlos.lengths import format_length
from hexlos.rules import Rules
from hexlos.sources.options import MapOptions
from hexlos.sources.printed import column_letters
from hexlos.terrain import TERRAIN_HEIGHTS, HexMap, TerrainNames
from hexlos.terrain.names import CREST


def check_target(path: Path, force: bool) -> None:
    """A CSV file that is there may hold hours of typing."""
    if path.suffix.lower() != ".csv":
        raise FileError(f"{path}: the name must end in .csv, or the file would not load again")
    if not force:
        refuse_existing(path)


def write_list(hexmap: HexMap, path: Path) -> None:
    """A hex a line. A hex with a second label, as on a seam, has a second line."""
    with _csv_file(path) as file:
        _write_list(hexmap, file)


def _write_list(hexmap: HexMap, file: TextIO) -> None:
    terrain = hexmap.terrain or TerrainNames(("",), np.zeros(hexmap.grid.size, np.uint16))
    _write_options(file, _list_options(hexmap, terrain))
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(["hex", "col", "row", "level", "terrain", "obstacle"])
    usual = [terrain.height(kind) for kind in terrain.kinds]
    names = [(as_text(k), as_text(f"{k}+{CREST}" if k else CREST)) for k in terrain.kinds]

    def write(ids: list[int], labels: list[str]) -> None:
        fields = (
            *hexmap.grid.numbers(np.array(ids, np.int64)),
            *(a[ids] for a in (hexmap.level, terrain.codes, hexmap.crest, hexmap.obstacle)),
        )
        writer.writerows(
            (
                as_text(label),
                col,
                row,
                level,
                names[kind][crest],
                "" if obstacle == usual[kind] else obstacle,
            )
            for label, col, row, level, kind, crest, obstacle in zip(
                labels, *(field.tolist() for field in fields), strict=True
            )
        )

    present = np.flatnonzero(hexmap.present)
    for start in range(0, present.size, 1 << 16):
        ids = present[start : start + (1 << 16)].tolist()
        write(ids, [hexmap.labels.label(hex_id) for hex_id in ids])
    aliases = {label: i for label, i in hexmap.labels.aliases.items() if hexmap.present[i]}
    write(list(aliases.values()), list(aliases))


def write_blank_grid(grid: Grid, options: MapOptions, cell: str, path: Path) -> None:
    """A grid with numbered edges, and `cell` in every hex."""
    heads: Sequence[object] = range(grid.first_col, grid.first_col + grid.cols)
    if options.letters:
        heads = column_letters(grid, options.letters)
    with _csv_file(path) as file:
        _write_options(file, _shared_options(grid, options))
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["", *heads])
        for first_id in range(0, grid.size, grid.cols):
            writer.writerow([grid.numbers(first_id)[1], *[cell] * grid.cols])


@contextmanager
def _csv_file(path: Path) -> Iterator[TextIO]:
    """A file that takes the place of `path` only once it is whole."""
    with replacing(path) as partial:
        with partial.open("w", encoding="utf-8", newline="") as file:
            yield file
        data = partial.read_bytes()
        if not data.isascii():  # without the mark, Excel reads UTF-8 in a local code page
            partial.write_bytes(codecs.BOM_UTF8 + data)


def _shared_options(grid: Grid, options: MapOptions) -> Iterator[tuple[str, object]]:
    yield "layout", grid.layout
    if grid.rows_from != "top":
        yield "rows_from", grid.rows_from
    yield "hex_size", format_length(options.metres_a_hex)
    yield "level_height", format_length(options.metres_a_level)
    if options.letters:
        yield "letters", options.letters
    for name, height in (options.terrain or {}).items():
        if TERRAIN_HEIGHTS.get(name) != height:
            # Escaped as in a URL, so that no name can end the cell or start a formula.
            spelt = "".join(c if c.isalnum() or c == " " else quote(c, safe="") for c in name)
            yield f"terrain.{spelt}", height


def _list_options(hexmap: HexMap, terrain: TerrainNames) -> Iterator[tuple[str, object]]:
    grid = hexmap.grid
    scale = MapOptions(hex_size=hexmap.hex_size, level_height=hexmap.level_height)
    yield from _shared_options(grid, replace(scale, terrain=terrain.heights))
    present = hexmap.present.reshape(grid.shape)
    if not all(edge.any() for edge in (present[0], present[-1], present[:, 0], present[:, -1])):
        # An edge of holes has no lines, and ids would shift without it.
        yield "size", f"{grid.cols}x{grid.rows}"
        yield from (("first_col", grid.first_col), ("first_row", grid.first_row))
    if hexmap.labels.typed:
        yield "position", "col-row"
    if hexmap.rules:
        usual = asdict(Rules()) | {"name": None, "sightline": hexmap.rules.sightline}
        for name, value in asdict(hexmap.rules).items():
            if value != usual[name]:
                yield f"rules.{name}", str(value).lower()


def _write_options(file: TextIO, options: Iterator[tuple[str, object]]) -> None:
    file.writelines(f"# {name} = {value}\n" for name, value in options)


def as_text(text: str) -> str:
    """An apostrophe in front keeps a spreadsheet from running text as a formula."""
    if not text.startswith((*"=+-@'#", "\t")):
        return text
    return f"'{text}'" if text.endswith("'") else f"'{text}"
