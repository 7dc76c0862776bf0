"""The choices that make up a sight rule."""

from dataclasses import KW_ONLY, dataclass

from hexlos import checks
from hexlos.errors import RulesError
from hexlos.limits import MAX_HEIGHT, MAX_NUMBER
from hexlos.rules.sets import RULE_SETS, RuleSet

HEXSIDES = ("either", "both")
SIGHTLINES = ("centre", "peak")


@dataclass(frozen=True)
class Rules:
    """How sight is decided. A built file stores its rules.

    name       "slope" (the formula), "lob" (the printed chart) or "exact" (no rounding)
    hexside    a line along a hexside is blocked by "either" hex, or only by "both"
    overtop    whether anything above the higher end blocks, whatever the slopes
    max_range  nothing further than this many hexes is seen
    eye        levels added to the height of both ends
    sightline  lines join each hex's "centre", or its highest raster cell, the "peak"

    Raises RulesError for a value that is not one of these.

    >>> print(Rules("lob", eye=1, max_range=40))
    lob, hexside either, overtop, eye 1, max range 40
    """

    name: str = "slope"
    _: KW_ONLY
    hexside: str = "either"
    overtop: bool = True
    max_range: int | None = None
    eye: int = 0
    sightline: str = "centre"

    def __post_init__(self) -> None:
        checks.choice(self.name, "the rule set", RULE_SETS, RulesError)
        checks.choice(self.hexside, "hexside", HEXSIDES, RulesError)
        checks.choice(self.sightline, "sightline", SIGHTLINES, RulesError)
        # Kept as Python's own types, since NumPy's do not go into JSON.
        plain = vars(self)
        plain["overtop"] = checks.switch(self.overtop, "overtop", RulesError)
        plain["eye"] = checks.whole(self.eye, "eye", 0, 2 * MAX_HEIGHT, RulesError)
        if self.max_range is not None:
            plain["max_range"] = checks.whole(
                self.max_range, "max_range", 1, MAX_NUMBER, RulesError
            )

    @property
    def rule_set(self) -> RuleSet:
        return RULE_SETS[self.name]

    def __str__(self) -> str:
        parts = [self.name]
        parts.append("peak to peak" if self.sightline == "peak" else f"hexside {self.hexside}")
        parts.append("overtop" if self.overtop else "no overtop")
        parts += [f"eye {self.eye}"] if self.eye else []
        parts += [f"max range {self.max_range}"] if self.max_range else []
        return ", ".join(parts)
