"""What a wheel costs, and the room that it needs."""

import math
from typing import Annotated, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from hexlos.grid.layout import Floats
from hexlos.tactics.records import Real, checked

WheelMethod = Literal["arc", "chord", "corrected"]

_Length = Annotated[Real, Field(ge=0, le=100_000)]
_CORRECTION_CM, _CORRECTION_DEGREES = 0.5, 45


def wheel_cost(frontage: float, degrees: float, method: WheelMethod = "chord") -> float:
    """The path of the outer corner in centimetres, for a wheel either way.

    It is measured along the "arc", by the "chord" (90° at a time), or by the chord "corrected"
    with 0.5 cm for each 45°. A negative frontage, over 360° or another method is a TacticsError.
    """
    frontage = checked(frontage, _Length, "frontage")
    degrees = checked(degrees, Annotated[Real, Field(ge=-360, le=360)], "degrees")
    return float(wheel_costs(frontage, degrees, checked(method, WheelMethod, "method")))


def wheel_costs(frontage: float, degrees: ArrayLike, method: WheelMethod) -> Floats:
    """`wheel_cost` for many angles, unchecked."""
    angles: Floats = np.abs(np.asarray(degrees, np.float64))
    if method == "arc":
        return frontage * np.radians(angles)
    quarters, rest = np.divmod(angles, 90)
    chords: Floats = frontage * (quarters * math.sqrt(2) + 2 * np.sin(np.radians(rest) / 2))
    return chords if method == "chord" else chords + _CORRECTION_CM * angles / _CORRECTION_DEGREES


def wheel_clearance(frontage: float, depth: float) -> float:
    """How far the rear corner swings out beside a wheeling unit: its diagonal less its frontage.

    Lengths are in centimetres, and a negative one is a TacticsError.
    """
    width: float = checked(frontage, _Length, "frontage")
    return math.hypot(width, checked(depth, _Length, "depth")) - width
