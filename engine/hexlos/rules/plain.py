"""The test of one line, step by step, as a player works it. It is what `explain` shows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from hexlos.rules.options import Rules
from hexlos.rules.sets import CLOSE_RANGE, RuleSet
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
        line: list[LineHex] = []
        blockers: dict[str, str] = {}
        sides: tuple[list[Passed], list[Passed]] = [], []
        far = self.span > CLOSE_RANGE and not self._close
        for number, step in enumerate(steps):
            if len(step) == 1 and far:  # nearly every step, and much the simplest
                if passed := step[0]:
                    if why := self._fails(passed, ()):
                        blockers.setdefault(why, passed.label)
                    for side in sides if passed.soft else ():
                        side.append(passed)
                    line.append(self._shown(passed, None, why))
                continue
            fails = {hex_.id: self._fails(hex_, steps[number + 1 :]) for hex_ in _hexes(step)}
            if counted := self._blocker(step, fails):
                blockers.setdefault(*counted)
            for side, own in zip(sides, (step[0], step[-1]), strict=True):
                # Beside a hole, or a hex that is solidly in the way, a hex counts on both sides.
                side += [own] if own and not fails[own.id] else _hexes(step)
            for passed in _hexes(step):
                if 1 < self.span <= CLOSE_RANGE and _unit_blocks(passed, step):
                    fails[passed.id] = fails[passed.id] or "overlay"
                    blockers.setdefault("overlay", passed.label)
                beside = next((other.label for other in _hexes(step) if other is not passed), None)
                line.append(self._shown(passed, beside, fails[passed.id]))

        totals = ({hex_.label: self._points(hex_) for hex_ in side if hex_.soft} for side in sides)
        points = (min if self._both else max)(totals, key=lambda side: sum(side.values()))
        line = [replace(hex_, counted=True) if points.get(hex_.label) else hex_ for hex_ in line]
        if last := self._reaches_limit(points):
            blockers["hindrance"] = last
            line = [
                replace(hex_, blocks=hex_.blocks or "hindrance") if hex_.label == last else hex_
                for hex_ in line
            ]
        crossings = [[list(map(self._judged, way)) for way in ways] for ways in crossings]
        if wall := next(filter(None, map(self._blocking_wall, crossings)), None):
            blockers["wall"] = wall.near

        in_order = ("close-range", self.rules.rule_set.step, "overtop", "wall", "overlay")
        reason = next((step for step in (*in_order, "hindrance") if step in blockers), "clear")
        if self.rules.max_range is not None and self.span > self.rules.max_range:
            reason = "out-of-range"
        lower, higher = self.lower, self.higher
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
        if rule_set.clearance:
            if rise - rule_set.clearance >= self._overall_slope * run:
                return rule_set.step
        elif self.table.slope(rise, run) > self._overall_slope:
            return rule_set.step
        return "overtop" if self.rules.overtop and top > self.higher.height else None

    def _fails(self, passed: Passed, later: Sequence[Step]) -> str | None:
        """The first step of the rule that what is solid in this hex fails."""
        if self.span <= 1:
            return None
        if self._close and not passed.cover:
            apart = passed.level > max(self.lower.height, self._lowest_after(later))
            why = "close-range" if apart else None
        else:
            why = self._in_the_way(passed.solid_top, passed.run)
        return why or ("overlay" if passed.opaque else None)

    def _blocker(self, step: Step, fails: dict[int, str | None]) -> tuple[str, str] | None:
        """If the step blocks: why, and the hex that counts, a pair's taller or its lower."""
        failed = [(passed, why) for passed in _hexes(step) if (why := fails[passed.id])]
        if not failed or (self._both and len(failed) < len(fails)):
            return None
        choose = min if self._both else max
        passed, why = choose(failed, key=lambda hex_: (hex_[0].opaque, hex_[0].solid_top))
        return why, passed.label

    def _points(self, passed: Passed) -> int:
        return sum(points for top, points in passed.soft if self._in_the_way(top, passed.run))

    def _reaches_limit(self, points: dict[str, int]) -> str | None:
        """The hex that brings the running total to the limit."""
        limit, running = self.rules.hindrance_limit, accumulate(points.values())
        reached = zip(points, running, strict=True)
        return next((label for label, total in reached if limit and total >= limit), None)

    def _judged(self, wall: LineWall) -> LineWall:
        return replace(wall, blocks=None if wall.own else self._in_the_way(wall.top, wall.run))

    def _blocking_wall(self, ways: Crossing) -> LineWall | None:
        firsts = [next((wall for wall in way if wall.blocks), None) for way in ways]
        return None if self._both and None in firsts else next(filter(None, firsts), None)

    def _shown(self, passed: Passed, beside: str | None, blocks: str | None) -> LineHex:
        label, hex_id, run, level, cover, top, soft, _, _ = passed
        top = top if blocks in (None, "overlay") else level + cover
        slope, degrees, percent = self._described(top, run)
        points = self._points(passed) if soft else 0
        return LineHex(
            label, hex_id, run, level, top, slope, degrees, percent, blocks, beside, points
        )

    def _described(self, top: int, run: int) -> tuple[float, float, float]:
        rise = top - self.lower.height if run else 0  # two units in one hex have no slope
        return self.table.describe(self.table.slope(rise, run), self.gradient)

    def _lowest_after(self, later: Sequence[Step]) -> int:
        """A hex no higher than this is part of the higher end's hill."""
        of_pair = min if self._both else max
        levels = (of_pair(hex_.level for hex_ in _hexes(step)) for step in later if any(step))
        return min([self.higher.height, *levels])


def _hexes(step: Step) -> list[Passed]:
    return [passed for passed in step if passed]


def _unit_blocks(passed: Passed, step: Step) -> bool:
    return passed.unit == "enemy" or all(other and other.unit == "friendly" for other in step)
