"""Zones as a file lists them: labels, rectangles such as "01.01..03.04", and other @zones."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from hexlos.editor.changes import NO_HEXES, with_zones
from hexlos.errors import HexlosError, MapError
from hexlos.grid import Ints
from hexlos.sources.zones import names_many, positions_named
from hexlos.terrain import HexMap

ZoneItems = dict[str, list[str]]


def still_holding(items: Iterable[str], ids: Ints, hexmap: HexMap) -> tuple[set[str], Ints]:
    """The items that name only hexes among `ids`, and the ids that none of those names."""
    kept, inside = set(), np.zeros_like(hexmap.present)
    inside[ids] = True
    missing = inside.copy()
    for item in items:
        named = _hexes([item], hexmap)
        if len(named) and inside[named].all():
            kept.add(item)
            missing[named] = False
    return kept, np.flatnonzero(missing)


def with_following_zones(listed: ZoneItems, old: HexMap, new: HexMap) -> HexMap:
    """`new`, where a zone that takes in others has gained and lost what they have since `old`."""
    for name, items in listed.items():
        others = [item for item in items if item[:1] == "@" and names_many(old, item)]
        if not others or name not in new.zones:
            continue
        for gone in (i for i in others if len(_hexes([i], old)) and not len(_hexes([i], new))):
            raise MapError(f"{gone} cannot go, since the zone {name} names it; remove it there")
        # Only the items that the zone still holds: its own hexes may have been erased.
        holding, own = still_holding(items, old.zones.get(name, NO_HEXES), old)
        before, after = (np.union1d(_hexes(holding, hexmap), own) for hexmap in (old, new))
        ids = np.setdiff1d(new.zones[name], np.setdiff1d(before, after))
        new = with_zones(new, {name: np.union1d(ids, np.setdiff1d(after, before))})
    return new


def _hexes(items: Iterable[str], hexmap: HexMap) -> Ints:
    """Without holes. An item that names nothing on this map adds none."""
    found = [NO_HEXES]
    for item in items:
        with suppress(HexlosError):
            found.append(positions_named(hexmap, item))
    ids = np.hstack(found)
    return ids[hexmap.present[ids]]
