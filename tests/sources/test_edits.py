"""Zones, edits of many hexes, and options that end up doing nothing."""

import pytest

import hexlos
from hexlos import HexMap, MapError, MapWarning, UnknownHex

HILL = "0,0,0\n5,7,5\n0,0,0\n"
SEAM = """
[sheets.A]
source = "a.csv"
[sheets.B]
source = "b.csv"
hex = "B01.01"
col = 3
row = 1
[edits]
"""


@pytest.fixture
def scenario(write):
    write(HILL, "hill.csv")
    return lambda text: hexlos.load(write(f'[map]\nsource = "hill.csv"\n{text}', "map.toml"))


@pytest.mark.parametrize(
    ("level", "expected"),
    [
        ('"+2"', 9),
        ('"+2.0"', 9),
        ('"+2.00"', 9),
        ('"-2,0"', 5),
        ('"-2"', 5),
        ('"− 2"', 5),
        ("-2", -2),
        ('"2"', 2),
    ],
)
def test_a_level_in_quotes_with_a_sign_is_relative(scenario, level, expected):
    assert scenario(f'[edits]\n"01.01" = {{ level = {level} }}').level[4] == expected


@pytest.mark.parametrize("level", ["1,000", "1.000"])
def test_a_level_that_may_be_a_thousand_is_refused(scenario, level):
    with pytest.raises(MapError, match="whole number"):
        scenario(f'[edits]\n"01.01" = {{ level = "{level}" }}')


def test_a_bad_relative_level_names_the_hex_and_the_limit(scenario):
    with pytest.raises(MapError, match=r"01\.01.* 16,000"):
        scenario('[edits]\n"01.01" = { level = "+x" }')


def test_edits_of_zones_and_rectangles_are_made_in_order(scenario):
    hexmap = scenario("""
        [zones]
        Ridge = "00.01..02.01"
        all = ["@ridge", "00.00", "02.02..01.02"]
        [edits]
        "@all" = { level = "+1", obstacle = 9 }
        "@RIDGE" = { level = "+10", terrain = "woods" }
        "01.01" = { terrain = "town" }
        "02.01..02.02" = { hole = true }
    """)
    assert hexmap.level.tolist() == [1, 0, 0, 16, 18, 0, 0, 1, 0]
    assert hexmap.obstacle.tolist() == [9, 0, 0, 3, 2, 0, 0, 9, 0]
    zones = {name: ids.tolist() for name, ids in hexmap.zones.items()}
    assert zones == {"ridge": [3, 4], "all": [0, 3, 4, 7]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[zones]\nford = [1.01]", "in quotes"),
        ('[zones]\nford = "01.01..09.09"', "no hex '09.09'"),
        ('[zones]\nford = "01.01"\nFord = "00.00"', "name of its own"),
        ('[zones]\nford = "01.01"\n[edits]\n"@frod" = { level = 1 }', "did you mean ford"),
        ('[edits]\n"@ford" = { level = 1 }', r"\[zones\]"),
        ('[edits]\n"01.01" = { level = "+99999" }', "limit"),
    ],
)
def test_bad_zones_and_edits(scenario, text, cause):
    with pytest.raises(MapError, match=cause):
        scenario(text)


def test_zones_are_kept_in_the_file_and_stand_for_their_hexes(scenario, tmp_path, cli):
    hexmap, path = scenario('[zones]\nnorth = "00.00..02.00"'), tmp_path / "map.h5"
    with hexlos.build(hexmap, path) as los:
        fingerprint = los.fingerprint
    with hexlos.open(path) as los:
        assert (los.count_seen_by(["@north", 8]) == los.count_seen_by([0, 1, 2, 8])).all()
    listed = cli("viewshed", path, "00.00", "01.00", "02.00").stdout
    assert cli("viewshed", path, "@north").stdout == listed
    hexlos.update(path, scenario('[zones]\nsouth = "00.02"'))
    with hexlos.open(path) as los:
        assert (list(los.map.zones), los.fingerprint) == (["south"], fingerprint)


def test_replace_sets_terrain_with_what_it_implies():
    flat = HexMap.from_arrays([[0, 0, 0]], obstacle=[[7, 7, 7]])
    edited = flat.replace(terrain={0: "Woods + crest", "01.00": "town"}, obstacle={1: 5})
    assert (edited.obstacle.tolist(), edited.crest.tolist()) == ([3, 5, 7], [True, False, False])
    assert [edited.terrain.name(i) for i in range(3)] == ["woods", "town", ""]
    assert edited.replace(terrain={0: "clear"}).top.tolist() == [0, 5, 7]
    with pytest.raises(MapError, match="give names"):
        flat.replace(terrain={0: 3})


@pytest.mark.parametrize("label", ["A03.01", "B01.01"])
def test_an_edit_settles_a_seam_hex_on_which_the_sheets_differ(write, label):
    write(",1,2,3\n1,0,0,0 orchard\n2,0,0,0\n", "a.csv")
    write(",1,2,3\n1,0,0,0\n2,0,0,0\n", "b.csv")
    hexmap = hexlos.load(write(SEAM + f'"{label}" = {{ terrain = "town" }}', "seam.toml"))
    assert (hexmap.hex_count, hexmap.obstacle[hexmap.id("A03.01")]) == (10, 2)
    with pytest.raises(MapError, match="different terrain"):
        hexlos.load(write(SEAM + f'"{label}" = {{ level = 1 }}', "seam.toml"))


def test_terrain_that_is_named_but_in_no_hex_gives_a_warning(write, scenario):
    with pytest.warns(MapWarning, match=r"in no hex does nothing: wood \(woods\?\)$"):
        hexlos.load(write("0,0 woods\n0,0\n"), terrain={"wood": 1, "woods": 2})
    with pytest.warns(MapWarning, match="in no hex does nothing: corn$"):
        scenario('[terrain]\ncorn = 1\nhedge = 1\n[walls]\n"00.00/00.01" = "hedge"')
    walled = write("hex,level,walls\n00.00,0,S=stone wall\n00.01,0,\n")
    assert hexlos.load(walled, terrain={"stone wall": 2}).walls == {(0, 1): 2}


def test_a_board_keeps_every_terrain_name(write):
    board = write(
        'size 1 2\nhex 0101 0 "ice:1;fields:1" ""\nhex 0102 0 "bridge:1;bridge_elev:2" ""',
        "a.board",
    )
    hexmap = hexlos.load(board, terrain={"fields": 1})
    assert [hexmap.terrain.name(i) for i in (0, 1)] == ["fields+ice", "bridge"]
    assert hexmap.obstacle.tolist() == [1, 0]


def test_numbers_without_their_point_are_labels_where_unambiguous():
    hexmap = HexMap.from_arrays([[0] * 115] * 112)
    found = [hexmap.label(number) for number in ("0101", "1234", "10001", "01100", "100100")]
    assert found == ["01.01", "12.34", "100.01", "01.100", "100.100"]
    with pytest.raises(UnknownHex, match=r"10\.110 or 101\.10"):
        hexmap.id("10110")
    for number in ("101", "00101010"):
        with pytest.raises(UnknownHex, match="no hex"):
            hexmap.id(number)


def test_lines_over_holes_are_told_of(write, cli, tmp_path):
    built = cli("build", write("hex,level\n10.10,0\n10.15,0\n"), "-o", tmp_path / "gap.h5")
    assert "about 100% of clear lines cross holes" in built.stderr
    explained = cli("explain", tmp_path / "gap.h5", "10.10", "10.15").stdout
    assert (
        "crosses 4 holes in the map, where nothing blocks: 10.11, 10.12, 10.13, 10.14" in explained
    )
    corner = HexMap.from_arrays([[0] * 3] * 2, present=[[1, 0, 1], [1, 1, 1]])
    assert hexlos.build(corner).explain("00.01", "02.01").holes == ()
