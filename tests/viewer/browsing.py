"""Drives the viewer, and reads its canvas at the places where the library says the hexes are."""

import base64
import io
import re
import shutil
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from functools import cached_property
from urllib.parse import parse_qs, urlencode, urlsplit

import numpy as np
import pytest
from PIL import Image

import hexlos
from tests.server.serving import hills, serving
from tests.tools import library, tool

LUMA = np.array([0.3, 0.6, 0.1])
OFFLINE = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
)
# No new compositor for each page, and no threads that optimise scripts which run once.
QUICK_LOADS = ("--disable-features=RenderDocument,PaintHolding", "--js-flags=--single-threaded")
# Otherwise Firefox starts a process for nearly every page.
ONE_CONTENT_PROCESS = {
    "fission.autostart": False,
    "dom.ipc.processCount": 1,
    "dom.ipc.keepProcessesAlive.web": 1,
    "dom.ipc.processPrelaunch.enabled": False,
    "browser.sessionhistory.max_total_viewers": 0,
}
DESKTOP = {"width": 1200, "height": 720}
PHONE = {"viewport": {"width": 390, "height": 780}, "has_touch": True, "is_mobile": True}
HEDGEROWS = hexlos.Rules(
    "hedgerows",
    hindrance_limit=6,
    blocks={"blind": "run <= shadow(rise, (range - run) // 4 + 1)"},
    tables={"shadow": [[1, 1, 2, 2], [2, 2, 3, 4], [2, 3, 4, 6]]},
)

# It waits for at least a frame, since input arrives with one, and then for each change of
# aria-busy. Playwright's own waits back off, and asking in every frame keeps the browser drawing.
# It gives the address and the canvas's size, which would each cost another round trip.
_SETTLE = """(idle) => new Promise((resolve, reject) => {
    const end = (settle, value) => (watcher.disconnect(), clearTimeout(timer), settle(value));
    const found = () => {
        const { width, height } = document.getElementById("map").getBoundingClientRect();
        return { link: location.href, width, height };
    };
    const check = () =>
        requestAnimationFrame(() => document.querySelector(idle) && end(resolve, found()));
    const watcher = new MutationObserver(() => document.querySelector(idle) && check());
    // A server may have to compile.
    const timer = setTimeout(() => end(reject, new Error("the page stays busy")), 180000);
    watcher.observe(document, { subtree: true, attributeFilter: ["aria-busy"] });
    check();
})"""
_PICTURE = (
    "new Promise(requestAnimationFrame).then(() => document.getElementById('map').toDataURL())"
)

in_both_browsers = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)


class Browsers:
    """Each starts once. Its windows are used again, since a new one costs as much as a test."""

    def __init__(self, stack):
        self._stack, self._running, self._idle = stack, {}, defaultdict(list)

    @cached_property
    def _playwright(self):
        return self._stack.enter_context(library("playwright.sync_api").sync_playwright())

    @contextmanager
    def page(self, name, window):
        idle = self._idle[name, repr(window)]
        page = idle.pop() if idle else self._new_page(name, window)
        page.dialogs = []
        yield page
        page.unroute_all(behavior="ignoreErrors")
        page.goto("about:blank")
        if not window.get("has_touch"):
            page.mouse.move(page.viewport_size["width"] - 1, 0)  # off the map
        idle.append(page)

    def _new_page(self, name, window):
        if name not in self._running:
            self._running[name] = self._launch(name)
        page = self._running[name].new_page(**{"viewport": DESKTOP, **window})
        page.on("dialog", lambda dialog: page.dialogs.append(dialog.type) or dialog.accept())
        return page

    def _launch(self, name):
        if name == "firefox":
            program = tool("firefox-esr", "firefox")
            return self._playwright.firefox.launch(
                channel="moz-firefox",
                executable_path=program,
                firefox_user_prefs=ONE_CONTENT_PROCESS,
            )
        # The shell is the same engine, but spends nothing on tabs and toolbars.
        shell = shutil.which("chromium-headless-shell")
        program = shell or tool("chromium", "chromium-browser", "google-chrome", "chrome")
        flags = (*OFFLINE, *QUICK_LOADS) if shell else OFFLINE
        return self._playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture(scope="module")
def browsers():
    with ExitStack() as stack:
        yield Browsers(stack)


@pytest.fixture
def browser(request, browsers):
    """Gives pages. It fails on a script error, or a request that does not start with `home`."""
    faults = []
    with ExitStack() as stack:

        def open_page(home, **window):
            page = stack.enter_context(browsers.page(getattr(request, "param", "chromium"), window))
            allowed = (home, "data:", "blob:", "about:")
            for event, check in (
                ("pageerror", lambda error: faults.append(error)),
                ("request", lambda sent: sent.url.startswith(allowed) or faults.append(sent.url)),
            ):
                page.on(event, check)
                stack.callback(page.remove_listener, event, check)
            return page

        yield open_page
    assert faults == []


@pytest.fixture(scope="session")
def other_server(tmp_path_factory):
    """One server for all the small maps. It follows its file, and starting one takes seconds."""
    path = tmp_path_factory.mktemp("served") / "map.h5"
    hexlos.build(hills(), path).close()
    with serving(path) as server:
        yield path, server.url


@pytest.fixture
def view(browser, request):
    """Makes a viewer of the sample, or of another map."""
    with ExitStack() as stack:

        def make(hexmap=None, **window):
            if hexmap is None:
                los, url = request.getfixturevalue("ridge"), request.getfixturevalue("server").url
            else:
                path, url = request.getfixturevalue("other_server")
                los = stack.enter_context(hexlos.build(hexmap, path))
            return Viewer(browser(url, **window), url, los)

        yield make


class Viewer:
    IDLE = "#map[aria-busy=false]"

    def __init__(self, page, url, los):
        self.page, self.url, self.los = page, url, los

    @property
    def ids(self):
        return np.flatnonzero(self.los.map.present)

    def open(self, pitch=14, **fields):
        """Loads a link to the middle of the map."""
        return self.visit(self._link(pitch, fields))

    def follow(self, pitch=14, **fields):
        """Pastes such a link into the open page, which takes a fraction of a load."""
        self.page.goto(self._link(pitch, fields))
        return self.settled()

    def hurried(self):
        """Once opened, the page asks the server for news ten times as often."""

        def shorten(route):
            script, count = re.subn(r"(HEARTBEAT|POLL)_MS = ", r"\g<0>0.1 * ", route.fetch().text())
            assert count == 1
            route.fulfill(body=script, content_type="text/javascript")

        self.page.route(re.compile(r"/(viewer/start|editor/main)\.js$"), shorten)
        return self

    def _link(self, pitch, fields):
        x, y = self.los.map.grid.centres(self.ids)
        at = f"{x.mean():.2f},{y.mean():.2f},{pitch}"
        return f"{self.url}#{urlencode({'at': at, **fields}, doseq=True)}"

    def visit(self, link):
        if self.page.url != "about:blank":  # or a new fragment would not load the page again
            self.page.goto("about:blank")
        self.page.goto(link)
        return self.settled()

    def settled(self):
        self._found = self.page.evaluate(_SETTLE, self.IDLE)
        return self

    @property
    def address(self):
        """The fields in the address bar."""
        return parse_qs(urlsplit(self.settled()._found["link"]).fragment)

    @property
    def camera(self):
        return [float(number) for number in self.address["at"][0].split(",")]

    def place(self, hexes, aside=0.0):
        """Screen coordinates of the centres, or of points `aside` hexes to their right."""
        left, top, pitch = self.camera
        box = self._found
        x, y = self.los.map.grid.centres(self.los.map.ids(hexes))
        return (x + aside - left) * pitch + box["width"] / 2, (y - top) * pitch + box["height"] / 2

    def xy(self, hex_, aside=0.0):
        return tuple(map(float, self.place(hex_, aside)))

    def picture(self, settled=True):
        if settled:
            self.settled()
        address = self.page.evaluate(_PICTURE)
        return np.array(Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))), int)

    def colours(self, hexes=None, aside=0.0):
        x, y = self.place(self.ids if hexes is None else hexes, aside)
        return self.picture(settled=False)[y.astype(int), x.astype(int)]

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
