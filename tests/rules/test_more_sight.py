"""Heights, hindrance, walls and BattleTech: worked cases, and what is refused."""

import json
from pathlib import Path

import numpy as np
import pytest

import hexlos
from hexlos import HexMap, MapError, MapWarning, QueryError, Rules, RulesError
from tests import naive
from tests.random_maps import with_fine_ground

CASES = [
    case
    for name in ("more-sight.json", "own-rules.json")
    for case in json.loads(Path(__file__).with_name(name).read_text())
]
FLAT = HexMap.from_arrays(np.zeros((3, 4), int), layout="odd-r")
WALLED = FLAT.replace(walls={(1, 2): 1})
WALKED = [
    (WALLED, {}, "walls"),
    (FLAT, {"hindrance_limit": 3}, "a hindrance limit"),
    (FLAT, {"name": "battletech"}, "the tests of battletech"),
    (FLAT, {"blocks": {"blind": "run < 3"}}, "the tests of custom"),
    (FLAT, {"slopes": "exact", "corners": True}, "corners"),
]


@pytest.mark.parametrize("stored", [True, False], ids=["stored", "worked out"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_a_worked_case(case, stored):
    arrays = {name: case.get(name) for name in ("level", "obstacle", "hindrance", "layout")}
    walls = {tuple(side.split("/")): levels for side, levels in case.get("walls", {}).items()}
    hexmap = HexMap.from_arrays(**arrays).replace(walls=walls)
    rules = Rules(**case["rules"], heights=case["heights"] * stored)
    los, ends = hexlos.build(hexmap, rules=rules), hexmap.ids([case["from"], case["to"]])
    for (a, b), heights in ((ends, case["heights"]), (ends[::-1], case["heights"][::-1])):
        sight = los.explain(a, b, heights)
        assert (sight.hindrance if sight else -1) == case["points"]
        assert los.hindrance(a, b, heights) == case["points"]
        assert naive.points(hexmap, rules, a, b, heights) == case["points"]
        assert los.sees(a, b, heights) is (case["points"] >= 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"heights": (0, -1)}, "unit height"),
        ({"heights": (1.5,)}, "unit height"),
        ({"heights": range(1, 9)}, "9 unit heights, with 0; the limit is 8"),
        ({"heights": (16_001,)}, "an end is at 16,001 levels"),
        ({"hindrance_limit": 0}, "hindrance_limit"),
    ],
    ids=str,
)
def test_bad_rules(options, message):
    with pytest.raises(RulesError, match=message):
        hexlos.build(FLAT, rules=Rules(**options))


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"walls": {(0, 2): 1}}, "between 00.00 and 02.00 .* do not touch"),
        ({"walls": {(0, 0): 1}}, "do not touch"),
        ({"walls": {(0, 1): -1}}, "the wall between 00.00 and 01.00"),
        ({"walls": {(0, 1): 16_001}}, "above 16,000"),
        ({"hindrance": {0: 256}}, "hindrance"),
        ({"hindrance": {0: -1}}, "hindrance"),
    ],
    ids=str,
)
def test_bad_maps(edit, message):
    with pytest.raises(MapError, match=message):
        FLAT.replace(**edit)


@pytest.mark.parametrize(
    "heights", [(-1, 0), (0, 0.5), 3, (1, 2, 3), ("tall", 0), ([1, 2, 3], 0), (0, 16_001)], ids=str
)
def test_bad_heights_in_any_query(heights):
    los = hexlos.build(FLAT)
    for view in (los, los.overlay(opaque=[5]), los.live()):
        for query, hexes in (
            *((query, (0, 3)) for query in (view.sees, view.explain)),
            *((query, ([0, 1], 3)) for query in (view.sees_many, view.hindrance)),
            *((query, (0,)) for query in (view.viewshed, view.seen_by, view.count_seen_by)),
            (view.exposure, ()),
        ):
            with pytest.raises(QueryError, match="height"):
                query(*hexes, heights=heights)


@pytest.mark.parametrize(("hexmap", "options", "cause"), WALKED)
def test_peak_lines_refuse_what_needs_centres(hexmap, options, cause):
    hexmap = with_fine_ground(np.random.default_rng(0), hexmap)
    with pytest.raises(RulesError, match=f"peak-to-peak lines cannot have {cause}"):
        hexlos.build(hexmap, rules=Rules(**options, sightline="peak"))


def test_hindrance_with_no_height_warns():
    with pytest.warns(MapWarning, match=r"no height.*01\.00"):
        los = hexlos.build(FLAT.replace(hindrance={1: 2}), rules=Rules(hindrance_limit=3))
    assert los.hindrance(0, 3) == 0


def test_smoke_needs_a_limit():
    with pytest.raises(QueryError, match="hindrance_limit"):
        hexlos.build(FLAT).overlay(smoke={1: (2, 1)})
