"""The file is what docs/format.md says, to HDF5's own tools and to a reader without them."""

import io
import struct
import subprocess

import h5py
import numpy as np
import pytest

import hexlos
from hexlos.store.hdf5 import lay_out
from tests.precompute.builds import built
from tests.random_maps import random_map
from tests.store.forgery import dataset, directory, parts, seal
from tests.tools import tool

MATRIX = ["sight/tiers", "sight/words", "sight/exposure"]


def run(name, *args):
    return subprocess.run([tool(name), *map(str, args)], check=True, capture_output=True, text=True)


def assert_h5py_agrees(data):
    with h5py.File(io.BytesIO(data)) as file:
        assert file.attrs["format_version"] == data[8] == 2
        names = []
        file.visit(names.append)
        found = {name: file[name] for name in names if isinstance(file[name], h5py.Dataset)}
        assert set(found) == set(directory(data))
        for name, (offset, length) in directory(data).items():
            assert found[name][...].tobytes() == data[offset : offset + length]
            assert found[name].attrs["description"]
            if length >= 1024:
                assert (offset % 4096, data[offset - 16 : offset]) == (0, data[16:32])
    assert list(directory(data))[:3] == MATRIX
    assert struct.unpack_from("<Q", data, 32) == (len(data),)
    assert seal(bytearray(data)) == data


def test_h5py_reads_what_the_user_block_points_to(ridge, complete):
    assert_h5py_agrees(ridge)
    assert_h5py_agrees(complete)
    assert len(directory(complete)) == 16


@pytest.mark.parametrize(
    "shape", [(1, 1), (1, 9), (16, 16), (15, 17), (16, 32), (32, 32), (33, 31), (2, 700), (47, 45)]
)
def test_datasets_on_either_side_of_the_size_that_is_stamped(shape, tmp_path):
    level = np.random.default_rng(0).integers(0, 4, shape)
    hexlos.build(hexlos.HexMap.from_arrays(level), tmp_path / "map.h5").close()
    assert_h5py_agrees((tmp_path / "map.h5").read_bytes())
    assert hexlos.verify(tmp_path / "map.h5").pairs


def test_h5py_finds_the_layout_the_numbering_and_the_axes(tmp_path):
    (tmp_path / "m.csv").write_text("hex,level\n03.07,0\n04.07,1\n03.08,2\n")
    hexlos.build(
        hexlos.load(tmp_path / "m.csv", layout="even-r", rows_from="bottom"), tmp_path / "m.h5"
    )
    with h5py.File(tmp_path / "m.h5") as file:
        found = [file.attrs[name] for name in ("layout", "first_col", "first_row", "rows_from")]
        assert found == ["even-r", 3, 7, "bottom"]
        assert [axis.label for axis in file["map/level"].dims] == ["row", "col"]


@pytest.mark.parametrize("count", [129, 2**23, 2**32])
def test_the_blocks_start_in_one_place_however_many_there_are(count):
    words, (_, blocks, other) = np.dtype("<u8"), MATRIX
    start = lay_out({blocks: ((128,), words)}, {}).offsets[blocks]
    layout = lay_out({blocks: ((count,), words), other: ((2**33,), np.dtype("<u4"))}, {})
    assert layout.offsets[blocks] == start
    assert layout.offsets[other] >= start + 8 * count + 16
    assert sum(len(record) for _, record in layout.records) < 100_000


def rank(mask, n):
    return (mask % (1 << n)).bit_count()


def documented_lookup(data):
    (cols,) = struct.unpack_from("<I", data, 44)
    tiers, words, _ = (dataset(data, name).tobytes() for name in MATRIX)
    word, half = memoryview(words).cast("Q"), memoryview(words).cast("I")

    def locate(hex_id):
        y, x = divmod(hex_id, cols)
        return y // 8 * ((cols + 7) // 8) + x // 8, y // 8, x // 8, y % 8 * 8 + x % 8

    def sees(a, b):
        if locate(a)[0] > locate(b)[0]:
            a, b = b, a
        (tier, _, _, i), (_, down, across, j) = locate(a), locate(b)
        start, top, left, height, width = struct.unpack_from("<QIIII", tiers, 32 * tier)
        dy, dx = down - top, across - left
        if not (0 <= dy < height and 0 <= dx < width):
            return False
        slot = dy * width + dx
        group = 2 * (start + slot // 32)
        if not half[group] >> slot % 32 & 1:
            return False
        entry = half[2 * start + half[group + 1] + rank(half[group], slot % 32)]
        if entry == 0:
            return True
        rows, columns = word[start - entry], word[start - entry + 1]
        if not (rows >> i & 1 and columns >> j & 1):
            return False
        n = rank(rows, i) * rank(columns, 64) + rank(columns, j)
        return word[start - entry + 2 + n // 64] >> n % 64 & 1 == 1

    return sees


def test_the_documented_lookup_gives_the_same_answers(ridge, saved):
    random = np.random.default_rng(0)
    holed = built(random_map(random, (45, 61)), hexlos.Rules(max_range=17))
    for data in (ridge, holed):
        sees = documented_lookup(data)
        with hexlos.open(saved(data)) as los:
            pairs = random.choice(np.flatnonzero(los.map.present), (3000, 2))
            answers = los.sees_many(*pairs.T)
            assert answers.tolist() == [sees(*pair) for pair in pairs.tolist()]
            assert 0 < answers.mean() < 1
            exposure = dataset(data, MATRIX[-1], "<u4")
            assert np.array_equal(exposure, los.matrix().sum(axis=1) - los.map.present)


def test_uniform_tiles_share_two_blocks_whatever_the_holes():
    present = np.random.default_rng(0).random((21, 30)) > 0.2
    flat = hexlos.HexMap.from_arrays(np.zeros((21, 30)), present=present)
    halves, entries = parts(built(flat))["entries"]
    assert halves[entries].tolist() == [0] * (12 * 13 // 2)


def test_with_a_range_the_index_grows_in_step_with_the_map():
    flat, rules = hexlos.HexMap.from_arrays(np.zeros((160, 160))), hexlos.Rules(max_range=8)
    index = parts(built(flat, rules))
    assert len(index["groups"][1]) == 400
    assert len(index["entries"][1]) <= 400 * 5


def test_h5dump_shows_everything(complete, saved):
    shown = run("h5dump", saved(complete)).stdout
    assert shown.count("DATASET") == len(directory(complete))


@pytest.mark.parametrize(
    "flags", [[], ["-f", "GZIP=1"], ["-l", "CONTI"], ["-L"], ["-t", "1024", "-a", "4096"]]
)
def test_a_repacked_file_is_refused_with_the_reason(flags, ridge, saved, tmp_path):
    run("h5repack", *flags, saved(ridge), tmp_path / "repacked.h5")
    with pytest.raises(hexlos.FileError, match=r"h5repack|a tool copied it"):
        hexlos.open(tmp_path / "repacked.h5")


def test_an_edit_through_h5py_is_found(ridge, saved):
    for edit in (
        lambda file: file.attrs.create("author", "someone"),
        lambda file: file["map/level"].write_direct(np.zeros((35, 64), np.int16)),
    ):
        with h5py.File(path := saved(ridge), "r+") as file:
            edit(file)
        with pytest.raises(hexlos.FileError, match="damaged"):
            hexlos.verify(path)
