"""What an overlay adds to a map."""

from dataclasses import dataclass, field

from hexlos.checks import whole, wrong
from hexlos.errors import QueryError
from hexlos.limits import MAX_ABOVE_GROUND, MAX_POINTS
from hexlos.rules import Rules

HEX_SETS = ("opaque", "enemy", "friendly")
"""The additions that a hex simply has, or has not."""


@dataclass(frozen=True)
class Additions:
    """Hexes are checked ids."""

    obstacles: dict[int, int] = field(default_factory=dict)
    opaque: frozenset[int] = frozenset()
    max_range: int | None = None
    enemy: frozenset[int] = frozenset()
    friendly: frozenset[int] = frozenset()
    smoke: dict[int, tuple[int, int]] = field(default_factory=dict)
    """Levels and points."""


def checked_smoke(
    smoke: object, rules: Rules, where: str, most_levels: int = MAX_ABOVE_GROUND
) -> tuple[int, int]:
    if not (isinstance(smoke, tuple | list) and len(smoke) == 2):
        raise wrong(f"the smoke{where}", smoke, "give (levels, points), as in (2, 1)", QueryError)
    levels = whole(smoke[0], f"the height of the smoke{where}", 0, most_levels, QueryError)
    points = whole(smoke[1], f"the hindrance of the smoke{where}", 0, MAX_POINTS, QueryError)
    if points and not rules.hindrance_limit:
        raise QueryError(
            "smoke adds points, so it needs a map built with a `hindrance_limit`. "
            "Without one, raise the hex's obstacle, or make it opaque"
        )
    return levels, points
