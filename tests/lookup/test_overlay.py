import dataclasses

import numpy as np
import pytest

import hexlos
from hexlos import HexMap, QueryError, Rules
from tests import naive
from tests.random_maps import cases, random_case, some_hexes

CASES = cases(8, peak=4)


@pytest.mark.parametrize("case", CASES, ids=str)
def test_obstacles_equal_a_rebuild(case):
    random, hexmap, rules = random_case(*case)
    smoke = {i: int(random.choice([0, 1, 2, 5, 300])) for i in some_hexes(random, hexmap)}
    edited = hexmap.replace(obstacle={i: max(h, hexmap.obstacle[i]) for i, h in smoke.items()})
    overlay, rebuilt = (
        hexlos.build(hexmap, rules=rules).overlay(obstacles=smoke),
        hexlos.build(edited, rules=rules),
    )
    hexes = np.flatnonzero(hexmap.present)
    assert (overlay.matrix(hexes) == rebuilt.matrix(hexes)).all()
    units = some_hexes(random, hexmap)
    assert (overlay.count_seen_by(units) == rebuilt.count_seen_by(units)).all()
    assert (overlay.seen_by(units) == rebuilt.seen_by(units)).all()


@pytest.mark.parametrize("case", CASES[::2], ids=str)
def test_every_layer_agrees_with_the_twin_and_its_explanation(case):
    random, hexmap, rules = random_case(*case)
    los = hexlos.build(hexmap, rules=rules)
    smoke, night = some_hexes(random, hexmap), int(random.integers(3, 40))
    opaque, enemy, friendly = (some_hexes(random, hexmap, most) for most in (12, 12, 60))
    overlay = los.overlay(obstacles=dict.fromkeys(smoke, 2), opaque=opaque, enemy=enemy)
    overlay = overlay.overlay(friendly=friendly, max_range=night)
    expected = naive.matrix(
        hexmap.replace(obstacle={i: max(2, hexmap.obstacle[i]) for i in smoke}),
        dataclasses.replace(rules, max_range=min(night, rules.max_range or night)),
        opaque=opaque,
        enemy=enemy,
        friendly=friendly,
    )
    assert np.argwhere(overlay.matrix() != expected).tolist() == []
    for a in some_hexes(random, hexmap, 6):
        seen = overlay.viewshed(a)
        assert not (seen & ~los.viewshed(a)).any()
        for b in np.flatnonzero(los.viewshed(a)).tolist()[:120]:
            sight = overlay.explain(a, b)
            assert sight.clear == seen[b] == overlay.sees(b, a)
            assert sight.reason in ("clear", "overlay", "out-of-range")


def flat(hexside="either"):
    """00.01 to 02.01 runs along the side between 01.00 and 01.01; 00.00 to 02.00 along the edge."""
    return hexlos.build(HexMap.from_arrays(np.zeros((7, 3), int)), rules=Rules(hexside=hexside))


@pytest.mark.parametrize(
    ("hexside", "layers", "ends", "clear"),
    [
        ("either", {"opaque": ["00.02"]}, "00.00 00.06", False),
        ("either", {"opaque": ["00.00", "00.06"]}, "00.00 00.06", True),
        ("either", {"opaque": ["01.00"]}, "00.01 02.01", False),
        ("both", {"opaque": ["01.00"]}, "00.01 02.01", True),
        ("both", {"opaque": ["01.00"], "obstacles": {"01.01": 1}}, "00.01 02.01", False),
        ("both", {"opaque": ["01.00"]}, "00.00 02.00", False),
        ("either", {"max_range": 5}, "00.00 00.05", True),
        ("either", {"max_range": 5}, "00.00 00.06", False),
        ("either", {"enemy": ["00.02"]}, "00.00 00.04", False),
        ("either", {"friendly": ["00.02"]}, "00.00 00.04", False),
        ("either", {"enemy": ["00.02"], "friendly": ["00.03"]}, "00.00 00.05", True),
        ("either", {"enemy": ["00.04"], "friendly": ["00.00"]}, "00.00 00.04", True),
        ("both", {"enemy": ["01.00"]}, "00.01 02.01", False),
        ("either", {"friendly": ["01.00"]}, "00.01 02.01", True),
        ("either", {"friendly": ["01.00", "01.01"]}, "00.01 02.01", False),
        ("either", {"friendly": ["01.00"]}, "00.00 02.00", True),
    ],
)
def test_what_blocks(hexside, layers, ends, clear):
    overlay = flat(hexside).overlay(**layers)
    for a, b in (ends.split(), ends.split()[::-1]):
        assert overlay.sees(a, b) is overlay.explain(a, b).clear is clear


def test_opaque_hexes_block_however_high_the_line_passes():
    los = hexlos.build(HexMap.from_arrays([[900, 0, 900]], layout="odd-r"))
    assert los.overlay(obstacles={1: 5}).sees(0, 2)
    sight = los.overlay(opaque=[1]).explain(0, 2)
    assert (sight.reason, sight.blocker) == ("overlay", "01.00")
    assert los.overlay(opaque=[1]).exposure().tolist() == [1, 2, 1]


@pytest.mark.parametrize(
    "layers",
    [
        {"obstacles": [1]},
        {"obstacles": {1: -1}},
        {"obstacles": {1: 1.5}},
        {"obstacles": {1: 10**6}},
        {"max_range": 0},
    ],
    ids=str,
)
def test_bad_layers(layers):
    with pytest.raises(QueryError, match=r"obstacle|max_range"):
        flat().overlay(**layers)


@pytest.fixture(scope="module")
def smoky():
    plain = HexMap.from_arrays([[10] * 5], layout="odd-r")
    return hexlos.build(plain, rules=Rules("exact", hindrance_limit=9))


def test_smoke_above_the_height_limit_is_refused_at_once(smoky):
    assert smoky.overlay(smoke={2: (15_990, 1)}).hindrance(0, 4) == 1
    with pytest.raises(QueryError, match="the height of the smoke in 2"):
        smoky.overlay(smoke={2: (15_991, 1)})


@pytest.mark.parametrize(("more", "low", "high"), [((5, 1), 2, 2), ((1, 3), 3, 0), ((5, 0), 2, 0)])
def test_smoke_on_smoke_has_the_greater_height_and_points(smoky, more, low, high):
    game = smoky.live()
    game.set(2, smoke=(2, 2))
    for view in (
        smoky.overlay(smoke={2: (2, 2)}).overlay(smoke={2: more}),
        smoky.overlay(smoke={2: (2, 2), "02.00": more}),
        game.overlay(smoke={2: more}),
        game.overlay(max_range=9).overlay(smoke={2: more}).overlay(max_range=8),
    ):
        for height, points in ((0, low), (3, high)):
            ends = 0, 4, (height, height)
            assert view.hindrance(*ends) == view.explain(*ends).hindrance == points
