"""The file is what docs/format.md says, to HDF5's own tools and to a reader without them."""

import io
import shutil
import struct
import subprocess

import h5py
import numpy as np
import pytest

import hexlos
from hexlos.store.hdf5 import lay_out
from tests.store.forgery import dataset, directory, seal

MATRIX = [f"sight/0/{name}" for name in ("tiles", "index", "blocks", "exposure")]


def tool(name, *args):
    if not shutil.which(name):
        pytest.skip(f"{name} is not installed")
    return subprocess.run([name, *map(str, args)], check=True, capture_output=True, text=True)


def assert_h5py_agrees(data):
    with h5py.File(io.BytesIO(data)) as file:
        names = []
        file.visit(names.append)
        found = {name: file[name] for name in names if isinstance(file[name], h5py.Dataset)}
        assert set(found) == set(directory(data))
        for name, (offset, length) in directory(data).items():
            assert found[name][...].tobytes() == data[offset : offset + length]
            assert found[name].attrs["description"]
            if length >= 1024:
                assert (offset % 4096, data[offset - 16 : offset]) == (0, data[16:32])
    assert list(directory(data))[:4] == MATRIX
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


@pytest.mark.parametrize("blocks", [3, 2**23, 2**32])
def test_the_blocks_start_in_one_place_however_many_there_are(blocks):
    words, entries = np.dtype("<u8"), np.dtype("<u4")
    start = lay_out({MATRIX[2]: ((2, 64), words)}).offsets[MATRIX[2]]
    layout = lay_out({MATRIX[2]: ((blocks, 64), words), MATRIX[1]: ((2**33,), entries)})
    assert layout.offsets[MATRIX[2]] == start
    assert layout.offsets[MATRIX[1]] >= start + 512 * blocks + 16
    assert sum(len(record) for _, record in layout.records) < 100_000


def test_the_documented_lookup_gives_the_same_answers(ridge, saved):
    tiles, index, blocks = (directory(ridge)[name][0] for name in MATRIX[:3])
    rows, cols = struct.unpack_from("<II", ridge, 40)

    def sees(a, b):
        (ay, ax), (by, bx) = divmod(a, cols), divmod(b, cols)
        record = tiles + 32 * (ay // 8 * ((cols + 7) // 8) + ax // 8)
        start, top, left, height, width = struct.unpack_from("<QIIII", ridge, record)
        dy, dx = by // 8 - top, bx // 8 - left
        if not (0 <= dy < height and 0 <= dx < width):
            return False
        (block,) = struct.unpack_from("<I", ridge, index + 4 * (start + dy * width + dx))
        return bool(ridge[blocks + 512 * block + 8 * (ay % 8 * 8 + ax % 8) + by % 8] >> bx % 8 & 1)

    pairs = np.random.default_rng(0).integers(0, rows * cols, (3000, 2))
    with hexlos.open(saved(ridge)) as los:
        assert los.sees_many(*pairs.T).tolist() == [sees(*pair) for pair in pairs.tolist()]
        assert np.array_equal(dataset(ridge, MATRIX[3], "<u4"), los.matrix().sum(axis=1) - 1)


def test_uniform_tiles_share_two_blocks_whatever_the_holes(tmp_path):
    present = np.random.default_rng(0).random((21, 30)) > 0.2
    flat = hexlos.HexMap.from_arrays(np.zeros((21, 30)), present=present)
    hexlos.build(flat, tmp_path / "flat.h5").close()
    blocks = dataset((tmp_path / "flat.h5").read_bytes(), MATRIX[2])
    assert blocks.tobytes() == bytes(512) + b"\xff" * 512


def test_with_a_range_the_index_grows_in_step_with_the_map(tmp_path):
    flat = hexlos.HexMap.from_arrays(np.zeros((160, 160)))
    hexlos.build(flat, tmp_path / "flat.h5", rules=hexlos.Rules(max_range=8)).close()
    assert len(dataset((tmp_path / "flat.h5").read_bytes(), MATRIX[1], "<u4")) <= 400 * 9


def test_h5dump_shows_everything(complete, saved):
    shown = tool("h5dump", saved(complete)).stdout
    assert shown.count("DATASET") == len(directory(complete))


@pytest.mark.parametrize(
    "flags", [[], ["-f", "GZIP=1"], ["-l", "CONTI"], ["-L"], ["-t", "1024", "-a", "4096"]]
)
def test_a_repacked_file_is_refused_with_the_reason(flags, ridge, saved, tmp_path):
    tool("h5repack", *flags, saved(ridge), tmp_path / "repacked.h5")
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
