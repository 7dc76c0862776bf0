"""Changes, written into a scenario's zones, edits and walls. Its source is never touched."""

from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

import numpy as np
import tomlkit
from tomlkit import TOMLDocument
from tomlkit.items import Array, InlineTable, Item, Table

from hexlos.editor.changes import Changes
from hexlos.files.toml import mended, parse_toml
from hexlos.grid import Ints
from hexlos.sources.options import MapOptions
from hexlos.sources.remarks import Remarks
from hexlos.sources.scenario import scenario_map
from hexlos.sources.walls import side_named
from hexlos.sources.zones import names_many, positions_named, runs
from hexlos.terrain import HexMap
from hexlos.terrain.fields import OPTIONAL_FIELDS
from hexlos.terrain.walls import Side
from hexlos.terrain.zones import zone_key

_ITEMS_A_LINE = 6


class ScenarioText:
    def __init__(self, path: Path, text: str, options: MapOptions) -> None:
        self.text, self.map = text, scenario_map(path, parse_toml(text), options, Remarks())

    def with_changes(self, changes: Changes) -> str:
        document = tomlkit.parse(mended(self.text))
        if changes.zones:
            _set_zones(_table(document, "zones"), changes.zones, self.map)
        edits = (
            _set_edits(_table(document, "edits"), changes.hexes, self.map) if changes.hexes else []
        )
        if changes.walls:
            _set_walls(_table(document, "walls"), changes.walls, self.map)
        return _with_edits_added(document, edits) if edits else tomlkit.dumps(document)


class _Edit(NamedTuple):
    """As they are written."""

    key: str
    values: list[str]
    comment: str


def _with_edits_added(document: TOMLDocument, edits: list[_Edit]) -> str:
    """As text, since tomlkit would take quadratic time over thousands."""
    table, place = _table(document, "edits"), f"k{uuid4().hex}"
    if any(isinstance(entry, Table) for entry in table.values()):  # no plain line can follow one
        name = _spelt(_typed(document, "edits"))
        parts = (
            f"\n[{name}.{key}]{comment}\n" + "\n".join(values) for key, values, comment in edits
        )
        return "\n".join([tomlkit.dumps(document).rstrip("\n"), *parts, ""])
    _put(table, place, 0)
    between = ", " if isinstance(table, InlineTable) else "\n"
    lines = (f"{key} = {{ {', '.join(values)} }}{comment}" for key, values, comment in edits)
    return tomlkit.dumps(document).replace(f"{place} = 0", between.join(lines))


def _put(table: Any, key: str, value: object) -> None:
    """A new key goes above the comments that end a table, since they belong to the next."""
    body, ending = table.value.body if isinstance(table, Table) else [], []
    while body and body[-1][0] is None:
        ending.append(body.pop())
    table[key] = value
    body += reversed(ending)


def _table(document: TOMLDocument, name: str) -> Any:
    return document.setdefault(_typed(document, name), tomlkit.table())


def _typed(document: TOMLDocument, name: str) -> str:
    return next((key for key in document if key.strip().lower() == name), name)


def _set_zones(table: Any, zones: dict[str, Ints], hexmap: HexMap) -> None:
    typed = {zone_key(name): name for name in table}
    for name, ids in zones.items():
        key = typed.get(name, name)
        if not len(ids):
            table.pop(key, None)
        elif isinstance(listed := table.get(key), Array) and "#" in listed.as_string():
            _amend(listed, ids, hexmap)
        else:
            _put(table, key, _array(runs(hexmap, ids)))


def _amend(listed: Array, ids: Ints, hexmap: HexMap) -> None:
    """The items that still hold stay, with their comments."""
    missing = ids
    for index in reversed(range(len(listed))):
        named = positions_named(hexmap, str(listed[index]))
        if np.isin(named, ids).all():
            missing = np.setdiff1d(missing, named)
        else:
            del listed[index]
    listed.extend(runs(hexmap, missing))


def _array(items: list[str]) -> Array:
    listed = tomlkit.array()
    if len(items) <= _ITEMS_A_LINE:
        listed.extend(items)
    else:
        for start in range(0, len(items), _ITEMS_A_LINE):
            listed.add_line(*items[start : start + _ITEMS_A_LINE])
        listed.add_line(indent="")
    return listed


def _set_edits(table: Any, hexes: dict[int, dict[str, Any]], hexmap: HexMap) -> list[_Edit]:
    """Gives those that are still to be added, at the table's end.

    A hex keeps its line. Edits are made in order, so the line moves below any of many hexes.
    """
    keys = list(table)
    many = [number for number, key in enumerate(keys) if names_many(hexmap, key)]
    staying = set(keys[many[-1] + 1 :] if many else keys)
    typed = {hexmap.labels.find(key): key for key in keys}
    named, alike, lines = [], defaultdict(list), []
    for hex_id, edit in hexes.items():
        if hex_id in typed or not hexmap.present[hex_id]:  # a run would leave out a hole
            named.append((typed.get(hex_id, hexmap.labels.label(hex_id)), edit))
        else:
            alike[tuple(edit.items())].append(hex_id)
    for items, ids in alike.items():
        named += [(key, dict(items)) for key in runs(hexmap, np.array(ids))]
    for key, edit in named:
        entry, comment = table.get(key, {}), ""
        outdated = list(entry) if "hole" in edit else ["hole"]
        for name in outdated + [field.name for field in OPTIONAL_FIELDS if "terrain" in edit]:
            entry.pop(name, None)
        entry.update({name: "clear" if new == "" else new for name, new in edit.items()})
        if key in staying:
            continue
        if isinstance(entry, Item):  # dotted keys on several lines are not one item
            comment = entry.trivia.comment_ws + entry.trivia.comment
        values = [f"{name} = {_spelt(value)}" for name, value in entry.items()]
        table.pop(key, None)
        lines.append(_Edit(_spelt(key), values, comment))
    return lines


def _spelt(value: object) -> str:
    return tomlkit.item(value).as_string()


def _set_walls(table: Any, walls: dict[Side, int], hexmap: HexMap) -> None:
    """A wall that goes loses its line. If the source has it too, the next pass writes a 0."""
    typed = defaultdict(list)
    for key in table:
        typed[side_named(key, hexmap)].append(key)
    for side, levels in walls.items():
        for key in typed[side] or ["/".join(map(hexmap.labels.label, side))]:
            if levels or key not in table:
                _put(table, key, levels)
            else:
                del table[key]
