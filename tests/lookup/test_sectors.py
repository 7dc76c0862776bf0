"""Range and facing, id lists, and the geometry that bots need."""

import math

import numpy as np
import pytest

import hexlos
from hexlos import HexMap, QueryError, Rules
from hexlos.lookup import answering, sectors
from tests import naive
from tests.random_maps import random_map


def page_offset(hexmap, a, b):
    q, r = (axis[b] - axis[a] for axis in naive.axial(hexmap))
    spacing = math.sqrt(3) / 2
    return (q * spacing, r + q / 2) if hexmap.layout.endswith("q") else (q + r / 2, r * spacing)


def in_sector(hexmap, a, max_range, facing, arc):
    others = np.arange(hexmap.level.size)
    q, r = (axis - axis[a] for axis in naive.axial(hexmap))
    x, y = page_offset(hexmap, a, others)
    ahead = x * math.sin(math.radians(facing)) - y * math.cos(math.radians(facing))
    in_arc = ahead >= np.hypot(x, y) * math.cos(math.radians(arc / 2)) - 1e-9
    return in_arc & (np.maximum(np.maximum(abs(q), abs(r)), abs(q + r)) <= max_range)


@pytest.mark.parametrize("method", ["stencils", "viewsheds", "listing"])
@pytest.mark.parametrize("seed", range(8))
def test_every_query_keeps_to_each_units_sector(seed, method, monkeypatch):
    monkeypatch.setattr(answering, "_LONGEST_LISTED", 64 * (method == "listing"))
    monkeypatch.setattr(answering, "_MOST_TILES_MASKED", 1024 * (method == "stencils"))
    random = np.random.default_rng(seed)
    hexmap = random_map(random, random.integers(5, 25, 2).tolist())
    hexmap = hexmap.replace(level=np.clip(hexmap.level, -40, 40))
    los = hexlos.build(hexmap, rules=Rules(heights=(2,)))
    units = random.choice(np.flatnonzero(hexmap.present), 6)
    ranges = random.integers(0, 12, 6) if seed % 2 else np.full(6, 7)
    facings, arcs = (
        30 * random.integers(-12, 24, 6),
        random.choice([0, 60, 120, 77.5, 180, 240, 360], 6),
    )
    heights = random.choice([0, 2], 6)
    expected = np.array(
        [
            los.viewshed(unit, heights=(height, 2)) & in_sector(hexmap, unit, *sector)
            for unit, height, *sector in zip(units, heights, ranges, facings, arcs, strict=True)
        ]
    )
    asked = {"heights": (heights, 2), "max_range": ranges, "facing": facings, "arc": arcs}
    assert (los.viewsheds(units, **asked) == expected).all()
    assert (los.seen_by(units, **asked) == expected.any(axis=0)).all()
    assert (los.count_seen_by(units, **asked) == expected.sum(axis=0)).all()
    one = {"heights": (heights[0], 2), "max_range": ranges[0], "facing": facings[0], "arc": arcs[0]}
    assert (los.viewshed(units[0], **one) == expected[0]).all()
    assert los.visible_ids(units[0], **one).tolist() == np.flatnonzero(expected[0]).tolist()
    in_range = los.viewshed(units[0]) & in_sector(hexmap, units[0], 4, 0, 360)
    assert los.visible_ids(units[0], max_range=4).tolist() == np.flatnonzero(in_range).tolist()
    assert (los.viewsheds(units) == [los.viewshed(unit) for unit in units]).all()
    assert not los.seen_by([], max_range=3).any()
    for reach in (0, 1, 8, 9, 200):
        near = [los.viewshed(a) & in_sector(los.map, a, reach, 0, 360) for a in units]
        assert np.array_equal(los.seen_by(units, max_range=reach), np.any(near, axis=0))


@pytest.mark.parametrize("layout", ["odd-q", "even-q", "odd-r", "even-r"])
@pytest.mark.parametrize("shape", [(1, 19), (17, 1), (16, 24), (27, 17)], ids=str)
def test_sectors_hold_their_edges_from_every_hex(layout, shape, monkeypatch):
    """So few stencils are kept that they are dropped and drawn again."""
    hexmap = HexMap.from_arrays(np.zeros(shape), layout=layout, first_col=shape[0] % 2)
    los, random, units = hexlos.build(hexmap), np.random.default_rng(0), np.arange(math.prod(shape))
    monkeypatch.setattr(sectors, "_MOST_KEPT", len(units))
    for ranges in None, random.choice([0, 1, 7, 8, 9, 16, 17, 10**9], len(units)):
        facings = random.choice([*range(-30, 390, 30), *random.uniform(0, 360, 6)], len(units))
        arcs = random.choice([0, 0.5, 60, 120, 179, 180, 181, 300, 359.5, 360], len(units))
        each = zip(
            units, [99] * len(units) if ranges is None else ranges, facings, arcs, strict=True
        )
        seen = los.viewsheds(units, max_range=ranges, facing=facings, arc=arcs)
        assert np.array_equal(seen, [in_sector(hexmap, *unit) for unit in each])


@pytest.mark.parametrize("dtype", [np.int8, np.uint8])
def test_degrees_may_be_bytes(dtype):
    hexmap = HexMap.from_arrays(np.zeros((21, 21)))
    los, facings = hexlos.build(hexmap), np.arange(0, 121, 30)
    seen = los.viewsheds([220] * 5, facing=facings.astype(dtype), arc=dtype(60))
    assert (seen == [in_sector(hexmap, 220, 99, facing, 60) for facing in facings]).all()


@pytest.mark.parametrize("seed", range(8))
def test_bearings_centres_and_neighbours(seed):
    random = np.random.default_rng(seed)
    hexmap = random_map(random, (6, 7))
    hexes = np.flatnonzero(hexmap.present)
    assert np.allclose(hexmap.centres.T, page_offset(hexmap, 0, np.arange(42)))
    first = 0 if hexmap.layout.endswith("q") else 30
    for a in hexes.tolist():
        beside = {hexmap.bearing(a, b): b for b in hexmap.neighbours(a).tolist()}
        assert hexmap.neighbour_table[a].tolist() == [
            beside.get(first + 60 * turn, -1) for turn in range(6)
        ]
        x, y = page_offset(hexmap, a, hexes)
        radians = np.radians(hexmap.bearing(a, hexes))
        assert np.allclose(np.hypot(x, y) * [np.sin(radians), -np.cos(radians)], [x, y])
    assert hexmap.bearing(a, a) == 0
    assert (hexmap.neighbour_table[~hexmap.present] == -1).all()


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"max_range": -1}, "max_range"),
        ({"max_range": 2.5}, "max_range"),
        ({"max_range": True}, "max_range"),
        ({"max_range": [1, 2, 3]}, "3 values, for 2 units"),
        ({"facing": 90}, "together"),
        ({"facing": "north", "arc": 60}, "facing"),
        ({"facing": math.nan, "arc": 60}, "facing"),
        ({"facing": 0, "arc": 361}, "0 to 360"),
    ],
    ids=str,
)
def test_bad_sectors(asked, cause):
    with pytest.raises(QueryError, match=cause):
        hexlos.build(HexMap.from_arrays([[0, 0, 0]])).seen_by([0, 1], **asked)
