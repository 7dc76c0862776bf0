"""Reading a scenario's `[edits]` table."""

from collections import defaultdict
from collections.abc import Mapping

from hexlos.checks import shown, unknown
from hexlos.errors import MapError
from hexlos.grid import NOWHERE
from hexlos.sources import values
from hexlos.sources.remarks import naming
from hexlos.terrain import HexMap
from hexlos.terrain.edits import edited
from hexlos.terrain.fields import FIELDS, PRESENT

_FIELDS = [field for field in FIELDS if field is not PRESENT]
_KEYS = (*(field.name for field in _FIELDS), "terrain", "hole")


def apply_edits(hexmap: HexMap, edits: Mapping[str, object]) -> HexMap:
    """The map after `edits`, which holds a table of changes for each label."""
    changes: dict[str, dict[int, int]] = defaultdict(dict)
    terrain: dict[int, str] = {}
    labels: dict[int, str] = {}
    for label, given in edits.items():
        with naming(f"hex {shown(label)}"):
            edit = _keyed(given)
            hex_id = hexmap.labels.find(label)
            if hex_id == NOWHERE:
                hexmap.id(label)  # raises, and says how the map's labels run
            if labels.setdefault(hex_id, label) != label:
                raise MapError(f"this is the same hex as {shown(labels[hex_id])}; keep one edit")
            is_hole = values.switch(edit.pop("hole", False), "hole")
            if is_hole and edit:
                raise MapError("a hole has no level or terrain; leave them out")
            if not (is_hole or "level" in edit or hexmap.present[hex_id]):
                raise MapError("this is a hole in the map; give it a level too")
            changes["present"][hex_id] = not is_hole
            for field in (field for field in _FIELDS if field.name in edit):
                changes[field.name][hex_id] = values.of_field(field, edit[field.name], field.name)
            if (names := edit.get("terrain")) is not None:
                terrain[hex_id] = "clear" if names == "" else values.text(names, "terrain")
    return edited(hexmap, changes, terrain)


def _keyed(edit: object) -> dict[str, object]:
    if not isinstance(edit, dict):
        raise MapError('write an edit as "12.34" = { level = 3, terrain = "woods" }')
    for key in edit:
        if key[:1].isdigit():  # TOML splits a bare 12.34 at the point
            raise MapError('a label needs quotes round it, as in "12.34" = { level = 3 }')
        if key not in _KEYS:
            raise unknown("key", key, _KEYS, MapError)
    return dict(edit)
