"""The worked answer for one line."""

from dataclasses import dataclass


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

    def __bool__(self) -> bool:
        return self.clear
