"""A sight's own words."""

import numpy as np
import pytest

import hexlos
from hexlos import HexMap, Rules

FLAT, WALL, FAR = [0, 0, 0, 0], [0, 2, 0, 0], [0, 0, 0, 0, 0, 0]


@pytest.mark.parametrize(
    ("level", "rules", "overlay", "fault", "verdict"),
    [
        ([0, 9], Rules(), {}, None, "Clear: a hex always sees itself and its neighbours."),
        (FLAT, Rules("lob"), {}, "", "Clear: no obstacle, crest or separate rise lies between."),
        (FAR, Rules("lob"), {}, "", "greater than 0, and no top is above the higher end."),
        (FLAT, Rules(overtop=False), {}, "", "Clear: no obstacle slope is greater than 0."),
        (
            WALL,
            Rules("exact"),
            {},
            "too steep",
            "its slope, 2, is greater than the overall slope, 0.",
        ),
        (WALL, Rules("lob"), {}, "in the way", "not part of the higher end's hill."),
        (FLAT, Rules("lob"), {"obstacles": {1: 1}}, "in the way", "something put there"),
        (FLAT, Rules(), {"opaque": [1]}, "smoke or a unit", "Blocked by 01.00: something put"),
        (FLAT, Rules(max_range=9), {"max_range": 2}, "", "range 3 is beyond the maximum, 2."),
        ([0] * 58 + [2, 0, 1], Rules(), {}, "", "its top, 2, is above the higher end, 1."),
    ],
)
def test_each_reason_has_its_words(level, rules, overlay, fault, verdict):
    hexmap = HexMap.from_arrays([level], layout="odd-r", level_height="2ft")
    sight = hexlos.build(hexmap, rules=rules).overlay(**overlay).explain(0, len(level) - 1)
    assert verdict in sight.verdict
    assert sight.verdict.startswith("Clear" if sight else "Blocked")
    assert next((passed.fault for passed in sight.line), None) == fault


def test_cover_at_close_range_is_not_called_a_rise():
    hexmap = HexMap.from_arrays([FLAT], crest=[[0, 1, 0, 0]], layout="odd-r")
    sight = hexlos.build(hexmap, rules=Rules("lob")).explain(0, 3)
    assert sight.verdict == "Blocked by 01.00: at close range any obstacle or crest blocks."


def test_a_game_does_not_speak_of_an_overlay():
    game = hexlos.build(HexMap.from_arrays([FLAT], layout="odd-r")).live()
    game.set(1, opaque=True)
    sight = game.explain(0, 3)
    assert sight.verdict.startswith("Blocked by 01.00: something put there")
    assert "overlay" not in sight.verdict


def test_stored_heights_may_be_any_array():
    assert Rules(heights=np.array(3)) == Rules(heights=np.array([3, 0])) == Rules(heights=3)
    with pytest.raises(hexlos.RulesError, match="a unit height"):
        Rules(heights=np.array(0.5))


@pytest.mark.parametrize(("first", "second"), [("enemy", "opaque"), ("opaque", "enemy")])
def test_the_first_of_a_unit_and_smoke_is_the_blocker(first, second):
    los = hexlos.build(HexMap.from_arrays([FLAT], layout="odd-r"))
    assert los.overlay(**{first: [1], second: [2]}).explain(0, 3).blocker == "01.00"
