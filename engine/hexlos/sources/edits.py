"""Reading a scenario's `[edits]` table."""

from collections import defaultdict
from collections.abc import Mapping

from hexlos.checks import shown, unknown
from hexlos.errors import MapError
from hexlos.sources import values
from hexlos.sources.remarks import naming
from hexlos.sources.zones import names_many, position, positions_named
from hexlos.terrain import HexMap
from hexlos.terrain.edits import edited
from hexlos.terrain.fields import LEVEL, OPTIONAL_FIELDS, VALUE_FIELDS

_KEYS = (*(field.name for field in VALUE_FIELDS), "terrain", "hole")


def apply_edits(hexmap: HexMap, edits: Mapping[str, object]) -> HexMap:
    """The map after `edits`: a table of changes for each hex, zone or rectangle, in turn."""
    changes: dict[str, dict[int, int]] = defaultdict(dict)
    terrain: dict[int, str] = {}
    labels: dict[int, str] = {}
    for label, given in edits.items():
        with naming(f"hex {shown(label)}"):
            edit = _keyed(given)
            if names_many(hexmap, label):
                ids = positions_named(hexmap, label).tolist()
            else:
                ids = [position(hexmap, label)]
                if labels.setdefault(ids[0], label) != label:
                    raise MapError(
                        f"this is the same hex as {shown(labels[ids[0]])}; keep one edit"
                    )
            is_hole, rise = values.switch(edit.pop("hole", False), "hole"), _rise(edit)
            if is_hole and edit:
                raise MapError("a hole has no level or terrain; leave them out")
            if not (is_hole or ("level" in edit and rise is None) or hexmap.present[ids].all()):
                raise MapError("this is a hole in the map; give it a level of its own too")
            changes["present"] |= dict.fromkeys(ids, not is_hole)
            if is_hole or "terrain" in edit:  # undoes what an edit of a zone has set here
                replaced = VALUE_FIELDS if is_hole else OPTIONAL_FIELDS
                for hex_id in ids:
                    terrain.pop(hex_id, None)
                    for field in replaced:
                        changes[field.name].pop(hex_id, None)
            if (names := edit.get("terrain")) is not None:
                terrain |= dict.fromkeys(
                    ids, "clear" if names == "" else values.text(names, "terrain")
                )
            for field in (field for field in VALUE_FIELDS if field.name in edit):
                value, table = edit[field.name], changes[field.name]
                if field is LEVEL and rise is not None:
                    table |= {i: table.get(i, hexmap.level.item(i)) + rise for i in ids}
                else:
                    table |= dict.fromkeys(ids, values.of_field(field, value, field.name))
    return edited(hexmap, changes, terrain)


def settled_fields(edits: Mapping[str, object]) -> dict[str, set[str]]:
    """By label: the fields that its edit replaces, on which two sheets may therefore differ."""
    settled = {}
    for label, edit in edits.items():
        if isinstance(edit, dict):  # `apply_edits` refuses any other
            keys = set(_KEYS if edit.get("hole") is True else edit)
            keys |= {field.name for field in OPTIONAL_FIELDS if "terrain" in keys}
            settled[label] = keys if _rise(edit) is None else keys - {"level"}
    return settled


def _rise(edit: Mapping[str, object]) -> int | None:
    """What a level in quotes and with a sign, such as "+2", adds to the old one."""
    level = edit.get("level")
    text = "".join(level.split()).replace("−", "-") if isinstance(level, str) else ""
    return int(match[1]) if (match := values.WHOLE.fullmatch(text)) and text[0] in "+-" else None


def _keyed(edit: object) -> dict[str, object]:
    if not isinstance(edit, dict):
        raise MapError('write an edit as "12.34" = { level = 3, terrain = "woods" }')
    for key in edit:
        if key[:1].isdigit():  # TOML splits a bare 12.34 at the point
            raise MapError('a label needs quotes round it, as in "12.34" = { level = 3 }')
        if key not in _KEYS:
            raise unknown("key", key, _KEYS, MapError)
    return dict(edit)
