"""The ops that ask about many hexes at once: what is seen, what is hidden, and from where."""

from collections import defaultdict
from typing import Any

import numpy as np

from hexlos.grid import Ints
from hexlos.limits import MAX_NUMBER
from hexlos.lookup import Watch
from hexlos.lookup.heights import Heights, pick
from hexlos.protocol import answers, limits
from hexlos.protocol.answers import Answer
from hexlos.protocol.deadline import Deadline
from hexlos.protocol.fields import Fields, number, whole, with_id_keys

_COMMANDING_HEXES = 10
_UNITS_AT_ONCE = 4
_MOST_HEXES_REBUILT = 1 << 15


def viewshed(request: Fields, deadline: Deadline) -> Answer:
    observer, heights, sector = request.hex("from"), request.heights(), request.sector()
    if _asks_for_an_area(request):
        return _watched(request, deadline, request.los.map.ids([request.los.map.id(observer)]))
    view = request.ready_view(deadline, heights)
    return answers.hexes(request, view.viewshed(observer, heights=heights, **sector))


def seen_by(request: Fields, deadline: Deadline) -> Answer:
    observers = _observers(request)
    heights, sector = request.heights(len(observers)), request.sector(len(observers))
    if _asks_for_an_area(request):
        return _watched(request, deadline, observers)
    view, seen = request.ready_view(deadline, heights), np.zeros_like(request.los.map.present)
    at_once = request.is_stored(heights) and not sector and len(observers) <= limits.OBSERVERS
    for some in [slice(None)] if at_once else deadline.steps(len(observers)):
        seen |= view.seen_by(observers[some], axis=0, **_share(some, heights, sector))
    return answers.hexes(request, seen)


def count_seen_by(request: Fields, deadline: Deadline) -> Answer:
    observers = _observers(request)
    heights, sector = request.heights(len(observers)), request.sector(len(observers))
    weights = request.get("weights", number("a number", -MAX_NUMBER, MAX_NUMBER), len(observers))
    view = request.ready_view(deadline, heights)
    counts: Any = np.zeros(request.los.map.grid.size, np.int32 if weights is None else np.float64)
    # The slices are of one size, so that a total of floats does not depend on the clock.
    for start in range(0, len(observers), _UNITS_AT_ONCE):
        deadline.check()
        some = slice(start, start + _UNITS_AT_ONCE)
        own = _share(some, heights, sector | {"weights": weights})
        counts += view.count_seen_by(observers[some], axis=0, **own)
    return {"counts": answers.numbers(request, counts, counts.dtype)}


def exposure(request: Fields, deadline: Deadline) -> Answer:
    view = request.ready_view(deadline, heights := request.heights())
    if request.is_stored(heights):
        counts = view.exposure(heights=heights)
    elif request.play and request.los.map.hex_count <= _MOST_HEXES_REBUILT:
        with deadline.stopped():  # the pipe has one client, and so can afford a build
            counts = view.exposure(heights=heights)
    else:
        watch = Watch(view, heights=heights, steps=deadline.steps)
        counts = watch.counts - request.los.map.present
    return {"exposure": answers.numbers(request, counts, np.int32)}


def commanding(request: Fields, deadline: Deadline) -> Answer:
    most = request.get("most", whole(1, limits.OBSERVERS), default=_COMMANDING_HEXES)
    apart = request.get("apart", whole(1, MAX_NUMBER), default=1)
    heights, sector, hidden = request.heights(), request.sector(), request.flag("hidden")
    among, within = _area(request, "from"), _area(request, "within")
    view = request.ready_view(deadline, heights)
    asked: dict[str, Any] = {"heights": heights, "hidden": hidden, "within": within, **sector}
    best = Watch(view, among, steps=deadline.steps, **asked).commanding(most, apart=apart)
    return {
        "hexes": [request.los.map.label(hex_id) for hex_id, _ in best],
        "ids": [hex_id for hex_id, _ in best],
        "counts": [count for _, count in best],
    }


def _observers(request: Fields) -> Ints:
    ids = request.ids("from", limits.LIST_ITEMS, most_listed=limits.OBSERVERS)
    return request.los.map.members(ids) if request.has("from_id") else ids


def _share(some: slice, heights: Heights, others: dict[str, Any]) -> dict[str, Any]:
    """The keywords for some of the observers. Each value is an array, or one for all."""
    own = {key: pick(value, some) for key, value in others.items()}
    return own | {"heights": (pick(heights[0], some), heights[1])}


def _asks_for_an_area(request: Fields) -> bool:
    return request.flag("hidden") or request.has(*with_id_keys("within"))


def _area(request: Fields, name: str) -> Ints | None:
    if not request.has(*with_id_keys(name)):
        return None
    # Each once, so that a list of small ids is never taken for a mask.
    return np.unique(request.ids(name, limits.LIST_ITEMS))


def _watched(request: Fields, deadline: Deadline, observers: Ints) -> Answer:
    """A Watch has one height, range and facing, so observers who differ get one each."""
    heights, sector = request.heights(len(observers)), request.sector(len(observers))
    alike, each = defaultdict(list), np.broadcast(heights[0], *sector.values())
    for units, values in zip(np.split(observers, each.size or 1), each, strict=False):
        alike[tuple(value.item() for value in values)].append(units)
    view, within = request.ready_view(deadline, heights), _area(request, "within")
    # With no observer, there is an area only if no range or arc cuts it down.
    nobody = Watch(view, [], within=within, max_range=0 if sector else None)
    seen, area = nobody.mask.copy(), nobody.area.copy()
    for (height, *limited), parts in alike.items():
        asked: dict[str, Any] = dict(zip(sector, limited, strict=True))
        asked["heights"] = height, heights[1]
        ids = np.unique(np.hstack(parts))
        watch = Watch(view, ids, within=within, steps=deadline.steps, **asked)
        seen |= watch.mask
        area |= watch.area
    found = area & ~seen if request.flag("hidden") else seen
    packed = {"area_bits": answers.bits(area)} if request.flag("packed") else {}
    return {"area": int(np.count_nonzero(area)), **packed, **answers.hexes(request, found)}
