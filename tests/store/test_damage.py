"""Files that were cut, flipped or never ours are refused, with the reason."""

import os
import struct

import h5py
import numpy as np
import pytest

import hexlos
from tests.store.forgery import directory, seal_header


def test_a_file_cut_at_any_length_is_refused(complete, saved):
    edges = [at for start, size in directory(complete).values() for at in (start, start + size)]
    lengths = {*range(1, 140), *(edge + by for edge in [4096, *edges] for by in (-17, -1, 0, 1))}
    lengths |= {*range(1, len(complete), 997), len(complete) - 1}
    for length in sorted(length for length in lengths if length < len(complete)):
        with pytest.raises(hexlos.FileError, match="truncated"):
            hexlos.open(saved(complete[:length]))


def test_a_flipped_bit_anywhere_is_found(complete, saved):
    random = np.random.default_rng(0)
    places = {*range(200), 4095, len(complete) - 1, *random.integers(0, len(complete), 200)}
    for start, size in directory(complete).values():
        places |= {start - 1, start, start + size // 2, start + size - 1}
    for place in sorted(places):
        flipped = bytearray(complete)
        flipped[place] ^= 1 << int(random.integers(8))
        used = place < 4096 or any(
            0 <= place - at < size for at, size in directory(complete).values()
        )
        check = hexlos.open if used else hexlos.verify
        with pytest.raises(hexlos.FileError):
            check(saved(flipped))


def test_the_damaged_dataset_of_a_large_file_is_named(complete, ridges, saved, mapped):
    for data in (complete, ridges[1]):
        for name, (start, size) in directory(data).items():
            flipped = bytearray(data)
            flipped[start + size - 1] ^= 1
            with pytest.raises(hexlos.FileError, match=f"checksum of /{name} is wrong"):
                hexlos.verify(saved(flipped))


def test_bytes_added_at_the_end_are_found(complete, saved):
    with pytest.raises(hexlos.FileError, match="damaged"):
        hexlos.verify(saved(complete + b"\0"))


@pytest.mark.parametrize(
    ("offset", "form", "value", "reason"),
    [
        (8, "<I", 3, "newer format version 3"),
        (8, "<I", 1, "places the datasets wrongly"),
        (8, "<I", 0, "damaged"),
        (32, "<Q", 0, "unfinished"),
        (32, "<Q", 2**64 - 1, "truncated"),
        (32, "<Q", 5000, "damaged"),
        (40, "<I", 0, "damaged"),
        (40, "<I", 4097, "damaged"),
        (44, "<I", 99, "damaged"),
        (48, "<I", 4, "damaged"),
        (68, "<I", 0, "impossible heights"),
        (68, "<I", 2, "impossible heights"),
        (68, "<I", 9, "damaged"),
        (68, "<I", 2**32 - 1, "damaged"),
        (72, "<I", 2, "damaged"),
        (72, "<I", 2**32 - 1, "damaged"),
        (80, "<H", 1, "impossible heights"),
        (96, "<I", 1 << 31, "newer hexlos: it uses the features 0x80000000"),
        (128, "<Q", 0, "damaged"),
        (128 + 8, "<Q", 2**64 - 1, "damaged"),
        (128 + 64 * 5 + 24, "<B", 10, "damaged"),
    ],
)
def test_a_header_with_a_true_checksum_is_still_checked(offset, form, value, reason, ridge, saved):
    forged = bytearray(ridge)
    struct.pack_into(form, forged, offset, value)
    with pytest.raises(hexlos.FileError, match=reason):
        hexlos.open(saved(seal_header(forged)))


def test_a_file_copied_during_its_build_is_unfinished(tmp_path, saved):
    copies = []

    def copy_draft(done, total):
        copies.extend(draft.read_bytes() for draft in tmp_path.glob("*/draft"))

    level = np.random.default_rng(0).integers(0, 4, (30, 30))
    hexlos.build(hexlos.HexMap.from_arrays(level), tmp_path / "m.h5", progress=copy_draft).close()
    with pytest.raises(hexlos.FileError, match="unfinished"):
        hexlos.open(saved(copies[-1]))


def test_foreign_files_are_told_apart(tmp_path, saved, sample_maps, cli):
    with h5py.File(tmp_path / "other.h5", "w") as file:
        file["numbers"] = np.arange(5000)
    reasons = {
        tmp_path / "other.h5": "an HDF5 file, but not a hexlos file",
        sample_maps / "ridge.csv": "not a hexlos file",
        saved(b""): "empty",
        tmp_path: "a folder",
        tmp_path / "missing.h5": "cannot read",
    }
    if hasattr(os, "mkfifo"):
        os.mkfifo(tmp_path / "pipe.h5")
        reasons[tmp_path / "pipe.h5"] = "a device"
    for path, reason in reasons.items():
        for command in (["verify", path], ["update", path, sample_maps / "ridge.csv"]):
            result = cli(*command)
            assert result.exit_code == 1
            assert reason in result.stderr
            assert str(path) in result.stderr
            assert result.stderr.count("\n") == 1
