"""The four kinds of picture: what each says, how it colours the hexes, and what it marks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from hexlos.grid import Ints
from hexlos.lookup import Queries
from hexlos.lookup.heights import Heights
from hexlos.pictures import colours, legend, marks
from hexlos.pictures.colours import Ramp, Shades
from hexlos.pictures.legend import Entry
from hexlos.pictures.pen import Pen, printable
from hexlos.pictures.profile import profile, profile_key
from hexlos.pictures.view import View, Window
from hexlos.terrain import HexMap
from hexlos.viridis import VIRIDIS

_MOST_NAMED = 4


class MapScene:
    """The bare map, on which the other scenes build."""

    shows = "map"
    tints_terrain = True

    def __init__(self, source: HexMap | Queries) -> None:
        hexmap = source if isinstance(source, HexMap) else source.map
        self.map, grid = hexmap, hexmap.grid
        self.shows_hindrance = isinstance(source, HexMap) or bool(source.rules.hindrance_limit)
        """Not under rules that ignore it."""
        self.marked: list[int] = []
        """The hexes that get a ring or a cross, and so no label."""
        self.title = f"{_counted(grid.cols, 'column')} by {_counted(grid.rows, 'row')}"
        self.caption = (
            f"{_counted(hexmap.hex_count, 'hex')}, {grid.layout}, rows from the {grid.rows_from}; "
            f"{legend.length_text(hexmap.hex_size)} a hex, "
            f"{legend.length_text(hexmap.level_height)} a level."
        )

    def window(self) -> Window:
        return Window.whole(self.map.grid)

    def colour(self, ids: Ints) -> tuple[Shades, list[Entry]]:
        """A shade for each of these hexes, and the key to them."""
        levels = self.map.level[ids]
        shown = levels[self.map.present[ids]]
        ramp = Ramp("level", colours.HEIGHTS, int(shown.min()), int(shown.max()))
        return ramp.shades(levels), [legend.colour_bar(ramp)]

    def shading(self, ids: Ints) -> float | NDArray[Any]:
        """How strongly the relief shows."""
        return 0.3

    def zones(self, ids: Ints) -> NDArray[Any]:
        """Where these values differ, a darker edge runs between the hexes."""
        levels = self.map.level[ids]
        # On steep ground every edge would be a contour.
        return levels * (len(np.unique(levels)) <= 16)

    def mark(self, pen: Pen, view: View) -> list[Entry]:
        """Draws over the hexes, and gives the key to what it drew."""
        return []

    def panels(self, width: int) -> list[Image.Image]:
        """What goes under the map and its key."""
        return []


class ViewshedScene(MapScene):
    shows, tints_terrain = "viewshed", False

    def __init__(self, los: Queries, observers: Ints, heights: Heights) -> None:
        super().__init__(los)
        self.observers, self.reach = observers, los.rules.max_range
        self.counts, self.marked = los.count_seen_by(observers, heights=heights), observers.tolist()
        names = ", ".join(printable(los.map.label(i)) for i in observers[:_MOST_NAMED])
        many = len(observers) > _MOST_NAMED
        self.title = f"Seen from {_counted(len(observers), 'hex') if many else names}"
        seen, count = np.count_nonzero(self.counts), los.map.hex_count
        self.caption = (
            f"{seen:,} of {_counted(count, 'hex')} ({seen / count:.1%}). {_settings(los, heights)}"
        )

    def window(self) -> Window:
        if self.reach is None:
            return super().window()
        return Window.around(self.map.grid, self.observers, self.reach + 2)

    def colour(self, ids: Ints) -> tuple[Shades, list[Entry]]:
        counts, most = self.counts[ids], int(self.counts.max())
        ramp = Ramp("seen by", colours.SEEN_BY_MANY if most > 1 else [colours.SEEN], 1, most)
        seen = legend.colour_bar(ramp) if ramp.high > 1 else legend.swatch("seen", colours.SEEN)
        shades = ramp.shades(counts)
        shades[counts == 0] = colours.HIDDEN
        return shades, [seen, legend.swatch("hidden", colours.HIDDEN)]

    def shading(self, ids: Ints) -> float | NDArray[Any]:
        # Faint on seen ground, which must stay lighter than hidden ground; and none there when
        # lightness shows how many observers see a hex.
        return np.where(self.counts[ids] > 0, 0.18 * (self.counts.max() == 1), 0.36)

    def zones(self, ids: Ints) -> NDArray[Any]:
        return self.counts[ids] > 0

    def mark(self, pen: Pen, view: View) -> list[Entry]:
        marks.mark_hexes(pen, view, self.map, self.marked)
        return [legend.icon("observer", marks.draw_ring)]


class ExposureScene(MapScene):
    shows, tints_terrain = "exposure", False

    def __init__(self, los: Queries, heights: Heights) -> None:
        super().__init__(los)
        self.counts, ids = los.exposure(heights=heights), np.flatnonzero(los.map.present)
        counts = self.counts[ids]
        self.most, least = int(ids[counts.argmax()]), int(ids[counts.argmin()])
        names = [printable(los.map.label(i)) for i in (self.most, least)]
        self.title, self.marked = "Exposure", [self.most]
        # A square root, or the few summits that far more hexes see would take the whole scale.
        self.ramp = Ramp("hexes that see it", VIRIDIS, int(counts.min()), int(counts.max()), 0.5)
        self.caption = (
            f"Light ground commands, and dark ground is dead. Hex {names[0]} is seen from "
            f"{_counted(counts.max(), 'other hex')}, and {names[1]} from {counts.min():,}. "
            f"{_settings(los, heights)}"
        )

    def colour(self, ids: Ints) -> tuple[Shades, list[Entry]]:
        return self.ramp.shades(self.counts[ids]), [legend.colour_bar(self.ramp)]

    def shading(self, ids: Ints) -> float | NDArray[Any]:
        return 0.0  # lightness is the value here

    def zones(self, ids: Ints) -> NDArray[Any]:
        return np.zeros(len(ids), np.bool_)

    def mark(self, pen: Pen, view: View) -> list[Entry]:
        marks.mark_hexes(pen, view, self.map, self.marked)
        return [legend.icon("most exposed", marks.draw_ring)] * view.window.holds(self.most)


class LineScene(MapScene):
    shows = "line"

    def __init__(self, los: Queries, a: int, b: int, heights: Heights) -> None:
        super().__init__(los)
        self.ends = a, b
        self.sight = sight = los.explain(a, b, heights)
        self.marked = (
            [a, b] if sight.blocker is None or sight.wall else [a, b, los.map.id(sight.blocker)]
        )
        names = (printable(los.map.label(end)) for end in self.ends)
        self.title = f"{' to '.join(names)}: {'clear' if sight else 'blocked'}"
        self.caption = (
            f"Range {sight.range}. {printable(sight.verdict, 300)} {_settings(los, heights)}"
        )

    def window(self) -> Window:
        return Window.around(self.map.grid, np.array(self.ends), max(3, self.sight.range // 8))

    def mark(self, pen: Pen, view: View) -> list[Entry]:
        marks.mark_line(pen, view, self.map, self.sight)
        return [legend.icon("blocker", marks.draw_cross)] * (self.sight.blocker is not None)

    def panels(self, width: int) -> list[Image.Image]:
        side_view = profile(self.map, *self.ends, self.sight, width)
        return [side_view, legend.key(profile_key(self.map, self.sight), width)]


def _settings(los: Queries, heights: Heights) -> str:
    units = "From unit height {} to unit height {}. ".format(*heights)
    return f"{units * any(heights)}Rules: {los.rules}."


def _counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}" + ("" if count == 1 else "es" if thing.endswith("x") else "s")
