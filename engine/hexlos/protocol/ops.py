"""What each op answers."""

import base64
import dataclasses
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from hexlos.grid import Ints
from hexlos.lookup import Queries
from hexlos.lookup.heights import Heights, are_stored
from hexlos.protocol import limits
from hexlos.protocol.deadline import Deadline
from hexlos.protocol.fields import HEIGHTS, SECTOR, Fields, with_id_keys
from hexlos.protocol.refusals import bad_request, require_at_most
from hexlos.rules import Sight
from hexlos.terrain.fields import FIELDS, PRESENT, fields_in_use
from hexlos.version import VERSION

PROTOCOL_VERSION = 1

Answer = dict[str, Any]

_DERIVED = ("close_range", "by_slopes", "verdict")


def _sees(request: Fields, deadline: Deadline) -> Answer:
    a, b, heights = request.hex("from"), request.hex("to"), request.heights()
    return {"clear": _view(request, deadline, heights).sees(a, b, heights)}


def _sees_many(request: Fields, deadline: Deadline) -> Answer:
    a, b, heights = _lines(request)
    return {"clear": _view(request, deadline, heights).sees_many(a, b, heights=heights).tolist()}


def _hindrance(request: Fields, deadline: Deadline) -> Answer:
    a, b, heights = _lines(request)
    if request.los.rules.hindrance_limit:
        deadline.load_walk(request.los)
    points = _view(request, deadline, heights).hindrance(a, b, heights).tolist()
    return {"hindrance": points if request.is_list("from") or request.is_list("to") else points[0]}


def _lines(request: Fields) -> tuple[Ints, Ints, Heights]:
    a, b = request.ids("from", limits.PAIRS), request.ids("to", limits.PAIRS)
    if len(a) != len(b) and request.is_list("from") and request.is_list("to"):
        raise bad_request(
            f"from has {len(a):,} hexes and to has {len(b):,}; "
            "give lists of one length, or a list and a single hex"
        )
    count = len(a) if request.is_list("from") else len(b) if request.is_list("to") else None
    return a, b, request.heights(count, count)


def _view(request: Fields, deadline: Deadline, heights: Heights) -> Queries:
    """The map under the request's overlay, ready to answer for these heights."""
    view = request.view()
    if not _is_stored(request, heights):
        deadline.load_walk(request.los)
    return view


def _is_stored(request: Fields, heights: Heights) -> bool:
    return not request.has("overlay") and are_stored(heights, request.los.rules)


def _viewshed(request: Fields, deadline: Deadline) -> Answer:
    observer, heights, sector = request.hex("from"), request.heights(), request.sector()
    view = _view(request, deadline, heights)
    return _seen(request, view.viewshed(observer, heights=heights, **sector))


def _seen_by(request: Fields, deadline: Deadline) -> Answer:
    observers = request.ids("from", limits.OBSERVERS)
    heights, sector = request.heights(len(observers)), request.sector(len(observers))
    view = _view(request, deadline, heights)
    if _is_stored(request, heights) and not sector:
        return _seen(request, view.seen_by(observers, heights=heights))
    return _seen(request, _count_in_time(view, observers, heights, deadline, **sector) > 0)


def _count_in_time(
    view: Queries, observers: Ints, heights: Heights, deadline: Deadline, **sector: Any
) -> NDArray[np.int32]:
    """`count_seen_by`, a viewshed at a time."""
    counts = np.zeros(view.map.grid.size, np.int32)
    for observer, height, *values in np.broadcast(observers, heights[0], *sector.values()):
        deadline.check()
        own = dict(zip(sector, values, strict=True))
        counts += view.viewshed(int(observer), heights=(int(height), heights[1]), **own)
    return counts


def _seen(request: Fields, seen: NDArray[np.bool_]) -> Answer:
    count = int(np.count_nonzero(seen))
    if request.flag("packed"):
        return {"count": count, "bits": _base64(np.packbits(seen, bitorder="little"))}
    ids = _listed(np.flatnonzero(seen))
    if request.has("from_id"):
        return {"count": count, "ids": ids}
    return {"count": count, "hexes": list(map(request.los.map.labels.label, ids))}


def _explain(request: Fields, _: Deadline) -> Answer:
    a, b = request.hex("from"), request.hex("to")
    return sight_answer(request.view().explain(a, b, request.heights()))


def sight_answer(sight: Sight) -> Answer:
    """A sight as JSON values. dataclasses.asdict is slow here, since it copies every number."""
    answer = {name: value for name, value in vars(sight).items() if name != "rules"}
    line = [vars(passed) | {"fault": passed.fault} for passed in sight.line]
    answer |= {"wall": sight.wall and vars(sight.wall), "walls": list(map(vars, sight.walls))}
    return answer | {"line": line, **{name: getattr(sight, name) for name in _DERIVED}}


def _exposure(request: Fields, deadline: Deadline) -> Answer:
    heights, present = request.heights(), request.los.map.present
    view = _view(request, deadline, heights)
    if _is_stored(request, heights):
        counts = view.exposure(heights=heights)
    else:
        counts = _count_in_time(view, np.flatnonzero(present), heights, deadline) - present
    return {"exposure": _by_id(request, counts, np.int32)}


def _hex(request: Fields, _: Deadline) -> Answer:
    hexmap = request.los.map
    hex_id = hexmap.id(request.hex("hex"))
    col, row = hexmap.grid.numbers(hex_id)
    values = {f: getattr(hexmap, f.name).item(hex_id) for f in FIELDS if f is not PRESENT}
    beside = hexmap.neighbours(hex_id) if hexmap.walls else ()
    walls = {hexmap.label(i): h for i in beside if (h := hexmap.walls.between(hex_id, int(i)))}
    return {
        "label": hexmap.label(hex_id),
        "id": hex_id,
        "col": int(col),
        "row": int(row),
        **{f.name: value for f, value in values.items() if value or not f.rare},
        "terrain": hexmap.terrain.name(hex_id) if hexmap.terrain else "",
        **({"walls": walls} if walls else {}),
    }


def _map(request: Fields, _: Deadline) -> Answer:
    hexmap = request.los.map
    grid, terrain, walls, fields = hexmap.grid, hexmap.terrain, hexmap.walls, fields_in_use(hexmap)
    zones = {name: _by_id(request, ids, np.int32) for name, ids in hexmap.zones.items()}
    return {
        "columns": int(grid.cols),
        "rows": int(grid.rows),
        "layout": grid.layout,
        "first_col": int(grid.first_col),
        "first_row": int(grid.first_row),
        "rows_from": grid.rows_from,
        "hex_size": hexmap.hex_size,
        "level_height": hexmap.level_height,
        **{f.name: _by_id(request, getattr(hexmap, f.name), f.stored_type) for f in fields},
        **({"walls": _by_id(request, walls.table.ravel(), np.int32)} if walls else {}),
        "terrain": _by_id(request, terrain.codes, np.uint16) if terrain else None,
        "terrain_kinds": terrain.kinds if terrain else None,
        "labels": hexmap.labels.typed,
        **({"zones": zones} if zones else {}),
    }


def _info(request: Fields, _: Deadline) -> Answer:
    los = request.los
    return {
        "protocol": PROTOCOL_VERSION,
        "version": VERSION,
        "file": los.path.name if los.path else None,
        "fingerprint": los.fingerprint,
        "hexes": los.map.hex_count,
        "columns": int(los.map.grid.cols),
        "rows": int(los.map.grid.rows),
        "rules": dataclasses.asdict(los.rules),
        "ops": list(OPS),
        "limits": {name.lower(): most for name, most in vars(limits).items() if name.isupper()},
    }


def _by_id(request: Fields, values: NDArray[Any], dtype: DTypeLike) -> list[int] | str:
    values = values.astype(np.dtype(dtype).newbyteorder("<"), copy=False)
    return _base64(values) if request.flag("packed") else _listed(values)


def _listed(values: NDArray[Any]) -> list[int]:
    require_at_most(len(values), limits.LIST_ITEMS, "items to list (ask for them packed)")
    return list(values.tolist())


def _base64(values: NDArray[Any]) -> str:
    return base64.b64encode(values.tobytes()).decode()


class Op(NamedTuple):
    work: Callable[[Fields, Deadline], Answer]
    fields: tuple[str, ...]


_LINE = (*with_id_keys("from", "to"), *HEIGHTS, "overlay")
_OBSERVERS = (*with_id_keys("from"), *HEIGHTS, *SECTOR, "overlay", "packed")

OPS = {
    "sees": Op(_sees, _LINE),
    "sees_many": Op(_sees_many, _LINE),
    "hindrance": Op(_hindrance, _LINE),
    "viewshed": Op(_viewshed, _OBSERVERS),
    "seen_by": Op(_seen_by, _OBSERVERS),
    "explain": Op(_explain, _LINE),
    "exposure": Op(_exposure, (*HEIGHTS, "packed")),
    "hex": Op(_hex, with_id_keys("hex")),
    "map": Op(_map, ("packed",)),
    "info": Op(_info, ()),
}
