"""Range, facing and zones in requests."""

import dataclasses

import numpy as np
import pytest

import hexlos
from hexlos.protocol import limits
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


def test_a_zone_counts_against_the_limit(ask, zoned, monkeypatch):
    monkeypatch.setattr(limits, "OBSERVERS", 2)
    assert ask({"op": "seen_by", "from": "@ford"}, zoned)["error"]["code"] == "too-large"


def test_the_map_lists_its_zones(ask, zoned):
    listed, packed = (ask({"op": "map", "packed": flag}, zoned)["zones"] for flag in (False, True))
    assert listed == {name: ids.tolist() for name, ids in zoned.map.zones.items()}
    assert listed == {name: unpacked(text, "<i4").tolist() for name, text in packed.items()}
    assert "zones" not in ask({"op": "map"})
