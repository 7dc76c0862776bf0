"""HexMap: a grid of hexes with their heights."""

import dataclasses
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hexlos.checks import shown, unknown, whole, wrong
from hexlos.errors import MapError, MapWarning, QueryError, UnknownHex
from hexlos.grid import NEIGHBOURS, NOWHERE, Grid, Ints, Labels, positions_along
from hexlos.grid.layout import Floats
from hexlos.lengths import USUAL_HEX_SIZE, USUAL_LEVEL_HEIGHT, format_length, parse_length
from hexlos.limits import MAX_ABOVE_GROUND, MAX_HEIGHT, MAX_NUMBER
from hexlos.rules import Rules
from hexlos.terrain.fields import FIELDS, PRESENT, by_id, frozen, is_masked, numeric
from hexlos.terrain.fine import FineGround
from hexlos.terrain.given import as_array, as_set, refuse_mask_of_numbers
from hexlos.terrain.names import TerrainNames, or_blank
from hexlos.terrain.placement import Placement
from hexlos.terrain.recipe import Recipe
from hexlos.terrain.walls import Walls
from hexlos.terrain.zones import names_a_zone, zone_key

Hex = str | int | np.integer[Any]
"""A label or an id."""
Hexes = Hex | Iterable[Hex] | ArrayLike
"""One hex, or any number of them."""
Edit = ArrayLike | Mapping[Any, int | bool] | None

_UNSET: Any = None
"""In place of a field's array: every hex is present, and has 0 of any other field."""


@dataclass(frozen=True, eq=False, repr=False)
class HexMap:
    """An immutable hex map. Make one with `hexlos.load` or `HexMap.from_arrays`.

    `level`, `obstacle`, `crest`, `hindrance` and `present` are flat, read-only and indexed by id;
    they reshape to `shape`, and are 0 at a hole. `walls` is `{(lower id, higher id): levels}`.
    Lengths are in metres.

    Methods take a hex as its label or its id, and raise UnknownHex for a hole or one off the map.
    """

    labels: Labels
    level: NDArray[np.int16]
    obstacle: NDArray[np.int16] = _UNSET
    crest: NDArray[np.bool_] = _UNSET
    present: NDArray[np.bool_] = _UNSET
    _: KW_ONLY
    hindrance: NDArray[np.uint8] = _UNSET
    walls: Walls = dataclasses.field(default_factory=Walls)
    hex_size: float
    level_height: float
    contours: tuple[float, ...] = ()
    """Where levels are uneven: the heights at which levels 1, 2 and so on start."""
    terrain: TerrainNames | None = None
    zones: Mapping[str, Ints] = dataclasses.field(default_factory=dict)
    """Named sets of hexes, as sorted ids. "@name" stands for one among hexes."""
    placement: Placement | None = None
    """Where the hexes lie on the source raster."""
    curved: bool = False
    """Whether the levels are lowered for the Earth's curvature. Its rules default to `exact`."""
    fine: FineGround | None = None
    """The raster cells under the hexes, where peak-to-peak lines are possible."""
    why_no_fine: str = "it has one height a hex, and no finer ground"
    rules: Rules | None = None
    """The rules that the scenario file names."""
    notes: tuple[str, ...] = ()
    """What the loader assumed or worked out, for a summary."""
    recipe: Recipe | None = dataclasses.field(default_factory=Recipe)
    """The options that it was loaded with. None for the map of a file that did not keep them."""

    def __post_init__(self) -> None:
        checked = vars(self)  # the way to set the fields of a frozen dataclass
        for field in FIELDS:
            if checked[field.name] is _UNSET:
                checked[field.name] = np.full(self.grid.size, field is PRESENT)
        present = PRESENT.checked(by_id(self.present, "present", self.shape))
        if is_masked(self.level):
            present = present & ~by_id(np.ma.getmaskarray(self.level), "level", self.shape)
        if not present.any():
            raise MapError("the map has no hexes: every position is a hole")
        for field in FIELDS:
            values = by_id(checked[field.name], field.name, self.shape)
            checked[field.name] = field.checked(np.where(present, values, values.dtype.type(0)))
        checked["hex_size"] = parse_length(self.hex_size, "the hex size")
        checked["level_height"] = parse_length(self.level_height, "the level height")
        if self.curved and self.rules is None:  # rounded slopes misplace the horizon
            checked["rules"] = Rules("exact")
        highest = int((self.level.astype(np.int32) + self.crest + self.obstacle).max())
        if highest > MAX_HEIGHT:
            raise MapError(
                f"the highest obstacle top is at {highest:,} levels; the limit is {MAX_HEIGHT:,}"
            )
        walls = self.walls if isinstance(self.walls, Walls) else Walls(self.walls)
        zones = {name: np.unique(ids).astype(np.int64) for name, ids in self.zones.items()}
        checked["zones"] = {name: frozen(ids[self.present[ids]]) for name, ids in zones.items()}
        checked["walls"] = walls.on(self.labels, self.present, self.ground)

    @classmethod
    def from_arrays(
        cls,
        level: ArrayLike,
        *,
        obstacle: ArrayLike | None = None,
        crest: ArrayLike | None = None,
        present: ArrayLike | None = None,
        hindrance: ArrayLike | None = None,
        layout: str = "odd-q",
        first_col: int = 0,
        first_row: int = 0,
        rows_from: str = "top",
        hex_size: str | float = USUAL_HEX_SIZE,
        level_height: str | float = USUAL_LEVEL_HEIGHT,
    ) -> "HexMap":
        """A map from 2-D arrays, rows by columns. The arrays are copied.

        `layout` goes by the numbers of columns and rows. So for the arrays of another map, give
        its `first_col`, `first_row` and `rows_from` too, or its stagger may flip.

        A hole is where `present` is false or `level` is masked. A length is text with a unit, or
        metres. Raises MapError for a wrong shape, or a value that is not whole or is past a limit.

        >>> hill = hexlos.HexMap.from_arrays([[0, 2, 0]], obstacle=[[0, 3, 0]])
        >>> hill.top.tolist(), hill.label(1)
        ([0, 5, 0], '01.00')
        """
        given = locals()
        shape = numeric(level, "level").shape
        if len(shape) != 2:
            raise MapError(f"level has shape {shape}; it must be 2-D, rows by columns")
        first_col = whole(first_col, "first_col", -MAX_NUMBER, MAX_NUMBER, MapError)
        first_row = whole(first_row, "first_row", -MAX_NUMBER, MAX_NUMBER, MapError)
        return cls(
            Labels(Grid(shape[0], shape[1], layout, first_col, first_row, rows_from)),
            **{field.name: given[field.name] for field in FIELDS},
            hex_size=parse_length(hex_size, "the hex size"),
            level_height=parse_length(level_height, "the level height"),
        )

    def replace(
        self,
        *,
        level: Edit = None,
        obstacle: Edit = None,
        crest: Edit = None,
        present: Edit = None,
        hindrance: Edit = None,
        walls: Mapping[Any, int] | None = None,
        terrain: Mapping[Any, str] | None = None,
    ) -> "HexMap":
        """An edited copy. Each argument is a whole array, as in `from_arrays`, or `{hex: value}`.

        `walls` is `{(hex, hex): levels}`, where 0 removes one; a hex that goes loses its walls.
        `terrain` is `{hex: "woods+crest"}`, and brings its obstacle, crest and hindrance unless
        those are given too. A zone's "@name" may stand for a hex. A hole takes a value only if
        `present` makes it a hex. Fine ground is flat in a hex whose level changes. Raises MapError
        for a bad value. An unknown terrain is flat, and gives a MapWarning.

        >>> hexlos.HexMap.from_arrays([[0, 0, 0]]).replace(level={"01.00": 4}).level.tolist()
        [0, 4, 0]
        """
        given = locals()
        anywhere = np.ones_like(self.present)
        hexes = by_id(self._edited("present", present, anywhere), "present", self.shape)
        base = self if terrain is None else self.with_terrain(terrain, hexes)
        names = base.terrain
        if names and terrain:
            typed = (name for text in set(terrain.values()) for name in names.names_in(text))
            if warning := names.warning_for(typed):
                warnings.warn(warning, MapWarning, stacklevel=2)
        for name, edit in (("obstacle", obstacle), ("hindrance", hindrance)):
            if names and isinstance(edit, Mapping) and edit:
                names = names.overriding(name, np.hstack([self._editable(h, hexes) for h in edit]))
        arrays: dict[str, Any] = {
            f.name: hexes if f is PRESENT else base._edited(f.name, given[f.name], hexes)
            for f in FIELDS
        }
        arrays["walls"] = self._edited_walls(walls, hexes)
        edited = dataclasses.replace(base, **arrays, terrain=names)
        if self.fine is None:
            return edited
        moved = edited.present & ((edited.level != self.level) | ~self.present)
        return dataclasses.replace(edited, fine=self.fine.flattened(moved, edited.level))

    def with_terrain(self, edits: Mapping[Any, str], allowed: NDArray[Any]) -> "HexMap":
        """For loaders: the terrain of `replace`, with no warning. `allowed` holes become hexes."""
        if not isinstance(edits, Mapping) or not all(isinstance(n, str) for n in edits.values()):
            raise wrong("terrain", edits, 'give names as in {"12.34": "woods"}', MapError)
        old = or_blank(self.terrain, self.grid.size)
        codes, texts = old.codes.astype(np.int32), list(dict.fromkeys(edits.values()))
        numbers = {text: len(old.kinds) + number for number, text in enumerate(texts)}
        for hex_, text in edits.items():
            codes[self._editable(hex_, allowed)] = numbers[text]
        names, implied = old.renamed([*old.kinds, *texts], codes)
        renamed = codes >= len(old.kinds)
        kept = {name: ids[~renamed[ids]] for name, ids in old.overridden.items()}
        names = dataclasses.replace(names, overridden={n: i for n, i in kept.items() if i.size})
        fields: dict[str, Any] = {
            name: np.where(renamed, values, getattr(self, name)) for name, values in implied.items()
        }
        return dataclasses.replace(self, **fields, present=self.present | renamed, terrain=names)

    def _editable(self, hex_: Any, allowed: NDArray[Any]) -> int | Ints:
        """The position of a hex that an edit names, or the hexes of a zone."""
        if isinstance(hex_, str) and hex_[:1] == "@":
            return self._id_or_zone(hex_)
        hex_id = self._position(hex_)
        if not allowed[hex_id]:
            raise self._hole(hex_id)
        return hex_id

    def _edited_walls(self, edits: Mapping[Any, int] | None, allowed: NDArray[Any]) -> Walls:
        if edits is None:
            return self.walls
        example = 'give walls as in {("12.34", "12.35"): 1}'
        if not isinstance(edits, Mapping):
            raise wrong("walls", edits, example, MapError)
        heights = dict(self.walls)
        for side, levels in edits.items():
            if not isinstance(side, tuple) or len(side) != 2:
                raise wrong("a wall's side", side, example, MapError)
            a, b = sorted(map(self._position, side))
            name = f"the wall between {self.labels.label(a)} and {self.labels.label(b)}"
            heights[a, b] = whole(levels, name, 0, MAX_ABOVE_GROUND, MapError)
            for hole in (hex_id for hex_id in (a, b) if levels and not allowed[hex_id]):
                raise self._hole(hole)
        return Walls(heights)

    def _edited(self, name: str, edit: Edit, allowed: NDArray[Any]) -> Any:
        current: NDArray[Any] = getattr(self, name)
        if not isinstance(edit, Mapping):
            return current if edit is None else edit
        values = current.astype(np.float64)
        for hex_, value in edit.items():
            hex_id = self._editable(hex_, allowed)
            number = numeric(value, name)
            if number.ndim:
                raise MapError(f"{name} for hex {hex_} is {value!r}; it must be one number")
            values[hex_id] = number
        return values

    @property
    def grid(self) -> Grid:
        return self.labels.grid

    @property
    def shape(self) -> tuple[int, int]:
        """(rows, columns)."""
        return self.grid.shape

    @property
    def layout(self) -> str:
        return self.grid.layout

    @property
    def first_col(self) -> int:
        return self.grid.first_col

    @property
    def first_row(self) -> int:
        return self.grid.first_row

    @property
    def rows_from(self) -> str:
        return self.grid.rows_from

    @cached_property
    def hex_count(self) -> int:
        """How many positions are not holes."""
        return int(np.count_nonzero(self.present))

    @cached_property
    def ground(self) -> NDArray[np.int16]:
        """By id: level + crest. An end stands on this, and so does an obstacle."""
        return frozen(self.level + self.crest)

    @cached_property
    def top(self) -> NDArray[np.int16]:
        """By id: level + crest + obstacle."""
        return frozen(self.ground + self.obstacle)

    def id(
        self,
        label: Hex | None = None,
        *,
        col: int | None = None,
        row: int | None = None,
        q: int | None = None,
        r: int | None = None,
        x: float | None = None,
        y: float | None = None,
    ) -> int:
        """The id of a hex given by label (or id), `col` and `row`, `q` and `r`, or `x` and `y`.

        `x` and `y` are in the source raster's coordinates. Raises QueryError for any other mix.

        >>> flat = hexlos.HexMap.from_arrays(np.zeros((3, 4)))
        >>> flat.id("02.01"), flat.id(col=2, row=1)
        (6, 6)
        """
        if col is row is q is r is x is y is None:
            hex_id = self._position(label)
        else:
            hex_id = self._position_at(label=label, col=col, row=row, q=q, r=r, x=x, y=y)
        if not self.present[hex_id]:
            raise self._hole(hex_id)
        return hex_id

    def ids(self, hexes: Hexes) -> Ints:
        """Checked ids, in the shape of `hexes`, which holds labels, ids or both.

        A bool mask, by id or in the map's shape, gives the ids of its hexes, and so does a zone's
        "@name". Raises QueryError for what would be misread: a tuple of numbers, (col, row) pairs,
        a table of several columns.
        """
        given = as_array(hexes, self.present, self.shape)
        if given.dtype.kind not in "iu":
            found = [self._id_or_zone(item) for item in given.flat]
            if any(isinstance(item, np.ndarray) for item in found):
                return np.hstack(found)
            return np.array(found, np.int64).reshape(given.shape)
        ids, size = given.astype(np.int64, copy=False), len(self.present)
        # Unsigned, a negative id is too large. And `max` is slow to start, but `argmax` is not.
        unsigned = ids.view(np.uint64)
        if ids.size and unsigned.item(unsigned.argmax()) >= size:
            self._position(given[unsigned >= size].flat[0])
        if self.hex_count < size and not self.present.take(ids).all():
            raise self._hole(int(ids[~self.present[ids]].flat[0]))
        return ids

    def members(self, hexes: Hexes) -> Ints:
        """`ids`, flat, for a set of hexes. It also refuses numbers that have several axes, or are
        a value for each id."""
        return self.ids(as_set(hexes, self.present, self.shape)).ravel()

    def label(self, hex_id: Hex) -> str:
        """The label of a hex, as it was typed in the map's source."""
        return self.labels.label(self.id(hex_id))

    @overload
    def distance(self, a: Hex, b: Hex) -> int: ...
    @overload
    def distance(self, a: Hexes, b: Hexes) -> Any: ...
    def distance(self, a: Hexes, b: Hexes) -> Any:
        """The range between two hexes, or between arrays of them, broadcast as in NumPy.

        Holes do not lengthen it. Raises QueryError if the shapes do not broadcast.

        >>> hexlos.HexMap.from_arrays(np.zeros((3, 4))).distance("00.00", [1, 11]).tolist()
        [1, 4]
        """
        if isinstance(a, str | int | np.integer) and isinstance(b, str | int | np.integer):
            return self.grid.distance(self.id(a), self.id(b))
        return self.grid.distance(*self.pairs(a, b))

    def bearing(self, a: Hexes, b: Hexes) -> Any:
        """The direction from `a` to `b`, in degrees clockwise from up the page, from 0 up to 360.

        It takes arrays as `distance` does. From a hex to itself it is 0.

        >>> flat = hexlos.HexMap.from_arrays(np.zeros((3, 4)))
        >>> flat.bearing("01.01", ["01.00", "02.02"]).tolist()
        [0.0, 120.0]
        """
        degrees = self.grid.bearing(*self.pairs(a, b))
        return degrees if degrees.ndim else float(degrees)

    @cached_property
    def centres(self) -> Floats:
        """(id, 2): x to the right and y down the page, in hexes from the centre of id 0."""
        return frozen(np.stack(self.grid.centres(np.arange(self.grid.size)), axis=1))

    @cached_property
    def neighbour_table(self) -> Ints:
        """(id, direction): the id of each neighbour, or -1 where there is no hex.

        Directions go clockwise, from up the page if hexes are flat-topped, or else from 30 degrees.
        """
        q, r = self.grid.axial(np.arange(self.grid.size)[:, None])
        dq, dr = np.roll(NEIGHBOURS, 2 if self.grid.flat_topped else 1, axis=0).T
        ids = self.grid.id_at_axial(q + dq, r + dr)
        return frozen(np.where(self.present[ids] & self.present[:, None], ids, NOWHERE))

    def pairs(self, a: Hexes, b: Hexes) -> tuple[Ints, Ints]:
        """Checked ids of two sets of hexes, whose shapes broadcast against each other."""
        first, second = self.ids(a), self.ids(b)
        try:
            np.broadcast_shapes(first.shape, second.shape)
        except ValueError:
            raise QueryError(
                f"hexes of shape {first.shape} cannot be paired with hexes of shape {second.shape}"
            ) from None
        refuse_mask_of_numbers(first, self.present)
        refuse_mask_of_numbers(second, self.present)
        return first, second

    def neighbours(self, a: Hex) -> Ints:
        """The ids of the hexes next to `a`: six, less any holes and any off the map."""
        q, r = self.grid.axial(self.id(a))
        ids = (self.grid.id_at_axial(q + dq, r + dr) for dq, dr in NEIGHBOURS)
        return np.array([i for i in ids if i != NOWHERE and self.present[i]], np.int64)

    def line(self, a: Hex, b: Hex) -> Ints:
        """The ids of the hexes between the centres of `a` and `b`, in order from `a`.

        Both hexes of a hexside that the line runs along are there; the ends and holes are not.

        >>> hexlos.HexMap.from_arrays(np.zeros((2, 3))).line("00.01", "02.01").tolist()
        [1, 4]
        """
        return np.array([hex_id for step in self.steps(a, b) for hex_id in step], np.int64)

    def steps(self, a: Hex, b: Hex) -> list[list[int]]:
        """`line`, grouped: each step is one id, or the two of a hexside."""
        ids, cuts = positions_along(self.grid, self.id(a), self.id(b))
        hexes = np.where(self.present[ids], ids, NOWHERE).tolist()
        steps = ([hex_id for hex_id in hexes[cut] if hex_id != NOWHERE] for cut in cuts)
        return [step for step in steps if step]

    def xy(self, ids: Hexes) -> tuple[Floats, Floats]:
        """Hex centres in the source raster's coordinates. Raises MapError if there is no raster."""
        return self._placed().to_source(*self.grid.centres(self.ids(ids)))

    def _id_or_zone(self, item: Any) -> int | Ints:
        if not names_a_zone(item, self.labels):
            return self.id(item)
        name = zone_key(item)
        if not self.zones:
            raise UnknownHex(f"there is no zone {shown(name)}; name some in a scenario's [zones]")
        if name not in self.zones:
            raise unknown("zone", name, self.zones, UnknownHex)
        return self.zones[name]

    def _placed(self) -> Placement:
        if self.placement is None:
            raise MapError("this map did not come from a raster, so it has no x and y")
        return self.placement

    def _position(self, hex_: object) -> int:
        """The id of a hex or a hole."""
        if isinstance(hex_, str):
            hex_id = self.labels.find(hex_)
            if (
                hex_id == NOWHERE
                and not self.labels.typed
                and (meant := self.labels.run_together(hex_))
            ):
                either = " or ".join(map(self.labels.label, meant))
                raise UnknownHex(f"{hex_.strip()} could be {either}; write it with the point")
            if hex_id == NOWHERE:
                first, last = (
                    self.labels.label(int(i)) for i in self.present.nonzero()[0][[0, -1]]
                )
                raise UnknownHex(
                    f"there is no hex {str(hex_)[:40]!r}; this map runs from {first} to {last}"
                )
            if others := [i for i in self.labels.with_zeros(hex_) if self.present[i]]:
                either = " or ".join(map(self.labels.label, [hex_id, *others]))
                raise UnknownHex(
                    f"{hex_.strip()} could be {either}; keep labels as text, since a number "
                    "loses its last zeros"
                )
            return hex_id
        if not isinstance(hex_, int | np.integer) or isinstance(hex_, bool):
            raise UnknownHex(f"{hex_!r:.40} is not a hex; give a label as a string, or a whole id")
        if not 0 <= hex_ < self.grid.size:
            raise UnknownHex(
                f"there is no hex with id {hex_}; ids run from 0 to {self.grid.size - 1}"
            )
        return int(hex_)

    def _position_at(self, **place: Any) -> int:
        given = {name: value for name, value in place.items() if value is not None}
        whole = all(isinstance(value, int | np.integer) for value in given.values())
        if tuple(given) == ("col", "row") and whole:
            hex_id = self.grid.id_at(int(given["col"]), int(given["row"]))
        elif tuple(given) == ("q", "r") and whole:
            hex_id = self.grid.id_at_axial(int(given["q"]), int(given["r"]))
        elif tuple(given) == ("x", "y"):
            hex_id = int(self.grid.id_at_point(*self._placed().to_page(given["x"], given["y"])))
        else:
            raise QueryError("name a hex by a label, whole col and row, whole q and r, or x and y")
        if hex_id == NOWHERE:
            where = ", ".join(f"{name}={value}" for name, value in given.items())
            raise UnknownHex(f"there is no hex at {where}: that is off the map")
        return hex_id

    def _hole(self, hex_id: int) -> UnknownHex:
        return UnknownHex(f"{self.labels.label(hex_id)} (id {hex_id}) is a hole in the map")

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        for value in state.values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False  # pickling forgets this

    def __repr__(self) -> str:
        return (
            f"<HexMap of {self.hex_count:,} hexes, {self.grid.cols} columns by {self.grid.rows} "
            f"rows, {self.layout}, {format_length(self.hex_size)} a hex, "
            f"{format_length(self.level_height)} a level>"
        )
