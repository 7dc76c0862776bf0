"""Walks one line across a map, and hands what it passes to the plain test."""

import dataclasses
from collections.abc import Iterator, Sequence
from itertools import pairwise, permutations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hexlos.grid import NOWHERE, Ints, line_offsets
from hexlos.limits import MAX_HEIGHT
from hexlos.lookup.additions import Additions
from hexlos.lookup.heights import too_high
from hexlos.rules import LineWall, Rules, Sight
from hexlos.rules.plain import Crossing, End, Judge, Passed, Step
from hexlos.store import Contents
from hexlos.terrain import NO_GROUND, FineGround, HexMap


def explain_line(
    contents: Contents, added: Additions, a: int, b: int, heights: tuple[int, int]
) -> Sight:
    """Works the rule for two checked ids. It reads nothing from the matrix."""
    hexmap, looks = contents.hexmap, _looks(contents, added, a, b, heights)
    look = next(looks)
    sight = look.judge.look(look.steps, look.crossings)
    if sight.clear and (other := next(looks, None)):
        back = other.judge.look(other.steps, other.crossings)
        if not back.clear or back.hindrance > sight.hindrance:
            look, sight = other, back
    if contents.rules.sightline != "peak" and all(map(all, look.steps)):
        return sight  # the walk met no hole
    holes = tuple(map(hexmap.labels.label, holes_between(hexmap, *look.ends)))
    return dataclasses.replace(sight, holes=holes) if holes else sight


def line_is_clear(contents: Contents, a: int, b: int, heights: tuple[int, int]) -> bool:
    """`explain_line(...).clear` on the bare map, without the cost of showing the working."""
    looks = _looks(contents, Additions(), a, b, heights)
    return all(look.judge.is_clear(look.steps, look.crossings) for look in looks)


class _Look(NamedTuple):
    judge: Judge
    ends: tuple[int, int]
    steps: Sequence[Step]
    crossings: Sequence[Crossing]


def _looks(
    contents: Contents, added: Additions, a: int, b: int, heights: tuple[int, int]
) -> Iterator[_Look]:
    """The line from its lower end; between level ends, from each."""
    hexmap, rules = contents.hexmap, contents.rules
    if added.max_range is not None:
        shortest = min(added.max_range, rules.max_range or added.max_range)
        rules = dataclasses.replace(rules, max_range=shortest)
    ends = [
        (i, End(hexmap.labels.label(i), hexmap.ground.item(i) + rules.eye + height, height))
        for i, height in zip((a, b), heights, strict=True)
    ]
    if max(end.height for _, end in ends) > MAX_HEIGHT:
        raise too_high()
    gradient, span = hexmap.level_height / hexmap.hex_size, hexmap.grid.distance(a, b)
    for (low, lower), (high, higher) in permutations(ends):
        if lower.height <= higher.height:
            judge = Judge(rules, contents.table, gradient, lower, higher, span)
            crossings = list(_crossings(hexmap, low, high)) if hexmap.walls else []
            yield _Look(judge, (low, high), _steps(hexmap, rules, added, low, high), crossings)


def _steps(hexmap: HexMap, rules: Rules, added: Additions, low: int, high: int) -> Sequence[Step]:
    if rules.sightline == "peak":
        assert hexmap.fine is not None, "a file built for peaks keeps its fine ground"
        highest = _highest_cells(hexmap, hexmap.fine, low, high)
        ids, levels = np.array([[*highest], [*highest.values()]], np.int64)
        return [[passed] for passed in _passed(hexmap, rules, added, low, ids, levels)]
    ids, cuts = _positions_along(hexmap, low, high, rules.rule_set.corners)
    ids = np.where(hexmap.present[ids], ids, NOWHERE)
    line = _passed(hexmap, rules, added, low, ids, hexmap.level[ids])
    return [line[cut] for cut in cuts]


def _passed(
    hexmap: HexMap, rules: Rules, added: Additions, low: int, ids: Ints, levels: NDArray[Any]
) -> list[Passed | None]:
    """None for NOWHERE."""
    hindrance = hexmap.hindrance[ids] * bool(rules.hindrance_limit)
    runs, crests = hexmap.grid.distance(np.array(low), ids), hexmap.crest[ids].astype(np.int64)
    cover = crests + hexmap.obstacle[ids]
    columns = (values.tolist() for values in (ids, runs, levels, cover, levels + cover))
    bare = map(Passed, hexmap.labels.many(ids), *columns)
    units = dict.fromkeys(added.friendly, "friendly") | dict.fromkeys(added.enemy, "enemy")
    line: list[Passed | None] = []
    for passed, crest, points in zip(bare, crests.tolist(), hindrance.tolist(), strict=True):
        if (i := passed.id) == NOWHERE:
            line.append(None)
        elif points or i in added.obstacles or i in added.smoke or i in added.opaque or i in units:
            obstacle = max(passed.cover - crest, added.obstacles.get(i, 0))
            ground, both = passed.level + crest, ((obstacle, points), added.smoke.get(i, (0, 0)))
            line.append(
                passed._replace(
                    cover=crest + (0 if points else obstacle),
                    top=ground + obstacle,
                    soft=[(ground + height, worth) for height, worth in both if worth],
                    opaque=i in added.opaque,
                    unit=units.get(i),
                )
            )
        else:
            line.append(passed)
    return line


def holes_between(hexmap: HexMap, a: int, b: int) -> list[int]:
    """The holes on the line between two centres. One beside a hex, along a side, is not."""
    if hexmap.hex_count == hexmap.grid.size:
        return []
    ids, cuts = _positions_along(hexmap, a, b)
    present = hexmap.present[ids] & (ids != NOWHERE)
    if present.all():
        return []
    return [i for cut in cuts if not present[cut].any() for i in ids[cut].tolist() if i != NOWHERE]


def _positions_along(
    hexmap: HexMap, a: int, b: int, corners: bool = False
) -> tuple[Ints, list[slice]]:
    """`line_offsets` as ids, with NOWHERE for a position off the map."""
    (aq, ar), (bq, br) = hexmap.grid.axial(a), hexmap.grid.axial(b)
    q, r, cuts = line_offsets(bq - aq, br - ar, corners)
    return hexmap.grid.id_at_axial(aq + q, ar + r), cuts


def _ids_along(hexmap: HexMap, a: int, b: int) -> list[list[int]]:
    """`line_steps` as ids, with NOWHERE for a hole or a hex off the map."""
    ids, cuts = _positions_along(hexmap, a, b)
    hexes = np.where(hexmap.present[ids], ids, NOWHERE).tolist()
    return [hexes[cut] for cut in cuts]


def _crossings(hexmap: HexMap, low: int, high: int) -> Iterator[Crossing]:
    def met(*path: int) -> list[LineWall]:
        return [
            LineWall(
                near=hexmap.labels.label(near),
                far=hexmap.labels.label(far),
                run=hexmap.grid.distance(low, near),
                height=height,
                top=max(hexmap.ground.item(near), hexmap.ground.item(far)) + height,
                own=near == low or far == high,
            )
            for near, far in pairwise(path)
            if (height := hexmap.walls.between(near, far))
        ]

    steps = [[low], *_ids_along(hexmap, low, high), [high]]
    for number, (before, step) in enumerate(pairwise(steps), 1):
        if len(step) == 2:
            yield [met(*step)]
            yield [met(*before, side, *steps[number + 1]) for side in step if side != NOWHERE]
        elif len(before) == 1:
            yield [met(*before, *step)]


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
