"""Named shapes in page coordinates, as a map's terrain and walls."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from hexlos.checks import counted, listed
from hexlos.errors import MapError
from hexlos.grid import NOWHERE, Ints
from hexlos.sources.features import hexes
from hexlos.sources.features.geojson import Shape
from hexlos.sources.features.names import Thing
from hexlos.sources.remarks import Remarks
from hexlos.terrain import HexMap, TerrainNames
from hexlos.terrain.names import MAX_KINDS, combined
from hexlos.terrain.walls import Side, Walls

Drawn = dict[Thing, list[Shape]]


def with_areas(hexmap: HexMap, areas: Drawn, remarks: Remarks) -> HexMap:
    old = hexmap.terrain
    assert old is not None
    kinds = [tuple(map(Thing, kind.split("+"))) for kind in old.kinds]  # in hex i: kinds[codes[i]]
    codes, missed = old.codes.astype(np.int64), 0
    in_order = sorted(areas, key=lambda thing: (thing.name, _tallest_first(thing, old)))
    for _, things in groupby(in_order, lambda thing: thing.name):
        free = hexmap.present.copy()
        for thing in things:
            ids, lost = _take(areas[thing], hexmap, free)
            under, places = np.unique(codes[ids], return_inverse=True)
            codes[ids], missed = len(kinds) + places, missed + lost
            kinds += [(*kinds[code], thing) for code in under]
        if len(kinds) > MAX_KINDS:
            raise MapError(f"the limit is {MAX_KINDS:,} kinds of terrain")
    covered = (codes >= len(old.kinds)).sum()
    remarks.notes.append(f"features give terrain to {counted(covered, 'hex')}")
    if missed:
        remarks.notes.append(
            f"left out as under a quarter of a hex wide: {counted(missed, 'polygon')}"
        )
    used, codes = np.unique(codes, return_inverse=True)
    kinds = [kinds[code] for code in used]
    terrain, implied = old.renamed(["+".join(t.name for t in kind) for kind in kinds], codes)
    for field in ("obstacle", "hindrance"):  # so that a rule's terrain leaves own values alone
        own = [any(getattr(thing, field) is not None for thing in kind) for kind in kinds]
        terrain = terrain.overriding(field, np.flatnonzero(np.array(own)[codes]))
    obstacle, hindrance = np.array([_together(kind, old) for kind in kinds], np.int16)[codes].T
    crest = hexmap.crest | implied["crest"]
    return replace(hexmap, terrain=terrain, obstacle=obstacle, hindrance=hindrance, crest=crest)


def _together(things: Iterable[Thing], terrain: TerrainNames) -> tuple[int, int]:
    """Different names add up. Of one name, only the tallest counts."""
    parts: list[Thing] = []
    for thing in things:  # values of its own are for all of its names together
        parts += map(Thing, terrain.names_in(thing.name)) if thing == Thing(thing.name) else [thing]
    parts.sort(key=lambda thing: _tallest_first(thing, terrain), reverse=True)
    tallest = {terrain.counts_as(max(t.name.split("+"), key=terrain.height)): t for t in parts}
    return combined(_effect(thing, terrain) for thing in tallest.values())


def _effect(thing: Thing, terrain: TerrainNames) -> tuple[int, int]:
    """Its height in levels, and its points."""
    height, points = combined(map(terrain.traits, terrain.names_in(thing.name)))
    return (
        height if thing.obstacle is None else thing.obstacle,
        points if thing.hindrance is None else thing.hindrance,
    )


def _tallest_first(thing: Thing, terrain: TerrainNames) -> tuple[int, bool, int]:
    height, points = _effect(thing, terrain)
    return -height, points > 0, -points


def _take(shapes: list[Shape], hexmap: HexMap, free: NDArray[np.bool_]) -> tuple[Ints, int]:
    """The hexes that these polygons take out of `free`, and how many are too thin to take any.

    No hex is found twice, so memory follows the map however the polygons overlap.
    """
    polygons, grid = np.array(shapes, object), hexmap.grid
    under = hexes.hexes_under_narrow(polygons, grid)
    found = [under[free[under]]]
    free[under] = False
    for polygon in polygons:
        found.append(hexes.hexes_inside(polygon, grid, free))
        free[found[-1]] = False
    under_thin = hexes.middles(polygons[hexes.widths(polygons) < hexes.TOO_THIN], grid)
    return np.concatenate(found), int(free[under_thin[under_thin != NOWHERE]].sum())


def with_walls(hexmap: HexMap, lines: Drawn, terrain: TerrainNames, remarks: Remarks) -> HexMap:
    heights: dict[Side, int] = {}
    unknown = set()
    for thing in sorted(lines, key=lambda thing: _effect(thing, terrain)):  # the tallest last
        sides, names = hexes.sides_along(lines[thing], hexmap), terrain.names_in(thing.name)
        heights |= dict.fromkeys(map(tuple, sides.tolist()), _effect(thing, terrain)[0])
        remarks.wall_names.update(names)
        if sides.size and thing.obstacle is None:
            unknown |= {name for name in names if not terrain.knows(name)}
    if unknown:
        remarks.doubts.append(
            f"lines of unknown terrain make no walls: {listed(sorted(unknown))}; "
            "set heights, or 0, with `terrain` or a scenario's [terrain]"
        )
    if walls := Walls(heights):
        remarks.notes.append(f"features give {counted(len(walls), 'wall')}")
    return replace(hexmap, walls=walls)
