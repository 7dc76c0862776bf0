"""The example environment: its paths against Dijkstra's algorithm, and its result."""

import heapq

import numpy as np
import pytest

from examples import environment


@pytest.fixture(scope="module")
def los():
    return environment.make_map(np.random.default_rng(0))


def test_the_path_is_the_least_exposed(los):
    games = environment.Environment(los, np.random.default_rng(2))
    threat, start = games.threat(True)[:3], 20 * environment.SIDE
    plans = environment.least_exposed_steps(los.map, threat, games.is_goal)
    for plan, cost in zip(plans, threat + environment.STEP_COST, strict=True):
        here, paid = start, 0
        while not games.is_goal[here]:
            assert los.map.distance(here, plan[here]) == 1
            here, paid = plan[here], paid + cost[here]
        queue, done = [(0, start)], set()
        while not games.is_goal[queue[0][1]]:
            so_far, here = heapq.heappop(queue)
            for other in [] if here in done else los.map.neighbours(here).tolist():
                heapq.heappush(queue, (so_far + cost[here], other))
            done.add(here)
        assert paid == pytest.approx(queue[0][0])


def test_careful_scouts_do_better(los, monkeypatch):
    monkeypatch.setattr(environment, "GAMES", 12)
    hasty, careful = (environment.play(los, 70, careful=flag) for flag in (False, True))
    assert careful > hasty + 0.1
