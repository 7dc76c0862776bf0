"""Draws the pictures that the README and the docs show. Screenshots need Chromium on PATH.

python scripts/make_pictures.py
"""

import io
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from PIL import Image, ImageOps
from playwright.sync_api import Page, sync_playwright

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


@contextmanager
def browsing(view: str, height: int, *command: str | Path) -> Iterator[Page]:
    """The page that a hexlos command serves, at this view."""
    program = [sys.executable, "-m", "hexlos", *command, "--port", "0", "--json"]
    with (
        sync_playwright() as playwright,
        subprocess.Popen(program, stdout=subprocess.PIPE) as server,
    ):
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1360, "height": height})
            page.goto(f"{json.loads(server.stdout.readline())['url']}#{view}")
            page.wait_for_selector("#map[aria-busy=false]", timeout=120_000)
            yield page
        finally:
            server.terminate()


def screenshot(page: Page) -> Image.Image:
    page.wait_for_selector("body:not(:has([aria-busy=true]))")
    return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def viewer() -> Image.Image:
    with tempfile.TemporaryDirectory() as folder:
        hexlos.build(
            hexlos.load(ROOT / "maps" / "ridge.csv"), path := Path(folder, "ridge.h5")
        ).close()
        with browsing("from=20.18&to=44.12&smoke=26.15&at=27,16.5,28", 950, "serve", path) as page:
            return screenshot(page)


def editor() -> Image.Image:
    view = "from=20.18&to=30.16&at=21,16.5,48"
    with ExitStack() as stack:
        # On a copy, since the editor keeps unsaved work beside its map.
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        path = shutil.copy(ROOT / "maps" / "ridge.csv", folder)
        page = stack.enter_context(browsing(view, 760, "edit", path, "--no-browser"))
        page.check("[value=terrain][name=tool]")
        page.mouse.move(630, 250)
        page.mouse.down()
        page.mouse.move(670, 390)
        page.mouse.up()
        return screenshot(page)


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
    charge = hexlos.tactics.load_charge(ROOT / "examples" / "tactics" / "charge-flank.toml")
    save_small(hexlos.tactics.draw(charge.table, charge.resolve()), "tactics-charge.png")
    save_small(viewer(), "viewer.png")
    save_small(editor(), "editor.png")
