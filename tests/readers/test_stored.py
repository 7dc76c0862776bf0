"""The native readers give Python's answers."""

import functools
import itertools
import os

import numpy as np
import pytest

import hexlos
from tests.readers import forging
from tests.readers.asking import NO_SUCH_HEX, check, digits, in_every_build, spelled
from tests.readers.forging import LENGTH, SHARED, SIZE, TILES, WORDS, Forgery

MAPS = {
    "holes": {
        "cols": range(1, 28),
        "rows": range(1, 20),
        "empty": set(itertools.product(range(17, 25), range(9, 17))),  # a whole tile
    },
    "odd numbering": {"cols": range(-11, 7), "rows": range(95, 106), "layout": "even-r"},
    "rows from the bottom": {"cols": range(3, 14), "rows": range(-2, 17), "rows_from": "bottom"},
    "max range": {"cols": range(26), "rows": range(18), "max_range": 5},
    "long": {"cols": range(270), "rows": range(2), "towers": 2000},  # more than one group
    "tiny": {"cols": range(1, 6), "rows": range(1, 4)},
    "one hex": {"cols": range(7, 8), "rows": range(9, 10)},
}


@pytest.fixture(scope="module")
def files(hills):
    return functools.cache(lambda name: hills(**MAPS[name]))


def expected_sight(los, from_height=0, to_height=0):
    """Requests for every pair and viewshed, and for some sides' fog, with Python's answers."""
    present, heights = los.map.present, (from_height, to_height)
    hexes, at = np.flatnonzero(present), f"{from_height} {to_height}"
    matrix = np.zeros((present.size, present.size), bool)
    matrix[np.ix_(hexes, hexes)] = los.sees_many(hexes[:, None], hexes, heights=heights)
    pairs = np.where(np.outer(present, present), np.where(matrix, b"1", b"0"), b"-")
    expected = {f"pairs {at}": pairs.tobytes().decode()}
    for a in range(present.size):
        request = f"viewshed_at {a} {at}" if any(heights) else f"viewshed {a}"
        expected[request] = digits(matrix[a]) if present[a] else NO_SUCH_HEX

    rng = np.random.default_rng(from_height)
    for count in (0, 1, 2, 7):
        units, theirs = rng.choice(hexes, count), rng.choice(los.rules.heights, count)
        expected[spelled("seen_by", *units)] = digits(los.seen_by(units))
        seen = los.seen_by(units, heights=(theirs, to_height))
        expected[spelled("seen_by_at", *units, *theirs, to_height)] = digits(seen)
    for a, b in rng.choice(hexes, (50, 2)):
        expected[f"sees {a} {b}"] = str(int(los.sees(a, b)))
        expected[f"sees_at {a} {b} {at}"] = str(int(matrix[a, b]))
    return expected


def test_the_maps_have_what_makes_reading_hard(files):
    holes, ranged, long = (Forgery(files(name)) for name in ("holes", "max range", "long"))
    entries = {entry for tier in range(12) for entry in holes.entries(tier)}
    assert {None, 0} < entries
    assert ranged.get(ranged.tile(-1) + forging.LEFT, "I") > 0
    assert any(long.entries(0)[32:])
    assert 0 in np.frombuffer(holes.dataset(TILES), "<u4")[forging.HEIGHT // 4 :: 8]


@functools.cache
def expected_of_map(name, path):
    """`expected_sight`, and every label, column and row."""
    with hexlos.open(path) as los:
        hexmap, expected = los.map, expected_sight(los)
    for a in range(hexmap.present.size):
        expected[f"label {a}"] = hexmap.label(a) if hexmap.present[a] else NO_SUCH_HEX
    cols, rows = MAPS[name]["cols"], MAPS[name]["rows"]
    for col in range(cols.start - 1, cols.stop + 1):
        for row in range(rows.start - 1, rows.stop + 1):
            try:
                answer = str(hexmap.id(col=col, row=row))
            except hexlos.UnknownHex:
                answer = NO_SUCH_HEX
            for request in (f"at {col} {row}", f"id {col:02d}.{row:02d}", f"id {col}:{row:015d}"):
                expected[request] = answer
    return expected


@in_every_build
@pytest.mark.parametrize("name", MAPS)
def test_every_pair_viewshed_and_label(ask, files, name):
    shape = check(ask, files(name), expected_of_map(name, files(name)))
    assert shape == f"{len(MAPS[name]['rows'])} {len(MAPS[name]['cols'])}"


def test_small_datasets_may_start_at_any_byte(ask, files, tmp_path):
    file = Forgery(files("tiny"))
    for entry in (TILES, WORDS):
        file.at_the_end(entry, file.dataset(entry), skew=3)
    check(ask, file.sealed().save(tmp_path / "map.h5"), expected_of_map("tiny", files("tiny")))


@pytest.fixture(scope="module")
def layered(tmp_path_factory):
    """Files of several heights, with woods that hinder and walls, and Python's answers."""

    @functools.cache
    def build(shape, heights):
        rng = np.random.default_rng(5)
        woods = rng.random(shape) < 0.3
        hexmap = hexlos.HexMap.from_arrays(
            rng.integers(0, 3, shape), obstacle=2 * woods, hindrance=1 * woods
        )
        walls = {(int(a), int(a) + shape[1]): 3 for a in rng.choice(woods.size - shape[1], 30)}
        rules = hexlos.Rules("exact", heights=heights, hindrance_limit=2)
        path = tmp_path_factory.mktemp("layered") / "map.h5"
        with hexlos.build(hexmap.replace(walls=walls), path, rules=rules) as los:
            assert (los.matrix() != hexlos.build(hexmap, rules=rules).matrix()).any()
            expected = {"heights": spelled(*heights)}
            for pair in itertools.product(heights, repeat=2):
                expected |= expected_sight(los, *pair)
        sights = [answer for request, answer in expected.items() if request.startswith("pairs")]
        assert len(set(sights)) > len(heights)
        return path, expected

    return build


@pytest.mark.parametrize(
    ("shape", "heights", "opener"),
    [((11, 18), (0, 1, 300), "load"), ((2, 41), tuple(range(8)), "open")],
    ids=["three", "eight"],
)
def test_every_pair_of_stored_heights(ask, layered, shape, heights, opener):
    check(ask, *layered(shape, heights), opener)


@pytest.fixture(scope="module")
def distances(hills):
    """Requests and Python's answers, in each layout, direction and parity of the first numbers."""
    requests, expected = [], []
    for layout, rows_from, first in itertools.product(
        ("odd-q", "even-q", "odd-r", "even-r"), ("top", "bottom"), (-3, 2)
    ):
        numbers = range(first, first + 5)
        path = hills(numbers, numbers, layout=layout, rows_from=rows_from, holes=0)
        requests += [f"open {path}"] + [f"distance {a} {b}" for a in range(25) for b in range(25)]
        with hexlos.open(path) as los:
            steps = los.map.distance(np.arange(25)[:, None], np.arange(25))
        expected += ["5 5", *map(str, steps.flat)]
    return requests, expected


def test_distances(ask, distances):
    requests, expected = distances
    assert ask(requests) == expected


@pytest.fixture(scope="module")
def widest(tmp_path_factory):
    """As many columns as a map may have, and too many tiles for the C reader's table."""
    hexmap = hexlos.HexMap.from_arrays(np.random.default_rng(3).integers(0, 4, (33, 4096)))
    path = tmp_path_factory.mktemp("widest") / "map.h5"
    hexlos.build(hexmap, path, rules=hexlos.Rules(max_range=4)).close()
    return path


def test_the_widest_map(ask, widest):
    rng = np.random.default_rng(4)
    with hexlos.open(widest) as los:
        last = los.map.present.size - 1
        a = rng.integers(0, last, 2000)
        b = np.clip(a + rng.integers(-4, 5, a.size) + 4096 * rng.integers(-4, 5, a.size), 0, last)
        pairs = zip(a, b, digits(los.sees_many(a, b)), strict=True)
        expected = {f"sees {first} {second}": answer for first, second, answer in pairs}
        check(ask, widest, expected | {f"viewshed {last}": digits(los.viewshed(last))})


def test_bad_ids_and_labels_are_refused(ask, files):
    with hexlos.open(files("holes")) as los:
        present = los.map.present
    ids = [-1, present.size, 2**31 - 1, -(2**31), np.flatnonzero(~present)[0]]
    templates = "sees {} 0", "sees 0 {}", "viewshed {}", "label {}"
    templates += "distance {} 0", "distance 0 {}", "seen_by 0 {}"
    labels = ["", ".", "1", "1.", ".1", "-.1", "1.1.", "1.1x", "x1.1", "+1.1", "--1.1", "1e0.1"]
    labels += [f"{2**32 + 1}.1", f"1.{2**64 + 1}", "9" * 400 + ".1", "١.١"]
    requests = [template.format(a) for template in templates for a in ids]
    requests += [f"id {label}" for label in labels] + [f"at {-(2**31)} {2**31 - 1}"]
    check(ask, files("holes"), dict.fromkeys(requests, NO_SUCH_HEX) | {"id 1.01": "0"})


def spread_out(source, target):
    """Writes the same matrix with gaps, so that 32 bits hold no offset and no tier's `start`."""
    file = Forgery(source)
    words, words_at, skipped = file.dataset(WORDS), 2**32 + 4096, 2**32 - 100
    for tier in range(file.get(TILES + SIZE) // 32):
        file.u64(file.tile(tier), file.start(tier) + skipped)
    size = 8 * skipped + len(words)
    file.u64(WORDS, words_at).u64(WORDS + SIZE, size).u64(LENGTH, words_at + size)
    with file.sealed().save(target).open("r+b") as out:
        out.seek(words_at - 16)
        out.write(file.bytes[16:32] + words[: 8 * SHARED])
        out.seek(8 * skipped, os.SEEK_CUR)
        out.write(words[8 * SHARED :])


@pytest.mark.parametrize("ask", ["cpp", "csharp", "java", "node"], indirect=True)
def test_a_file_far_past_four_gibibytes(ask, files, tmp_path):
    path = tmp_path / "sparse.h5"
    path.touch()
    os.truncate(path, 1 << 24)
    if getattr(path.stat(), "st_blocks", 1 << 15) >= 1 << 15:
        pytest.skip("this file system does not make sparse files")
    try:
        spread_out(files("holes"), path)
        check(ask, path, expected_of_map("holes", files("holes")))
    finally:
        path.unlink()
