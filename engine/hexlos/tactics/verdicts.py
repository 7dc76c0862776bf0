"""What manoeuvres and charges have in common: steps taken and rules broken."""

from dataclasses import dataclass, field
from typing import Literal

from hexlos.grid.layout import Floats
from hexlos.tactics.orders import Order
from hexlos.tactics.units import Unit


@dataclass(frozen=True)
class Violation:
    """A rule broken, and by how much: `excess`, counted in `measure`.

    `step` counts the orders from 1, and is None for a rule about the whole move.
    """

    rule: str
    message: str
    excess: float | None = None
    measure: Literal["cm", "degrees", "models", "orders"] | None = None
    step: int | None = None


@dataclass(frozen=True)
class Step:
    """One order carried out. `hindrance` is the part of `cost` that slow ground added.

    `swept` is the outline of the ground passed over, as an array of points.
    """

    order: Order
    cost: float
    hindrance: float
    after: Unit
    swept: Floats = field(repr=False, compare=False)


def cm(length: float) -> str:
    return f"{figure(length)} cm"


def figure(number: float) -> str:
    """To two decimals, or more where that would hide a small number."""
    if 1e-4 <= abs(number) < 0.01:
        return f"{number:.1g}"
    return f"{round(number, 2) + 0.0:.2f}".rstrip("0").removesuffix(".")
