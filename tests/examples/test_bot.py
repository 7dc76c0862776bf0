"""The example bot's compiled search, against the same questions asked from Python."""

import itertools
import re
import runpy
import sys

import numpy as np
import pytest

import hexlos
from examples import bot


@pytest.fixture(scope="module")
def los():
    rng = np.random.default_rng(0)
    level, present = rng.integers(0, 2, (9, 16)), rng.random((9, 16)) > 0.1
    return hexlos.build(hexlos.HexMap.from_arrays(level, present=present), rules=bot.RULES)


def test_no_other_order_does_better(los):
    hexmap, game, smoke_helped = los.map, los.live(), False
    start, hexes = game.mark(), np.flatnonzero(hexmap.present)
    for seed in range(4):
        rng = np.random.default_rng(seed)
        hill, *places = rng.choice(hexes, 7, replace=False)
        columns = places, [*bot.UNITS.values()] * 2, 60 * rng.integers(0, 6, 6)
        ours, theirs = np.stack(columns, axis=1).reshape(2, 3, 3)
        steps = np.setdiff1d([ours[0, bot.HEX], *hexmap.neighbours(places[0])], places[1:])[:2]
        arguments = ours, theirs, 0, steps, hexmap.neighbour_table, hill
        chosen = bot.best_order(game.compiled, hexmap.centres, *arguments)
        assert game.mark() == start
        values = {}
        for step, facing in itertools.product(steps, range(0, 360, 60)):
            for cloud in (bot.NONE, *hexmap.neighbours(step)):
                ours[0, [bot.HEX, bot.FACING]] = step, facing
                view = los.overlay(smoke={} if cloud == bot.NONE else {cloud: bot.SMOKE})
                lead = bot.sightings(view, ours, theirs) - bot.sightings(view, theirs, ours)
                values[step, facing, cloud] = 10 * lead - hexmap.distance(step, hill)
        assert values[chosen] == max(values.values())
        smoke_helped |= chosen[2] != bot.NONE
    assert smoke_helped


def test_both_sides_score_on_the_sample_map(capsys):
    bot.play(hexlos.build(hexlos.load(bot.RIDGE), rules=bot.RULES), 12)
    output = capsys.readouterr().out
    assert re.search(r"After round 12: West [1-9]\d*, East [1-9]\d*\n$", output)
    assert "smoke in" in output


def test_a_missing_map_gets_one_line(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["bot.py", "none.csv"])
    with pytest.raises(SystemExit, match=r"none\.csv"):
        runpy.run_path(bot.__file__, run_name="__main__")
