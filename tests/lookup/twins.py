"""Holds every query of a file, an overlay or a game to the naive twin."""

import numpy as np

from tests import naive
from tests.random_maps import some_hexes


def assert_same(found, expected):
    assert found.shape == expected.shape
    assert np.argwhere(found != expected)[:5].tolist() == []


def assert_queries_equal_twin(random, view, hexmap, rules, heights, **layers):
    """Each of `heights` is a number, or an array by id."""
    points = naive.all_points(hexmap, rules, heights, **layers)
    sees, hexes = points >= 0, np.flatnonzero(hexmap.present)
    own, far = (np.broadcast_to(height, hexmap.present.shape) for height in heights)

    def at(end, ids):
        return heights[end][ids] if np.ndim(heights[end]) else heights[end]

    rows, among = hexes[:, None], np.ix_(hexes, hexes)
    assert_same(view.hindrance(rows, hexes, (at(0, rows), at(1, hexes))), points[among])
    assert_same(view.sees_many(hexes, rows, heights=(at(1, hexes), at(0, rows))), sees[among])
    assert_same(view.matrix(heights=heights), sees)
    assert_same(view.exposure(heights=heights), sees.sum(axis=0) - hexmap.present)

    units = some_hexes(random, hexmap)
    ends = at(0, units), heights[1]
    assert_same(view.seen_by(units, heights=ends), sees[units].any(axis=0))
    assert_same(view.count_seen_by(units, heights=ends), sees[units].sum(axis=0))
    among_units = np.array(units)[:, None], units
    each = view.sees_many(*among_units, heights=(own[among_units[0]], own[units]))
    assert_same(view.matrix(units, heights=own[units]), each)
    for a in units[:4]:
        assert_same(view.viewshed(a, heights=(at(0, a), heights[1])), sees[a])
        for b in telling_targets(random, hexmap, a, points[a]):
            sight = view.explain(a, b, (own[a], far[b]))
            assert (sight.hindrance if sight else -1) == points[a, b], (a, b, sight.verdict)
            assert sight.verdict.startswith("Clear" if sight else "Blocked")
            assert view.sees(a, b, (own[a], far[b])) == sees[a, b]


def telling_targets(random, hexmap, a, points):
    """Some hexes anywhere, some near, some behind hindrance, and some along hexsides."""
    q, r = (axis - axis[a] for axis in naive.axial(hexmap))
    near = np.abs([q, r, q + r]).max(axis=0) <= 5
    for kind in (True, near, points > 0, (q == r) | (q == -2 * r) | (r == -2 * q)):
        yield from random.permutation(np.flatnonzero(hexmap.present & kind))[:4].tolist()


def any_heights(random, hexmap, rules):
    """A pair that is stored, or is not, or has arrays."""
    pool = [*rules.heights, *[4, 25] * random.integers(2)]
    return tuple(
        random.choice(pool, hexmap.grid.size) if random.random() < 0.3 else int(random.choice(pool))
        for _ in range(2)
    )
