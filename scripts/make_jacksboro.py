"""Writes maps/jacksboro.tif from the sample elevation data in the matplotlib package.

pip install matplotlib
python scripts/make_jacksboro.py
"""

from pathlib import Path

import rasterio
from matplotlib.cbook import get_sample_data
from rasterio.transform import from_origin

TARGET = Path(__file__).resolve().parent.parent / "maps" / "jacksboro.tif"


def main() -> None:
    sample = get_sample_data("jacksboro_fault_dem.npz")
    heights = sample["elevation"]
    # Despite its name, ymin is the north edge.
    corner_and_cell = (float(sample[key]) for key in ("xmin", "ymin", "dx", "dy"))
    with rasterio.open(
        TARGET,
        "w",
        driver="GTiff",
        height=heights.shape[0],
        width=heights.shape[1],
        count=1,
        dtype=heights.dtype,
        crs="EPSG:4326",
        transform=from_origin(*corner_and_cell),
        compress="deflate",
        predictor=2,
    ) as raster:
        raster.write(heights, 1)
        raster.units = ("m",)
    print(f"Wrote {TARGET}")


if __name__ == "__main__":
    main()
