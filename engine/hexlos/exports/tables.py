"""CSV: the visible pairs, or a line for each hex."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

from hexlos.exports.layer import Layer, Target
from hexlos.exports.map_csv import csv_cell
from hexlos.grid import Ints
from hexlos.lookup import Queries
from hexlos.lookup.heights import Heights
from hexlos.lookup.sectors import within
from hexlos.terrain import HexMap

_PAIRS_AT_ONCE = 1 << 16
_LOOKUPS_PER_VIEWSHED = 32
"""Looking up one pair costs about as much as this many hexes of a viewshed."""


def pairs_csv(los: Queries, heights: Heights, target: Target) -> None:
    hexmap = los.map
    ids = np.flatnonzero(hexmap.present)
    sample = ids[:: len(ids) // 256 + 1].tolist()
    end_bytes = np.mean([len(f"{csv_cell(hexmap.labels.label(i))},{i},".encode()) for i in sample])
    size = int(_pair_count(los, sample, heights) * (2 * end_bytes + 3))
    with target(size) as path, _open(path, hexmap) as file:
        # A hex is in many pairs, so its label and id are turned into text once.
        labels, numbers = np.empty((2, hexmap.grid.size), object)
        labels[ids] = [csv_cell(hexmap.labels.label(i)) for i in ids.tolist()]
        numbers[ids] = list(map(str, ids.tolist()))
        ranges = np.array([f"{span}\n" for span in range(hexmap.grid.diameter + 1)], object)
        file.write("from,to,from_id,to_id,range\n")
        for a, b in _visible_pairs(los, ids, heights):
            spans = ranges[hexmap.grid.distance(a, b)]
            cells = (labels[a], labels[b], numbers[a], numbers[b], spans)
            file.write("".join(map(",".join, zip(*(c.tolist() for c in cells), strict=True))))


def _pair_count(los: Queries, sample: list[int], heights: Heights) -> int:
    """For heights that are not stored it is judged by a sample, or every line is walked twice."""
    if los.stores(heights):
        lines = int(los.exposure(heights=heights).sum(dtype=np.int64))
    else:
        seen = int(los.count_seen_by(sample, heights=heights).sum()) - len(sample)
        lines = seen * los.map.hex_count // len(sample)
    return lines // 2 if heights[0] == heights[1] else lines


def _listed(a: Ints | int, b: Ints, heights: Heights) -> NDArray[np.bool_]:
    """Between equal heights a pair is listed once, the lower id first; otherwise both ways."""
    return np.greater(b, a) if heights[0] == heights[1] else np.not_equal(b, a)


def layer_csv(layer: Layer, target: Target) -> None:
    def lines(ids: Ints) -> str:
        fields = layer.records(ids)
        for name in fields.keys() & {"hex", "terrain", "walls"}:
            fields[name] = list(map(csv_cell, fields[name]))
        return _rows(zip(*fields.values(), strict=True))

    with target(layer.size_as(lines)) as path, _open(path, layer.map) as file:
        file.write(_rows([layer.records(np.empty(0, np.int64))]))
        file.writelines(map(lines, layer.batches()))


def _visible_pairs(los: Queries, ids: Ints, heights: Heights) -> Iterator[tuple[Ints, Ints]]:
    """In order of the first id, then the second."""
    reach, size = los.rules.max_range, los.map.grid.size
    if reach is not None and 2 * reach * reach * _LOOKUPS_PER_VIEWSHED < size:
        yield from _pairs_in_reach(los, ids, reach, heights)
        return
    for hex_id in ids.tolist():
        seen = np.flatnonzero(los.viewshed(hex_id, heights=heights))
        seen = seen[_listed(hex_id, seen, heights)]
        yield np.full(len(seen), hex_id), seen


def _pairs_in_reach(
    los: Queries, ids: Ints, reach: int, heights: Heights
) -> Iterator[tuple[Ints, Ints]]:
    """On a large map with a short range, a whole viewshed for each hex would be mostly waste."""
    at_once = 1 + _PAIRS_AT_ONCE // (1 + 3 * reach * (reach + 1))
    for start in range(0, len(ids), at_once):
        numbers, others = within(los.map.grid, ids[start : start + at_once], reach)
        some = ids[start + numbers]
        wanted = _listed(some, others, heights) & los.map.present[others]
        a, b = some[wanted], others[wanted]
        seen = los.sees_many(a, b, heights=heights)
        yield a[seen], b[seen]


def _rows(rows: Iterable[Iterable[Any]]) -> str:
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def _open(path: Path, hexmap: HexMap) -> TextIO:
    texts = (*(hexmap.labels.typed or ()), *(hexmap.terrain.kinds if hexmap.terrain else ()))
    # Without a byte order mark, Excel reads UTF-8 in a local code page.
    encoding = "utf-8" if all(map(str.isascii, texts)) else "utf-8-sig"
    return path.open("w", encoding=encoding, newline="")
