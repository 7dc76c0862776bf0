"""Watch: who looks, and at what. Commands, exports, pictures and the viewer all ask through it."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from hexlos.checks import counted, switch, whole, wrong
from hexlos.errors import QueryError
from hexlos.grid import Ints
from hexlos.limits import MAX_NUMBER
from hexlos.lookup.blocks import Steps, at_once
from hexlos.lookup.census import census
from hexlos.lookup.heights import ON_THE_GROUND, Heights, are_stored, single_heights
from hexlos.lookup.line_of_sight import LineOfSight
from hexlos.lookup.queries import Queries
from hexlos.lookup.sectors import Sectors
from hexlos.lookup.stencil import Stencil
from hexlos.matrix import Mask
from hexlos.terrain import Hexes

_MOST_NAMED = 4
_FEW = 16
"""So many viewsheds, or those of a sixteenth of the map, cost less than a `census`."""

Value = TypeVar("Value")


def _kept(work: Callable[[Any], Value]) -> "cached_property[Value]":
    """For work that goes by `steps`. In Python 3.11, a cached property has one lock for all
    instances, so a Watch that waits between two steps would hold up every other."""
    kept = cached_property(work)
    vars(kept)["lock"] = nullcontext()
    return kept


@dataclass(frozen=True, eq=False)
class Watch:
    """A question about a file, an overlay or a game. It keeps its answers: after a change to a
    game, make another.

    observers               who looks: hexes or "@zones". None stands for every hex
    heights                 the unit heights of those who look, and of what they look at
    max_range, facing, arc  as for `viewshed`, with one value for all observers
    within                  only these hexes or "@zones" are asked about
    hidden                  ask for dead ground: what is asked about, and seen by none
    steps                   cuts a count into slices, between which a server can stop long work

    >>> los = hexlos.build(hexlos.HexMap.from_arrays([[0, 0, 5, 0, 0, 0]], layout="odd-r"))
    >>> dead = hexlos.Watch(los, "00.00", max_range=4, hidden=True)
    >>> dead.mask.nonzero()[0].tolist(), dead.sentence
    ([3, 4], 'Hidden from 00.00: 2 of 5 hexes (40.0%), within range 4.')
    """

    los: Queries
    observers: Hexes | None = None
    _: KW_ONLY
    heights: Heights = ON_THE_GROUND
    max_range: int | None = None
    facing: float | None = None
    arc: float | None = None
    within: Hexes | None = None
    hidden: bool = False
    steps: Steps = field(default=at_once, repr=False)

    def __post_init__(self) -> None:
        for name in ("max_range", "facing", "arc"):
            if isinstance(value := getattr(self, name), list | tuple | np.ndarray):
                raise wrong(f"`{name}`", value, "give one number for all observers", QueryError)
        Sectors.checked(1, self.max_range, self.facing, self.arc)
        checked = vars(self)  # the way to set the fields of a frozen dataclass
        checked["heights"] = single_heights(self.heights)
        checked["hidden"] = switch(self.hidden, "`hidden`", QueryError)
        _ = self.ids, self._within  # so that a bad hex is refused at once

    @cached_property
    def ids(self) -> Ints:
        """The observers, each once, in the order given."""
        return self._distinct(self.observers)

    @_kept
    def area(self) -> Mask:
        """By id, what is asked about: the hexes of `within` in some observer's range and arc."""
        sectors, grid = Sectors.checked(1, self.max_range, self.facing, self.arc), self.los.map.grid
        if sectors is None:
            return self._within
        stencil, covered = Stencil(grid, sectors, grid.diameter), np.zeros_like(self._within)
        for some in self.steps(len(self.ids)):
            covered |= stencil.cover(self.ids[some])
        return self._within & covered

    @_kept
    def counts(self) -> NDArray[np.int32]:
        """By id: how many observers see each hex of the area, and 0 outside it."""
        counts = np.zeros(len(self._within), np.int32)
        targets = np.flatnonzero(self._within)
        counts[targets] = self._tally(self.ids, targets, turned=False)
        return counts

    @_kept
    def mask(self) -> Mask:
        """By id, the answer: the hexes of the area that are seen or, if `hidden`, are not."""
        return self.area & (self.counts == 0) if self.hidden else self.counts > 0

    @property
    def share(self) -> float:
        """The part of the area that is in `mask`, from 0 to 1. Of no area, it is 0."""
        return int(self.mask.sum()) / max(1, int(self.area.sum()))

    def commanding(self, most: int = 10) -> list[tuple[int, int]]:
        """The observers that see most of the area, best first: each one's id, and how many other
        hexes it sees. If `hidden`, those that see least. Among equals, the lower id comes first.

        >>> los = hexlos.build(hexlos.HexMap.from_arrays([[0, 0, 5, 0, 0, 0]], layout="odd-r"))
        >>> hexlos.Watch(los).commanding(2)
        [(2, 5), (3, 3)]
        """
        most, ids = whole(most, "`most`", 1, MAX_NUMBER, QueryError), np.sort(self.ids)
        seen = self._tally(np.flatnonzero(self._within), ids, turned=True) - self._within[ids]
        best = (seen if self.hidden else -seen).argsort(kind="stable")[:most]
        return list(zip(ids[best].tolist(), seen[best].tolist(), strict=True))

    @property
    def title(self) -> str:
        """Such as "Hidden from @ridge"."""
        return f"{'Hidden' if self.hidden else 'Seen'} from {self._named(self.observers, self.ids)}"

    @property
    def conditions(self) -> list[str]:
        """What narrows the question, in phrases such as "within range 12"."""
        phrases = []
        if self.within is not None:
            phrases.append(f"in {self._named(self.within, np.flatnonzero(self._within))}")
        if self.max_range is not None:
            phrases.append(f"within range {self.max_range}")
        if self.facing is not None:
            phrases.append(f"facing {self.facing % 360:g}° over an arc of {self.arc:g}°")
        if any(self.heights):
            phrases.append("from unit height {} to unit height {}".format(*self.heights))
        return phrases

    @property
    def summary(self) -> str:
        """Such as "12 of 40 hexes (30.0%), in @ford, within range 12." """
        found, asked = int(self.mask.sum()), int(self.area.sum())
        share = min(max(self.share, 0.001), 0.999) if 0 < found < asked else self.share
        amount = f"{found:,} of {counted(asked, 'hex')} ({share:.1%})"
        return ", ".join([amount, *self.conditions]) + "."

    @property
    def sentence(self) -> str:
        """The title and the summary, for a caption."""
        return f"{self.title}: {self.summary}"

    @cached_property
    def _within(self) -> Mask:
        mask = np.zeros_like(self.los.map.present)
        mask[self._distinct(self.within)] = True
        return mask

    def _distinct(self, hexes: Hexes | None) -> Ints:
        if hexes is None:
            return np.flatnonzero(self.los.map.present)
        ids = self.los.map.members(hexes)
        return ids[np.sort(np.unique(ids, return_index=True)[1])]

    def _tally(self, units: Ints, targets: Ints, turned: bool) -> NDArray[Any]:
        """For each target, how many of the units see it or, if `turned`, are seen by it.

        Sight is the same both ways, so the looking is done by whichever are fewer.
        """
        los, asked = self.los, self._asked(turned)
        stored = (
            los if isinstance(los, LineOfSight) and are_stored(self.heights, los.rules) else None
        )
        if stored and self.max_range is self.facing is None and len(units) == los.map.hex_count:
            return los.exposure(heights=asked["heights"])[targets] + 1
        among, back = np.zeros_like(self._within), self._asked(not turned)
        among[units] = True
        if stored and min(len(units), len(targets)) > max(_FEW, los.map.hex_count // 16):
            heights, *sector = back.values()
            others = census(stored, among, heights, Sectors.checked(1, *sector), self.steps)
            return (others + among)[targets]
        counts = np.zeros(len(targets), np.int32)
        for some in self.steps(min(len(units), len(targets))):
            if len(units) <= len(targets):
                counts += los.count_seen_by(units[some], **asked)[targets]
            else:
                looking = targets[some].tolist()
                counts[some] = [among[los.visible_ids(one, **back)].sum() for one in looking]
        return counts

    def _asked(self, turned: bool) -> dict[str, Any]:
        """The arguments of a query, as put by the observers or, if `turned`, by their targets."""
        facing = None if self.facing is None else self.facing % 360 + 180 * turned
        heights = self.heights[::-1] if turned else self.heights
        return {"heights": heights, "max_range": self.max_range, "facing": facing, "arc": self.arc}

    def _named(self, given: Hexes | None, ids: Ints) -> str:
        if given is None:
            return "anywhere"
        items = given if isinstance(given, list | tuple) else [given]
        if 0 < len(items) <= _MOST_NAMED and all(isinstance(item, str) for item in items):
            hexmap = self.los.map
            names = (i.strip() if i[:1] == "@" else hexmap.label(i) for i in map(str, items))
            return ", ".join(dict.fromkeys(names))
        if 0 < len(ids) <= _MOST_NAMED:
            return ", ".join(map(self.los.map.label, ids.tolist()))
        return counted(len(ids), "hex")


def given_observers(observers: Hexes | None) -> Hexes | None:
    """None for `()`, the default of `render` and `export`. Any other empty list is nobody."""
    return None if isinstance(observers, tuple) and not observers else observers
