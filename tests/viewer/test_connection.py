"""The viewer when the map changes, and when the server is slow or away."""

import dataclasses
import sys

import numpy as np
import pytest

import hexlos
from hexlos.terrain import TerrainNames
from tests.server.serving import hills

replaces_the_file = pytest.mark.skipif(
    sys.platform == "win32", reason="Windows does not replace a mapped file"
)


class Network:
    """Stands between the page and the real server, and holds back or drops some ops."""

    def __init__(self, page):
        self.holds, self.drops, self.held = set(), set(), []
        page.route("**/api/query", self._pass_on)

    def _pass_on(self, route):
        message = route.request.post_data_json
        op = message["op"] if isinstance(message, dict) else None
        if op in self.holds:
            self.held.append(route)
        elif op in self.drops:
            route.abort()
        else:
            route.continue_()

    def release(self):
        self.holds.clear()
        while self.held:
            self.held.pop().continue_()


def raised(hexmap, hexes):
    level = hexmap.level.copy()
    level[hexmap.ids(hexes)] = 40
    return hexmap.replace(level=level)


@replaces_the_file
def test_an_idle_page_follows_an_update_and_its_viewshed_never_goes_out(view):
    viewer = view(hills()).hurried()
    los, page = viewer.los, viewer.page
    target = max(np.flatnonzero(los.viewshed(3)), key=lambda i: los.map.distance(3, i))
    between = [passed.id for passed in los.explain(3, target).line]
    viewer.open(30, **{"from": "03.00", "to": los.map.label(target)})
    address, seen, network = viewer.address, viewer.text("#seen"), Network(page)
    assert viewer.text("#verdict") == "Clear"

    network.holds.add("seen_by")
    hexlos.update(los.path, raised(los.map, between))
    viewer.wait_for("#verdict", "Blocked")
    page.wait_for_selector("#waiting")
    assert (page.text_content("#ramp-ticks :last-child"), page.text_content("#seen")) == (
        "40",
        seen,
    )
    network.release()
    with hexlos.open(los.path) as updated:
        assert viewer.text("#seen").startswith(f"{updated.viewshed(3).sum()} of")
        assert viewer.text("#seen") != seen
        fields = TerrainNames(("field",), np.zeros(updated.map.grid.size, np.uint16))
        hexlos.update(los.path, dataclasses.replace(updated.map, terrain=fields))
    viewer.wait_for("#keys", "field")  # though no answer has changed
    assert viewer.address == address


@replaces_the_file
def test_a_find_and_the_marks_survive_a_rebuild_that_moves_every_id(view):
    viewer = view(hills(shape=(16, 23))).open(30, **{"from": ["22.00", "03.00"]})
    rebuilt = hexlos.build(hills(seed=2, first_col=-2), viewer.los.path)
    viewer.page.keyboard.type("/11.00\n")
    viewer.wait_for("#line-ends", "03.00 to 11.00")
    assert viewer.text("p:has(#why)") == rebuilt.explain("03.00", "11.00").verdict
    assert viewer.text("#seen").startswith(f"{rebuilt.viewshed('03.00').sum()} of")
    assert viewer.address["from"] == ["03.00"]


def test_failed_requests_are_sent_again_and_their_error_goes(view, ridge):
    viewer = view().open()
    page, network, place = viewer.page, Network(viewer.page), viewer.xy("20.18")
    network.drops |= {"seen_by", "hex", "info"}
    page.mouse.click(*place)
    page.keyboard.type("/44.12\n")
    viewer.wait_for("#problem", "does not answer")
    network.drops.clear()
    viewer.wait_for("#line-ends", "20.18 to 44.12")
    assert viewer.text("#seen").startswith(f"{ridge.viewshed('20.18').sum()} of")
    page.wait_for_selector("#problem", state="hidden")


def test_a_hanging_request_shows_no_other_observers_viewshed_and_holds_up_no_other(view, ridge):
    viewer = view().open()
    page, bare = viewer.page, viewer.lightness()
    first, second, third = (viewer.xy(label) for label in ("20.18", "47.10", "30.05"))
    x, y = (along.astype(int) for along in viewer.place(viewer.ids))
    page.mouse.click(*first)
    viewer.assert_lit(ridge.viewshed("20.18"), bare, ["20.18"])

    network = Network(page)
    network.holds.add("seen_by")
    page.mouse.click(*second)
    page.wait_for_selector("#waiting")
    assert page.text_content("#seen") == "Working it out…"
    assert np.mean(viewer.picture(settled=False)[y, x, :3].max(axis=1) < 0.8 * bare) < 0.01

    network.holds.clear()
    page.mouse.click(*third)
    viewer.assert_lit(ridge.viewshed("30.05"), bare, ["30.05"])
    assert page.is_hidden("#waiting")
