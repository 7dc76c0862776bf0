"""Draws the pictures that the README and docs/pictures.md show.

python scripts/make_pictures.py
"""

from pathlib import Path

from PIL import Image

import hexlos

ROOT = Path(__file__).resolve().parent.parent
BAND_OF_JACKSBORO = (-84.37, 36.555, -84.09, 36.675)
"""West, south, east and north: wider than tall, for the top of a page."""


def viewshed() -> hexlos.Picture:
    hexmap = hexlos.load(ROOT / "maps" / "jacksboro.tif", bounds=BAND_OF_JACKSBORO, hex_size="200m")
    with hexlos.build(hexmap) as los:
        return hexlos.render(los, observers=int(los.exposure().argmax()), width=1400)


def line() -> hexlos.Picture:
    with hexlos.build(hexlos.load(ROOT / "maps" / "ridge.csv")) as los:
        return hexlos.render(los, observers="24.17", target="42.19")


def save_small(picture: hexlos.Picture, name: str) -> None:
    """With a palette, which takes a third of the bytes."""
    path = ROOT / "docs" / "images" / name
    few_colours = picture.image.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2)
    few_colours.save(path, optimize=True)
    print(f"Wrote {path.relative_to(ROOT)}, {path.stat().st_size:,} bytes")


if __name__ == "__main__":
    save_small(viewshed(), "viewshed.png")
    save_small(line(), "line.png")
