"""The shapes that stand for terrain, smoke and units, in pictures and in the viewer.

A shape is about three units wide and two high.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def circle(corners: int) -> NDArray[np.float64]:
    """The corners of a regular polygon of radius 1, the first to the right."""
    angles = np.arange(corners) * 2 * np.pi / corners
    return np.stack([np.cos(angles), np.sin(angles)], axis=1)


_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
_PEAK = np.array([(0, -0.9), (0.7, 0.8), (-0.7, 0.8)])
_SWELL = np.linspace(-1.5, 1.5, 17)
_FRAME = (_SQUARE * (1.2, 0.8))[[0, 1, 2, 3, 0]]
_PUFFS = ((-0.85, 0.3, 0.55), (0, 0, 0.85), (0.85, 0.3, 0.55))

FILLED: dict[str, list[ArrayLike]] = {
    "trees": [_PEAK + np.array([x, 0]) for x in (-0.75, 0.75)],
    "houses": [_SQUARE * 0.58 + (x, 0) for x in (-0.8, 0.8)],
    "obstacle": [circle(4)],
    "stones": [
        circle(5) * radius + (x, y)
        for x, y, radius in ((-0.95, 0.4, 0.45), (0, -0.35, 0.55), (0.9, 0.45, 0.4))
    ],
    "grains": [circle(6) * 0.2 + (x * 0.55, 0.4 - x % 2 * 0.8) for x in range(-2, 3)],
    "smoke": [circle(14) * radius + (x, y) for x, y, radius in _PUFFS],
    "opaque": [_SQUARE * (1.2, 0.8)],
    "raised": [[(0, -1), (1, 0), (0.35, 0), (0.35, 0.9), (-0.35, 0.9), (-0.35, 0), (-1, 0)]],
}
STROKED: dict[str, list[ArrayLike]] = {
    "rings": [circle(12)[np.arange(13) % 12] * 0.55 + (x, 0) for x in (-0.8, 0.8)],
    "wave": [np.stack([_SWELL, np.sin(_SWELL * 4.2) * 0.4], axis=1)],
    "lanes": [[(-1.4, y), (1.4, y)] for y in (-0.35, 0.35)],
    "bridge": [[(-1.4, 2.4 * y), (-0.9, y), (0.9, y), (1.4, 2.4 * y)] for y in (-0.33, 0.33)],
    "sleepers": [[(-1.4, 0), (1.4, 0)], *([(x, -0.5), (x, 0.5)] for x in (-0.8, 0, 0.8))],
    "reeds": [[(x / 2, 0.7), (x, -0.7)] for x in (-1, 0, 1)],
    "furrows": [[(x - 0.4, 0.7), (x + 0.4, -0.7)] for x in (-0.9, 0, 0.9)],
    "crosses": [[(x - 0.4, -y), (x + 0.4, y)] for x in (-0.75, 0.75) for y in (-0.45, 0.45)],
    "puddles": [[(x - 0.4, y), (x + 0.4, y)] for x, y in ((-0.8, 0.4), (0, -0.4), (0.8, 0.4))],
    "slabs": [_FRAME * 0.7, [(0, -0.56), (0, 0.56)]],
    "crest": [[(-0.9, 0.6), (0, -0.7), (0.9, 0.6)]],
    "enemy": [circle(4)[[0, 1, 2, 3, 0]], [(-0.5, -0.5), (0.5, 0.5)], [(-0.5, 0.5), (0.5, -0.5)]],
    "friendly": [_FRAME, _FRAME[[0, 2]], _FRAME[[1, 3]]],
}
