"""The map and the rules, as the datasets that stand beside the matrix."""

import dataclasses
import hashlib
import json
import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hexlos.grid import NOWHERE, Grid, Labels
from hexlos.rules import Rules
from hexlos.rules.tables import STEEPEST, SlopeTable
from hexlos.store.header import FINGERPRINT_BYTES
from hexlos.terrain import FineGround, HexMap, Placement, TerrainNames
from hexlos.terrain.compare import same_place
from hexlos.terrain.fields import FIELDS, HINDRANCE
from hexlos.terrain.walls import Walls

_WKT = re.compile(r"[A-Z_]+\[")

WALLS, ZONES = "map/walls", "map/zones"
_LATER_RULES = {"heights": (0,), "hindrance_limit": None}
"""Left out at these values, so that a reader which does not know them can read the file."""
_MAP_DATASETS = {"map/labels", "map/terrain", WALLS, ZONES, *(field.dataset for field in FIELDS)}

Fetch = Callable[[str], memoryview | None]
"""Gives the bytes of the dataset with a name, if there is one."""


@dataclass(frozen=True)
class Contents:
    """Everything that decides a matrix, and everything that a reader shows beside it."""

    hexmap: HexMap
    rules: Rules
    table: SlopeTable

    @cached_property
    def datasets(self) -> dict[str, NDArray[Any]]:
        hexmap, shape = self.hexmap, self.hexmap.shape
        datasets: dict[str, NDArray[Any]] = {"meta": _json_dataset(self._meta())}
        for field in FIELDS:
            values = getattr(hexmap, field.name)
            if not field.rare or values.any():
                datasets[field.dataset] = values.astype(field.stored_type).reshape(shape)
        if hexmap.walls:
            datasets[WALLS] = hexmap.walls.table
        if hexmap.zones:
            datasets[ZONES] = _json_dataset(
                {name: ids.tolist() for name, ids in hexmap.zones.items()}
            )
        if self.table.need is not None:
            datasets["thresholds"] = self.table.need
        if hexmap.labels.typed:
            datasets["map/labels"] = _json_dataset(hexmap.labels.typed)
        if hexmap.terrain:
            datasets["map/terrain"] = hexmap.terrain.codes.astype("<u2").reshape(shape)
        if fine := self._fine:
            datasets["fine/level"] = np.ascontiguousarray(fine.level, "<i2")
            datasets["fine/owner"] = np.ascontiguousarray(fine.owner, "<i4")
            datasets["fine/peak"] = fine.peak.astype("<i4").reshape(shape)
            datasets["fine/middle"] = fine.middle.astype("<i4").reshape(shape)
        return datasets

    @cached_property
    def fingerprint(self) -> bytes:
        """Of what decides the answers and names the hexes: whole numbers and text, no floats."""
        meta, digest = self._meta(), hashlib.blake2b(digest_size=FINGERPRINT_BYTES)
        deciding = [meta["rules"], meta["aliases"], meta["fine_shape"]]
        digest.update(_json_dataset([dataclasses.astuple(self.hexmap.grid), *deciding]).tobytes())
        only_shown = (
            "meta",
            ZONES,
            "map/terrain",
            None if self.rules.hindrance_limit else HINDRANCE.dataset,
        )
        for name, values in self.datasets.items():
            if name not in only_shown:
                digest.update(f"{name} {values.nbytes}\n".encode())
                digest.update(values.reshape(-1).view(np.uint8).data)
        return digest.digest()

    def same_as(self, other: "Contents") -> bool:
        """Whether a file of one could stand for the other's. Notes and rounding errors aside."""
        ours, theirs = (
            each.datasets | {"meta": _json_dataset(each._meta() | {"notes": (), "placement": None})}
            for each in (self, other)
        )
        return (
            self.hexmap.grid == other.hexmap.grid
            and ours.keys() == theirs.keys()
            and all(np.array_equal(ours[name], theirs[name]) for name in ours)
            and same_place(self.hexmap.placement, other.hexmap.placement)
        )

    @property
    def _fine(self) -> FineGround | None:
        return self.hexmap.fine if self.rules.sightline == "peak" else None

    def _meta(self) -> dict[str, Any]:
        hexmap, terrain = self.hexmap, self.hexmap.terrain
        return {
            "rules": {
                name: value
                for name, value in vars(self.rules).items()
                if (name, value) not in _LATER_RULES.items()
            },
            "hex_size": hexmap.hex_size,
            "level_height": hexmap.level_height,
            "aliases": {label: int(hex_id) for label, hex_id in hexmap.labels.aliases.items()},
            "terrain": terrain and _terrain_meta(terrain),
            "placement": hexmap.placement and dataclasses.asdict(hexmap.placement),
            "fine_shape": self._fine and self._fine.level.shape,
            "notes": hexmap.notes,
            **({"curved": True} if hexmap.curved else {}),
        }


def _terrain_meta(terrain: TerrainNames) -> dict[str, Any]:
    # Without points the key is left out, since a reader that does not know it would refuse it.
    points = {"points": dict(terrain.points)} if terrain.points else {}
    return {"kinds": terrain.kinds, "heights": dict(terrain.heights), **points}


def _json_dataset(value: object) -> NDArray[np.bytes_]:
    return np.array(json.dumps(value, sort_keys=True, default=int).encode())


# The readers below raise ValueError, TypeError, LookupError or a HexlosError on nonsense.


class Unknown(Exception):
    """A whole file uses something that a later hexlos must have added."""


def read_rules(fetch: Fetch) -> Rules:
    given = _read_json(fetch, "meta")["rules"]
    known = {field.name: field.metadata.get("choices") for field in dataclasses.fields(Rules)}
    for name, value in dict(given).items():
        choices = known.get(name)
        if name not in known or (choices and isinstance(value, str) and value not in choices):
            raise Unknown(f"the rule {name} = {value}")
    return Rules(**given)


def require_known_fields(datasets: Iterable[str]) -> None:
    for name in datasets:
        if name.startswith("map/") and name not in _MAP_DATASETS:
            raise Unknown(f"the dataset /{name}")


def read_contents(fetch: Fetch, grid: Grid) -> Contents:
    meta, rules = _read_json(fetch, "meta"), read_rules(fetch)
    typed = _texts(_read_json(fetch, "map/labels")) if fetch("map/labels") else None
    if typed is not None and len(typed) != grid.size:
        raise ValueError("the labels do not match the grid")
    aliases = _whole_numbers(meta["aliases"], 0, grid.size)
    terrain, placement = meta["terrain"], meta["placement"]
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
        terrain=None if terrain is None else _read_terrain(fetch, grid, **terrain),
        placement=None if placement is None else _read_placement(**placement),
        curved=meta.get("curved") is True,
        fine=_read_fine(fetch, grid, meta["fine_shape"]) if rules.sightline == "peak" else None,
        why_no_fine="a file keeps the finer ground only if it was built for peak-to-peak lines",
        rules=rules,
        notes=_texts(meta["notes"]),
    )
    if hexmap.fine is not None and (hexmap.fine.peak[hexmap.present] == NOWHERE).any():
        raise ValueError("a hex has no peak")
    shape = (grid.diameter + 1, STEEPEST + 1)
    need = _read(fetch, "thresholds", "<i2", shape) if rules.rule_set.rounds else None
    return Contents(hexmap, rules, SlopeTable(need))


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


def _read_zones(fetch: Fetch, grid: Grid) -> dict[str, NDArray[Any]]:
    zones = dict(_read_json(fetch, ZONES)) if fetch(ZONES) else {}
    _texts(list(zones))
    return {n: _require_within(np.array(ids, np.int64), 0, grid.size) for n, ids in zones.items()}


def _read_walls(data: memoryview | None) -> Walls:
    rows = np.frombuffer(data or b"", "<i4").reshape(-1, 3).tolist()
    return Walls({(a, b): levels for a, b, levels in rows})


def _read_terrain(
    fetch: Fetch, grid: Grid, kinds: Any, heights: Any, points: Any = None
) -> TerrainNames:
    codes = _require_within(_read(fetch, "map/terrain", "<u2", grid.size), 0, len(kinds))
    points = _whole_numbers({} if points is None else points, 0, HINDRANCE.most + 1)
    return TerrainNames(_texts(kinds), codes, _whole_numbers(heights, 0, 1 << 15), points)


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
