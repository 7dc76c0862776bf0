"""What was understood of a map, for `info`, `build` and `convert` to report."""

from collections import Counter
from typing import Any

import numpy as np

from hexlos.cli.output import with_flags
from hexlos.lengths import format_length
from hexlos.terrain import HexMap
from hexlos.terrain.names import CREST


def map_facts(hexmap: HexMap) -> dict[str, Any]:
    """Plain JSON values. Lengths are in metres."""
    ids = np.flatnonzero(hexmap.present)
    levels = hexmap.level[ids]
    return {
        "hexes": hexmap.hex_count,
        "holes": hexmap.grid.size - hexmap.hex_count,
        "columns": hexmap.grid.cols,
        "rows": hexmap.grid.rows,
        "layout": hexmap.layout,
        "rows_from": hexmap.grid.rows_from,
        "first_col": hexmap.first_col,
        "first_row": hexmap.first_row,
        "first_label": hexmap.label(ids[0]),
        "last_label": hexmap.label(ids[-1]),
        "hex_size": hexmap.hex_size,
        "level_height": hexmap.level_height,
        "lowest_level": int(levels.min()),
        "highest_level": int(levels.max()),
        "obstacles": int(np.count_nonzero(hexmap.obstacle)),
        "hindrance_hexes": int(np.count_nonzero(hexmap.hindrance)),
        "walls": len(hexmap.walls),
        "terrain": _terrain_counts(hexmap),
        "notes": [with_flags(note) for note in hexmap.notes],
    }


def map_fact_lines(hexmap: HexMap) -> list[tuple[str, str]]:
    facts = map_facts(hexmap)
    upward = ", rows counted from the bottom" * (facts["rows_from"] == "bottom")
    hex_size, level_height = format_length(hexmap.hex_size), format_length(hexmap.level_height)
    terrain = ", ".join(f"{name} {count:,}" for name, count in facts["terrain"].items())
    return [
        ("Size", "{hexes:,} hexes in {columns:,} columns by {rows:,} rows".format(**facts)),
        ("Labels", "{first_label} to {last_label}".format(**facts)),
        ("Layout", hexmap.layout + upward),
        ("Scale", f"{hex_size} a hex, {level_height} a level"),
        ("Levels", "{lowest_level:,} to {highest_level:,}".format(**facts)),
        ("Terrain", terrain or "none"),
        ("Obstacles", f"{facts['obstacles']:,}"),
        *[("Hindrance", f"in {facts['hindrance_hexes']:,} of the hexes")]
        * bool(facts["hindrance_hexes"]),
        *[("Walls", f"{facts['walls']:,}")] * bool(facts["walls"]),
        ("Holes", f"{facts['holes']:,}"),
        *(("Note", note) for note in facts["notes"]),
    ]


def _terrain_counts(hexmap: HexMap) -> dict[str, int]:
    """How many hexes have each name, the commonest first."""
    counts = Counter({CREST: int(np.count_nonzero(hexmap.crest))})
    if hexmap.terrain:
        hexes = np.bincount(hexmap.terrain.codes[hexmap.present]).tolist()
        for kind, count in zip(hexmap.terrain.kinds, hexes, strict=False):
            counts.update(dict.fromkeys(kind.split("+"), count))
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return {name: count for name, count in ranked if name and count}
