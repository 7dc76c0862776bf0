"""The viewer in a browser, against a real server: what is drawn is what the library says.

The viewer's tests in Firefox are all here, since it takes seconds to start.
"""

import dataclasses

import numpy as np
import pytest

import hexlos
from tests.server.serving import hills
from tests.viewer.browsing import HEDGEROWS, PHONE, Viewer, in_both_browsers
from tests.walled import RULES, STORED, UNSTORED, walled_hills

BLOCKED = [0xD5, 0x5E, 0x00, 0xFF]
CLEAR = [0x0B, 0x5F, 0xA5, 0xFF]
WALL = [0x70, 0x28, 0x5C, 0xFF]


@in_both_browsers
@pytest.mark.parametrize(
    ("layout", "numbering"),
    [
        ("odd-q", {}),
        ("even-q", {"first_col": -4, "first_row": 1}),
        ("odd-r", {"first_row": 1, "rows_from": "bottom"}),
        ("even-r", {"first_col": 1, "first_row": 2}),
    ],
)
def test_a_click_draws_the_viewshed_in_every_layout(view, layout, numbering):
    viewer = view(hills(layout, shape=(30, 41), **numbering))
    los = viewer.los
    observer = int(los.exposure().argmax())
    for go, pitch in ((viewer.open, 16), (viewer.follow, 4)):  # drawn as hexes, then as bricks
        bare = go(pitch).lightness()
        viewer.page.mouse.click(*viewer.xy(observer, aside=0.3 if pitch > 4 else 0))
        assert viewer.address["from"] == [los.map.label(observer)]
        viewer.assert_lit(los.viewshed(observer), bare, [observer])


@in_both_browsers
def test_more_observers_smoke_and_night_and_the_link_that_shares_them(view, ridge):
    viewer = view().open()
    page, bare, observers = viewer.page, viewer.lightness(), ["20.18", "47.10"]
    page.mouse.click(*viewer.xy(observers[0]))
    page.keyboard.down("Shift")
    page.mouse.click(*viewer.xy(observers[1]))
    page.keyboard.up("Shift")
    page.mouse.click(*viewer.xy(observers[1]), button="right")  # a line of no length
    viewer.assert_lit(ridge.seen_by(observers), bare, observers)

    page.get_by_role("radio", name="Smoke").check()
    page.mouse.click(*viewer.xy("21.17"))
    smoked = ridge.overlay(opaque=["21.17"])
    assert smoked.seen_by(observers).sum() < ridge.seen_by(observers).sum()
    viewer.assert_lit(smoked.seen_by(observers), bare, [*observers, "21.17"])

    page.fill("#night", "9")
    at_night = smoked.overlay(max_range=9)
    viewer.assert_lit(at_night.seen_by(observers), bare, [*observers, "21.17"])
    friend = view().visit(page.evaluate("location.href"))
    friend.assert_lit(at_night.seen_by(observers), bare, [*observers, "21.17"])
    assert friend.page.input_value("#night") == "9"

    page.click("#clear")
    assert list(viewer.address) == ["at"]


@in_both_browsers
def test_pointing_shows_the_line_and_its_numbers(view, ridge):
    viewer = view().open(**{"from": "20.18"})
    for target, verdict in (("25.16", "Clear"), ("44.12", "Blocked"), ("05.30", "Blocked")):
        viewer.page.mouse.move(*viewer.xy(target))
        sight = ridge.explain("20.18", target)
        assert viewer.text("#verdict") == verdict == ("Clear" if sight else "Blocked")
        assert viewer.text("p:has(#why)") == sight.verdict
        assert f"range {sight.range}, overall slope {sight.overall_slope} " in viewer.text(
            "#overall"
        )
        rows = [row.split("\t")[:5] for row in viewer.page.locator("#steps tr").all_inner_texts()]
        numbers = ((h.label, h.run, h.top, h.top - sight.lower_height, h.slope) for h in sight.line)
        assert rows == [list(map(str, row)) for row in numbers]
        ends = viewer.page.locator("#profile .end")
        left, right = (float(end.get_attribute("cy")) for end in ends.all())
        assert (left > right) == (sight.lower == "20.18")
        if sight.blocker:
            assert viewer.text("tr.blocker td") == sight.blocker
            assert viewer.colours([sight.blocker]).tolist() == [BLOCKED]
        else:
            assert viewer.colours(["22.17"]).tolist() == [CLEAR]


def test_more_exposed_hexes_are_lighter(view, ridge):
    viewer = view().open()
    viewer.page.get_by_role("radio", name="Exposure").check()
    in_order = viewer.lightness()[np.argsort(ridge.exposure())]
    assert np.diff(in_order).min() > -1.5  # rounding to bytes
    assert in_order[-1] - in_order[0] > 100
    assert viewer.text("#ramp-ticks :last-child") == f"{ridge.exposure().max():,}"
    assert viewer.address["show"] == ["exposure"]


@in_both_browsers
def test_drag_pans_and_the_wheel_zooms_about_the_pointer(view):
    viewer = view().open()
    mouse, (x, y) = viewer.page.mouse, viewer.xy("40.20")
    mouse.move(x, y)
    mouse.down()
    mouse.move(x - 90, y + 40, steps=3)
    mouse.up()
    assert viewer.xy("40.20") == pytest.approx((x - 90, y + 40), abs=1)
    assert "from" not in viewer.address
    mouse.wheel(0, -500)
    assert viewer.camera[2] > 2 * 14
    assert viewer.xy("40.20") == pytest.approx((x - 90, y + 40), abs=3)


@in_both_browsers
def test_by_keyboard_alone(view, ridge):
    viewer = view().open()
    keyboard = viewer.page.keyboard
    keyboard.type("/20-18\n")
    assert viewer.text("#here").startswith("20.18 · level 5")
    for key in ("Enter", "ArrowRight", "ArrowUp", "s", "Shift+ArrowRight", "t", "e"):
        keyboard.press(key)
    address = viewer.address
    assert [address[key] for key in ("from", "smoke", "to")] == [["20.18"], ["21.17"], ["31.17"]]
    assert address["show"] == ["exposure"]
    sight = ridge.overlay(opaque=["21.17"]).explain("20.18", "31.17")
    assert viewer.text("#verdict") == ("Clear" if sight else "Blocked")
    keyboard.type("0/99.99\n")
    assert "no hex '99.99'" in viewer.text("#problem")
    assert "at" not in viewer.address


def test_by_touch_on_a_phone(view):
    viewer = view(**PHONE).open(20)
    page = viewer.page
    for tool, label in (("Observe", "30.18"), ("Add", "33.15"), ("Target", "36.20")):
        page.get_by_role("radio", name=tool).tap()
        page.touchscreen.tap(*viewer.xy(label))
    assert viewer.text("#line-ends") == "33.15 to 36.20"
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    devtools = page.context.new_cdp_session(page)
    for kind, half in (("touchStart", 30), ("touchMove", 45), ("touchMove", 60), ("touchEnd", 0)):
        fingers = [{"x": 195 + side, "y": 200} for side in (-half, half) if half]
        devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    assert viewer.camera[2] == pytest.approx(40, abs=1)
    assert [viewer.address[key] for key in ("from", "to")] == [["30.18", "33.15"], ["36.20"]]


def test_a_users_rule_is_shown_and_the_test_that_failed_is_named(view):
    hexmap = hexlos.HexMap.from_arrays([[0, 0, 2, 0, 0, 0, 0, 0, 9]], layout="odd-r")
    viewer = view(dataclasses.replace(hexmap, rules=HEDGEROWS))
    viewer.open(60, **{"from": "08.00", "to": "00.00"}).page.click("#rule summary")
    assert viewer.text("#why").endswith("with rise 2, run 2, range 8, shadow(2, 2) = 2.")
    assert "blind" in viewer.text("#why") and "blind" in viewer.text("tr.blocker")
    assert viewer.text("#overall") == "From the lower end, 00.00: climb 9 over range 8."
    assert viewer.text("#rule summary") == "The rule: hedgerows"
    assert viewer.text("#rule dd") == HEDGEROWS.blocks["blind"]
    assert viewer.page.locator("#rule tr").last.inner_text().split() == ["3", "2", "3", "4", "6"]


def test_close_range_shows_no_slopes(view):
    hexmap = hexlos.HexMap.from_arrays([[0, 2, 0, 0]], layout="odd-r")
    viewer = view(dataclasses.replace(hexmap, rules=hexlos.Rules("lob")))
    viewer.open(100, **{"from": "00.00", "to": "03.00"})
    assert viewer.text("#overall") == "Range 3 is close range, so slopes play no part."
    assert viewer.page.locator("#steps .blocker td").all_inner_texts()[-2:] == ["", "in the way"]


@in_both_browsers
def test_markup_in_a_map_stays_text(view, tmp_path):
    labels, name = ["<script>a()</script>", "<img src=x>", "=1+1&to=#"], "<b>lava</b>"
    lines = (f"{label},{col},0,{9 * (col == 1)},{name}" for col, label in enumerate(labels))
    source = tmp_path / "odd.csv"
    source.write_text("\n".join(["hex,col,row,level,terrain", *lines]))
    with pytest.warns(hexlos.MapWarning):
        hexmap = hexlos.load(source, layout="odd-r")
    viewer = view(hexmap).open(100, **{"from": labels[0], "to": labels[2], "smoke": "<i>"})
    viewer.page.mouse.move(*viewer.xy(labels[1]))
    assert viewer.text("#line-ends") == f"{labels[0]} to {labels[2]}"
    assert viewer.text("#why").strip().startswith(f"by {labels[1]}")
    assert viewer.text("#here").startswith(f"{labels[1]} · level 9 · {name}")
    assert "no hex '<i>'" in viewer.text("#problem")
    assert viewer.address["to"] == [labels[2]]
    assert viewer.page.locator("body :is(script, img, b, i)").count() == 0


def test_unit_heights_drive_the_viewshed_and_exposure_and_stay_in_the_address(view):
    viewer = view(dataclasses.replace(walled_hills(), rules=RULES))
    los, page = viewer.los, viewer.page
    viewer.open(30, **{"from": "02.00"}).page.mouse.move(*viewer.xy("09.06"))
    page.click("#units summary")
    for heights in (STORED, UNSTORED, (0, 0)):
        for end, height in zip(("from", "to"), heights, strict=True):
            page.fill(f"#{end}-height", str(height))
            assert viewer.address.get(f"{end}_height", ["0"]) == [str(height)]
        page.check("[name=show][value=exposure]")
        assert viewer.text("#seen").startswith(f"{los.viewshed(2, heights=heights).sum()} of")
        exposure = los.exposure(heights=heights)[los.map.id("09.06")]
        assert viewer.text("#here").endswith(f"seen from {exposure}")

    ring = los.map.neighbours(2).tolist()
    smoke = {"smoke": [los.map.label(i) for i in ring], "smoke_points": 1, "smoke_levels": 9}
    viewer.open(30, **{"from": "02.00", "from_height": 3}, **smoke)
    seen = los.overlay(smoke=dict.fromkeys(ring, (9, 1))).viewshed(2, heights=STORED)
    assert viewer.text("#seen").startswith(f"{seen.sum()} of")
    assert page.input_value("#from-height") == "3"

    viewer.follow(30)
    x, y = (ends.mean(axis=1).astype(int) for ends in viewer.place(los.map.walls.table[:, :2]))
    assert (viewer.picture()[y, x] == WALL).all()
    assert "wallpoints of hindrance" in viewer.text("#keys")

    sights = (los.explain(a, i, STORED) for a in viewer.ids[::7] for i in viewer.ids[::5])
    sight = next(sight for sight in sights if sight.wall and sight.hindrance)
    units = {"from_height": sight.lower_unit_height, "to_height": sight.higher_unit_height}
    viewer.follow(30, **{"from": sight.lower, "to": sight.higher}, **units)
    assert viewer.text("#verdict") + viewer.text("#why") == sight.verdict
    assert viewer.text("tr.blocker").endswith(f"to {sight.wall.far}, too high")
    assert " pt" in viewer.text("#steps")
    assert page.locator("#profile .wall").count() == len(sight.walls)


@in_both_browsers
def test_the_players_page_is_small_and_looks_as_it_does_from_a_server(
    browser, view, cli, sample_maps, tmp_path
):
    cli("build", sample_maps / "ridge.csv", "-o", tmp_path / "ridge.h5", "--no-matrix")
    result = cli("export", tmp_path / "ridge.h5", "-o", path := tmp_path / "ridge.html")
    assert "page" in result.stdout and path.stat().st_size <= 600_000
    served = view()
    alone = Viewer(browser(path.as_uri()), path.as_uri(), served.los)
    link = {"from": ["4710", "20.18"], "to": "44.12", "smoke": "21.17", "from_height": 2}
    for viewer in (served, alone):
        viewer.open(**link, range=25, hidden=1).page.mouse.click(
            *viewer.xy("25.16"), button="right"
        )
    assert alone.address == served.address and np.array_equal(alone.picture(), served.picture())
    assert alone.page.inner_text("aside") == served.page.inner_text("aside")
