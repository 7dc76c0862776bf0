"""A ranked unit, where its models stand, and how lengths are written.

On the table, x runs to the right and y down the page, in centimetres, and a facing is in degrees
clockwise from straight up. In a unit's own frame, the origin is the middle of its front edge, the
first coordinate runs to its right and the second ahead.
"""

import math
from dataclasses import KW_ONLY, replace
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from hexlos.grid.layout import Floats
from hexlos.tactics.records import Real, Record, Text, Whole, refuse
from hexlos.tactics.tabletop.sweeps import Block

MAX_MODELS = 500

Coordinate = Annotated[Real, Field(ge=-1_000_000, le=1_000_000)]
Point = tuple[Coordinate, Coordinate]
Facing = Annotated[Real, Field(ge=-360, le=360)]
Models = Annotated[Whole, Field(ge=1, le=MAX_MODELS)]
Distance = Annotated[Real, Field(ge=0, le=1000)]
_BaseSide = Annotated[Real, Field(ge=0.1, le=50)]


class Unit(Record):
    """A block of models. A short rear rank stands in the middle, and takes a full rank's room.

    at      the middle of the front edge
    files   the width of the formation, in models
    base    one model's width and depth
    move    the allowance, M
    side    units of different sides are enemies
    turned  how far clockwise the models have turned on the spot since they formed up
    """

    name: Text
    _: KW_ONLY
    side: Text
    at: Point
    facing: Facing = 0
    models: Models
    files: Models
    base: tuple[_BaseSide, _BaseSide] = (2, 2)
    move: Annotated[Real, Field(ge=0, le=100)]
    turned: Literal[0, 90, 180, 270] = 0
    frenzied: bool = False
    fleeing: bool = False

    def __post_init__(self) -> None:
        if self.files > self.models:
            raise refuse("files", self.files, f"it cannot be more than the {self.models} models")

    @property
    def ranks(self) -> int:
        return math.ceil(self.models / self.files)

    @property
    def abreast(self) -> int:
        """The places in the front rank: `files`, or `ranks` after a turn to a flank."""
        return self.ranks if self.turned % 180 else self.files

    @property
    def frontage(self) -> float:
        return self.abreast * self.place[0]

    @property
    def depth(self) -> float:
        return (self.files if self.turned % 180 else self.ranks) * self.place[1]

    @property
    def block(self) -> Block:
        return Block(self.frontage, self.depth)

    @property
    def charge_allowance(self) -> float:
        return 2 * self.move

    @property
    def diagonal(self) -> float:
        return math.hypot(self.frontage, self.depth)

    @property
    def corners(self) -> Floats:
        """Front left, front right, rear right and rear left, on the table."""
        half, rear = self.frontage / 2, -self.depth
        return self.to_table([(-half, 0), (half, 0), (half, rear), (-half, rear)])

    @property
    def centre(self) -> Floats:
        return self.to_table((0, -self.depth / 2))

    @property
    def model_centres(self) -> Floats:
        """The middle of each model's base, on the table."""
        rank, file = np.divmod(np.arange(self.models), self.files)
        in_rank = np.minimum(self.files, self.models - rank * self.files)
        places = np.column_stack([file - (in_rank - 1) / 2, (self.ranks - 1) / 2 - rank])
        return self.centre + places * self.base @ _axes(self.facing - self.turned)

    @property
    def model_corners(self) -> Floats:
        """The four corners of each model's base, on the table."""
        around = np.array([(-1, 1), (1, 1), (1, -1), (-1, -1)]) * self.place / 2
        return np.asarray(self.model_centres[:, None] + around @ _axes(self.facing))

    @property
    def front_rank(self) -> Floats:
        """The centres of the foremost models, on the table."""
        centres = self.model_centres
        ahead = self.to_own(centres)[:, 1]
        return np.asarray(centres[ahead > ahead.max() - self.place[1] * 0.75])

    @property
    def place(self) -> tuple[float, float]:
        """The room that one model takes, across the front and from front to rear."""
        return self.base[::-1] if self.turned % 180 else self.base

    def stands_as(self, other: "Unit") -> bool:
        """Whether the two cover the same ground, and face the same way."""
        return bool(np.allclose(self.corners, other.corners, rtol=0, atol=1e-3))

    def to_table(self, points: ArrayLike) -> Floats:
        """Points in the unit's own frame, as points on the table."""
        return np.asarray(np.asarray(points) @ _axes(self.facing) + self.at)

    def to_own(self, points: ArrayLike) -> Floats:
        """Points on the table, in the unit's own frame."""
        return np.asarray(np.subtract(points, self.at) @ _axes(self.facing).T)

    def advanced(self, distance: float) -> Self:
        return self.placed((0, distance))

    def wheeled(self, degrees: float) -> Self:
        """Pivoted on the front right corner, or for negative `degrees` on the front left."""
        pivot = np.array([math.copysign(self.frontage / 2, degrees), 0])
        angle = math.radians(degrees)
        front = pivot - pivot[0] * np.array([math.cos(angle), -math.sin(angle)])
        return self.placed(front, degrees)

    def turned_by(self, quarters: int) -> Self:
        """With every model turned clockwise on the spot. The block covers the same ground."""
        half, depth = self.frontage / 2, self.depth
        front = [(0, 0), (half, -depth / 2), (0, -depth), (-half, -depth / 2)][quarters % 4]
        turned = (self.turned + 90 * quarters) % 360
        return replace(self.placed(front, 90 * quarters), turned=turned)  # type: ignore[arg-type]

    def placed(self, front: ArrayLike, clockwise: float = 0) -> Self:
        """With the middle of its front edge at a point of its own frame, and rotated about it."""
        x, y = self.to_table(front)
        return replace(self, at=(x, y), facing=(self.facing + clockwise) % 360)


def cm(length: float) -> str:
    return f"{figure(length)} cm"


def figure(number: float) -> str:
    """To two decimals, or more where that would hide a small number."""
    if 1e-4 <= abs(number) < 0.01:
        return f"{number:.1g}"
    return f"{round(number, 2) + 0.0:.2f}".rstrip("0").removesuffix(".")


def _axes(facing: float) -> Floats:
    """The directions to the right and ahead, on the table."""
    cos, sin = math.cos(math.radians(facing)), math.sin(math.radians(facing))
    return np.array([(cos, sin), (sin, -cos)])
