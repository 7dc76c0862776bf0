"""Named shapes in page coordinates, as a map's terrain and walls."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from hexlos.checks import counted, listed
from hexlos.errors import MapError
from hexlos.grid import NOWHERE, Ints
from hexlos.limits import MAX_POINTS
from hexlos.sources.features import hexes
from hexlos.sources.features.geojson import Shape
from hexlos.sources.features.names import Thing
from hexlos.sources.remarks import Remarks
from hexlos.terrain import HexMap, TerrainNames
from hexlos.terrain.names import MAX_KINDS, combined
from hexlos.terrain.walls import Side, Walls

Drawn = dict[Thing, list[Shape]]


def with_areas(hexmap: HexMap, areas: Drawn, remarks: Remarks) -> HexMap:
    """Different names in a hex add up. Of the polygons of one name, only the tallest counts."""
    old = hexmap.terrain
    assert old is not None
    texts, codes = list(old.kinds), old.codes.astype(np.int64)
    obstacle, points = hexmap.obstacle.copy(), hexmap.hindrance.astype(np.int32)
    solid, covered = (obstacle > 0) & (points == 0), np.zeros_like(hexmap.present)
    own = {field: np.zeros_like(hexmap.present) for field in ("obstacle", "hindrance")}
    by_name, missed = defaultdict(list), 0
    for thing in sorted(areas, key=lambda thing: _tallest_first(*_effect(thing, old))):
        by_name[thing.name].append(thing)
    for name, things in sorted(by_name.items()):
        free = hexmap.present.copy()
        for thing in things:
            ids, lost = _take(areas[thing], hexmap, free)
            height, own_points = _effect(thing, old)
            obstacle[ids] = np.maximum(obstacle[ids], height)
            points[ids] += own_points
            solid[ids] |= height > 0 and not own_points
            for field, given in own.items():
                given[ids] |= getattr(thing, field) is not None
            missed += lost
        taken = hexmap.present & ~free
        covered |= taken
        texts = _add_name(name, taken, texts, codes)
    remarks.notes.append(f"features give terrain to {counted(covered.sum(), 'hex')}")
    if missed:
        remarks.notes.append(
            f"left out as under a quarter of a hex wide: {counted(missed, 'polygon')}"
        )
    terrain, implied = old.renamed(texts, codes)
    hindrance = np.where(solid, 0, points.clip(max=MAX_POINTS)).astype(np.uint8)
    for field, given in own.items():  # so that a rule's own terrain heights leave these alone
        terrain = terrain.overriding(field, np.flatnonzero(given))
    crest = hexmap.crest | implied["crest"]
    return replace(hexmap, terrain=terrain, obstacle=obstacle, hindrance=hindrance, crest=crest)


def _effect(thing: Thing, terrain: TerrainNames) -> tuple[int, int]:
    """Its height in levels, and its points."""
    height, points = combined(map(terrain.traits, terrain.names_in(thing.name)))
    return (
        height if thing.obstacle is None else thing.obstacle,
        points if thing.hindrance is None else thing.hindrance,
    )


def _tallest_first(height: int, points: int) -> tuple[int, bool, int]:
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


def _add_name(name: str, taken: NDArray[np.bool_], texts: list[str], codes: Ints) -> list[str]:
    """Changes `codes` in place, and returns the texts that they now stand for."""
    codes[taken] += len(texts)
    used = np.bincount(codes, minlength=2 * len(texts)) > 0
    if used.sum() > MAX_KINDS:
        raise MapError(f"its names make over {MAX_KINDS:,} kinds of terrain, which is the limit")
    codes[:] = (used.cumsum() - 1)[codes]
    kept, joined = (np.flatnonzero(half) for half in np.split(used, 2))
    return [texts[code] for code in kept] + [f"{texts[code]}+{name}" for code in joined]


def with_walls(hexmap: HexMap, lines: Drawn, remarks: Remarks) -> HexMap:
    terrain = hexmap.terrain
    assert terrain is not None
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
