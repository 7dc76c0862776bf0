"""The test of one line, step by step, as a player works it. It is what `explain` shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hexlos.rules.options import Rules
from hexlos.rules.sets import CLOSE_RANGE
from hexlos.rules.sight import LineHex, Sight
from hexlos.rules.tables import SlopeTable

_STEPS_IN_ORDER = ("close-range", "slope", "overtop", "overlay")


class End(NamedTuple):
    label: str
    height: int


class Passed(NamedTuple):
    """A hex on the line."""

    label: str
    id: int
    run: int
    level: int
    cover: int
    """Crest plus obstacle."""
    opaque: bool = False
    unit: str | None = None
    """enemy or friendly."""

    @property
    def top(self) -> int:
        return self.level + self.cover


Step = Sequence[Passed]
"""One hex, or the two of a hexside."""


@dataclass(frozen=True)
class Judge:
    rules: Rules
    table: SlopeTable
    gradient: float
    """Level height over hex size."""

    def look(self, lower: End, higher: End, span: int, steps: Sequence[Step]) -> Sight:
        """The line from the lower end. Between level ends, the caller looks from both."""
        line: list[LineHex] = []
        blockers: dict[str, str] = {}
        for number, step in enumerate(steps):
            fails = [self._fails(hex_, lower, higher, span, steps[number + 1 :]) for hex_ in step]
            if counted := self._blocker(step, fails):
                blockers.setdefault(*counted)
            for passed, blocks in zip(step, fails, strict=True):
                if 1 < span <= CLOSE_RANGE and _unit_blocks(passed, step):
                    blocks = blocks or "overlay"
                    blockers.setdefault("overlay", passed.label)
                beside = next((other.label for other in step if other is not passed), None)
                facts = (passed.label, passed.id, passed.run, passed.level, passed.top)
                slope = self._described(passed.top - lower.height, passed.run)
                line.append(LineHex(*facts, *slope, blocks, beside))

        reason = next((step for step in _STEPS_IN_ORDER if step in blockers), "clear")
        if self.rules.max_range is not None and span > self.rules.max_range:
            reason = "out-of-range"
        ends = (lower.label, higher.label, lower.height, higher.height)
        overall = self._described(higher.height - lower.height, span)
        found = (blockers.get(reason), tuple(line))
        return Sight(reason == "clear", reason, span, *ends, *overall, *found, rules=self.rules)

    def _fails(
        self, passed: Passed, lower: End, higher: End, span: int, later: Sequence[Step]
    ) -> str | None:
        """The first step of the rule that this hex fails."""
        if span <= 1:
            return None
        if span <= self.rules.rule_set.close_range:
            if passed.cover or passed.level > max(lower.height, self._lowest_after(later, higher)):
                return "close-range"
        else:
            overall = self.table.slope(higher.height - lower.height, span)
            if self.table.slope(passed.top - lower.height, passed.run) > overall:
                return "slope"
            if self.rules.overtop and passed.top > higher.height:
                return "overtop"
        return "overlay" if passed.opaque else None

    def _blocker(self, step: Step, fails: Sequence[str | None]) -> tuple[str, str] | None:
        """If the step blocks: why, and the hex that counts, a pair's taller or its lower."""
        failed = [(passed, why) for passed, why in zip(step, fails, strict=True) if why]
        both = self.rules.hexside == "both"
        if len(failed) < (len(step) if both else 1):
            return None
        passed, why = (min if both else max)(failed, key=lambda hex_: (hex_[0].opaque, hex_[0].top))
        return why, passed.label

    def _described(self, rise: int, run: int) -> tuple[float, float, float]:
        return self.table.describe(self.table.slope(rise, run), self.gradient)

    def _lowest_after(self, later: Sequence[Step], higher: End) -> int:
        """A hex no higher than this is part of the higher end's hill."""
        of_pair = min if self.rules.hexside == "both" else max
        return min([higher.height, *(of_pair(passed.level for passed in step) for step in later)])


def _unit_blocks(passed: Passed, step: Step) -> bool:
    return passed.unit == "enemy" or all(other.unit == "friendly" for other in step)
