"""Reads the fields of a JSON object, which may hold anything, into checked values."""

from collections.abc import Collection
from typing import Any

import numpy as np

from hexlos import checks
from hexlos.grid import Ints
from hexlos.limits import MAX_HEIGHT
from hexlos.lookup import LineOfSight, Queries
from hexlos.lookup.heights import ON_THE_GROUND, Heights
from hexlos.lookup.layers import checked_smoke
from hexlos.protocol import limits
from hexlos.protocol.refusals import Refusal, bad_request, require_at_most
from hexlos.terrain.fields import OBSTACLE

_KINDS = {
    dict: "an object",
    list: "a list",
    str: "a string",
    int: "a number",
    float: "a number with a fraction",
    bool: "true or false",
    type(None): "null",
}
_OVERLAY_LISTS = ("opaque", "enemy", "friendly")
HEIGHTS = ("from_height", "to_height")


def with_id_keys(*names: str) -> tuple[str, ...]:
    """These fields, which take labels, and beside each the one that takes ids."""
    return tuple(key for name in names for key in (name, f"{name}_id"))


def wrong_kind(what: str, value: object, wanted: str) -> Refusal:
    return bad_request(f"{what} must be {wanted}, not {_KINDS[type(value)]}")


class Fields:
    """A request, or its overlay. A field that is null counts as left out."""

    def __init__(self, los: LineOfSight, given: object, known: Collection[str], what: str) -> None:
        if not isinstance(given, dict):
            raise wrong_kind(what, given, "an object")
        for key in given:
            if key not in known:  # a misspelt overlay must not pass for a clear day
                fix = checks.suggestion(key, known)
                raise bad_request(f"{what} has no field {checks.shown(key)}; {fix}")
        self.los = los
        self._given = {key: value for key, value in given.items() if value is not None}

    def has(self, *keys: str) -> bool:
        return not self._given.keys().isdisjoint(keys)

    def flag(self, key: str) -> bool:
        return checks.switch(self._given.get(key, False), key, bad_request)

    def hex(self, name: str) -> str | int:
        """One label or id, not yet looked up: `sees` does that faster than the map can."""
        key = self._key(name)
        return _one_hex(key, self._given[key])

    def is_list(self, name: str) -> bool:
        return isinstance(self._given[self._key(name)], list)

    def ids(self, name: str, limit: int) -> Ints:
        """The checked ids of one hex or a list of them."""
        key = self._key(name)
        hexes = self._given[key] if self.is_list(name) else [self._given[key]]
        require_at_most(len(hexes), limit, f"hexes in {key}")
        kind = str if key == name else int
        for wrong in (hex_ for hex_ in hexes if type(hex_) is not kind):
            _one_hex(key, wrong)  # raises
        if kind is int:
            if hexes:  # refuses an id that would not fit in the array
                self.los.map.id(max(hexes, key=abs))
            return self.los.map.ids(np.array(hexes, np.int64))
        found = {label: self.los.map.id(label) for label in dict.fromkeys(hexes)}
        return np.array([found[label] for label in hexes], np.int64)

    def heights(self, from_count: int | None = None, to_count: int | None = None) -> Heights:
        """An end that is given a count may have a list of that many heights."""
        if not self.has(*HEIGHTS):
            return ON_THE_GROUND
        return self._height(HEIGHTS[0], from_count), self._height(HEIGHTS[1], to_count)

    def _height(self, key: str, count: int | None) -> int | Ints:
        given, most = self._given.get(key, 0), 2 * MAX_HEIGHT
        if count is None or not isinstance(given, list):
            return checks.whole(given, key, 0, most, bad_request)
        if len(given) != count:
            raise bad_request(
                f"{key} lists {len(given):,}; give one height, or a list of {count:,}"
            )
        name = f"a height in {key}"
        return np.array([checks.whole(h, name, 0, most, bad_request) for h in given], np.int64)

    def view(self) -> Queries:
        """The map under the request's overlay, if it has one."""
        if not self.has("overlay"):
            return self.los
        known = (*with_id_keys("obstacles", "smoke", *_OVERLAY_LISTS), "max_range")
        return Fields(self.los, self._given["overlay"], known, "overlay")._as_overlay()

    def _as_overlay(self) -> Queries:
        named = (name for name in _OVERLAY_LISTS if self.has(*with_id_keys(name)))
        layers: dict[str, Any] = {name: self.ids(name, limits.OVERLAY_HEXES) for name in named}
        if self.has(*with_id_keys("obstacles")):
            layers["obstacles"] = self._obstacles()
        if self.has(*with_id_keys("smoke")):
            layers["smoke"] = self._smoke()
        require_at_most(sum(map(len, layers.values())), limits.OVERLAY_HEXES, "hexes in overlay")
        return self.los.overlay(**layers, max_range=self._given.get("max_range"))

    def _obstacles(self) -> dict[str | int, int]:
        heights: dict[str | int, int] = {}
        for hex_, levels in self._by_hex("obstacles", "3", "levels"):
            name = f"the obstacle in {checks.shown(hex_)}"
            height = checks.whole(levels, name, OBSTACLE.least, OBSTACLE.most, bad_request)
            heights[hex_] = max(height, heights.get(hex_, 0))
        return heights

    def _smoke(self) -> dict[int, tuple[int, int]]:
        clouds: dict[int, tuple[int, int]] = {}
        for hex_, cloud in self._by_hex("smoke", "[2, 1]", "[levels, points]"):
            levels, points = checked_smoke(cloud, self.los.rules, f" in {checks.shown(hex_)}")
            old_levels, old_points = clouds.get(hex_id := self.los.map.id(hex_), (0, 0))
            clouds[hex_id] = max(levels, old_levels), max(points, old_points)
        return clouds

    def _by_hex(self, name: str, example: str, form: str) -> list[tuple[str | int, Any]]:
        """Hexes with unchecked values: from an object by label, or from pairs by id."""
        key = self._key(name)
        given = self._given[key]
        if key == name and not isinstance(given, dict):
            raise wrong_kind(key, given, f'an object such as {{"12.34": {example}}}')
        if key != name and not _is_pairs(given):
            raise bad_request(f"{key} must be a list of [id, {form}] pairs")
        require_at_most(len(given), limits.OVERLAY_HEXES, f"hexes in {key}")
        pairs = given.items() if key == name else given
        return [(_one_hex(key, hex_), value) for hex_, value in pairs]

    def _key(self, name: str) -> str:
        id_key = f"{name}_id"
        by_label = name in self._given
        if by_label == (id_key in self._given):
            fault = ", not both" if by_label else ""
            raise bad_request(f"give {name} (by label) or {id_key} (by id){fault}")
        return name if by_label else id_key


def _one_hex(key: str, value: str | int) -> str | int:
    """`value`, if it is an id or a label, whichever `key` takes."""
    if key.endswith("_id") and type(value) is not int:
        raise wrong_kind(f"an id in {key}", value, "a whole number")
    if not key.endswith("_id") and type(value) is not str:
        refusal = wrong_kind(f"a label in {key}", value, 'a string such as "12.34"')
        raise bad_request(f"{refusal}; ids go under {key}_id")
    return value


def _is_pairs(value: object) -> bool:
    return isinstance(value, list) and all(
        isinstance(pair, list) and len(pair) == 2 for pair in value
    )
