"""An update gives the very file that a rebuild gives."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import hexlos
from hexlos import Changes, HexMap, MapError, Rules
from hexlos.grid import NOWHERE
from hexlos.terrain import FineGround
from tests import naive
from tests.precompute.builds import built
from tests.random_maps import (
    PEAK_SETS,
    cases,
    random_case,
    random_map,
    random_rules,
    random_walls,
    rich_case,
    with_fine_ground,
)
from tests.store.forgery import dataset, seal


def edited(random, hexmap, count):
    """Hexes rise, fall, grow obstacles or crests, appear and vanish."""
    arrays = {
        name: getattr(hexmap, name).copy() for name in ("level", "obstacle", "crest", "present")
    }
    for hex_id in random.integers(hexmap.grid.size, size=count):
        name = random.choice(["level", *arrays]) if hexmap.present[hex_id] else "present"
        if name == "level":
            arrays[name][hex_id] += random.choice([-40, -1, 1, 3, 40])
        elif name == "obstacle":
            arrays[name][hex_id] = 3 - arrays[name][hex_id] % 4
        elif arrays["present"].sum() > 1:
            arrays[name][hex_id] ^= True
        if not hexmap.present[hex_id]:
            arrays["level"][hex_id] = random.choice(hexmap.level[hexmap.present])
    return hexmap.replace(**arrays)


def with_other_woods_and_walls(random, hexmap, count):
    woods = random.choice(np.flatnonzero(hexmap.present), random.integers(count + 1)).tolist()
    fallen = [side for side in hexmap.walls if random.random() < count / 2 / len(hexmap.walls)]
    return hexmap.replace(
        obstacle=dict.fromkeys(woods, 2),
        hindrance={i: int(random.integers(3)) for i in woods},
        walls=random_walls(random, hexmap, random.integers(count + 1)) | dict.fromkeys(fallen, 0),
    )


def every_line(los):
    """Each pair of hexes once, at each pair of stored heights."""
    pairs = product(los.rules.heights, repeat=2)
    return np.array([np.triu(los.matrix(heights=heights), 1) for heights in pairs])


def assert_updates_equal_rebuilds(random, hexmap, rules, folder, counts, edits=(edited,)):
    path, rebuilt = folder / "updated.h5", folder / "rebuilt.h5"
    with hexlos.build(hexmap, path, rules=rules) as los:
        before = every_line(los)
    for count, edit in product(counts, edits):
        hexmap = edit(random, hexmap, count)
        changes = hexlos.update(path, hexmap)
        with hexlos.build(hexmap, rebuilt, rules=rules) as los:
            after = every_line(los)
        assert path.read_bytes() == rebuilt.read_bytes()
        assert changes.opened == np.count_nonzero(after & ~before)
        assert changes.closed == np.count_nonzero(before & ~after)
        before = after
    return hexmap


@pytest.mark.filterwarnings("ignore:hindrance with no height")
@pytest.mark.parametrize("case", cases(2, peak=1), ids=str)
def test_heights_woods_and_walls(case, tmp_path):
    peaks = case[2] == "peak"
    random, hexmap, rules = rich_case(*case, shape=(12, 20) if peaks else (26, 35))
    edits = [edited] if peaks else [edited, with_other_woods_and_walls]
    hexmap = assert_updates_equal_rebuilds(random, hexmap, rules, tmp_path, [1, 6], edits)
    a, b = random.choice(np.flatnonzero(hexmap.present), (2, 2000))
    heights = tuple(random.choice(rules.heights, (2, 2000)))
    with hexlos.open(tmp_path / "updated.h5") as los:
        assert (los.hindrance(a, b, heights) == naive.points(hexmap, rules, a, b, heights)).all()


@pytest.mark.parametrize("seed", range(16))
def test_maps_of_many_tiles(seed, tmp_path):
    random = np.random.default_rng(seed)
    hexmap = random_map(random, random.integers(30, 60, 2).tolist())
    rules = random_rules(random, PEAK_SETS[seed % 3])
    assert_updates_equal_rebuilds(random, hexmap, rules, tmp_path, [1, 1, 4, 200])


def test_tiles_far_from_an_edit_are_copied_and_not_swept(tmp_path):
    # The file holds a wall's answers under a map without it, so a swept pair gives itself away.
    flat, path = HexMap.from_arrays(np.zeros((40, 40), int), layout="odd-r"), tmp_path / "map.h5"
    wall = {row * 40 + 20: 1 for row in range(40)}
    hexlos.build(flat.replace(obstacle=wall), path).close()
    forged = bytearray(path.read_bytes())
    dataset(forged, "map/obstacle")[:] = 0
    path.write_bytes(seal(forged))
    hexlos.update(path, flat.replace(obstacle={"03.00": 1}))
    with hexlos.open(path) as los:
        assert los.sees("00.02", "39.02")
        assert not los.sees("00.38", "39.38")


@pytest.mark.parametrize("seed", range(3))
def test_peak_to_peak_lines_across_many_tiles(seed, tmp_path):
    random = np.random.default_rng(seed)
    hexmap = with_fine_ground(random, random_map(random, (35, 42)))
    rules = random_rules(random, PEAK_SETS[seed], "peak")
    assert_updates_equal_rebuilds(random, hexmap, rules, tmp_path, [1, 1, 3])


def test_tiles_that_vanish_with_their_raster_cells(tmp_path):
    def flat(present):
        owner = np.where(present, np.arange(320, dtype=np.int32).reshape(8, 40), NOWHERE)
        fine = FineGround(np.zeros((8, 40), np.int16), owner, owner.ravel(), owner.ravel())
        return replace(HexMap.from_arrays(np.zeros((8, 40)), present=present), fine=fine)

    whole, ends = np.ones((2, 8, 40), bool)
    ends[:, 8:32] = False
    edits, rules = [lambda *_: flat(ends)], Rules(sightline="peak")
    assert_updates_equal_rebuilds(None, flat(whole), rules, tmp_path, [1], edits)


@pytest.mark.parametrize("sightline", ["centre", "peak"])
@pytest.mark.parametrize("seed", range(9))
def test_small_and_thin_maps(seed, sightline, tmp_path):
    random, hexmap, rules = random_case(seed, PEAK_SETS[seed % 3], sightline)
    assert_updates_equal_rebuilds(random, hexmap, rules, tmp_path, [1, 3])


def test_the_same_map_leaves_the_file_alone(tmp_path):
    hexmap, path = HexMap.from_arrays([[0, 0, 0]], layout="odd-r"), tmp_path / "map.h5"
    hexlos.build(hexmap, path).close()
    inode = path.stat().st_ino
    assert hexlos.update(path, hexmap) == Changes(0, 0, 0)
    assert path.stat().st_ino == inode
    assert hexlos.update(path, hexmap.replace(level={1: 1})) == Changes(hexes=1, opened=0, closed=1)


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        ({"level": [[0, 0]]}, "shape was 3 columns by 1 rows and is now 2 columns"),
        ({"level": [[0, 0, 0]], "layout": "even-q"}, "layout was odd-q"),
        ({"level": [[0, 0, 0]], "hex_size": "1m"}, "hex size was 330ft"),
    ],
)
def test_another_map_is_refused_with_the_reason(tmp_path, other, reason):
    hexlos.build(HexMap.from_arrays([[0, 0, 0]]), tmp_path / "map.h5").close()
    with pytest.raises(MapError, match=reason):
        hexlos.update(tmp_path / "map.h5", HexMap.from_arrays(**other))


@pytest.mark.parametrize(
    "rules",
    [
        Rules("exact"),
        Rules(max_range=9),
        Rules(heights=[2]),
        Rules(heights=[1, 2], overtop=False, max_range=20),
    ],
    ids=str,
)
def test_a_change_of_the_maps_own_rules(rules, tmp_path):
    random, path = np.random.default_rng(0), tmp_path / "map.h5"
    first = replace(random_map(random, (26, 35)), rules=Rules(heights=[1], max_range=20))
    second = replace(edited(random, first, 5), rules=rules)

    def lines():
        with hexlos.open(path) as los:
            stored = product(los.rules.heights, repeat=2)
            return {
                (h, *pair)
                for h, m in zip(stored, every_line(los), strict=True)
                for pair in zip(*np.nonzero(m), strict=True)
            }

    hexlos.build(first, path).close()
    before, changes, after = lines(), hexlos.update(path, second), lines()
    assert path.read_bytes() == built(second)
    assert (changes.opened, changes.closed) == (len(after - before), len(before - after))
