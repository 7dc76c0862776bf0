"""`export`: a built map's answers in other programs' formats."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hexlos.errors import FileError, QueryError, needing_packages
from hexlos.exports import arrays, gis, tables
from hexlos.exports.layer import Layer, Target
from hexlos.files.inputs import refuse_input
from hexlos.files.writing import refuse_existing, replacing
from hexlos.lengths import format_bytes
from hexlos.lookup import Queries, Watch
from hexlos.lookup.heights import ON_THE_GROUND, Heights
from hexlos.terrain import Hexes

MAX_EXPORT_BYTES = 10**9
"""Above this, an export must be asked for with `allow_large`."""


class _Format(NamedTuple):
    name: str
    layer: Callable[[Layer, Target], None] | None
    """None for the players' page, which holds the map and no answer."""
    all_pairs: tuple[str, Callable[[Queries, Heights, Target], None]] | None = None
    """What the file holds by default, and how. Without this, it holds each hex's level."""
    compressed: bool = False


_HDF5 = _Format("hdf5", arrays.layer_hdf5, ("matrix", arrays.matrix_hdf5), compressed=True)
_GEOTIFF = _Format("geotiff", gis.layer_geotiff, compressed=True)
_FORMATS = {
    ".npy": _Format("npy", arrays.layer_npy, ("matrix", arrays.matrix_npy)),
    **dict.fromkeys((".h5", ".hdf5"), _HDF5),
    ".csv": _Format("csv", tables.layer_csv, ("pairs", tables.pairs_csv)),
    **dict.fromkeys((".tif", ".tiff"), _GEOTIFF),
    ".geojson": _Format("geojson", gis.layer_geojson),
    ".html": _Format("html", None),
}


@dataclass(frozen=True)
class Exported:
    """What `export` wrote."""

    path: Path
    format: str
    """npy, hdf5, csv, geotiff, geojson or html."""
    holds: str
    """matrix, pairs, viewshed, hidden, exposure, level or page."""
    file_bytes: int


@needing_packages("hexlos.export")
def export(
    los: Queries,
    path: str | os.PathLike[str],
    *,
    observers: Hexes | None = None,
    exposure: bool = False,
    heights: Heights = ON_THE_GROUND,
    max_range: int | None = None,
    facing: float | None = None,
    arc: float | None = None,
    within: Hexes | None = None,
    hidden: bool = False,
    allow_large: bool = False,
    force: bool = False,
) -> Exported:
    """Writes a file in the format that its name's ending stands for.

    By default .npy and .h5 hold the dense matrix, .csv the visible pairs, and .tif and .geojson
    each hex's level. Any of them can hold one of these instead:

    observers    how many of these hexes see each hex; with `hidden`, 1 where none does.
                 An empty set sees nothing
    exposure     how many other hexes see each hex

    `max_range`, `facing`, `arc` and `within` narrow either, as they do a `Watch`.

    heights      the unit heights of those who look, and of what they look at. If the two differ,
                 the matrix is not symmetric, and the pairs are listed in both directions
    allow_large  go on even if the file would be over 1 GB
    force        replace a file at `path`, unless `los` or its map was read from it

    An .html file is the viewer with the map inside it, and takes none of these.

    The file is written whole or not at all. One that is replaced keeps its permissions, and a
    symbolic link is written through. Raises FileError if the file cannot or may not be written.

    >>> los = hexlos.build(hexlos.HexMap.from_arrays([[0, 5, 0]], layout="odd-r"))
    >>> np.load(hexlos.export(los, "seen.npy", observers="00.00").path).tolist()
    [[1, 1, 0]]
    """
    if not isinstance(los, Queries):
        raise QueryError(f"cannot export {los!r:.40}; pass what hexlos.open or hexlos.build gives")
    path = Path(path)
    format_ = _FORMATS.get(path.suffix.lower())
    if format_ is None:
        picture = "; for a picture, use render" * (path.suffix.lower() == ".png")
        raise FileError(f"{path}: the name must end in one of {', '.join(_FORMATS)}{picture}")
    refuse_input(path, los.path, *(los.map.recipe.inputs if los.map.recipe else ()))
    if not force:
        refuse_existing(path)

    if exposure and observers is not None:
        raise QueryError("ask for what observers see or for exposure, not both")
    sector: dict[str, Any] = {"max_range": max_range, "facing": facing, "arc": arc}
    watch = Watch(los, observers, heights=heights, within=within, hidden=hidden, **sector)

    @contextmanager
    def target(size: int) -> Iterator[Path]:
        about = format_bytes(size) + " uncompressed" * format_.compressed
        takes = f"{path} would take about {about}"
        if size > MAX_EXPORT_BYTES and not allow_large:
            less = ", or export one viewshed with `observers`" * (observers is None)
            raise FileError(f"{takes}; use `allow_large` to go on{less}")
        with replacing(path) as partial:
            free = shutil.disk_usage(partial.parent).free
            if size > free and not format_.compressed:
                raise FileError(f"{takes}, and its disk has {format_bytes(free)} free")
            yield partial

    holds = _write(watch, format_, exposure, target)
    return Exported(path, format_.name, holds, path.stat().st_size)


def _write(watch: Watch, format_: _Format, exposure: bool, target: Target) -> str:
    """Returns what the file holds."""
    los, hexmap, heights = watch.los, watch.los.map, watch.heights
    narrowing = watch.within, watch.max_range, watch.facing
    if format_.layer is None:
        from hexlos.exports.page import players_page  # it imports most of the package

        asked = (watch.observers, *narrowing)
        if exposure or watch.hidden or any(heights) or any(each is not None for each in asked):
            raise QueryError("a page asks its own questions; give only the file and its name")
        players_page(los, target)
        return "page"
    if exposure:
        if watch.hidden:
            raise QueryError("ask for `hidden` ground or for `exposure`, not both")
        holds, name, values, listed = "exposure", "exposure", watch.counts - watch.area, watch.area
    elif watch.observers is not None:
        holds, name = ("hidden", "hidden") if watch.hidden else ("viewshed", "seen_by")
        values, listed = watch.mask.astype(np.int32) if watch.hidden else watch.counts, watch.mask
    elif watch.hidden or any(limit is not None for limit in narrowing):
        raise QueryError("`hidden`, `within`, `max_range` and `facing` need `observers`")
    elif format_.all_pairs:
        holds, all_pairs = format_.all_pairs
        all_pairs(los, heights, target)
        return holds
    elif any(heights):
        raise QueryError("unit heights do not change levels; ask for `observers` or `exposure`")
    else:
        holds, name, values, listed = "level", "level", hexmap.level.astype(np.int32), watch.area
    format_.layer(Layer(hexmap, name, values, listed, watch.area, heights), target)
    return holds
