"""Lookups and live play for your own Numba code. `compiled` is on a file, an overlay and a game.

@numba.njit
def threats(compiled, hex_id, enemies):
    return sum([hexlos.jit.sees(compiled, hex_id, enemy) for enemy in enemies])

threats(los.compiled, 17, enemies)

Hexes are ids. Under `prange`, Numba loses exceptions: use `sight` there, which raises none.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba import uint64
from numpy.typing import NDArray

from hexlos.errors import FileError, QueryError, UnknownHex
from hexlos.kernel.compiler import step
from hexlos.kernel.live.asking import DAMAGED, TOO_HIGH, answer
from hexlos.kernel.live.changes import Live, make_mark, set_field, undo_to
from hexlos.kernel.live.handle import Handle
from hexlos.kernel.live.stored import MISSING, stored_bit
from hexlos.kernel.simd import signed
from hexlos.kernel.walk import cells, landscape
from hexlos.kernel.walk.sightline import BLOCKED
from hexlos.limits import MAX_ABOVE_GROUND, MAX_HEIGHT, MAX_POINTS

__all__ = [
    "distance",
    "hindrance",
    "mark",
    "sees",
    "set_level",
    "set_obstacle",
    "set_opaque",
    "set_smoke",
    "sight",
    "undo",
    "viewshed",
]

Function = TypeVar("Function", bound=Callable[..., Any])

_NO_SUCH_ID, _HOLE, _BAD_HEIGHT = -4, -5, -6
_TOO_HIGH = f"that would put an end or a top above the limit of {MAX_HEIGHT:,} levels"
_BAD_POINTS = f"smoke has from 0 to {MAX_POINTS} points"


def _compile(function: Function) -> Function:
    return cast(Function, numba.njit(nogil=True, forceinline=True, _nrt=False)(function))


@step
def _fault(live: Live, a: int, b: int) -> int:
    codes = live.matrix.codes
    # Unsigned, a negative number is too large, so one comparison checks both ends of a range.
    # The `| 0` keeps a float from compiling.
    if uint64(a | 0) >= uint64(len(codes)) or uint64(b | 0) >= uint64(len(codes)):
        return _NO_SUCH_ID
    return _HOLE if codes[uint64(a)] | codes[uint64(b)] < 0 else 0


@step
def _ask(live: Live, a: int, b: int, from_height: int, to_height: int, counting: bool) -> int:
    """Points, BLOCKED, or a fault, which is less."""
    fault = _fault(live, a, b)  # Numba cannot type this as a `:=`
    if fault:
        return fault
    from_height, to_height = signed(from_height | 0), signed(to_height | 0)
    if live.as_built and not (from_height | to_height or counting):
        codes = live.matrix.codes
        bit = stored_bit(live.matrix, codes[uint64(a)], codes[uint64(b)])
        return DAMAGED if bit == MISSING else bit + BLOCKED
    if uint64(from_height) > MAX_ABOVE_GROUND or uint64(to_height) > MAX_ABOVE_GROUND:
        return _BAD_HEIGHT
    return answer(live, signed(a), signed(b), from_height, to_height, counting)


@step
def _raising(result: int) -> int:
    if result >= BLOCKED:
        return result
    if result == _NO_SUCH_ID:
        raise UnknownHex("an id is negative, or too large for this map")
    if result == _HOLE:
        raise UnknownHex("an id names a hole in the map")
    if result == DAMAGED:
        raise FileError("the file is damaged: its index names a block that it does not have")
    if result == TOO_HIGH:
        raise QueryError(_TOO_HIGH)
    raise QueryError("a height is negative, or beyond the limit")


@_compile
def sees(compiled: Handle, a: int, b: int, from_height: int = 0, to_height: int = 0) -> bool:
    """Whether two hexes see each other. A bad id raises UnknownHex, and a bad height QueryError."""
    return _raising(_ask(compiled.live, a, b, from_height, to_height, False)) != BLOCKED


@_compile
def sight(compiled: Handle, a: int, b: int, from_height: int = 0, to_height: int = 0) -> int:
    """`sees` as 1 or 0, and -1 where that would raise."""
    result = _ask(compiled.live, a, b, from_height, to_height, False)
    return -1 if result < BLOCKED else signed(result != BLOCKED)


@_compile
def hindrance(compiled: Handle, a: int, b: int, from_height: int = 0, to_height: int = 0) -> int:
    """The points on a clear line, or -1 for a blocked one. It raises as `sees` does."""
    return _raising(_ask(compiled.live, a, b, from_height, to_height, True))


@_compile
def distance(compiled: Handle, a: int, b: int) -> int:
    """The range between two hexes. A bad id raises UnknownHex."""
    _raising(_fault(compiled.live, a, b))
    return cells.distance(compiled.live.land, a, b)


@_compile
def viewshed(
    compiled: Handle, a: int, out: NDArray[np.bool_], from_height: int = 0, to_height: int = 0
) -> None:
    """Fills `out`, a bool for each id, with what `a` sees. It raises as `sees` does."""
    codes = compiled.live.matrix.codes
    if len(out) != len(codes):
        raise QueryError("out must have one item for each id")
    _raising(_fault(compiled.live, a, a))
    for b in range(len(codes)):
        out[b] = codes[b] >= 0 and sees(compiled, a, b, from_height, to_height)


@step
def _require_game(live: Live) -> None:
    if not len(live.log):
        raise QueryError("only a game can change: use the `compiled` of `los.live()`")


@step
def _set(live: Live, hex_id: int, field: int, value: int, least: int) -> None:
    _require_game(live)
    _raising(_fault(live, hex_id, hex_id))
    if not least <= signed(value | 0) <= MAX_ABOVE_GROUND:
        _raising(_BAD_HEIGHT)
    if not set_field(live, hex_id, field, value):
        _raising(TOO_HIGH)


@_compile
def set_level(compiled: Handle, hex: int, v: int) -> None:
    """Sets a hex's level, in a game. A bad id or value raises, and changes nothing."""
    _set(compiled.live, hex, landscape.LEVEL, v, -MAX_HEIGHT)


@_compile
def set_obstacle(compiled: Handle, hex: int, v: int) -> None:
    """Sets the height of a hex's obstacle, as `set_level` does its level."""
    _set(compiled.live, hex, landscape.OBSTACLE, v, 0)


@_compile
def set_opaque(compiled: Handle, hex: int, v: bool) -> None:
    """Sets whether a hex blocks at any height, as `set_level` does its level."""
    _set(compiled.live, hex, landscape.OPAQUE, signed(v != 0), 0)


@_compile
def set_smoke(compiled: Handle, hex: int, levels: int, points: int) -> None:
    """Sets a hex's smoke, as `set_level` does its level. (0, 0) clears it."""
    if not 0 <= points | 0 <= MAX_POINTS:
        raise QueryError(_BAD_POINTS)
    if points and not compiled.live.land.rule.limit:
        raise QueryError("smoke adds points, so it needs rules with a `hindrance_limit`")
    _set(compiled.live, hex, landscape.SMOKE_LEVELS, levels, 0)
    _set(compiled.live, hex, landscape.SMOKE_POINTS, points, 0)


@_compile
def mark(compiled: Handle) -> int:
    """A mark of a game as it now stands, for `undo`."""
    _require_game(compiled.live)
    return make_mark(compiled.live)


@_compile
def undo(compiled: Handle, mark: int) -> None:
    """Takes back every change since a mark. Raises QueryError if that was itself taken back."""
    _require_game(compiled.live)
    if not undo_to(compiled.live, signed(mark | 0)):
        raise QueryError("that mark has been undone, is too old, or is another game's")
