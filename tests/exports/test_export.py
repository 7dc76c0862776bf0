import csv
import dataclasses
import json
import shutil
import tracemalloc

import h5py
import numpy as np
import pytest

import hexlos
from hexlos import HexMap
from hexlos.exports import arrays, exporting
from hexlos.grid import Labels


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_dense_matrix(hills, tmp_path, monkeypatch):
    monkeypatch.setattr(arrays, "_BYTES_AT_ONCE", 5 * 54)  # several pieces, the last one short
    assert hexlos.export(hills, tmp_path / "m.npy").holds == "matrix"
    hexlos.export(hills, tmp_path / "m.h5")
    matrix = np.load(tmp_path / "m.npy")
    assert matrix.dtype == bool
    assert np.array_equal(matrix, hills.matrix())
    with h5py.File(tmp_path / "m.h5") as file:
        assert np.array_equal(file["visible"], matrix)
        for name in ("present", "level", "obstacle", "crest"):
            assert np.array_equal(np.ravel(file[name]), getattr(hills.map, name))
        assert file["label"].asstr()[:].ravel()[hills.map.id("04.02")] == "04.02"
        assert file.attrs["layout"] == hills.map.layout


def assert_lists_every_pair(los, path):
    hexlos.export(los, path)
    rows = read_csv(path)
    ids = [[int(row["from_id"]), int(row["to_id"])] for row in rows]
    assert ids == np.argwhere(np.triu(los.matrix(), 1)).tolist()
    assert los.map.ids([[row["from"], row["to"]] for row in rows[::7]]).tolist() == ids[::7]
    assert [int(row["range"]) for row in rows] == los.map.distance(*np.transpose(ids)).tolist()


def test_visible_pairs(hills, tmp_path):
    assert_lists_every_pair(hills, tmp_path / "pairs.csv")


@pytest.mark.parametrize("layout", ["odd-q", "even-r"])
def test_visible_pairs_within_a_short_range(layout, tmp_path):
    rng = np.random.default_rng(3)
    level, present = rng.integers(0, 4, (26, 27)), rng.random((26, 27)) > 0.1
    hexmap = HexMap.from_arrays(level, present=present, layout=layout)
    assert_lists_every_pair(
        hexlos.build(hexmap, rules=hexlos.Rules(max_range=3)), tmp_path / "p.csv"
    )


def test_a_viewshed_and_exposure_as_arrays_and_lists(ridge, tmp_path):
    observers = ["20.12", "43.26"]
    counts = ridge.count_seen_by(observers)
    for name, wanted, values, listed in (
        ("seen_by", {"observers": observers * 2}, counts, counts > 0),
        ("exposure", {"exposure": True}, ridge.exposure(), ridge.map.present),
    ):
        for ending in ("npy", "h5", "csv"):
            hexlos.export(ridge, tmp_path / f"{name}.{ending}", **wanted)
        assert np.array_equal(np.load(tmp_path / f"{name}.npy"), values.reshape(ridge.map.shape))
        with h5py.File(tmp_path / f"{name}.h5") as file:
            assert np.array_equal(file[name], values.reshape(ridge.map.shape))
        assert {row["hex"]: int(row[name]) for row in read_csv(tmp_path / f"{name}.csv")} == {
            ridge.map.label(i): values[i] for i in np.flatnonzero(listed)
        }


def test_labels_and_terrain_stay_text(awkward, tmp_path):
    hexlos.export(awkward, tmp_path / "pairs.csv")
    hexlos.export(awkward, tmp_path / "hexes.csv", exposure=True)
    hexlos.export(awkward, tmp_path / "hexes.geojson")
    labels = ["'=1+1", "<script>", 'a,"b', "Żar"]
    pairs, hexes = read_csv(tmp_path / "pairs.csv"), read_csv(tmp_path / "hexes.csv")
    assert [pairs[0]["from"], *(row["to"] for row in pairs[:3])] == labels
    assert [row["hex"] for row in hexes] == labels
    assert [row["terrain"] for row in hexes] == ["'@sum(a1)", "<script>", "łąka", ""]
    assert (tmp_path / "pairs.csv").read_bytes().startswith(b"\xef\xbb\xbffrom,")
    features = json.loads((tmp_path / "hexes.geojson").read_bytes())["features"]
    assert [f["properties"]["hex"] for f in features] == ["=1+1", *labels[1:]]


@pytest.mark.parametrize("name", ["m.npy", "pairs.csv", "hexes.geojson"])
def test_a_large_export_is_refused_with_its_size(cli, ridge_file, tmp_path, monkeypatch, name):
    monkeypatch.setattr(exporting, "MAX_EXPORT_BYTES", 100_000)
    command = ("export", ridge_file, "-o", tmp_path / name)
    refusal = cli(*command)
    assert refusal.exit_code == 1
    assert "--allow-large to go on, or export one viewshed with --from" in refusal.stderr
    assert not list(tmp_path.iterdir())

    facts = json.loads(cli(*command, "--allow-large", "--json").stdout)
    assert facts["file_bytes"] == (tmp_path / name).stat().st_size
    number, unit = refusal.stderr.split("about ")[1].split(";")[0].split()
    assert float(number) * {"kB": 1e3, "MB": 1e6}[unit] == pytest.approx(
        facts["file_bytes"], rel=0.1
    )


def test_the_limit_is_a_gigabyte(tmp_path):
    los = hexlos.build(
        HexMap.from_arrays(np.zeros((200, 200), int)), rules=hexlos.Rules(max_range=1)
    )
    with pytest.raises(hexlos.FileError, match=r"about 1\.6 GB; use `allow_large`"):
        hexlos.export(los, tmp_path / "m.npy")


def test_an_export_larger_than_the_disk_is_refused(ridge, tmp_path, monkeypatch):
    usage = shutil.disk_usage(tmp_path)._replace(free=2000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(hexlos.FileError, match=r"5\.0 MB, and its disk has 2\.0 kB free"):
        hexlos.export(ridge, tmp_path / "m.npy", allow_large=True)
    assert not list(tmp_path.iterdir())


def test_the_matrix_is_never_whole_in_memory(tmp_path):
    los = hexlos.build(HexMap.from_arrays(np.zeros((70, 70), int)))
    los.matrix()  # fills the cache of rows, which has a bound of its own
    tracemalloc.start()
    try:
        done = hexlos.export(los, tmp_path / "m.npy")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < done.file_bytes / 4


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(OSError(28, "No space left"), hexlos.FileError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failed_export_leaves_the_old_file(ridge, tmp_path, monkeypatch, failure, raised):
    def some_rows(los, heights):
        yield 0, los.viewshed(0)
        raise failure

    monkeypatch.setattr(arrays, "_matrix_rows", some_rows)
    path = tmp_path / "m.npy"
    path.write_text("old")
    with pytest.raises(raised):
        hexlos.export(ridge, path, force=True)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_nothing_is_replaced_unasked_and_the_input_never(cli, ridge, ridge_file, tmp_path):
    typed = tmp_path / "map.csv"
    typed.write_text("hours of typing")
    assert "--force" in cli("export", ridge_file, "-o", typed, "--exposure").stderr
    assert typed.read_text() == "hours of typing"
    assert "exposure" in cli("export", ridge_file, "-o", typed, "--exposure", "--force").stdout
    assert len(read_csv(typed)) == ridge.map.hex_count

    by_another_name = ridge_file.parent / ".." / ridge_file.parent.name / ridge_file.name
    assert "being read" in cli("export", ridge_file, "-o", by_another_name, "--force").stderr
    with pytest.raises(hexlos.FileError, match="being read"):
        hexlos.export(ridge.overlay(max_range=2), ridge_file, force=True)


@pytest.mark.parametrize(
    ("name", "words"),
    [("out.xlsx", ".geojson"), ("out.png", "use render"), ("nowhere/out.npy", "no folder")],
)
def test_a_bad_name_is_explained(cli, ridge_file, tmp_path, name, words):
    result = cli("export", ridge_file, "-o", tmp_path / name)
    assert result.exit_code == 1
    assert words in result.stderr


@pytest.mark.parametrize("nobody", [(), [], set(), np.empty(0, int)], ids=repr)
def test_a_side_with_no_units_is_shown_nothing(ridge, tmp_path, nobody):
    seen = np.load(hexlos.export(ridge, tmp_path / "seen.npy", observers=nobody).path)
    assert (seen.shape, seen.any()) == (ridge.map.shape, False)
    assert read_csv(hexlos.export(ridge, tmp_path / "seen.csv", observers=nobody).path) == []


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("wanted", [{}, {"exposure": True}])
def test_no_formula_appears_whatever_separator_a_spreadsheet_takes(tmp_path, separator, wanted):
    flat = HexMap.from_arrays([[0, 0, 0]])
    labels = Labels(flat.grid, ["x;=1+1;", "y\t@a", "z,+1"])
    los = hexlos.build(dataclasses.replace(flat, labels=labels))
    with hexlos.export(los, tmp_path / "a.csv", **wanted).path.open(newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter=separator) for cell in row]
    assert not [cell for cell in cells if cell.startswith(tuple("=+@"))]
    assert '"x;\'=1+1;"' in (tmp_path / "a.csv").read_text()


def test_hdf5_names_its_axes_and_numbers_the_hexes(hills, tmp_path):
    with h5py.File(hexlos.export(hills, tmp_path / "m.h5").path) as file:
        assert [axis.label for axis in file["visible"].dims] == ["from_id", "to_id"]
        rows, cols = (axis[0][:] for axis in file["label"].dims)
        assert file["label"].asstr()[2, 3] == f"{cols[3]:02d}.{rows[2]:02d}"
        assert (file.attrs["first_col"], file.attrs["first_row"]) == (1, 1)
        assert file.attrs["rows_from"] == hills.map.grid.rows_from
