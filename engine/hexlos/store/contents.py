"""The map and the rules, as the datasets that stand beside the matrix."""

import dataclasses
import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hexlos.rules import Rules
from hexlos.rules.code import encode
from hexlos.rules.tables import STEEPEST, UNREACHABLE, SlopeTable
from hexlos.store.header import FINGERPRINT_BYTES
from hexlos.terrain import FineGround, HexMap, TerrainNames
from hexlos.terrain.fields import FIELDS, HINDRANCE
from hexlos.terrain.recipe import Recipe

WALLS, ZONES, RECIPE = "map/walls", "map/zones", "recipe"
RULE_CODE = "rule/code"
_FIRST_RULES = ("name", "hexside", "overtop", "max_range", "eye", "sightline")
"""Always stored. Other keys are left out at their defaults, so that earlier readers manage."""
ORDERED_RULES = ("blocks", "tables")
"""Stored as lists of pairs, since JSON objects have no order."""
_ALWAYS_LISTED = ("clear", "orchard", "town", "woods")
"""Earlier readers know these names' heights only from the file."""
RECIPE_KEYS = {"map_options": dict, "rule_flags": dict, "fixed_rules": bool}


@dataclass(frozen=True)
class Contents:
    """Everything that decides a matrix, and everything that a reader shows beside it."""

    hexmap: HexMap
    rules: Rules
    table: SlopeTable
    recipe: Recipe | None = None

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
        elif self.rules.name == "battletech":
            datasets["thresholds"] = _adjacent_thresholds(hexmap.grid.diameter)
        if hexmap.labels.typed:
            datasets["map/labels"] = _json_dataset(hexmap.labels.typed)
        if hexmap.terrain:
            datasets["map/terrain"] = hexmap.terrain.codes.astype("<u2").reshape(shape)
        if fine := self._fine:
            datasets["fine/level"] = np.ascontiguousarray(fine.level, "<i2")
            datasets["fine/owner"] = np.ascontiguousarray(fine.owner, "<i4")
            datasets["fine/peak"] = fine.peak.astype("<i4").reshape(shape)
            datasets["fine/middle"] = fine.middle.astype("<i4").reshape(shape)
        if self.rules.sightline == "centre":
            datasets[RULE_CODE] = encode(self.rules)
        if self.recipe:
            datasets[RECIPE] = _json_dataset({key: vars(self.recipe)[key] for key in RECIPE_KEYS})
        return datasets

    @cached_property
    def fingerprint(self) -> bytes:
        """Of what decides the answers and names the hexes: whole numbers and text, no floats."""
        meta, digest = self._meta(), hashlib.blake2b(digest_size=FINGERPRINT_BYTES)
        deciding = [meta["rules"], meta["aliases"], meta["fine_shape"]]
        digest.update(_json_dataset([dataclasses.astuple(self.hexmap.grid), *deciding]).tobytes())
        left_out = (
            "meta",
            RECIPE,
            RULE_CODE,
            ZONES,
            "map/terrain",
            None if self.rules.hindrance_limit else HINDRANCE.dataset,
        )
        for name, values in self.datasets.items():
            if name not in left_out:
                digest.update(f"{name} {values.nbytes}\n".encode())
                digest.update(values.reshape(-1).view(np.uint8).data)
        return digest.digest()

    @property
    def _fine(self) -> FineGround | None:
        return self.hexmap.fine if self.rules.sightline == "peak" else None

    def _meta(self) -> dict[str, Any]:
        hexmap, terrain = self.hexmap, self.hexmap.terrain
        return {
            "rules": _rules_meta(self.rules),
            "hex_size": hexmap.hex_size,
            "level_height": hexmap.level_height,
            "aliases": {label: int(hex_id) for label, hex_id in hexmap.labels.aliases.items()},
            "terrain": terrain and _terrain_meta(terrain),
            **({"own_terrain": [terrain.heights, terrain.points]} if terrain else {}),
            "placement": hexmap.placement and dataclasses.asdict(hexmap.placement),
            "fine_shape": self._fine and self._fine.level.shape,
            "notes": hexmap.notes,
            **({"curved": True} if hexmap.curved else {}),
            **({"contours": hexmap.contours} if hexmap.contours else {}),
        }


def _rules_meta(rules: Rules) -> dict[str, Any]:
    keys = {key: getattr(rules, key) for key in _FIRST_RULES} | rules.given()
    if rules.hindrance_limit:  # even where the rule set brings it
        keys["hindrance_limit"] = rules.hindrance_limit
    return keys | {key: list(keys[key].items()) for key in ORDERED_RULES if key in keys}


def _adjacent_thresholds(runs: int) -> NDArray[np.int16]:
    """The test of `battletech` as slopes. Nothing reads them, but its fingerprint takes them in."""
    need = np.full((runs + 1, STEEPEST + 1), UNREACHABLE, np.int16)
    need[:, 0], need[:2, 1] = 0, 1
    return need


def _terrain_meta(terrain: TerrainNames) -> dict[str, Any]:
    """Each name's height and points as they apply, so that a reader needs no table of defaults."""
    names = {name for kind in terrain.kinds for name in kind.split("+") if name}
    names.update(_ALWAYS_LISTED, terrain.heights, terrain.points)
    traits = {name: terrain.traits(name) for name in names}
    heights = {name: height for name, (height, _) in traits.items()}
    points = {name: points for name, (_, points) in traits.items() if points}
    # Without points the key is left out, since a reader that does not know it would refuse it.
    return {"kinds": terrain.kinds, "heights": heights, **({"points": points} if points else {})}


def _json_dataset(value: object) -> NDArray[np.bytes_]:
    return np.array(json.dumps(value, sort_keys=True, default=int).encode())
