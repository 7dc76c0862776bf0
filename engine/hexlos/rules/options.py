"""The choices that make up a sight rule."""

import re
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np

from hexlos import checks
from hexlos.errors import RulesError
from hexlos.limits import MAX_ABOVE_GROUND, MAX_NUMBER, MAX_STORED_HEIGHTS
from hexlos.rules.sets import RULE_SETS, RuleSet

HEXSIDES = ("either", "both")
SIGHTLINES = ("centre", "peak")


def _rule(default: object, help: str, **flag: Any) -> Any:
    """A field of Rules, with what its command-line flag needs. Files set it by its name."""
    return field(default=default, metadata={"help": help, **flag})


@dataclass(frozen=True)
class Rules:
    """How sight is decided. A built file stores its rules.

    name             "slope" (the formula), "lob" (the printed chart), "exact" (no rounding),
                     "battletech" or "battletech-diagram"
    hexside          a line along a hexside is blocked by "either" hex, or only by "both"
    overtop          whether anything above the higher end blocks, whatever the slopes
    max_range        nothing further than this many hexes is seen
    eye              levels added to the height of both ends
    sightline        lines join each hex's "centre", or its highest raster cell, the "peak"
    heights          the unit heights whose pairs are stored: at most 8, and 0 is always one
    hindrance_limit  the points along a line that block it; by default the rule set's own, if any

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
    heights: tuple[int, ...] = _rule(
        (0,), "The unit heights to store; others are worked out when asked.", metavar="0,1,10"
    )
    hindrance_limit: int | None = _rule(
        None, "Hindrance adds up along a line, and this much blocks.", type=int, metavar="POINTS"
    )

    def __post_init__(self) -> None:
        checks.choice(self.name, "the rule set", RULE_SETS, RulesError)
        checks.choice(self.hexside, "hexside", HEXSIDES, RulesError)
        checks.choice(self.sightline, "sightline", SIGHTLINES, RulesError)
        # Kept as Python's own types, since NumPy's do not go into JSON.
        plain = vars(self)
        plain["overtop"] = checks.switch(self.overtop, "overtop", RulesError)
        plain["eye"] = checks.whole(self.eye, "eye", 0, MAX_ABOVE_GROUND, RulesError)
        plain["overtop"] |= self.rule_set.always_overtop
        plain["heights"] = _stored_heights(self.heights)
        if self.hindrance_limit is None:
            plain["hindrance_limit"] = self.rule_set.hindrance_limit
        for name in ("max_range", "hindrance_limit"):
            if plain[name] is not None:
                plain[name] = checks.whole(plain[name], name, 1, MAX_NUMBER, RulesError)

    @property
    def rule_set(self) -> RuleSet:
        return RULE_SETS[self.name]

    def __str__(self) -> str:
        parts = [self.name]
        parts.append("peak to peak" if self.sightline == "peak" else f"hexside {self.hexside}")
        parts.append("overtop" if self.overtop else "no overtop")
        parts += [f"eye {self.eye}"] if self.eye else []
        parts += [f"max range {self.max_range}"] if self.max_range else []
        parts += [f"heights {' '.join(map(str, self.heights))}"] if self.heights[1:] else []
        parts += [f"hindrance limit {self.hindrance_limit}"] if self.hindrance_limit else []
        return ", ".join(parts)


def _stored_heights(given: object) -> tuple[int, ...]:
    """In rising order, from numbers, or from text such as "0,1,10"."""
    if isinstance(given, np.ndarray):
        given = given.tolist()  # one with no axes claims to be iterable, and is not
    items: Iterable[object] = given if isinstance(given, Iterable) else [given]
    if isinstance(given, str):
        words = re.findall(r"[^\s,;\[\]()]+", given)
        items = [int(word) if re.fullmatch(r"[-+]?[0-9]{1,9}", word) else word for word in words]
    heights = {
        0,
        *(checks.whole(h, "a unit height", 0, MAX_ABOVE_GROUND, RulesError) for h in items),
    }
    if len(heights) > MAX_STORED_HEIGHTS:
        raise RulesError(
            f"`heights` lists {len(heights):,} unit heights, with 0; the limit is "
            f"{MAX_STORED_HEIGHTS}. Leave the rarest out: they are worked out when asked for"
        )
    return tuple(sorted(heights))
