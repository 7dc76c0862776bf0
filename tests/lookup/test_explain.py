import numpy as np
import pytest

import hexlos
from hexlos import HexMap, Rules, RulesError
from hexlos.rules import RULE_SETS
from tests.random_maps import random_case


@pytest.mark.parametrize("sightline", ["centre", "peak"])
@pytest.mark.parametrize("name", RULE_SETS)
@pytest.mark.parametrize("seed", range(12))
def test_explain_agrees_with_the_stored_bit(seed, name, sightline):
    random, hexmap, rules = random_case(seed, name, sightline)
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


def test_peak_lines_need_finer_ground():
    with pytest.raises(RulesError, match="no finer ground"):
        explain([0, 0], Rules(sightline="peak"))
