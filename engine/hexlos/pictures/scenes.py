"""The four kinds of picture: what each says, how it colours the hexes, and what it marks."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hexlos.checks import counted
from hexlos.grid import Ints
from hexlos.lookup import Queries
from hexlos.lookup.changeable import HEX_SETS
from hexlos.lookup.heights import Heights
from hexlos.lookup.watch import Watch
from hexlos.matrix import Mask
from hexlos.pictures import captions, colours, legend, marks, profile
from hexlos.pictures.colours import VIRIDIS, Ramp
from hexlos.pictures.legend import Column, Entry
from hexlos.pictures.lettering import printable
from hexlos.pictures.pen import INK, Colour, Pen, Shades
from hexlos.pictures.view import Viewport
from hexlos.terrain import HexMap
from hexlos.terrain.looks import MapLooks, map_looks


class Colouring(NamedTuple):
    shades: Shades
    key: list[Entry]
    relief: float | NDArray[Any]
    """How strongly slopes are shaded: 0 where lightness is the value."""


class MapScene:
    """The bare map, on which the other scenes build."""

    shows = "map"
    tints_terrain = True
    marked_as = ""
    """What the key calls the marked hexes."""
    palette = colours.ON_SCREEN
    """Another may be set before anything is drawn, and so may another `window`."""
    outlined: Mask | None = None
    """By id, the hexes that a black line goes round."""

    def __init__(self, source: HexMap | Queries) -> None:
        hexmap = source if isinstance(source, HexMap) else source.map
        self.map, grid = hexmap, hexmap.grid
        self.window = Viewport.whole(grid)
        """The part of the map that is shown, at a pitch of 1."""
        self._placed = source.placed if isinstance(source, Queries) else lambda name: {}
        self.shows_hindrance = isinstance(source, HexMap) or bool(source.rules.hindrance_limit)
        """False under rules that ignore hindrance."""
        self.marked: dict[int, Colour] = {}
        self.title = f"{counted(grid.cols, 'column')} by {counted(grid.rows, 'row')}"
        step = legend.length_text(hexmap.level_height)
        levels = "with uneven contours" if hexmap.contours else f"{step} a level"
        added = captions.on_the_map(source) if isinstance(source, Queries) else ""
        self.caption = (
            f"{counted(hexmap.hex_count, 'hex')}, {grid.layout}, rows from the {grid.rows_from}; "
            f"{legend.length_text(hexmap.hex_size)} a hex, {levels}. {added}"
        ).rstrip()

    @cached_property
    def terrain(self) -> MapLooks:
        terrain, washed = map_looks(self.map), self.palette.washed
        return terrain._replace(looks=[t._replace(colour=washed(t.colour)) for t in terrain.looks])

    @cached_property
    def obstacles(self) -> NDArray[Any]:
        """By id, with those that an overlay raises."""
        obstacles = self.map.obstacle.copy()
        for hex_id, height in self._placed("obstacles").items():
            obstacles[hex_id] = max(height, obstacles[hex_id])
        return obstacles

    @cached_property
    def extras(self) -> dict[str, Ints]:
        """What hexes hold besides their terrain, by a name whose first word is its symbol."""
        placed = {"smoke": "smoke", "raised obstacle": "obstacles"} | {n: n for n in HEX_SETS}
        ids = {name: np.fromiter(self._placed(key), np.int64) for name, key in placed.items()}
        return {"crest": np.flatnonzero(self.map.crest & self.map.present)} | ids

    def colour(self, ids: Ints) -> Colouring:
        levels = self.map.level[ids]
        shown = levels[self.map.present[ids]]
        tints = [self.palette.washed(colour) for colour in colours.HEIGHTS]
        ramp = Ramp("level", tints, int(shown.min()), int(shown.max()))
        return Colouring(ramp.shades(levels), [legend.colour_bar(ramp)], 0.3)

    def mark(self, pen: Pen, view: Viewport, labelled: bool) -> None:
        marks.mark_hexes(pen, view, self.map, self.marked, labelled, (0, -1))

    def mark_key(self, view: Viewport, labelled: bool) -> list[Entry]:
        if not view.holds(np.fromiter(self.marked, np.int64)).any():
            return []
        return [legend.icon(self.marked_as, marks.mark_icon(len(self.marked), labelled))]

    def crossed(self, view: Viewport, ids: Ints) -> set[int]:
        """Those of these hexes whose text `mark` may draw through."""
        return set()

    def add_charts(self, column: Column) -> None:
        """What goes under the map and its key."""


class ViewshedScene(MapScene):
    shows, tints_terrain, marked_as = "viewshed", False, "observer"

    def __init__(self, watch: Watch) -> None:
        super().__init__(watch.los)
        self.watch, self.window, self.outlined = watch, _window(watch), watch.mask
        self.marked = dict.fromkeys(watch.ids.tolist(), INK)
        self.title = printable(watch.title, 120)
        # `conditions` states the range and the heights whether or not they were asked for.
        stated = ("within range", "from unit height")
        narrowed = [phrase for phrase in watch.conditions if not phrase.startswith(stated)]
        amount = watch.summary.partition(")")[0] + ")"
        given = captions.conditions(watch.los, watch.heights, watch.max_range)
        self.caption = f"{', '.join([amount, *narrowed])}. {given}"

    def colour(self, ids: Ints) -> Colouring:
        watch, counts, palette = self.watch, self.watch.counts[ids], self.palette
        # Where dead ground is the answer, how many see the rest would only distract.
        most = 1 if watch.hidden else int(watch.counts.max())
        ramp = Ramp("seen by", palette.seen_by_many if most > 1 else [palette.seen], 1, most)
        seen = legend.colour_bar(ramp) if most > 1 else legend.swatch("seen", palette.seen)
        shades, unasked = ramp.shades(counts), ~watch.area[ids] & self.map.present[ids]
        shades[counts == 0], shades[unasked] = palette.hidden, palette.unasked
        entries = [seen, legend.swatch("hidden", palette.hidden)]
        if unasked.any():
            bounds = {"range": watch.max_range, "arc": watch.arc, "zone": watch.within}
            names = " or ".join(name for name, bound in bounds.items() if bound is not None)
            entries.append(legend.swatch(f"outside the {names}", palette.unasked, most=40))
        # Faint on seen ground, which must stay lighter than the rest.
        on_seen, on_hidden = (0.18, 0.36) if palette is colours.ON_SCREEN else (0.08, 0.2)
        on_unseen = np.where(watch.area[ids], on_hidden, 0.06)
        return Colouring(shades, entries, np.where(counts > 0, on_seen * (most == 1), on_unseen))


def _window(watch: Watch) -> Viewport:
    grid = watch.los.map.grid
    limit, area = captions.reach_of(watch.los, watch.max_range), np.flatnonzero(watch.area)
    unlimited = limit is None or not len(watch.ids)
    reach = Viewport.whole(grid) if unlimited else Viewport.around(grid, watch.ids, limit or 0)
    if (watch.within is None and watch.arc is None) or not len(area):
        return reach
    if watch.within is None:
        area = area[reach.holds(area)]
    return Viewport.around(grid, np.append(watch.ids, area), 1)


class ExposureScene(MapScene):
    shows, tints_terrain, marked_as = "exposure", False, "most exposed"

    def __init__(self, los: Queries, heights: Heights) -> None:
        super().__init__(los)
        self.counts, ids = los.exposure(heights=heights), np.flatnonzero(los.map.present)
        counts = self.counts[ids]
        most, least = int(ids[counts.argmax()]), int(ids[counts.argmin()])
        names = [printable(los.map.label(i)) for i in (most, least)]
        self.title, self.marked = "Exposure", {most: INK}
        self._span = int(counts.min()), int(counts.max())
        self.caption = (
            f"Light ground commands, and dark ground is dead. Hex {names[0]} is seen from "
            f"{counted(int(counts.max()), 'other hex')}, and {names[1]} from {counts.min():,}. "
            f"{captions.conditions(los, heights)}"
        )

    def colour(self, ids: Ints) -> Colouring:
        # A square root, or the few summits that far more hexes see would take the whole scale.
        ramp = Ramp("hexes that see it", [*map(self.palette.washed, VIRIDIS)], *self._span, 0.5)
        return Colouring(ramp.shades(self.counts[ids]), [legend.colour_bar(ramp)], 0)


class LineScene(MapScene):
    shows = "line"

    def __init__(self, los: Queries, a: int, b: int, heights: Heights) -> None:
        super().__init__(los)
        self.ends = a, b
        self.sight = sight = los.explain(a, b, heights)
        self.marked = {a: INK, b: INK}
        if sight.blocker is not None and not sight.wall:
            self.marked[los.map.id(sight.blocker)] = colours.BLOCKED
        names = (printable(los.map.label(end)) for end in self.ends)
        self.title = f"{' to '.join(names)}: {'clear' if sight else 'blocked'}"
        given = captions.conditions(los, heights)
        self.caption = f"Range {sight.range}. {printable(sight.verdict, 900)} {given}"
        self.window = Viewport.around(self.map.grid, np.array(self.ends), max(3, sight.range // 8))

    def mark(self, pen: Pen, view: Viewport, labelled: bool) -> None:
        marks.mark_line(pen, view, self.map, self.sight, labelled)

    def mark_key(self, view: Viewport, labelled: bool) -> list[Entry]:
        return [legend.icon("blocker", marks.draw_cross)] * (self.sight.blocker is not None)

    def crossed(self, view: Viewport, ids: Ints) -> set[int]:
        start, end = view.centres(self.ends)
        line, offsets = end - start, view.centres(ids) - start
        along = (offsets @ line / (line @ line or 1)).clip(0, 1)
        near = np.linalg.norm(offsets - along[:, None] * line, axis=1) < 0.62 * view.pitch
        return {*ids[near].tolist(), *self.marked}

    def add_charts(self, column: Column) -> None:
        def draw(pen: Pen) -> None:
            profile.draw_profile(pen, self.map, *self.ends, self.sight, column.width)

        column.height += 12
        column.add(profile.HEIGHT, draw)
        column.key(profile.profile_key(self.map, self.sight))
