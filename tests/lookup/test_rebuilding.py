"""Questions about every pair, on maps large enough that they are built again in memory."""

import numpy as np
import pytest

import hexlos
from hexlos.lookup.rebuilding import rebuilt
from tests import naive
from tests.lookup.twins import assert_same
from tests.random_maps import cases, random_smoke, random_walls, rich_case, some_hexes


@pytest.mark.parametrize("case", cases(1), ids=str)
def test_a_game_answers_as_the_twin_does(case):
    random, hexmap, rules = rich_case(*case, shape=(22, 24))
    hexmap = hexmap.replace(present=np.arange(22 * 24) != 77)
    game, night = hexlos.build(hexmap, rules=rules).live(), 20
    lowered = sorted(set(some_hexes(random, hexmap, 30)))
    game.set(lowered, level=hexmap.level[lowered] - 2, obstacle=0)
    for side, levels in random_walls(random, hexmap, 5).items():
        game.set_wall(*side, levels)
    layers = {name: some_hexes(random, hexmap) for name in ("opaque", "enemy", "friendly")}
    layers["smoke"] = random_smoke(random, hexmap, rules)
    ids = np.arange(22 * 24)
    distance = hexmap.grid.distance(ids[:, None], ids)
    overlay = game.overlay(max_range=night, **layers)
    for view, heights, placed in (game, (0, 0), {}), (overlay, (4, 1), layers):
        assert rebuilt(view._engine, heights)[0] is not view._engine
        sees = naive.matrix(game.map, rules, heights, **placed)
        sees &= distance <= (night if placed else 99)
        assert_same(view.matrix(heights=heights), sees)
        assert_same(view.exposure(heights=heights), sees.sum(axis=0) - hexmap.present)
        for reach in 0, 5:
            watch = hexlos.Watch(view, ids[100:], heights=heights, max_range=reach)
            assert_same(watch.counts, (sees & (distance <= reach))[100:].sum(axis=0))
