"""Woods and towns from a raster of land-cover classes, in any CRS."""

import numpy as np
from numpy.typing import NDArray
from rasterio.crs import CRS

from hexlos.checks import listed
from hexlos.errors import MapError
from hexlos.files.text import REMOTE_FIX
from hexlos.grid import NOWHERE, Ints
from hexlos.grid.layout import Floats
from hexlos.sources.options import MapOptions
from hexlos.sources.raster import cells
from hexlos.sources.raster.fitting import Fit, rim_of
from hexlos.sources.raster.frame import Frame, checked_crs, proj_is_online, transform_of
from hexlos.sources.raster.local import Dataset, open_raster
from hexlos.sources.raster.overlay import CellOverlay
from hexlos.sources.remarks import Remarks, naming
from hexlos.terrain.placement import reproject, wrapped

MAX_CLASS = 65535
_NO_CLASS = -1


def read_cover(
    name: str, fit: Fit, present: NDArray[np.bool_], options: MapOptions, remarks: Remarks
) -> tuple[list[str], Ints]:
    """Terrain texts, and by id the index of each hex's."""
    if not options.cover_classes:
        raise MapError(
            "a cover raster needs its classes named; add --cover-class 41=woods, "
            "or a [cover] table to the scenario file"
        )
    with naming(name), open_raster(name, bool(options.allow_remote)) as dataset:
        classes = _commonest(dataset, _overlay(dataset, fit, options, remarks))
        bare = np.count_nonzero(present & (classes == _NO_CLASS))
        if bare == np.count_nonzero(present):
            raise MapError("the cover raster has no data under the map; check its place and CRS")
    if bare:
        remarks.doubts.append(f"the cover raster has no class for {bare:,} hexes, which stay clear")
    found, codes = np.unique(np.where(present, classes, _NO_CLASS), return_inverse=True)
    if unnamed := sorted(set(found.tolist()) - {_NO_CLASS, *options.cover_classes}):
        remarks.doubts.append(f"cover classes without a name add no height: {listed(unnamed)}")
    return [
        options.cover_classes.get(c, "") if c != _NO_CLASS else "" for c in found.tolist()
    ], codes


def _overlay(dataset: Dataset, fit: Fit, options: MapOptions, remarks: Remarks) -> CellOverlay:
    placement = fit.placement
    crs = checked_crs(dataset.crs, bool(options.allow_remote))
    frame = Frame(transform_of(dataset), crs, None)
    if crs and placement.crs is None:
        raise MapError("the cover has a CRS and the heights have none; give theirs with --crs")
    if placement.crs and crs is None:
        remarks.notes.append("the cover has no CRS, and is taken to share that of the heights")
    differs = crs is not None and CRS.from_wkt(crs) != CRS.from_wkt(placement.crs)
    if differs and proj_is_online() and not options.allow_remote:
        raise MapError(f"PROJ_NETWORK is on, so a change of CRS may fetch grids; {REMOTE_FIX}")

    def to_page(col: Floats, row: Floats) -> tuple[Floats, Floats]:
        x, y = frame.coordinates(col, row)
        return placement.to_page(*(reproject(crs, placement.crs, x, y) if differs else (x, y)))

    def to_cells(page_x: Floats, page_y: Floats) -> tuple[Floats, Floats]:
        x, y = placement.to_source(page_x, page_y)
        if differs:
            x, y = reproject(placement.crs, crs, x, y)
        if crs and dataset.crs.is_geographic:
            x = wrapped(x, (dataset.bounds.left + dataset.bounds.right) / 2)
        return frame.positions(x, y)

    grid = fit.labels.grid
    area = cells.whole(dataset).around(*to_cells(*rim_of(grid)), margin=1)
    return CellOverlay(grid, area, to_page, to_cells, not differs and not placement.plane_crs)


def _commonest(dataset: Dataset, overlay: CellOverlay) -> Ints:
    """By id. A tie goes to the lower class; a hex with no cell centre takes the cell under it."""
    classes = np.full(overlay.grid.size, _NO_CLASS)
    if not overlay.area.size:
        return classes
    has_cells = np.zeros(overlay.grid.size + 1, np.bool_)
    # Counts of id * (MAX_CLASS + 1) + class: a table of every pair would be mostly zeros.
    tallies: list[tuple[Ints, Ints]] = []
    for piece in cells.pieces(dataset, 1, overlay.area):
        found = _classes(dataset, piece)
        ids = np.concatenate([ids for _, ids, _, _ in overlay.cells(piece)])
        has_cells[ids] = True
        pairs = (ids * (MAX_CLASS + 1) + found)[(ids != NOWHERE) & (found != _NO_CLASS)]
        tallies.append(np.unique(pairs, return_counts=True))
    pairs, which = np.unique(np.concatenate([p for p, _ in tallies]), return_inverse=True)
    counts = np.bincount(which, np.concatenate([c for _, c in tallies])).astype(np.int64)
    ids, found = np.divmod(pairs, MAX_CLASS + 1)
    scores = np.zeros(overlay.grid.size, np.int64)
    np.maximum.at(scores, ids, counts * (MAX_CLASS + 1) + MAX_CLASS - found)
    classes[ids] = MAX_CLASS - scores[ids] % (MAX_CLASS + 1)

    for near, ids, x, y in overlay.under(np.flatnonzero(~has_cells[:-1])):
        classes[ids] = _classes(dataset, near)[y.astype(np.int64), x.astype(np.int64)]
    return classes


def _classes(dataset: Dataset, area: cells.Area) -> Ints:
    stored, valid = cells.read(dataset, 1, area)
    values = stored.real[valid]
    odd = values[(values < 0) | (values > MAX_CLASS) | (values != np.floor(values))]
    if odd.size:
        raise MapError(f"a cell holds {odd[0]:g}; cover classes are whole, from 0 to {MAX_CLASS}")
    classes = np.full(stored.shape, _NO_CLASS)
    classes[valid] = values
    return classes
