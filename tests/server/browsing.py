"""Drives the viewer, and reads its canvas at the places where the library says the hexes are."""

import base64
import io
from urllib.parse import parse_qs, urlencode, urlsplit

import numpy as np
from PIL import Image

LUMA = np.array([0.3, 0.6, 0.1])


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

    def picture(self):
        address = self.settled().page.evaluate("document.getElementById('map').toDataURL()")
        return np.array(Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))), int)

    def colours(self, hexes=None, aside=0.0):
        x, y = self.place(self.ids if hexes is None else hexes, aside)
        return self.picture()[y.astype(int), x.astype(int)]

    def lightness(self):
        return self.colours()[:, :3] @ LUMA

    def text(self, selector):
        return self.settled().page.text_content(selector)

    def assert_lit(self, seen, bare, marked):
        """Exactly the hexes not `seen` are darker than in `bare`, away from the `marked` ones."""
        hexmap = self.los.map
        reach = 1 + 9 / self.camera[2]
        unmarked = np.all([hexmap.distance(mark, self.ids) > reach for mark in marked], axis=0)
        lit, expected = (self.lightness() > 0.8 * bare)[unmarked], seen[self.ids][unmarked]
        assert 0 < expected.sum() < len(expected)
        assert np.array_equal(lit, expected)
        assert self.text("#seen").startswith(f"{seen.sum():,} of {hexmap.hex_count:,} hexes")
