"""Checks on the parts of a rule that are more than one value, and their plain, frozen forms."""

import keyword
import re
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

import numpy as np

from hexlos import checks
from hexlos.errors import RulesError
from hexlos.limits import MAX_ABOVE_GROUND, MAX_NAME_LENGTH, MAX_POINTS
from hexlos.rules.parsing import FUNCTIONS, MAX_WORD
from hexlos.rules.postfix import VARIABLES, Rows

SLOPE_KINDS = ("formula", "exact")
BEFORE_TESTS, AFTER_TESTS = ("close-range", "slope"), ("overtop", "wall", "overlay", "hindrance")
"""The reasons that every rule has for a blocked line, in order of rank."""
_TAKEN_REASONS = ("clear", "out-of-range", *BEFORE_TESTS, *AFTER_TESTS)

MAX_NAME = 40
MAX_TESTS = MAX_TABLES = 16
MAX_TABLE_VALUES = 1 << 16
"""In a table of slopes; and in all of the tests' tables together."""
MAX_SLOPES = 4095
"""The most different slopes above 0 in a table."""
MAX_TERRAINS = 1024
_TERRAIN_LIMITS = {"height": MAX_ABOVE_GROUND, "hindrance": MAX_POINTS}


class Frozen(dict[str, Any]):
    """A dict that cannot change, so that `Rules` can be hashed and still go into JSON."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __eq__(self, other: object) -> bool:
        """The order of tests decides between reasons, so it counts."""
        is_reordered = isinstance(other, Frozen) and list(self) != list(other)
        return super().__eq__(other) is True and not is_reordered

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __reduce__(self) -> tuple[Any, ...]:
        return Frozen, (dict(self),)

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("rules cannot be changed; make new ones with dataclasses.replace")

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse


def checked_slopes(given: object) -> str | Rows:
    if isinstance(given, str):
        if given not in SLOPE_KINDS:
            fix = "give rows of numbers, formula or exact. A rule file may name a .csv file"
            raise checks.wrong("slopes", given, fix, RulesError)
        return given
    rows = _rows(given, "slopes", 0)
    slopes = np.array(rows)
    if len(np.union1d(0, slopes)) > MAX_SLOPES + 1:
        raise RulesError(f"slopes has too many different values; the limit is {MAX_SLOPES:,}")
    for down, along, change in ((1, 0, "decrease as the rise"), (0, 1, "increase as the run")):
        for row, col in np.argwhere(np.diff(slopes, axis=along) * (down - along) < 0)[:1]:
            raise RulesError(
                f"a slope may not {change} grows, but rise {row + 1} over run {col + 1} has "
                f"{slopes[row, col]}, and rise {row + 1 + down} over run {col + 1 + along} has "
                f"{slopes[row + down, col + along]}. Rises go down the table, and runs across"
            )
    return rows


def checked_blocks(given: Any) -> Frozen:
    """Pairs of name and test serve too, where their order has to survive sorted keys."""
    if _is_list(given) and all(_is_list(p) and len(p) == 2 and type(p[0]) is str for p in given):
        given = dict(given)
    blocks = _named(given, "blocks", MAX_TESTS, 'blind = "run <= 2"')
    for name, text in blocks.items():
        if not re.fullmatch(r"[A-Za-z][\w -]*", name, re.ASCII) or len(name) > MAX_NAME:
            fix = f"use up to {MAX_NAME} letters from a to z, digits, spaces, - and _"
            raise checks.wrong("a test's name", name, fix, RulesError)
        if name in _TAKEN_REASONS:
            raise RulesError(f"a test cannot be called {name}, which is a reason already")
        if not isinstance(text, str):
            fix = 'write it in quotes, as "run <= 2"'
            raise checks.wrong(f"the test {name}", text, fix, RulesError)
    return Frozen(blocks)


def checked_tables(given: object) -> Frozen:
    tables: dict[str, Any] = {}
    for name, table in sorted(_named(given, "tables", MAX_TABLES, "shadow = [1, 2, 4]").items()):
        taken = name in VARIABLES or name in FUNCTIONS or keyword.iskeyword(name)
        if taken or not (name.isidentifier() and name.isascii()) or len(name) > MAX_NAME:
            fix = f"use up to {MAX_NAME} letters, digits and _, and no word that tests use already"
            raise checks.wrong("a table's name", name, fix, RulesError)
        if _is_list(table) and len(table) and not _is_list(table[0]):
            column = _rows([[item] for item in table[: MAX_TABLE_VALUES + 1]], name, -MAX_WORD)
            tables[name] = tuple(item for (item,) in column)
        else:
            tables[name] = _rows(table, name, -MAX_WORD)
    if sum(map(np.size, tables.values())) > MAX_TABLE_VALUES:
        raise RulesError(f"the tables are too large; the limit is {MAX_TABLE_VALUES:,} values")
    return Frozen(tables)


def checked_terrain(given: object) -> Frozen:
    """By name, as in a scenario: a height, or a table of height and hindrance."""
    terrain = {}
    for name, entry in _named(given, "terrain", MAX_TERRAINS, "woods = 2").items():
        if len(name) > MAX_NAME_LENGTH:
            fix = f"the limit is {MAX_NAME_LENGTH} characters"
            raise checks.wrong("a terrain's name", name, fix, RulesError)
        traits = {}
        for key, value in entry.items() if isinstance(entry, Mapping) else [("height", entry)]:
            of = f"of {checks.shown(name)}"
            checks.choice(key, f"a key {of}", _TERRAIN_LIMITS, RulesError)
            traits[key] = checks.whole(
                value, f"the {key} {of}", 0, _TERRAIN_LIMITS[key], RulesError
            )
        terrain[name] = (
            Frozen(sorted(traits.items())) if isinstance(entry, Mapping) else traits["height"]
        )
    return Frozen(sorted(terrain.items()))


def _is_list(value: object) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, Sequence) and not isinstance(value, str | bytes)


def _named(given: object, what: str, most: int, example: str) -> Mapping[str, Any]:
    if not isinstance(given, Mapping) or not all(isinstance(name, str) for name in given):
        raise checks.wrong(what, given, f"give a table of names, such as {example}", RulesError)
    if len(given) > most:
        raise RulesError(f"{what} has {len(given):,} entries; the limit is {most:,}")
    return given


def _rows(given: Any, name: str, least: int) -> Rows:
    if not (_is_list(given) and len(given) and all(map(_is_list, given)) and len(given[0])):
        raise checks.wrong(name, given, "give rows of numbers, as [[4, 2], [6, 4]]", RulesError)
    width = len(given[0])
    if len(given) * width > MAX_TABLE_VALUES or max(len(given), width) > MAX_ABOVE_GROUND:
        raise RulesError(
            f"{name} is too large; the limits are {MAX_TABLE_VALUES:,} values, "
            f"and {MAX_ABOVE_GROUND:,} on a side"
        )
    rows = []
    for number, row in enumerate(given, 1):
        if len(row) != width:
            values = checks.counted(len(row), "value")
            raise RulesError(f"row {number} of {name} has {values}, but row 1 has {width}")
        rows.append(
            tuple(
                checks.whole(
                    value, f"row {number}, column {col} of {name}", least, MAX_WORD, RulesError
                )
                for col, value in enumerate(row, 1)
            )
        )
    return tuple(rows)
