"""Draws the pictures that the README and the docs show. The viewer's needs Chromium on PATH.

python scripts/make_pictures.py
"""

import io
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageOps
from playwright.sync_api import sync_playwright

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


def viewer() -> Image.Image:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder) / "ridge.h5"
        hexlos.build(hexlos.load(ROOT / "maps" / "ridge.csv"), path).close()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1360, "height": 950})
        command = [sys.executable, "-m", "hexlos", "serve", str(path), "--port", "0", "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
            try:
                url = json.loads(server.stdout.readline())["url"]
                page.goto(f"{url}#from=20.18&to=44.12&smoke=26.15&at=27,16.5,28")
                page.wait_for_selector("#map[aria-busy=false]", timeout=120_000)
                return Image.open(io.BytesIO(page.screenshot())).convert("RGB")
            finally:
                server.terminate()


def printed() -> Image.Image:
    """The first pages of a map and of sight cards, side by side."""
    cards = ["20.12", "43.20", "38.19", "24.17"]
    with (
        hexlos.build(hexlos.load(ROOT / "maps" / "ridge.csv")) as los,
        tempfile.TemporaryDirectory() as tmp,
    ):
        index = hexlos.render(los, Path(tmp, "map.pdf"), hex_mm=19, title="The ridge").image
        sheet = hexlos.render(los, Path(tmp, "cards.pdf"), cards=cards, max_range=4).image
    pages = [
        ImageOps.expand(ImageOps.contain(page, (1400, 990)), 1, "grey") for page in (index, sheet)
    ]
    both = Image.new("RGB", (pages[0].width + 20 + pages[1].width, pages[0].height), "white")
    both.paste(pages[0])
    both.paste(pages[1], (pages[0].width + 20, 0))
    return both


def save_small(image: Image.Image, name: str) -> None:
    """With a palette, which takes a third of the bytes."""
    path = ROOT / "docs" / "images" / name
    few_colours = image.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2)
    few_colours.save(path, optimize=True)
    print(f"Wrote {path.relative_to(ROOT)}, {path.stat().st_size:,} bytes")


if __name__ == "__main__":
    save_small(viewshed().image, "viewshed.png")
    save_small(line().image, "line.png")
    save_small(printed(), "print.png")
    save_small(viewer(), "viewer.png")
