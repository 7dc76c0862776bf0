"""Range and facing, dead ground, zones and the most commanding hexes, in the viewer."""

import dataclasses

import numpy as np

from tests.server.serving import hills


def test_range_and_facing_and_the_dead_ground_within_them(view, ridge):
    viewer = view().open()
    page, bare = viewer.page, viewer.lightness()
    page.mouse.click(*viewer.xy("20.18"))
    page.click("#units summary")
    for field, typed in (("range", "15"), ("facing", "-290"), ("arc", "90")):
        page.fill(f"#{field}", typed)
    assert page.input_value("#facing") == "70"
    seen = ridge.viewshed("20.18", max_range=15, facing=70, arc=90)
    viewer.assert_lit(seen, bare, ["20.18", "21.18"])

    page.click("#area summary")
    page.check("#dead")
    distance, bearing = (
        ridge.map.distance("20.18", viewer.ids),
        ridge.map.bearing("20.18", viewer.ids),
    )
    dead = (distance <= 15) & (abs(bearing - 70) <= 45) & ~seen
    for shown in (viewer, view().visit(page.evaluate("location.href"))):
        assert np.array_equal((shown.lightness() < 0.8 * bare)[distance > 2], dead[distance > 2])
        assert shown.text("#seen").startswith(f"{dead.sum()} of {dead.sum() + seen.sum()} hexes")
        assert "dead ground" in shown.text("#keys")
    assert shown.page.inner_text("#units summary").endswith("range 15, 70°")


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


def test_a_zone_of_more_than_a_thousand_hexes_can_look(view):
    hexmap = hills(shape=(60, 40))
    north = np.flatnonzero(hexmap.present)[:1001]
    viewer = view(dataclasses.replace(hexmap, zones={"north": north})).open(**{"from": "@north"})
    assert viewer.text("#seen").startswith(f"{viewer.los.seen_by(north).sum():,} of ")
