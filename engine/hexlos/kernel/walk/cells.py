"""Walks the raster cells between the peaks of two hexes, as they now stand.

A build has a faster way, in `kernel/peaks`, whose tables would not survive a change to the map.
"""

from numba import uintp

from hexlos.kernel.compiler import inlined, not_inlined
from hexlos.kernel.simd import signed
from hexlos.kernel.walk.landscape import (
    ADDRESS,
    BUILT_LEVEL,
    ENEMY,
    FRIENDLY,
    HOLE,
    LEVEL,
    Cells,
    Landscape,
    hex_range,
)
from hexlos.kernel.walk.sightline import BLOCKED, Sightline, judge_hex
from hexlos.terrain import NO_GROUND

Heading = tuple[int, int, int, int]
"""A line's extent down and across, and the steps between cells in those directions."""


@inlined
def _level(land: Landscape, hex_id: int) -> int:
    return signed(land.fields[uintp(land.places[uintp(hex_id), ADDRESS]), LEVEL])


@inlined
def _is_flat(land: Landscape, hex_id: int) -> bool:
    """A hex whose level has been changed is flat at that level."""
    return _level(land, hex_id) != land.places[uintp(hex_id), BUILT_LEVEL]  # type: ignore[no-any-return]


@inlined
def _next_cell(cell: int, lead: int, heading: Heading) -> tuple[int, int]:
    """`lead` is above 0 if the next column comes before the next row, and 0 at a corner."""
    down, across, row_step, col_step = heading
    to_col, to_row = lead >= 0, lead <= 0
    return cell + col_step * to_col + row_step * to_row, lead + 2 * (
        across * to_row - down * to_col
    )


@inlined
def _ground(land: Landscape, cells: Cells, cell: int, low: int, high: int) -> tuple[int, int]:
    """A cell's hex and its level, which is NO_GROUND where nothing can block."""
    owner = signed(cells.owner[uintp(cell)])
    if owner < 0 or owner == low or owner == high or _level(land, owner) == HOLE:  # noqa: SIM109
        return owner, NO_GROUND
    return owner, _level(land, owner) if _is_flat(land, owner) else cells.level[uintp(cell)]


@not_inlined
def walk_cells(land: Landscape, cells: Cells, line: Sightline, low: int, high: int) -> int:
    """0 for a clear line from its lower end, or BLOCKED."""
    width = cells.width
    start = signed(cells.ends[low, int(_is_flat(land, low))])
    last = signed(cells.ends[high, int(_is_flat(land, high))])
    down, across = last // width - start // width, last % width - start % width
    heading = abs(down), abs(across), width if down > 0 else -width, 1 if across > 0 else -1
    cell, lead, hill = start, heading[1] - heading[0], line.low
    while cell != last:
        cell, lead = _next_cell(cell, lead, heading)
        owner, level = _ground(land, cells, cell, low, high)
        if level == NO_GROUND:
            continue
        address = signed(land.places[uintp(owner), ADDRESS])
        unit = land.fields[uintp(address), ENEMY] | land.fields[uintp(address), FRIENDLY]
        solid, _ = judge_hex(
            land, line, address, level, hex_range(land.places, low, owner), line.low + line.climb
        )
        if solid or (unit and line.span <= land.rule.units_reach):
            return BLOCKED
        if line.close:
            # Each hex counts where the line enters it, at its highest cell under the line. Once
            # above the lower end, the levels must only rise, as the higher end's hill does.
            other, other_lead, entered = start, heading[1] - heading[0], -1
            while other != last and entered in (-1, cell):
                other, other_lead = _next_cell(other, other_lead, heading)
                other_owner, other_level = _ground(land, cells, other, low, high)
                if other_owner == owner and other_level != NO_GROUND:
                    level, entered = max(level, other_level), other if entered < 0 else entered
            if entered == cell:
                if line.low < hill > level:
                    return BLOCKED
                hill = max(hill, level)
    return 0
