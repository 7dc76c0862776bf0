"""Range, facing, zones, dead ground and commanding hexes in requests."""

import base64
import dataclasses

import numpy as np
import pytest

import hexlos
from hexlos.protocol import limits
from hexlos.protocol.play import Play
from tests.protocol.test_ops import unpacked
from tests.server.serving import hills

ZONES = {"ford": [3, 4, 5], "wood": list(range(95, 133))}


@pytest.fixture(scope="module")
def zoned():
    hexmap = dataclasses.replace(hills(), zones=ZONES)
    return hexlos.build(hexmap, rules=hexlos.Rules(hindrance_limit=3))


@pytest.mark.parametrize(
    "sector",
    [
        {"max_range": 3},
        {"facing": -200.5, "arc": 90},
        {"max_range": [0, 9, 4], "facing": [0, 180, 135.0], "arc": 120},
    ],
)
def test_range_and_facing(ask, zoned, sector):
    units = [2, 9, 15]
    seen = np.flatnonzero(zoned.seen_by(units, **sector)).tolist()
    assert 3 < len(seen) < zoned.seen_by(units).sum()
    assert ask({"op": "seen_by", "from_id": units, **sector}, zoned)["ids"] == seen
    one = {key: value[1] if isinstance(value, list) else value for key, value in sector.items()}
    answer = ask({"op": "viewshed", "from_id": 9, **one}, zoned)
    assert answer["ids"] == zoned.visible_ids(9, **one).tolist()


@pytest.mark.parametrize(
    ("sector", "words"),
    [
        ({"facing": 90}, "together"),
        ({"facing": "N", "arc": 60}, "degrees"),
        ({"facing": [0, True], "arc": 60}, "degrees"),
        ({"facing": 0, "arc": 361}, "360"),
        ({"max_range": 1.5}, "max_range"),
        ({"max_range": [1, 2, 3]}, "a list of 2"),
    ],
)
def test_bad_range_and_facing(ask, sector, words):
    error = ask({"op": "seen_by", "from_id": [1, 2], **sector})["error"]
    assert error["code"] == "bad-request"
    assert words in error["message"]


def test_a_zone_stands_for_its_hexes(ask, zoned):
    ford, wood = ([zoned.map.label(i) for i in zoned.map.zones[name]] for name in ZONES)
    shed = {"op": "viewshed", "from": "09.00", "from_height": 3}
    for short, long in (
        ({"op": "seen_by", "from": "@Ford"}, {"from": ford}),
        ({"op": "seen_by", "from": ["18.00", "@ford"]}, {"from": ["18.00", *ford]}),
        ({"op": "hindrance", "from": "09.00", "to": "@wood"}, {"to": wood}),
        (shed | {"overlay": {"opaque": "@wood"}}, {"overlay": {"opaque": wood}}),
        *(
            (
                shed | {"overlay": {layer: {"@wood": value}}},
                {"overlay": {layer: dict.fromkeys(wood, value)}},
            )
            for layer, value in (("obstacles", 9), ("smoke", [9, 2]))
        ),
    ):
        answer = ask(short, zoned)
        assert "error" not in answer
        assert answer == ask(short | long, zoned) != ask(shed, zoned)
    assert "ford" in ask({"op": "seen_by", "from": "@fort"}, zoned)["error"]["message"]


@pytest.mark.parametrize("asked", [{}, {"hidden": True}, {"hidden": True, "max_range": 4}])
def test_a_zone_counts_as_one_against_the_limit(ask, zoned, monkeypatch, asked):
    monkeypatch.setattr(limits, "OBSERVERS", 2)
    found = ask({"op": "seen_by", "from": ["@wood", "@ford"], **asked}, zoned)["hexes"]
    expected = hexlos.Watch(zoned, ["@wood", "@ford"], **asked).mask
    assert zoned.map.ids(found).tolist() == np.flatnonzero(expected).tolist() != []
    assert ask({"op": "seen_by", "from": ["@ford"] * 3}, zoned)["error"]["code"] == "too-large"


def test_a_large_question_is_counted_in_one_pass(ask, zoned, monkeypatch):
    expected = hexlos.Watch(zoned, max_range=5).commanding(1)
    for viewsheds in ("count_seen_by", "visible_ids"):
        monkeypatch.setattr(hexlos.LineOfSight, viewsheds, None)
    answer = ask({"op": "commanding", "max_range": 5, "most": 1}, zoned)
    assert [(*answer["ids"], *answer["counts"])] == expected


def test_the_map_lists_its_zones(ask, zoned):
    listed, packed = (ask({"op": "map", "packed": flag}, zoned)["zones"] for flag in (False, True))
    assert listed == {name: ids.tolist() for name, ids in zoned.map.zones.items()}
    assert listed == {name: unpacked(text, "<i4").tolist() for name, text in packed.items()}
    assert "zones" not in ask({"op": "map"})


@pytest.mark.parametrize("hidden", [False, True])
@pytest.mark.parametrize("units", [[2, 9, 15], []])
@pytest.mark.parametrize(
    "asked", [{"within": "@wood"}, {"max_range": 6, "facing": 180, "arc": 90, "within": "@wood"}]
)
def test_dead_ground_and_zone_against_zone(ask, zoned, asked, units, hidden):
    watch = hexlos.Watch(zoned, units, hidden=hidden, heights=(2, 0), **asked)
    common = {"hidden": hidden, "from_height": 2, **asked}
    ids = np.flatnonzero(watch.mask).tolist()
    expected = {"area": watch.area.sum(), "count": len(ids), "ids": ids}
    assert ask({"op": "seen_by", "from_id": units, **common}, zoned) == expected
    one = ask({"op": "viewshed", "from_id": 9, **common}, zoned)
    assert one == ask({"op": "seen_by", "from_id": [9], **common}, zoned)


def test_dead_ground_of_observers_who_differ(ask, zoned):
    units, ranges, hexes = [2, 15], [8, 4], np.flatnonzero(zoned.map.present)
    area = hexes[(zoned.map.distance(hexes[:, None], np.array(units)) <= ranges).any(axis=1)]
    seen = zoned.seen_by(units, max_range=ranges, heights=([0, 3], 0))
    request = {"from_id": units, "max_range": ranges, "from_height": [0, 3], "hidden": True}
    answer = ask({"op": "seen_by", **request}, zoned)
    assert answer["ids"] == area[~seen[area]].tolist() != []
    assert answer["area"] == len(area)


@pytest.mark.parametrize(
    "asked",
    [
        {},
        {"from": "@wood", "hidden": True},
        {"within": "@ford"},
        {"from": "@ford", "within": "@wood", "max_range": 7},
        {"facing": 45, "arc": 90, "overlay": {"opaque": "@wood"}},
    ],
)
def test_commanding_hexes(ask, zoned, asked):
    rest = dict(asked)
    view, among = zoned.overlay(**rest.pop("overlay", {})), rest.pop("from", None)
    ids, counts = map(list, zip(*hexlos.Watch(view, among, **rest).commanding(4), strict=True))
    expected = {"hexes": [zoned.map.label(i) for i in ids], "ids": ids, "counts": counts}
    assert ask({"op": "commanding", "most": 4, **asked}, zoned) == expected


def test_commanding_hexes_that_are_apart(ask, ridge, cli):
    ids = [hex_id for hex_id, _ in hexlos.Watch(ridge).commanding(apart=8)]
    assert len(ids) == 10 and min(ridge.map.distance(ids[0], ids[1:])) >= 8
    assert ask({"op": "commanding", "apart": 8})["ids"] == ids
    title, _, *rows = cli("commanding", ridge.path, "--apart", 8).stdout.splitlines()
    assert title == "Hexes that see most, at least 8 apart:"
    assert [row.split()[0] for row in rows] == list(map(ridge.map.label, ids))


def test_commanding_stops_at_the_deadline(ask, monkeypatch):
    monkeypatch.setattr(limits, "SECONDS", 0)
    assert ask({"op": "commanding", "max_range": 5})["error"]["code"] == "too-slow"


def test_a_threat_map(ask, zoned):
    ids, weights = zoned.map.zones["wood"][:9].tolist(), [0.25, 2, -1] * 3
    request = {"op": "count_seen_by", "from_id": ids, "max_range": list(range(9)), "to_height": 2}
    asked = {"heights": (0, 2), "max_range": range(9)}
    assert ask(request, zoned) == {"counts": zoned.count_seen_by(ids, **asked).tolist()}
    expected = zoned.count_seen_by(ids, weights=weights, **asked).tolist()
    assert ask(request | {"weights": weights}, zoned) == {"counts": expected}
    packed = ask(request | {"weights": weights, "packed": True}, zoned)["counts"]
    assert np.frombuffer(base64.b64decode(packed), "<f8").tolist() == expected
    assert "a number" in ask(request | {"weights": "heavy"}, zoned)["error"]["message"]


def test_every_op_answers_with_no_matrix(ask, zoned, tmp_path):
    line, seen = {"from_id": 3, "to_id": 130}, {"from": "@ford", "max_range": 9}
    requests = [{"op": op, **line} for op in ("sees", "sees_many", "hindrance", "explain")]
    requests += [{"op": op, **seen} for op in ("seen_by", "count_seen_by", "commanding")]
    requests += [{"op": "viewshed", "from_id": 3, "hidden": True}, {"op": "hex", "hex_id": 3}]
    requests += [{"op": "exposure"}, {"op": "map"}]
    requests += [{"op": "set", "hex": "@wood", "level": 9}, *requests]
    with hexlos.build(zoned.map, tmp_path / "bare.h5", rules=zoned.rules, matrix=False) as bare:
        answers = ask(requests, bare, Play(bare))
        assert answers == ask(requests, zoned, Play(zoned))
        assert not any("error" in answer for answer in answers)
        assert ask({"op": "info"}, bare)["built"] is False
