"""`hexlos edit` in a real browser."""

import json
import os
import signal
import subprocess
from contextlib import ExitStack, contextmanager
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from PIL import Image, ImageDraw

import hexlos
from tests.editor.conftest import Editing
from tests.editor.test_settings import CHART, RULE
from tests.server.serving import HEXLOS, Server, serving
from tests.viewer.browsing import PHONE, Viewer, in_both_browsers

FLAT = "# A field\n,1,2,3,4,5,6,7\n" + "".join(f"{row},0,0,0,0,0,0,0\n" for row in range(1, 6))


@contextmanager
def editor(path, *flags):
    """Fails if the server logged a traceback."""
    command = [*HEXLOS, "edit", str(path), "--port", "0", "--no-browser", "--json", *flags]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    try:
        server = Server(process)
        server.key = parse_qs(urlsplit(server.url).query)["key"][0]
        yield server
    finally:
        process.kill()
        _, logged = process.communicate()
    assert "Traceback" not in logged


def act(server, action, **fields):
    return server.send(
        "POST", "/edit", json.dumps({"action": action, **fields}), Hexlos_Key=server.key
    )


class Page(Viewer):
    IDLE = "body:has(#map[aria-busy=false]) #paint[aria-busy=false] #history[aria-busy=false]"

    def brush(self, tool, value=None, extent=None):
        self.page.check(f"[name=tool][value={tool}]")
        if value is not None:
            self.page.locator("#brush-settings input:visible").first.fill(str(value))
        if extent is not None:
            self.page.select_option("#extent", extent)
        return self

    def drag(self, *places):
        """Through hexes' centres, or points on the screen."""
        points = [self.xy(place) if isinstance(place, str) else place for place in places]
        self.page.mouse.move(*points[0])
        self.page.mouse.down()
        for point in points[1:]:
            self.page.mouse.move(*point)
        self.page.mouse.up()
        return self.settled()

    def enter(self, selector, typed):
        self.page.fill(selector, typed)
        self.page.press(selector, "Enter")
        return self.settled()

    def opened(self, section):
        self.page.click(f"{section} summary")
        return self

    def between(self, *hexes):
        """The middle of a hexside, or a corner."""
        return tuple(np.mean([self.xy(hex_) for hex_ in hexes], axis=0).tolist())

    def save(self):
        self.page.click("#save")
        self.wait_for("#save", "Saved")


@pytest.fixture
def field(tmp_path):
    (path := tmp_path / "field.csv").write_text(FLAT)
    return path


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    """One editor for the tests that need no start of their own. Starting one takes seconds."""
    (path := tmp_path_factory.mktemp("edited") / "field.csv").write_text(FLAT)
    with editor(path) as server:
        server.path = path
        yield server


@pytest.fixture
def flat(running):
    """That editor, with `FLAT` in its file, nothing unsaved and nothing to undo."""
    for action in ("merge", "save"):
        act(running, action)
    running.path.write_text(FLAT)
    state = act(running, "merge").body
    assert not any(state[key] for key in ("unsaved", "can_undo", "can_redo", "notice", "set_aside"))
    return running


@pytest.fixture
def tab(browser, flat):
    """Makes a page of that editor."""
    los = hexlos.build(hexlos.load(flat.path))
    return lambda **window: Page(browser(flat.url.partition("?")[0], **window), flat.url, los)


@pytest.fixture
def edit(browser):
    with ExitStack() as stack:

        def start(path, *flags):
            server = stack.enter_context(editor(path, *flags))
            los = hexlos.build(hexlos.load(path)) if path.exists() else None
            page = Page(browser(server.url.partition("?")[0]), server.url, los)
            page.process = server.process
            return page

        yield start


def paper_scan(hexmap, inks, path):
    """A dot of ink in each hex, on paper that lay askew. Gives each centre's pixel."""
    centres = (hexmap.centres @ [1, 1j]) * 90 * np.exp(0.12j) + 190 + 70j
    scan = Image.new("RGB", (900, 700), "white")
    for centre, ink in zip(centres, inks, strict=True):
        ImageDraw.Draw(scan).circle((centre.real, centre.imag), 22, ink)
    scan.save(path)
    return centres


def test_a_map_is_traced_over_a_scan_saved_and_loaded_back(edit, field, tmp_path):
    blank = hexlos.load(field)
    hill = ["04.03", *map(blank.label, blank.neighbours("04.03"))]
    paper = blank.replace(
        level=dict.fromkeys(hill, 2) | {"04.03": 3},
        terrain=dict.fromkeys(["01.01", "01.02", "01.03"], "woods"),
        walls={("06.04", "07.04"): 2, ("06.05", "07.04"): 2, ("01.05", "02.05"): 2},
    )
    inks = np.where(paper.level > 0, "black", "white").tolist()
    centres = paper_scan(paper, inks, tmp_path / "scan.png")
    page = edit(field, "--underlay", tmp_path / "scan.png").open(pitch=70)

    # The scan is shown whole, in the middle of the map, as tall as the map or as wide.
    low, high = blank.centres.min(axis=0), blank.centres.max(axis=0)
    scale = 70 * min((high - low + [2 / 3**0.5, 1]) / [900, 700])
    middle = np.array(page.xy("01.01")) + 70 * ((low + high) / 2 - blank.centres[0])
    for step, label in enumerate(("01.01", "07.05"), 1):
        page.wait_for("#pick-step", f"{step} of 2")
        assert page.page.input_value("#pick-label") == label
        pixel = centres[blank.id(label)] - (450 + 350j)
        page.page.mouse.click(*(middle + scale * np.array([pixel.real, pixel.imag])))
    page.page.wait_for_selector("#lining-up", state="hidden")
    page.settled().brush("level", 2).drag(*hill[1:], hill[1])

    page.process.kill()
    page.process.wait()
    page = edit(field, "--underlay", tmp_path / "scan.png").open(pitch=70)
    assert "restored" in page.text("#notice") and page.page.is_hidden("#lining-up")
    assert np.array_equal(page.lightness() < 0.5 * np.median(page.lightness()), paper.level > 0)
    x, y = map(int, page.xy("07.02"))
    for strength, labelled in (("0", True), ("0.7", False)):  # the scan has labels of its own
        page.page.fill("#scan-strength", strength)
        assert (page.picture()[y - 24 : y - 14, x - 15 : x + 15, :3].min() < 120) == labelled

    page.brush("level", 3, "fill").drag("04.03")
    page.brush("terrain", "woods", "0").drag("01.01", "01.03")
    corners = [("06.04", "07.03", "07.04"), ("06.05", "07.04", "07.05")]
    page.brush("wall", 2).drag(*(page.between(*corner) for corner in corners))
    page.drag(page.between("01.05", "02.05"))
    page.brush("zone", "Hill", "1").drag("04.03")
    assert field.read_text() == FLAT
    page.save()

    traced = hexlos.load(field)
    assert np.array_equal(traced.top, paper.top) and np.array_equal(traced.level, paper.level)
    assert dict(traced.walls) == dict(paper.walls)
    assert sorted(map(traced.label, traced.zones["hill"])) == sorted(hill)
    assert field.read_text().startswith("# A field\n")


@in_both_browsers
def test_sight_follows_each_stroke_and_undo(tab):
    page = tab().open(pitch=70, **{"from": "01.03", "to": "07.03"})
    assert (page.text("#verdict"), page.text("#seen")[:8]) == ("Clear", "35 of 35")
    page.brush("raise", 2).drag("03.02", "03.03", "03.02")  # once a stroke, however often passed
    raised = page.los.map.replace(level={"03.02": 2, "03.03": 2})
    seen = f"{hexlos.build(raised).viewshed('01.03').sum()} of 35"
    assert page.text("#verdict") == "Blocked" and page.text("#seen").startswith(seen)
    page.page.click("#undo")
    assert page.text("#verdict") == "Clear" and page.text("#save") == "Saved"
    page.page.keyboard.press("Control+y")
    assert page.text("#seen").startswith(seen)
    page.page.click("#ranking summary")
    best = raised.label(hexlos.Watch(hexlos.build(raised)).commanding(1)[0][0])
    assert best in page.text("#commanding li")


def test_unsaved_work_warns_survives_a_reload_and_meets_a_changed_file(tab, flat):
    page, field = tab().open(pitch=70), flat.path
    asked = page.page.dialogs
    page.brush("lower").drag("02.02")
    page.page.reload()
    assert asked == ["beforeunload"] and page.text("#save") == "Save"

    field.write_text(theirs := FLAT.replace("5,0", "5,8"))
    page.page.click("#save")
    assert "has changed since it was read" in page.text("#refusal")
    assert field.read_text() == theirs
    page.page.click("#merge")
    page.page.keyboard.press("Control+s")
    assert page.text("#save") == "Saved"
    assert field.read_text() == theirs.replace("2,0,0", "2,0,-1")
    page.page.reload()
    assert asked == ["beforeunload"]


def test_a_finger_paints_and_names_stay_text(tab):
    page = tab(**PHONE).open(pitch=45)
    page.brush("terrain", "<img src=x>")
    page.page.touchscreen.tap(*page.xy("04.03"))
    page.wait_for("#keys", "<img src=x>")
    assert "<img src=x>" in page.text("#warnings") and not page.page.locator("img").count()


def test_only_the_page_with_the_key_can_edit(flat, ridge_file):
    stroke = json.dumps({"action": "paint", "brush": "level", "value": 5, "hexes": [0]})
    for headers, refusal in [
        ({}, "read-only"),
        ({"Hexlos_Key": "é"}, "read-only"),
        ({"Hexlos_Key": flat.key, "Origin": "http://other.example"}, "bad-origin"),
        ({"Hexlos_Key": flat.key, "Host": "other.example"}, "bad-host"),
    ]:
        assert flat.send("POST", "/edit", stroke, **headers).refusal == (403, refusal)
    assert flat.get("/edit/scan").refusal == (403, "read-only")
    assert flat.key.encode() not in flat.get("/").body
    assert act(flat, "state").body["unsaved"] is False
    assert act(flat, "paint", brush="wall", value=1, hexes=[0, 9]).status == 400
    with serving(ridge_file) as server:
        assert server.send("POST", "/edit", stroke).refusal == (404, "not-found")


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
@pytest.mark.parametrize("can_keep", [True, False])
def test_ctrl_c_keeps_unsaved_work_or_else_warns(field, cli, can_keep):
    if not can_keep:
        field.with_name(".field.csv.unsaved").mkdir()
    with editor(field) as server:
        act(server, "paint", brush="level", value=5, hexes=[0])
        if can_keep:
            assert "another `hexlos edit`" in cli("edit", field).stderr
        server.process.send_signal(signal.SIGINT)
        if not can_keep:
            assert "unsaved changes" in "".join(server.process.stderr.readline() for _ in range(2))
            assert act(server, "save").body["unsaved"] is False
            server.process.send_signal(signal.SIGINT)
        assert server.process.wait(30) == 0
        assert ("restores them" in server.process.stderr.read()) == can_keep
    assert Editing(field).draft.map.level[0] == 5


def download(page, name, folder):
    with page.page.expect_download(timeout=120_000) as started:
        page.page.get_by_role("button", name=name, exact=True).click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def test_from_no_file_to_the_players_table(edit, browser, tmp_path):
    (home := tmp_path / "home").mkdir()
    (tmp_path / "rule.toml").write_text(RULE)
    (tmp_path / "chart.csv").write_text(CHART)
    page = edit(home / "new.csv")
    assert "does not exist yet" in page.visit(page.url).text("#outside")
    assert page.page.input_value("[name=hex_size]") == "330ft"
    assert "330 ft a hex · 20 ft a level" in page.text("#facts")
    for name, typed in (
        ("columns", "7"),
        ("rows", "5"),
        ("hex_size", "40m"),
        ("level_height", "2m"),
    ):
        page.enter(f"[name={name}]", typed)
    assert "40 m a hex · 2 m a level" in page.text("#facts")
    page.page.select_option("[name=layout]", "even-q")
    page.settled().page.set_input_files(
        "#rule-file", [tmp_path / "rule.toml", tmp_path / "chart.csv"]
    )
    page.wait_for("#rule-name", "Hedgerows")
    page.los = hexlos.build(
        blank := hexlos.load(download(page.opened("#downloads"), "Map", tmp_path))
    )
    assert (blank.shape, blank.layout, blank.hex_size) == ((5, 7), "even-q", 40)

    page.open(pitch=70, **{"from": "01.03", "to": "07.03"})
    page.brush("terrain", "lava").drag("03.03")
    assert "Unknown terrain adds no height: lava" in page.text("#warnings")
    assert page.text("#verdict") == "Clear"
    page.enter("#terrain-height", "2")
    assert page.text("#verdict") == "Blocked" and page.page.is_hidden("#warnings")
    page.enter("#terrain-points", "4")
    assert "the hindrance, 4 (4 in 03.03)" in page.text("#why")
    page.brush("hole").drag("07.05")
    page.save()
    assert [each.name for each in home.iterdir()] == ["new.csv"]

    saved = hexlos.build(hexlos.load(home / "new.csv"))
    assert saved.hindrance("01.03", "07.03") == 4 and saved.map.hex_count == 34
    with hexlos.open(download(page.opened("#downloads"), "Built file", tmp_path)) as built:
        assert built.fingerprint == saved.fingerprint
    assert download(page, "PDF", tmp_path).read_bytes().startswith(b"%PDF")
    link = download(page, "Players' page", tmp_path).as_uri()
    players = Viewer(browser(link), link, saved).open(**{"from": "01.03", "to": "07.03"})
    assert players.text("p:has(#why)") == saved.explain("01.03", "07.03").verdict
    assert [each.name for each in home.iterdir()] == ["new.csv"]


def test_a_second_tab_and_an_outside_change_are_shown(tab, flat, tmp_path):
    first, second, field = *(tab().hurried().open(pitch=70) for _ in range(2)), flat.path
    first.brush("level", 4).drag("02.02")
    second.page.wait_for_selector("#save:enabled")
    assert second.text("#ramp-ticks :last-child") == "4"
    first.save()
    field.write_text(FLAT.replace("5,0", "5,8"))
    second.page.reload()
    assert (second.text("#ramp-ticks :last-child"), second.text("#save")) == ("8", "Saved")

    first.settled().drag("03.03")
    field.unlink()
    first.wait_for("#outside", "deleted")
    assert "3,0,0,4" in download(first, "Download my version", tmp_path).read_text()


def test_the_brushes_fields_and_keys(tab):
    page = tab().open(pitch=70, **{"from": "01.01"})
    for brush, words in (("level", "a number for the level"), ("zone", "a name for the zone")):
        page.brush(brush, "").drag("02.02")
        assert page.text("#refusal") == f"Not done: type {words}."
    page.page.check("#erase-zone")
    page.brush("wall", 2).page.select_option("#wall-side", label="SE side")
    page.page.mouse.move(*page.xy("02.02"))
    page.page.locator("#map").press("Enter")
    assert "wall 2 to 03.02" in page.text("#here")

    page.brush("terrain", "2 storey house").drag("04.04")
    assert "cannot hold this" in page.text("#refusal") and "storey" not in page.text("#keys")
    page.page.click("#clear")
    assert page.settled().page.get_by_role("button", name="Undo").count() == 1
