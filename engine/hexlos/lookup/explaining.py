"""Walks one line across a map, and hands what it passes to the plain test."""

import dataclasses
from collections.abc import Iterator

from hexlos.errors import QueryError
from hexlos.grid import NOWHERE, line_steps
from hexlos.limits import MAX_HEIGHT
from hexlos.lookup.layers import Layers
from hexlos.rules import CLOSE_RANGE, Sight
from hexlos.rules.plain import End, Judge, Passed
from hexlos.store import Contents
from hexlos.terrain import NO_GROUND, FineGround, HexMap


def explain_line(
    contents: Contents, layers: Layers, a: int, b: int, heights: tuple[int, int]
) -> Sight:
    """Works the rule for two checked ids. It reads nothing from the matrix."""
    hexmap, rules = contents.hexmap, contents.rules
    if layers.max_range is not None:
        shortest = min(layers.max_range, rules.max_range or layers.max_range)
        rules = dataclasses.replace(rules, max_range=shortest)
    judge = Judge(rules, contents.table, hexmap.level_height / hexmap.hex_size)
    ends = zip((a, b), heights, strict=True)
    low, high = sorted(
        ((i, hexmap.ground.item(i) + rules.eye + h) for i, h in ends), key=lambda e: e[1]
    )
    if high[1] > MAX_HEIGHT:
        raise QueryError(f"those heights put an end above the limit, {MAX_HEIGHT:,} levels")
    sight = _look(judge, hexmap, layers, low, high)
    if (
        sight.clear
        and low[1] == high[1]
        and not (back := _look(judge, hexmap, layers, high, low)).clear
    ):
        return back
    return sight


def _look(
    judge: Judge, hexmap: HexMap, layers: Layers, lower: tuple[int, int], higher: tuple[int, int]
) -> Sight:
    """Each end is an id and its height."""
    low, high = lower[0], higher[0]
    grid, span = hexmap.grid, hexmap.grid.distance(low, high)
    friendly = layers.friendly
    if judge.rules.sightline == "peak":
        assert hexmap.fine is not None, "a file built for peaks keeps its fine ground"
        steps = [[hex_] for hex_ in _highest_cells(hexmap, hexmap.fine, low, high).items()]
    else:
        steps = [[(i, hexmap.level.item(i)) for i in step] for step in hexmap.steps(low, high)]
        if friendly and span <= CLOSE_RANGE:
            friendly -= _beside_nothing(hexmap, low, high)

    def passed(hex_id: int, level: int) -> Passed:
        obstacle = max(hexmap.obstacle.item(hex_id), layers.obstacles.get(hex_id, 0))
        return Passed(
            label=hexmap.labels.label(hex_id),
            id=hex_id,
            run=grid.distance(low, hex_id),
            level=level,
            cover=hexmap.crest.item(hex_id) + obstacle,
            opaque=hex_id in layers.opaque,
            unit="enemy" if hex_id in layers.enemy else "friendly" if hex_id in friendly else None,
        )

    ends = (End(hexmap.labels.label(i), height) for i, height in (lower, higher))
    return judge.look(
        next(ends), next(ends), span, [[passed(*hex_) for hex_ in step] for step in steps]
    )


def _beside_nothing(hexmap: HexMap, a: int, b: int) -> set[int]:
    """Hexes whose hexside the line shares with a hole: friends there never hold both sides."""
    grid, lone = hexmap.grid, set()
    (aq, ar), (bq, br) = grid.axial(a), grid.axial(b)
    for step in line_steps(bq - aq, br - ar):
        ids = [grid.id_at_axial(aq + q, ar + r) for q, r in step]
        if any(hex_id == NOWHERE or not hexmap.present[hex_id] for hex_id in ids):
            lone.update(ids)
    return lone


def _highest_cells(hexmap: HexMap, fine: FineGround, a: int, b: int) -> dict[int, int]:
    """The highest level under the line in each hex, in the order that the line enters them."""
    highest: dict[int, int] = {}
    for cell in _cells_between(fine.peak.item(a), fine.peak.item(b), fine.level.shape[1]):
        hex_id, level = fine.owner.item(cell), fine.level.item(cell)
        if hex_id not in (NOWHERE, a, b) and level != NO_GROUND and hexmap.present[hex_id]:
            highest[hex_id] = max(level, highest.get(hex_id, level))
    return highest


def _cells_between(cell: int, last: int, width: int) -> Iterator[int]:
    """The cells whose interior the line between two cell centres passes through."""
    down, across = last // width - cell // width, last % width - cell % width
    rows = cols = 0
    while cell != last:
        # Which boundary comes first, by cross-multiplying; at a corner, both do.
        lead = (2 * rows + 1) * abs(across) - (2 * cols + 1) * abs(down)
        if lead >= 0:
            cell, cols = cell + (1 if across > 0 else -1), cols + 1
        if lead <= 0:
            cell, rows = cell + (width if down > 0 else -width), rows + 1
        yield cell
