import numpy as np
import pytest

import hexlos

SOURCE = "# layout = odd-r\nhex,level,terrain\n1.01,0,woods+crest\n1.02,1,corn\n2.01,2,town\n"
START = '[map]\nsource = "maps/a.csv"\n[terrain]\ncorn = 0\n'


@pytest.fixture
def scenario(write):
    write(SOURCE, "maps/a.csv")
    return lambda text: write(text, "s.toml")


def test_flags_override_the_scenario_which_overrides_its_source(scenario):
    path = scenario(
        '[map]\nsource = \'maps\\a.csv\'\nlayout = "even-q"\nhex-size = "100m"\n'
        '[terrain]\nWoods = 1\ncorn = 4\n[rules]\nname = "lob"\nmax_range = 9\n'
    )
    hexmap = hexlos.load(path)
    assert (hexmap.layout, hexmap.hex_size) == ("even-q", 100)
    assert hexmap.rules == hexlos.Rules("lob", max_range=9)
    assert hexmap.obstacle.tolist() == [1, 2, 4, 0]
    flagged = hexlos.load(path, hex_size="50m", terrain={"corn": 5})
    assert (flagged.hex_size, flagged.obstacle.tolist()) == (50, [1, 2, 5, 0])


def test_a_scenario_changes_only_the_rules_that_it_names(scenario, write):
    write("# rules.name = lob\n# rules.eye = 2\n# rules.max_range = 5\n" + SOURCE, "maps/a.csv")
    hexmap = hexlos.load(scenario(START + "[rules]\nmax_range = 9\n"))
    assert hexmap.rules == hexlos.Rules("lob", eye=2, max_range=9)


def test_edits_change_add_and_remove_hexes(scenario):
    hexmap = hexlos.load(
        scenario(
            START + '[edits]\n"1.01" = { terrain = "orchard" }\n"2.01" = { hole = true }\n'
            '"1.02" = { obstacle = 6, crest = true }\n'
            '"2.02" = { level = 7, terrain = "woods+crest" }'
        )
    )
    assert hexmap.present.tolist() == [True, False, True, True]
    assert hexmap.level.tolist() == [0, 0, 1, 7]
    assert hexmap.obstacle.tolist() == [1, 0, 6, 3]
    assert hexmap.crest.tolist() == [False, False, True, True]
    assert [hexmap.terrain.name(i) for i in (0, 2, 3)] == ["orchard", "corn", "woods"]


def test_an_edited_hex_of_a_raster_is_flat_at_its_level(raster, write):
    plain = hexlos.load(raster(np.random.default_rng(2).uniform(0, 300, (40, 40))))
    at = plain.id("01.01")
    edits = f'[map]\nsource = "dem.tif"\n[edits]\n"01.01" = {{ level = {plain.level[at]} }}'
    fine = hexlos.load(write(edits, "s.toml")).fine
    inside = fine.owner == at
    assert set(fine.level[inside].tolist()) == {plain.level[at]}
    assert np.array_equal(fine.level[~inside], plain.fine.level[~inside])


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('[map]\nsource = "maps/a.csv"\nlayuot = "odd-q"', "did you mean layout"),
        (START + "[rule]\n", "did you mean rules"),
        (START + "[rules]\nmax_rang = 3", "did you mean max_range"),
        (START + '[rules]\novertop = "no"', "true or false"),
        ('source = "maps/a.csv"', "under a [map] line"),
        ("[map]\n", "add source"),
        ('[map]\nsource = "b.csv"', "b.csv: no such file"),
        ('[map]\nsource = "s.toml"', "another scenario"),
        ('[map]\nsource = "maps/a.csv"\nhex_size = 330', "with a unit"),
        ('[map]\nsource = "C:\\Users\\a.csv"', "Windows path"),
        ('[map]\nsource = "x.tif"\nanchor = [1.10, 0, 0]', "label"),
        (START + "woods = 1.5", "whole number"),
        (START + "crest = 2", "not crest"),
        (START + "[edits]\n1.01 = { level = 1 }", "needs quotes"),
        (START + '[edits]\n"9.09" = { level = 1 }', "no hex '9.09'"),
        (START + '[edits]\n"1.01" = { levle = 1 }', "did you mean level"),
        (START + '[edits]\n"2.02" = { terrain = "town" }', "give it a level"),
        (START + '[edits]\n"1.01" = { level = 1 }\n"01.01" = { level = 2 }', "same hex"),
        (START + "[rules]\neye = 0x" + "f" * 5000, "huge number"),
        (f'[map]\nhex_size = "{"x" * 5000}"', f"'{'x' * 40}...'; give a length"),
        ("a." * 5000 + "b = 1", "dotted parts"),
        ("a = " + "[" * 5000, "not valid TOML"),
    ],
    ids=lambda text: text[-20:],
)
def test_a_faulty_scenario_is_refused(scenario, refusal, text, named):
    assert named in refusal(scenario(text))


def sheet(prefix, levels):
    rows = (f"{prefix}{c}.{r:02d},{level}\n" for c, level in enumerate(levels, 1) for r in (1, 2))
    return "".join(rows)


JOIN = '[map]\nsource = "both.csv"\n[sheets.A]\n[sheets.B]\nhex = "B1.01"\ncol = 3\nrow = 1\n'


def test_a_seam_hex_answers_to_both_labels(load, write):
    write("hex,level\n" + sheet("A", [1, 2, 3]) + sheet("B", [3, 4, 5]), "both.csv")
    hexmap = load(JOIN, "s.toml")
    assert hexmap.level.tolist() == [1, 2, 3, 4, 5] * 2
    assert hexmap.id("A3.02") == hexmap.id("b01.02") == 7
    assert (hexmap.label(7), hexmap.label(9)) == ("A3.02", "B3.02")
    with pytest.raises(hexlos.UnknownHex):
        hexmap.id("03.02")


def test_sheets_in_their_own_files_keep_their_shape_at_an_odd_offset(load, write):
    write("hex,level\n" + sheet("", [1, 2, 3]), "west.csv")
    east = hexlos.load(write("hex,level\n" + sheet("", [4, 5, 6]), "east.csv"))
    hexmap = load(
        '[sheets]\nW = { source = "west.csv" }\n'
        'E = { source = "east.csv", hex = "E1.01", col = 4, row = 1 }',
        "s.toml",
    )
    own = np.arange(6)
    joined = hexmap.ids(["E" + east.label(i) for i in own])
    assert hexmap.level[joined].tolist() == east.level.tolist()
    assert np.array_equal(
        hexmap.distance(joined[:, None], joined), east.distance(own[:, None], own)
    )
    assert hexmap.distance("W3.01", "E1.01") == 1


@pytest.mark.parametrize(
    ("rows", "named"),
    [
        (sheet("A", [1, 2, 3]) + sheet("B", [9, 4]), "A3.01 and B1.01"),
        (sheet("A", [1]) + sheet("B", [1]) + sheet("C", [1]), "add [sheets.C]"),
        (sheet("A", [1]), "sheet B"),
        (sheet("", [1]), "which sheet"),
    ],
)
def test_faulty_sheets_are_refused(write, refusal, rows, named):
    write("hex,level\n" + rows, "both.csv")
    assert named in refusal(write(JOIN, "s.toml"))
