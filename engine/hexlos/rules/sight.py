"""The worked answer for one line, and its verdict in words."""

from dataclasses import dataclass, field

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
    slope: float
    """The obstacle slope: a whole table value, or rise / run under `exact`."""
    degrees: float
    percent: float
    blocks: str | None
    """The step that this hex fails, as in `Sight.reason`. One hex of a pair may not be enough."""
    beside: str | None
    """The other hex, where the line runs along a hexside."""

    @property
    def fault(self) -> str:
        """`blocks` in a few words, for a table; "" if the hex fails no step."""
        return _WORDS[self.blocks][0] if self.blocks else ""


@dataclass(frozen=True)
class Sight:
    """Why two hexes do or do not see each other. True when the line is clear."""

    clear: bool
    reason: str
    """clear, slope, overtop, close-range, out-of-range or overlay."""
    range: int
    lower: str
    higher: str
    lower_height: int
    higher_height: int
    overall_slope: float
    overall_degrees: float
    overall_percent: float
    blocker: str | None
    line: tuple[LineHex, ...]
    """In order from the lower end."""
    rules: Rules = field(default=Rules(), kw_only=True, repr=False, compare=False)
    """The rules that were worked, with an overlay's `max_range` if that is shorter."""

    def __bool__(self) -> bool:
        return self.clear

    @property
    def close_range(self) -> bool:
        """Whether the close-range rule took the place of slopes."""
        return self.range <= self.rules.rule_set.close_range

    @property
    def verdict(self) -> str:
        """One sentence, which starts with "Clear" or "Blocked" and says why."""
        if self.reason == "out-of-range":
            return f"Blocked: range {self.range} is beyond the maximum, {self.rules.max_range}."
        if not self.clear:
            blocker = next(passed for passed in self.line if passed.label == self.blocker)
            why = _WORDS[self.reason][1].format(sight=self, hex=blocker)
            if self.reason == "close-range" and blocker.top == blocker.level:
                why = "it is above the lower end, and not part of the higher end's hill"
            return f"Blocked by {blocker.label}: {why}."
        if self.range <= 1:
            return "Clear: a hex always sees itself and its neighbours."
        if any(passed.blocks for passed in self.line):
            return "Clear: a hexside blocks only where both of its hexes do, and none does."
        if self.close_range:
            return "Clear: no obstacle, crest or separate rise lies between."
        overtop = ", and no top is above the higher end" if self.rules.overtop else ""
        return f"Clear: no obstacle slope is greater than {self.overall_slope:.4g}{overtop}."


_WORDS = {
    "slope": (
        "too steep",
        "its slope, {hex.slope:.4g}, is greater than the overall slope, {sight.overall_slope:.4g}",
    ),
    "overtop": (
        "above both ends",
        "the slopes pass, but its top, {hex.top}, is above the higher end, {sight.higher_height}",
    ),
    "close-range": ("in the way", "at close range any obstacle or crest blocks"),
    "overlay": ("smoke or a unit", "the overlay hides the line there"),
}
"""For each reason that a hex can block: `LineHex.fault`, and the end of `Sight.verdict`."""
