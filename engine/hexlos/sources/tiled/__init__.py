"""Hexagonal maps from the Tiled editor, as TMX or JSON."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from hexlos.checks import LISTED, listed, shown
from hexlos.errors import MapError
from hexlos.grid import Grid, Ints, plain_label
from hexlos.limits import MAX_SIDE
from hexlos.sources import values
from hexlos.sources.hexlist import FROM_TERRAIN, HexList, assemble
from hexlos.sources.options import MapOptions
from hexlos.sources.remarks import Remarks
from hexlos.sources.tiled.documents import Node, properties, read_document, whole
from hexlos.sources.tiled.layers import Layer, read_layers
from hexlos.sources.tiled.tilesets import Tilesets
from hexlos.terrain import HexMap
from hexlos.terrain.fields import OPTIONAL_FIELDS
from hexlos.terrain.names import MAX_KINDS, split_names

_MAP_PROPERTIES = ("hex_size", "level_height")
_NOT_GIVEN = np.iinfo(np.int32).min
_GIVE_LEVELS = 'give tiles or layers a property called level, or name layers like "Level 2"'


def read_tiled(name: str, options: MapOptions, remarks: Remarks) -> HexMap:
    path = Path(name)
    document = read_document(path, remarks.notes)
    if (orientation := document.get("orientation")) != "hexagonal":
        found = f"the map is {shown(orientation)}" if orientation else "this is not a Tiled map"
        raise MapError(f"{found}; in Tiled, a map's orientation must be Hexagonal (Staggered)")
    own = {key: str(value) for key, value in properties(document).items() if key in _MAP_PROPERTIES}
    options = options.over(MapOptions.checked(own))
    infinite = document.get("infinite") in (True, "1")
    tilesets = Tilesets(document, path.parent, remarks.notes)
    layers = read_layers(document, infinite, tilesets, options, remarks)
    if not layers:
        raise MapError("the map has no hexes: no tile layer holds a tile")
    if not any(meaning for layer in layers for meaning in layer.meanings):
        raise MapError(f"no tile or layer has a level or a terrain; {_GIVE_LEVELS}")

    if mute := [shown(layer.name) for layer in layers if not any(layer.meanings)]:
        remarks.doubts.append(
            f"layers with no level and no terrain add only hexes: {listed(mute)}; give each such a "
            'property, a name like "Level 2", or its name a height with `terrain`'
        )

    page = _page(document, infinite, layers)
    grid = _numbered(page, options)
    options = replace(options, layout=grid.layout, size=(grid.cols, grid.rows))
    options = replace(options, first_col=grid.first_col, first_row=grid.first_row)
    ids = [page.id_at(layer.x.astype(np.int64), layer.y.astype(np.int64)) for layer in layers]
    if any(each.min() < 0 for each in ids):
        raise MapError(f"a layer has tiles beyond the map's {page.cols} by {page.rows}")
    return assemble(_hexes(grid, layers, ids, remarks), options)


def _page(document: Node, infinite: bool, layers: list[Layer]) -> Grid:
    """The grid in Tiled's own x and y. An infinite map ends where its tiles do."""
    axis = values.choice(document.get("staggeraxis", "y"), "staggeraxis", ("x", "y"))
    index = values.choice(document.get("staggerindex", "odd"), "staggerindex", ("odd", "even"))
    layout = f"{index}-{'q' if axis == 'x' else 'r'}"
    if not infinite:
        rows, cols = (whole(document, key, 1, MAX_SIDE) for key in ("height", "width"))
        return Grid(rows, cols, layout)
    left, right = min(int(a.x.min()) for a in layers), max(int(a.x.max()) for a in layers)
    top, bottom = min(int(a.y.min()) for a in layers), max(int(a.y.max()) for a in layers)
    return Grid(bottom - top + 1, right - left + 1, layout, left, top)


def _numbered(page: Grid, options: MapOptions) -> Grid:
    """The same hexes with the user's numbers, which may turn odd into even."""
    options = options.over(MapOptions(first_col=page.first_col, first_row=page.first_row))
    layouts = (parity + page.layout[-2:] for parity in ("odd", "even"))
    grids = (replace(options, layout=each).grid(cols=page.cols, rows=page.rows) for each in layouts)
    grid = next(each for each in grids if each.page_layout == page.page_layout)
    if options.layout not in (None, grid.layout):
        raise MapError(f"the map's own stagger makes it {grid.layout}; leave out `layout`")
    return grid


def _hexes(grid: Grid, layers: list[Layer], ids: list[Ints], remarks: Remarks) -> HexList:
    """A hex is wherever a layer has a tile. `ids` are those of each layer's tiles."""
    present = np.zeros(grid.size, np.bool_)
    for each in ids:
        present[each] = True
    col, row = grid.numbers(np.flatnonzero(present))

    def topmost(field: str, otherwise: int) -> Ints:
        found = np.full(grid.size, otherwise, np.int64)
        for layer, places in zip(layers, ids, strict=True):
            given = np.array([each.get(field, _NOT_GIVEN) for each in layer.meanings])[layer.codes]
            found[places[given != _NOT_GIVEN]] = given[given != _NOT_GIVEN]
        return found[present]

    level = topmost("level", _NOT_GIVEN)
    if (bare := np.flatnonzero(level == _NOT_GIVEN)).size:
        labels = listed([plain_label(int(col[i]), int(row[i])) for i in bare[:LISTED]], bare.size)
        remarks.doubts.append(f"no level is given at {labels}, so it is 0; {_GIVE_LEVELS}")
        level[bare] = 0
    texts, codes = _terrain(grid, layers, ids)
    given = {key for layer in layers for meaning in layer.meanings for key in meaning}
    overrides = {f.name: topmost(f.name, FROM_TERRAIN) for f in OPTIONAL_FIELDS if f.name in given}
    return HexList(col, row, level, texts, codes[present], lambda *_: "its layers", overrides)


def _terrain(grid: Grid, layers: list[Layer], ids: list[Ints]) -> tuple[list[str], Ints]:
    """The names from all layers, joined: the different texts, and by id an index into them."""
    kinds, codes = {"": 0}, np.zeros(grid.size, np.int64)
    for layer, places in zip(layers, ids, strict=True):
        names, name_of = np.unique(
            np.array([each.get("terrain", "") for each in layer.meanings], object),
            return_inverse=True,
        )
        pairs = codes[places] * names.size + name_of[layer.codes]
        different, below = np.unique(pairs), list(kinds)
        joined = []
        for pair in different.tolist():
            text = "+".join(split_names(f"{below[pair // names.size]}+{names[pair % names.size]}"))
            joined.append(kinds.setdefault(text, len(kinds)))
            if len(kinds) > MAX_KINDS:
                raise MapError(f"the limit is {MAX_KINDS:,} kinds of terrain")
        codes[places] = np.array(joined)[np.searchsorted(different, pairs)]
    return list(kinds), codes
