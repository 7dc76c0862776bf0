"""A scenario's per-hex edits, on top of whatever its source gave."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from hexlos.checks import shown, unknown
from hexlos.errors import MapError
from hexlos.grid import NOWHERE
from hexlos.limits import MAX_HEIGHT
from hexlos.sources import values
from hexlos.sources.remarks import naming
from hexlos.terrain import HexMap, TerrainNames

_KEYS = ("level", "terrain", "obstacle", "crest", "hole")


def apply_edits(hexmap: HexMap, edits: Mapping[str, object]) -> HexMap:
    """New `terrain` replaces the old, crest and all. `obstacle` and `crest` then override it."""
    assert hexmap.terrain is not None
    changes: dict[str, dict[int, int]] = {"level": {}, "obstacle": {}, "crest": {}, "present": {}}
    retyped: dict[int, str] = {}
    labels: dict[int, str] = {}
    for label, given in edits.items():
        with naming(f"hex {shown(label)}"):
            edit = _keyed(given)
            hex_id = hexmap.labels.find(label)
            if hex_id == NOWHERE:
                hexmap.id(label)  # raises, and says how the map's labels run
            if labels.setdefault(hex_id, label) != label:
                raise MapError(f"this is the same hex as {shown(labels[hex_id])}; keep one edit")
            if values.switch(edit.pop("hole", False), "hole"):
                if edit:
                    raise MapError("a hole has no level or terrain; leave them out")
                changes["present"][hex_id] = False
            elif "level" in edit:
                changes["level"][hex_id] = values.whole(
                    edit["level"], "level", -MAX_HEIGHT, MAX_HEIGHT
                )
                changes["present"][hex_id] = True
            elif not hexmap.present[hex_id]:
                raise MapError("this is a hole in the map; give it a level too")
            if "terrain" in edit:
                retyped[hex_id] = values.text(
                    edit["terrain"] if edit["terrain"] != "" else "clear", "terrain"
                )
            if "obstacle" in edit:
                changes["obstacle"][hex_id] = values.obstacle_height(edit["obstacle"], "obstacle")
            if "crest" in edit:
                changes["crest"][hex_id] = values.switch(edit["crest"], "crest")

    old = hexmap.terrain
    codes = old.codes.astype(np.int32)
    codes[list(retyped)] = len(old.kinds) + np.arange(len(retyped))
    terrain, obstacle, crest = TerrainNames.parse(
        [*old.kinds, *retyped.values()], codes, old.heights
    )
    for hex_id in retyped:
        changes["obstacle"].setdefault(hex_id, int(obstacle[hex_id]))
        changes["crest"].setdefault(hex_id, bool(crest[hex_id]))
    edited = replace(hexmap.replace(**changes), terrain=terrain)
    if edited.fine is None:
        return edited
    # A hex that was given a level is flat at it, even if that is the level it had.
    levelled = np.zeros(hexmap.grid.size, np.bool_)
    levelled[list(changes["level"])] = True
    if (edited.fine.middle[levelled] == NOWHERE).any():
        return replace(
            edited, fine=None, why_no_fine="an edit adds a hex off the raster; remove it"
        )
    return replace(edited, fine=edited.fine.flattened(levelled, edited.level))


def _keyed(edit: object) -> dict[str, object]:
    if not isinstance(edit, dict):
        raise MapError('write an edit as "12.34" = { level = 3, terrain = "woods" }')
    for key in edit:
        if key[:1].isdigit():  # TOML splits a bare 12.34 at the point
            raise MapError('a label needs quotes round it, as in "12.34" = { level = 3 }')
        if key not in _KEYS:
            raise unknown("key", key, _KEYS, MapError)
    return dict(edit)
