"""One raster, or several side by side, as one surface of heights."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyproj
from affine import Affine

from hexlos.checks import one_line
from hexlos.errors import MapError
from hexlos.grid import Ints
from hexlos.grid.layout import Floats
from hexlos.sources.options import MapOptions
from hexlos.sources.raster import cells
from hexlos.sources.raster.band import HeightBand
from hexlos.sources.raster.cells import Area
from hexlos.sources.raster.decompression import refuse_many_cells
from hexlos.sources.raster.frame import Frame, read_frame
from hexlos.sources.raster.opening import open_raster
from hexlos.sources.raster.raw import is_raw, open_raw
from hexlos.sources.raster.rgb import RgbBand, web_tile_frame
from hexlos.sources.remarks import Remarks, naming

MAX_COARSER = 10
"""Every tile is read on the finest cells, so a much coarser one would take too long."""

_ALIGNED = 0.01
"""How far, in cells, a tile's edge may be from the common grid and still lie on it."""
_FAR = 2.0**40
_TREES = 30.0
"""Metres by which a survey of the treetops may differ from one of the ground."""


@dataclass(frozen=True)
class Tile:
    name: str
    frame: Frame
    band: HeightBand | RgbBand

    @property
    def extent(self) -> Area:
        return cells.extent(self.band.dataset)


@dataclass(frozen=True)
class _Placed:
    tile: Tile
    to_own: Affine
    """From the surface's cell positions to the tile's."""
    area: Area
    """The surface's cells whose centres are on the tile."""

    def read(self, area: Area) -> Floats:
        """For each of the surface's cells, the height of the tile's cell under its centre."""
        own, move = self.tile.extent, self.to_own
        cols = _nearest_cells(area.left, area.right, move.a, move.c, own.right)
        rows = _nearest_cells(area.top, area.bottom, move.e, move.f, own.bottom)
        left, top = int(cols.min()), int(rows.min())
        with naming(self.tile.name):
            heights = self.tile.band.read(Area(left, top, int(cols.max()) + 1, int(rows.max()) + 1))
        return heights[np.ix_(rows - top, cols - left)]


class Surface:
    """Heights in metres, on the cells of the finest tile. Each tile keeps its own unit and voids.

    Where tiles overlap, the finer counts, and then the one named first.
    """

    def __init__(self, tiles: Sequence[Tile], options: MapOptions, remarks: Remarks) -> None:
        tiles = sorted(tiles, key=lambda tile: float(f"{_cell_area(tile):.5g}"))
        self._finest, self._options, self._remarks = tiles[0], options, remarks
        self.error = max(tile.band.error for tile in tiles)
        self.frame, self.extent = tiles[0].frame, tiles[0].extent
        self._datasets = [tile.band.dataset for tile in tiles]
        self._placed: list[_Placed] = []
        if len(tiles) > 1:
            self._join(tiles)

    def _join(self, tiles: Sequence[Tile]) -> None:
        moves = [_to_finest_cells(tile, self._finest) for tile in tiles]
        edges = np.array([_edges(tile, move) for tile, move in zip(tiles, moves, strict=True)])
        areas = np.ceil(edges.clip(-_FAR, _FAR) - 0.5).astype(np.int64)
        placed = []
        for tile, move, own_edges, area in zip(tiles, moves, edges, areas.tolist(), strict=True):
            placed.append(_Placed(tile, ~move, Area(*area)))
            same_shape = Area(*area).shape == tile.extent.shape
            if not same_shape or np.abs(own_edges - own_edges.round()).max() > _ALIGNED:
                self._remarks.notes.append(
                    f"{_file_name(tile)} has other cells than {_file_name(self._finest)}, and is "
                    "read at the nearest"
                )
        self._lay_out(placed)
        self._remarks.notes.append(f"{len(tiles)} rasters joined")

    def centre_on(self, longitude: float) -> None:
        """For a surface in degrees: what lies over 180 from here comes round to the other side."""
        transform = self.frame.transform
        if transform.a and transform.b:
            return
        axis = 0 if transform.a else 1
        step = transform.a or transform.b
        turn, middle = 360 / abs(step), (longitude - transform.c) / step
        first, last = round(middle - turn / 2), round(middle - turn / 2) + round(turn)
        if abs(longitude) > 720 or (first <= 0 and self.extent[2 + axis] <= last):
            return
        placed = []
        for own in self._placed or [_Placed(self._finest, Affine.identity(), self.extent)]:
            for move in (0, -turn, turn):
                edges = list(own.area)
                edges[axis] = max(round(edges[axis] + move), first)
                edges[2 + axis] = min(round(edges[2 + axis] + move), last)
                back = Affine.translation(*((0, -move) if axis else (-move, 0)))
                if Area(*edges).size:
                    placed.append(_Placed(own.tile, own.to_own @ back, Area(*edges)))
        if placed:
            self._lay_out(placed)

    def _lay_out(self, placed: Sequence[_Placed]) -> None:
        """Makes the surface the smallest rectangle that holds these parts."""
        areas = np.array([part.area for part in placed])
        corner = areas[:, :2].min(axis=0)
        areas -= np.tile(corner, 2)
        shift = Affine.translation(*corner.tolist())
        self.frame = replace(self.frame, transform=self.frame.transform @ shift)
        self.extent = Area(0, 0, *areas[:, 2:].max(axis=0).tolist())
        self._placed = [
            _Placed(part.tile, part.to_own @ shift, Area(*area))
            for part, area in zip(placed, areas.tolist(), strict=True)
        ]

    def pieces(self, area: Area) -> Iterator[Area]:
        refuse_many_cells(area.size, self._datasets)
        return cells.pieces(self._finest.band.dataset, self._finest.band.index, area)

    def read(self, area: Area) -> Floats:
        """NaN where there is no data, or no tile."""
        if not self._placed:
            return self._finest.band.read(area)
        metres = np.full(area.shape, np.nan)
        for placed in self._placed:
            own = placed.area
            part = Area(*map(max, area[:2], own[:2]), *map(min, area[2:], own[2:]))
            if part.size:
                rows = slice(part.top - area.top, part.bottom - area.top)
                so_far = metres[rows, part.left - area.left : part.right - area.left]
                heights = placed.read(part)
                self._compare(placed.tile, heights, so_far)
                np.copyto(so_far, heights, where=np.isnan(so_far))
        return metres

    def _compare(self, tile: Tile, heights: Floats, so_far: Floats) -> None:
        """Surveys of one place differ by its trees or a datum, but not by half of its height."""
        both = ~np.isnan(heights + so_far)
        if not both.any():
            return
        own, other = np.median(heights[both]), np.median(so_far[both])
        gap = abs(own - other)
        is_sea = min(own, other) < 0 == max(own, other)  # its floor, and its surface
        if gap > max(_TREES, abs(own) / 2, abs(other) / 2) and not (is_sea or self._options.z_unit):
            raise MapError(
                f"{_file_name(tile)} has ground at {own:,.0f} m where another raster has "
                f"{other:,.0f} m; if a file's unit is wrong, set it with gdal_edit -units.\n"
                "To read them all in one unit, give `z_unit`"
            )
        if gap > self._options.metres_a_level:
            self._remarks.notes.append(
                f"{_file_name(tile)} differs by more than a level from a raster that overlaps it, "
                "and which counts there"
            )


@contextmanager
def open_surface(names: Sequence[str], options: MapOptions, remarks: Remarks) -> Iterator[Surface]:
    if not any(map(is_raw, names)):
        options.refuse(("raw_size", "byte_order"), "a raster that is not a bare .r16 or .raw file")
    variable = options.band if isinstance(options.band, str) else None
    with ExitStack() as stack:
        tiles = []
        for name in names:
            with naming(name) if len(names) > 1 else nullcontext():
                dataset = stack.enter_context(
                    open_raw(name, options, remarks)
                    if is_raw(name)
                    else open_raster(name, bool(options.allow_remote), variable)
                )
                frame = web_tile_frame(name, dataset, options, remarks)
                frame = frame or read_frame(dataset, options, remarks)
                band = (
                    RgbBand(dataset, options, remarks)
                    if options.rgb
                    else HeightBand(dataset, frame, options, remarks)
                )
                tiles.append(Tile(name, frame, band))
        yield Surface(tiles, options, remarks)


def _to_finest_cells(tile: Tile, finest: Tile) -> Affine:
    """From a tile's cell positions to those of the finest tile."""
    frame, common = tile.frame, finest.frame
    if frame.is_picture:
        raise MapError(f"{_file_name(tile)} does not say where it lies, so it cannot be joined")
    own, other = _horizontal_crs(frame), _horizontal_crs(common)
    same = own.equals(other, ignore_axis_order=True) if own and other else own is other
    if not same:
        raise MapError(
            f"{_file_name(tile)} is in {_crs_name(own)}, and {_file_name(finest)} in "
            f"{_crs_name(other)}; reproject one, as with gdalwarp, or give `crs` if a file's own "
            "is wrong"
        )
    if (ratio := (_cell_area(tile) / _cell_area(finest)) ** 0.5) > MAX_COARSER + _ALIGNED:
        raise MapError(
            f"the cells of {_file_name(tile)} are {ratio:,.1f} times as wide as those of "
            f"{_file_name(finest)}; the limit is {MAX_COARSER}, so resample one, as with gdalwarp"
        )
    transform = frame.transform
    if frame.unit is None:  # tiles on both sides of 180 degrees are neighbours
        turns = round((common.middle_x(finest.extent) - frame.middle_x(tile.extent)) / 360)
        transform = Affine.translation(360 * turns, 0) @ transform
    move: Affine = ~common.transform @ transform
    if max(abs(move.b), abs(move.d)) * max(tile.band.dataset.shape) > _ALIGNED:
        raise MapError(
            f"{_file_name(tile)} is turned against {_file_name(finest)}; "
            "put both on one grid, as with gdalwarp"
        )
    return move


def _horizontal_crs(frame: Frame) -> pyproj.CRS | None:
    """The CRS without its heights, whose unit each tile's band has applied."""
    return pyproj.CRS.from_wkt(frame.crs).to_2d() if frame.crs else None


def _crs_name(crs: pyproj.CRS | None) -> str:
    return one_line(crs.name, 60) if crs else "no CRS"


def _edges(tile: Tile, move: Affine) -> list[float]:
    corners = np.array([move @ (0, 0), move @ tile.extent[2:]])
    return [*corners.min(axis=0), *corners.max(axis=0)]


def _cell_area(tile: Tile) -> float:
    return float(abs(tile.frame.transform.determinant))


def _nearest_cells(start: int, stop: int, scale: float, offset: float, count: int) -> Ints:
    centres = np.arange(start, stop) + 0.5
    return np.floor(centres * scale + offset).clip(0, count - 1).astype(np.int64)


def _file_name(tile: Tile) -> str:
    return one_line(Path(tile.name).name, 80)
