"""A colour for each hex. Meaning shows in lightness as well as hue, for colour-blind readers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hexlos.grid import NEIGHBOURS, NOWHERE, Ints
from hexlos.pictures.pen import INK, PAPER, Colour, Shades
from hexlos.terrain import HexMap
from hexlos.terrain.looks import MapLooks

HIDDEN: Colour = (88, 108, 138)
SEEN: Colour = (255, 208, 92)
BLOCKED: Colour = (196, 62, 0)
CLEAR: Colour = (0, 98, 168)

_HEXES_AT_ONCE = 1 << 15
SEEN_BY_MANY = ((244, 178, 70), (255, 222, 120), (255, 252, 226))
HEIGHTS = ((246, 245, 232), (232, 220, 186), (208, 182, 140), (172, 140, 108))
VIRIDIS = (
    *((68, 1, 84), (71, 44, 123), (58, 82, 139), (44, 114, 142), (32, 144, 140)),
    *((40, 174, 127), (94, 201, 97), (173, 220, 48), (253, 231, 36)),
)
"""Even samples of the colour scale by Stéfan van der Walt and Nathaniel Smith, which is CC0."""


@dataclass(frozen=True)
class Ramp:
    """Colours for the values from `low` to `high`."""

    name: str
    stops: Sequence[Colour]
    low: int
    high: int
    power: float = 1
    """Below 1, gives more of the colours to the low values."""

    def shades(self, values: NDArray[Any]) -> Shades:
        shares = (values.astype(np.float32) - self.low).clip(0) / max(self.high - self.low, 1)
        return self.along(shares**self.power)

    def along(self, shares: ArrayLike) -> Shades:
        places, share = np.linspace(0, 1, len(self.stops)), np.asarray(shares)
        channels = [np.interp(share, places, channel) for channel in np.transpose(self.stops)]
        return np.stack(channels, axis=-1, dtype=np.float32)


class Palette(NamedTuple):
    """`unasked` is for hexes outside the question: in lightness, between seen and hidden."""

    seen: Colour
    seen_by_many: Sequence[Colour]
    hidden: Colour
    unasked: Colour
    wash: float
    """The share of white in the tints of levels and terrain."""
    relief: tuple[float, float]
    """How strongly slopes are shaded, in bare hexes and in labelled ones."""

    def washed(self, colour: Colour) -> Colour:
        red, green, blue = (round(part + (255 - part) * self.wash) for part in colour)
        return red, green, blue


ON_SCREEN = Palette(SEEN, SEEN_BY_MANY, HIDDEN, (168, 168, 166), 0, (1.3, 0.6))
ON_PAPER = Palette(
    (255, 246, 204),
    ((255, 222, 140), (255, 254, 240)),
    (148, 161, 184),
    (206, 206, 204),
    0.3,
    (0.8, 0),
)
"""Paler, to spare ink and to keep dark text legible in grey."""


def with_terrain(ground: Shades, terrain: MapLooks, ids: Ints) -> Shades:
    """Terrain over the height tints, which show through a little."""
    by_kind = [terrain.looks[kind[0]].colour if kind else (-1, -1, -1) for kind in terrain.kinds]
    colours = np.array(by_kind, np.float32)[terrain.codes[ids]]
    return np.where(colours < 0, ground, 0.85 * colours + 0.15 * ground)


def inks(shades: Shades) -> list[Colour]:
    """Dark or light, whichever reads better on each shade."""
    return [INK if light else PAPER for light in (shades @ (0.3, 0.59, 0.11) > 128).tolist()]


def shaded(shades: Shades, light: NDArray[Any]) -> Shades:
    """Towards white on slopes that face the light, and towards black on the others."""
    amount = light.astype(np.float32)[:, None]
    change: Shades = amount * np.where(amount > 0, 0.8 * (255 - shades), shades)
    return shades + change


def hillshade(hexmap: HexMap, ids: Ints) -> NDArray[np.float32]:
    """From -1 to 1: how squarely each hex faces a light at the top left."""
    parts = np.array_split(ids, len(ids) // _HEXES_AT_ONCE + 1)
    facing = np.concatenate([_rise_away_from_light(hexmap, part) for part in parts])
    # Scaled to the map's own slopes, so that plains and mountains both show their shape.
    usual = max(float(np.sqrt(np.mean(facing**2))), 2.5)
    return np.tanh(facing / (2 * usual), dtype=np.float32)


def _rise_away_from_light(hexmap: HexMap, ids: Ints) -> NDArray[np.float32]:
    grid, level = hexmap.grid, hexmap.level[ids].astype(np.float32)
    q, r = grid.axial(ids)
    facing = np.zeros(len(ids), np.float32)
    for dq, dr in NEIGHBOURS:
        others = grid.id_at_axial(q + dq, r + dr)
        rise = (hexmap.level[others] - level) * ((others != NOWHERE) & hexmap.present[others])
        facing += rise * float(np.sum(grid.on_page(dq, dr)))
    return facing * hexmap.present[ids]
