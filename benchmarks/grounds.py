"""The maps that the benchmarks build: real ground, and seeded synthetic ground."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import rasterio
from numpy.typing import NDArray

from hexlos import HexMap, Rules

MAPS = Path(__file__).resolve().parent.parent / "maps"
BATTLEFIELD = 100
"""The side of the map that `armies` stand on."""


def jacksboro(side: int, level_height: str = "20ft") -> HexMap:
    """The top left cells of the sample raster, each taken as one hex."""
    with rasterio.open(MAPS / "jacksboro.tif") as raster:
        metres = raster.read(1)[:side, :side]
    levels = np.floor(metres / HexMap.from_arrays([[0]], level_height=level_height).level_height)
    return HexMap.from_arrays(levels, layout="odd-r", level_height=level_height)


def _hills(side: int, width: float, seed: int) -> NDArray[np.float64]:
    """Smooth noise with deviation 1, whose bumps are about `width` hexes across."""
    frequency = np.hypot(*np.meshgrid(np.fft.rfftfreq(side), np.fft.fftfreq(side)))
    noise = np.fft.rfft2(np.random.default_rng(seed).normal(size=(side, side)))
    hills = np.fft.irfft2(noise * np.exp(-((frequency * width) ** 2)), (side, side))
    return hills / hills.std()


def rolling_levels(side: int, seed: int = 1) -> NDArray[np.float64]:
    return np.floor(6 * _hills(side, 48, seed) + 1.5 * _hills(side, 12, seed + 1))


def rolling(side: int) -> HexMap:
    return HexMap.from_arrays(rolling_levels(side), layout="odd-r")


def _woods(side: int) -> NDArray[np.bool_]:
    growth = _hills(side, 6, seed=3)
    return growth > np.quantile(growth, 0.75)


def wooded(side: int) -> HexMap:
    """The rolling ground, with woods on a quarter of it."""
    return HexMap.from_arrays(rolling_levels(side), obstacle=3 * _woods(side), layout="odd-r")


def with_soft_woods(hexmap: HexMap) -> HexMap:
    """The same woods on any square map, at one point a hex."""
    woods = _woods(hexmap.shape[0])
    return hexmap.replace(obstacle=3 * woods, hindrance=1 * woods)


def with_walls(hexmap: HexMap, count: int) -> HexMap:
    """Walls of one level, on random hexsides."""
    ids, sides = np.nonzero(hexmap.neighbour_table > np.arange(hexmap.hex_count)[:, None])
    pairs = np.stack([ids, hexmap.neighbour_table[ids, sides]], axis=1)
    chosen = np.random.default_rng(5).choice(pairs, count, replace=False)
    return hexmap.replace(walls=dict.fromkeys(map(tuple, chosen.tolist()), 1))


def blind_hexes(heights: tuple[int, ...]) -> Rules:
    """The example rule, with BattleTech's limit on hindrance."""
    rules = Rules.load(MAPS.parent / "examples" / "rules" / "hedgerows.toml")
    return replace(rules, heights=heights, hindrance_limit=3, terrain=None)


def armies(random: np.random.Generator) -> list[NDArray[np.int64]]:
    """Two sides of 30 units and 60 other hexes, all in the middle 30×30 of the battlefield."""
    rows, cols = np.divmod(random.permutation(30 * 30)[:120], 30)
    first = BATTLEFIELD // 2 - 15
    return np.split((first + rows) * BATTLEFIELD + first + cols, [30, 60])


def flat(side: int) -> HexMap:
    return HexMap.from_arrays(np.zeros((side, side), int), layout="odd-r")


def bowl(side: int) -> HexMap:
    """A paraboloid whose corners stand `side` levels above its middle."""
    across = np.linspace(-1, 1, side)
    levels = np.floor(side * (across[:, None] ** 2 + across**2) / 2)
    return HexMap.from_arrays(levels, layout="odd-r")


def noise(side: int) -> HexMap:
    """Each hex at a level from 0 to 19, whatever its neighbours'."""
    return HexMap.from_arrays(
        np.random.default_rng(4).integers(0, 20, (side, side)), layout="odd-r"
    )


SYNTHETIC: dict[str, Callable[[int], HexMap]] = {
    ground.__name__: ground for ground in (rolling, wooded, flat, bowl, noise)
}
