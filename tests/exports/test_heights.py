"""Exports with unit heights, hindrance and walls."""

import csv
import json

import h5py
import numpy as np
import pytest

import hexlos
from hexlos.exports import tables
from tests.walled import STORED, UNSTORED, walled_hills


def pairs_in(path):
    with path.open() as file:
        return [[int(row["from_id"]), int(row["to_id"])] for row in csv.DictReader(file)]


@pytest.mark.parametrize("heights", [STORED, UNSTORED, (3, 3)])
def test_unequal_heights_list_both_directions(walled, tmp_path, heights):
    matrix, equal = walled.matrix(heights=heights), heights[0] == heights[1]
    assert (matrix == matrix.T).all() == equal
    assert np.array_equal(
        np.load(hexlos.export(walled, tmp_path / "m.npy", heights=heights).path), matrix
    )
    expected = np.triu(matrix, 1) if equal else matrix & ~np.eye(len(matrix), dtype=bool)
    done = hexlos.export(walled, tmp_path / "p.csv", heights=heights)
    assert pairs_in(done.path) == np.argwhere(expected).tolist()

    def refuse(size):
        raise hexlos.FileError(str(size))

    with pytest.raises(hexlos.FileError) as estimate:
        tables.pairs_csv(walled, heights, refuse)
    assert int(str(estimate.value)) == pytest.approx(done.file_bytes, rel=0.15)


def test_pairs_within_a_short_range_go_both_ways_too(tmp_path):
    los = hexlos.build(walled_hills(), rules=hexlos.Rules(max_range=2, heights=STORED))
    expected = los.matrix(heights=STORED) & ~np.eye(los.map.grid.size, dtype=bool)
    done = hexlos.export(los, tmp_path / "p.csv", heights=STORED)
    assert pairs_in(done.path) == np.argwhere(expected).tolist()


def test_hdf5_carries_heights_hindrance_and_walls(walled, awkward, tmp_path):
    with h5py.File(
        hexlos.export(walled, tmp_path / "e.h5", exposure=True, heights=STORED).path
    ) as f:
        assert np.array_equal(f["exposure"][:].ravel(), walled.exposure(heights=STORED))
        assert np.array_equal(f["hindrance"][:].ravel(), walled.map.hindrance)
        assert {(a, b): levels for a, b, levels in f["walls"][:].tolist()} == walled.map.walls
        assert (f.attrs["from_height"], f.attrs["to_height"]) == STORED
    with h5py.File(hexlos.export(awkward, tmp_path / "plain.h5").path) as plain:
        assert not {"hindrance", "walls", "from_height"} & {*plain, *plain.attrs}


@pytest.mark.parametrize(
    ("name", "heights", "words"),
    [("a.tif", STORED, "do not change levels"), ("a.npy", (-1, 0), "unit height is -1")],
)
def test_heights_that_do_not_fit(walled, tmp_path, name, heights, words):
    with pytest.raises(hexlos.QueryError, match=words):
        hexlos.export(walled, tmp_path / name, heights=heights)
    assert not list(tmp_path.iterdir())


def test_geojson_carries_hindrance_and_walls(tmp_path):
    lane = hexlos.HexMap.from_arrays([[0, 0, 0]], obstacle=[[0, 0, 1]], layout="odd-r")
    los = hexlos.build(lane.replace(hindrance={2: 4}, walls={(0, 1): 2}))
    features = json.loads(hexlos.export(los, tmp_path / "a.geojson").path.read_text())["features"]
    found = [(f["properties"]["hindrance"], f["properties"]["walls"]) for f in features]
    assert found == [(0, "E=2"), (0, ""), (4, "")]
