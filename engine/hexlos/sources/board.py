"""MegaMek boards: their terrain, not BattleTech's rules of sight."""

import re
from functools import lru_cache
from pathlib import Path

import numpy as np

from hexlos.checks import shown
from hexlos.errors import MapError
from hexlos.files.text import read_text
from hexlos.grid import Labels
from hexlos.sources import values
from hexlos.sources.options import MapOptions
from hexlos.sources.remarks import Remarks, naming
from hexlos.terrain import HexMap, TerrainNames
from hexlos.terrain.fields import LEVEL, OBSTACLE

_DEFAULTS = MapOptions(layout="even-q", first_col=1, first_row=1, hex_size=30.0, level_height=6.0)
_KEYWORD = re.compile(r"^[ \t]*(size|hex)[ \t]+(.*)", re.MULTILINE | re.IGNORECASE)
_HEX = re.compile(r'\S+\s+(\S+)\s*(?:"([^"]*)"(?:\s*"[^"]*")?)?\s*(?:#.*)?')
_STANDING = {
    # name: (the entry that gives its height, its usual height)
    "woods": ("foliage_elev", 2),
    "jungle": ("foliage_elev", 2),
    "building": ("bldg_elev", 1),
    "fuel_tank": ("fuel_tank_elev", 1),
}
_FLAT = ("water", "road", "pavement", "rough", "rubble", "swamp", "sand", "mud", "bridge")


def read_board(file: str, options: MapOptions, remarks: Remarks) -> HexMap:
    options = options.over(_DEFAULTS)
    text = read_text(Path(file), remarks.notes)
    grid = None
    hexes: list[tuple[int, int, int]] = []
    kinds: dict[str, int] = {}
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
            level, standing = _hex(found[2])
        heights = ((options.terrain or {}).get(name, height) for name, height in standing)
        kind = "+".join(name for name, _ in standing)
        hexes.append((level, max(heights, default=0), kinds.setdefault(kind, len(kinds))))
    if grid is None:
        raise MapError("there is no 'size W H' line, so this is not a MegaMek board")
    if len(hexes) != grid.size:
        raise MapError(
            f"the size is {grid.cols} by {grid.rows}, which is {grid.size:,} hexes, but there are "
            f"{len(hexes):,} hex lines; save the board again from MegaMek's editor"
        )
    levels, obstacles, codes = np.array(hexes).T
    usual = {name: height for name, (_, height) in _STANDING.items()}
    terrain, _ = TerrainNames.parse(list(kinds), codes, {**usual, **(options.terrain or {})})
    return HexMap(
        Labels(grid),
        levels,
        obstacles,
        hex_size=options.metres_a_hex,
        level_height=options.metres_a_level,
        terrain=terrain,
    )


def _hex(text: str) -> tuple[int, tuple[tuple[str, int], ...]]:
    """A hex line's level, and its terrain with heights. Its label, ambiguous past 99, is unused."""
    match = _HEX.fullmatch(text.strip()) if len(text) < 2000 else None
    if not match:
        raise MapError(f'{shown(text)} is not a hex; write: hex 0101 2 "woods:1" ""')
    return values.of_field(LEVEL, match[1], "the level"), _terrain(match[2] or "")


@lru_cache(maxsize=4096)
def _terrain(text: str) -> tuple[tuple[str, int], ...]:
    parts = (part.split(":") for part in text.lower().split(";"))
    entries = {name.strip(): rest[0].strip() if rest else "" for name, *rest in parts}
    standing = []
    for name, (height_entry, usual) in _STANDING.items():
        if name in entries:
            ultra_heavy = height_entry == "foliage_elev" and entries[name] == "3"
            height = entries.get(height_entry, 3 if ultra_heavy else usual)
            standing.append((name, values.of_field(OBSTACLE, height, height_entry)))
    return (*standing, *((name, 0) for name in _FLAT if name in entries))
