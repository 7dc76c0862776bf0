"""Files whose checksums were mended after the damage give an answer or a HexlosError."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hexlos
from hexlos.matrix.interface import TILE_RECORD
from tests.store.forgery import (
    dataset,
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


def edit_a_corner(path):
    with hexlos.open(path) as los:
        edited = los.map.replace(obstacle={0: 9})
    return hexlos.update(path, edited)


@pytest.mark.parametrize("block", [5000, 2**25, 2**26, 2**31, 2**32 - 1])
def test_an_index_that_names_no_block_stops_every_reader(block, ridge, saved):
    forged = bytearray(ridge)
    dataset(forged, "sight/0/index", "<u4")[:] = block
    path = saved(seal(forged))
    for name in READ_THE_INDEX:
        with hexlos.open(path) as los:
            for _ in range(20):  # a busy reader changes to other tables
                with pytest.raises(hexlos.FileError, match="damaged"):
                    queries(los)[name]()
    with hexlos.open(path) as los, pytest.raises(hexlos.FileError, match="damaged"):
        hexlos.jit.sees(los.compiled, 0, 1)
    for use in (hexlos.verify, edit_a_corner):
        with pytest.raises(hexlos.FileError, match="names a block"):
            use(path)
    assert path.read_bytes() == forged


def test_verify_finds_one_bad_entry_that_its_sample_may_miss(ridge, saved):
    forged = bytearray(ridge)
    dataset(forged, "sight/0/index", "<u4")[-1] = 5000
    with pytest.raises(hexlos.FileError, match="names a block"):
        hexlos.verify(saved(seal(forged)))


@pytest.mark.parametrize("field", ["start", "top", "left", "height", "width"])
def test_a_rectangle_outside_the_index_is_refused_on_opening(field, ridge, saved):
    for value in (10_000, 2**31, np.iinfo(TILE_RECORD[field]).max):
        forged = bytearray(ridge)
        dataset(forged, "sight/0/tiles", TILE_RECORD)[field][-1] = value
        with pytest.raises(hexlos.FileError, match="damaged"):
            hexlos.open(saved(seal(forged)))


def test_update_refuses_tiles_whose_hexes_are_not_the_maps(tmp_path, saved):
    # Every shared block would turn into one of its own, with no room set aside for it.
    flat = hexlos.HexMap.from_arrays(np.zeros((80, 80)))
    hexlos.build(flat, tmp_path / "flat.h5").close()
    forged = bytearray((tmp_path / "flat.h5").read_bytes())
    dataset(forged, "sight/0/tiles", TILE_RECORD)["present"] = 1
    with pytest.raises(hexlos.FileError, match="different hexes"):
        hexlos.update(saved(seal(forged)), flat.replace(obstacle={0: 9}))


def test_update_does_not_give_damage_a_true_checksum(ridge, saved):
    flipped = bytearray(ridge)
    dataset(flipped, "sight/0/blocks")[-1] ^= 1
    with pytest.raises(hexlos.FileError, match="checksum"):
        edit_a_corner(saved(flipped))


def test_verify_works_pairs_again(ridge, saved):
    forged = bytearray(ridge)
    words = dataset(forged, "sight/0/blocks", "<u8")[128:]
    words[:] = words << np.uint64(1) | words >> np.uint64(63)
    with pytest.raises(hexlos.FileError, match=r"is not the rule's|is not what it sees"):
        hexlos.verify(saved(seal(forged)))


def assert_short(messages):
    assert all(len(message) < 500 and "\n" not in message for message in messages)


@settings(max_examples=40)
@given(
    st.sampled_from(["sight/0/tiles", "sight/0/index"]),
    st.dictionaries(st.integers(0, 1600), st.sampled_from(EXTREMES), min_size=1, max_size=4),
)
def test_any_index_is_safe_to_read_and_update(ridge, saved, name, edits):
    forged = bytearray(ridge)
    words = dataset(forged, name, "<u4")
    for place, value in edits.items():
        words[place % len(words)] = value
    assert_short(refusals(path := saved(seal(forged))))
    try:
        with hexlos.open(path) as los:
            for a, b in np.random.default_rng(0).integers(0, 2240, (200, 2)).tolist():
                assert hexlos.jit.sees(los.compiled, a, b) == los.sees(a, b)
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
        {"rules": {"name": "x\n" * 999}},
    ],
)
def test_impossible_meta_is_damage(change, complete, saved):
    meta = json.dumps(read_json(complete) | change).encode()
    messages = refusals(saved(with_dataset(complete, "meta", meta)))
    assert "is damaged" in messages[0]
    assert_short(messages)


@pytest.mark.parametrize("crs", ["GEOGCRS[", "GEOGCRS[\ud800"])
def test_a_coordinate_system_that_cannot_be_read(crs, complete, saved):
    meta = read_json(complete)
    meta["placement"]["crs"] = crs
    messages = refusals(saved(with_dataset(complete, "meta", json.dumps(meta).encode())))
    assert messages == ["the map's coordinate system cannot be read"]


def test_the_forger_alone_does_no_damage(complete, saved):
    meta = json.dumps(read_json(complete)).encode()
    assert refusals(saved(with_dataset(complete, "meta", meta))) == []
