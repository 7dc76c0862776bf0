"""What each op answers."""

import base64
import dataclasses
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from hexlos.protocol import limits
from hexlos.protocol.fields import Fields, with_id_keys
from hexlos.protocol.refusals import Refusal, bad_request, require_at_most
from hexlos.rules import Sight
from hexlos.terrain.fields import FIELDS, PRESENT
from hexlos.version import VERSION

PROTOCOL_VERSION = 1

Answer = dict[str, Any]


class Deadline:
    """Stops work that has many steps, such as a list of requests, between two of them."""

    def __init__(self, stopping: Callable[[], bool] | None = None) -> None:
        self._end, self._stopping = time.monotonic() + limits.SECONDS, stopping

    def check(self) -> None:
        if self._stopping and self._stopping():
            raise Refusal("too-slow", "the server is stopping")
        if time.monotonic() >= self._end:
            raise Refusal("too-slow", f"stopped after {limits.SECONDS} s; ask for less at a time")


def _sees(request: Fields, _: Deadline) -> Answer:
    return {"clear": request.view().sees(request.hex("from"), request.hex("to"))}


def _sees_many(request: Fields, _: Deadline) -> Answer:
    first, second = request.ids("from", limits.PAIRS), request.ids("to", limits.PAIRS)
    if len(first) != len(second) and request.is_list("from") and request.is_list("to"):
        raise bad_request(
            f"from has {len(first):,} hexes and to has {len(second):,}; "
            "give lists of one length, or a list and a single hex"
        )
    return {"clear": request.view().sees_many(first, second).tolist()}


def _viewshed(request: Fields, _: Deadline) -> Answer:
    return _seen(request, request.view().viewshed(request.hex("from")))


def _seen_by(request: Fields, deadline: Deadline) -> Answer:
    observers, view = request.ids("from", limits.OBSERVERS), request.view()
    if view is request.los:
        return _seen(request, view.seen_by(observers))
    seen = np.zeros(view.map.grid.size, np.bool_)
    for observer in observers.tolist():
        deadline.check()
        seen |= view.viewshed(observer)
    return _seen(request, seen)


def _seen(request: Fields, seen: NDArray[np.bool_]) -> Answer:
    count = int(np.count_nonzero(seen))
    if request.flag("packed"):
        return {"count": count, "bits": _base64(np.packbits(seen, bitorder="little"))}
    ids = _listed(np.flatnonzero(seen))
    if request.has("from_id"):
        return {"count": count, "ids": ids}
    return {"count": count, "hexes": list(map(request.los.map.labels.label, ids))}


def _explain(request: Fields, _: Deadline) -> Answer:
    return sight_answer(request.view().explain(request.hex("from"), request.hex("to")))


def sight_answer(sight: Sight) -> Answer:
    """A sight as JSON values. dataclasses.asdict is slow here, since it copies every number."""
    answer = {name: value for name, value in vars(sight).items() if name != "rules"}
    line = [vars(passed) | {"fault": passed.fault} for passed in sight.line]
    answer |= {"wall": sight.wall and vars(sight.wall), "walls": list(map(vars, sight.walls))}
    return answer | {"line": line, "close_range": sight.close_range, "verdict": sight.verdict}


def _exposure(request: Fields, _: Deadline) -> Answer:
    return {"exposure": _by_id(request, request.los.exposure(), np.int32)}


def _hex(request: Fields, _: Deadline) -> Answer:
    hexmap = request.los.map
    hex_id = hexmap.id(request.hex("hex"))
    col, row = hexmap.grid.numbers(hex_id)
    return {
        "label": hexmap.label(hex_id),
        "id": hex_id,
        "col": int(col),
        "row": int(row),
        **{f.name: getattr(hexmap, f.name).item(hex_id) for f in FIELDS if f is not PRESENT},
        "terrain": hexmap.terrain.name(hex_id) if hexmap.terrain else "",
    }


def _map(request: Fields, _: Deadline) -> Answer:
    hexmap = request.los.map
    grid, terrain = hexmap.grid, hexmap.terrain
    return {
        "columns": int(grid.cols),
        "rows": int(grid.rows),
        "layout": grid.layout,
        "first_col": int(grid.first_col),
        "first_row": int(grid.first_row),
        "rows_from": grid.rows_from,
        "hex_size": hexmap.hex_size,
        "level_height": hexmap.level_height,
        **{f.name: _by_id(request, getattr(hexmap, f.name), f.stored_type) for f in FIELDS},
        "terrain": _by_id(request, terrain.codes, np.uint16) if terrain else None,
        "terrain_kinds": terrain.kinds if terrain else None,
        "labels": hexmap.labels.typed,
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


_LINE = (*with_id_keys("from", "to"), "overlay")
_OBSERVERS = (*with_id_keys("from"), "overlay", "packed")

OPS = {
    "sees": Op(_sees, _LINE),
    "sees_many": Op(_sees_many, _LINE),
    "viewshed": Op(_viewshed, _OBSERVERS),
    "seen_by": Op(_seen_by, _OBSERVERS),
    "explain": Op(_explain, _LINE),
    "exposure": Op(_exposure, ("packed",)),
    "hex": Op(_hex, with_id_keys("hex")),
    "map": Op(_map, ("packed",)),
    "info": Op(_info, ()),
}
