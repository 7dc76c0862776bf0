"""A test worked out beforehand: how high a top may rise before it is in the way.

That is one number only if a taller top never stops blocking, which is checked on the way.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hexlos.errors import RulesError
from hexlos.grid import Ints
from hexlos.limits import MAX_ABOVE_GROUND
from hexlos.rules.parsing import MAX_RANGE, MAX_WORD
from hexlos.rules.postfix import CONSTANT, DIVIDE, MODULO, BlockTest

_CASES_AT_ONCE = 1 << 18
_CHECKED_HEIGHT, _CHECKED_RANGE = 33, 64
_MOST_FAR_VALUES = 30


def allowed_rises(
    test: BlockTest, ranges: Ints, runs: Ints, climbs: Ints, rises: Ints
) -> NDArray[np.uint8]:
    """(range and run, climb): how many of `rises`, which ascend, are not in the way.

    Raises RulesError, with numbers that show it, if a taller top stops blocking.
    """
    narrowest: Any = np.int32 if test.largest <= MAX_WORD else np.int64
    ranges, runs, climbs, rises = (each.astype(narrowest) for each in (ranges, runs, climbs, rises))
    allowed = np.empty((len(runs), len(climbs)), np.uint8)
    at_once = max(_CASES_AT_ONCE // (len(climbs) * len(rises)), 1)
    for start in range(0, len(runs), at_once):
        some = slice(start, start + at_once)
        holds = test.holds(rises[:, None, None], climbs, runs[some, None], ranges[some, None])
        holds = np.broadcast_to(holds, np.broadcast_shapes(np.shape(holds), (len(rises), 1, 1)))
        if (stops := holds[:-1] > holds[1:]).any():
            line, climb, rise = np.argwhere(stops.transpose(1, 2, 0))[0]
            raise RulesError(
                f"under the test {test.name} a taller top stops blocking: with climb "
                f"{climbs[climb]}, run {runs[some][line]} and range {ranges[some][line]}, a rise "
                f"of {rises[rise]} is in the way, but one of {rises[rise + 1]} is not"
            )
        allowed[some] = len(rises) - holds.sum(axis=0, dtype=np.uint8)
    return allowed


def require_taller_blocks(test: BlockTest) -> None:
    """Tries every small case, and then large ones about the numbers that the test names."""
    heights = np.arange(_CHECKED_HEIGHT + 1)
    allowed_rises(test, *ranges_and_runs(np.arange(1, _CHECKED_RANGE + 1)), heights, heights[1:])
    named = [n for operation, n in test.code if operation in (CONSTANT, DIVIDE, MODULO)]
    named += [side for table in test.tables for side in table.array.shape]
    near_named = [n + step for n in named if n >= _CHECKED_HEIGHT for step in (-1, 0, 1)]
    far = np.array([1, 2, 3, 100, 1000, MAX_ABOVE_GROUND, *near_named][:_MOST_FAR_VALUES])
    heights = np.union1d(0, np.minimum(far, MAX_ABOVE_GROUND))
    allowed_rises(test, *ranges_and_runs(np.unique(far.clip(0, MAX_RANGE))), heights, heights[1:])


def ranges_and_runs(distances: Ints) -> tuple[Ints, Ints]:
    """Each of some ascending distances as a range, with each shorter one as a run."""
    longer, shorter = np.tri(len(distances), k=-1, dtype=np.bool_).nonzero()
    return distances[longer], distances[shorter]
