"""MegaMek boards: their levels, and their terrain with its heights and points."""

import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hexlos.checks import shown
from hexlos.errors import MapError
from hexlos.files.text import read_text
from hexlos.grid import Labels
from hexlos.rules import Rules
from hexlos.sources import values
from hexlos.sources.options import MapOptions
from hexlos.sources.remarks import Remarks, naming
from hexlos.terrain import HexMap
from hexlos.terrain.edits import with_rules
from hexlos.terrain.fields import LEVEL, OBSTACLE
from hexlos.terrain.names import combined

_DEFAULTS = MapOptions(layout="even-q", first_col=1, first_row=1, hex_size=30.0, level_height=6.0)
_KEYWORD = re.compile(r"^[ \t]*(size|hex)[ \t]+(.*)", re.MULTILINE | re.IGNORECASE)
_HEX = re.compile(r'\S+\s+(\S+)\s*(?:"([^"]*)"(?:\s*"[^"]*")?)?\s*(?:#.*)?')
_FOLIAGE = "foliage_elev"
_STANDING: dict[str, tuple[str | None, int, int]] = {
    # name: (the entry that gives its height, its usual height, its usual points)
    "woods": (_FOLIAGE, 2, 1),
    "jungle": (_FOLIAGE, 2, 1),
    "building": ("bldg_elev", 1, 0),
    "fuel_tank": ("fuel_tank_elev", 1, 0),
    "heavy_industrial": ("heavy_industrial", 1, 1),
    "smoke": (None, 2, 1),
    "screen": (None, 100, 0),  # in MegaMek it blocks at any height
}
_ERUPTING, _HEAVY_SMOKE = "2", "2"
_DENSITIES = {"1": 1, "2": 2, "3": 3}
"""The points of light, heavy and ultra-heavy foliage."""
_NOT_TERRAIN = re.compile(r"|none|.*_(elev|cf|class|armor|magn|basement(_type)?|base_collapsed)")
"""MegaMek's word for a type that it does not know, and entries that only measure another."""
_LEFT_OUT = {
    "planted_fields": "planted fields are flat, but in MegaMek six of them block",
    "water": "units stand on the surface of water, and none is under it",
    "bridge": "units stand on the ground under a bridge, unless given its height",
    "building": "units stand at the foot of a building, and none sees inside it",
    "heavy_industrial": "heavy industry adds to woods and smoke, but MegaMek counts it apart",
}
"""Where the rules differ from MegaMek, by the terrain that makes it matter."""


class _Thing(NamedTuple):
    name: str
    height: int = 0
    points: int = 0


def read_board(file: str, options: MapOptions, remarks: Remarks) -> HexMap:
    options = options.over(_DEFAULTS)
    text = read_text(Path(file), remarks.notes)
    grid = None
    hexes: list[tuple[int, int]] = []
    kinds: dict[tuple[_Thing, ...], int] = {}
    line, counted_to = 1, 0
    for found in _KEYWORD.finditer(text):
        line, counted_to = line + text.count("\n", counted_to, found.start()), found.start()
        with naming(f"line {line}"):
            if (found[1].lower() == "size") != (grid is None):
                raise MapError("a board has one 'size W H' line, before its hexes")
            if grid is None:
                cols, rows = values.size("x".join(found[2].partition("#")[0].split()), "the size")
                grid = options.grid(cols=cols, rows=rows)
                continue
            level, things = _hex(found[2])
        hexes.append((level, kinds.setdefault(things, len(kinds))))
    if grid is None:
        raise MapError("there is no 'size W H' line, so this is not a MegaMek board")
    if len(hexes) != grid.size:
        raise MapError(
            f"the size is {grid.cols} by {grid.rows}, which is {grid.size:,} hexes, but there are "
            f"{len(hexes):,} hex lines; save the board again from MegaMek's editor"
        )
    levels, codes = np.array(hexes).T
    obstacles, hindrance = np.array([_effect(things, options) for things in kinds])[codes].T
    names, given = {thing.name: 0 for things in kinds for thing in things}, options.terrain_names
    heights = names | {name: height for name, (_, height, _) in _STANDING.items()} | given.heights
    points = {name: points for name, (_, _, points) in _STANDING.items()} | given.points
    texts = ["+".join(thing.name for thing in things) for things in kinds]
    terrain, _ = replace(given, heights=heights, points=points).renamed(texts, codes)
    remarks.notes += [note for name, note in _LEFT_OUT.items() if name in names]
    with_points = (things for things in kinds if any(thing.points for thing in things))
    if any(len({thing.height for thing in things} - {0}) > 1 for things in with_points):
        remarks.notes.append("things of different heights in one hex count at the tallest")
    board = HexMap(
        Labels(grid),
        levels,
        obstacles,
        hindrance=hindrance,
        hex_size=options.metres_a_hex,
        level_height=options.metres_a_level,
        terrain=terrain,
    )
    return with_rules(board, Rules("battletech"))


def _effect(things: tuple[_Thing, ...], options: MapOptions) -> tuple[int, int]:
    """A hex's obstacle and hindrance. Options override the board, and no height means no points."""
    heights, points = options.terrain_names.heights, options.terrain_names.points
    changed = ((heights.get(t.name, t.height), points.get(t.name, t.points)) for t in things)
    return combined(thing for thing in changed if thing[0])


def _hex(text: str) -> tuple[int, tuple[_Thing, ...]]:
    """A hex line's level and terrain. Its number, which can be ambiguous past 99, is unused."""
    match = _HEX.fullmatch(text.strip()) if len(text) < 2000 else None
    if not match:
        raise MapError(f'{shown(text)} is not a hex; write: hex 0101 2 "woods:1" ""')
    return values.of_field(LEVEL, match[1], "the level"), _terrain(match[2] or "")


@lru_cache(maxsize=4096)
def _terrain(text: str) -> tuple[_Thing, ...]:
    parts = (part.split(":") for part in text.lower().split(";"))
    entries = {name.strip(): rest[0].strip() if rest else "" for name, *rest in parts}
    standing = [_Thing("geyser", 3, 3)] if entries.get("geyser") == _ERUPTING else []
    for name, (height_entry, usual, points) in _STANDING.items():
        if name in entries:
            if height_entry == _FOLIAGE:
                points = _DENSITIES.get(entries[name], points)
                usual = max(usual, points)  # ultra-heavy foliage is a level taller
            if name == "smoke":
                points += entries[name] == _HEAVY_SMOKE
                usual *= entries[name] != "0"
            height = usual
            if height_entry and height_entry in entries:
                height = values.of_field(OBSTACLE, entries[height_entry], height_entry)
            standing.append(_Thing(name, height, points))
    others = entries.keys() - {thing.name for thing in standing}
    flat = (name for name in others if not _NOT_TERRAIN.fullmatch(name))
    return (*standing, *(_Thing(name) for name in sorted(flat)))
