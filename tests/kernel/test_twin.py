"""The kernel against its naive twin, bit for bit."""

import dataclasses
from itertools import combinations_with_replacement
from unittest import mock

import numpy as np
import pytest

import hexlos
from hexlos import HexMap, Rules
from hexlos.kernel import sweeper
from hexlos.kernel.lanes import tabled
from hexlos.kernel.lanes.planes import make_planes
from hexlos.kernel.sweep import tiles
from hexlos.kernel.sweep.keys import make_keys
from hexlos.rules import RULE_SETS
from tests import naive
from tests.random_maps import (
    KINDS,
    PEAK_SETS,
    cases,
    random_case,
    random_map,
    random_rule_set,
    random_rules,
    rich_case,
    with_fine_ground,
)


def each_method(hexmap, rules):
    """The map built as small ones are, and as large ones are."""
    for most_walked in (10**6, 0)[: 1 if rules.blocks or rules.sightline == "peak" else 2]:
        with mock.patch.object(sweeper, "MOST_WALKED_TIERS", most_walked):
            yield hexlos.build(hexmap, rules=rules)


def assert_equals_twin(hexmap, rules):
    pairs = list(combinations_with_replacement(rules.heights, 2))
    expected = [naive.matrix(hexmap, rules, heights) for heights in pairs]
    for los in each_method(hexmap, rules):
        for heights, right in zip(pairs, expected, strict=True):
            assert np.argwhere(los.matrix(heights=heights) != right)[:5].tolist() == []
        assert (los.exposure() == expected[0].sum(axis=1) - hexmap.present).all()


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize("seed", range(28))
def test_every_pair_of_a_random_map(seed, name):
    assert_equals_twin(*random_case(seed, name)[1:])


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize("seed", range(10, 22))
def test_every_pair_with_heights_woods_and_walls(seed, name):
    assert_equals_twin(*rich_case(seed, name)[1:])


@pytest.mark.parametrize("name", ["battletech", "own tests"])
@pytest.mark.parametrize("seed", range(3))
def test_lines_too_long_for_the_table_are_walked_singly(monkeypatch, seed, name):
    monkeypatch.setattr(tabled, "_MOST_TABLE_BYTES", 16 * 20)
    monkeypatch.setattr(tabled, "_MOST_TILED_BYTES", 0)  # as on a large map
    monkeypatch.setattr("hexlos.kernel.lanes.singly._MOST_WORDS", 1000)
    assert_equals_twin(*rich_case(seed, name)[1:])


@pytest.mark.parametrize("most_walked", [10**6, 0], ids=["walked", "swept"])
@pytest.mark.parametrize("name", ["slope", "lob"])
def test_an_update_among_woods_and_walls_equals_a_rebuild(name, most_walked, monkeypatch, tmp_path):
    monkeypatch.setattr(sweeper, "MOST_WALKED_TIERS", most_walked)
    random, hexmap, _ = rich_case(1, name, shape=(50, 44))
    hexmap = hexmap.replace(level=random.integers(0, 40, hexmap.grid.size) // 38)
    rules, path = Rules(name, heights=(0, 1), hindrance_limit=9), tmp_path / "map.h5"
    hexlos.build(hexmap, path, rules=rules).close()
    edited = hexmap.replace(level={int(random.choice(np.flatnonzero(hexmap.present))): 3})
    hexlos.update(path, edited)
    with hexlos.open(path) as los:
        rebuilt = hexlos.build(edited, rules=rules)
        assert np.array_equal(los.matrix(heights=(0, 1)), rebuilt.matrix(heights=(0, 1)))


@pytest.mark.parametrize("seed", range(12))
def test_a_sea_with_islands_shoals_and_holes(seed):
    random = np.random.default_rng(seed)
    hexmap = random_map(random, random.integers(50, 90, 2).tolist())
    level, obstacle = np.zeros((2, hexmap.grid.size), int)
    level[random.integers(level.size, size=4)] = 2, 1, -1, -3
    obstacle[random.integers(level.size)] = 1
    hexmap = hexmap.replace(level=level, obstacle=obstacle, crest=level > 9, hindrance=obstacle)
    rules = Rules(
        ["slope", "lob", "exact"][seed % 3],
        overtop=bool(seed % 2),
        max_range=[None, 40, 25, None][seed % 4],
        heights=[1] * (seed % 5 == 0),
        hindrance_limit=1 if seed > 7 else None,
    )
    walked, swept = each_method(hexmap, rules)
    hexes = np.flatnonzero(hexmap.present)
    for heights in combinations_with_replacement(rules.heights, 2):
        assert np.array_equal(swept.matrix(heights=heights), walked.matrix(heights=heights))
    assert (swept.viewshed(hexes[0])[hexes] == naive.sees(hexmap, rules, hexes[0], hexes)).all()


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
    keys = random_rule_set(random, name, "peak")
    assert_equals_twin(hexmap, Rules(**keys, overtop=overtop, eye=seed % 3, sightline="peak"))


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
    rules = dataclasses.replace(random_rules(random, KINDS[seed % 6]), max_range=None)
    los, hexes = hexlos.build(hexmap, rules=rules), np.flatnonzero(hexmap.present)
    for observer in random.choice(hexes, 3):
        expected = naive.sees(hexmap, rules, np.full(len(hexes), observer), hexes)
        assert (los.viewshed(observer)[hexes] == expected).all()


@pytest.mark.parametrize("case", cases(2), ids=str)
def test_heights_woods_and_walls_on_maps_of_many_tiles(case):
    random, hexmap, rules = rich_case(*case, shape=(45, 52))
    rules = dataclasses.replace(rules, heights=(2, 10), max_range=None)
    builds, hexes = list(each_method(hexmap, rules)), np.flatnonzero(hexmap.present)
    for observer in random.choice(hexes, 6):
        heights = tuple(random.choice(rules.heights, 2).tolist())
        expected = naive.points(hexmap, rules, observer, hexes, heights)
        for los in builds:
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
    assert (
        make_keys(make_planes(hexmap, rules, 16), table, overtop=True).level_key.dtype == np.int16
    )
    assert_equals_twin(hexmap, rules)


@pytest.mark.parametrize("name", ["slope", "exact"])
def test_a_horizon_that_runs_out_of_room_frees_some_or_grows(monkeypatch, name):
    monkeypatch.setattr(tiles, "FIRST_GROUPS", 1)
    monkeypatch.setattr(tiles, "FIRST_SLOTS", 2)
    rows, cols = np.indices((16, 60))
    level = (rows**2 + cols**2) // 40 + np.random.default_rng(3).integers(0, 2, rows.shape)
    assert_equals_twin(HexMap.from_arrays(level), Rules(name))
