"""For a question about every pair, a build in memory is far quicker than a walk of each line.

This is the one place where a lookup calls on the builder, which lies above it.
"""

from dataclasses import replace

from hexlos.errors import BuildError
from hexlos.limits import MAX_HEIGHT
from hexlos.lookup.answering import Answering
from hexlos.lookup.built import Built
from hexlos.lookup.heights import Heights


def rebuilt(
    engine: Answering, heights: Heights, max_range: int | None = None, fewest_hexes: int = 500
) -> tuple[Answering, Heights]:
    """The same map with a matrix for two single heights, and what those are called there.

    They come back as they are if there is one already, or if a build would not help or not fit.
    Nothing beyond `max_range` is built. A map of under `fewest_hexes` is walked in less time than
    it takes to load the builder.
    """
    built, changes, contents = engine.built, engine.changes, engine.built.contents
    is_current = built.holds(heights) and not (changes and changes.alters_map)
    if is_current or contents.hexmap.hex_count < fewest_hexes:
        return engine, heights
    hexmap, rules = changes.hexmap() if changes else contents.hexmap, contents.rules
    if int(hexmap.ground[hexmap.present].max()) + rules.eye + max(heights) > MAX_HEIGHT:
        return engine, heights

    from hexlos.precompute.pipeline import Run
    from hexlos.precompute.plan import Plan, thread_count

    lower = min(heights)  # which goes into the eye, so that at most two heights are built
    above = heights[0] - lower, heights[1] - lower
    limits = rules.max_range, changes.reach if changes else None, max_range
    reach = min((max(limit, 1) for limit in limits if limit is not None), default=None)
    rules = replace(rules, eye=rules.eye + lower, heights=above, max_range=reach)
    contents = replace(contents, hexmap=hexmap, rules=rules)
    try:
        again = Built(contents, Run(Plan(contents), thread_count(None)).in_memory())
    except BuildError:
        return engine, heights
    if changes is None or not len(placed := changes.differences(placed_only=True)):
        return Answering(again), above
    on_top = again.live_map.copy(logged=False)
    on_top.change(placed)
    return Answering(again, on_top), above
