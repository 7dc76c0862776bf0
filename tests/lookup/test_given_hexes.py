"""Hexes in any form are taken as they were meant, or refused."""

import numpy as np
import pandas as pd
import pytest

import hexlos
from hexlos import FileError, HexMap, QueryError

LEVEL = np.ma.masked_equal(np.arange(30).reshape(5, 6) * 7 % 5 + 9 * (np.arange(6) == 5), 13)
HEXES = [8, 14, 27]
MASK = np.isin(np.arange(30), HEXES)


@pytest.fixture(scope="module")
def los():
    return hexlos.build(HexMap.from_arrays(LEVEL))


@pytest.mark.parametrize(
    "given",
    [
        MASK,
        MASK.reshape(5, 6),
        MASK.tolist(),
        MASK | LEVEL.mask.ravel(),
        pd.Series(MASK),
        pd.Series(HEXES, index=[1, 2, 3]),
        pd.DataFrame(HEXES),
        pd.DataFrame({"hex": ["02.01", "02.02", "03.04"]}),
        np.array(HEXES, np.uint8),
        np.array(HEXES).reshape(3, 1),
        [[8], [14], [27]],
        np.nonzero(MASK),
    ],
    ids=lambda given: type(given).__name__,
)
def test_forms_that_are_meant(los, given):
    assert los.map.members(given).tolist() == HEXES
    assert (los.count_seen_by(given) == los.count_seen_by(HEXES)).all()
    assert los.sees_many(0, given).ravel().tolist() == [los.sees(0, b) for b in HEXES]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (MASK.astype(np.uint8), "looks like a mask"),
        (MASK.reshape(5, 6) * np.uint8(255), "looks like a mask"),
        (MASK.astype(int), "looks like a mask"),
        (bytearray(MASK), "looks like a mask"),
        (MASK[:20], "shape"),
        (MASK.reshape(6, 5), "shape"),
        ([(2, 1), (2, 2)], "col, row"),
        ([[2, 1], [2, 2]], "col, row"),
        ({(2, 1)}, "col, row"),
        (np.nonzero(MASK.reshape(5, 6)), "nonzero"),
        (pd.DataFrame({"col": [2], "row": [1]}), "2 columns"),
        (np.ma.masked_equal(HEXES, 14), "masked"),
        ([8, True], "not a hex"),
    ],
    ids=lambda given: type(given).__name__,
)
def test_forms_that_would_be_misread(los, given, cause):
    for ask in (
        los.seen_by,
        los.matrix,
        lambda hexes: los.overlay(opaque=hexes),
        lambda hexes: los.sees_many(0, hexes),
        lambda hexes: los.sees_many(hexes, hexes),
        lambda hexes: los.hindrance(hexes, np.array(HEXES)[:, None, None]),
        lambda hexes: los.map.distance(0, hexes),
    ):
        with pytest.raises(QueryError, match=cause):
            ask(given)


@pytest.mark.parametrize("count", range(4))
def test_nonzero_of_a_flat_mask_gives_ids_however_many_there_are(los, count):
    found = np.nonzero(np.isin(np.arange(30), HEXES[:count]))
    assert los.map.members(found).tolist() == HEXES[:count]


def test_an_array_of_ids_may_have_any_shape(los):
    ids = np.array([[8, 14], [27, 0]])
    assert los.sees_many(ids, 3).tolist() == [[los.sees(a, 3) for a in row] for row in ids]
    hexes = np.flatnonzero(los.map.present)
    others = np.resize(hexes, 30)
    for a, b in (np.zeros(30, int), others), (others, MASK * 1), (np.zeros(30, int), MASK * 1):
        assert los.sees_many(a, b).tolist() == list(map(los.sees, a, b))


def test_masked_values_are_refused(los):
    game, values = los.live(), np.ma.masked_equal([1, 2, 3], 2)
    for ask in (
        lambda given: los.sees_many(HEXES, 0, heights=(given, 0)),
        lambda given: los.matrix(HEXES, heights=given),
        lambda given: los.seen_by(HEXES, max_range=given),
        lambda given: los.seen_by(HEXES, facing=given, arc=60),
        lambda given: game.set(HEXES, obstacle=given),
    ):
        with pytest.raises(QueryError, match="masked out"):
            ask(values)
        assert np.array_equal(ask(np.ma.array(values.data)), ask(values.data))


def test_heights_among_units_mean_one_for_each_however_many_there_are():
    los = hexlos.build(HexMap.from_arrays([[0, 0, 3, 0, 0]], layout="odd-r"))
    three = los.matrix([0, 4, 3], heights=(10, 0, 0))
    assert three[0, 1]
    assert (los.matrix([0, 4], heights=(10, 0)) == three[:2, :2]).all()
    for units, heights in ([0, 4, 3], (10, 0)), ([0], (10, 0)), ([0, 4], ([10, 10], [0, 0])):
        with pytest.raises(QueryError, match="one for each unit"):
            los.matrix(units, heights=heights)


def test_an_open_file_stands_for_its_path(los, tmp_path):
    with hexlos.build(los.map, tmp_path / "map.h5") as opened:
        assert hexlos.verify(opened).pairs > 0
    assert hexlos.update(opened, los.map.replace(obstacle={8: 9})).hexes == 1
    with pytest.raises(FileError, match="in memory"):
        hexlos.verify(los)
    with (tmp_path / "map.h5").open("rb") as stream, pytest.raises(FileError, match="its path"):
        hexlos.update(stream, los.map)
