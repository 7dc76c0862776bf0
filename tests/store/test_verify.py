"""`verify` says whether a whole file was built from the map in hand."""

import dataclasses
import json

import pytest

import hexlos
from hexlos.grid import Labels
from tests.store.forgery import dataset, seal


@pytest.fixture(scope="module")
def hexmap(sample_maps):
    return hexlos.load(sample_maps / "ridge.csv")


def test_a_sound_file(ridge, saved, cli, sample_maps):
    report = json.loads(
        cli("verify", saved(ridge), "--map", sample_maps / "ridge.csv", "--json").stdout
    )
    assert report.pop("pairs_checked") > 500
    assert report == {"ok": True, "file_bytes": len(ridge)}


def test_a_damaged_file(ridge, saved, cli):
    result = cli("verify", saved(ridge[:-1]), "--json")
    report = json.loads(result.stdout)
    assert "truncated" in report.pop("message")
    assert (result.exit_code, report) == (1, {"ok": False, "stale": False, "hexes": []})


def test_the_hexes_that_differ_are_named(ridge, saved, hexmap):
    edited = hexmap.replace(
        level={"02.01": 30}, obstacle={"03.02": 7}, present={"04.03": False}, crest={"05.04": True}
    )
    with pytest.raises(hexlos.StaleFile, match="4 hexes differ") as caught:
        hexlos.verify(saved(ridge), edited)
    assert caught.value.hexes == ("02.01", "03.02", "04.03", "05.04")


def test_answers_that_are_wrong_only_for_tall_units(tmp_path):
    # On the ground, a hedge hides as much as the tower whose answers the file holds.
    hexmap = hexlos.HexMap.from_arrays([[0] * 5], obstacle=[[0, 0, 9, 0, 0]], layout="odd-r")
    path = tmp_path / "map.h5"
    hexlos.build(hexmap, path, rules=hexlos.Rules(heights=[5])).close()
    assert hexlos.verify(path).pairs
    forged = bytearray(path.read_bytes())
    dataset(forged, "map/obstacle", "<i2")[2] = 1
    path.write_bytes(seal(forged))
    with pytest.raises(hexlos.FileError, match="is not the rule's"):
        hexlos.verify(path)


def test_another_scale_is_another_map(ridge, saved, hexmap):
    with pytest.raises(hexlos.StaleFile, match="another map: the hex size"):
        hexlos.verify(saved(ridge), dataclasses.replace(hexmap, hex_size=hexmap.hex_size + 1e-9))


def test_swapped_labels_make_a_file_stale(ridge, saved, hexmap):
    typed = [hexmap.label(i) for i in range(hexmap.grid.size)]
    same = dataclasses.replace(hexmap, labels=Labels(hexmap.grid, typed))
    assert hexlos.verify(saved(ridge), same).bytes == len(ridge)
    typed[:2] = typed[1::-1]
    swapped = dataclasses.replace(hexmap, labels=Labels(hexmap.grid, typed))
    with pytest.raises(hexlos.StaleFile, match="2 hexes differ"):
        hexlos.verify(saved(ridge), swapped)


def test_rule_flags_count_as_they_did_in_the_build(tmp_path, cli, sample_maps):
    scenario, path = sample_maps / "ridge.toml", tmp_path / "short.h5"
    assert cli("build", scenario, "-o", path, "--max-range", 9).exit_code == 0
    assert cli("verify", path, "--map", scenario).exit_code == 0
    assert cli("verify", path, "--map", scenario, "--max-range", 9).exit_code == 0
    result = cli("verify", path, "--map", scenario, "--max-range", 8, "--json")
    assert (result.exit_code, json.loads(result.stdout)["stale"]) == (1, True)


def test_options_without_a_map_are_wrong_usage(ridge, saved, cli):
    assert cli("verify", saved(ridge), "--hex-size", "5m").exit_code == 2


def test_a_path_in_place_of_a_map(ridge, saved):
    with pytest.raises(hexlos.MapError, match=r"hexlos\.load"):
        hexlos.verify(saved(ridge), "ridge.csv")
