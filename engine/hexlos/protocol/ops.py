"""Every op, and what those about lines and the map answer."""

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np

from hexlos.grid import Ints
from hexlos.lookup import Queries
from hexlos.lookup.heights import Heights, pick
from hexlos.protocol import areas, limits
from hexlos.protocol.answers import Answer, Op, numbers
from hexlos.protocol.deadline import Deadline
from hexlos.protocol.fields import HEIGHTS, SECTOR, Fields, with_id_keys
from hexlos.protocol.play import CHANGES
from hexlos.protocol.refusals import bad_request
from hexlos.rules import Sight
from hexlos.terrain.fields import VALUE_FIELDS, fields_in_use
from hexlos.terrain.names import name_at
from hexlos.version import VERSION

PROTOCOL_VERSION = 1

_FIRST_LINES = 256
_DERIVED = ("close_range", "by_slopes", "verdict")


def _sees(request: Fields, deadline: Deadline) -> Answer:
    a, b, heights = request.hex("from"), request.hex("to"), request.heights()
    return {"clear": request.ready_view(deadline, heights).sees(a, b, heights)}


def _sees_many(request: Fields, deadline: Deadline) -> Answer:
    return {"clear": _for_each_line(request, deadline, Queries.sees_many)}


def _hindrance(request: Fields, deadline: Deadline) -> Answer:
    walks = bool(request.los.rules.hindrance_limit)
    points = _for_each_line(request, deadline, Queries.hindrance, walks)
    return {"hindrance": points if request.is_list("from") or request.is_list("to") else points[0]}


def _for_each_line(
    request: Fields, deadline: Deadline, query: Callable[..., Any], walks: bool = False
) -> list[Any]:
    a, b, heights = _lines(request)
    view, found = request.ready_view(deadline, heights), []
    if walks:
        request.load_walk(deadline)
    elif request.is_stored(heights):
        return list(query(view, a, b, heights=heights).tolist())
    a, b = np.broadcast_arrays(a, b)
    for some in deadline.steps(len(a), _FIRST_LINES):
        ends = pick(heights[0], some), pick(heights[1], some)
        found += query(view, a[some], b[some], heights=ends).tolist()
    return found


def _lines(request: Fields) -> tuple[Ints, Ints, Heights]:
    a, b = request.ids("from", limits.PAIRS), request.ids("to", limits.PAIRS)
    if len(a) != len(b) and request.is_list("from") and request.is_list("to"):
        raise bad_request(
            f"from has {len(a):,} hexes and to has {len(b):,}; "
            "give lists of one length, or a list and a single hex"
        )
    count = len(a) if request.is_list("from") else len(b) if request.is_list("to") else None
    return *request.los.map.pairs(a, b), request.heights(count, count)


def _explain(request: Fields, deadline: Deadline) -> Answer:
    a, b = request.hex("from"), request.hex("to")
    return sight_answer(request.view(deadline).explain(a, b, request.heights()))


def sight_answer(sight: Sight) -> Answer:
    """A sight as JSON values. dataclasses.asdict is slow here, since it copies every number."""
    answer = {name: value for name, value in vars(sight).items() if name != "rules"}
    line = [vars(passed) | {"fault": passed.fault} for passed in sight.line]
    answer |= {"wall": sight.wall and vars(sight.wall), "walls": list(map(vars, sight.walls))}
    return answer | {"line": line, **{name: getattr(sight, name) for name in _DERIVED}}


def _hex(request: Fields, _: Deadline) -> Answer:
    hexmap = request.board.map
    hex_id = hexmap.id(request.hex("hex"))
    col, row = hexmap.grid.numbers(hex_id)
    values = {f: getattr(hexmap, f.name).item(hex_id) for f in VALUE_FIELDS}
    beside = hexmap.neighbours(hex_id) if hexmap.walls else ()
    walls = {hexmap.label(i): h for i in beside if (h := hexmap.walls.between(hex_id, int(i)))}
    return {
        "label": hexmap.label(hex_id),
        "id": hex_id,
        "col": int(col),
        "row": int(row),
        **{f.name: value for f, value in values.items() if value or not f.rare},
        "terrain": name_at(hexmap.terrain, hex_id),
        **({"walls": walls} if walls else {}),
    }


def _map(request: Fields, _: Deadline) -> Answer:
    hexmap = request.board.map
    grid, terrain, walls, fields = hexmap.grid, hexmap.terrain, hexmap.walls, fields_in_use(hexmap)
    zones = {name: numbers(request, ids, np.int32) for name, ids in hexmap.zones.items()}
    return {
        "columns": int(grid.cols),
        "rows": int(grid.rows),
        "layout": grid.layout,
        "first_col": int(grid.first_col),
        "first_row": int(grid.first_row),
        "rows_from": grid.rows_from,
        "hex_size": hexmap.hex_size,
        "level_height": hexmap.level_height,
        **{f.name: numbers(request, getattr(hexmap, f.name), f.stored_type) for f in fields},
        **({"walls": numbers(request, walls.table.ravel(), np.int32)} if walls else {}),
        "terrain": numbers(request, terrain.codes, np.uint16) if terrain else None,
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
        "built": los.has_matrix,
        "hexes": los.map.hex_count,
        "columns": int(los.map.grid.cols),
        "rows": int(los.map.grid.rows),
        "rules": dataclasses.asdict(los.rules),
        "chart_limits": los.rules.rule_set.chart_limits,
        "ops": list(OPS if request.play else QUERIES),
        "limits": {name.lower(): most for name, most in vars(limits).items() if name.isupper()},
    }


_LINE = (*with_id_keys("from", "to"), *HEIGHTS, "overlay")
_WATCH = (*with_id_keys("from", "within"), *HEIGHTS, *SECTOR, "overlay", "hidden")

QUERIES = {
    "sees": Op(_sees, _LINE),
    "sees_many": Op(_sees_many, _LINE),
    "hindrance": Op(_hindrance, _LINE),
    "viewshed": Op(areas.viewshed, (*_WATCH, "packed")),
    "seen_by": Op(areas.seen_by, (*_WATCH, "packed")),
    "count_seen_by": Op(
        areas.count_seen_by,
        (*with_id_keys("from"), *HEIGHTS, *SECTOR, "weights", "overlay", "packed"),
    ),
    "commanding": Op(areas.commanding, (*_WATCH, "most", "apart")),
    "explain": Op(_explain, _LINE),
    "exposure": Op(areas.exposure, (*HEIGHTS, "packed")),
    "hex": Op(_hex, with_id_keys("hex")),
    "map": Op(_map, ("packed",)),
    "info": Op(_info, ()),
}
OPS = QUERIES | CHANGES
