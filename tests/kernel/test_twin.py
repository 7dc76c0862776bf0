"""The kernel against its naive twin, bit for bit."""

import dataclasses

import numpy as np
import pytest

import hexlos
from hexlos import HexMap, Rules
from hexlos.kernel import sweeper
from hexlos.kernel.sweep.field import make_field
from hexlos.kernel.sweep.keys import make_keys
from hexlos.rules import RULE_SETS
from tests import naive
from tests.random_maps import (
    PEAK_SETS,
    cases,
    random_case,
    random_map,
    random_rules,
    rich_case,
    with_fine_ground,
)


def assert_equals_twin(hexmap, rules):
    los = hexlos.build(hexmap, rules=rules)
    built, expected = los.matrix(), naive.matrix(hexmap, rules)
    assert np.argwhere(built != expected).tolist() == []
    assert (built == built.T).all()
    assert (los.exposure() == expected.sum(axis=1) - hexmap.present).all()


@pytest.mark.parametrize("name", RULE_SETS)
@pytest.mark.parametrize("seed", range(36))
def test_every_pair_of_a_random_map(seed, name):
    assert_equals_twin(*random_case(seed, name)[1:])


@pytest.mark.parametrize("name", PEAK_SETS)
@pytest.mark.parametrize("seed", range(15))
def test_every_peak_to_peak_line_of_a_random_map(seed, name):
    assert_equals_twin(*random_case(seed, name, "peak")[1:])


@pytest.mark.parametrize("name", PEAK_SETS)
@pytest.mark.parametrize("overtop", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_peak_lines_long_enough_for_hints_walls_and_skipped_stretches(seed, overtop, name):
    random = np.random.default_rng([seed, overtop, *name.encode()])
    shape = [(2, 70), (5, 34), (34, 5), (14, 18)][seed]
    hexmap = random_map(random, shape)
    if seed:  # ridges make walls, and the tallest outgrow the table of slopes
        rows, cols = np.indices(shape)
        ridges = np.sin(rows * 0.5 + cols * random.uniform(0.3, 0.7)) + random.random(shape) / 2
        level = np.floor(ridges * random.choice([4, 30]) * (100 if seed == 1 else 1))
        hexmap = dataclasses.replace(hexmap, level=level)
    hexmap = with_fine_ground(random, hexmap, cells_a_hex=random.uniform(1.8, 3.5))
    assert_equals_twin(hexmap, Rules(name, overtop=overtop, eye=seed % 3, sightline="peak"))


def test_a_wall_of_trees_does_not_hide_the_hexes_that_it_stands_in():
    level = np.zeros((10, 24), int)
    obstacle = level.copy()
    obstacle[:, 7] = 9  # along the edge of a tile
    hexmap = HexMap.from_arrays(level, obstacle=obstacle, layout="even-q")
    hexmap = with_fine_ground(np.random.default_rng(0), hexmap, cells_a_hex=5)
    fine = hexmap.fine
    # With every peak in its hex's first column of cells, a wall fits in front of them all.
    cells = np.arange(fine.owner.size).reshape(fine.owner.shape).T
    peak = np.array([cells[hex_id == fine.owner.T][0] for hex_id in range(level.size)], np.int32)
    ground = np.full_like(fine.level, -20)
    ground[:, peak[7] % ground.shape[1] + 2] = ground.flat[peak] = 0
    fine = dataclasses.replace(fine, level=ground, peak=peak)
    rules = Rules(overtop=False, sightline="peak")  # so that level lines count from both ends
    assert_equals_twin(dataclasses.replace(hexmap, fine=fine), rules)


@pytest.mark.parametrize("seed", range(10))
def test_maps_large_enough_for_every_size_of_patch(seed):
    random = np.random.default_rng(seed)
    hexmap = random_map(random, random.integers(70, 110, 2).tolist())
    rules = random_rules(random, list(RULE_SETS)[seed % 5])
    rules = Rules(rules.name, hexside=rules.hexside, overtop=rules.overtop, eye=rules.eye)
    los, hexes = hexlos.build(hexmap, rules=rules), np.flatnonzero(hexmap.present)
    for observer in random.choice(hexes, 3):
        expected = naive.sees(hexmap, rules, np.full(len(hexes), observer), hexes)
        assert (los.viewshed(observer)[hexes] == expected).all()


@pytest.mark.parametrize("case", cases(2), ids=str)
def test_heights_woods_and_walls_on_maps_of_many_tiles(case):
    random, hexmap, rules = rich_case(*case, shape=(45, 52))
    rules = dataclasses.replace(rules, heights=(2, 10), max_range=None)
    los, hexes = hexlos.build(hexmap, rules=rules), np.flatnonzero(hexmap.present)
    for observer in random.choice(hexes, 6):
        heights = tuple(random.choice(rules.heights, 2).tolist())
        expected = naive.points(hexmap, rules, observer, hexes, heights)
        assert (los.viewshed(observer, heights=heights)[hexes] == (expected >= 0)).all()
        assert (los.hindrance(observer, hexes, heights) == expected).all()


@pytest.mark.parametrize("name", RULE_SETS)
def test_heights_at_the_limits(name):
    random = np.random.default_rng(1)
    level = random.choice(
        [-16000, -15999, 0, 15998, 16000], (2, 150), p=[0.6, 0.3, 0.04, 0.03, 0.03]
    )
    hexmap = HexMap.from_arrays(level, present=random.random(level.shape) < 0.9)
    assert_equals_twin(hexmap, Rules(name))


def test_exact_ratios_too_close_for_single_precision():
    # 31921 / 798 is above 31961 / 799 by one part in 25 million.
    level = np.full((1, 800), -16000)
    for obstacle, clear in ((15921, False), (15920, True)):
        level[0, 798:] = obstacle, 15961
        los = hexlos.build(HexMap.from_arrays(level, layout="odd-r"), rules=Rules("exact"))
        assert los.sees(0, 799) is clear


def test_narrow_keys_on_a_tall_but_gentle_map():
    rows, cols = np.indices((5, 120))
    level = 3 * cols + np.random.default_rng(2).integers(0, 4, rows.shape)
    hexmap, rules = HexMap.from_arrays(level, layout="even-r"), Rules()
    table = rules.rule_set.table(hexmap.hex_size, hexmap.level_height, hexmap.grid.diameter)
    relief = int(np.ptp(level))
    assert table.slope(relief, 1) * relief > 2**16  # so the relief alone would ask for wide keys
    assert make_keys(make_field(hexmap, rules), table, overtop=True).level_key.dtype == np.int16
    assert_equals_twin(hexmap, rules)


@pytest.mark.parametrize("name", ["slope", "exact"])
def test_a_horizon_that_runs_out_of_room_frees_some_or_grows(monkeypatch, name):
    monkeypatch.setattr(sweeper, "FIRST_GROUPS", 1)
    monkeypatch.setattr(sweeper, "FIRST_SLOTS", 2)
    rows, cols = np.indices((16, 60))
    level = (rows**2 + cols**2) // 40 + np.random.default_rng(3).integers(0, 2, rows.shape)
    assert_equals_twin(HexMap.from_arrays(level), Rules(name))
