"""The size of an image, and of the hexes on it."""

import math

from hexlos.errors import QueryError
from hexlos.pictures.drawing import LEAST_LABEL_SIZE, Drawing, pitch_for_labels
from hexlos.pictures.lettering import Font
from hexlos.pictures.printing.panel import Panel
from hexlos.pictures.printing.paper import Document
from hexlos.pictures.scenes import MapScene

LEAST_WIDTH, MOST_WIDTH = 480, 16_000
MOST_PIXELS = 80_000_000
"""Pillow warns of a decompression bomb on opening a little more than this."""

_USUAL_LEAST_WIDTH = 760
_LABELLED_AREA, _USUAL_AREA, _SMALL_MAP_SIDE = 8e6, 2e6, 900
_LONGEST_SIDE, _GREATEST_PITCH = 6000, 110
_MARGIN, _SIDE = 20, 48
"""Round everything, and beside the hexes."""
_ENLARGED_PAST_PITCH, _ENLARGED_PAST_WIDTH = 64, 1600
"""Past both, text and lines grow with the picture, so that they keep their weight."""


def sheet(scene: MapScene, width: int | None, font: Font) -> Document:
    """One page, `width` pixels wide."""
    pitch = _pitch(scene, width, font)
    across, down = (scene.window.extent * pitch).tolist()
    width = width or max(math.ceil(across) + 2 * _SIDE, _USUAL_LEAST_WIDTH)
    if width * down > MOST_PIXELS:
        raise QueryError(
            f"the picture would be {width:,} by {down:,.0f} pixels, and the limit is "
            f"{MOST_PIXELS:,} in all; lower `width`, or show a part with `around`"
        )
    scale = max(1, min(pitch / _ENLARGED_PAST_PITCH, width / _ENLARGED_PAST_WIDTH))
    pitch = min(pitch, (width - 2 * _SIDE * scale) / scene.window.extent.item(0))
    panel = Panel(Drawing(scene, pitch / scale, font), width / scale - 2 * _MARGIN)
    return panel.alone(panel.height, _MARGIN)._replace(scale=scale)


def _pitch(scene: MapScene, width: int | None, font: Font) -> float:
    """Large enough for labels where the picture stays a handy size, and otherwise modest."""
    across, down = scene.window.extent.tolist()
    if width is not None:
        # A narrow map leaves the width unfilled, or its height would have no bound.
        tallest = max(_LONGEST_SIDE, 2 * width)
        return float(min((width - 2 * _SIDE) / across, width / 4, tallest / down))

    def filling(area: float) -> float:
        return float(min(math.sqrt(area / (across * down)), _LONGEST_SIDE / max(across, down)))

    if filling(_LABELLED_AREA) >= 4 * LEAST_LABEL_SIZE:
        needed = pitch_for_labels(scene, font)
        if needed <= filling(_LABELLED_AREA):
            return float(max(needed, min(_SMALL_MAP_SIDE / max(across, down * 1.4), 80)))
    return min(filling(_USUAL_AREA), _GREATEST_PITCH)
