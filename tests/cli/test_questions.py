"""Zones, dead ground, range and facing on the command line."""

import csv
import json

import numpy as np
import pytest
import rasterio

import hexlos


@pytest.fixture(scope="module")
def lane(tmp_path_factory):
    """Eight hexes in a row, with a hill in the fourth."""
    folder = tmp_path_factory.mktemp("lane")
    levels = "".join(f"{col:02d}.00,{5 * (col == 3)}\n" for col in range(8))
    (folder / "lane.csv").write_text(f"# layout: odd-r\nhex,level\n{levels}")
    zones = 'west = "00.00..01.00"\neast = "03.00..06.00"\ntop = "03.00"'
    (folder / "lane.toml").write_text(f'[map]\nsource = "lane.csv"\n[zones]\n{zones}\n')
    hexlos.build(hexlos.load(folder / "lane.toml"), folder / "lane.h5").close()
    return folder / "lane.h5"


@pytest.mark.parametrize(
    ("words", "columns", "area"),
    [
        ("@west --within @east", [3], 4),
        ("@west --within @east --within 07.00 --hidden", [4, 5, 6, 7], 5),
        ("@west --hidden --max-range 4", [4, 5], 6),
        ("@top --facing -90 --arc 60 --max-range 2", [1, 2, 3], 3),
        ("@top --hidden", [], 8),
        ("@west --hidden --from-height 90", [], 8),
    ],
)
def test_viewshed_and_export_give_the_same_hexes(cli, lane, tmp_path, words, columns, area):
    words, labels = words.split(), [f"{col:02d}.00" for col in columns]
    text = cli("viewshed", lane, *words)
    assert text.stdout.splitlines() == labels
    assert f"{len(labels)} of {area} hexes ({len(labels) / area:.1%})" in text.stderr
    facts = json.loads(cli("viewshed", lane, *words, "--json").stdout)
    assert (facts["hexes"], facts["area"], facts["share"]) == (labels, area, len(labels) / area)

    for ending in ("csv", "npy", "geojson", "tif", "h5"):
        assert cli("export", lane, "-o", tmp_path / f"x.{ending}", "--from", *words).exit_code == 0
    assert [row["hex"] for row in csv.DictReader((tmp_path / "x.csv").open())] == labels
    assert np.flatnonzero(np.load(tmp_path / "x.npy")).tolist() == columns
    assert len(json.loads((tmp_path / "x.geojson").read_text())["features"]) == len(labels)
    with rasterio.open(tmp_path / "x.tif") as tif:
        asked = ~tif.read(1, masked=True).mask[tif.height // 2]
    assert asked.mean() == pytest.approx(area / 8, abs=0.05)


def test_exposure_can_be_narrowed(cli, lane, tmp_path):
    cli("export", lane, "-o", tmp_path / "x.npy", "--exposure", "--max-range=2", "--within=@east")
    assert np.load(tmp_path / "x.npy").tolist() == [[0, 0, 0, 4, 3, 4, 3, 0]]


def test_no_observers_see_nothing(lane, tmp_path):
    with hexlos.open(lane) as los:
        assert hexlos.export(los, tmp_path / "x.npy", observers=[]).holds == "viewshed"
    assert np.load(tmp_path / "x.npy").tolist() == [[0] * 8]


def test_commanding_hexes_are_named(cli, lane):
    assert cli("commanding", lane, "--top", 2).stdout.splitlines() == [
        "Hexes that see most:",
        "Hex    Sees  Level",
        "03.00     7      5",
        "04.00     4      0",
    ]
    asked = cli("commanding", lane, "@west", "07.00", "--within", "@east", "--hidden", "--json")
    found = [(each["hex"], each["sees"]) for each in json.loads(asked.stdout)["hexes"]]
    assert found == [("00.00", 1), ("01.00", 1), ("07.00", 4)]


@pytest.mark.parametrize("command", ["sees", "explain"])
def test_a_zone_of_one_hex_is_an_end(cli, lane, command):
    assert cli(command, lane, "@top", "07.00").stdout == cli(command, lane, "3.0", "7.0").stdout
    refused = cli(command, lane, "@top", "@east")
    assert refused.exit_code == 1
    assert "@east has 4 hexes" in refused.stderr


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("viewshed @top --facing 90", 2, "--facing and --arc together"),
        ("viewshed @top --facing nan --arc 9", 1, "--facing is nan"),
        ("viewshed @top --facing 0 --arc 400", 1, "--arc is 400"),
        ("viewshed @top --within @eastt", 1, "did you mean east"),
        ("export -o x.npy --max-range 0", 1, "need --from"),
        ("export -o x.npy --hidden --exposure", 1, "not both"),
    ],
)
def test_a_bad_question_is_named(cli, lane, tmp_path, monkeypatch, words, status, message):
    monkeypatch.chdir(tmp_path)
    command, *rest = words.split()
    result = cli(command, lane, *rest)
    assert (result.exit_code, list(tmp_path.iterdir())) == (status, [])
    assert message in result.stderr


def test_render_takes_a_zone_of_one_hex(cli, lane, tmp_path):
    words = "render", lane, "-o", tmp_path / "x.png", "--from", "07.00"
    assert cli(*words, "--to", "@top", "--around", "@top").stdout.startswith("07.00 to 03.00")
    assert "@east has 4 hexes" in cli(*words, "--around", "@east").stderr


@pytest.mark.parametrize("name", ["x.png", "x.pdf"])
def test_a_title_may_have_bytes_that_are_not_utf8(cli, lane, tmp_path, name):
    result = cli("render", lane, "-o", tmp_path / name, "--title", "caf\udce9")
    assert result.exit_code == 0 and result.stdout.startswith("caf\N{REPLACEMENT CHARACTER}. ")


def test_every_command_takes_negative_labels(cli, tmp_path):
    path, picture = tmp_path / "map.h5", tmp_path / "view.png"
    hexmap = hexlos.HexMap.from_arrays([[0, 0, 3, 0, 0]], layout="odd-r", first_col=-2)
    hexlos.build(hexmap, path).close()
    assert cli("sees", path, "-2.00", "02.00").stdout == "blocked\n"
    assert (
        cli("sees", "--from-height", 9, path, "02.00", "--to-height=9", "-2.00").stdout == "clear\n"
    )
    assert cli("sees", path, "--", "-2.00", "-1.00").stdout == "clear\n"
    assert "Blocked by 00.00" in cli("explain", path, "-2.00", "02.00").stdout
    sector = "--facing", "-270", "--arc", 60
    assert cli("viewshed", path, "-2.00", *sector, "--within", "-1.00").stdout == "-1.00\n"
    assert "\n-1.00 " in cli("commanding", path, "-2.00", "-1.00").stdout
    assert cli("render", path, "--from", "-2.00", "--to", "-1.00", "-o", picture).exit_code == 0
    for words, fault in (["--jsno"], "No such option"), (["--to-height"], "requires an argument"):
        result = cli("sees", path, "-2.00", "02.00", *words)
        assert (result.exit_code, fault in result.stderr) == (2, True)
