"""Reads the fields of a JSON object, which may hold anything, into checked values."""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

import numpy as np

from hexlos import checks
from hexlos.grid import Ints
from hexlos.limits import MAX_ABOVE_GROUND, MAX_NUMBER
from hexlos.lookup import Queries
from hexlos.lookup.changeable import HEX_SETS, checked_smoke
from hexlos.lookup.heights import ON_THE_GROUND, Heights
from hexlos.protocol import limits
from hexlos.protocol.deadline import Deadline
from hexlos.protocol.refusals import Refusal, bad_request, require_at_most
from hexlos.terrain.fields import OBSTACLE
from hexlos.terrain.zones import names_a_zone

if TYPE_CHECKING:
    from hexlos.protocol.play import Play

_KINDS = {
    dict: "an object",
    list: "a list",
    str: "a string",
    int: "a number",
    float: "a number with a fraction",
    bool: "true or false",
    type(None): "null",
}
HEIGHTS = ("from_height", "to_height")
Check = Callable[[Any, str], Any]
"""From a value and what to call it: the checked value."""
_ready_to_walk: WeakSet[Queries] = WeakSet()


def with_id_keys(*names: str) -> tuple[str, ...]:
    """These fields, which take labels, and beside each the one that takes ids."""
    return tuple(key for name in names for key in (name, f"{name}_id"))


def wrong_kind(what: str, value: object, wanted: str) -> Refusal:
    return bad_request(f"{what} must be {wanted}, not {_KINDS[type(value)]}")


class Fields:
    """A request, or its overlay. A field that is null counts as left out."""

    def __init__(
        self,
        los: Queries,
        given: object,
        known: Collection[str],
        what: str,
        play: "Play | None" = None,
    ) -> None:
        if not isinstance(given, dict):
            raise wrong_kind(what, given, "an object")
        for key in given:
            if key not in known:  # a misspelt overlay must not pass for a clear day
                fix = checks.suggestion(key, known)
                raise bad_request(f"{what} has no field {checks.shown(key)}; {fix}")
        self.los, self.play = los, play
        self.board: Queries = play.game if play and play.game else los
        """The map as it now stands."""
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
        """A zone counts as a list of its hexes."""
        given = self._given[self._key(name)]
        return isinstance(given, list) or names_a_zone(given, self.los.map.labels)

    def ids(self, name: str, limit: int, most_listed: int | None = None) -> Ints:
        """The checked ids of one hex, a zone, or a list of them.

        Against `most_listed`, a zone counts as one, however large.
        """
        given = self._given[key := self._key(name)]
        hexes = given if isinstance(given, list) else [given]
        require_at_most(len(hexes), most_listed or limit, f"hexes in {key}")
        kind = str if key == name else int
        for wrong in (hex_ for hex_ in hexes if type(hex_) is not kind):
            _one_hex(key, wrong)  # raises
        if kind is int:
            if hexes:  # refuses an id that would not fit in the array
                self.los.map.id(max(hexes, key=abs))
            return self.los.map.ids(np.array(hexes, np.int64))
        found = {label: self._named(label) for label in dict.fromkeys(hexes)}
        require_at_most(sum(len(found[label]) for label in hexes), limit, f"hexes in {key}")
        return np.array([hex_id for label in hexes for hex_id in found[label]], np.int64)

    def _named(self, hex_: str | int) -> list[int] | Ints:
        """The ids of one hex or a zone."""
        hexmap = self.los.map
        return hexmap.ids(hex_) if names_a_zone(hex_, hexmap.labels) else [hexmap.id(hex_)]

    def get(self, key: str, check: Check, count: int | None = None, default: Any = None) -> Any:
        """One checked value or, where there is a count, an array from a list of that many."""
        if (given := self._given.get(key)) is None:
            return default
        if count is None or not isinstance(given, list):
            return check(given, key)
        if len(given) != count:
            raise bad_request(f"{key} lists {len(given):,}; give one value, or a list of {count:,}")
        values = [check(value, f"a value in {key}") for value in given]
        return np.array(values, None if values else np.int64)

    def sector(self, count: int | None = None) -> dict[str, Any]:
        """Range and facing, as the keywords of `seen_by`."""
        if self.has("facing") != self.has("arc"):
            raise bad_request("give facing and arc together: a direction, and the whole width")
        return {key: self.get(key, check, count) for key, check in SECTOR.items() if self.has(key)}

    def heights(self, from_count: int | None = None, to_count: int | None = None) -> Heights:
        """An end that is given a count may have a list of that many heights."""
        if not self.has(*HEIGHTS):
            return ON_THE_GROUND
        start, end = HEIGHTS
        return self.get(start, _height, from_count, 0), self.get(end, _height, to_count, 0)

    def is_stored(self, heights: Heights) -> bool:
        return not self.has("overlay") and self.board.stores(heights)

    def view(self, deadline: Deadline) -> Queries:
        """The map under the request's overlay, if it has one."""
        if not self.has("overlay"):
            return self.board
        known = (*with_id_keys("obstacles", "smoke", *HEX_SETS), "max_range")
        added = Fields(self.los, self._given["overlay"], known, "overlay")._overlay_keywords()
        self.load_walk(deadline)
        return self.board.overlay(**added)

    def ready_view(self, deadline: Deadline, heights: Heights) -> Queries:
        """`view`, with the code loaded that it needs for these heights."""
        view = self.view(deadline)
        if not view.stores(heights):
            self.load_walk(deadline)
        return view

    def load_walk(self, deadline: Deadline) -> None:
        """Loads or compiles the code that walks lines, off the clock: it is no request's fault."""
        if self.los in _ready_to_walk:
            return
        with deadline.stopped():
            hex_id = int(self.los.map.present.argmax())
            view = self.los.overlay(max_range=1, opaque=hex_id)
            view.sees(hex_id, hex_id)
            view.viewshed(hex_id)
        _ready_to_walk.add(self.los)

    def _overlay_keywords(self) -> dict[str, Any]:
        named = (name for name in HEX_SETS if self.has(*with_id_keys(name)))
        added: dict[str, Any] = {name: self.ids(name, limits.OVERLAY_HEXES) for name in named}
        for name in ("obstacles", "smoke"):
            if self.has(*with_id_keys(name)):
                added[name] = self._by_hex(name)
        require_at_most(sum(map(len, added.values())), limits.OVERLAY_HEXES, "hexes in overlay")
        return added | {"max_range": self._given.get("max_range")}

    def _by_hex(self, name: str) -> dict[int, Any]:
        """Obstacles or smoke by id, from an object by label, or from pairs by id."""
        given = self._given[key := self._key(name)]
        example, form = ("[2, 1]", "[levels, points]") if name == "smoke" else ("3", "levels")
        if key == name and not isinstance(given, dict):
            raise wrong_kind(key, given, f'an object such as {{"12.34": {example}}}')
        is_pairs = type(given) is list and all(type(p) is list and len(p) == 2 for p in given)
        if key != name and not is_pairs:
            raise bad_request(f"{key} must be a list of [id, {form}] pairs")
        require_at_most(len(given), limits.OVERLAY_HEXES, f"hexes in {key}")
        found: dict[int, Any] = {}
        count = 0
        for hex_, sent in given.items() if key == name else given:
            ids, where = self._named(_one_hex(key, hex_)), f" in {checks.shown(hex_)}"
            require_at_most(count := count + len(ids), limits.OVERLAY_HEXES, f"hexes in {key}")
            if name == "smoke":
                value = checked_smoke(sent, self.los.rules, where)
                ids = ids if value[1] else []  # with no points it is no smoke, and has no height
            else:
                value = _obstacle(sent, f"the obstacle{where}")
            for i in map(int, ids):  # a hex that is named twice takes the greater
                found[i] = np.maximum(found[i], value).tolist() if i in found else value
        return found

    def _key(self, name: str) -> str:
        id_key = f"{name}_id"
        by_label = name in self._given
        if by_label == (id_key in self._given):
            fault = ", not both" if by_label else ""
            raise bad_request(f"give {name} (by label) or {id_key} (by id){fault}")
        return name if by_label else id_key


def whole(least: int, most: int) -> Check:
    return lambda value, name: checks.whole(value, name, least, most, bad_request)


def number(what: str, least: int, most: int) -> Check:
    def check(value: Any, name: str) -> float:
        if type(value) not in (int, float) or not least <= value <= most:
            fix = f"it must be {what}, from {least:,} to {most:,}"
            raise checks.wrong(name, value, fix, bad_request)
        return float(value)

    return check


SECTOR = {
    "max_range": whole(0, MAX_NUMBER),
    "facing": number("a number of degrees", -MAX_NUMBER, MAX_NUMBER),
    "arc": number("a number of degrees", 0, 360),
}
_height, _obstacle = whole(0, MAX_ABOVE_GROUND), whole(OBSTACLE.least, OBSTACLE.most)


def _one_hex(key: str, value: str | int) -> str | int:
    """`value`, if it is an id or a label, whichever `key` takes."""
    if key.endswith("_id") and type(value) is not int:
        raise wrong_kind(f"an id in {key}", value, "a whole number")
    if not key.endswith("_id") and type(value) is not str:
        refusal = wrong_kind(f"a label in {key}", value, 'a string such as "12.34"')
        raise bad_request(f"{refusal}; ids go under {key}_id")
    return value
