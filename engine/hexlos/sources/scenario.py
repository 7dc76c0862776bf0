"""Scenario files: a source, its options, the rules, edits and walls, in TOML."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from hexlos.checks import shown, unknown
from hexlos.errors import MapError
from hexlos.files.text import is_remote, refuse_remote
from hexlos.files.toml import plain_key, read_toml
from hexlos.rules.files import changed_rules
from hexlos.sources import values
from hexlos.sources.edits import apply_edits, settled_fields
from hexlos.sources.importers import file_names, is_scenario, map_name, read_files
from hexlos.sources.options import OPTIONS, MapOptions
from hexlos.sources.printed import SheetChoice
from hexlos.sources.remarks import Remarks, naming
from hexlos.sources.sheets import Sheet, join_sheets
from hexlos.sources.walls import apply_walls
from hexlos.sources.zones import apply_zones
from hexlos.terrain import HexMap
from hexlos.terrain.edits import with_rules

MAX_SCENARIO_BYTES = 1 << 24
MAX_SHEETS = 256

_OPTION_TABLES = {option.table: name for name, option in OPTIONS.items() if option.table}
_TABLES = ("map", *_OPTION_TABLES, "rules", "sheets", "zones", "edits", "walls")
_MAP_KEYS = ("source", *(name for name, option in OPTIONS.items() if not option.table))
_SHEET_KEYS = ("source", "sheet", "layout", "hex", "col", "row")

Table = Mapping[str, Any]


def read_scenario(name: str, given: MapOptions, remarks: Remarks) -> HexMap:
    """`given` options override the scenario's, which override its source's, a key at a time."""
    refuse_remote(name, given.allow_remote)
    path = Path(name)
    document = read_toml(path, remarks.notes, MAX_SCENARIO_BYTES)
    return laid_over(unedited_map(path, document, given, remarks), path, document, remarks)


def unedited_map(path: Path, document: Table, given: MapOptions, remarks: Remarks) -> HexMap:
    """Its source, read with its options. This is the slow part, so the editor keeps it."""
    tables = _tables(document)
    with naming("[map]"):
        settings = _keyed(tables["map"], _MAP_KEYS)
        source = settings.pop("source", None)
        options = _options(settings, path, given)
    for table, option in _OPTION_TABLES.items():
        with naming(f"[{table}]"):
            options = options.over(MapOptions.checked({option: tables[table] or None}))
    options = given.over(options)
    if tables["sheets"]:
        return _joined(tables, source, path, options, remarks)
    return _source(source, path, options, remarks)


def laid_over(hexmap: HexMap, path: Path, document: Table, remarks: Remarks) -> HexMap:
    """The unedited map with the scenario's zones, edits, walls and rules."""
    tables = _tables(document)
    if tables["rules"]:  # first, so that edits and walls take its terrain
        with naming("[rules]"):
            keys = _keyed(tables["rules"], None)
            hexmap = with_rules(hexmap, changed_rules(hexmap.rules, keys, path.parent))
    with naming("[zones]"):
        hexmap = apply_zones(hexmap, tables["zones"])
    if tables["edits"]:
        with naming("[edits]"):
            hexmap = apply_edits(hexmap, tables["edits"])
        hexmap = apply_zones(hexmap, tables["zones"])  # again, for hexes that edits have added
    if tables["walls"]:
        with naming("[walls]"):
            hexmap = apply_walls(hexmap, tables["walls"], remarks)
    return hexmap


def _tables(document: Table) -> dict[str, Table]:
    for name in (name for name, table in document.items() if not isinstance(table, dict)):
        if name in _MAP_KEYS:
            raise MapError(f"{name} belongs under a [map] line")
        if plain_key(name) in _TABLES:
            raise MapError(f"{name} must be a table: start it with a [{name}] line")
    tables = _keyed(document, _TABLES)
    return {name: tables.get(name, {}) for name in _TABLES}


def _keyed(table: object, known: tuple[str, ...] | None) -> dict[str, Any]:
    """The table with its keys in one spelling, so that hex-size is hex_size."""
    if not isinstance(table, dict):
        raise MapError(f"{shown(table)} is not a table; write it as {{ key = value }}")
    keyed = {}
    for name, value in table.items():
        key = plain_key(name)
        if known and key not in known:
            raise unknown("key", name, known, MapError)
        if key in keyed:
            raise MapError(f"{shown(name)} is there twice; keep one")
        keyed[key] = value
    return keyed


def _options(settings: dict[str, Any], scenario: Path, given: MapOptions) -> MapOptions:
    if "allow_remote" in settings:
        raise MapError("a file cannot allow remote data; only the caller can, with `allow_remote`")
    for name, value in settings.items():
        items = value if isinstance(value, list) else [value]
        if "LENGTH" in OPTIONS[name].form and any(v != 0 and not isinstance(v, str) for v in items):
            raise values.wrong(name, value, 'give a length with a unit, as in "330ft"')
        if OPTIONS[name].form == "FILE" and not getattr(given, name):
            settings[name] = _beside(scenario, value, name)
    return MapOptions.checked(settings)


def _beside(scenario: Path, value: object, key: str) -> str:
    """A file that the scenario names, relative to itself."""
    name = values.text(value, key)
    return name if is_remote(name) else str(scenario.parent / name.replace("\\", "/"))


def _source(source: object, scenario: Path, options: MapOptions, remarks: Remarks) -> HexMap:
    if source is None:
        raise MapError('no map is named; add source = "FILE" under [map]')
    listed = source if isinstance(source, list) and source else [source]
    names = file_names([_beside(scenario, each, "source") for each in listed])
    name = map_name(names)
    if is_scenario(name):
        raise MapError("source is another scenario; name a map, such as a CSV file or a raster")
    doubts_before = len(remarks.doubts)
    with naming(name):
        hexmap = read_files(names, options, remarks)
    remarks.doubts[doubts_before:] = [f"{name}: {d}" for d in remarks.doubts[doubts_before:]]
    return hexmap


def _joined(
    tables: Table, source: object, scenario: Path, options: MapOptions, remarks: Remarks
) -> HexMap:
    options.refuse(("size", "curvature"), "joined sheets")
    names = tuple(name.strip().upper() for name in tables["sheets"])
    if len(names) > MAX_SHEETS or len(set(names)) < len(names):
        raise MapError(f"[sheets]: there may be {MAX_SHEETS} sheets, each with its own name")
    sheets = []
    for name, table in zip(names, tables["sheets"].values(), strict=True):
        with naming(f"[sheets.{name}]"):
            if not name.isalpha() or len(name) > 9:
                raise MapError("a sheet's name is the letters in front of its labels")
            settings = _keyed(table, _SHEET_KEYS)
            own = MapOptions.checked({key: settings.get(key) for key in ("layout", "sheet")})
            choice = SheetChoice(name, names, {"source", "sheet"}.isdisjoint(settings))
            own = replace(own.over(options), joined_sheet=choice)
            hexmap = _source(settings.get("source", source), scenario, own, remarks)
            if choice.shares_file and len(names) > 1 and hexmap.labels.typed is None:
                raise MapError("the labels of the map's source name no sheets; give each a source")
            sheets.append(Sheet.placed(name, hexmap, settings))
    with naming("[sheets]"):
        settled = settled_fields(tables["edits"])
        joined = join_sheets(sheets, options, remarks.sheet_walls, settled)
        return apply_zones(joined, remarks.shared_zones)
