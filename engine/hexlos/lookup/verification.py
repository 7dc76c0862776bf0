"""Checks that a file is whole, right, and built from the map in hand."""

import os
from dataclasses import dataclass
from itertools import product

import numpy as np

from hexlos.checks import listed
from hexlos.errors import MapError, StaleFile
from hexlos.lookup.explaining import line_is_clear
from hexlos.lookup.line_of_sight import LineOfSight
from hexlos.store import StoredFile
from hexlos.store.header import damaged, wrong_answer
from hexlos.terrain import HexMap
from hexlos.terrain.compare import different_frame, different_hexes

_OBSERVERS, _TARGETS_EACH = 50, 10
_LEAST_OBSERVERS = 4
"""For each pair of stored heights, among which the observers are shared."""


@dataclass(frozen=True)
class Verified:
    """What `verify` checked."""

    bytes: int
    pairs: int


def verify(path: str | os.PathLike[str], hexmap: HexMap | None = None) -> Verified:
    """Checks every byte against its checksum, and works a sample of pairs by the plain rule.

    The sample covers every pair of stored heights.
    Raises FileError if the file is damaged, and StaleFile if it was not built from `hexmap`.
    """
    if hexmap is not None and not isinstance(hexmap, HexMap):
        raise MapError(f"expected a HexMap, not {type(hexmap).__name__}; hexlos.load makes one")
    file = StoredFile(path)
    file.check_all()
    with LineOfSight(file, file.matrix) as los:
        pairs = _work_sample(los, file.name)
        if hexmap is not None:
            _require_same(los, hexmap, file.name)
    return Verified(file.size, pairs)


def _work_sample(los: LineOfSight, name: str) -> int:
    random = np.random.default_rng(int(los.fingerprint, 16))
    hexes, pairs = np.flatnonzero(los.map.present), 0
    stored = list(product(los.rules.heights, repeat=2))
    observers = min(max(_OBSERVERS // len(stored), _LEAST_OBSERVERS), len(hexes))
    for own, far in stored:
        exposure = los.exposure(heights=(far, own))
        for observer in random.choice(hexes, observers, replace=False).tolist():
            seen = los.viewshed(observer, heights=(own, far))
            if seen.sum() != exposure[observer] + 1:
                label = los.map.label(observer)
                raise damaged(name, f"the exposure of {label} is not what it sees")
            # Most pairs are plainly blocked, so as many are drawn from the clear ones.
            for pool in (hexes, np.flatnonzero(seen)):
                targets = random.choice(pool, min(_TARGETS_EACH, len(pool)), replace=False)
                for target in targets.tolist():
                    # The stored bit is read both alone and as part of the viewshed.
                    clear = line_is_clear(los.contents, observer, target, (own, far))
                    if not clear == seen[target] == los.sees(observer, target, (own, far)):
                        raise wrong_answer(name, los.map.label(observer), los.map.label(target))
                    pairs += 1
    return pairs


def _require_same(los: LineOfSight, hexmap: HexMap, name: str) -> None:
    if difference := different_frame(los.map, hexmap):
        raise StaleFile(f"{name} was built from another map: {difference}. Build it again")
    if hexmap.rules is not None and hexmap.rules != los.rules:
        raise StaleFile(
            f"{name} is stale: it has the rules '{los.rules}', and should have "
            f"'{hexmap.rules}'. Build it again"
        )
    differing = {
        *different_hexes(los.map, hexmap, los.rules).tolist(),
        *_relabelled(los.map, hexmap),
    }
    labels = tuple(map(hexmap.labels.label, sorted(differing)))
    if labels:
        count = "1 hex differs" if len(labels) == 1 else f"{len(labels):,} hexes differ"
        raise StaleFile(
            f"{name} is stale: {count} from the map ({listed(labels)}). Run `hexlos update`", labels
        )


def _relabelled(old: HexMap, new: HexMap) -> list[int]:
    """Hexes whose label in `new` finds another hex in `old`, or none."""
    if old.labels.typed == new.labels.typed:
        return []
    hexes = np.flatnonzero(new.present).tolist()
    return [hex_id for hex_id in hexes if old.labels.find(new.labels.label(hex_id)) != hex_id]
