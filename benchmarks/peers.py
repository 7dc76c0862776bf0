"""Other viewshed programs, on the same heights.

They use square cells and another rule, and keep no matrix, so only their times compare.
"""

import ctypes
import ctypes.util
import os
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import rasterio
from rasterio.transform import from_origin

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


def _gdal() -> ctypes.CDLL | None:
    package = Path(rasterio.__file__).parent
    folders = (package.with_name("rasterio.libs"), package / ".dylibs")
    bundled = [str(file) for folder in folders for file in folder.glob("*gdal*")]
    name = bundled[0] if bundled else ctypes.util.find_library("gdal")
    return ctypes.CDLL(name) if name else None


def gdal_seconds(cells: Path, sample_seconds: float) -> float | None:
    """GDALViewshedGenerate from random cells, in memory, scaled up to all. None without GDAL."""
    gdal = _gdal()
    if gdal is None:
        return None
    handle, double, whole = ctypes.c_void_p, ctypes.c_double, ctypes.c_int
    for name, argtypes in {
        "GDALOpen": [ctypes.c_char_p, whole],
        "GDALGetDriverByName": [ctypes.c_char_p],
        "GDALCreateCopy": [handle, ctypes.c_char_p, handle, whole, handle, handle, handle],
        "GDALGetRasterBand": [handle, whole],
        "GDALClose": [handle],
        "GDALViewshedGenerate": [
            *(handle, ctypes.c_char_p, ctypes.c_char_p, handle),
            *[double] * 9,
            *(whole, double, handle, handle, whole, handle),
        ],
    }.items():
        function = getattr(gdal, name)
        function.argtypes, function.restype = argtypes, handle
    gdal.GDALAllRegister()
    on_disk = gdal.GDALOpen(os.fsencode(cells), 0)
    dataset = gdal.GDALCreateCopy(
        gdal.GDALGetDriverByName(b"MEM"), b"", on_disk, 0, None, None, None
    )
    band = gdal.GDALGetRasterBand(dataset, 1)
    with rasterio.open(cells) as raster:
        transform, width, count = raster.transform, raster.width, raster.width * raster.height

    started, observers = time.perf_counter(), 0
    for cell in np.random.default_rng(0).permutation(count)[:100_000].tolist():
        x = transform.c + transform.a * (cell % width + 0.5)
        y = transform.f + transform.e * (cell // width + 0.5)
        heights, cell_values = (_EYE_METRES, 0), (255, 0, 0, -1)
        method = (0, 2, 0, None, None, 1, None)  # flat earth, by edges, any range, plain output
        viewshed = gdal.GDALViewshedGenerate(
            band, b"MEM", b"", None, x, y, *heights, *cell_values, *method
        )
        if not viewshed:
            raise RuntimeError("GDAL made no viewshed")
        gdal.GDALClose(viewshed)
        observers += 1
        if time.perf_counter() - started > sample_seconds:
            break
    seconds = (time.perf_counter() - started) * count / observers
    gdal.GDALClose(dataset)
    gdal.GDALClose(on_disk)
    return seconds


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
