import csv
import json

import numpy as np
import pytest

import hexlos

pytestmark = pytest.mark.filterwarnings("ignore::hexlos.MapWarning")

SOURCES = {
    "edge_holes.csv": "# rows_from = bottom\n# first_col = -2\n,,\n,1,2 woods+crest\n,-3,4\n",
    "letters.csv": "# layout = even-r\nhex,level,terrain,obstacle\nBB1,0,woods,0\nBB2,1,corn,5\n",
    "formulas.csv": (
        "# terrain.@sum(a1) = 4\nhex,col,row,level,terrain\n=1+1,0,0,-1,=1+1\n+A,1,0,0,@SUM(A1)\n"
        '#3,2,0,0,-x\n\'\'tis,3,0,0,"Łąka, ""wet"""\n'
    ),
    "a.board": 'size 2 1\nhex 0101 1 "woods:1" ""\nhex 0201 0 "building:1;bldg_elev:7" ""\n',
    "sheets.toml": (
        '[sheets]\nA = { source = "a.board" }\n'
        'B = { source = "b.board", hex = "B01.01", col = 2, row = 1 }\n[rules]\novertop = false\n'
    ),
    "b.board": 'size 2 1\nhex 0101 0 "building:1;bldg_elev:7" ""\nhex 0201 3 "" ""\n',
}


def everything(hexmap):
    ids = np.flatnonzero(hexmap.present)
    arrays = (hexmap.level, hexmap.obstacle, hexmap.crest, hexmap.present)
    return (
        (hexmap.grid, hexmap.hex_size, hexmap.level_height, hexmap.rules, hexmap.labels.aliases),
        [array.tolist() for array in arrays],
        [(hexmap.label(i), hexmap.terrain.name(i)) for i in ids],
    )


@pytest.fixture
def folder(tmp_path):
    for name, text in SOURCES.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path


@pytest.mark.parametrize("name", SOURCES)
def test_any_map_loads_back_the_same(cli, folder, name):
    assert cli("convert", folder / name, folder / "out.csv").exit_code == 0
    assert everything(hexlos.load(folder / "out.csv")) == everything(hexlos.load(folder / name))


@pytest.mark.parametrize(("name", "size"), [("ridge.toml", "110yd"), ("jacksboro.tif", "777.7m")])
def test_a_converted_sample_gives_the_same_visibility(cli, sample_maps, tmp_path, name, size):
    out = tmp_path / "out.csv"
    report = cli("convert", sample_maps / name, out, "--hex-size", size, "--json").stdout
    original = hexlos.load(sample_maps / name, hex_size=size)
    assert json.loads(report)["hexes"] == original.hex_count
    assert everything(hexlos.load(out)) == everything(original)
    with hexlos.build(original) as before, hexlos.build(hexlos.load(out)) as after:
        assert np.array_equal(before.matrix(), after.matrix())


def test_the_obstacle_is_blank_unless_it_differs_from_the_terrains(cli, folder):
    cli("convert", folder / "a.board", folder / "out.csv")
    assert (folder / "out.csv").read_text().splitlines()[-3:] == [
        "hex,col,row,level,terrain,obstacle",
        "01.01,1,1,1,woods,",
        "02.01,2,1,0,building,7",
    ]


def test_no_text_becomes_a_formula(cli, folder):
    cli("convert", folder / "formulas.csv", folder / "out.csv")
    with (folder / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert [cell for cell in cells if cell.startswith(tuple("=+-@"))] == ["-1"]
    assert cells.count("'=1+1") == 2


def test_the_list_survives_a_spreadsheet_that_makes_labels_numbers(cli, sample_maps, tmp_path):
    out = tmp_path / "out.csv"
    cli("convert", sample_maps / "ridge.toml", out)
    saved = [
        [f"{float(row[0]):g}".replace(".", ","), *row[1:]]
        if row[0][0].isdigit()
        else [*row, "", ""]
        for row in csv.reader(out.read_text("utf-8-sig").splitlines())
    ]
    out.write_text("".join(";".join(row) + "\n" for row in saved))
    assert everything(hexlos.load(out)) == everything(hexlos.load(sample_maps / "ridge.toml"))


def test_a_file_is_replaced_only_by_force_and_only_by_a_whole_one(cli, folder):
    out = folder / "letters.csv"
    assert "--force" in cli("convert", folder / "a.board", out).stderr
    assert cli("convert", folder / "absent.csv", out, "--force").exit_code == 1
    assert out.read_text() == SOURCES["letters.csv"]
    assert cli("convert", folder / "a.board", out, "--force").exit_code == 0
    assert hexlos.load(out).hex_size == 30
    assert "cannot be written" in cli("convert", out, folder / "no" / "out.csv").stderr
    assert ".csv" in cli("convert", out, folder / "out.h5").stderr
    assert {path.name for path in folder.iterdir()} == set(SOURCES)


def test_map_flags_reach_the_loader(cli, sample_maps, tmp_path):
    flags = "--anchor B2 -84.3 36.6 --size 5x4 --first-row 1 --terrain woods=1 --fill-voids"
    flags += " --sample mean --bounds -84.4 36.5 -84.2 36.7 --base-height=-100m --json"
    result = cli("convert", sample_maps / "jacksboro.tif", tmp_path / "out.csv", *flags.split())
    facts = json.loads(result.stdout)
    assert (facts["first_label"], facts["last_label"], facts["holes"]) == ("A1", "E4", 0)
    assert "# terrain.woods = 1" in (tmp_path / "out.csv").read_text()
