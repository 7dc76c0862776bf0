import numpy as np
import pytest

import hexlos
from hexlos import HexMap, Rules, RulesError
from tests.random_maps import cases, random_case


@pytest.mark.parametrize("case", cases(6, peak=8), ids=str)
def test_explain_agrees_with_the_stored_bit(case):
    random, hexmap, rules = random_case(*case)
    los, hexes = hexlos.build(hexmap, rules=rules), np.flatnonzero(hexmap.present)
    for a in random.choice(hexes, 12):
        nearby = hexes[hexmap.distance(a, hexes) <= 5]
        for b in [*random.choice(hexes, 6), *random.choice(nearby, 10)]:
            sight = los.explain(a, b)
            assert sight.clear == los.sees(a, b) == (sight.reason == "clear")
            assert (sight.blocker is None) == (sight.reason in ("clear", "out-of-range"))
            assert sight.lower_height <= sight.higher_height


def explain(level, rules, **cover):
    los = hexlos.build(HexMap.from_arrays([level], layout="odd-r", **cover), rules=rules)
    return los.explain(0, len(level) - 1)


def test_the_numbers_of_a_blocked_line():
    sight = explain([3, 0, 0, 0, 0, 0, 0], Rules(), obstacle=[[0, 0, 0, 2, 0, 0, 0]])
    assert (sight.reason, sight.blocker, sight.range) == ("slope", "03.00", 6)
    assert (sight.lower, sight.higher, sight.overall_slope) == ("06.00", "00.00", 5)
    assert [(h.label, h.run, h.top, h.slope) for h in sight.line][1:4] == [
        ("04.00", 2, 0, 0),
        ("03.00", 3, 2, 7),
        ("02.00", 4, 0, 0),
    ]
    assert sight.line[2].degrees == pytest.approx(7 / 3)
    assert not sight


def test_the_step_that_decides():
    assert explain([0] * 15 + [2, 1], Rules()).reason == "overtop"
    assert explain([0, 0, 1, 0, 4], Rules("lob")).reason == "close-range"
    assert explain([0, 9, 0, 0], Rules(max_range=2)).reason == "out-of-range"
    assert explain([0, 1, 0, 0, 3], Rules("exact")).overall_slope == 0.75


def test_level_ends_are_explained_from_the_end_that_is_blocked():
    sight = explain([0] * 25 + [1] + [0] * 5, Rules(overtop=False))
    assert (sight.lower, sight.blocker, sight.reason) == ("30.00", "25.00", "slope")


def test_the_points_of_each_hex_and_the_one_that_reaches_the_limit():
    woods = {"obstacle": [[0, 2, 0, 2, 2, 0]], "hindrance": [[0, 1, 0, 2, 1, 0]]}
    sight = explain([0] * 6, Rules(hindrance_limit=3), **woods)
    assert (sight.reason, sight.blocker, sight.hindrance) == ("hindrance", "03.00", 4)
    assert [(h.points, h.blocks) for h in sight.line] == [
        (1, None),
        (0, None),
        (2, "hindrance"),
        (1, None),
    ]
    assert "4 (1 in 01.00 + 2 in 03.00 + 1 in 04.00), reaches the limit of 3" in sight.verdict


def test_the_walls_met_and_the_one_that_blocks():
    hexmap = HexMap.from_arrays([[0, 0, 0, 1, 0, 0]], layout="odd-r")
    hexmap = hexmap.replace(walls={(0, 1): 9, (1, 2): 1, (3, 4): 2})
    sight = hexlos.build(hexmap, rules=Rules("exact")).explain(0, 5, (3, 2))
    assert (sight.lower, sight.lower_unit_height, sight.higher_unit_height) == ("05.00", 2, 3)
    assert [(w.near, w.far, w.run, w.top, w.own, w.blocks) for w in sight.walls] == [
        ("04.00", "03.00", 1, 3, False, "slope"),
        ("02.00", "01.00", 3, 1, False, None),
        ("01.00", "00.00", 4, 9, True, None),
    ]
    assert (sight.reason, sight.blocker, sight.wall) == ("wall", "04.00", sight.walls[0])
    assert sight.verdict.startswith("Blocked by the wall between 04.00 and 03.00: its top, 3,")


@pytest.mark.parametrize(
    ("name", "level", "reason"),
    [
        ("battletech", [0, 1, 0, 0, 9], "adjacent"),
        ("battletech", [0, 0, 3, 0, 2], "overtop"),
        ("battletech", [0, 0, 2, 0, 2], "clear"),
        ("battletech-diagram", [0, 0, 2, 0, 2], "above-line"),
        ("battletech-diagram", [0, 1, 0, 0, 2], "clear"),
    ],
)
def test_battletech_does_not_speak_of_slopes(name, level, reason):
    sight = explain(level, Rules(name))
    assert (sight.reason, sight.by_slopes) == (reason, False)
    assert "slope" not in sight.verdict


def test_peak_lines_need_finer_ground():
    with pytest.raises(RulesError, match="no finer ground"):
        explain([0, 0], Rules(sightline="peak"))
