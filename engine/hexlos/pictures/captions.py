"""The part of a caption that says what a picture takes as given."""

from collections.abc import Collection

from hexlos.checks import counted
from hexlos.lookup import Queries
from hexlos.lookup.changeable import HEX_SETS
from hexlos.lookup.heights import Heights
from hexlos.pictures.lettering import printable

_MOST_NAMED = 3


def reach_of(los: Queries, asked: int | None = None) -> int | None:
    """The shortest of the limits on range: the rules', an overlay's and the question's."""
    limits = (los.max_range, asked)
    return min((limit for limit in limits if limit is not None), default=None)


def conditions(los: Queries, heights: Heights, asked: int | None = None) -> str:
    """The rules, the range, the unit heights, and whatever lies on the map."""
    reach = reach_of(los, asked)
    units = "From unit height {} to unit height {}.".format(*heights)
    sentences = (
        f"Rules: {los.rules}.",
        "No limit on range." if reach is None else f"Within range {reach}.",
        units if any(heights) else "Both ends on the ground.",
        on_the_map(los),
    )
    return " ".join(sentences).rstrip()


def on_the_map(source: Queries) -> str:
    """Smoke, units and the rest of an overlay or a game."""
    sentences = []

    def places(ids: Collection[int]) -> str:
        if len(ids) > _MOST_NAMED:
            return counted(len(ids), "hex")
        return ", ".join(printable(source.map.label(hex_id)) for hex_id in sorted(ids))

    if smoke := source.placed("smoke"):
        levels, points = zip(*smoke.values(), strict=True)
        amounts = f"{_span(levels, 'level')} high, {_span(points, 'point')}"
        sentences.append(f"Smoke in {places(smoke)}: {amounts}.")
    if obstacles := source.placed("obstacles"):
        heights = _span(obstacles.values(), "level")
        sentences.append(f"Obstacles raised to {heights} in {places(obstacles)}.")
    sets = {name.title(): source.placed(name) for name in HEX_SETS}
    return " ".join([*sentences, *(f"{name}: {places(ids)}." for name, ids in sets.items() if ids)])


def _span(values: Collection[int], thing: str) -> str:
    least, most = min(values), max(values)
    return f"{least:,} to " * (least < most) + counted(most, thing)
