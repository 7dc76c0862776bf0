import pickle

import numpy as np
import pytest

from hexlos import HexMap, MapError, QueryError, UnknownHex
from hexlos.lengths import format_length, parse_length
from hexlos.terrain.fields import FIELDS


@pytest.fixture
def hexmap():
    present = np.ones((3, 4), bool)
    present[1, 1] = False
    return HexMap.from_arrays(np.arange(12).reshape(3, 4), present=present, layout="odd-r")


def test_names_of_a_hex(hexmap):
    assert hexmap.id("02.01") == hexmap.id(" 2.1 ") == hexmap.id(col=2, row=1) == hexmap.id(6) == 6
    assert hexmap.id(q=1, r=2) == 10
    assert hexmap.label(6) == "02.01"
    assert hexmap.ids(["02.01", 3, np.int16(4)]).tolist() == [6, 3, 4]
    assert hexmap.ids(np.array([["2.1"], ["0.0"]])).tolist() == [[6], [0]]


@pytest.mark.parametrize(
    "bad", [-1, 12, 5, 2**70, "01.01", "04.00", "6", "", 1.0, None, True, b"1.0"]
)
def test_what_names_no_hex_is_refused_alone_and_in_a_batch(hexmap, bad):
    with pytest.raises(UnknownHex):
        hexmap.id(bad)
    with pytest.raises(UnknownHex):
        hexmap.ids([0, bad])


def test_places_off_the_map_or_half_given(hexmap):
    with pytest.raises(UnknownHex, match="col=9, row=0"):
        hexmap.id(col=9, row=0)
    with pytest.raises(QueryError, match="col and row"):
        hexmap.id(col=1)
    with pytest.raises(MapError, match="raster"):
        hexmap.xy([0])


def test_geometry_leaves_holes_out(hexmap):
    assert sorted(hexmap.neighbours("02.01")) == [2, 3, 7, 10, 11]
    assert hexmap.line("00.00", "03.01").tolist() == [1, 2, 6]
    assert hexmap.line("03.01", "00.00").tolist() == [6, 2, 1]
    assert hexmap.distance("00.00", "03.01") == 4
    assert hexmap.distance([[0], [1]], [0, 11]).tolist() == [[0, 4], [1, 3]]


def test_a_map_cannot_be_changed_even_through_its_source():
    level = np.zeros((2, 2), np.int16)
    hexmap = HexMap.from_arrays(level)
    level[0, 0] = 9
    assert hexmap.level[0] == 0
    for copy in (hexmap, pickle.loads(pickle.dumps(hexmap))):
        with pytest.raises(ValueError, match="read-only"):
            copy.level[0] = 1
    with pytest.raises(AttributeError):
        hexmap.hex_size = 1


def test_replace(hexmap):
    edited = hexmap.replace(
        level={"01.01": 7, 0: -2}, present={"01.01": True, 3: False}, crest=np.eye(3, 4)
    )
    assert edited.level.tolist() == [-2, 1, 2, 0, 4, 7, 6, 7, 8, 9, 10, 11]
    assert np.flatnonzero(edited.crest).tolist() == [0, 5, 10]
    assert (edited.grid, edited.hex_size) == (hexmap.grid, hexmap.hex_size)
    assert hexmap.level[0] == 0
    with pytest.raises(UnknownHex, match="hole"):
        hexmap.replace(level={"01.01": 1})
    with pytest.raises(MapError, match=r"1\.5"):
        hexmap.replace(level={0: 1.5})


def test_masked_levels_are_holes_whatever_they_hold():
    hexmap = HexMap.from_arrays(np.ma.masked_invalid([[1, np.nan]]))
    assert hexmap.present.tolist() == [True, False]


def test_a_mask_counts_beside_present_and_in_an_edit():
    level = np.ma.masked_equal([[1, -9999, 3]], -9999)
    assert HexMap.from_arrays(level, present=[[1, 1, 0]]).present.tolist() == [True, False, False]
    flat = HexMap.from_arrays([[0, 0, 0]], obstacle=np.ma.masked_equal([[2, 255, 0]], 255))
    assert flat.obstacle.tolist() == [2, 0, 0]
    assert flat.replace(level=level).present.tolist() == [True, False, True]


@pytest.mark.parametrize("field", FIELDS, ids=lambda field: field.name)
def test_every_field_can_be_given_and_replaced(field):
    given = HexMap.from_arrays(**{"level": [[0, 0]], field.name: [[1, 0]]})
    replaced = HexMap.from_arrays([[0, 0]]).replace(**{field.name: {0: 1, 1: 0}})
    assert getattr(given, field.name).tolist() == getattr(replaced, field.name).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"level": [1, 2]}, "2-D"),
        ({"level": [[1], [2, 3]]}, "rectangular"),
        ({"level": [["a"]]}, "numbers"),
        ({"level": [[np.nan]]}, "whole"),
        ({"level": [[np.inf]]}, "limit"),
        ({"level": [[16001]]}, "16,000"),
        ({"level": [[15999]], "obstacle": [[3]]}, "obstacle top"),
        ({"level": [[0]], "obstacle": [[-1]]}, "obstacle"),
        ({"level": [[0]], "crest": [[2]]}, "crest"),
        ({"level": [[0, 0]], "obstacle": [[0], [0]]}, "shape"),
        ({"level": [[0]], "present": [[0]]}, "no hexes"),
        ({"level": np.zeros((1, 4097))}, "4,096"),
        ({"level": [[0]], "layout": "odd"}, "odd-q"),
        ({"level": [[0]], "hex_size": "330"}, "unit"),
        ({"level": [[0]], "level_height": "0m"}, "level height"),
    ],
)
def test_bad_arrays_are_refused_with_the_cause(arguments, message):
    with pytest.raises(MapError, match=message):
        HexMap.from_arrays(**arguments)


def test_lengths():
    assert parse_length("330ft", "") == parse_length("110 YD", "") == 100.584
    for text in ("330ft", "100m", "0.25m", "20ft", "10000000m"):
        assert format_length(parse_length(text, "")) == text
