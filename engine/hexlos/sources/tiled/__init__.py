"""Hexagonal maps from the Tiled editor, as TMX or JSON."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from hexlos.checks import LISTED, listed, nearest, shown
from hexlos.errors import MapError
from hexlos.grid import LAYOUTS, NEIGHBOURS, Grid, Ints, plain_label
from hexlos.limits import MAX_SIDE
from hexlos.sources import values
from hexlos.sources.hexlist import FROM_TERRAIN, HexList, assemble
from hexlos.sources.options import MapOptions
from hexlos.sources.remarks import Remarks, naming
from hexlos.sources.tiled.documents import Node, properties, read_document, whole
from hexlos.sources.tiled.layers import TileLayer, read_layers
from hexlos.sources.tiled.tilesets import Tilesets
from hexlos.sources.walls import read_cell
from hexlos.terrain import HexMap
from hexlos.terrain.fields import OPTIONAL_FIELDS
from hexlos.terrain.names import MAX_KINDS, split_names
from hexlos.terrain.walls import Side, Walls

_MAP_PROPERTIES = ("hex_size", "level_height")
_NOT_GIVEN = np.iinfo(np.int32).min
_GIVE_LEVELS = 'give tiles or layers a property called level, or name layers like "Level 2"'


def read_tiled(name: str, options: MapOptions, remarks: Remarks) -> HexMap:
    path = Path(name)
    document = read_document(path, remarks.notes)
    if (orientation := document.get("orientation")) != "hexagonal":
        found = f"the map is {shown(orientation)}" if orientation else "this is not a Tiled map"
        raise MapError(f"{found}; in Tiled, a map's orientation must be Hexagonal (Staggered)")
    options = options.over(_own_options(document, options))
    infinite = document.get("infinite") in (True, "1")
    tilesets = Tilesets(document, path.parent, remarks.notes)
    layers = read_layers(document, infinite, tilesets, options, remarks)
    if not layers:
        raise MapError("the map has no hexes: no tile layer holds a tile")
    _check_tiles(layers, options, remarks)

    page = _page(document, infinite, layers)
    options = _renumbered(page, options)
    grid = options.grid(cols=page.cols, rows=page.rows)
    ids = [page.id_at(layer.x.astype(np.int64), layer.y.astype(np.int64)) for layer in layers]
    if any(each.min() < 0 for each in ids):
        raise MapError(f"a layer has tiles beyond the map's {page.cols} by {page.rows}")
    hexmap = assemble(_hexes(grid, layers, ids, remarks), options)
    return replace(hexmap, walls=_walls(hexmap, layers, ids, remarks))


def _own_options(document: Node, given: MapOptions) -> MapOptions:
    own = {}
    for key, value in properties(document).items():
        meant = "hex_size" if key == "scale" else nearest(key, _MAP_PROPERTIES, 0.85)
        is_length = re.fullmatch(r"[\d.]+ ?[a-z]+", str(value))
        if key == meant:
            own[key] = str(value)
        elif meant and is_length and getattr(given, meant) is None:
            raise MapError(f"the map's property {shown(key)} is not read; call it {meant}")
    return MapOptions.checked(own)


def _check_tiles(layers: list[TileLayer], options: MapOptions, remarks: Remarks) -> None:
    """A tile that says nothing is flat, with a warning, as an unknown terrain is."""
    tiles = [pair for layer in layers for pair in zip(layer.tiles, layer.meanings, strict=True)]
    names = {name.casefold() for tile, _ in tiles for name in tile.names}
    # Its picture is the name that a user knows best, but a sheet of pictures names many tiles.
    mute = [*dict.fromkeys(t.hints[0] or t.names[0] for t, meaning in tiles if not meaning)]
    for name in (options.tile or {}).keys() - names:
        meant = nearest(name, names)
        problem = f"no placed tile is called {shown(name)}" + f" ({meant}?)" * bool(meant)
        if mute:
            raise MapError(f"{problem}; `tile` takes such names as {listed(mute)}")
        remarks.doubts.append(problem)
    if mute:
        fix = f"say what each is with `tile`, as in {shown(f'{mute[0]}=woods')}"
        if not any(meaning for _, meaning in tiles):
            raise MapError(
                f"no tile has a level or a terrain: {listed(mute)}; {fix}, or {_GIVE_LEVELS}"
            )
        remarks.doubts.append(f"tiles with no level or terrain are flat: {listed(mute)}; {fix}")


def _walls(hexmap: HexMap, layers: list[TileLayer], ids: list[Ints], remarks: Remarks) -> Walls:
    """A tile may lie anywhere, so a wall on the map's edge is dropped, and the taller counts."""
    heights: dict[Side, int] = {}
    for layer, places in zip(layers, ids, strict=True):
        for code, meaning in enumerate(layer.meanings):
            if "walls" not in meaning:
                continue
            with naming(layer.tiles[code].place):
                walls = read_cell(meaning["walls"], hexmap, remarks)
            own = places[layer.codes == code]
            q, r = hexmap.grid.axial(own)
            for direction, levels in walls:
                dq, dr = NEIGHBOURS[direction]
                beyond = hexmap.grid.id_at_axial(q + dq, r + dr)
                pairs = np.sort([own, beyond], axis=0).T[(beyond >= 0) & hexmap.present[beyond]]
                for a, b in pairs.tolist():
                    heights[a, b] = max(levels, heights.get((a, b), 0))
    return Walls(heights)


def _page(document: Node, infinite: bool, layers: list[TileLayer]) -> Grid:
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


def _renumbered(page: Grid, options: MapOptions) -> MapOptions:
    """For the same hexes with the user's numbers, which may turn odd into even."""
    own = MapOptions(first_col=page.first_col, first_row=page.first_row, size=page.shape[::-1])
    tries = (replace(options.over(own), layout=layout) for layout in LAYOUTS)
    cols, rows = page.cols, page.rows
    moved = next(t for t in tries if t.grid(cols=cols, rows=rows).page_layout == page.page_layout)
    if options.layout not in (None, moved.layout):
        raise MapError(f"the map's own stagger makes it {moved.layout}; leave out `layout`")
    return moved


def _hexes(grid: Grid, layers: list[TileLayer], ids: list[Ints], remarks: Remarks) -> HexList:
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
        remarks.notes.append(f"no level is given at {labels}, so it is 0")
        level[bare] = 0
    texts, codes = _terrain(grid, layers, ids)
    given = {key for layer in layers for meaning in layer.meanings for key in meaning}
    overrides = {f.name: topmost(f.name, FROM_TERRAIN) for f in OPTIONAL_FIELDS if f.name in given}
    return HexList(col, row, level, texts, codes[present], overrides)


def _terrain(grid: Grid, layers: list[TileLayer], ids: list[Ints]) -> tuple[list[str], Ints]:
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
