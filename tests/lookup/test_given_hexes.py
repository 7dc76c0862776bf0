"""Hexes in any form are taken as they were meant, or refused."""

import numpy as np
import pandas as pd
import pytest

import hexlos
from hexlos import FileError, HexMap, QueryError, UnknownHex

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
        dict.fromkeys(HEXES).keys(),
        ("02.01", "02.02", "03.04"),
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
        (MASK.astype(np.uint8), "a bool mask"),
        (MASK.reshape(5, 6) * np.uint8(255), "mask|id 255"),
        (MASK.astype(int), "a bool mask"),
        (bytearray(MASK), "a bool mask"),
        (MASK[:20], "shape"),
        (MASK.reshape(6, 5), "shape"),
        ([(2, 1), (2, 2)], "col, row"),
        ([[2, 1], [2, 2]], "col, row"),
        ({(2, 1)}, "col, row"),
        (np.nonzero(MASK.reshape(5, 6)), "nonzero"),
        (pd.DataFrame({"col": [2], "row": [1]}), "2 columns"),
        (np.ma.masked_equal(HEXES, 14), "masked"),
        ((2, 1), "col, row"),
        ((8,), "col, row"),
        ((8, 14, 27), "col, row"),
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


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        *((np.argwhere(np.arange(30).reshape(5, 6) < count), "flat set") for count in range(4)),
        (np.array(HEXES)[:, None], "flat set"),
        ([[8, 14, 27]], "flat set"),
        (np.arange(30) % 4, "a value for each id"),
        (np.arange(30) % 4 - 1, "a value for each id"),
        (np.zeros(30, np.int16), "a value for each id"),
        ([0, 3] * 15, "a value for each id"),
    ],
    ids=lambda given: str(np.shape(given)),
)
def test_numbers_that_are_no_set_of_hexes(los, given, cause):
    for ask in (
        los.seen_by,
        los.count_seen_by,
        los.viewsheds,
        los.matrix,
        lambda hexes: los.overlay(opaque=hexes),
        lambda hexes: los.live().set(hexes, opaque=True),
        lambda hexes: hexlos.Watch(los, within=hexes),
    ):
        with pytest.raises(QueryError, match=cause):
            ask(given)


def test_labels_that_were_numbers_are_never_other_hexes(sample_maps):
    hexmap = hexlos.load(sample_maps / "ridge.csv")
    refused = 0
    for hex_id in range(hexmap.grid.size):
        try:
            assert hexmap.id(str(float(hexmap.label(hex_id)))) == hex_id
        except UnknownHex:
            refused += 1
    assert refused == 192
    with pytest.raises(UnknownHex, match=r"12\.03 or 12\.30"):
        hexmap.ids(["12,3"])
    assert hexmap.id("12-3") == hexmap.id("12.03")
    assert hexmap.id("12.4") == hexmap.id("12.04")  # there is no row 40
    assert hexmap.replace(present={"12.30": False}).id("12.3") == hexmap.id("12.03")


def test_a_map_may_spell_its_own_labels_short(tmp_path):
    rows = "".join(f"1.{row},1,{row},0\n" for row in range(1, 12))
    (tmp_path / "map.csv").write_text(f"# layout = odd-q\nhex,col,row,level\n{rows}")
    assert hexlos.load(tmp_path / "map.csv").ids(["1.1", "1.10"]).tolist() == [0, 9]


def test_a_scenario_still_takes_short_labels(sample_maps, tmp_path):
    (tmp_path / "old.toml").write_text(
        f"[map]\nsource = '{sample_maps / 'ridge.csv'}'\n[zones]\nford = '12.3'\n"
        "[edits]\n'12.2' = { level = 9 }\n[walls]\n'12.2/12.3' = 1\n"
    )
    hexmap = hexlos.load(tmp_path / "old.toml")
    a, b = hexmap.ids(["12.02", "12.03"]).tolist()
    assert (hexmap.level[a], hexmap.zones["ford"].tolist(), hexmap.walls[a, b]) == (9, [b], 1)


@pytest.mark.parametrize("count", range(4))
def test_nonzero_of_a_flat_mask_gives_ids_however_many_there_are(los, count):
    found = np.nonzero(np.isin(np.arange(30), HEXES[:count]))
    assert los.map.members(found).tolist() == HEXES[:count]


def test_an_array_of_ids_may_have_any_shape(los):
    ids = np.array([[8, 14], [27, 0]])
    assert los.sees_many(ids, 3).tolist() == [[los.sees(a, 3) for a in row] for row in ids]
    hexes = np.flatnonzero(los.map.present)
    others = np.resize(hexes, 30)
    for a, b in (np.zeros(30, int), others), (others, others[::-1]):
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
