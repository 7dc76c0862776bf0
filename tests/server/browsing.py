"""Drives the viewer, and reads its canvas at the places where the library says the hexes are."""

import base64
import io
import shutil
from contextlib import ExitStack
from urllib.parse import parse_qs, urlencode, urlsplit

import numpy as np
import pytest
from PIL import Image

import hexlos
from tests.server.serving import serving

LUMA = np.array([0.3, 0.6, 0.1])
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
OFFLINE = ("--disable-background-networking", "--disable-component-update", "--disable-sync")
PHONE = {"viewport": {"width": 390, "height": 780}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def browser():
    sync_api = pytest.importorskip("playwright.sync_api", reason="the viewer's tests need it")
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        pytest.skip("the viewer's tests need Chromium on PATH")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[*OFFLINE, "--disable-quic"])


@pytest.fixture
def view(browser, server, ridge, tmp_path):
    """Makes a viewer of the sample, or of another map. Fails on a script error or a foreign URL."""
    faults = []
    with ExitStack() as stack:

        def make(hexmap=None, **window):
            los, url = ridge, server.url
            if hexmap is not None:
                los = stack.enter_context(hexlos.build(hexmap, tmp_path / "map.h5"))
                url = stack.enter_context(serving(los.path)).url
            page = browser.new_page(**{"viewport": {"width": 1200, "height": 720}, **window})
            stack.callback(page.close)
            page.on("pageerror", lambda error: faults.append(error))
            page.on("request", lambda sent: sent.url.startswith(url) or faults.append(sent.url))
            return Viewer(page, url, los)

        yield make
    assert faults == []


class Viewer:
    def __init__(self, page, url, los):
        self.page, self.url, self.los = page, url, los
        self.ids = np.flatnonzero(los.map.present)

    def open(self, pitch=14, **fields):
        """Loads a link to the middle of the map."""
        x, y = self.los.map.grid.centres(self.ids)
        at = f"{x.mean():.2f},{y.mean():.2f},{pitch}"
        return self.visit(f"{self.url}#{urlencode({'at': at, **fields}, doseq=True)}")

    def visit(self, link):
        self.page.goto("about:blank")
        self.page.goto(link)
        return self.settled()

    def settled(self):
        self.page.evaluate("new Promise(requestAnimationFrame)")  # input arrives with a frame
        self.page.wait_for_selector("#map[aria-busy=false]")
        return self

    @property
    def address(self):
        """The fields in the address bar."""
        return parse_qs(urlsplit(self.settled().page.evaluate("location.href")).fragment)

    @property
    def camera(self):
        return [float(number) for number in self.address["at"][0].split(",")]

    def place(self, hexes, aside=0.0):
        """Screen coordinates of the centres, or of points `aside` hexes to their right."""
        left, top, pitch = self.camera
        box = self.page.locator("#map").bounding_box()
        x, y = self.los.map.grid.centres(self.los.map.ids(hexes))
        return (x + aside - left) * pitch + box["width"] / 2, (y - top) * pitch + box["height"] / 2

    def xy(self, hex_, aside=0.0):
        return tuple(map(float, self.place(hex_, aside)))

    def picture(self, settled=True):
        if settled:
            self.settled()
        self.page.evaluate("new Promise(requestAnimationFrame)")
        address = self.page.evaluate("document.getElementById('map').toDataURL()")
        return np.array(Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))), int)

    def colours(self, hexes=None, aside=0.0):
        x, y = self.place(self.ids if hexes is None else hexes, aside)
        return self.picture()[y.astype(int), x.astype(int)]

    def lightness(self):
        return self.colours()[:, :3] @ LUMA

    def text(self, selector):
        return self.settled().page.text_content(selector)

    def wait_for(self, selector, words):
        """For what comes with no input, so that `settled` would not wait for it."""
        self.page.locator(selector, has_text=words).wait_for()

    def assert_lit(self, seen, bare, marked):
        """Exactly the hexes not `seen` are darker than in `bare`, away from the `marked` ones."""
        hexmap = self.los.map
        reach = 1 + 9 / self.camera[2]
        unmarked = np.all([hexmap.distance(mark, self.ids) > reach for mark in marked], axis=0)
        lit, expected = (self.lightness() > 0.8 * bare)[unmarked], seen[self.ids][unmarked]
        assert 0 < expected.sum() < len(expected)
        assert np.array_equal(lit, expected)
        assert self.text("#seen").startswith(f"{seen.sum():,} of {hexmap.hex_count:,} hexes")
