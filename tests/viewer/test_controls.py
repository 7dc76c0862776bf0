"""The viewer's address, history, fields and legend, on a desktop and on a phone."""

import dataclasses
import itertools
import time

import numpy as np
import pytest

import hexlos
from hexlos.pictures.colours import HEIGHTS
from hexlos.terrain.looks import map_looks
from tests.server.serving import hills
from tests.viewer.browsing import DESKTOP, PHONE

LINE = {"from": "20.18", "to": "44.12"}


def strip(tmp_path, *terrains):
    """One row of level hexes, from 00.00."""
    rows = (f"{col},0,0,{terrain}" for col, terrain in enumerate(terrains))
    source = tmp_path / "strip.csv"
    source.write_text("\n".join(["col,row,level,terrain", *rows]))
    return hexlos.load(source, layout="odd-r")


@pytest.mark.filterwarnings("ignore::hexlos.MapWarning")
def test_every_terrain_has_its_own_key_and_symbol(view, tmp_path):
    names = ["swamp", "water", "sea", "rubble", "rough", "mud", "sand"]
    names += ["woods", "forest", "lava", "lawn"]
    viewer = view(strip(tmp_path, *names, "woods+mud", "none")).open(60)
    keys = viewer.page.locator("#keys li").all_inner_texts()
    assert set(keys) - {"in sight", "hidden", "observer", "blocker", "smoke"} == set(names)
    symbols = viewer.page.eval_on_selector_all("#keys canvas", "all => all.map(c => c.toDataURL())")
    symbol_of = dict(zip(keys, symbols, strict=True))
    assert len({symbol_of[name] for name in [*names, "hidden"]}) == len(names) + 1

    for name in ("water", "swamp"):
        swatch = viewer.page.locator("#keys li", has_text=name).locator("canvas")
        keyed = np.array(swatch.evaluate(r"c => c.style.background.match(/\d+/g)"), int)
        drawn = viewer.colours(np.arange(7), aside=0.4)[:, :3]
        hues = drawn / drawn.sum(axis=1, keepdims=True) - keyed / keyed.sum()
        assert names[np.abs(hues).sum(axis=1).argmin()] == name


def test_terrain_has_the_colours_and_letters_of_pictures(view, tmp_path):
    with pytest.warns(hexlos.MapWarning):
        hexmap = strip(tmp_path, "town", "water", "road", "lawn", "lava", "lava", "clear")
    viewer = view(hexmap, viewport=DESKTOP)  # a window of its own, since the script stays in it
    viewer.page.add_init_script("""
        const { fillText } = CanvasRenderingContext2D.prototype;
        CanvasRenderingContext2D.prototype.fillText = function (text, x, ...rest) {
            (window.written ??= {})[text] = x;
            fillText.call(this, text, x, ...rest);
        };""")
    looks = {look.name: look for look in map_looks(hexmap).looks}
    printed = [looks[hexmap.terrain.name(i)].colour for i in range(6)] + [HEIGHTS[0]]
    assert np.abs(viewer.open(60).colours(aside=0.4)[:, :3] - printed).max() < 20
    written = viewer.page.evaluate("written")
    for name, label in (("lawn", "03.00"), ("lava", "05.00")):
        assert written[looks[name].symbol] == pytest.approx(viewer.xy(label)[0], abs=1)


def test_the_legend_names_uneven_contours(view, tmp_path):
    (source := tmp_path / "hill.csv").write_text("col,row,elevation_m\n0,0,3\n1,0,12\n2,0,70\n")
    viewer = view(hexlos.load(source, contours="0m,10m,25m,60m")).open()
    assert viewer.text("#contours") == "Level 1 from 0m, 2 from 10m, 3 from 25m, 4 from 60m"
    assert "a level" not in viewer.text("#facts")


def test_the_scale_bar_is_in_the_maps_own_units(view):
    viewer = view(dataclasses.replace(hills(), hex_size=804.672)).open(40)  # half a mile
    for pitch, words, feet in ((40, "1 mi", 5280), (100, "2000 ft", 2000)):
        assert viewer.follow(pitch).text("#scale-text") == words
        width = viewer.page.locator("#scale-bar").evaluate("bar => parseFloat(bar.style.width)")
        assert width == pytest.approx(feet / 2640 * pitch, abs=0.1)


def test_no_mark_hides_a_level(view):
    viewer = view().open(48, at="20,17,48")

    def digit():
        x, y = map(int, viewer.xy("22.19"))
        return viewer.picture()[y + 9 : y + 20, x - 4 : x + 5, :3].sum(axis=2).ravel()

    bare = digit()
    viewer.follow(48, at="20,17,48", smoke="22.19", to="22.21", **{"from": "22.19"})
    assert np.corrcoef(bare, digit())[0, 1] > 0.85


def test_a_pointed_line_is_in_the_address_and_outlasts_the_way_to_the_panel(view):
    viewer = view().open(**{"from": "20.18"})
    devtools, (x, y) = viewer.page.context.new_cdp_session(viewer.page), viewer.xy("44.12")

    def move(x, when):  # with a time of its own, which a busy machine cannot stretch
        event = {"type": "mouseMoved", "x": x, "y": y, "timestamp": when}
        devtools.send("Input.dispatchMouseEvent", event)

    start = time.time()
    move(x, start)
    assert viewer.address["to"] == ["44.12"]
    for step, across in enumerate(range(int(x) + 20, 1000, 20)):
        move(across, start + 1 + step / 100)
    assert viewer.text("#line-ends") == "20.18 to 44.12"
    assert viewer.address["to"] == ["44.12"]
    assert "target 44.12" in view().visit(viewer.page.evaluate("location.href")).text("#chips")
    viewer.page.reload()
    assert (viewer.text("#line-ends"), viewer.text("#chips")) == ("20.18 to 44.12", "20.18 ×")


def test_a_found_line_is_pinned(view):
    viewer = view().open(**{"from": "20.18"})
    viewer.page.keyboard.type("/44.12\n")
    viewer.page.mouse.move(*viewer.xy("30.15"))
    assert viewer.text("#line-ends") == "20.18 to 44.12"
    assert viewer.address["to"] == ["44.12"]


def test_back_and_restore_bring_back_what_escape_cleared(view):
    viewer = view().open(night=30, smoke="01.01", **LINE)
    page, address = viewer.page, viewer.address
    for undo in (page.go_back, page.get_by_role("button", name="Restore").dblclick):
        page.keyboard.press("Escape")
        page.keyboard.press("Escape")
        assert list(viewer.address) == ["at"]
        undo()
        viewer.wait_for("#chips", "smoke 01.01")
        assert viewer.address == address


def test_a_double_click_on_clear_clears(view):
    viewer = view().open(**LINE)
    viewer.page.dblclick("#clear", delay=100)
    assert list(viewer.address) == ["at"] and viewer.page.is_visible("#restore")


@pytest.mark.parametrize("window", [{}, PHONE])
@pytest.mark.parametrize("target", ["", "&to=44.12"])
def test_a_link_opens_at_its_place(view, window, target):
    viewer = view(**window)
    x, y, pitch = viewer.visit(f"{viewer.url}#from=20.18{target}&at=32.043,6.5,48").camera
    assert (x, y) == (32.043, 6.5) and (pitch < 48 if window and target else pitch == 48)


def test_on_a_phone_find_brings_the_lines_working_into_sight(view):
    viewer = view(**PHONE).open(**{"from": "20.18"})
    viewer.page.fill("#find-label", "44.12")
    viewer.page.get_by_role("button", name="Find").tap()
    viewer.settled()
    verdict, profile = (viewer.page.locator(p).bounding_box() for p in ("#judgement", "#profile"))
    assert verdict["y"] + verdict["height"] - 1 <= profile["y"] <= 780 - profile["height"]


def test_a_closed_section_names_smoke_points(view):
    viewer = view(dataclasses.replace(hills(), rules=hexlos.Rules(hindrance_limit=3)))
    assert viewer.open(smoke_points=2).page.inner_text("#units summary").endswith("smoke 2 pt")


@pytest.mark.parametrize("size", [(390, 780), (667, 375), (568, 320)])
def test_on_a_phone_everything_is_in_sight(view, size):
    viewer = view(**PHONE | {"viewport": dict(zip(("width", "height"), size, strict=True))}).open()
    page = viewer.page
    assert page.inner_text("#hint").startswith("Tap a hex")

    viewer.open(at="27,14,36", **LINE)  # as a desktop shows it
    x, y = viewer.place(list(LINE.values()))
    box = page.locator("#map").bounding_box()
    assert ((x > 0) & (x < box["width"]) & (y > 0) & (y < box["height"])).all()

    page.get_by_role("radio", name="Target").tap()
    page.evaluate("document.querySelector('aside').scrollTop = 9999")
    page.touchscreen.tap(*viewer.xy("25.16"))
    assert viewer.text("#verdict") == "Clear"
    verdict = page.locator("#verdict").bounding_box()
    on_top = "({x, y}) => document.elementFromPoint(x + 4, y + 8)?.id"
    assert page.evaluate(on_top, verdict) == "verdict"

    boxes = [part.bounding_box() for part in page.locator(".floating:visible").all()]
    assert len(boxes) == 4
    for a, b in itertools.combinations(boxes, 2):
        sides = (("x", "width"), ("y", "height"))
        assert any(a[at] + a[side] <= b[at] or b[at] + b[side] <= a[at] for at, side in sides)


def test_a_field_shows_the_number_that_applies(view):
    viewer = view().open()
    page = viewer.page
    for typed, applied in (("0", ""), ("-3", ""), ("8.7", "8"), ("123456", "9999")):
        page.fill("#night", typed)
        page.press("#night", "Enter")
        assert page.input_value("#night") == applied == viewer.address.get("night", [""])[0]
    page.fill("#night", "4.5")  # and then nothing
    shown = page.locator("#night").element_handle()
    page.wait_for_function("field => field.value === '4'", arg=shown)


def test_the_table_gives_the_causes(view, tmp_path):
    hexmap = strip(tmp_path, "crest", "orchard", "woods+crest", *["clear"] * 15)
    viewer = view(dataclasses.replace(hexmap, rules=hexlos.Rules("lob")))
    viewer.open(**{"from": "00.00", "to": "17.00"})
    assert "orchard +1" in viewer.text("#steps")
    assert "woods +3, crest +1" in viewer.text("#steps")
    assert "The chart stops at rise 10 and run 16." in viewer.text("#overall")
    assert "00.00 is at 1 (level 0 + crest 1)" in viewer.text("#overall")
    viewer.follow(**{"from": "00.00", "to": "16.00"})
    assert "chart" not in viewer.text("#overall")


def test_removing_a_chip_keeps_the_focus(view):
    viewer = view().open(**{"from": ["20.18", "47.10", "30.05"]})
    viewer.page.get_by_role("button", name="Remove 47.10").focus()
    for focused in ("Remove 30.05", "Remove 20.18", "Hex map"):
        viewer.page.keyboard.press("Enter")
        assert (
            viewer.settled().page.evaluate("document.activeElement.ariaLabel").startswith(focused)
        )


def test_a_page_that_builds_on_the_viewer_can_take_over_a_drag(view):
    script = """
        import { startViewer } from "./start.js";
        const { viewer, tools } = await startViewer();
        const note = (word) => (document.title += ` ${word}`);
        const move = ({ id }) => note(viewer.map.label(id));
        const end = () => viewer.mapChanged().then(() => note("fetched"));
        tools.observe = { drag: (point) => (move(point), { move, end }) };
    """
    viewer = view()
    page = viewer.page
    page.route(
        "**/main.js", lambda route: route.fulfill(body=script, content_type="text/javascript")
    )
    address = viewer.open().address
    start, end = viewer.xy("20.18"), viewer.xy("30.10")
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end)
    assert viewer.text("title").endswith(" 20.18 30.10")
    page.mouse.up()
    assert viewer.text("title").endswith(" fetched")
    assert viewer.address == address
