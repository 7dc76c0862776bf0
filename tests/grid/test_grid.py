import itertools
from fractions import Fraction

import numpy as np
import pytest

from hexlos.grid import LAYOUTS, NOWHERE, Grid, Labels, hex_distance
from hexlos.grid.lines import line_offsets

GRIDS = [
    Grid(5, 6, layout, first, first + 1, rows_from)
    for layout, first, rows_from in itertools.product(LAYOUTS, (-1, 0), ("top", "bottom"))
]


def line_steps(dq, dr):
    q, r, steps = line_offsets(dq, dr)
    return tuple(tuple(zip(q[step], r[step], strict=True)) for step in steps)


@pytest.mark.parametrize("grid", GRIDS, ids=str)
def test_every_name_of_a_position_leads_back_to_it(grid):
    ids, labels = np.arange(grid.size), Labels(grid)
    assert (grid.id_at(*grid.numbers(ids)) == ids).all()
    assert (grid.id_at_axial(*grid.axial(ids)) == ids).all()
    assert [labels.find(labels.label(i)) for i in range(grid.size)] == ids.tolist()
    x, y = grid.centres(ids)
    for angle in np.linspace(0, 6, 11):
        assert (grid.id_at_point(x + 0.49 * np.cos(angle), y + 0.49 * np.sin(angle)) == ids).all()
    assert grid.id_at_point([-9, np.nan, 1e30], [0, 0, 0]).tolist() == [NOWHERE] * 3


@pytest.mark.parametrize("grid", GRIDS, ids=str)
def test_neighbours_are_one_hex_apart_on_the_page(grid):
    ids = np.arange(grid.size)
    x, y = grid.centres(ids)
    distance = grid.distance(ids[:, None], ids)
    assert (np.isclose(np.hypot(x - x[:, None], y - y[:, None]), 1) == (distance == 1)).all()
    assert distance.max() <= grid.diameter
    assert (distance == Grid(5, 6, grid.page_layout).distance(ids[:, None], ids)).all()


@pytest.mark.parametrize("grid", GRIDS, ids=str)
def test_odd_and_even_are_the_maps_own_numbers(grid):
    x, y = grid.centres([0, 1 if grid.flat_topped else grid.cols])
    first_is_shoved = (y[0] > y[1]) if grid.flat_topped else (x[0] > x[1])
    number = grid.numbers(0)[0 if grid.flat_topped else 1]
    assert first_is_shoved == (number % 2 == grid.layout.startswith("odd"))


def test_a_line_has_the_hexes_that_it_clips():
    assert line_steps(3, 1) == (((1, 0),), ((1, 1),), ((2, 0),), ((2, 1),))
    assert line_steps(2, 2) == (((0, 1), (1, 0)), ((1, 1),), ((1, 2), (2, 1)))


def stretch_within(dq, dr, q, r):
    """The part of the line in the closed hex (q, r), by clipping against its six sides."""
    start, stop = Fraction(0), Fraction(1)
    for a, b in ((2, 1), (1, 2), (1, -1), (-2, -1), (-1, -2), (-1, 1)):
        speed, limit = a * dq + b * dr, 1 + a * q + b * r
        if speed > 0:
            stop = min(stop, Fraction(limit, speed))
        elif speed < 0:
            start = max(start, Fraction(limit, speed))
        elif limit < 0:
            return 0, 0
    return start, stop


def test_lines_match_exact_clipping():
    around = [(q, r) for q in range(-7, 8) for r in range(-7, 8) if 0 < hex_distance(q, r) <= 7]
    for end in around:
        entered = {}
        for hex_ in around:
            start, stop = stretch_within(*end, *hex_)
            if start < stop and hex_ != end:
                entered.setdefault(start, set()).add(hex_)
        assert [set(step) for step in line_steps(*end)] == [entered[t] for t in sorted(entered)]
