"""A file with only the map and the rules."""

import gzip
import json
import struct

import h5py
import numpy as np
import pytest

import hexlos
from hexlos import Changes
from tests.store.forgery import directory
from tests.walled import RULES, STORED, walled_hills


@pytest.fixture
def bare(tmp_path):
    hexlos.build(walled_hills(), tmp_path / "bare.h5", rules=RULES, matrix=False).close()
    return tmp_path / "bare.h5"


def test_the_ridge_is_small_and_asks_for_a_newer_reader(cli, sample_maps, tmp_path):
    cli("build", sample_maps / "ridge.csv", "-o", tmp_path / "ridge.h5", "--no-matrix")
    data = (tmp_path / "ridge.h5").read_bytes()
    assert len(gzip.compress(data, 6)) <= 25_000
    assert struct.unpack_from("<I", data, 96) == (1,)
    with h5py.File(tmp_path / "ridge.h5") as file:
        assert "sight" not in file
        assert all(name in file for name in directory(data))


def test_it_answers_as_the_whole_file_does(bare, walled):
    in_memory = hexlos.build(walled_hills(), rules=RULES, matrix=False)
    for los in (hexlos.open(bare), in_memory):
        assert los.fingerprint == walled.fingerprint
        assert np.array_equal(los.matrix(heights=STORED), walled.matrix(heights=STORED))
        assert np.array_equal(los.exposure(), walled.exposure())


def test_info_says_what_it_is(cli, bare):
    facts = json.loads(cli("info", bare, "--json").stdout)
    assert (facts["matrix"], facts["visible_pairs"]) == (False, None)
    assert "no matrix" in cli("info", bare).stdout


def test_an_update_and_verify(cli, bare, tmp_path):
    edited = walled_hills().replace(level={40: 9})
    assert hexlos.verify(bare, walled_hills()).bytes == bare.stat().st_size
    with pytest.raises(hexlos.StaleFile):
        hexlos.verify(bare, edited)
    assert hexlos.update(bare, edited) == Changes(1, None, None)
    hexlos.build(edited, tmp_path / "fresh.h5", rules=RULES, matrix=False).close()
    assert bare.read_bytes() == (tmp_path / "fresh.h5").read_bytes()
    assert "is sound" in cli("verify", bare).stdout


def test_a_diff_counts_what_it_would_between_whole_files(bare, walled):
    edited = walled_hills().replace(level={40: 9})
    expected = hexlos.diff(walled, hexlos.build(edited, rules=RULES))
    for matrix in (False, True):
        found = hexlos.diff(hexlos.open(bare), hexlos.build(edited, rules=RULES, matrix=matrix))
        assert (found.opened, found.closed) == (expected.opened, expected.closed) != (0, 0)


@pytest.mark.parametrize("name", ["m.npy", "pairs.csv"])
def test_exports_are_those_of_the_whole_file(bare, walled, tmp_path, name):
    expected = hexlos.export(walled, tmp_path / name).path.read_bytes()
    assert (
        hexlos.export(hexlos.open(bare), tmp_path / name, force=True).path.read_bytes() == expected
    )


def test_a_build_adds_the_matrix_or_takes_it_away(cli, bare, walled, tmp_path):
    cli("build", bare, "-o", tmp_path / "whole.h5")
    cli("build", walled.path, "-o", tmp_path / "again.h5", "--no-matrix")
    assert (tmp_path / "whole.h5").read_bytes() == walled.path.read_bytes()
    assert (tmp_path / "again.h5").read_bytes() == bare.read_bytes()


def test_peak_to_peak_lines_need_their_matrix(sample_maps):
    hexmap = hexlos.load(sample_maps / "jacksboro.tif", size="12x10", hex_size="200m")
    with pytest.raises(hexlos.BuildError, match="need a matrix"):
        hexlos.build(hexmap, rules=hexlos.Rules(sightline="peak"), matrix=False)
