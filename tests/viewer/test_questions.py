"""Range and facing, dead ground, zones and the most commanding hexes, in the viewer."""

import dataclasses

import numpy as np

import hexlos
from tests.server.serving import hills, serving
from tests.viewer.browsing import Viewer


def test_range_and_facing_and_the_dead_ground_within_them(view, ridge):
    viewer = view().open()
    page, bare = viewer.page, viewer.lightness()
    page.mouse.click(*viewer.xy("20.18"))
    page.click("#units summary")
    for field, typed in (("range", "15"), ("facing", "-290"), ("arc", "90")):
        page.fill(f"#{field}", typed)
    assert page.input_value("#facing") == "70"
    seen = ridge.viewshed("20.18", max_range=15, facing=70, arc=90)
    distance = ridge.map.distance("20.18", viewer.ids)
    reach = (distance <= 15) & (abs(ridge.map.bearing("20.18", viewer.ids) - 70) <= 45)
    dead = reach & ~seen
    assert np.array_equal((viewer.lightness() < 0.72 * bare)[distance > 2], dead[distance > 2])
    assert viewer.text("#seen").startswith(f"{seen.sum()} of {dead.sum() + seen.sum()} hexes")

    page.click("#area summary")
    page.check("#dead")
    for shown in (viewer, view().visit(page.evaluate("location.href"))):
        assert np.array_equal((shown.lightness() < 0.72 * bare)[distance > 2], dead[distance > 2])
        red, _, blue, _ = shown.colours(aside=0.35).T
        assert (red - blue)[~reach & (distance > 2)].max() < 10  # grey
        assert np.mean((red - blue)[seen] > 20) > 0.8  # yellow, but for water
        assert "out of reach" in shown.text("#keys")
        assert shown.text("#seen").startswith(f"{dead.sum()} of {dead.sum() + seen.sum()} hexes")
        assert "dead ground" in shown.text("#keys")
    assert shown.page.inner_text("#units summary").endswith("range 15, 70°")


def test_a_range_counts_as_the_command_does(view, ridge):
    viewer = view().open(**{"from": "38.07", "range": 5})
    assert hexlos.Watch(ridge, "38.07", max_range=5).summary.startswith("77 of 91 hexes")
    assert viewer.text("#seen") == "77 of 91 hexes in reach are seen (84.6%)"


def test_observers_and_a_zone_that_replace_each_other_can_be_brought_back(view):
    viewer = view(dataclasses.replace(hills(), zones={"camp": [0, 1]}))
    page, observers = viewer.open(30, **{"from": ["05.00", "09.00"]}).page, ["05.00", "09.00"]
    page.click("#area summary")
    for back in (lambda: page.click("#restore"), lambda: page.select_option("#from-zone", "")):
        page.select_option("#from-zone", "camp")
        assert viewer.address["from"] == ["@camp"]
        back()
        viewer.wait_for("#chips", "09.00")
        assert viewer.address["from"] == observers
    page.select_option("#from-zone", "camp")
    page.mouse.click(*viewer.xy("12.00"))
    assert viewer.address["from"] == ["12.00"]
    page.click("#restore")
    viewer.wait_for("#chips", "@camp")


def test_a_time_out_names_the_question_and_the_cure(browser, ridge):
    with serving(ridge.path, SECONDS=0) as server:
        viewer = Viewer(browser(server.url), server.url, ridge)
        viewer.open(show="exposure", from_height=3)
        assert viewer.text("#problem").startswith("Exposure ran out of time. Show the terrain")
        viewer.page.check("[name=show][value=terrain]")
        assert viewer.text("#problem") == ""


def test_one_zone_against_another_and_the_hexes_that_command_it(view):
    hexmap = hills()
    ids = np.flatnonzero(hexmap.present)
    camp, ford = ids[:3], ids[ids % 19 > 9]
    viewer = view(dataclasses.replace(hexmap, zones={"camp": camp, "ford": ford})).open(30)
    los, page = viewer.los, viewer.page
    page.click("#area summary")
    page.select_option("#from-zone", "camp")
    page.select_option("#within", "ford")
    seen = los.seen_by(camp)[ford].sum()
    assert 0 < seen < len(ford)
    assert viewer.text("#seen").startswith(f"{seen} of {len(ford)} hexes of ford in sight")
    assert [viewer.address[key] for key in ("from", "within")] == [["@camp"], ["@ford"]]
    viewer.visit(page.evaluate("location.href") + "&hidden=1&commanding=1&from=@nowhere")
    assert viewer.text("#seen").startswith(
        f"{len(ford) - seen} of {len(ford)} hexes of ford are dead"
    )
    assert viewer.text("#problem") == "This map has no zone @nowhere."
    counts = los.count_seen_by(ford) - np.isin(np.arange(hexmap.grid.size), ford)
    assert viewer.text("#commanding li") == f"1{hexmap.label(counts.argmax())}{counts.max()}"


def test_the_most_commanding_hexes_are_named_and_can_be_looked_from(view, ridge):
    viewer = view().open()
    viewer.page.click("#ranking summary")
    viewer.page.wait_for_selector("#commanding li")
    exposure = ridge.exposure()
    best = np.argsort(-exposure, kind="stable")[:10]
    rows = [row.split() for row in viewer.page.locator("#commanding li").all_inner_texts()]
    assert [(row[1], int(row[2])) for row in rows] == [
        (ridge.map.label(i), exposure[i]) for i in best
    ]
    viewer.page.locator("#commanding button").nth(1).click()
    assert viewer.address["from"] == [ridge.map.label(best[1])]
    viewer.page.fill("#apart", "8")
    apart = [ridge.map.label(i) for i, _ in hexlos.Watch(ridge).commanding(apart=8)]
    rows = viewer.settled().page.locator("#commanding li").all_inner_texts()
    assert [row.split()[1] for row in rows] == apart and viewer.address["apart"] == ["8"]


def test_a_zone_of_more_than_a_thousand_hexes_can_look(view):
    hexmap = hills(shape=(60, 40))
    north = np.flatnonzero(hexmap.present)[:1001]
    viewer = view(dataclasses.replace(hexmap, zones={"north": north})).open(**{"from": "@north"})
    assert viewer.text("#seen").startswith(f"{viewer.los.seen_by(north).sum():,} of ")
