"""Changes to a scenario's zones, edits and walls. No line that the user typed is moved."""

from collections import defaultdict
from typing import Any
from uuid import uuid4

import numpy as np
import tomlkit
from tomlkit import TOMLDocument
from tomlkit.items import Array, InlineTable, Table

from hexlos.editor.saving.toml_tables import put, spelt, table_named, typed_key, wrapped_array
from hexlos.editor.saving.zone_items import still_holding
from hexlos.grid import NOWHERE, Ints
from hexlos.sources.walls import side_named
from hexlos.sources.zones import runs
from hexlos.terrain import HexMap
from hexlos.terrain.fields import OPTIONAL_FIELDS
from hexlos.terrain.walls import Side
from hexlos.terrain.zones import zone_key

Edit = dict[str, Any]


def set_zones(table: Any, zones: dict[str, Ints], hexmap: HexMap) -> None:
    """`hexmap` gives the labels, and the hexes of other zones."""
    typed = {zone_key(name): name for name in table}
    for name, ids in zones.items():
        key = typed.get(name, name)
        listed = table.get(key, [])
        items = [str(item) for item in (listed if isinstance(listed, list) else [listed])]
        kept, missing = still_holding(items, ids, hexmap)
        added = runs(hexmap, missing)
        if not len(ids):
            table.pop(key, None)
        elif isinstance(listed, Array) and "#" in listed.as_string():
            for index in reversed(range(len(items))):
                if items[index] not in kept:
                    del listed[index]
            listed.extend(added)
        else:
            put(table, key, wrapped_array([item for item in items if item in kept] + added))


def set_edits(table: Any, hexes: dict[int, Edit], hexmap: HexMap) -> dict[str, Edit]:
    """Changes the edits that hexes already have. Gives the others, for the table's end.

    Edits are made in order, so a later one of many hexes may undo a hex's own. The next pass finds
    that edit already right, and adds another at the end.
    """
    own = {_only_hex(key, hexmap): key for key in table}
    named, alike = [], defaultdict(list)
    for hex_id, edit in hexes.items():
        edit = {name: "clear" if new == "" else new for name, new in edit.items()}
        if hex_id in own and _amended(table[own[hex_id]], edit):
            continue
        if hexmap.present[hex_id]:
            alike[tuple(edit.items())].append(hex_id)
        else:  # a run would leave out a hole
            named.append((hexmap.labels.label(hex_id), edit))
    for items, ids in alike.items():
        named += [(key, dict(items)) for key in runs(hexmap, np.array(ids))]
    taken = {*table, *(hexmap.labels.label(hex_id) for hex_id in own.keys() & hexes)}
    return {_unused(key, taken): edit for key, edit in named}


def _only_hex(key: str, hexmap: HexMap) -> int:
    """The hex of a label, or of a rectangle of one. Otherwise NOWHERE."""
    if (hex_id := hexmap.labels.find(key)) != NOWHERE:
        return hex_id
    corners = {hexmap.labels.find(corner.strip()) for corner in key.split("..")}
    return corners.pop() if len(corners) == 1 else NOWHERE


def _amended(entry: Any, edit: Edit) -> bool:
    """False if the entry already said this."""
    replaced = [field.name for field in OPTIONAL_FIELDS if "terrain" in edit]
    outdated = [name for name in entry if "hole" in edit or name in ("hole", *replaced)]
    outdated = [name for name in outdated if name not in edit]
    if not outdated and all(entry.get(name) == value for name, value in edit.items()):
        return False
    for name, value in edit.items():
        put(entry, name, value)
    for name in outdated:
        del entry[name]
    return True


def _unused(key: str, taken: set[str]) -> str:
    """A key can stand only once. So a hex becomes a rectangle of one, and that gains spaces."""
    while key in taken:
        key = key.replace("..", " .. ", 1) if ".." in key else f"{key}..{key}"
    return key


def with_edits_added(document: TOMLDocument, edits: dict[str, Edit]) -> str:
    """As text, since tomlkit would take quadratic time over thousands."""
    table, place = table_named(document, "edits"), f"k{uuid4().hex}"
    values = {spelt(k): [f"{n} = {spelt(v)}" for n, v in edit.items()] for k, edit in edits.items()}
    headed = (isinstance(e, Table) and not e.is_super_table() for e in table.values())
    if any(headed):  # no plain line can follow a heading such as [edits."01.04"]
        name = spelt(typed_key(document, "edits")).strip('"')
        parts = (f"\n[{name}.{key}]\n" + "\n".join(lines) for key, lines in values.items())
        return "\n".join([tomlkit.dumps(document).rstrip("\n"), *parts, ""])
    put(table, place, 0)
    text = tomlkit.dumps(document)
    start = text[text.rfind("\n", 0, text.index(place)) + 1 : text.index(place)]  # as in "edits."
    between = ", " if isinstance(table, InlineTable) else f"\n{start}"
    lines = (f"{key} = {{ {', '.join(lines)} }}" for key, lines in values.items())
    return text.replace(f"{place} = 0", between.join(lines))


def set_walls(table: Any, walls: dict[Side, int], hexmap: HexMap) -> None:
    """A wall that goes loses its line. If the source has it too, the next pass writes a 0."""
    typed = defaultdict(list)
    for key in table:
        typed[side_named(key, hexmap)].append(key)
    for side, levels in walls.items():
        for key in typed[side] or ["/".join(map(hexmap.labels.label, side))]:
            if levels or key not in table:
                put(table, key, levels)
            else:
                del table[key]
