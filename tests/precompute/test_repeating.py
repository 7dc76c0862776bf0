"""An update gives what the first command would give now, and `verify --map` agrees with it."""

import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import rasterio

import hexlos
from hexlos import Rules
from tests.store.forgery import dataset, read_json, with_dataset

LANE = "hex,level,terrain\n01.01,0,\n01.02,0,woods\n01.03,0,road\n01.04,0,\n"
FARM = Path(__file__).parents[1] / "compatibility" / "version-2" / "farm"


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("lane.csv").write_text(LANE)

    def run(line, status=0):
        result = cli(*line.split())
        assert result.exit_code == status, result.stderr
        return result.stderr if status else result.stdout

    return run


def assert_same_as(run, build):
    run(f"{build} -o fresh.h5")
    assert Path("lane.h5").read_bytes() == Path("fresh.h5").read_bytes()


def scenario(rules):
    Path("lane.toml").write_text(f'[map]\nsource = "lane.csv"\n[rules]\n{rules}\n')


@pytest.mark.parametrize(
    "flags",
    ["--terrain woods=0", "--hex-size 50m --layout even-q", "--rules lob --eye 1", "--no-matrix"],
)
def test_the_builds_flags_are_remembered(run, flags):
    run(f"build lane.csv {flags}")
    assert json.loads(run("update lane.h5 lane.csv --json"))["hexes"] == 0
    run("verify lane.h5 --map lane.csv")
    Path("lane.csv").write_text(LANE.replace("01.04,0", "01.04,2"))
    assert "1 hex differs" in run("verify lane.h5 --map lane.csv", 1)
    run("update lane.h5 lane.csv")
    assert_same_as(run, f"build lane.csv {flags}")


def test_flags_given_to_an_update_join_the_builds(run):
    run("build lane.csv --terrain woods=0 --eye 1")
    assert "Rules now" in run("update lane.h5 lane.csv --terrain road=2 --max-range 2")
    run("update lane.h5 lane.csv")
    assert_same_as(run, "build lane.csv --terrain woods=0 --terrain road=2 --eye 1 --max-range 2")


def test_a_slope_table_is_read_again_until_another_rule_is_named(run):
    Path("chart.csv").write_text(",1,2\n1,4,2\n2,8,4\n")
    run("build lane.csv --slopes chart.csv")
    Path("chart.csv").write_text(",1,2\n1,4,3\n2,8,4\n")
    run("update lane.h5 lane.csv")
    assert hexlos.open("lane.h5").rules.slopes == ((4, 3), (8, 4))
    run("update lane.h5 lane.csv --rules lob")
    assert_same_as(run, "build lane.csv --rules lob")


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_a_link_that_a_flag_names_is_followed_afresh(run):
    for eye in (1, 2):
        Path(f"v{eye}.toml").write_text(f"[rules]\neye = {eye}\n")
    Path("current.toml").symlink_to("v1.toml")
    run("build lane.csv --rules current.toml --no-matrix")
    Path("current.toml").unlink()
    Path("current.toml").symlink_to("v2.toml")
    run("update lane.h5 lane.csv")
    assert hexlos.open("lane.h5").rules.eye == 2
    assert_same_as(run, "build lane.csv --rules current.toml --no-matrix")


@pytest.mark.parametrize("command", ["build", "info"])
def test_a_warning_is_shown_once(run, cli, command):
    Path("lane.csv").write_text("hex,level,hindrance\n01.01,0,1\n01.02,0,\n")
    assert cli(command, "lane.csv", "--hindrance-limit", "2").stderr.count("with no height") == 1


def test_terrain_that_the_builds_rule_knows_is_not_called_unknown(run, cli):
    Path("lane.csv").write_text(LANE.replace("road", "zareba"))
    Path("own.toml").write_text("[rules]\neye = 1\n[terrain]\nzareba = 2\n")
    assert "unknown terrain" in cli("info", "lane.csv", "--no-estimate").stderr
    for line in ("build lane.csv --rules own.toml --no-matrix", "update lane.h5 lane.csv"):
        result = cli(*line.split())
        assert (result.exit_code, result.stderr) == (0, "")


def test_the_maps_rules_are_followed_under_the_flags(run):
    scenario('name = "lob"\neye = 3')
    run("build lane.toml --eye 1")
    scenario('name = "exact"\neye = 3')
    assert "should have 'exact" in run("verify lane.h5 --map lane.toml", 1)
    hexlos.update("lane.h5", hexlos.load("lane.toml"))
    assert hexlos.open("lane.h5").rules == Rules("exact", eye=1)
    assert_same_as(run, "build lane.toml --eye 1")


def test_rules_that_were_given_whole_stay(run):
    scenario('name = "lob"')
    hexlos.build(hexlos.load("lane.toml", terrain={"woods": 0}), "lane.h5", rules=Rules(eye=2))
    run("verify lane.h5 --map lane.toml")
    assert json.loads(run("update lane.h5 lane.toml --json"))["hexes"] == 0
    assert hexlos.open("lane.h5").rules == Rules(eye=2)


def test_a_files_own_map_carries_its_flags_through_an_edit(run):
    run("build lane.csv --terrain woods=0 --eye 1")
    hexlos.update("lane.h5", hexlos.open("lane.h5").map.replace(level={0: 5}))
    run("update lane.h5 lane.csv")
    assert_same_as(run, "build lane.csv --terrain woods=0 --eye 1")


def test_rules_that_name_no_set_become_exact_with_curvature_as_in_a_build(run):
    flat = replace(hexlos.load("lane.csv"), rules=Rules(eye=1))
    hexlos.build(flat, "lane.h5", matrix=False)
    hexlos.update("lane.h5", replace(flat, curved=True))
    assert hexlos.open("lane.h5").rules == Rules("exact", eye=1)


def test_other_zones_make_a_file_stale(run):
    hexmap = replace(hexlos.load("lane.csv"), zones={"ford": [1]})
    hexlos.build(hexmap, "lane.h5")
    with pytest.raises(hexlos.StaleFile, match="zones"):
        hexlos.verify("lane.h5", replace(hexmap, zones={"ford": [2]}))


@pytest.fixture
def covered(run, tmp_path):
    """The flags for a raster in the folder `maps`, with its land cover named by a full path."""
    Path("maps").mkdir()
    frame = {"width": 9, "height": 9, "count": 1, "dtype": "int16", "crs": "EPSG:32632"}
    frame["transform"] = rasterio.Affine(30, 0, 500_000, 0, -30, 5_000_000)
    for name, values in (("dem", np.arange(81)), ("cover", np.arange(81) % 2)):
        with rasterio.open(f"maps/{name}.tif", "w", "GTiff", **frame) as raster:
            raster.write(values.reshape(1, 9, 9).astype(np.int16))
    return f"--hex-size 60m --cover {tmp_path}/maps/cover.tif --cover-class 1=woods"


def test_the_file_keeps_no_full_path_and_no_leave_to_use_the_network(run, covered, tmp_path):
    run(f"build {tmp_path}/maps/dem.tif -o lane.h5 {covered} --allow-remote")
    data = Path("lane.h5").read_bytes()
    assert read_json(data, "recipe")["map_options"]["cover"] == "cover.tif"
    assert tmp_path.name.encode() not in data
    assert b"remote" not in dataset(data, "recipe").tobytes()
    Path("maps").rename("moved")
    run("verify lane.h5 --map moved/dem.tif")
    Path("moved/cover.tif").rename("cover.tif")
    assert "was built with --cover" in run("update lane.h5 moved/dem.tif", 1)
    run("update lane.h5 moved/dem.tif --cover cover.tif")
    run("verify lane.h5 --map moved/dem.tif")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"cover": "http://127.0.0.1:9/cover.tif", "allow_remote": True}, "near the map"),
        ({"cover": "/vsicurl/http://127.0.0.1:9/cover.tif"}, "near the map"),
        ({"cover": None}, "give it again"),
        ({"path": "other.csv"}, "'path'"),
        ({"hex_size": [{}]}, "hex_size"),
    ],
)
def test_a_forged_recipe_is_refused(run, covered, options, cause):
    run(f"build maps/dem.tif -o lane.h5 {covered}")
    data = Path("lane.h5").read_bytes()
    recipe = read_json(data, "recipe")
    recipe["map_options"] |= options
    Path("lane.h5").write_bytes(with_dataset(data, "recipe", json.dumps(recipe).encode()))
    assert cause in run("update lane.h5 maps/dem.tif", 1)


@pytest.mark.parametrize(
    ("edit", "flag"),
    [
        (("[rules]", "[rules]\neye = 5"), "--eye 0"),
        (("height = 3", "height = 9"), "--terrain woods=3"),
    ],
)
def test_an_old_file_that_may_have_had_flags_is_not_guessed_at(run, edit, flag):
    shutil.copy(FARM.with_suffix(".h5"), "farm.h5")
    shutil.copy(FARM.parents[1] / "version-1" / "sheets.csv", "sheets.csv")
    text = FARM.with_suffix(".toml").read_text().replace("../version-1/", "")
    Path("farm.toml").write_text(text.replace(*edit))
    assert "too old to say" in run("update farm.h5 farm.toml", 1)
    assert json.loads(run(f"update farm.h5 farm.toml {flag} --json"))["hexes"] == 0


@pytest.mark.parametrize("lost", ["--curvature", "--cover"])
def test_an_old_raster_file_asks_for_the_flags_that_it_shows_signs_of(run, covered, lost):
    flags = f"{covered} --cover-class 0=town" if lost == "--cover" else "--hex-size 60m --curvature"
    run(f"build maps/dem.tif -o new.h5 {flags} --no-matrix")
    hexlos.build(replace(hexlos.open("new.h5").map, recipe=None), "old.h5", matrix=False)
    assert f"give {lost} and" in run("update old.h5 maps/dem.tif --hex-size 60m", 1)
    assert json.loads(run(f"update old.h5 maps/dem.tif {flags} --json"))["hexes"] == 0
