"""Files whose checksums were mended after the damage give an answer or a HexlosError."""

import contextlib
import json
import struct

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hexlos
import hexlos.jit
from hexlos.lookup import verification
from hexlos.matrix import packed
from hexlos.matrix.packed import TILE_RECORD
from tests.store.forgery import (
    dataset,
    directory,
    parts,
    queries,
    read_json,
    refusals,
    seal,
    seal_header,
    with_dataset,
)

READ_THE_INDEX = (
    "sees labels sees_many viewshed seen_by count_seen_by matrix explain overlay".split()  # noqa: SIM905
)
EXTREMES = (0, 1, 2, 7, 255, 2**26, 2**31 - 1, 2**31, 2**32 - 1)
each_version = pytest.mark.parametrize("version", [1, 2])
TIERS = {1: "sight/0/tiles", 2: "sight/tiers"}
BLOCKS = {1: "sight/0/blocks", 2: "sight/words"}


@pytest.fixture(scope="module", autouse=True)
def lines_worked_once():
    """Most forgeries leave the map alone, and `verify` would work the same lines for each."""
    work, known = verification.explain_line, {}

    def explain_line(contents, *line):
        hexmap = contents.hexmap
        key = contents.fingerprint, hexmap.hex_size, hexmap.level_height, line
        if key not in known:
            known[key] = work(contents, *line)
        return known[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(verification, "explain_line", explain_line)
        yield


def edit_a_corner(path):
    with hexlos.open(path) as los:
        edited = los.map.replace(obstacle={0: 9})
    return hexlos.update(path, edited)


def with_all(ridges, version, kind, value):
    forged = bytearray(ridges[version])
    view, places = parts(forged)[kind]
    view[places] = value
    return seal(forged)


def assert_every_reader_stops(path):
    before = path.read_bytes()
    for name in READ_THE_INDEX:
        with hexlos.open(path) as los:
            query = queries(los)[name]
            for _ in range(20):  # a busy reader changes to other tables
                with pytest.raises(hexlos.FileError, match="damaged"):
                    query()
    with hexlos.open(path) as los, contextlib.suppress(hexlos.FileError):
        assert hexlos.jit.sees(los.compiled, 2239, 2238)  # it cannot raise, so it walks the line
    for use in (hexlos.verify, edit_a_corner):
        with pytest.raises(hexlos.FileError, match="names a block"):
            use(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("kind", ["groups", "entries"])
@pytest.mark.parametrize("value", [2**31, 2**32 - 1])
def test_an_index_that_names_no_block(kind, value, ridges, saved, either_size):
    assert_every_reader_stops(saved(with_all(ridges, 2, kind, value)))


@pytest.mark.parametrize("value", [2, 5000, 2**26, 2**32 - 1])
def test_an_index_of_version_1_that_names_no_block_or_one_block_often(value, ridges, saved):
    forged = with_all(ridges, 1, "index", value)
    forged = with_dataset(
        bytes(forged), "sight/0/blocks", dataset(forged, BLOCKS[1])[:1536].tobytes()
    )
    with pytest.raises(hexlos.FileError, match="damaged"):
        hexlos.open(saved(forged))


def test_a_packed_block_that_runs_past_the_end(ridges, saved, either_size):
    forged = bytearray(ridges[2])
    halves, entries = parts(forged)["entries"]
    start = dataset(forged, "sight/tiers", TILE_RECORD)["start"].item(-1)
    halves[entries[-1]], halves[2 * start - 4 : 2 * start] = 2, 2**32 - 1
    assert_every_reader_stops(saved(seal(forged)))


@pytest.mark.parametrize(
    ("version", "kind", "value"), [(1, "index", 5000), (2, "entries", 2**20), (2, "marks", 3)]
)
def test_verify_finds_one_bad_entry_that_its_sample_may_miss(version, kind, value, ridges, saved):
    forged = bytearray(ridges[version])
    view, places = parts(forged)[kind]
    view[places[-1]] = value
    with pytest.raises(hexlos.FileError, match="names a block"):
        hexlos.verify(saved(seal(forged)))


@each_version
@pytest.mark.parametrize("field", ["start", "top", "left", "height", "width"])
def test_a_rectangle_outside_the_index_is_refused_on_opening(field, version, ridges, saved):
    for value in (10**6 if version == 2 else 10**4, 2**31, np.iinfo(TILE_RECORD[field]).max):
        forged = bytearray(ridges[version])
        dataset(forged, TIERS[version], TILE_RECORD)[field][-1] = value
        with pytest.raises(hexlos.FileError, match="damaged"):
            hexlos.open(saved(seal(forged)))


@each_version
def test_a_shared_block_that_is_not_uniform_is_refused_on_opening(version, ridges, saved):
    forged = bytearray(ridges[version])
    dataset(forged, BLOCKS[version], "<u8")[[1, 67]] ^= np.uint64(1)
    with pytest.raises(hexlos.FileError, match="shared blocks"):
        hexlos.open(saved(seal(forged)))


def test_update_refuses_tiles_whose_hexes_are_not_the_maps(tmp_path, saved):
    # Every shared block would turn into one of its own, with no room set aside for it.
    flat = hexlos.HexMap.from_arrays(np.zeros((80, 80)))
    hexlos.build(flat, tmp_path / "flat.h5").close()
    forged = bytearray((tmp_path / "flat.h5").read_bytes())
    dataset(forged, TIERS[2], TILE_RECORD)["present"] = 1
    with pytest.raises(hexlos.FileError, match="different hexes"):
        hexlos.update(saved(seal(forged)), flat.replace(obstacle={0: 9}))


def test_a_matrix_and_rules_with_different_heights(ridges, saved):
    forged = bytearray(ridges[2])
    struct.pack_into("<I", forged, 68, 2)
    struct.pack_into("<H", forged, 82, 1)
    with pytest.raises(hexlos.FileError, match="damaged"):
        hexlos.open(saved(seal_header(forged)))

    tiers = dataset(forged, "sight/tiers", TILE_RECORD).repeat(2)
    tiers["height"] = tiers["width"] = 0
    forged = with_dataset(bytes(forged), "sight/tiers", tiers.tobytes())
    path = saved(with_dataset(bytes(forged), "sight/exposure", bytes(4 * 4 * 2240)))
    meta = read_json(ridges[2])
    meta["rules"]["heights"] = [0, 1]
    for each in (path, saved(with_dataset(ridges[2], "meta", json.dumps(meta).encode()))):
        with pytest.raises(hexlos.FileError, match="different heights"):
            hexlos.open(each)


@each_version
def test_update_does_not_give_damage_a_true_checksum(version, ridges, saved, mapped):
    flipped = bytearray(ridges[version])
    dataset(flipped, BLOCKS[version])[-1] ^= 1
    with pytest.raises(hexlos.FileError, match="checksum"):
        edit_a_corner(saved(flipped))


@each_version
def test_verify_works_pairs_again(version, ridges, saved):
    forged = bytearray(ridges[version])
    if version == 1:
        halves, places = dataset(forged, "sight/0/blocks", "<u4"), slice(256, None)
    else:
        halves, places = parts(forged)["masks"]
    halves[places] = halves[places] << 1 | halves[places] >> 31
    with pytest.raises(hexlos.FileError, match=r"is not the rule's|is not what it sees"):
        hexlos.verify(saved(seal(forged)))


def assert_short(messages):
    assert all(len(message) < 500 and "\n" not in message for message in messages)


@pytest.mark.parametrize("kind", ["tiles", "index", "tiers", "marks", "groups", "entries", "masks"])
@settings(max_examples=8)
@given(
    edits=st.dictionaries(st.integers(1, 1600), st.sampled_from(EXTREMES), min_size=1, max_size=4),
    large=st.booleans(),
)
def test_any_index_is_safe_to_read_and_update(kind, ridges, saved, edits, large):
    forged = bytearray(ridges[1 if kind in ("tiles", "index") else 2])
    view, places = parts(forged)[kind]
    for place, value in edits.items():
        view[places[-place % len(places)]] = value
    with pytest.MonkeyPatch.context() as patch:
        if large:
            patch.setattr(packed, "MOST_TIERS_SPREAD", 0)
        assert_short(refusals(path := saved(seal(forged)), rounds=3))
        try:
            with hexlos.open(path) as los:
                compiled = los.compiled
                for a, b in np.random.default_rng(0).integers(0, 2240, (200, 2)).tolist():
                    assert hexlos.jit.sees(compiled, a, b) == los.sees(a, b)
            edit_a_corner(path)
        except hexlos.HexlosError as error:
            assert_short([str(error)])


@settings(max_examples=150)
@given(st.dictionaries(st.integers(4, 290), st.sampled_from(EXTREMES), min_size=1, max_size=3))
def test_any_user_block(complete, saved, edits):
    forged = bytearray(complete)
    for place, value in edits.items():
        forged[4 * place : 4 * place + 4] = value.to_bytes(4, "little")
    assert_short(refusals(saved(seal_header(forged))))


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=6) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=6,
)


def slots(value):
    """Every place in some JSON: a container, and a key in it."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


@settings(max_examples=150)
@given(st.integers(0, 50), JSON)
def test_any_meta(complete, saved, place, value):
    meta = read_json(complete)
    places = list(slots(meta))
    container, key = places[place % len(places)]
    container[key] = value
    assert_short(refusals(saved(with_dataset(complete, "meta", json.dumps(meta).encode()))))


@pytest.mark.parametrize(
    "change",
    [
        {"placement": 0},
        {"placement": {"affine": [1, 0], "crs": None, "plane_crs": None}},
        {"placement": {"affine": [0] * 6, "crs": None, "plane_crs": None}},
        {"placement": {"affine": [1, 0, 0, 0, 1, 0], "crs": "crs.prj", "plane_crs": None}},
        {"aliases": {"seam": 1.5}},
        {"aliases": {"seam": 120}},
        {"terrain": []},
        {"rules": {"eye": "x\n" * 999}},
        {"rules": {"name": 7}},
    ],
)
def test_impossible_meta_is_damage(change, complete, saved):
    meta = json.dumps(read_json(complete) | change).encode()
    messages = refusals(saved(with_dataset(complete, "meta", meta)))
    assert "is damaged" in messages[0]
    assert_short(messages)


@pytest.mark.parametrize(
    "rule", [{"curvature": True}, {"name": "later"}, {"sightline": "edge"}, {"name": "x\n" * 999}]
)
def test_an_unknown_rule_is_newer_not_damage(rule, complete, saved):
    meta = read_json(complete)
    meta["rules"] |= rule
    [message] = refusals(saved(with_dataset(complete, "meta", json.dumps(meta).encode())))
    assert f"is from a newer hexlos: it uses the rule {next(iter(rule))} = " in message
    assert_short([message])


def test_an_unknown_dataset_is_newer_only_under_map(complete, saved):
    def renamed(name):
        forged, place = bytearray(complete), list(directory(complete)).index("map/labels")
        struct.pack_into("40s", forged, 128 + 64 * place + 24, name)
        return saved(seal_header(forged))

    with pytest.raises(hexlos.FileError, match="newer hexlos: it uses the dataset /map/moats"):
        hexlos.open(renamed(b"map/moats"))
    assert refusals(renamed(b"credits")) == []


@pytest.mark.parametrize("crs", ["GEOGCRS[", "GEOGCRS[\ud800"])
def test_a_coordinate_system_that_cannot_be_read(crs, complete, saved):
    meta = read_json(complete)
    meta["placement"]["crs"] = crs
    messages = refusals(saved(with_dataset(complete, "meta", json.dumps(meta).encode())))
    assert messages == ["the map's coordinate system cannot be read"]


def test_the_forger_alone_does_no_damage(complete, saved):
    meta = json.dumps(read_json(complete)).encode()
    assert refusals(saved(with_dataset(complete, "meta", meta))) == []
