"""Each op gives the library's answer."""

import base64

import numpy as np
import pytest

from tests.server.serving import as_json

OVERLAY = {
    "obstacles": {"24.16": 9},
    "opaque": ["22.15"],
    "enemy": ["19.17"],
    "friendly": ["21.19"],
    "max_range": 20,
}


def unpacked(text, dtype):
    return np.frombuffer(base64.b64decode(text), dtype)


@pytest.fixture(params=[None, OVERLAY], ids=["bare", "overlay"])
def overlay(request):
    return request.param


@pytest.fixture
def view(ridge, overlay):
    return ridge.overlay(**overlay) if overlay else ridge


def test_lines(ask, view, overlay):
    start, ids = view.map.id("20.18"), list(range(0, view.map.grid.size, 37))
    labels, expected = [view.map.label(i) for i in ids], view.sees_many(start, ids).tolist()
    assert set(expected) == {True, False}
    for source, key, targets in (
        ({"from": "20.18"}, "to", labels),
        ({"from_id": start}, "to_id", ids),
    ):
        common = {**source, "overlay": overlay}
        sees = ask([{"op": "sees", key: target, **common} for target in targets])
        assert sees == [{"clear": clear} for clear in expected]
        assert ask({"op": "sees_many", key: targets, **common}) == {"clear": expected}
        sights = ask([{"op": "explain", key: target, **common} for target in targets])
        assert sights == [as_json(view.explain(start, target)) for target in ids]


def test_sees_many_pairs_two_lists_in_order(ask, ridge):
    a, b = np.random.default_rng(0).integers(0, ridge.map.grid.size, (2, 300))
    answer = ask({"op": "sees_many", "from_id": a.tolist(), "to_id": b.tolist()})
    assert answer == {"clear": ridge.sees_many(a, b).tolist()}
    assert ask({"op": "sees_many", "from": [], "to_id": []}) == {"clear": []}


@pytest.mark.parametrize(("op", "labels"), [("viewshed", "20.18"), ("seen_by", ["20.18", "44.12"])])
def test_viewsheds_as_labels_ids_and_bits(ask, view, overlay, op, labels):
    seen, common = view.seen_by(labels), {"op": op, "overlay": overlay}
    ids, count = np.flatnonzero(seen).tolist(), seen.sum()
    hexes = [view.map.label(i) for i in ids]
    assert ask({**common, "from": labels}) == {"count": count, "hexes": hexes}
    assert ask({**common, "from_id": view.map.ids(labels).tolist()}) == {"count": count, "ids": ids}
    bits = unpacked(ask({**common, "from": labels, "packed": True})["bits"], np.uint8)
    assert np.array_equal(np.unpackbits(bits, count=len(seen), bitorder="little"), seen)


@pytest.mark.parametrize("layer", ["obstacles", "opaque", "enemy", "friendly"])
def test_each_layer_hides_by_label_and_by_id(ask, ridge, layer):
    label, hex_id = "21.18", ridge.map.id("21.18")
    # Of two heights for one hex, the taller counts.
    labels, ids = (
        ({label: 9}, [[hex_id, 9], [hex_id, 0]]) if layer == "obstacles" else (label, hex_id)
    )
    expected = ridge.overlay(**{layer: labels}).viewshed("20.18").sum()
    assert expected < ridge.viewshed("20.18").sum()
    for overlay in ({layer: labels}, {f"{layer}_id": ids}):
        assert ask({"op": "viewshed", "from": "20.18", "overlay": overlay})["count"] == expected


def test_map_and_exposure_as_lists_and_packed(ask, holed):
    listed, packed = (
        ask({"op": "map", "packed": flag}, holed) | ask({"op": "exposure", "packed": flag}, holed)
        for flag in (False, True)
    )
    for name, dtype, values in (
        ("present", "u1", holed.map.present),
        ("level", "<i2", holed.map.level),
        ("obstacle", "<i2", holed.map.obstacle),
        ("crest", "u1", holed.map.crest),
        ("exposure", "<i4", holed.exposure()),
    ):
        assert listed[name] == unpacked(packed[name], dtype).tolist() == values.tolist()
    assert (listed["rows"], listed["columns"]) == holed.map.shape
    assert listed["terrain"] is listed["terrain_kinds"] is listed["labels"] is None


def test_map_names_terrain(ask, ridge):
    facts = ask({"op": "map"})
    names = [facts["terrain_kinds"][code] for code in facts["terrain"]]
    assert names == [ridge.map.terrain.name(i) for i in range(ridge.map.grid.size)]


def test_hex_finds_a_label_however_it_is_typed(ask):
    facts = {"label": "01.01", "id": 0, "col": 1, "row": 1, "level": 2, "obstacle": 3}
    expected = facts | {"crest": False, "terrain": "woods"}
    assert ask({"op": "hex", "hex": " 1-1"}) == ask({"op": "hex", "hex_id": 0}) == expected


@pytest.mark.parametrize("tag", [7, "é\ud800", None, 1.5, {"turn": [1, 2]}])
def test_the_tag_is_echoed_on_answers_and_errors(ask, tag):
    assert ask({"op": "info", "tag": tag})["tag"] == tag
    assert ask({"op": "nothing", "tag": tag})["tag"] == tag
    assert "tag" not in ask({"op": "info"})
