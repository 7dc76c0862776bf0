import numpy as np
import pytest

from hexlos.grid import LAYOUTS, NEIGHBOURS, NOWHERE, Grid
from hexlos.sources.holes import enclosed_holes


def plain_flood(grid, present):
    holes, outside = set(np.flatnonzero(~present).tolist()), {NOWHERE}

    def beside(hole):
        q, r = grid.axial(hole)
        return {grid.id_at_axial(q + dq, r + dr) for dq, dr in NEIGHBOURS}

    while reached := {hole for hole in holes if beside(hole) & outside}:
        holes -= reached
        outside |= reached
    return sorted(holes)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("share", [0.05, 0.4, 0.55, 1])
def test_enclosed_holes_are_those_that_a_flood_from_outside_misses(layout, share):
    grid = Grid(19, 23, layout, 1, 2)
    present = np.random.default_rng(1).random(grid.size) < share
    assert enclosed_holes(grid, present).tolist() == plain_flood(grid, present)
