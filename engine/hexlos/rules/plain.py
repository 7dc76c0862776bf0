"""The test of one line, step by step, as a player works it. It is what `explain` shows."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, reduce
from itertools import accumulate
from typing import NamedTuple

from hexlos.rules.options import Rules
from hexlos.rules.record import AFTER_TESTS, BEFORE_TESTS
from hexlos.rules.sets import RuleSet
from hexlos.rules.sight import LineHex, LineWall, Sight
from hexlos.rules.tables import SlopeTable


class End(NamedTuple):
    label: str
    height: int
    unit_height: int


class Passed(NamedTuple):
    """A hex on the line."""

    label: str
    id: int
    run: int
    level: int
    cover: int
    """Crest, plus the obstacle if that is solid."""
    top: int
    soft: Sequence[tuple[int, int]] = ()
    """The top and points of a soft obstacle, and of smoke."""
    opaque: bool = False
    unit: str | None = None
    """enemy or friendly."""

    @property
    def solid_top(self) -> int:
        return self.level + self.cover


Step = Sequence[Passed | None]
"""One hex, or the two of a hexside, with the same side first all along the line. None is a hole."""
Crossing = Sequence[Sequence[LineWall]]
"""The walls met on each way past one place: there is one way, or two round a hexside."""


@dataclass(frozen=True)
class Judge:
    """One line, from its lower end. Between level ends, the caller looks from both."""

    rules: Rules
    table: SlopeTable
    gradient: float
    """Level height over hex size."""
    lower: End
    higher: End
    span: int

    def look(self, steps: Sequence[Step], crossings: Sequence[Crossing]) -> Sight:
        fails: dict[int, str] = {}  # by id, the step that a hex fails
        units: dict[int, str] = {}
        blockers: dict[str, str] = {}
        units_block = 1 < self.span <= self.rules.units_reach
        for number, step in enumerate(steps):
            failed = False
            for passed in step:
                if passed and (why := self._fails(passed, steps, number)):
                    fails[passed.id], failed = why, True
            if failed and (counted := self._blocker(step, fails)):
                blockers.setdefault(*counted)
            for unit in _blocking_units(step) if units_block else ():
                units[unit.id] = "overlay"
                blockers.setdefault("overlay", unit.label)

        points = self._side_that_counts(steps, fails)
        if last := self._reaches_limit(points):
            blockers["hindrance"] = last
        if points and self._total is max:
            points = dict([max(points.items(), key=lambda hex_: hex_[1])])
        fails = units | fails
        crossings = [[list(map(self._judged, way)) for way in ways] for ways in crossings]
        if wall := next(filter(None, map(self._blocking_wall, crossings)), None):
            blockers["wall"] = wall.near

        in_order = (*BEFORE_TESTS, *(test.name for test in self._rule_set.tests), *AFTER_TESTS)
        reason = next((step for step in in_order if step in blockers), "clear")
        if self.rules.max_range is not None and self.span > self.rules.max_range:
            reason = "out-of-range"
        lower, higher = self.lower, self.higher
        line = [self._shown(h, step, fails, points, last) for step in steps for h in step if h]
        return Sight(
            reason == "clear",
            reason,
            self.span,
            *(lower.label, higher.label, lower.height, higher.height),
            *self._described(higher.height, self.span),
            blockers.get(reason),
            tuple(line),
            lower_unit_height=lower.unit_height,
            higher_unit_height=higher.unit_height,
            hindrance=sum(points.values()),
            wall=wall if reason == "wall" else None,
            walls=tuple(met for ways in crossings for way in ways for met in way),
            rules=self.rules,
        )

    @property
    def _both(self) -> bool:
        return self.rules.hexside == "both"

    @property
    def _total(self) -> Callable[[int, int], int]:
        return max if self.rules.hindrance_total == "max" else operator.add

    @cached_property
    def _close(self) -> bool:
        return self.span <= self.rules.rule_set.close_range

    @cached_property
    def _rule_set(self) -> RuleSet:
        return self.rules.rule_set

    @cached_property
    def _overall_slope(self) -> int | Fraction:
        return self.table.slope(self.higher.height - self.lower.height, self.span)

    def _in_the_way(self, top: int, run: int) -> str | None:
        """The first step that a top fails. At close range, whatever stands on the line fails."""
        rule_set, rise = self._rule_set, top - self.lower.height
        if self._close:
            return "close-range"
        if rise <= 0:
            return None
        if rule_set.slopes and self.table.slope(rise, run) > self._overall_slope:
            return "slope"
        for test in rule_set.tests:
            if test.holds(rise, self.higher.height - self.lower.height, run, self.span):
                return test.name
        return "overtop" if self.rules.overtop and top > self.higher.height else None

    def _fails(self, passed: Passed, steps: Sequence[Step], number: int) -> str | None:
        """The first step of the rule that what is solid in this hex fails."""
        if self.span <= 1:
            return None
        if self._close and not passed.cover:
            apart = passed.level > max(self.lower.height, self._lowest_after(steps[number + 1 :]))
            why = "close-range" if apart else None
        else:
            why = self._in_the_way(passed.solid_top, passed.run)
        return why or ("overlay" if passed.opaque else None)

    def _blocker(self, step: Step, fails: dict[int, str]) -> tuple[str, str] | None:
        """If a step with a failed hex blocks: why, and which, a pair's taller or its lower."""
        if len(step) == 1 and step[0]:
            return fails[step[0].id], step[0].label
        failed = [(passed, fails[passed.id]) for passed in _hexes(step) if passed.id in fails]
        if self._both and len(failed) < len(_hexes(step)):
            return None
        choose = min if self._both else max
        passed, why = choose(failed, key=lambda hex_: (hex_[0].opaque, hex_[0].solid_top))
        return why, passed.label

    def _side_that_counts(self, steps: Sequence[Step], fails: dict[int, str]) -> dict[str, int]:
        """Each soft hex's points, on the side of the line that counts."""
        if not self.rules.hindrance_limit:
            return {}
        sides: tuple[list[Passed], list[Passed]] = [], []
        for step in steps:
            for side, own in zip(sides, (step[0], step[-1]), strict=True):
                # Beside a hole, or a hex that is solidly in the way, a hex counts on both sides.
                side += [own] if own and own.id not in fails else _hexes(step)
        totals = ({hex_.label: self._points(hex_) for hex_ in side if hex_.soft} for side in sides)
        choose = min if self._both else max
        return choose(totals, key=lambda side: reduce(self._total, side.values(), 0))

    def _points(self, passed: Passed) -> int:
        points = [points for top, points in passed.soft if self._in_the_way(top, passed.run)]
        return reduce(self._total, points, 0)

    def _reaches_limit(self, points: dict[str, int]) -> str | None:
        """The hex that brings the running total to the limit."""
        limit, running = self.rules.hindrance_limit, accumulate(points.values(), self._total)
        reached = zip(points, running, strict=True)
        return next((label for label, total in reached if limit and total >= limit), None)

    def _judged(self, wall: LineWall) -> LineWall:
        return replace(wall, blocks=None if wall.own else self._in_the_way(wall.top, wall.run))

    def _blocking_wall(self, ways: Crossing) -> LineWall | None:
        firsts = [next((wall for wall in way if wall.blocks), None) for way in ways]
        return None if self._both and None in firsts else next(filter(None, firsts), None)

    def _shown(
        self,
        passed: Passed,
        step: Step,
        fails: dict[int, str],
        counts: dict[str, int],
        last: str | None,
    ) -> LineHex:
        """`counts` has the hindrance that counts, and the hex `last` brings that to the limit."""
        label, hex_id, run, level, cover, top, soft, _, _ = passed
        blocks = fails.get(hex_id)
        top = top if blocks in (None, "overlay") else level + cover
        slope, degrees, percent = self._described(top, run)
        blocks = blocks or ("hindrance" if label == last else None)
        other = step[1] if len(step) == 2 and step[0] is passed else step[0]
        beside = other.label if other and other is not passed else None
        points, counted = (self._points(passed), counts.get(label, 0)) if soft else (0, 0)
        # A frozen dataclass sets its fields one by one, which would take a fifth of `explain`.
        shown = object.__new__(LineHex)
        vars(shown).update(
            label=label,
            id=hex_id,
            run=run,
            level=level,
            top=top,
            slope=slope,
            degrees=degrees,
            percent=percent,
            blocks=blocks,
            beside=beside,
            points=points,
            counted=counted > 0,
        )
        return shown

    def _described(self, top: int, run: int) -> tuple[float, float | None, float | None]:
        rise = top - self.lower.height if run else 0  # two units in one hex have no slope
        return self._rule_set.described(self.table, rise, run, self.gradient)

    def _lowest_after(self, later: Sequence[Step]) -> int:
        """A hex no higher than this is part of the higher end's hill."""
        of_pair = min if self._both else max
        levels = (of_pair(hex_.level for hex_ in _hexes(step)) for step in later if any(step))
        return min([self.higher.height, *levels])


def _hexes(step: Step) -> list[Passed]:
    return [passed for passed in step if passed]


def _blocking_units(step: Step) -> list[Passed]:
    all_friendly = all(passed and passed.unit == "friendly" for passed in step)
    return [passed for passed in _hexes(step) if all_friendly or passed.unit == "enemy"]
