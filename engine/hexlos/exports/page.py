"""One page to hand to players: the viewer, with a map inside it."""

import json
import math
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from hexlos.errors import FileError, QueryError
from hexlos.exports.layer import Target
from hexlos.lengths import format_bytes, format_length
from hexlos.lookup import LineOfSight, Queries
from hexlos.precompute import build
from hexlos.protocol.deadline import Deadline
from hexlos.store.writer import FileWriter
from hexlos.viewer.facts import map_facts
from hexlos.viewer.standalone import standalone_page

MAX_PAGE_HEXES = 512 * 512
"""With holes. The page works each viewshed out, on what may be a phone."""
MAX_PAGE_MATRIX_BYTES = 32 << 20
"""Peak-to-peak lines cannot be worked out there, so such a page holds the matrix."""


def players_page(los: Queries, target: Target) -> None:
    if not isinstance(los, LineOfSight):
        raise QueryError("a page holds a built file, and not a game or an overlay; export that")
    if (size := los.map.grid.size) > MAX_PAGE_HEXES:
        raise FileError(
            f"this map has room for {size:,} hexes, and a page holds {MAX_PAGE_HEXES:,}. "
            f"{_what_would_fit(los, MAX_PAGE_HEXES)}"
        )
    built_file = _built_file(los)
    if len(built_file) > MAX_PAGE_MATRIX_BYTES and los.rules.sightline == "peak":
        fitting = int(size * math.sqrt(MAX_PAGE_MATRIX_BYTES / len(built_file)) * 0.8)
        raise FileError(
            f"a page with peak-to-peak lines holds the matrix, and this one's is over the limit of "
            f"{format_bytes(MAX_PAGE_MATRIX_BYTES)}. Build it with lines between centres. "
            f"{_what_would_fit(los, fitting)} as it is"
        )
    facts = json.loads(map_facts(los, Deadline()).body)
    # Counting every pair takes the page seconds or more, so it is told what the file has counted.
    facts["exposure"] = los.exposure().tolist() if los.stores() else None
    facts["drawing"]["counted_heights"] = [0] * los.stores()
    page = standalone_page(built_file, facts).encode()
    with target(len(page)) as path:
        path.write_bytes(page)


def _built_file(los: LineOfSight) -> bytes:
    """In today's format, whatever the original's, and without the options that it was made with."""
    contents = replace(los.contents, recipe=None)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "map.h5")
        if los.rules.sightline == "peak":
            build(replace(los.map, recipe=None), path, rules=los.rules).close()
        else:
            with closing(FileWriter(path, contents)) as writer:
                writer.finish_without_matrix()
        return path.read_bytes()


def _what_would_fit(los: LineOfSight, hexes: int) -> str:
    grid, shrink = los.map.grid, math.sqrt(hexes / los.map.grid.size)
    part = f"{max(1, int(grid.cols * shrink))} columns by {max(1, int(grid.rows * shrink))} rows"
    if los.map.placement is None:
        return f"A part of {part} would fit"
    wider = format_length(math.ceil(los.map.hex_size / shrink * 1.02))
    return f"A window of {part}, or the same ground with hexes of {wider}, would fit"
