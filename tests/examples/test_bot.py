"""The example bot, against brute force."""

import itertools
import re
import subprocess
import sys

import numpy as np
import pytest

import hexlos
from examples.bot import best_posts, least_seen_route
from tests.examples.readers import ROOT, run

BOT = ROOT / "examples" / "bot.py"
STEP, SIGHTING, UNREACHED = 1, 1 << 20, 1 << 50


def rough_ground(seed):
    rng = np.random.default_rng(seed)
    level, present = rng.integers(0, 6, (6, 8)), rng.random((6, 8)) > 0.1
    return hexlos.build(hexlos.HexMap.from_arrays(level, present=present))


def least_cost(los, start, goal, enemies):
    """Bellman-Ford, with neighbours taken from `distance` and sightings from `matrix`."""
    ids = np.setdiff1d(np.flatnonzero(los.map.present), enemies)
    entering = SIGHTING * los.matrix()[enemies].sum(0) + STEP
    here, there = (ids[end] for end in np.nonzero(los.map.distance(ids[:, None], ids) == 1))
    cost, before = np.full(entering.size, UNREACHED), None
    cost[start] = entering[start] - STEP
    while not np.array_equal(cost, before):
        before = cost.copy()
        np.minimum.at(cost, there, before[here] + entering[there])
    return cost[goal]


def check_route(los, route, start, goal, enemies):
    assert (route[0], route[-1]) == (start, goal)
    assert all(los.map.distance(a, b) == 1 for a, b in itertools.pairwise(route))
    assert not set(route) & set(enemies)
    sightings = sum(los.sees(enemy, hex_id) for enemy in enemies for hex_id in route)
    assert SIGHTING * sightings + STEP * (len(route) - 1) == least_cost(los, start, goal, enemies)
    return sightings


def test_no_other_posts_see_more():
    greedy_was_beaten = False
    for seed, count in itertools.product(range(8), (1, 2, 3)):
        los = rough_ground(seed)
        matrix, ids = los.matrix(), np.flatnonzero(los.map.present)
        most = matrix[np.array(list(itertools.combinations(ids, count)))].any(1).sum(1).max()
        posts, hasty = best_posts(los, count), best_posts(los, count, patience=0)
        assert posts.proven and len(posts.ids) <= count
        assert posts.seen == matrix[list(posts.ids)].any(0).sum() == most
        if hasty.seen < most:
            greedy_was_beaten = True
            assert not hasty.proven and len(hasty.ids) == count
    assert greedy_was_beaten


def test_one_post_is_enough_on_a_plain():
    posts = best_posts(hexlos.build(hexlos.HexMap.from_arrays(np.zeros((4, 5), int))), 3)
    assert (len(posts.ids), posts.seen) == (1, 20)


@pytest.mark.parametrize("seed", range(8))
def test_no_other_route_is_seen_less(seed):
    los = rough_ground(seed)
    start, *between, goal = np.flatnonzero(los.map.present).tolist()
    enemies = np.random.default_rng(seed).choice(between[10:-10], 2, replace=False).tolist()
    check_route(los, least_seen_route(los, start, goal, enemies), start, goal, enemies)


def test_an_enemy_can_bar_the_only_way():
    los = hexlos.build(hexlos.HexMap.from_arrays([[0, 0, 0]]))
    assert least_seen_route(los, 0, 2, []) == [0, 1, 2]
    assert least_seen_route(los, 0, 2, [1]) is None


def test_it_runs_on_the_sample_map_from_any_folder(ridge_file, tmp_path):
    output = run(sys.executable, BOT, cwd=tmp_path)
    with hexlos.open(ridge_file) as los:
        posts, enemies, route = (
            los.map.ids(re.search(rf"^{name}: (.*)", output, re.MULTILINE)[1].split()).tolist()
            for name in ("Posts", "Enemy", "Route")
        )
        matrix = los.matrix()
        sightings = check_route(los, route, 0, len(matrix) - 1, enemies)
    seen = matrix[posts].any(0).sum()
    assert len(posts) == 3 and enemies == posts
    assert f"They see {seen} of {len(matrix)} hexes; no other choice sees more." in output
    assert f"It has {len(route) - 1} steps and {sightings} sightings." in output
    for kept in itertools.combinations(posts, 2):
        assert (matrix | matrix[list(kept)].any(0)).sum(1).max() == seen


def test_an_unknown_hex_gets_one_line(ridge_file):
    command = [sys.executable, BOT, ridge_file, "--enemy", "99.99"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert re.fullmatch("there is no hex '99.99'.*\n", done.stderr)
