"""The argument that `render` and `export` share."""

import numpy as np

from hexlos.errors import QueryError
from hexlos.grid import Ints
from hexlos.terrain import Hexes, HexMap


def distinct_observers(hexmap: HexMap, observers: Hexes, exposure: bool) -> Ints:
    """Checked ids, each once, in the order given."""
    ids = np.array(list(dict.fromkeys(hexmap.ids(observers).ravel().tolist())), np.int64)
    if exposure and len(ids):
        raise QueryError("ask for what observers see or for exposure, not both")
    return ids
