"""The choices that make up a sight rule."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from hexlos import checks
from hexlos.errors import RulesError
from hexlos.limits import MAX_HEIGHT, MAX_NUMBER
from hexlos.rules.sets import RULE_SETS, RuleSet

HEXSIDES = ("either", "both")
SIGHTLINES = ("centre", "peak")


def _rule(default: object, help: str, **flag: Any) -> Any:
    """A field of Rules, with what its command-line flag needs. Files set it by its name."""
    return field(default=default, metadata={"help": help, **flag})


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

    name: str = _rule("slope", "The rule set.", choices=RULE_SETS)
    _: KW_ONLY
    hexside: str = _rule(
        "either", "Which hexes of a pair must block a line along their side.", choices=HEXSIDES
    )
    overtop: bool = _rule(True, "Whether anything above both ends blocks.")
    max_range: int | None = _rule(None, "Nothing further is seen.", type=int, metavar="HEXES")
    eye: int = _rule(0, "Added to both ends.", type=int, metavar="LEVELS")
    sightline: str = _rule(
        "centre", "Join hex centres, or the hexes' highest raster cells.", choices=SIGHTLINES
    )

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
