"""A sight rule, as a record."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from hexlos import checks
from hexlos.errors import RulesError
from hexlos.limits import MAX_ABOVE_GROUND, MAX_NUMBER, MAX_STORED_HEIGHTS
from hexlos.rules import record
from hexlos.rules.record import MAX_NAME, Frozen
from hexlos.rules.sets import (
    CLOSE_RANGE,
    RULE_SETS,
    SET_KEYS,
    RuleSet,
    built_in_keys,
    built_in_set,
    own_set,
)

HEXSIDES = ("either", "both")
SIGHTLINES = ("centre", "peak")
HINDRANCE_TOTALS = ("sum", "max")
ANY_RANGE = 32767
"""Further than any two hexes are apart."""


def _rule(default: object, help: str, **flag: Any) -> Any:
    """A field of Rules that has a command-line flag, with what that needs."""
    return field(default=default, metadata={"help": help, **flag})


@dataclass(frozen=True)
class Rules:
    """How sight is decided. A built file stores its rules, whole.

    name             a built-in set: "slope" (the default), "lob", "exact", "battletech" or
                     "battletech-diagram"; or a name for a rule of your own
    hexside          a line along a hexside is blocked by "either" hex, or only by "both"
    overtop          whether anything above the higher end blocks, whatever the slopes
    max_range        nothing further than this many hexes is seen
    eye              levels added to the height of both ends
    sightline        lines join each hex's "centre", or its highest raster cell, the "peak"
    heights          the unit heights whose pairs are stored: at most 8, and 0 is always one
    hindrance_limit  the points along a line that block it; by default the rule set's own, if any
    hindrance_total  whether a line has the "sum" of its points, or the "max"
    units_block      the range up to which units block: 0 for never, or "any"
    terrain          by name, a height or a dict of height and hindrance, where a map gives none

    A rule of your own has `slopes`, `blocks` or both. With a built-in name these five are None:

    slopes           a row for each rise and a column for each run, or "formula" or "exact"
    blocks           named tests of rise, climb, run and range: a top blocks if any holds
    tables           named lists, or lists of rows, for the tests to call
    corners          whether a hex that the line touches at a corner is on it
    close_range      the range, up to 4, within which the close-range rule of "lob" applies

    Raises RulesError for anything else.

    >>> print(Rules("lob", eye=1, max_range=40))
    lob, hexside either, overtop, eye 1, max range 40
    >>> print(Rules("hedgerows", blocks={"blind": "run <= 2"}, corners=True))
    hedgerows (blind), hexside either, overtop, corners
    """

    name: str = _rule(
        "", f"A rule file, or one of {', '.join(RULE_SETS)}.  [default: slope]", metavar="NAME"
    )
    _: KW_ONLY
    hexside: str = _rule(
        "either", "Which hexes of a pair must block a line along their side.", choices=HEXSIDES
    )
    overtop: bool = _rule(True, "Whether anything above both ends blocks.")
    max_range: int | None = _rule(None, "Nothing further is seen.", type=int, metavar="HEXES")
    eye: int = _rule(0, "Added to both ends.", type=int, metavar="LEVELS")
    sightline: str = _rule(
        "centre", "Join hex centres, or the hexes' highest raster cells.", choices=SIGHTLINES
    )
    heights: tuple[int, ...] = _rule(
        (0,), "The unit heights to store; others are worked out when asked.", metavar="0,1,10"
    )
    hindrance_limit: int | None = _rule(
        None, "Hindrance adds up along a line, and this much blocks.", type=int, metavar="POINTS"
    )
    hindrance_total: str = _rule(
        "sum", "Whether a line's points add up, or the greatest counts.", choices=HINDRANCE_TOTALS
    )
    units_block: int | str = _rule(
        4, "The range up to which units block in play.", type=str, metavar="HEXES|any"
    )
    slopes: str | Sequence[Sequence[int]] | None = _rule(
        None, "A game's own slope table, or formula or exact.", metavar="FILE.csv"
    )
    blocks: Mapping[str, str] | None = None
    tables: Mapping[str, Any] | None = None
    corners: bool | None = _rule(
        None, "Under your own rule, whether a hex touched at a corner is on the line.", type=bool
    )
    close_range: int | None = _rule(
        None,
        "Under your own rule, how far lob's close-range rule holds.",
        type=int,
        metavar="HEXES",
    )
    terrain: Mapping[str, Any] | None = None

    def __post_init__(self) -> None:
        checks.choice(self.hexside, "hexside", HEXSIDES, RulesError)
        checks.choice(self.sightline, "sightline", SIGHTLINES, RulesError)
        checks.choice(self.hindrance_total, "hindrance_total", HINDRANCE_TOTALS, RulesError)
        # Kept as Python's own types, since NumPy's do not go into JSON.
        plain = vars(self)
        for key, text in self.blocks.items() if isinstance(self.blocks, Mapping) else ():
            if key in KEYS and not re.search("[<>=]", str(text)):
                raise RulesError(f"{key} is among the tests; put it above [rules.blocks]")
        for key, check in (
            ("slopes", record.checked_slopes),
            ("blocks", record.checked_blocks),
            ("tables", record.checked_tables),
            ("terrain", record.checked_terrain),
        ):
            plain[key] = None if plain[key] is None else check(plain[key]) or None
        plain["_named"], plain["name"] = bool(self.name), self._checked_name()
        if not self.is_built_in:
            corners = False if self.corners is None else self.corners
            close = 0 if self.close_range is None else self.close_range
            plain["corners"] = checks.switch(corners, "corners", RulesError)
            plain["close_range"] = checks.whole(close, "close_range", 0, CLOSE_RANGE, RulesError)
        own = built_in_keys(self.name)
        plain["overtop"] = checks.switch(self.overtop, "overtop", RulesError) or "overtop" in own
        plain["eye"] = checks.whole(self.eye, "eye", 0, MAX_ABOVE_GROUND, RulesError)
        plain["heights"] = _stored_heights(self.heights)
        plain["units_block"] = _units_block(self.units_block)
        if self.hindrance_limit is None:
            plain["hindrance_limit"] = own.get("hindrance_limit")
        for name in ("max_range", "hindrance_limit"):
            if plain[name] is not None:
                plain[name] = checks.whole(plain[name], name, 1, MAX_NUMBER, RulesError)
        _ = self.rule_set  # a bad test is refused now, and not at the first build

    def _checked_name(self) -> str:
        has_test = self.slopes is not None or self.blocks is not None
        name: object = self.name
        if name is None or (isinstance(name, str) and not name):
            name = "custom" if has_test else "slope"
        if not (isinstance(name, str) and name.isprintable() and len(name) <= MAX_NAME):
            fix = f"use a line of up to {MAX_NAME} characters"
            raise checks.wrong("the rule's name", name, fix, RulesError)
        if name.lower().endswith(".toml"):
            raise checks.wrong("the rule's name", name, "Rules.load reads a file", RulesError)
        if name in RULE_SETS:
            for key in (key for key in SET_KEYS if getattr(self, key) is not None):
                raise RulesError(
                    f"{name} is built in, and its `{key}` cannot be set. To change it, start from "
                    f"the file that this prints: hexlos rules {name}"
                )
        elif not has_test:
            own = "your own rule needs slopes or blocks, as in a .toml rule file"
            fix = f"{checks.suggestion(name, RULE_SETS)} ({own})"
            raise checks.wrong("the rule set", name, fix, RulesError)
        return name

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Rules":
        """Reads a rule file: TOML with a [rules] table of these keys, and perhaps [terrain]."""
        from hexlos.rules.files import load_rules  # which imports this module

        return load_rules(path)

    def by_default(self, name: str) -> "Rules":
        """With this built-in set in place of "slope", unless a set was named or defined."""
        return replace(self, name=name) if self.is_built_in and not vars(self)["_named"] else self

    @property
    def is_built_in(self) -> bool:
        return self.name in RULE_SETS

    @cached_property
    def rule_set(self) -> RuleSet:
        """What decides when a top is in the way, under a built-in name too."""
        if self.is_built_in:
            return built_in_set(self.name)
        blocks, tables = tuple((self.blocks or {}).items()), self.tables or Frozen()
        return own_set(self.slopes, blocks, tables, self.corners, self.close_range)

    @property
    def all_terrain(self) -> dict[str, Any]:
        """`terrain`, laid over that of a built-in set."""
        return {**built_in_keys(self.name).get("terrain", {}), **(self.terrain or {})}

    @property
    def units_reach(self) -> int:
        """`units_block` as a number."""
        return ANY_RANGE if self.units_block == "any" else int(self.units_block)

    @property
    def level_ends_differ(self) -> bool:
        """Whether a line between level ends can be clear from one of them alone."""
        return not self.overtop and self.rule_set.slopes != "exact"

    def given(self) -> dict[str, Any]:
        """The name, and each key that is not at its default: `Rules(**given)` makes these again."""
        usual = {key.name: key.default for key in fields(self)}
        usual |= {"hindrance_limit": built_in_keys(self.name).get("hindrance_limit")}
        usual |= {} if self.is_built_in else {"corners": False, "close_range": 0}
        return {key: getattr(self, key) for key in usual if getattr(self, key) != usual[key]}

    def __str__(self) -> str:
        own = ["slopes"] * (self.slopes is not None) + list(self.blocks or ())
        parts = [f"{self.name} ({', '.join(own)})" if own else self.name]
        parts.append("peak to peak" if self.sightline == "peak" else f"hexside {self.hexside}")
        parts.append("overtop" if self.overtop else "no overtop")
        parts += ["corners"] if self.corners else []
        parts += [f"close range {self.close_range}"] if self.close_range else []
        parts += [f"eye {self.eye}"] if self.eye else []
        parts += [f"max range {self.max_range}"] if self.max_range else []
        parts += [f"heights {' '.join(map(str, self.heights))}"] if self.heights[1:] else []
        parts += [f"hindrance limit {self.hindrance_limit}"] if self.hindrance_limit else []
        parts += ["greatest hindrance"] if self.hindrance_total == "max" else []
        parts += [f"units block {self.units_block}"] if "units_block" in self.given() else []
        return ", ".join(parts)


KEYS = tuple(key.name for key in fields(Rules))


def _units_block(given: object) -> int | str:
    if isinstance(given, str) and given == "any":
        return given
    if isinstance(given, str) and re.fullmatch(r"[0-9]{1,9}", given):
        given = int(given)
    try:
        return checks.whole(given, "units_block", 0, ANY_RANGE, RulesError)
    except RulesError as error:
        raise RulesError(f"{error}, or any") from None


def _stored_heights(given: object) -> tuple[int, ...]:
    """In rising order, from numbers, or from text such as "0,1,10"."""
    if isinstance(given, np.ndarray):
        given = given.tolist()  # one with no axes claims to be iterable, and is not
    items: Iterable[object] = given if isinstance(given, Iterable) else [given]
    if isinstance(given, str):
        words = re.findall(r"[^\s,;\[\]()]+", given)
        items = [int(word) if re.fullmatch(r"[-+]?[0-9]{1,9}", word) else word for word in words]
    heights = {
        0,
        *(checks.whole(h, "a unit height", 0, MAX_ABOVE_GROUND, RulesError) for h in items),
    }
    if len(heights) > MAX_STORED_HEIGHTS:
        raise RulesError(
            f"`heights` lists {len(heights):,} unit heights, with 0; the limit is "
            f"{MAX_STORED_HEIGHTS}. Leave the rarest out: they are worked out when asked for"
        )
    return tuple(sorted(heights))
