"""Other viewshed programs, on the same heights.

They use square cells and another rule, and keep no matrix, so their answers are only alike.
"""

import ctypes
import ctypes.util
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from rasterio.transform import from_origin, rowcol, xy

from hexlos import HexMap

_EYE_METRES = 2.0


def write_cells(hexmap: HexMap, path: Path) -> Path:
    """The map as a raster, with a cell for each hex."""
    rows, cols = hexmap.shape
    transform = from_origin(500_000, 4_000_000, hexmap.hex_size, hexmap.hex_size)
    shape = {"width": cols, "height": rows, "count": 1, "dtype": "float32"}
    with rasterio.open(path, "w", "GTiff", crs="EPSG:32616", transform=transform, **shape) as out:
        out.write((hexmap.top * hexmap.level_height).reshape(rows, cols).astype(np.float32), 1)
    return path


class Gdal:
    """GDALViewshedGenerate on a raster in memory, which rasterio does not wrap."""

    def __init__(self, library: ctypes.CDLL, cells: Path) -> None:
        handle, double, whole = ctypes.c_void_p, ctypes.c_double, ctypes.c_int
        for name, argtypes in {
            "GDALOpen": [ctypes.c_char_p, whole],
            "GDALGetDriverByName": [ctypes.c_char_p],
            "GDALCreateCopy": [handle, ctypes.c_char_p, handle, whole, handle, handle, handle],
            "GDALGetRasterBand": [handle, whole],
            "GDALRasterIO": [handle, *[whole] * 5, handle, *[whole] * 5],
            "GDALClose": [handle],
            "GDALViewshedGenerate": [
                *(handle, ctypes.c_char_p, ctypes.c_char_p, handle),
                *[double] * 9,
                *(whole, double, handle, handle, whole, handle),
            ],
        }.items():
            function = getattr(library, name)
            function.argtypes, function.restype = argtypes, handle
        library.GDALAllRegister()
        on_disk, memory = (
            library.GDALOpen(os.fsencode(cells), 0),
            library.GDALGetDriverByName(b"MEM"),
        )
        dataset = library.GDALCreateCopy(memory, b"", on_disk, 0, None, None, None)
        library.GDALClose(on_disk)
        self._library, self._band = library, library.GDALGetRasterBand(dataset, 1)
        with rasterio.open(cells) as raster:
            self.transform, self.shape = raster.transform, raster.shape

    @classmethod
    def open(cls, cells: Path) -> "Gdal | None":
        package = Path(rasterio.__file__).parent
        folders = (package.with_name("rasterio.libs"), package / ".dylibs")
        bundled = [str(file) for folder in folders for file in folder.glob("*gdal*")]
        name = bundled[0] if bundled else ctypes.util.find_library("gdal")
        return cls(ctypes.CDLL(name), cells) if name else None

    @contextmanager
    def viewshed(
        self, x: float, y: float, eye: float, target: float, curve: float
    ) -> Iterator[int]:
        """A dataset's handle. `curve` is 0 for a flat earth."""
        cell_values = 255, 0, 0, -1
        method = 2, 0, None, None, 1, None  # by edges, any range, plain output
        dataset = self._library.GDALViewshedGenerate(
            self._band, b"MEM", b"", None, x, y, eye, target, *cell_values, curve, *method
        )
        if not dataset:
            raise RuntimeError("GDAL made no viewshed")
        yield dataset
        self._library.GDALClose(dataset)

    def seen_from(
        self, x: float, y: float, eye: float, target: float, curve: float, *points: Any
    ) -> Any:
        """Whether the cells under the points, as x and y, are seen."""
        cells, size = np.zeros(self.shape, np.uint8), self.shape[::-1]
        with self.viewshed(x, y, eye, target, curve) as dataset:
            band = self._library.GDALGetRasterBand(dataset, 1)
            self._library.GDALRasterIO(band, 0, 0, 0, *size, cells.ctypes.data, *size, 1, 0, 0)
        rows, cols = rowcol(self.transform, *points)
        return cells[np.clip(rows, 0, size[1] - 1), np.clip(cols, 0, size[0] - 1)] > 0


def gdal_seconds(cells: Path, sample_seconds: float) -> float | None:
    """Viewsheds from random cells, scaled up to all. None without GDAL."""
    gdal = Gdal.open(cells)
    if gdal is None:
        return None
    count = gdal.shape[0] * gdal.shape[1]
    rows, cols = np.divmod(np.random.default_rng(0).permutation(count)[:100_000], gdal.shape[1])
    places = np.transpose(xy(gdal.transform, rows, cols)).tolist()
    started, observers = time.perf_counter(), 0
    for x, y in places:
        with gdal.viewshed(x, y, _EYE_METRES, 0, 0):
            observers += 1
        if time.perf_counter() - started > sample_seconds:
            break
    return (time.perf_counter() - started) * count / observers


def whitebox_version() -> str | None:
    program = shutil.which("whitebox_tools")
    if program is None:
        return None
    output = subprocess.run([program, "--version"], capture_output=True, text=True, check=True)
    return output.stdout.split()[1]


def whitebox_seconds(cells: Path, every: int) -> float | None:
    """VisibilityIndex on one core, from every `every`-th row and column, scaled up to all.

    None where WhiteboxTools is not installed, or a process cannot be held to one core.
    """
    program = shutil.which("whitebox_tools")
    if program is None or not hasattr(os, "sched_setaffinity"):
        return None
    command = [
        program,
        "-r=VisibilityIndex",
        f"--dem={cells}",
        f"-o={cells.with_name('index.tif')}",
    ]
    command += [f"--height={_EYE_METRES}", f"--res_factor={every}"]
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})  # the child inherits it, and starts one thread
    try:
        started = time.perf_counter()
        subprocess.run(command, capture_output=True, check=True)
        return (time.perf_counter() - started) * every**2
    finally:
        os.sched_setaffinity(0, cores)
