"""The test of one line, step by step, as a player works it. It is what `explain` shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hexlos.rules.options import CLOSE_RANGE, Rules
from hexlos.rules.sight import LineHex, Sight
from hexlos.rules.tables import SlopeTable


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
        overall = self.table.slope(higher.height - lower.height, span)
        close = self.rules.name == "lob" and span <= CLOSE_RANGE
        line: list[LineHex] = []
        blockers: dict[str, str] = {}
        for number, step in enumerate(steps):
            hill = self._lowest_after(steps[number + 1 :], higher) if close else 0
            failed = []
            for passed in step:
                slope = self.table.slope(passed.top - lower.height, passed.run)
                if span <= 1:
                    blocks = None
                elif close:
                    off_hill = passed.level > max(lower.height, hill)
                    blocks = "close-range" if passed.cover or off_hill else None
                elif slope > overall:
                    blocks = "slope"
                else:
                    blocks = (
                        "overtop" if self.rules.overtop and passed.top > higher.height else None
                    )
                if blocks := blocks or ("overlay" if passed.opaque and span > 1 else None):
                    failed.append((passed.opaque, passed.top, blocks, passed.label))
                if 1 < span <= CLOSE_RANGE and _unit_blocks(passed, step):
                    blocks = blocks or "overlay"
                    blockers.setdefault("overlay", passed.label)
                beside = next((other.label for other in step if other is not passed), None)
                facts = (passed.label, passed.id, passed.run, passed.level, passed.top)
                line.append(
                    LineHex(*facts, *self.table.describe(slope, self.gradient), blocks, beside)
                )
            both = self.rules.hexside == "both"
            if len(failed) >= (len(step) if both else 1):
                *_, blocks, label = (min if both else max)(failed, key=lambda hex_: hex_[:2])
                blockers.setdefault(blocks, label)

        if self.rules.max_range is not None and span > self.rules.max_range:
            reason = "out-of-range"
        else:
            in_order = ("close-range", "slope", "overtop", "overlay")
            reason = next((step for step in in_order if step in blockers), "clear")
        return Sight(
            *(reason == "clear", reason, span),
            *(lower.label, higher.label, lower.height, higher.height),
            *self.table.describe(overall, self.gradient),
            blocker=blockers.get(reason),
            line=tuple(line),
        )

    def _lowest_after(self, later: Sequence[Step], higher: End) -> int:
        """A hex no higher than this is part of the higher end's hill."""
        of_pair = min if self.rules.hexside == "both" else max
        return min([higher.height, *(of_pair(passed.level for passed in step) for step in later)])


def _unit_blocks(passed: Passed, step: Step) -> bool:
    return passed.unit == "enemy" or all(other.unit == "friendly" for other in step)
