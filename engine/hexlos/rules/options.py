"""The choices that make up a sight rule."""

from dataclasses import KW_ONLY, dataclass
from numbers import Integral

from hexlos.errors import RulesError
from hexlos.limits import MAX_HEIGHT, MAX_NUMBER

RULE_SETS = ("slope", "lob", "exact")
HEXSIDES = ("either", "both")
SIGHTLINES = ("centre", "peak")

CLOSE_RANGE = 4
"""Up to this range `lob` uses its close-range rule, and units block."""


@dataclass(frozen=True)
class Rules:
    """How sight is decided. A built file stores its rules.

    name       "slope" (the formula), "lob" (the printed chart) or "exact" (no rounding)
    hexside    a line along a hexside is blocked by "either" hex, or only by "both"
    overtop    whether anything above the higher end blocks, whatever the slopes
    max_range  nothing further than this many hexes is seen
    eye        levels added to the height of both ends
    sightline  lines join each hex's "centre", or its highest raster cell, the "peak"
    """

    name: str = "slope"
    _: KW_ONLY
    hexside: str = "either"
    overtop: bool = True
    max_range: int | None = None
    eye: int = 0
    sightline: str = "centre"

    def __post_init__(self) -> None:
        self._require_choice("name", RULE_SETS)
        self._require_choice("hexside", HEXSIDES)
        self._require_choice("sightline", SIGHTLINES)
        if not isinstance(self.overtop, bool):
            raise RulesError(f"overtop is {self.overtop!r}; it must be true or false")
        self._require_whole("eye", 0, 2 * MAX_HEIGHT)
        if self.max_range is not None:
            self._require_whole("max_range", 1, MAX_NUMBER)

    def __str__(self) -> str:
        parts = [self.name]
        parts.append("peak to peak" if self.sightline == "peak" else f"hexside {self.hexside}")
        parts.append("overtop" if self.overtop else "no overtop")
        parts += [f"eye {self.eye}"] if self.eye else []
        parts += [f"max range {self.max_range}"] if self.max_range else []
        return ", ".join(parts)

    def _require_choice(self, field: str, choices: tuple[str, ...]) -> None:
        value = getattr(self, field)
        if not isinstance(value, str) or value not in choices:
            what = "the rule set" if field == "name" else field
            raise RulesError(f"{what} is {value!r}; use one of {', '.join(choices)}")

    def _require_whole(self, field: str, least: int, most: int) -> None:
        value = getattr(self, field)
        whole = isinstance(value, Integral) and not isinstance(value, bool)
        if not whole or not least <= int(value) <= most:
            raise RulesError(
                f"{field} is {value!r}; it must be a whole number from {least} to {most:,}"
            )
        object.__setattr__(self, field, int(value))  # NumPy integers do not go into JSON
