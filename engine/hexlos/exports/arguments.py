"""The arguments that `export` and `render` share."""

from pathlib import Path

import numpy as np

from hexlos.errors import QueryError
from hexlos.grid import Ints
from hexlos.lookup import LineOfSight, Overlay
from hexlos.terrain import Hexes, HexMap


def distinct_observers(hexmap: HexMap, observers: Hexes, exposure: bool) -> Ints:
    """Checked ids, each once, in the order given."""
    ids = np.array(list(dict.fromkeys(hexmap.ids(observers).ravel().tolist())), np.int64)
    if exposure and len(ids):
        raise QueryError("ask for what observers see or for exposure, not both")
    return ids


def file_of(source: object) -> Path | None:
    """The built file that answers for `source`, if any. The output must never replace it."""
    base = source.base if isinstance(source, Overlay) else source
    return base.path if isinstance(base, LineOfSight) else None
