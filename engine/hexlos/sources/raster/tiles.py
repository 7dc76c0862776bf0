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
from hexlos.grid.layout import Floats
from hexlos.sources.options import MapOptions
from hexlos.sources.raster import cells
from hexlos.sources.raster.band import HeightBand
from hexlos.sources.raster.cells import CellBox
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
    area: CellBox
    """The surface's cells whose centres are on the tile."""
    to_own: Affine
    """From the surface's cell positions to the tile's."""

    def __str__(self) -> str:
        return one_line(Path(self.name).name, 80)

    def read(self, area: CellBox) -> Floats:
        """For each of the surface's cells, the height of the tile's cell under its centre."""
        move, own = self.to_own, self.frame.extent
        x = (np.arange(area.left, area.right) + 0.5) * move.a + move.c
        y = (np.arange(area.top, area.bottom) + 0.5) * move.e + move.f
        cols, rows = x.clip(0, own.right - 1).astype(int), y.clip(0, own.bottom - 1).astype(int)
        under = own.around(cols + 0.5, rows + 0.5, margin=0)
        with naming(self.name):
            heights: Floats = self.band.read(under)[np.ix_(rows - under.top, cols - under.left)]
        return heights


class Surface:
    """Heights in metres, on the cells of the finest tile. Each tile keeps its own unit and voids.

    Where tiles overlap, the finer counts, and then the one named first.
    """

    def __init__(self, tiles: Sequence[Tile], options: MapOptions, remarks: Remarks) -> None:
        tiles = sorted(tiles, key=lambda tile: float(f"{_cell_area(tile):.5g}"))
        self._finest, self._options, self._remarks = tiles[0], options, remarks
        self.error = max(tile.band.error for tile in tiles)
        self.frame, self._tiles = tiles[0].frame, tiles
        self._datasets = [tile.band.dataset for tile in tiles]
        if len(tiles) > 1:
            self._lay_out([_on_cells_of(tiles[0], tile, remarks) for tile in tiles])
            remarks.notes.append(f"{len(tiles)} rasters joined")

    def centre_on(self, longitude: float) -> None:
        """For a surface in degrees: what lies over 180 from here comes round to the other side."""
        transform = self.frame.transform
        if transform.a and transform.b:
            return
        axis = 0 if transform.a else 1
        step = transform.a or transform.b
        turn, middle = 360 / abs(step), (longitude - transform.c) / step
        first, last = round(middle - turn / 2), round(middle - turn / 2) + round(turn)
        if abs(longitude) > 720 or (first <= 0 and self.frame.extent[2 + axis] <= last):
            return
        placed = []
        for own in self._tiles:
            for move in (0, -turn, turn):
                edges = list(own.area)
                edges[axis] = max(round(edges[axis] + move), first)
                edges[2 + axis] = min(round(edges[2 + axis] + move), last)
                back = Affine.translation(*((0, -move) if axis else (-move, 0)))
                if CellBox(*edges).size:
                    placed.append(replace(own, area=CellBox(*edges), to_own=own.to_own @ back))
        if placed:
            self._lay_out(placed)

    def _lay_out(self, placed: Sequence[Tile]) -> None:
        """Makes the surface the smallest rectangle that holds these parts."""
        areas = np.array([part.area for part in placed])
        corner = areas[:, :2].min(axis=0)
        areas -= np.tile(corner, 2)
        shift = Affine.translation(*corner.tolist())
        cols, rows = areas[:, 2:].max(axis=0).tolist()
        self.frame = replace(self.frame, transform=self.frame.transform @ shift, shape=(rows, cols))
        self._tiles = [
            replace(tile, area=CellBox(*area), to_own=tile.to_own @ shift)
            for tile, area in zip(placed, areas.tolist(), strict=True)
        ]

    def pieces(self, area: CellBox) -> Iterator[CellBox]:
        refuse_many_cells(area.size, self._datasets)
        return cells.pieces(self._finest.band.dataset, self._finest.band.index, area)

    def read(self, area: CellBox) -> Floats:
        """NaN where there is no data, or no tile."""
        if self.frame is self._finest.frame:  # one raster, as it is stored
            return self._finest.band.read(area)
        metres = np.full(area.shape, np.nan)
        for tile in self._tiles:
            if (part := area.overlap(tile.area)).size:
                rows = slice(part.top - area.top, part.bottom - area.top)
                so_far = metres[rows, part.left - area.left : part.right - area.left]
                heights = tile.read(part)
                self._compare(tile, heights, so_far)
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
                f"{tile} has ground at {own:,.0f} m where another raster has "
                f"{other:,.0f} m; if a file's unit is wrong, set it with gdal_edit -units.\n"
                "To read them all in one unit, give `z_unit`"
            )
        if gap > self._options.metres_a_level:
            self._remarks.notes.append(
                f"{tile} differs by more than a level from a raster that overlaps it, "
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
                tiles.append(Tile(name, frame, band, frame.extent, Affine.identity()))
        yield Surface(tiles, options, remarks)


def _on_cells_of(finest: Tile, tile: Tile, remarks: Remarks) -> Tile:
    """The tile, as part of a surface that has the cells of the finest."""
    frame, common = tile.frame, finest.frame
    if frame.is_picture:
        raise MapError(f"{tile} does not say where it lies, so it cannot be joined")
    # Without their heights, whose unit each tile's band has applied.
    own, other = (pyproj.CRS.from_wkt(f.crs).to_2d() if f.crs else None for f in (frame, common))
    if not (own.equals(other, ignore_axis_order=True) if own and other else own is other):
        names = [one_line(crs.name, 60) if crs else "no CRS" for crs in (own, other)]
        raise MapError(
            f"{tile} is in {names[0]}, and {finest} in {names[1]}; reproject one, as with "
            "gdalwarp, or give `crs` if a file's own is wrong"
        )
    if (ratio := (_cell_area(tile) / _cell_area(finest)) ** 0.5) > MAX_COARSER + _ALIGNED:
        raise MapError(
            f"the cells of {tile} are {ratio:,.1f} times as wide as those of {finest}; "
            f"the limit is {MAX_COARSER}, so resample one, as with gdalwarp"
        )
    # Tiles on both sides of 180 degrees are neighbours.
    turns = round((common.middle_x - frame.middle_x) / 360) if frame.unit is None else 0
    move = ~common.transform @ (Affine.translation(360 * turns, 0) @ frame.transform)
    if max(abs(move.b), abs(move.d)) * max(frame.shape) > _ALIGNED:
        raise MapError(f"{tile} is turned against {finest}; put both on one grid, as with gdalwarp")
    edges = np.sort([move @ (0, 0), move @ frame.extent[2:]], axis=0).ravel()
    area = CellBox(*np.ceil(edges.clip(-_FAR, _FAR) - 0.5).astype(np.int64).tolist())
    if area.shape != frame.shape or np.abs(edges - edges.round()).max() > _ALIGNED:
        remarks.notes.append(f"{tile} has other cells than {finest}, and is read at the nearest")
    return replace(tile, area=area, to_own=~move)


def _cell_area(tile: Tile) -> float:
    return float(abs(tile.frame.transform.determinant))
