"""Checks that a file is whole, right, and built from the map in hand."""

import os
from dataclasses import dataclass
from itertools import product

import numpy as np

from hexlos.checks import listed
from hexlos.errors import StaleFile
from hexlos.lookup.explaining import explain_line
from hexlos.lookup.line_of_sight import LineOfSight
from hexlos.store import StoredFile, contents_for
from hexlos.store.header import damaged, wrong_answer
from hexlos.store.preparing import require_map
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

    The sample covers every pair of stored heights, and a file with no matrix needs none.
    Raises FileError if the file is damaged, and StaleFile if `update` with `hexmap` would change
    an answer, a label or a zone.
    """
    if hexmap is not None:
        require_map(hexmap)
    file = StoredFile(path)
    file.check_all()
    with LineOfSight(file) as los:
        pairs = _work_sample(los, file.name) if file.header.has_matrix else 0
        _ = los.map  # which is checked as it is read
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
                    clear = explain_line(los.contents, observer, target, (own, far)).clear
                    if not clear == seen[target] == los.sees(observer, target, (own, far)):
                        raise wrong_answer(name, los.map.label(observer), los.map.label(target))
                    pairs += 1
    return pairs


def _require_same(los: LineOfSight, hexmap: HexMap, name: str) -> None:
    from hexlos.sources.recipes import as_first_built  # lookups need none of the loaders

    if difference := different_frame(los.map, hexmap):
        raise StaleFile(f"{name} was built from another map: {difference}. Build it again")
    wanted = contents_for(as_first_built(hexmap, los.map, name))
    if wanted.rules != los.rules:
        other = f"'{wanted.rules}'" if str(wanted.rules) != str(los.rules) else "their new values"
        raise StaleFile(
            f"{name} is stale: it has the rules '{los.rules}', and should have {other}. "
            "Run `hexlos update`"
        )
    differing = {
        *different_hexes(los.map, wanted.hexmap, los.rules).tolist(),
        *_relabelled(los.map, hexmap),
    }
    labels = tuple(map(hexmap.labels.label, sorted(differing)))
    if labels:
        count = "1 hex differs" if len(labels) == 1 else f"{len(labels):,} hexes differ"
        raise StaleFile(
            f"{name} is stale: {count} from the map ({listed(labels)}). Run `hexlos update`", labels
        )
    if _zones(hexmap) != _zones(los.map):
        raise StaleFile(f"{name} is stale: its zones differ from the map's. Run `hexlos update`")


def _zones(hexmap: HexMap) -> dict[str, list[int]]:
    return {name: ids.tolist() for name, ids in hexmap.zones.items()}


def _relabelled(old: HexMap, new: HexMap) -> list[int]:
    """Hexes whose label in `new` finds another hex in `old`, or none."""
    if old.labels.typed == new.labels.typed:
        return []
    hexes = np.flatnonzero(new.present).tolist()
    return [hex_id for hex_id in hexes if old.labels.find(new.labels.label(hex_id)) != hex_id]
