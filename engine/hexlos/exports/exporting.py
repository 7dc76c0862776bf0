"""`export`: a built map's answers in other programs' formats."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hexlos.errors import FileError, QueryError
from hexlos.exports import arrays, gis, tables
from hexlos.exports.arguments import distinct_observers, file_of
from hexlos.exports.plan import Layer, Plan
from hexlos.files.writing import refuse_existing, refuse_input, replacing
from hexlos.lengths import format_bytes
from hexlos.lookup import Queries
from hexlos.terrain import Hexes

MAX_EXPORT_BYTES = 10**9
"""Above this, an export must be asked for with `allow_large`."""

_FORMATS = {
    **{".npy": "npy", ".h5": "hdf5", ".hdf5": "hdf5", ".csv": "csv"},
    **{".tif": "geotiff", ".tiff": "geotiff", ".geojson": "geojson"},
}
_ALL_PAIRS = {
    "npy": ("matrix", arrays.matrix_npy),
    "hdf5": ("matrix", arrays.matrix_hdf5),
    "csv": ("pairs", tables.pairs_csv),
}
_LAYERS = {
    "npy": arrays.layer_npy,
    "hdf5": arrays.layer_hdf5,
    "csv": tables.layer_csv,
    "geotiff": gis.layer_geotiff,
    "geojson": gis.layer_geojson,
}
_COMPRESSED = ("hdf5", "geotiff")


@dataclass(frozen=True)
class Exported:
    """What `export` wrote."""

    path: Path
    format: str
    """npy, hdf5, csv, geotiff or geojson."""
    holds: str
    """matrix, pairs, viewshed, exposure or level."""
    file_bytes: int


def export(
    los: Queries,
    path: str | os.PathLike[str],
    *,
    observers: Hexes = (),
    exposure: bool = False,
    allow_large: bool = False,
    force: bool = False,
) -> Exported:
    """Writes a file in the format that its name's ending stands for.

    By default .npy and .h5 hold the dense matrix, .csv the visible pairs, and .tif and .geojson
    each hex's level. Any of them can hold one of these instead:

    observers    how many of these hexes see each hex
    exposure     how many other hexes see each hex

    allow_large  go on even if the file would be over 1 GB
    force        replace a file at `path`, unless it is the one that `los` reads
    """
    if not isinstance(los, Queries):
        raise QueryError(f"cannot export {los!r:.40}; pass what hexlos.open or hexlos.build gives")
    path = Path(path)
    format_ = _FORMATS.get(path.suffix.lower())
    if format_ is None:
        picture = "; for a picture, use render" * (path.suffix.lower() == ".png")
        raise FileError(f"{path}: the name must end in one of {', '.join(_FORMATS)}{picture}")
    refuse_input(path, file_of(los))
    if not force:
        refuse_existing(path)

    holds, plan = _plan(los, format_, observers, exposure)
    compressed = format_ in _COMPRESSED
    takes = f"{path} would take about {format_bytes(plan.size)}{' uncompressed' * compressed}"
    if plan.size > MAX_EXPORT_BYTES and not allow_large:
        less = "" if holds == "viewshed" else ", or export one viewshed with --from"
        raise FileError(f"{takes}; add --allow-large to go on{less}")
    with replacing(path) as partial:
        free = shutil.disk_usage(partial.parent).free
        if plan.size > free and not compressed:
            raise FileError(f"{takes}, and its disk has {format_bytes(free)} free")
        plan.write(partial)
    return Exported(path, format_, holds, path.stat().st_size)


def _plan(los: Queries, format_: str, observers: Hexes, exposure: bool) -> tuple[str, Plan]:
    hexmap, plan_layer = los.map, _LAYERS[format_]
    ids = distinct_observers(hexmap, observers, exposure)
    if len(ids):
        counts = los.count_seen_by(ids)
        return "viewshed", plan_layer(Layer(hexmap, "seen_by", counts, counts > 0))
    if exposure:
        return "exposure", plan_layer(Layer(hexmap, "exposure", los.exposure(), hexmap.present))
    if format_ in _ALL_PAIRS:
        holds, plan_pairs = _ALL_PAIRS[format_]
        return holds, plan_pairs(los)
    levels = hexmap.level.astype(np.int32)
    return "level", plan_layer(Layer(hexmap, "level", levels, hexmap.present))
