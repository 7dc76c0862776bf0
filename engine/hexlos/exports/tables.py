"""CSV: the visible pairs, or a line for each hex."""

import csv
import io
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from hexlos.exports.map_csv import as_text
from hexlos.exports.plan import Layer, Plan
from hexlos.grid import NOWHERE, Ints, hex_distance
from hexlos.lookup import Queries
from hexlos.terrain import HexMap

_PAIRS_AT_ONCE = 1 << 16
_LOOKUPS_PER_VIEWSHED = 32
"""Looking up one pair costs about as much as this many hexes of a viewshed."""


def pairs_csv(los: Queries) -> Plan:
    hexmap, exposure = los.map, los.exposure().astype(np.int64)
    ids = np.flatnonzero(hexmap.present)

    def write(path: Path) -> None:
        # A hex is in many pairs, so its label and id are turned into text once.
        labels, numbers = np.empty((2, hexmap.grid.size), object)
        labels[ids] = [_cell(hexmap.labels.label(i)) for i in ids.tolist()]
        numbers[ids] = list(map(str, ids.tolist()))
        ranges = np.array([f"{span}\n" for span in range(hexmap.grid.diameter + 1)], object)
        with _open(path, hexmap) as file:
            file.write("from,to,from_id,to_id,range\n")
            for a, b in _visible_pairs(los, ids):
                spans = ranges[hexmap.grid.distance(a, b)]
                cells = (labels[a], labels[b], numbers[a], numbers[b], spans)
                file.write("".join(map(",".join, zip(*(c.tolist() for c in cells), strict=True))))

    sample = ids[:: len(ids) // 256 + 1].tolist()
    end_bytes = np.mean([len(f"{_cell(hexmap.labels.label(i))},{i},".encode()) for i in sample])
    return Plan(int(exposure.sum() // 2 * (2 * end_bytes + 3)), write)


def layer_csv(layer: Layer) -> Plan:
    def lines(ids: Ints) -> str:
        fields = layer.records(ids)
        for name in ("hex", "terrain"):
            fields[name] = list(map(as_text, fields[name]))
        return _rows(zip(*fields.values(), strict=True))

    def write(path: Path) -> None:
        with _open(path, layer.map) as file:
            file.write(_rows([layer.records(np.empty(0, np.int64))]))
            file.writelines(map(lines, layer.batches()))

    return Plan(layer.size_as(lines), write)


def _visible_pairs(los: Queries, ids: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Each pair once, the lower id first, in order."""
    reach, size = los.rules.max_range, los.map.grid.size
    if reach is not None and 2 * reach * reach * _LOOKUPS_PER_VIEWSHED < size:
        yield from _pairs_in_reach(los, ids, reach)
        return
    for hex_id in ids.tolist():
        later = np.flatnonzero(los.viewshed(hex_id)[hex_id + 1 :]) + hex_id + 1
        yield np.full(len(later), hex_id), later


def _pairs_in_reach(los: Queries, ids: Ints, reach: int) -> Iterator[tuple[Ints, Ints]]:
    """On a large map with a short range, a whole viewshed for each hex would be mostly waste."""
    grid = los.map.grid
    dq, dr = np.indices((2 * reach + 1, 2 * reach + 1)).reshape(2, -1) - reach
    near = hex_distance(dq, dr) <= reach
    at_once = max(1, _PAIRS_AT_ONCE // int(near.sum()))
    for start in range(0, len(ids), at_once):
        some = ids[start : start + at_once, None]
        q, r = grid.axial(some)
        others = np.sort(grid.id_at_axial(q + dq[near], r + dr[near]))
        wanted = (others != NOWHERE) & (others > some) & los.map.present[others]
        a, b = np.broadcast_to(some, others.shape)[wanted], others[wanted]
        seen = los.sees_many(a, b)
        yield a[seen], b[seen]


def _cell(label: str) -> str:
    return label if label.replace(".", "").isalnum() else _rows([[as_text(label)]])[:-1]


def _rows(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _open(path: Path, hexmap: HexMap) -> TextIO:
    texts = (*(hexmap.labels.typed or ()), *(hexmap.terrain.kinds if hexmap.terrain else ()))
    # Without a byte order mark, Excel reads UTF-8 in a local code page.
    encoding = "utf-8" if all(map(str.isascii, texts)) else "utf-8-sig"
    return path.open("w", encoding=encoding, newline="")
