"""Heights, hindrance and walls on random maps: build, walk, `explain` and twin agree."""

from itertools import product

import pytest

import hexlos
from tests import naive
from tests.lookup.twins import any_heights, assert_queries_equal_twin, assert_same
from tests.random_maps import cases, random_smoke, rich_case, some_hexes


@pytest.mark.parametrize("case", cases(10, peak=3), ids=str)
def test_every_query_at_any_heights(case):
    random, hexmap, rules = rich_case(*case)
    los = hexlos.build(hexmap, rules=rules)
    for heights in product(rules.heights, repeat=2):
        assert_same(los.matrix(heights=heights), naive.matrix(hexmap, rules, heights))
    for heights in ((0, rules.heights[-1]), (4, 0), any_heights(random, hexmap, rules)):
        assert_queries_equal_twin(random, los, hexmap, rules, heights)


@pytest.mark.parametrize("case", cases(6, peak=1), ids=str)
def test_every_query_under_an_overlay(case):
    random, hexmap, rules = rich_case(*case)
    raised = dict.fromkeys(some_hexes(random, hexmap), 3)
    layers = {name: some_hexes(random, hexmap, 8) for name in ("opaque", "enemy", "friendly")}
    smoke = random_smoke(random, hexmap, rules)
    overlay = hexlos.build(hexmap, rules=rules).overlay(smoke=smoke, obstacles=raised)
    edited = hexmap.replace(obstacle={i: max(3, hexmap.obstacle[i]) for i in raised})
    assert_queries_equal_twin(random, overlay, edited, rules, (0, 0), smoke=smoke)
    heights = any_heights(random, hexmap, rules)
    more = overlay.overlay(**layers)
    assert_queries_equal_twin(random, more, edited, rules, heights, smoke=smoke, **layers)
