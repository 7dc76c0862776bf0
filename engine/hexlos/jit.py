"""Lookups and live play for your own Numba code. `compiled` is on a file, an overlay and a game.

@numba.njit
def threats(compiled, hex_id, enemies):
    return sum([hexlos.jit.sees(compiled, hex_id, enemy) for enemy in enemies])

threats(los.compiled, 17, enemies)

Hexes are ids. No question raises for an id or a height, since `prange` would lose the exception:
what is not on the map sees nothing, as in a mask.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba import uint64
from numba.extending import overload
from numpy.typing import NDArray

from hexlos.errors import QueryError, UnknownHex
from hexlos.kernel.compiler import INLINED, inlined
from hexlos.kernel.live.asking import MUST_WALK, recall, walking_by
from hexlos.kernel.live.changes import make_mark, set_field, undo_to
from hexlos.kernel.live.handle import Handle, Parts
from hexlos.kernel.live.stored import StoredBits, layer_of, stored_bit
from hexlos.kernel.simd import signed
from hexlos.kernel.walk import landscape
from hexlos.kernel.walk.lines import points_between
from hexlos.kernel.walk.sightline import BLOCKED
from hexlos.limits import MAX_ABOVE_GROUND, MAX_HEIGHT, MAX_POINTS
from hexlos.matrix.tiling import PLACES, UNKNOWN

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

_OFF_THE_MAP = BLOCKED - 1
"""In place of points, for a bad id or height."""
_BEYOND_ANY_RANGE = 2**31 - 1
_TOO_HIGH = f"that would put a top above the limit of {MAX_HEIGHT:,} levels"
_BAD_POINTS = f"smoke has from 0 to {MAX_POINTS} points"


_walk = walking_by(points_between)  # the kernel, which is cached on disk as users' code may not be


def _compile(function: Function) -> Function:
    """Inlined in compiled code. Only a call from Python compiles it by itself."""
    alone = numba.njit(nogil=True, _nrt=False)(function)

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        return alone(*arguments, **keywords)

    overload(call, strict=False, jit_options=INLINED)(lambda *_, **__: function)
    return cast(Function, call)


@inlined
def _on_grid(matrix: StoredBits, a: int, b: int) -> bool:
    # Unsigned, a negative number is too large, so one comparison checks both ends of a range.
    # The `| 0` keeps a float from compiling.
    return uint64(a | 0) < uint64(len(matrix.codes)) and uint64(b | 0) < uint64(len(matrix.codes))  # type: ignore[no-any-return]


@inlined
def _are_hexes(matrix: StoredBits, a: int, b: int) -> bool:
    return _on_grid(matrix, a, b) and matrix.codes[uint64(a)] | matrix.codes[uint64(b)] >= 0


@inlined
def _ask(parts: Parts, a: int, b: int, from_height: int, to_height: int, counting: bool) -> int:
    """Points, BLOCKED, or less than that for a bad id or height."""
    matrix = parts.matrix
    if not _are_hexes(matrix, a, b):
        return _OFF_THE_MAP
    first, second = signed(matrix.codes[uint64(a)]), signed(matrix.codes[uint64(b)])
    from_height, to_height = signed(from_height | 0), signed(to_height | 0)
    if parts.as_built and not (from_height | to_height or counting):  # the commonest, kept short
        bit = stored_bit(matrix, first, second)
        if bit != UNKNOWN:
            return bit + BLOCKED
    if uint64(from_height) > MAX_ABOVE_GROUND or uint64(to_height) > MAX_ABOVE_GROUND:
        return _OFF_THE_MAP
    own, far, bit = layer_of(matrix, from_height), layer_of(matrix, to_height), UNKNOWN
    if own | far >= 0:
        bit = stored_bit(matrix, first + PLACES * own, second + PLACES * far)
    if parts.as_built and bit != UNKNOWN and not counting:
        return bit + BLOCKED
    a, b = signed(a), signed(b)
    points = recall(parts.live, a, b, bit, counting)
    return _walk(parts.live.land, a, b, from_height, to_height) if points == MUST_WALK else points


@_compile
def sees(compiled: Handle, a: int, b: int, from_height: int = 0, to_height: int = 0) -> bool:
    """Whether two hexes see each other. False for a hole, or a bad id or height."""
    return _ask(compiled.parts, a, b, from_height, to_height, False) > BLOCKED


@_compile
def sight(compiled: Handle, a: int, b: int, from_height: int = 0, to_height: int = 0) -> int:
    """`sees` as 1 or 0, but -1 for a hole, or a bad id or height."""
    result = _ask(compiled.parts, a, b, from_height, to_height, False)
    return -1 if result < BLOCKED else signed(result != BLOCKED)


@_compile
def hindrance(compiled: Handle, a: int, b: int, from_height: int = 0, to_height: int = 0) -> int:
    """The points on a clear line, or -1 wherever `sees` is false."""
    return max(_ask(compiled.parts, a, b, from_height, to_height, True), BLOCKED)


@_compile
def distance(compiled: Handle, a: int, b: int) -> int:
    """The range between two positions, holes included. For an id off the map it is 2**31 - 1."""
    if not _on_grid(compiled.parts.matrix, a, b):
        return _BEYOND_ANY_RANGE
    return landscape.hex_range(compiled.parts.live.land.places, a, b)


@_compile
def viewshed(
    compiled: Handle, a: int, out: NDArray[np.bool_], from_height: int = 0, to_height: int = 0
) -> None:
    """Fills `out`, a bool for each id, with `sees` from `a`."""
    if len(out) != len(compiled.parts.matrix.codes):
        raise QueryError("out must have one item for each id")
    for b in range(len(out)):
        out[b] = sees(compiled, a, b, from_height, to_height)


@inlined
def _require_game(parts: Parts) -> None:
    if not len(parts.live.log):
        raise QueryError("only a game can change: use the `compiled` of `los.live()`")


@inlined
def _set(parts: Parts, hex_id: int, field: int, value: int, least: int) -> None:
    _require_game(parts)
    if not _are_hexes(parts.matrix, hex_id, hex_id):
        raise UnknownHex("an id is negative, too large for this map, or a hole")
    if not least <= signed(value | 0) <= MAX_ABOVE_GROUND:
        raise QueryError("a height is negative, or beyond the limit")
    if not set_field(parts.live, hex_id, field, value):
        raise QueryError(_TOO_HIGH)


@_compile
def set_level(compiled: Handle, hex: int, v: int) -> None:
    """Sets a hex's level, in a game. A bad id or value raises, and changes nothing."""
    _set(compiled.parts, hex, landscape.LEVEL, v, -MAX_HEIGHT)


@_compile
def set_obstacle(compiled: Handle, hex: int, v: int) -> None:
    """Sets the height of a hex's obstacle, as `set_level` does its level."""
    _set(compiled.parts, hex, landscape.OBSTACLE, v, 0)


@_compile
def set_opaque(compiled: Handle, hex: int, v: bool) -> None:
    """Sets whether a hex blocks at any height, as `set_level` does its level."""
    _set(compiled.parts, hex, landscape.OPAQUE, signed(v != 0), 0)


@_compile
def set_smoke(compiled: Handle, hex: int, levels: int, points: int) -> None:
    """Sets a hex's smoke, as `set_level` does its level. (0, 0) clears it."""
    if not 0 <= points | 0 <= MAX_POINTS:
        raise QueryError(_BAD_POINTS)
    if points and not compiled.parts.live.land.rule.limit:
        raise QueryError("smoke adds points, so it needs rules with a `hindrance_limit`")
    _set(compiled.parts, hex, landscape.SMOKE_LEVELS, levels, 0)
    _set(compiled.parts, hex, landscape.SMOKE_POINTS, points, 0)


@_compile
def mark(compiled: Handle) -> int:
    """A mark of a game as it now stands, for `undo`."""
    _require_game(compiled.parts)
    return make_mark(compiled.parts.live)


@_compile
def undo(compiled: Handle, mark: int) -> None:
    """Takes back every change since a mark. Raises QueryError if that was itself taken back."""
    _require_game(compiled.parts)
    if not undo_to(compiled.parts.live, signed(mark | 0)):
        raise QueryError("that mark has been undone, is too old, or is another game's")
