"""The rule sets, as records. Other code asks a record what it does, and never tests its name."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hexlos.rules.tables import (
    CHART_RISES,
    CHART_RUNS,
    SlopeTable,
    adjacent_rises,
    chart_rises,
    formula_rises,
)

CLOSE_RANGE = 4
"""Up to this range units block, and so does any cover under a rule set with a close-range rule."""


@dataclass(frozen=True)
class RuleSet:
    thresholds: Callable[[NDArray[np.int64], float], NDArray[np.int16]] | None
    """From runs, and hex size over level height, to the least rise that has each slope.

    None compares slopes as exact ratios.
    """
    close_range: int = 0
    """Up to this range the close-range rule takes the place of slopes."""
    chart_limits: tuple[int, int] | None = None
    """The last rise and run of a printed chart, which is the same at every scale."""
    clearance: int = 0
    """Without thresholds: a top must stand this far above the line to block. 0 is any amount."""
    corners: bool = False
    """Whether a hex that the line touches only at a corner is on it."""
    always_overtop: bool = False
    """Whether a top above the higher end blocks, whatever `Rules.overtop` says."""
    hindrance_limit: int | None = None
    """The limit, unless the rules give one."""
    step: str = "slope"
    """What its thresholds or clearance test, as a `Sight.reason`."""

    @property
    def rounds(self) -> bool:
        """Whether slopes are whole table values, so that unequal ones can tie."""
        return self.thresholds is not None

    def table(self, hex_size: float, level_height: float, runs: int) -> SlopeTable:
        """The slopes of runs up to `runs`, at a map's scale."""
        if self.thresholds is None:
            return SlopeTable(None)
        return SlopeTable(self.thresholds(np.arange(runs + 1), hex_size / level_height))


RULE_SETS = {
    "slope": RuleSet(formula_rises),
    "lob": RuleSet(chart_rises, close_range=CLOSE_RANGE, chart_limits=(CHART_RISES, CHART_RUNS)),
    "exact": RuleSet(None),
    "battletech": RuleSet(
        adjacent_rises, corners=True, always_overtop=True, hindrance_limit=3, step="adjacent"
    ),
    "battletech-diagram": RuleSet(
        None, clearance=1, corners=True, always_overtop=True, hindrance_limit=3, step="above-line"
    ),
}
