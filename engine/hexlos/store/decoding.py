"""Reads the map and the rules back from their datasets, which may be a stranger's.

On nonsense, these functions raise ValueError, TypeError, LookupError or a HexlosError.
"""

import dataclasses
import json
import math
import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hexlos.grid import NOWHERE, Grid, Labels
from hexlos.lengths import parse_contours
from hexlos.rules import Rules
from hexlos.rules.record import MAX_SLOPES
from hexlos.rules.sets import RULE_SETS
from hexlos.rules.tables import STEEPEST, SlopeTable
from hexlos.store.contents import ORDERED_RULES, RECIPE, RECIPE_KEYS, WALLS, ZONES, Contents
from hexlos.store.header import newer
from hexlos.terrain import FineGround, HexMap, Placement, TerrainNames
from hexlos.terrain.edits import rule_defaults
from hexlos.terrain.fields import FIELDS, HINDRANCE
from hexlos.terrain.recipe import Recipe
from hexlos.terrain.walls import Walls

_WKT = re.compile(r"[A-Z_]+\[")
_MAP_DATASETS = {"map/labels", "map/terrain", WALLS, ZONES, *(field.dataset for field in FIELDS)}

Fetch = Callable[[str], memoryview | None]
"""Gives the bytes of the dataset with a name, if there is one."""


def read_rules(fetch: Fetch, file_name: str) -> Rules:
    given = dict(_read_json(fetch, "meta")["rules"])
    known = {field.name: field.metadata.get("choices") for field in dataclasses.fields(Rules)}
    if given.keys().isdisjoint(("slopes", "blocks")):
        known["name"] = RULE_SETS
    for name, value in given.items():
        choices = known.get(name)
        if name not in known or (choices and isinstance(value, str) and value not in choices):
            raise newer(file_name, f"the rule {name} = {value}")
    given.update({key: dict(given[key]) for key in ORDERED_RULES if key in given})
    return Rules(**given)


def require_known_fields(datasets: Iterable[str], file_name: str) -> None:
    for name in datasets:
        if name.startswith("map/") and name not in _MAP_DATASETS:
            raise newer(file_name, f"the dataset /{name}")


def read_contents(fetch: Fetch, grid: Grid, rules: Rules) -> Contents:
    meta = _read_json(fetch, "meta")
    typed = _texts(_read_json(fetch, "map/labels")) if fetch("map/labels") else None
    if typed is not None and len(typed) != grid.size:
        raise ValueError("the labels do not match the grid")
    aliases = _whole_numbers(meta["aliases"], 0, grid.size)
    placement = meta["placement"]
    hexmap = HexMap(
        Labels(grid, typed, aliases),
        **{
            f.name: _read(fetch, f.dataset, f.stored_type, grid.size)
            for f in FIELDS
            if not f.rare or fetch(f.dataset)
        },
        zones=_read_zones(fetch, grid),
        walls=_read_walls(fetch(WALLS)),
        hex_size=meta["hex_size"],
        level_height=meta["level_height"],
        terrain=None if meta["terrain"] is None else _read_terrain(fetch, grid, meta, rules),
        placement=None if placement is None else _read_placement(**placement),
        contours=parse_contours(meta["contours"], "contours") if "contours" in meta else (),
        curved=meta.get("curved") is True,
        fine=_read_fine(fetch, grid, meta["fine_shape"]) if rules.sightline == "peak" else None,
        why_no_fine="a file keeps the finer ground only if it was built for peak-to-peak lines",
        rules=rules,
        notes=_texts(meta["notes"]),
        recipe=_read_recipe(_read_json(fetch, RECIPE)) if fetch(RECIPE) else None,
    )
    if hexmap.fine is not None and (hexmap.fine.peak[hexmap.present] == NOWHERE).any():
        raise ValueError("a hex has no peak")
    need = _read_thresholds(fetch, grid) if rules.rule_set.rounds else None
    return Contents(hexmap, rules, SlopeTable(need), hexmap.recipe)


def _read(fetch: Fetch, name: str, dtype: Any, shape: int | tuple[int, ...]) -> NDArray[Any]:
    # A copy, so that a map outlives its file.
    return np.frombuffer(fetch(name) or b"", dtype).reshape(shape).copy()


def _read_json(fetch: Fetch, name: str) -> Any:
    return json.loads(bytes(fetch(name) or b""))


def _texts(values: Any) -> tuple[str, ...]:
    if not isinstance(values, list) or not set(map(type, values)) <= {str}:
        raise ValueError("a list of names holds something else")
    return tuple(values)


def _whole_numbers(table: Any, start: int, stop: int) -> dict[str, int]:
    if not isinstance(table, dict) or not all(
        type(value) is int and start <= value < stop for value in table.values()
    ):
        raise ValueError("a table holds an impossible number")
    return table


def _require_within(values: NDArray[Any], start: int, stop: int) -> NDArray[Any]:
    if values.size and not start <= values.min() <= values.max() < stop:
        raise ValueError("a number points outside its table")
    return values


def _read_thresholds(fetch: Fetch, grid: Grid) -> NDArray[np.int16]:
    need = _read(fetch, "thresholds", "<i2", (grid.diameter + 1, -1))
    if not STEEPEST < need.shape[1] <= MAX_SLOPES + 1:
        raise ValueError("the thresholds have the wrong size")
    return need


def _read_recipe(stored: Any) -> Recipe:
    if not all(isinstance(stored[key], kind) for key, kind in RECIPE_KEYS.items()):
        raise ValueError("the recipe holds something else")
    return Recipe(**{key: stored[key] for key in RECIPE_KEYS})


def _read_zones(fetch: Fetch, grid: Grid) -> dict[str, NDArray[Any]]:
    zones = dict(_read_json(fetch, ZONES)) if fetch(ZONES) else {}
    _texts(list(zones))
    return {n: _require_within(np.array(ids, np.int64), 0, grid.size) for n, ids in zones.items()}


def _read_walls(data: memoryview | None) -> Walls:
    rows = np.frombuffer(data or b"", "<i4").reshape(-1, 3).tolist()
    return Walls({(a, b): levels for a, b, levels in rows})


def _read_terrain(fetch: Fetch, grid: Grid, meta: dict[str, Any], rules: Rules) -> TerrainNames:
    terrain = meta["terrain"]
    kinds = _texts(terrain["kinds"])
    # An earlier file does not say which of its heights were defaults.
    heights, points = meta.get("own_terrain") or (terrain["heights"], terrain.get("points", {}))
    return TerrainNames(
        kinds,
        _require_within(_read(fetch, "map/terrain", "<u2", grid.size), 0, len(kinds)),
        _whole_numbers(heights, 0, 1 << 15),
        _whole_numbers(points, 0, HINDRANCE.most + 1),
        rule_defaults(rules.all_terrain),
    )


def _read_placement(
    affine: Any, crs: Any, plane_crs: Any, central_longitude: Any = None
) -> Placement:
    a, b, c, d, e, f = map(float, affine)
    longitude = None if central_longitude is None else float(central_longitude)
    if not all(map(math.isfinite, (a, b, c, d, e, f, longitude or 0))) or a * e == b * d:
        raise ValueError("the placement is not a transform")
    # GDAL would take a path or a URL for a CRS too, and fetch it.
    if not all(text is None or _WKT.match(text) for text in (crs, plane_crs)):
        raise ValueError("a CRS is not WKT")
    return Placement((a, b, c, d, e, f), crs, plane_crs, longitude)


def _read_fine(fetch: Fetch, grid: Grid, shape: list[int]) -> FineGround:
    rows, cols = shape
    level = _read(fetch, "fine/level", "<i2", (rows, cols))
    owner = _require_within(_read(fetch, "fine/owner", "<i4", (rows, cols)), NOWHERE, grid.size)
    peak, middle = (
        _require_within(_read(fetch, name, "<i4", grid.size), NOWHERE, level.size)
        for name in ("fine/peak", "fine/middle")
    )
    return FineGround(level, owner, peak, middle)
