"""The worked answer for one line, and its verdict in words."""

from dataclasses import KW_ONLY, dataclass, field

from hexlos.checks import counted, listed
from hexlos.rules.options import Rules


@dataclass(frozen=True)
class LineHex:
    """A hex on the line, as seen from the lower end. Heights are in levels."""

    label: str
    id: int
    run: int
    level: int
    """The hex's level; on a peak-to-peak line, that of its highest cell under the line."""
    top: int
    """With the obstacle, unless that is soft and the ground under it is itself in the way."""
    slope: float
    """The obstacle slope: a whole table value, or rise / run under a rule with no table."""
    degrees: float | None
    percent: float | None
    """Both are None under a game's own slope table, whose unit is not known."""
    blocks: str | None
    """The step that this hex fails, as in `Sight.reason`. One hex of a pair may not be enough."""
    beside: str | None
    """The other hex, where the line runs along a hexside."""
    points: int = 0
    """The hindrance of its soft obstacle and its smoke, where they are in the way."""
    counted: bool = False
    """Whether it has points in the line's total. Along hexsides, one side's are left out."""

    @property
    def fault(self) -> str:
        """`blocks` in a few words, for a table; "" if the hex fails no step."""
        if self.blocks in _WORDS:
            return _WORDS[self.blocks][0]
        return f"in the way by {self.blocks}" if self.blocks else ""


@dataclass(frozen=True)
class LineWall:
    """A wall that the line crosses, runs along, or meets in going round a hexside."""

    near: str
    far: str
    """The labels of its two hexes, in order from the lower end."""
    run: int
    height: int
    top: int
    own: bool
    """Whether it is on a side of an end hex, and so never blocks."""
    blocks: str | None = None
    """The step that its top fails. One way round a hexside may not be enough."""


@dataclass(frozen=True)
class Sight:
    """Why two hexes do or do not see each other. True when the line is clear."""

    clear: bool
    reason: str
    """clear, slope, overtop, close-range, wall, hindrance, out-of-range, overlay, or the name of
    one of the rule's tests."""
    range: int
    lower: str
    higher: str
    lower_height: int
    higher_height: int
    overall_slope: float
    overall_degrees: float | None
    overall_percent: float | None
    blocker: str | None
    """A hex of `line`: a wall's nearer one, or that whose points reach the limit."""
    line: tuple[LineHex, ...]
    """In order from the lower end."""
    _: KW_ONLY
    lower_unit_height: int = 0
    higher_unit_height: int = 0
    """The unit heights, which are part of `lower_height` and `higher_height`."""
    hindrance: int = 0
    """The line's total of points, even where it is blocked."""
    wall: LineWall | None = None
    """The wall that blocks, where that is the reason."""
    walls: tuple[LineWall, ...] = ()
    """Every wall met, in order from the lower end."""
    holes: tuple[str, ...] = ()
    """The labels of the holes that the line crosses. They never block."""
    rules: Rules = field(default=Rules(), repr=False, compare=False)
    """The rules that were worked, with an overlay's `max_range` if that is shorter."""

    def __bool__(self) -> bool:
        return self.clear

    @property
    def close_range(self) -> bool:
        """Whether the close-range rule took the place of slopes."""
        return self.range <= self.rules.rule_set.close_range

    @property
    def by_slopes(self) -> bool:
        """Whether slopes play a part: not at close range, nor under a rule of tests alone."""
        return self.rules.rule_set.slopes is not None and not self.close_range

    @property
    def verdict(self) -> str:
        """One sentence, which starts with "Clear" or "Blocked" and says why.

        If a clear line crosses holes, a second sentence says so.
        """
        if not (self.clear and self.holes):
            return self._judgement
        count = counted(len(self.holes), "hole")
        crossed = f"It crosses {count} in the map, where nothing blocks: {listed(self.holes)}."
        return f"{self._judgement} {crossed}"

    @property
    def _judgement(self) -> str:
        if self.reason == "out-of-range":
            return f"Blocked: range {self.range} is beyond the maximum, {self.rules.max_range}."
        if self.clear and self.hindrance:
            under = (
                f"the hindrance, {self._sum}, is under the limit of {self.rules.hindrance_limit}"
            )
            return f"Clear: nothing solid blocks, and {under}."
        if self.clear:
            return f"Clear: {self._why_clear}."
        if wall := self.wall:
            why = self._why(str(wall.blocks), wall, _WALL_WORDS.get(wall.blocks))
            return f"Blocked by the wall between {wall.near} and {wall.far}: {why}."
        blocker = next(passed for passed in self.line if passed.label == self.blocker)
        why = self._why(self.reason, blocker)
        if self.reason == "close-range" and blocker.top == blocker.level:
            why = "it is above the lower end, and not part of the higher end's hill"
        if self.reason == "overtop" and self.by_slopes:
            why = f"the slopes pass, but {why}"
        return f"Blocked by {blocker.label}: {why}."

    def _why(self, reason: str, thing: LineHex | LineWall, words: str | None = None) -> str:
        for test in self.rules.rule_set.tests:
            if test.name == reason:
                rise, climb = (top - self.lower_height for top in (thing.top, self.higher_height))
                numbers = ", ".join(test.numbers(rise, climb, thing.run, self.range))
                why = f"its top, {thing.top}, is in the way by the test {reason}: {test.text}"
                return f"{why}, with {numbers}" if numbers else why
        slope, overall = slope_text(getattr(thing, "slope", 0)), slope_text(self.overall_slope)
        words = words or _WORDS[reason][1]
        return words.format(sight=self, hex=thing, slope=slope, overall=overall)

    @property
    def _sum(self) -> str:
        parts = (f"{passed.points} in {passed.label}" for passed in self.line if passed.counted)
        return f"{self.hindrance} ({' + '.join(parts)})"

    @property
    def _why_clear(self) -> str:
        if self.range <= 1:
            return "a hex always sees itself and its neighbours"
        if any(passed.blocks for passed in self.line):
            return "a hexside blocks only where both of its hexes do, and none does"
        if any(wall.blocks for wall in self.walls):
            return "walls block along a hexside only where they bar both ways round, and none do"
        if any(passed.points for passed in self.line):
            return "along hexsides the lesser side's hindrance counts, and that side has none"
        if self.close_range:
            return "no obstacle, crest or separate rise lies between"
        passed = [
            f"no obstacle slope is greater than {slope_text(self.overall_slope)}"
        ] * self.by_slopes
        if tests := " or ".join(test.name for test in self.rules.rule_set.tests):
            passed.append(f"no top is in the way by the test {tests}")
        return ", and ".join(passed + ["no top is above the higher end"] * self.rules.overtop)


def slope_text(slope: float) -> str:
    return f"{slope:.4g}" if slope % 1 else str(int(slope))


_WORDS = {
    "slope": (
        "too steep",
        "its slope, {slope}, is greater than the overall slope, {overall}",
    ),
    "overtop": (
        "above both ends",
        "its top, {hex.top}, is above the higher end, {sight.higher_height}",
    ),
    "close-range": ("in the way", "at close range any obstacle or crest blocks"),
    "hindrance": (
        "reaches the limit",
        "the hindrance, {sight._sum}, reaches the limit of {sight.rules.hindrance_limit}",
    ),
    "overlay": ("smoke or a unit", "something put there, such as smoke or a unit, hides the line"),
}
"""For each reason but a test: `LineHex.fault`, and the end of `Sight.verdict`."""

_WALL_WORDS: dict[str | None, str] = {
    "slope": "its top, {hex.top}, at run {hex.run}, is steeper than the overall slope, {overall}",
    "close-range": "at close range any wall blocks",
}
"""Where a wall's verdict differs from a hex's."""
