"""An op, and the forms that arrays take in its answer."""

import base64
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from hexlos.protocol import limits
from hexlos.protocol.deadline import Deadline
from hexlos.protocol.fields import Fields
from hexlos.protocol.refusals import require_at_most

Answer = dict[str, Any]


class Op(NamedTuple):
    work: Callable[[Fields, Deadline], Answer]
    fields: tuple[str, ...]


def numbers(request: Fields, values: NDArray[Any], dtype: DTypeLike) -> list[int] | str:
    values = values.astype(np.dtype(dtype).newbyteorder("<"), copy=False)
    return _base64(values) if request.flag("packed") else _listed(values)


def hexes(request: Fields, mask: NDArray[np.bool_]) -> Answer:
    """Named as the request names its observers."""
    count = int(np.count_nonzero(mask))
    if request.flag("packed"):
        return {"count": count, "bits": bits(mask)}
    ids = _listed(np.flatnonzero(mask))
    if request.has("from_id"):
        return {"count": count, "ids": ids}
    return {"count": count, "hexes": list(map(request.los.map.labels.label, ids))}


def bits(mask: NDArray[np.bool_]) -> str:
    return _base64(np.packbits(mask, bitorder="little"))


def _listed(values: NDArray[Any]) -> list[int]:
    require_at_most(len(values), limits.LIST_ITEMS, "items to list (ask for them packed)")
    return list(values.tolist())


def _base64(values: NDArray[Any]) -> str:
    return base64.b64encode(values.tobytes()).decode()
