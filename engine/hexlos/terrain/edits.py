"""Changes to a map that keep its terrain names and fine ground in step."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from hexlos.grid import NOWHERE
from hexlos.rules import Rules
from hexlos.terrain.hexmap import HexMap
from hexlos.terrain.known import known, usual_spelling
from hexlos.terrain.names import split_names


def edited(
    hexmap: HexMap, changes: Mapping[str, Mapping[int, int]], terrain: Mapping[int, str]
) -> HexMap:
    """A copy of a loaded map with `changes`, by field and id, and new `terrain` names, by id.

    New terrain replaces the old, with all that it implies. `changes` then override that.
    """
    fields: dict[str, Any] = dict(changes)
    if terrain:
        hexmap = hexmap.with_terrain(terrain, np.ones_like(hexmap.present))
    new = hexmap.replace(**fields)
    if new.fine is None:
        return new
    # A hex that was given a level is flat at it, even if that is the level it had.
    levelled = np.zeros(hexmap.grid.size, np.bool_)
    levelled[list(changes.get("level", ()))] = True
    if (new.fine.middle[levelled] == NOWHERE).any():
        return replace(new, fine=None, why_no_fine="an edit adds a hex off the raster; remove it")
    return replace(new, fine=new.fine.flattened(levelled, new.level))


def with_rules(hexmap: HexMap, rules: Rules | None) -> HexMap:
    """The map with these rules as its own, and with their terrain. None leaves it as it is."""
    if rules is None:
        return hexmap
    return replace(with_default_terrain(hexmap, rules.all_terrain), rules=rules)


def with_default_terrain(hexmap: HexMap, table: Mapping[str, Any] | None) -> HexMap:
    """The map under a rule's `[terrain]`, which takes the place of any earlier rule's.

    Each entry is a height, or a table of "height" and "hindrance", already checked. It holds for a
    name, its synonyms and its kinds, unless the map gives them a height. Points that the map gives
    stay, and so does a hex's own obstacle or hindrance.
    """
    old, defaults = hexmap.terrain, rule_defaults(table)
    if old is None or old.defaults == defaults:
        return hexmap
    for name, values in old.implied().items():
        old = old.overriding(name, np.flatnonzero(getattr(hexmap, name) != values))
    new = replace(old, defaults=defaults)
    fields: dict[str, Any] = new.implied()
    # A hex with its own obstacle keeps its points too, as a name with its own height does.
    for name in old.overridden:
        for kept in {name, "hindrance"}:
            fields[kept][old.overridden[name]] = getattr(hexmap, kept)[old.overridden[name]]
    unnamed = np.array([not kind for kind in old.kinds])[old.codes]
    for name, values in fields.items():
        values[unnamed] = getattr(hexmap, name)[unnamed]
    return replace(hexmap, **fields, terrain=new)


def rule_defaults(table: Mapping[str, Any] | None) -> dict[str, tuple[int, int]]:
    """A rule's `[terrain]` as `TerrainNames.defaults`."""
    defaults = {}
    for typed, entry in (table or {}).items():
        name = "+".join(split_names(typed))
        traits = entry if isinstance(entry, Mapping) else {"height": entry}
        usual = row.height if (row := known(name)) else 0
        defaults[name] = traits.get("height", usual), traits.get("hindrance", 0)
    return {usual_spelling(name): traits for name, traits in defaults.items()} | defaults
