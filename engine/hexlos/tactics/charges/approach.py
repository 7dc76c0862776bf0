"""The cheapest way to bring a charger's front against one face: advance, wheel, advance.

Any one path is measured exactly, so a path that is found is always legal. The best is searched
for. For a given first advance, the wheels tried are every whole degree and every angle that just
grazes a corner, which finds gaps of exactly the unit's width; then finer angles about the best.
The first advance is tried in even steps, and wherever it lines the unit up with two corners, which
finds such a gap at any angle. It is then narrowed down in the same way.
"""

import math
from types import EllipsisType
from typing import NamedTuple

import numpy as np

from hexlos.grid.layout import Floats, Ints
from hexlos.tactics.tabletop import outlines
from hexlos.tactics.tabletop.orders import Advance, Order, Wheel
from hexlos.tactics.tabletop.sweeps import TOUCH, Block, Spans, covered, in_box, lane_extent, merged
from hexlos.tactics.tabletop.table import Table
from hexlos.tactics.tabletop.units import Unit
from hexlos.tactics.tabletop.wheels import wheel_costs

MAX_WHEEL = 180
_FIRST_ADVANCES, _MOST_CORNERS = 24, 48
_MARGIN = TOUCH / 4
"""Tighter than a touch, so that a path which uses up the margin still passes every later check."""
_WORTHWHILE = 10 * TOUCH
"""A path with more parts must be this much cheaper to be preferred."""
_PAIRS_AT_ONCE = 50_000


class Path(NamedTuple):
    """Advance, wheel (negative to the left), and advance again."""

    cost: float
    before: float = 0
    degrees: float = 0
    after: float = 0

    @property
    def orders(self) -> list[Order]:
        wheel = Wheel("right" if self.degrees > 0 else "left", abs(self.degrees))
        parts = (self.before, self.degrees, self.after)
        orders: tuple[Order, ...] = (Advance(self.before), wheel, Advance(self.after))
        return [order for order, extent in zip(orders, parts, strict=True) if extent]


_NO_PATH = Path(math.inf)


def best_path(
    table: Table, charger: Unit, target: Unit, face: Floats, *, may_wheel: bool = True
) -> Path | None:
    """The cheapest path to the face, an edge of the target, however far; None if there is none."""
    search = _Search(table, charger, target, face)
    best = search.straight()
    if may_wheel and best.cost > search.least_cost(0) + _WORTHWHILE:
        best = _better(best, search.wheel_after(0))
        best = _better(best, search.wheel_later(best.cost))
    return best if math.isfinite(best.cost) else None


def _better(simpler: Path, other: Path) -> Path:
    return other if other.cost < simpler.cost - _WORTHWHILE else simpler


class _Search:
    """Works in the charger's own frame, so that where the table lies cannot matter."""

    def __init__(self, table: Table, charger: Unit, target: Unit, face: Floats) -> None:
        def own(points: Floats) -> Floats:
            return np.round(charger.to_own(points), 8)

        self.settings = table.settings
        self.block = Block(charger.frontage, charger.depth, _MARGIN)
        self.face, self.target = own(face)[None], own(target.corners)[None]
        self.furthest = float(np.linalg.norm(self.face, axis=-1).max())
        near = table.around(charger, self.furthest + 2 * charger.diagonal)
        # A path stays within two diagonals of the box round its start, its wheel and the face.
        box = np.vstack([self.face[0], (0, 0), (0, self.furthest)])
        low, high = box.min(axis=0) - 2 * charger.diagonal, box.max(axis=0) + 2 * charger.diagonal
        rounded = (np.round(pieces.corners, 8) for pieces in near)
        self.solid, self.slow = (pieces[in_box(pieces, low, high)] for pieces in rounded)
        self.slowing = 1 / self.settings.hindered_speed - 1

    def least_cost(self, before: float) -> float:
        """A lower bound for paths that first advance `before`: that, plus the gap to the face."""
        half = self.block.frontage / 2
        return before + outlines.gap(np.array([(-half, before), (half, before)]), self.face[0])

    def straight(self) -> Path:
        costs, distances = self._last_advances(0, np.zeros(1), 1)
        return Path(float(costs[0]), after=float(distances[0]))

    def wheel_later(self, to_beat: float) -> Path:
        """The best path that advances before it wheels."""
        clear = float(self.block.advance_spans(self.solid)[0].min(initial=self.furthest))
        step, best = max(clear, 0) / _FIRST_ADVANCES, _NO_PATH

        def attempt(before: float) -> Path:
            hopeless = self.least_cost(before) >= min(best.cost, to_beat)
            return best if hopeless or not 0 < before <= clear else self.wheel_after(before)

        for before in np.linspace(step, clear, _FIRST_ADVANCES).tolist():
            best = min(best, attempt(before))
        for cost, before in self._pinched(clear):
            if cost < min(best.cost, to_beat) - _WORTHWHILE:
                best = min(best, attempt(before))
        while (step := step / 2) > _WORTHWHILE:
            centre = best.before if best.cost < to_beat else 0
            best = min(best, attempt(centre - step), attempt(centre + step))
        return best

    def _pinched(self, clear: float) -> list[tuple[float, float]]:
        """The least cost and the first advance of the best paths that graze two corners."""
        corners = np.unique(self.solid.reshape(-1, 2), axis=0)
        detours = sum(np.hypot(*(corners - end).T) for end in (0, self.face[0].mean(axis=0)))
        corners = np.vstack([self.face[0], corners[np.argsort(detours)[:_MOST_CORNERS]]])
        inwards = self.target[0].mean(axis=0) - self.face[0].mean(axis=0)
        found: dict[float, float] = {}
        for sign in (1, -1):
            before, degrees = self.block.pinches(corners, sign)
            # From in front of the face: to slide along it to its corner is to charge another.
            head_on = np.cos(np.radians(sign * degrees) - math.atan2(*inwards)) > 1e-6
            possible = head_on & (before > 0) & (before <= clear)
            before, degrees = before[possible], degrees[possible]
            wheels = wheel_costs(self.block.frontage, degrees, self.settings.wheel)
            costs = before + wheels + self._last_advances(before, degrees, sign)[0]
            for cost, advance in zip(costs.tolist(), before.round(8).tolist(), strict=True):
                found[advance] = min(cost, found.get(advance, math.inf))
        return sorted((cost, advance) for advance, cost in found.items())[:_FIRST_ADVANCES]

    def wheel_after(self, before: float) -> Path:
        """The best path whose first advance is `before`."""
        spent = before + self.slowing * float(covered(self.block.advance_spans(self.slow), before))
        right, left = (self._best_wheel(before, sign) for sign in (1, -1))
        best = left if left.cost < right.cost - _MARGIN else right
        return best._replace(cost=best.cost + spent)

    def _best_wheel(self, before: float, sign: int) -> Path:
        back = np.array([0, before])
        corners = np.concatenate([self.face[0], self.solid.reshape(-1, 2)]) - back
        along = np.diff(self.face[0], axis=0)[0]
        flush = -sign * math.degrees(math.atan2(along[1], along[0])) % 180
        tried = np.concatenate(
            [np.arange(1, MAX_WHEEL + 1), self.block.grazing_wheels(corners, sign), [flush]]
        )
        most = float(self.block.wheel_spans(self.solid - back, sign)[0].min(initial=MAX_WHEEL))
        tried = np.unique(np.append(tried[tried < most], most))
        slow: Spans | None = None
        best = _NO_PATH
        for width in (1, 1 / 20, 1 / 400):
            last_costs, distances = self._last_advances(before, tried, sign)
            if np.isinf(last_costs).all():
                break
            slow = slow or merged(self.block.wheel_spans(self.slow - back, sign))
            wheels = wheel_costs(self.block.frontage, tried, self.settings.wheel)
            slowed_share = covered(slow, tried) / np.maximum(tried, 1e-12)
            costs = wheels * (1 + slowed_share * self.slowing) + last_costs
            pick = int(costs.argmin())
            angle, after = float(tried[pick]), float(distances[pick])
            if costs[pick] < best.cost - _MARGIN:
                best = Path(float(costs[pick]), before, sign * angle, after)
            tried = np.clip(abs(best.degrees) + np.linspace(-width, width, 41), 0, most)
        return best

    def _last_advances(
        self, before: float | Floats, degrees: Floats, sign: int
    ) -> tuple[Floats, Floats]:
        """The cost and length of the last advance after each wheel; infinite if it fails."""
        backs = np.broadcast_to(before, degrees.shape)[:, None, None, None] * (0, 1)

        def seen(pieces: Floats, which: Ints | EllipsisType = ...) -> Floats:
            return self.block.after_wheels(pieces - backs[which], degrees[which], sign)

        # The lane is a little wide for the target, since corner to corner is contact.
        wide = self.block.frontage / 2 + _MARGIN
        both = np.concatenate([self.face[:, [0, 1, 1, 1]], self.target])
        to_face, to_target = lane_extent(seen(both), wide)[0].T
        meets = np.isfinite(to_face) & (to_face >= -2 * _MARGIN) & (to_face <= to_target + _MARGIN)
        distances, costs = np.maximum(to_face, 0), np.full(len(degrees), np.inf)

        batches = meets.sum() * (len(self.solid) + len(self.slow)) // _PAIRS_AT_ONCE + 1
        for batch in np.array_split(np.flatnonzero(meets), batches) if meets.any() else ():
            starts, _ = self.block.advance_spans(seen(self.solid, batch))
            batch = batch[distances[batch] <= starts.min(axis=1, initial=np.inf) + 2 * _MARGIN]
            slow = self.block.advance_spans(seen(self.slow, batch))
            costs[batch] = distances[batch] + self.slowing * covered(slow, distances[batch])
        return costs, distances
