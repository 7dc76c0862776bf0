"""Time and memory to load large maps, and to refuse ones that are too large.

    python -m benchmarks.loading [--cells 20000] [--json]

Each load runs in a fresh process, so that its peak memory is its own.
"""

import argparse
import json
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

import hexlos


def write_csv(path: Path, side: int) -> None:
    rng = np.random.default_rng(0)
    terrain = ("", "", "woods", "town", "orchard+crest")
    with path.open("w") as file:
        file.write("hex,level,terrain\n")
        for col in range(side):
            hexes = enumerate(rng.integers(0, 40, side).tolist())
            file.writelines(f"{col:02d}.{r:02d},{h},{terrain[h % 5]}\n" for r, h in hexes)


def write_raster(path: Path, side: int, crs: str, place: tuple[float, ...]) -> None:
    """Rolling hills, written a strip at a time. `place` is west, north, cell width and height."""
    import rasterio

    shape = {"height": side, "width": side, "count": 1, "dtype": "int16"}
    storage = {"driver": "GTiff", "tiled": True, "compress": "zstd", "zstd_level": 1}
    transform = rasterio.transform.from_origin(*place)
    wave = (200 * np.sin(np.arange(side) / 300)).astype(np.int16)
    with (
        rasterio.Env(GDAL_CACHEMAX=64 << 20),
        rasterio.open(path, "w", crs=crs, transform=transform, **shape, **storage) as raster,
    ):
        for top in range(0, side, 256):
            strip = 600 + wave[top : top + 256, None] + wave
            raster.write(strip, 1, window=((top, top + len(strip)), (0, side)))


def write_squares(path: Path, corners: Any, side: float) -> None:
    """Buildings in UTM, whose top left corners are these many metres from the raster's."""
    outline = side * np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])
    rings = (corners[:, None] + outline) * (1, -1) + (400_000, 5_100_000)
    features = [
        {"properties": {"building": "yes"}, "geometry": {"type": "Polygon", "coordinates": [ring]}}
        for ring in rings.tolist()
    ]
    path.write_text(json.dumps({"crs": "EPSG:32632", "features": features}))


def peak_bytes() -> int:
    if sys.platform == "win32":
        import psutil

        return psutil.Process().memory_info().peak_wset
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )


def load(path: Path, options: dict[str, str]) -> dict[str, Any]:
    start = time.perf_counter()
    try:
        outcome = f"{hexlos.load(path, **options).hex_count:,} hexes"
    except hexlos.MapError as error:
        if "size limit" not in str(error):
            raise
        outcome = "refused"
    seconds = time.perf_counter() - start
    return {"outcome": outcome, "seconds": seconds, "peak_mib": peak_bytes() / 2**20}


def in_fresh_process(job: Any, *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(job, *arguments).result()


def measure(folder: Path, cells: int) -> list[dict[str, Any]]:
    results = []

    def run(case: str, path: Path, **options: str) -> None:
        results.append({"case": case, **in_fresh_process(load, path, options)})

    table, raster = folder / "map.csv", folder / "map.tif"
    for side in (500, 1000, 2000):
        write_csv(table, side)
        run(f"CSV, {side**2:,} lines", table)
    table.write_text("col,row,level\n1,1,0\n1000000000,1,0\n")
    run("CSV, two hexes a billion columns apart", table)
    for name, crs, place in (
        ("UTM", "EPSG:32632", (400_000, 5_100_000, 10, 10)),
        ("degrees", "EPSG:4326", (8, 46, 1 / 10_800, 1 / 10_800)),
    ):
        in_fresh_process(write_raster, raster, cells, crs, place)
        run(f"Raster in {name}, {cells:,} cells square, 330 ft hexes", raster)
    run("The same raster, 1 cm hexes", raster, hex_size="1cm")
    in_fresh_process(write_raster, raster, 1000, "EPSG:32632", (400_000, 5_100_000, 10, 10))
    shapes, rng = folder / "map.geojson", np.random.default_rng(0)
    for what, count, side in (("overlapping polygons", 600, 9000), ("houses", 20_000, 8)):
        write_squares(shapes, rng.uniform(0, 10_000 - side, (count, 2)), side)
        run(f"GeoJSON, {count:,} {what}", raster, hex_size="11m", features=str(shapes))
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cells", type=int, default=20_000, help="the rasters' width and height")
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        results = measure(Path(folder), arguments.cells)
    if arguments.json:
        print(json.dumps(results))
        return
    print("| Map | Outcome | Seconds | Peak MiB |\n|---|---|---|---|")
    for result in results:
        print("| {case} | {outcome} | {seconds:.2f} | {peak_mib:.0f} |".format(**result))


if __name__ == "__main__":
    main()
