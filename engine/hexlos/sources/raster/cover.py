"""Woods and towns from a raster of land-cover classes, in any CRS."""

from dataclasses import replace
from itertools import product

import numpy as np

from hexlos.checks import counted, listed
from hexlos.errors import MapError
from hexlos.grid import NOWHERE, Ints
from hexlos.sources.options import MapOptions
from hexlos.sources.raster import cells
from hexlos.sources.raster.decompression import refuse_many_cells
from hexlos.sources.raster.frame import Frame, checked_crs, place_of
from hexlos.sources.raster.locating import CellLocator
from hexlos.sources.raster.network import refuse_online_shift
from hexlos.sources.raster.opening import Dataset, open_raster
from hexlos.sources.remarks import Remarks, naming
from hexlos.terrain import HexMap

MAX_CLASS = 65535
_NO_CLASS = -1


def with_cover(hexmap: HexMap, name: str, options: MapOptions, remarks: Remarks) -> HexMap:
    names = options.cover_classes
    if not names:
        raise MapError(
            "a cover raster needs its classes named; add `cover_classes` 41=woods, "
            "or a [cover] table to the scenario file"
        )
    with naming(name), open_raster(name, bool(options.allow_remote)) as dataset:
        locator = _locator(dataset, hexmap, options, remarks)
        classes = _majority(dataset, locator)
        bare = np.flatnonzero(hexmap.present & (classes == _NO_CLASS))
        if bare.size == hexmap.hex_count:
            raise MapError("the cover raster has no data under the map; check its place and CRS")
        if bare.size and _NO_CLASS not in names:
            _refuse_beyond(locator, bare)
            remarks.notes.append(f"the cover has no data in {counted(bare.size, 'hex')}")
    found = np.unique(classes[hexmap.present])
    used = {_NO_CLASS, *found.tolist()}
    if unnamed := sorted(used - {_NO_CLASS, *names}):
        remarks.doubts.append(f"cover classes without a name add no height: {listed(unnamed)}")
    if unused := [f"{number} ({names[number]})" for number in sorted(names.keys() - used)]:
        remarks.doubts.append(
            f"cover classes that are named but in no hex do nothing: {listed(unused)}"
        )
    by_id = np.where(hexmap.present, np.searchsorted(found, classes) + 1, 0)
    texts = ["", *(names.get(number, "") for number in found.tolist())]
    terrain, implied = options.terrain_names.renamed(texts, by_id)
    return replace(hexmap, terrain=terrain, **implied)


def _refuse_beyond(locator: CellLocator, ids: Ints) -> None:
    """Refuses hexes that are more than a hex past the cover's edge, where woods would vanish."""
    for dx, dy in product((0, -1, 1), repeat=2):
        x, y = locator.grid.centres(ids)
        ids = ids[~locator.area.holds(*locator.to_cells(x + dx, y + dy))]
    if ids.size:
        raise MapError(
            f"the cover raster ends short of {counted(ids.size, 'hex')}; use a larger one, or "
            f"`bounds`.\nTo leave them clear, add `cover_classes` {_NO_CLASS}=clear"
        )


def _locator(
    dataset: Dataset, hexmap: HexMap, options: MapOptions, remarks: Remarks
) -> CellLocator:
    grid, placement, remote = hexmap.grid, hexmap.placement, bool(options.allow_remote)
    assert placement is not None
    transform, own, _ = place_of(dataset, dataset.crs)
    crs = checked_crs(own, remote)
    frame = Frame(transform, dataset.shape, crs, None if own and own.is_geographic else 1.0)
    if crs and placement.crs is None:
        raise MapError("the cover has a CRS and the heights have none; give theirs with `crs`")
    if placement.crs and crs is None:
        remarks.notes.append("the cover has no CRS, and is taken to share that of the heights")
    locator = CellLocator(grid, frame, placement)
    if locator.other_crs:
        refuse_online_shift(options.allow_remote)
    return locator


def _majority(dataset: Dataset, locator: CellLocator) -> Ints:
    """Each hex's commonest class, the lower in a tie. With no cell centre, the class under it."""
    classes = np.full(locator.grid.size, _NO_CLASS)
    if not locator.area.size:
        return classes
    refuse_many_cells(locator.area.size, [dataset])
    has_cells = np.zeros(locator.grid.size + 1, np.bool_)
    # A sparse histogram, keyed by id * (MAX_CLASS + 1) + class.
    tallies: list[tuple[Ints, Ints]] = []
    for piece in cells.pieces(dataset, 1, locator.area):
        found = _classes(dataset, piece)
        ids = np.concatenate([ids for _, ids, _, _ in locator.cells(piece)])
        has_cells[ids] = True
        pairs = (ids * (MAX_CLASS + 1) + found)[(ids != NOWHERE) & (found != _NO_CLASS)]
        tallies.append(np.unique(pairs, return_counts=True))
    pairs, which = np.unique(np.concatenate([p for p, _ in tallies]), return_inverse=True)
    counts = np.bincount(which, np.concatenate([c for _, c in tallies]))
    ids, found = np.divmod(pairs[np.argsort(-counts, kind="stable")], MAX_CLASS + 1)
    ids, commonest = np.unique(ids, return_index=True)
    classes[ids] = found[commonest]

    for near, ids, x, y in locator.under(np.flatnonzero(~has_cells[:-1])):
        classes[ids] = _classes(dataset, near)[y.astype(np.int64), x.astype(np.int64)]
    return classes


def _classes(dataset: Dataset, area: cells.CellBox) -> Ints:
    stored, valid = cells.read(dataset, 1, area)
    values = stored.real[valid]
    odd = values[(values < 0) | (values > MAX_CLASS) | (values != np.floor(values))]
    if odd.size:
        raise MapError(f"a cell holds {odd[0]:g}; cover classes are whole, from 0 to {MAX_CLASS}")
    classes = np.full(stored.shape, _NO_CLASS)
    classes[valid] = values
    return classes
