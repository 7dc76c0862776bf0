"""Walks one line across a map, and hands what it passes to the plain test."""

import dataclasses
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hexlos.grid import NOWHERE, Ints, positions_along
from hexlos.limits import MAX_HEIGHT
from hexlos.lookup.changeable import PLACED
from hexlos.lookup.heights import too_high
from hexlos.rules import LineWall, Rules, Sight
from hexlos.rules.plain import Crossing, End, Judge, Passed, Step
from hexlos.store import Contents
from hexlos.terrain import NO_GROUND, FineGround, HexMap

if TYPE_CHECKING:
    from hexlos.lookup.live_map import LiveMap


class _Standing(NamedTuple):
    """A map as it now stands. Only the hexes on the line are read, however many have changed."""

    built: HexMap
    changes: "LiveMap | None"

    def get(self, name: str, ids: Any) -> NDArray[Any]:
        values = self.changes.get(name, ids) if self.changes else getattr(self.built, name)[ids]
        return values.astype(np.int64)

    def ground(self, hex_id: int) -> int:
        if self.changes is None:
            return self.built.ground.item(hex_id)
        return int(self.get("level", hex_id) + self.get("crest", hex_id))

    def wall(self, a: int, b: int) -> int:
        if self.changes is None:
            return self.built.walls.between(a, b)
        return 0 if NOWHERE in (a, b) else self.changes.wall(a, b)

    def is_flattened(self, hex_id: int) -> bool:
        """The finer ground of a hex whose level has changed is flat at that level."""
        return bool(self.changes and self.get("level", hex_id) != self.built.level[hex_id])


def explain_line(
    contents: Contents, a: int, b: int, heights: tuple[int, int], changes: "LiveMap | None" = None
) -> Sight:
    """Works the rule for two checked ids. It reads nothing from the matrix."""
    hexmap, rules = contents.hexmap, contents.rules
    now, has_walls = _Standing(hexmap, changes), changes.may_have_walls if changes else hexmap.walls
    if changes and changes.reach:
        shortest = min(changes.reach, rules.max_range or changes.reach)
        rules = dataclasses.replace(rules, max_range=shortest)
    ends = [
        (i, End(hexmap.labels.label(i), now.ground(i) + rules.eye + height, height))
        for i, height in zip((a, b), heights, strict=True)
    ]
    (low, lower), (high, higher) = sorted(ends, key=lambda end: end[1].height)
    if higher.height > MAX_HEIGHT:
        raise too_high()
    gradient, span = hexmap.level_height / hexmap.hex_size, hexmap.grid.distance(a, b)

    def look(start: int, stop: int, near: End, far: End) -> Sight:
        steps = _steps(now, rules, start, stop)
        crossings = list(_crossings(now, start, stop)) if has_walls else []
        sight = Judge(rules, contents.table, gradient, near, far, span).look(steps, crossings)
        if rules.sightline != "peak" and all(map(all, steps)):
            return sight  # the walk met no hole
        holes = tuple(map(hexmap.labels.label, holes_between(hexmap, start, stop)))
        return dataclasses.replace(sight, holes=holes) if holes else sight

    sight = look(low, high, lower, higher)
    if sight.clear and lower.height == higher.height:
        back = look(high, low, higher, lower)
        if not back.clear or back.hindrance > sight.hindrance:
            return back
    return sight


def _steps(now: _Standing, rules: Rules, low: int, high: int) -> Sequence[Step]:
    hexmap = now.built
    if rules.sightline == "peak":
        assert hexmap.fine is not None, "a file built for peaks keeps its fine ground"
        highest = _highest_cells(now, hexmap.fine, low, high)
        ids, levels = np.array([[*highest], [*highest.values()]], np.int64)
        return [[passed] for passed in _passed(now, rules, low, ids, levels)]
    ids, cuts = positions_along(hexmap.grid, low, high, rules.rule_set.corners)
    ids = np.where(hexmap.present[ids], ids, NOWHERE)
    line = _passed(now, rules, low, ids, now.get("level", ids))
    return [line[cut] for cut in cuts]


def _passed(now: _Standing, rules: Rules, low: int, ids: Ints, levels: Ints) -> list[Passed | None]:
    """None for NOWHERE."""
    hexmap, crests = now.built, now.get("crest", ids)
    runs, cover = hexmap.grid.distance(np.array(low), ids), crests + now.get("obstacle", ids)
    columns = (values.tolist() for values in (ids, runs, levels, cover, levels + cover))
    line: list[Passed | None] = list(map(Passed, hexmap.labels.many(ids), *columns))
    extras = np.zeros((1 + len(PLACED), len(ids)), np.int64)
    if rules.hindrance_limit:
        extras[0] = now.get("hindrance", ids)
    if now.changes:
        extras[1:] = [now.changes.get(name, ids) for name in PLACED]
    for at in np.flatnonzero(extras.any(axis=0)).tolist():
        points, smoke_levels, smoke_points, opaque, enemy, friendly = extras[:, at].tolist()
        passed: Any = line[at]
        crest = crests.item(at)
        soft = (passed.top, points), (passed.level + crest + smoke_levels, smoke_points)
        line[at] = passed._replace(
            cover=crest if points else passed.cover,
            soft=[(top, worth) for top, worth in soft if worth],
            opaque=bool(opaque),
            unit="enemy" if enemy else "friendly" if friendly else None,
        )
    for at in np.flatnonzero(ids == NOWHERE).tolist():
        line[at] = None
    return line


def holes_between(hexmap: HexMap, a: int, b: int) -> list[int]:
    """The holes on the line between two centres. One beside a hex, along a side, is not."""
    if hexmap.hex_count == hexmap.grid.size:
        return []
    ids, cuts = positions_along(hexmap.grid, a, b)
    present = hexmap.present[ids] & (ids != NOWHERE)
    if present.all():
        return []
    return [i for cut in cuts if not present[cut].any() for i in ids[cut].tolist() if i != NOWHERE]


def _crossings(now: _Standing, low: int, high: int) -> Iterator[Crossing]:
    hexmap = now.built

    def met(*path: int) -> list[LineWall]:
        return [
            LineWall(
                near=hexmap.labels.label(near),
                far=hexmap.labels.label(far),
                run=hexmap.grid.distance(low, near),
                height=height,
                top=max(now.ground(near), now.ground(far)) + height,
                own=near == low or far == high,
            )
            for near, far in pairwise(path)
            if (height := now.wall(near, far))
        ]

    ids, cuts = positions_along(hexmap.grid, low, high)
    hexes = np.where(hexmap.present[ids], ids, NOWHERE).tolist()
    steps = [[low], *(hexes[cut] for cut in cuts), [high]]
    for number, (before, step) in enumerate(pairwise(steps), 1):
        if len(step) == 2:
            yield [met(*step)]
            yield [met(*before, side, *steps[number + 1]) for side in step if side != NOWHERE]
        elif len(before) == 1:
            yield [met(*before, *step)]


def _highest_cells(now: _Standing, fine: FineGround, a: int, b: int) -> dict[int, int]:
    """The highest level under the line in each hex, in the order that the line enters them."""
    highest: dict[int, int] = {}
    first, last = (
        fine.middle.item(end)
        if now.is_flattened(end) and fine.middle[end] >= 0
        else fine.peak.item(end)
        for end in (a, b)
    )
    for cell in _cells_between(first, last, fine.level.shape[1]):
        hex_id, level = fine.owner.item(cell), fine.level.item(cell)
        if hex_id in (NOWHERE, a, b) or not now.built.present[hex_id]:
            continue
        if now.is_flattened(hex_id):
            highest[hex_id] = int(now.get("level", hex_id))
        elif level != NO_GROUND:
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
