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
from hexlos.lookup.counting import count_seen
from hexlos.lookup.heights import ON_THE_GROUND, Heights, single_heights
from hexlos.lookup.queries import Queries
from hexlos.lookup.sectors import EVERYWHERE, Sector, covered, turned
from hexlos.lookup.units import checked_units
from hexlos.matrix import Mask
from hexlos.terrain import Hexes

_MOST_NAMED = 4

Value = TypeVar("Value")


def _kept(work: Callable[[Any], Value]) -> "cached_property[Value]":
    """For work that goes by `steps`. In Python 3.11, a cached property has one lock for all
    instances, so a Watch that waits between two steps would hold up every other."""
    kept = cached_property(work)
    vars(kept)["lock"] = nullcontext()
    return kept


@dataclass(frozen=True, eq=False)
class Watch:
    """A question about a file, an overlay or a game. It is about a game as it now stands.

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
        checked = vars(self)  # the way to set the fields of a frozen dataclass
        checked["los"] = self.los.snapshot()
        checked["heights"] = single_heights(self.heights)
        checked["hidden"] = switch(self.hidden, "`hidden`", QueryError)
        _ = self.ids, self._within, self._sector  # so that a bad one is refused at once

    @cached_property
    def ids(self) -> Ints:
        """The observers, each once, in the order given."""
        return self._distinct(self.observers)

    @_kept
    def area(self) -> Mask:
        """By id, what is asked about: the hexes of `within` in some observer's range and arc."""
        if self._sector == EVERYWHERE:
            return self._within
        return self._within & covered(self.los._hexes.grid, self.ids, self._sector, self.steps)

    @_kept
    def counts(self) -> NDArray[np.int32]:
        """By id: how many observers see each hex of the area, and 0 outside it."""
        counts = np.zeros(len(self._within), np.int32)
        targets = np.flatnonzero(self._within)
        counts[targets] = count_seen(
            self.los._engine, self.ids, targets, self.heights, self._sector, self.steps
        )
        return counts

    @_kept
    def mask(self) -> Mask:
        """By id, the answer: the hexes of the area that are seen or, if `hidden`, are not."""
        return self.area & (self.counts == 0) if self.hidden else self.counts > 0

    @property
    def share(self) -> float:
        """The part of the area that is in `mask`, from 0 to 1. Of no area, it is 0."""
        return int(self.mask.sum()) / max(1, int(self.area.sum()))

    def commanding(self, most: int = 10, *, apart: int = 1) -> list[tuple[int, int]]:
        """The observers that see most of the area, best first: each one's id, and how many other
        hexes it sees. If `hidden`, those that see least. Among equals, the lower id comes first.

        A hex is passed over if its range to a better one in the list is less than `apart`.

        >>> los = hexlos.build(hexlos.HexMap.from_arrays([[0, 0, 5, 0, 0, 0]], layout="odd-r"))
        >>> hexlos.Watch(los).commanding(2)
        [(2, 5), (3, 3)]
        >>> hexlos.Watch(los).commanding(2, apart=2)
        [(2, 5), (4, 3)]
        """
        most, ids = whole(most, "`most`", 1, MAX_NUMBER, QueryError), np.sort(self.ids)
        apart = whole(apart, "`apart`", 1, MAX_NUMBER, QueryError)
        looking_back = self.heights[::-1], turned(self._sector), self.steps
        seen = count_seen(self.los._engine, np.flatnonzero(self._within), ids, *looking_back)
        seen = seen - self._within[ids]
        ranked = (seen if self.hidden else -seen).argsort(kind="stable")
        best = ranked[:most] if apart == 1 else ranked[self._spaced(ids[ranked], most, apart)]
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
    def _sector(self) -> Sector:
        sector = self.max_range, self.facing, self.arc
        return checked_units(self.los._hexes, [], ON_THE_GROUND, sector)[0].sector

    @cached_property
    def _within(self) -> Mask:
        mask = np.zeros_like(self.los._hexes.present)
        mask[self._distinct(self.within)] = True
        return mask

    def _spaced(self, ids: Ints, most: int, apart: int) -> list[int]:
        """The places in `ids` of the first hexes that are `apart` from all taken before them."""
        taken: list[int] = []
        left = np.arange(len(ids))
        for some in self.steps(min(most, len(ids))):
            while len(left) and len(taken) < min(most, some.stop or most):
                taken.append(left.item(0))
                left = left[self.los._hexes.grid.distance(ids[left[:1]], ids[left]) >= apart]
        return taken

    def _distinct(self, hexes: Hexes | None) -> Ints:
        if hexes is None:
            return np.flatnonzero(self.los._hexes.present)
        ids = self.los._hexes.members(hexes)
        return ids[np.sort(np.unique(ids, return_index=True)[1])]

    def _named(self, given: Hexes | None, ids: Ints) -> str:
        if given is None:
            return "anywhere"
        items = given if isinstance(given, list | tuple) else [given]
        if 0 < len(items) <= _MOST_NAMED and all(isinstance(item, str) for item in items):
            hexmap = self.los._hexes
            names = (i.strip() if i[:1] == "@" else hexmap.label(i) for i in map(str, items))
            return ", ".join(dict.fromkeys(names))
        if 0 < len(ids) <= _MOST_NAMED:
            return ", ".join(map(self.los._hexes.label, ids.tolist()))
        return counted(len(ids), "hex")
