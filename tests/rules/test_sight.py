"""A sight's own words."""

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
        (FLAT, Rules("lob"), {"obstacles": {1: 1}}, "in the way", "the overlay hides"),
        (FLAT, Rules(), {"opaque": [1]}, "smoke or a unit", "Blocked by 01.00: the overlay hides"),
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
