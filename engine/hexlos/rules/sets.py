"""A rule set: what decides when a top is in the way. The built-in ones are rule files too."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from hexlos.errors import RulesError
from hexlos.rules.allowance import require_taller_blocks
from hexlos.rules.parsing import MAX_INSTRUCTIONS, parse_test
from hexlos.rules.postfix import BlockTest, LookupTable, Rows
from hexlos.rules.record import Frozen, checked_slopes
from hexlos.rules.tables import (
    SlopeTable,
    formula_thresholds,
    printed_thresholds,
    ratio_as_angle,
    thirds_as_angle,
)

RULE_SETS = ("slope", "lob", "exact", "battletech", "battletech-diagram")
"""The names of the files in `builtin/`."""
SET_KEYS = ("slopes", "blocks", "tables", "corners", "close_range")
"""The keys of a rule that make up its set."""
CLOSE_RANGE = 4
"""The furthest that the close-range rule can reach."""


@dataclass(frozen=True)
class RuleSet:
    """Other code asks one of these what a rule does, and never tests the rule's name."""

    slopes: str | Rows | None
    tests: tuple[BlockTest, ...]
    tables: tuple[LookupTable, ...]
    corners: bool
    """Whether a hex that the line touches only at a corner is on it."""
    close_range: int
    """Up to this range the close-range rule takes the place of slopes and tests."""
    in_thirds: bool
    """Whether its slopes are known to be thirds of a degree."""

    @property
    def rounds(self) -> bool:
        """Whether slopes are whole table values, so that unequal ones can tie."""
        return self.slopes not in (None, "exact")

    @property
    def chart_limits(self) -> tuple[int, int] | None:
        """The last rise and run of a printed table, which is the same at every scale."""
        return (len(self.slopes), len(self.slopes[0])) if isinstance(self.slopes, tuple) else None

    def table(self, hex_size: float, level_height: float, runs: int) -> SlopeTable:
        """The slopes of runs up to `runs`, at a map's scale."""
        if isinstance(self.slopes, tuple):
            return SlopeTable(printed_thresholds(self.slopes, runs))
        return SlopeTable(
            formula_thresholds(hex_size / level_height, runs) if self.rounds else None
        )

    def described(
        self, table: SlopeTable, rise: int, run: int, gradient: float
    ) -> tuple[float, float | None, float | None]:
        """A slope as it is printed, and in degrees and percent where those are known.

        `gradient` is level height over hex size.
        """
        slope = table.slope(rise, run)
        if not self.rounds:
            return float(slope), *ratio_as_angle(slope, gradient)
        if self.in_thirds:
            return int(slope), *thirds_as_angle(int(slope))
        assert isinstance(self.slopes, tuple), "the formula's slopes are thirds"
        row = self.slopes[min(rise, len(self.slopes)) - 1] if rise > 0 else (0,)
        return row[min(run, len(row)) - 1], None, None


@lru_cache(maxsize=32)
def own_set(
    slopes: str | Rows | None,
    blocks: tuple[tuple[str, str], ...],
    tables: Frozen,
    corners: bool,
    close_range: int,
) -> RuleSet:
    """From checked values. Raises RulesError if they do not make a rule."""
    if corners and close_range:
        raise RulesError("`close_range` has no rule for hexes touched at `corners`; drop one")
    rule_set = _parsed(slopes, blocks, tables, corners, close_range)
    if sum(len(test.code) for test in rule_set.tests) > MAX_INSTRUCTIONS:
        raise RulesError(f"the tests are too long; together they may take {MAX_INSTRUCTIONS} steps")
    for test in rule_set.tests:
        require_taller_blocks(test)
    return rule_set


def built_in_text(name: str) -> str:
    return (Path(__file__).parent / "builtin" / f"{name}.toml").read_text("utf-8")


@cache
def built_in_keys(name: str) -> Mapping[str, Any]:
    """The keys of a built-in set's file, with its [terrain] as one. Empty for any other name."""
    file = tomllib.loads(built_in_text(name)) if name in RULE_SETS else {}
    return Frozen(file.pop("rules", {}) | file)


@cache
def built_in_set(name: str) -> RuleSet:
    keys = built_in_keys(name)
    slopes = checked_slopes(keys["slopes"]) if "slopes" in keys else None
    blocks = tuple(keys.get("blocks", {}).items())
    rule_set = _parsed(slopes, blocks, {}, keys.get("corners", False), keys.get("close_range", 0))
    return replace(rule_set, in_thirds=True)


def _parsed(
    slopes: str | Rows | None,
    blocks: tuple[tuple[str, str], ...],
    tables: Mapping[str, Any],
    corners: bool,
    close_range: int,
) -> RuleSet:
    called = tuple(
        LookupTable(name, rows, 2)
        if isinstance(rows[0], tuple)
        else LookupTable(name, tuple(zip(rows)), 1)
        for name, rows in tables.items()
    )
    tests = tuple(parse_test(name, text, called) for name, text in blocks)
    return RuleSet(slopes, tests, called, corners, close_range, slopes == "formula")
