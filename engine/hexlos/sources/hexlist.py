"""A list of hexes in any order, and how it becomes a HexMap."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from hexlos.checks import one_line
from hexlos.errors import MapError
from hexlos.grid import Grid, Ints, Labels, label_key, plain_label
from hexlos.sources.options import MapOptions
from hexlos.terrain import HexMap

if TYPE_CHECKING:
    from hexlos.sources.csv.cells import Column

FROM_TERRAIN = -1
"""In place of a value in `HexList.overrides`: take what the terrain gives."""


@dataclass(frozen=True)
class HexList:
    """An entry a hex. Entry `i` has the terrain `terrain_texts[terrain[i]]`."""

    col: Ints
    row: Ints
    level: NDArray[Any]
    terrain_texts: Sequence[str]
    terrain: NDArray[Any]
    overrides: Mapping[str, NDArray[Any]]
    """By the name of a field, such as obstacle: values that override the terrain's."""
    labels: Sequence[str] | None = None
    walls: "Column | None" = None
    """A cell an entry, which `assemble` leaves to the caller."""
    lines: NDArray[np.int32] | None = None
    """In a CSV list: each entry's line."""


def assemble(hexes: HexList, options: MapOptions) -> HexMap:
    """The map of these hexes. A position may be listed again, but only with the same values."""
    grid = _grid(hexes, options)
    ids = grid.id_at(hexes.col, hexes.row)
    first = np.full(grid.size, ids.size, np.int32)  # by id: the entry that first names it
    np.minimum.at(first, ids, np.arange(ids.size, dtype=np.int32))
    present = first < ids.size
    original = first[ids]

    terrain, fields = options.terrain_names.renamed(hexes.terrain_texts, hexes.terrain)
    for name, values in hexes.overrides.items():
        fields[name] = np.where(values == FROM_TERRAIN, fields.get(name, 0), values)
    fields = {"level": hexes.level, **fields}
    for name, values in fields.items():
        _require_agreement(hexes, original, values, "levels" if name == "level" else "terrain")

    def by_id(values: NDArray[Any]) -> Any:
        placed = np.zeros(grid.size, values.dtype)
        placed[present] = values[first[present]]
        return placed

    terrain = replace(terrain, codes=by_id(terrain.codes))
    for name, values in hexes.overrides.items():
        terrain = terrain.overriding(name, ids[values != FROM_TERRAIN])
    return HexMap(
        _labels(hexes, grid, ids),
        **{name: by_id(values) for name, values in fields.items()},
        present=present,
        hex_size=options.metres_a_hex,
        level_height=options.metres_a_level,
        contours=options.contours or (),
        curved=bool(options.curved),
        terrain=terrain,
    )


def _grid(hexes: HexList, options: MapOptions) -> Grid:
    """The smallest grid that holds the hexes, and is at least as large as `size` says."""
    if not hexes.col.size:
        raise MapError("the map has no hexes: no line gives a level")
    spans = []
    for axis, (numbers, name) in enumerate(((hexes.col, "col"), (hexes.row, "row"))):
        low, high = int(numbers.min()), int(numbers.max())
        given = getattr(options, f"first_{name}")
        if options.size:
            start = low if given is None else given
            low, high = min(low, start), max(high, start + options.size[axis] - 1)
        elif given not in (None, low):
            raise MapError(
                f"the file has its own numbers, with {name} {low} first; leave out `first_{name}`"
            )
        spans.append((low, high - low + 1))
    (first_col, cols), (first_row, rows) = spans
    return replace(options, first_col=first_col, first_row=first_row).grid(cols=cols, rows=rows)


def _require_agreement(
    hexes: HexList, original: NDArray[np.int32], values: NDArray[Any], name: str
) -> None:
    differing = np.flatnonzero(values != values[original])
    if differing.size:
        again = int(differing[0])
        first = int(original[again])
        place = int(hexes.col[first]), int(hexes.row[first])
        label = one_line(hexes.labels[first]) if hexes.labels else plain_label(*place)
        if hexes.lines is not None:
            where = f"lines {hexes.lines[first]} and {hexes.lines[again]}"
        else:  # on the seam of two sheets
            where = f"{label} and {(hexes.labels or ())[again]}"
        raise MapError(
            f"{where}: hex {label} is there twice, with different {name}; "
            "keep one, or make them agree"
        )


def _labels(hexes: HexList, grid: Grid, ids: Ints) -> Labels:
    """A position's first label is its own, and any other is an alias."""
    if hexes.labels is None:
        return Labels(grid)
    typed, aliases = [""] * grid.size, {}
    for hex_id, label in zip(ids.tolist(), hexes.labels, strict=True):
        if not typed[hex_id]:
            typed[hex_id] = label
        elif label and label_key(label) != label_key(typed[hex_id]):
            aliases[label] = hex_id
    return Labels(grid, typed, aliases)
