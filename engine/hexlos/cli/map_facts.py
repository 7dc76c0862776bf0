"""What was understood of a map, for `info`, `build` and `convert` to report."""

from collections import Counter
from typing import Any

import numpy as np

from hexlos.cli.output import with_flags
from hexlos.grid.layout import spacings
from hexlos.lengths import format_length, format_lengths
from hexlos.terrain import HexMap
from hexlos.terrain.names import CREST

Summary = tuple[dict[str, Any], list[tuple[str, str]]]
"""Facts as plain JSON values, with lengths in metres; and named lines of text."""


def map_summary(hexmap: HexMap) -> Summary:
    ids = np.flatnonzero(hexmap.present)
    levels = hexmap.level[ids]
    across, down = spacings(hexmap.layout)
    facts: dict[str, Any] = {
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
        "contours": list(hexmap.contours),
        "curved": hexmap.curved,
        "ground_width": hexmap.grid.cols * across * hexmap.hex_size,
        "ground_height": hexmap.grid.rows * down * hexmap.hex_size,
        "lowest_level": int(levels.min()),
        "highest_level": int(levels.max()),
        "obstacles": int(np.count_nonzero(hexmap.obstacle)),
        "hindrance_hexes": int(np.count_nonzero(hexmap.hindrance)),
        "walls": len(hexmap.walls),
        "terrain": _terrain_counts(hexmap),
        "notes": [with_flags(note) for note in hexmap.notes],
    }
    upward = ", rows counted from the bottom" * (facts["rows_from"] == "bottom")
    hex_size, level_height = format_length(hexmap.hex_size), format_length(hexmap.level_height)
    terrain = ", ".join(f"{name} {count:,}" for name, count in facts["terrain"].items())
    hindered, walls = facts["hindrance_hexes"], facts["walls"]
    sides = facts["ground_width"], facts["ground_height"]
    unit, metres = ("km", 1000) if max(sides) >= 1000 else ("m", 1)
    ground = " by ".join(f"{side / metres:,.4g}" for side in sides) + f" {unit}"
    lines = [
        ("Size", "{hexes:,} hexes in {columns:,} columns by {rows:,} rows".format(**facts)),
        ("Labels", "{first_label} to {last_label}".format(**facts)),
        ("Layout", hexmap.layout + upward),
        ("Scale", f"{hex_size} a hex, {level_height} a level"),
        ("Ground", ground + ", curved as the Earth is" * hexmap.curved),
        ("Contours", ", ".join(format_lengths(hexmap.contours))),
        ("Levels", "{lowest_level:,} to {highest_level:,}".format(**facts)),
        ("Terrain", terrain or "none"),
        ("Obstacles", f"{facts['obstacles']:,}"),
        ("Hindrance", f"in {hindered:,} of the hexes" if hindered else ""),
        ("Walls", f"{walls:,}" if walls else ""),
        ("Holes", f"{facts['holes']:,}"),
        *(("Note", note) for note in facts["notes"]),
    ]
    return facts, [(name, text) for name, text in lines if text]


def _terrain_counts(hexmap: HexMap) -> dict[str, int]:
    """How many hexes have each name, the commonest first."""
    counts = Counter({CREST: int(np.count_nonzero(hexmap.crest))})
    if hexmap.terrain:
        hexes = np.bincount(hexmap.terrain.codes[hexmap.present]).tolist()
        for kind, count in zip(hexmap.terrain.kinds, hexes, strict=False):
            counts.update(dict.fromkeys(kind.split("+"), count))
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return {name: count for name, count in ranked if name and count}
