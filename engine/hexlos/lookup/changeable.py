"""What a game can change."""

from hexlos.checks import whole, wrong
from hexlos.errors import QueryError
from hexlos.limits import MAX_ABOVE_GROUND, MAX_POINTS
from hexlos.rules import Rules
from hexlos.terrain.fields import CREST, HINDRANCE, LEVEL, OBSTACLE

LIVE_FIELDS = (LEVEL, OBSTACLE, CREST, HINDRANCE)
"""Those that the compiled walk holds, and so a game can change. Any other stays as it was built."""
HEX_SETS = ("opaque", "enemy", "friendly")
"""What a hex simply has in a game, or has not."""
PLACED = ("smoke_levels", "smoke_points", *HEX_SETS)
"""What lies on the map, and is no part of it."""


def checked_smoke(
    smoke: object, rules: Rules, where: str, most_levels: int = MAX_ABOVE_GROUND
) -> tuple[int, int]:
    if not (isinstance(smoke, tuple | list) and len(smoke) == 2):
        raise wrong(f"the smoke{where}", smoke, "give (levels, points), as in (2, 1)", QueryError)
    levels = whole(smoke[0], f"the height of the smoke{where}", 0, most_levels, QueryError)
    points = whole(smoke[1], f"the hindrance of the smoke{where}", 0, MAX_POINTS, QueryError)
    if points and not rules.hindrance_limit:
        raise QueryError(
            "smoke adds points, so it needs rules with a `hindrance_limit`. "
            "Without one, raise the hex's obstacle, or make it opaque"
        )
    return levels, points
