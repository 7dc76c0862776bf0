"""Plain arrays, as .npy or HDF5."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from hexlos.exports.hdf5_file import hdf5_file
from hexlos.exports.layer import Layer, Target
from hexlos.lookup import Queries
from hexlos.lookup.heights import Heights
from hexlos.terrain import HexMap
from hexlos.terrain.fields import fields_in_use

_BYTES_AT_ONCE = 1 << 20
_VISIBLE = (
    "1 where hex from_id, at from_height, sees hex to_id, at to_height. The axes are "
    "[from_id, to_id] in C and Python. R, MATLAB and Julia reverse them, to [to_id, from_id]."
)


def matrix_npy(los: Queries, heights: Heights, target: Target) -> None:
    side = los.map.grid.size
    with target(side * side) as path, path.open("wb") as file:
        header = {"descr": "|b1", "fortran_order": False, "shape": (side, side)}
        npy.write_array_header_1_0(file, header)
        file.writelines(rows.data for _, rows in _matrix_rows(los, heights))


def matrix_hdf5(los: Queries, heights: Heights, target: Target) -> None:
    side = los.map.grid.size
    with target(side * side) as path, _new_hdf5(path, los.map, heights) as (file, check):
        file.attrs["rules"] = str(los.rules)
        shape, chunks = (side, side), (_rows_at_once(side), side)
        # Bytes, because h5py would store bools as an enum, which few other readers take.
        visible = file.create_dataset("visible", shape, np.uint8, chunks=chunks, compression=1)
        visible.attrs["description"] = _VISIBLE
        _name_axes(visible, from_id=np.arange(side), to_id=np.arange(side))
        for start, rows in _matrix_rows(los, heights):
            visible[start : start + len(rows)] = rows.view(np.uint8)
            check()


def layer_npy(layer: Layer, target: Target) -> None:
    # Given the path x.NPY, NumPy would write x.NPY.npy.
    with target(layer.values.nbytes) as path, path.open("wb") as file:
        np.save(file, layer.values.reshape(layer.map.shape))


def layer_hdf5(layer: Layer, target: Target) -> None:
    hexmap = layer.map
    with target(16 * hexmap.grid.size) as path, _new_hdf5(path, hexmap, layer.heights) as (file, _):
        _add_by_hex(file, hexmap, layer.name, layer.values)


def _rows_at_once(side: int) -> int:
    return min(side, max(1, _BYTES_AT_ONCE // side))


def _matrix_rows(los: Queries, heights: Heights) -> Iterator[tuple[int, NDArray[np.bool_]]]:
    """The dense matrix a few rows at a time, each with the id of its first."""
    side, present = los.map.grid.size, los.map.present
    at_once = _rows_at_once(side)
    for start in range(0, side, at_once):
        rows = np.zeros((min(at_once, side - start), side), np.bool_)
        for row in np.flatnonzero(present[start : start + at_once]).tolist():
            los.viewshed(start + row, heights=heights, out=rows[row])
        yield start, rows


@contextmanager
def _new_hdf5(path: Path, hexmap: HexMap, heights: Heights) -> Iterator[Any]:
    """An `hdf5_file` that already holds the map's labels, fields, walls, layout and scale."""
    import h5py  # slow to import, and only this format needs it

    from hexlos.store.hdf5 import grid_attributes

    present = hexmap.present.tolist()
    labels = np.array([hexmap.labels.label(i).encode() * here for i, here in enumerate(present)])
    labels = labels.astype(h5py.string_dtype("utf-8", labels.itemsize))
    with hdf5_file(path) as (file, check):
        _add_by_hex(file, hexmap, "label", labels)
        for field in fields_in_use(hexmap):
            values = getattr(hexmap, field.name).astype(field.stored_type)
            _add_by_hex(file, hexmap, field.name, values)
        if hexmap.walls:
            file["walls"] = hexmap.walls.table
        if any(heights):
            file.attrs["from_height"], file.attrs["to_height"] = heights
        file.attrs.update(grid_attributes(hexmap))
        check()
        yield file, check


def _add_by_hex(file: Any, hexmap: HexMap, name: str, values: NDArray[Any]) -> None:
    grid = hexmap.grid
    rows, cols = np.arange(grid.rows) * grid.cols, np.arange(grid.cols)
    file[name] = values.reshape(hexmap.shape)
    _name_axes(file[name], row=grid.numbers(rows)[1], col=grid.numbers(cols)[0])


def _name_axes(dataset: Any, **numbers: NDArray[Any]) -> None:
    """With labels, and with dimension scales, which netCDF readers show as coordinates."""
    file = dataset.file
    for axis, (name, values) in zip(dataset.dims, numbers.items(), strict=True):
        if name not in file:
            file.create_dataset(name, data=values, dtype=np.int32).make_scale(name)
        axis.label = name
        axis.attach_scale(file[name])
