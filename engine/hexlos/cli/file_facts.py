"""What commands tell of a built file, and of a build still to come."""

import dataclasses
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

import hexlos
from hexlos.checks import counted
from hexlos.cli.map_facts import Summary, map_summary
from hexlos.cli.output import format_seconds
from hexlos.lengths import format_bytes
from hexlos.lookup import LineOfSight
from hexlos.lookup.explaining import holes_between

_OBSERVERS_SAMPLED, _TARGETS_EACH, _LINES_WALKED = 200, 2000, 200
_SHARE_WORTH_A_WARNING = 0.01
_NOT_COUNTED = "not stored: this file has no matrix, so readers work each line out"


def file_summary(los: LineOfSight, name: str) -> Summary:
    assert los.path is not None
    map_facts, map_lines = map_summary(los.map)
    size = los.path.stat().st_size
    stored = los.rules.heights if los.has_matrix else ()
    by_heights = [
        {"from_height": low, "to_height": high, **_pair_counts(los, low, high)}
        for low, high in combinations_with_replacement(stored, 2)
    ]
    facts = {
        "file": name,
        **map_facts,
        "rules": dataclasses.asdict(los.rules),
        "matrix": bool(stored),
        **_pair_counts(los, 0, 0),
        **({"by_heights": by_heights} if len(by_heights) > 1 else {}),
        "file_bytes": size,
        "format_version": los.format_version,
        "fingerprint": los.fingerprint,
    }
    visible = "{visible_share:.2%} of {pairs:,} pairs"
    if len(stored) > 1:
        visible += ", from height {from_height} to {to_height}"
    first, *others = [visible.format(**each) for each in by_heights] or [_NOT_COUNTED]
    return facts, [
        ("file", f"{name}, {format_bytes(size)}"),
        *map_lines,
        ("rules", str(los.rules)),
        ("visible", first),
        *(("", count) for count in others),
    ]


def _pair_counts(los: LineOfSight, low: int, high: int) -> dict[str, Any]:
    """Between unequal heights, A to B and B to A are two lines, and each is counted."""
    repeats = 2 if low == high else 1
    pairs = los.map.hex_count * (los.map.hex_count - 1) // repeats
    if not los.has_matrix:  # counting would take as long as a build
        return {"pairs": pairs, "visible_pairs": None, "visible_share": None}
    visible = int(los.exposure(heights=(low, high)).sum(dtype=int)) // repeats
    share = visible / pairs if pairs else 0.0
    return {"pairs": pairs, "visible_pairs": visible, "visible_share": share}


def lines_over_holes(los: LineOfSight) -> str | None:
    """A warning, if a sample shows that many clear lines cross missing hexes."""
    hexmap, random = los.map, np.random.default_rng(0)
    if hexmap.hex_count == hexmap.grid.size or not los.has_matrix:
        return None
    # A pair lies in the file with its first hex, so these map little of a large file into memory.
    hexes = np.flatnonzero(hexmap.present)
    a = random.choice(hexes, _OBSERVERS_SAMPLED).repeat(_TARGETS_EACH)
    b = random.choice(hexes, len(a))
    pairs = np.stack([a, b])[:, a < b]
    clear = random.permutation(pairs[:, los.sees_many(*pairs)].T)[:_LINES_WALKED].tolist()
    share = sum(bool(holes_between(hexmap, *pair)) for pair in clear) / max(1, len(clear))
    if share < _SHARE_WORTH_A_WARNING:
        return None
    return (
        f"about {share:.0%} of clear lines cross holes in the map, where nothing blocks; "
        "if those hexes are only missing, give them levels"
    )


def estimate_text(estimate: "hexlos.Estimate") -> str:
    threads = counted(estimate.threads, "thread")
    return (
        f"about {format_seconds(estimate.seconds)} on {threads}, for a file "
        f"of {format_bytes(estimate.file_bytes)}; up to {format_bytes(estimate.disk_bytes)} of disk"
    )
