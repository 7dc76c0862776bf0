"""Walls, hindrance and their rules, in CSV files and scenarios, and out again by `convert`."""

import json
from pathlib import Path

import numpy as np
import pytest

import hexlos

SCENARIO = '[map]\nsource = "map.csv"\n'
NAMES = "0 woods,0 woods+smoke,0 woods+town,0 woods+road,0\n"


def listed(walls, options=""):
    """Three hexes by three, with a `walls` cell for some labels. 01.01 is on line 6."""
    labels = [f"{col:02}.{row:02}" for row in range(3) for col in range(3)]
    return options + "hex,level,walls\n" + "".join(f"{h},0,{walls.get(h, '')}\n" for h in labels)


def labelled(hexmap):
    return {"/".join(map(hexmap.label, side)): levels for side, levels in hexmap.walls.items()}


@pytest.mark.parametrize("rows_from", ["top", "bottom"])
@pytest.mark.parametrize("layout", ["odd-q", "even-q", "odd-r", "even-r"])
def test_a_side_is_named_as_it_lies_on_the_page(load, layout, rows_from):
    for side in ("NE", "SE", "SW", "NW", *("NS" if layout.endswith("q") else "EW")):
        hexmap = load(listed({"01.01": f"{side}=2"}), layout=layout, rows_from=rows_from)
        ((ends, levels),) = hexmap.walls.items()
        x, y = hexmap.grid.centres([4, sum(ends) - 4])
        right, down = np.sign(np.round([x[1] - x[0], y[1] - y[0]], 6)).astype(int)
        assert (("", "S", "N")[down] + ("", "E", "W")[right], levels) == (side, 2)


@pytest.mark.parametrize(
    "cell", ["NE=1 S=2", "ne = 1; s: 2.0", '"NE=Low Hedge, S=town"', "S=2+NE=1 N=0", "NE=1.000 S=2"]
)
def test_a_cell_of_walls_as_people_type_it(load, cell):
    hexmap = load(listed({"01.01": cell, "01.02": "N=2"}, "# terrain.low hedge = 1\n"))
    assert labelled(hexmap) == {"01.01/02.01": 1, "01.01/01.02": 2}


@pytest.mark.parametrize(
    ("walls", "named"),
    [
        ({"01.01": "E=1"}, "line 6, column walls: flat-topped hexes have no side 'E'"),
        ({"01.01": "S=-1"}, "line 6, column walls: a wall's height is -1"),
        ({"01.01": "S="}, "line 6, column walls: a wall's height"),
        ({"01.01": "S=dyke"}, "line 6, column walls: a wall needs a height, or a terrain"),
        ({"00.00": "S=1", "01.01": "yes"}, "line 6, column walls: 'yes' is not a list of walls"),
        ({"01.00": "N=1"}, "line 3, column walls: there is no hex N of 01.00"),
        ({"01.01": "S=1", "01.02": "N=2"}, "01.01 and 01.02 is 2 high here, but 1 at line 6"),
    ],
)
def test_a_bad_wall_is_refused_with_its_line(write, refusal, walls, named):
    assert named in refusal(write(listed(walls)))


@pytest.mark.parametrize(
    ("title", "cells"),
    [
        ("walls", ["stone", "", "N: low hedge"]),
        ("Walls", ["0", "1", "2"]),
        ("walls", ["yes", "no", "type=stone"]),
        ("hindrance", ["light", "0", "heavy, 2 MP"]),
        ("Hindrance", ["0.25", "0.0", "0.5"]),
    ],
)
def test_a_column_of_notes_with_one_of_our_names_is_ignored(load, title, cells):
    rows = "".join(f'00.0{row},0,woods,"{cell}"\n' for row, cell in enumerate(cells))
    with pytest.warns(hexlos.MapWarning, match=f"the column '{title}' is ignored"):
        hexmap = load(f"hex,level,terrain,{title}\n{rows}", terrain={"woods.hindrance": 1})
    assert (hexmap.hindrance.tolist(), hexmap.walls) == ([1, 1, 1], {})


def test_columns_of_zeros_are_values_and_may_run_through_a_hole(load):
    rows = (
        "hex,level,terrain,hindrance,walls\n00.00,0,woods,0.0,0.0\n00.01,,,0,0\n00.02,0,woods,,\n"
    )
    hexmap = load(rows, terrain={"woods.hindrance": 1})
    assert "no height on line 3, so no hex" in hexmap.notes
    assert hexmap.hindrance.tolist() == [0, 0, 1]


def test_a_scenario_adds_and_removes_walls_and_edits_keep_them(write, load):
    write(listed({"01.01": "N=1 S=2 NE=3"}))
    hexmap = load(
        SCENARIO + '[terrain]\nhedge = 4\n[walls]\n"00.01 / 0.0" = "hedge"\n"01/01/01/00" = 0\n'
        '[edits]\n"02.01" = { hole = true }\n"01.02" = { level = 1, terrain = "woods" }',
        "s.toml",
    )
    assert labelled(hexmap) == {"00.00/00.01": 4, "01.01/01.02": 2}


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('[walls]\n"00.00/02.02" = 1', "[walls]: wall '00.00/02.02': those hexes do not touch"),
        ('[walls]\n"00.00/09.09" = 1', "there is no hex '09.09'"),
        ('[walls]\n"00.00" = 1', 'write a wall as "12.34/12.35"'),
        ('[walls]\n"00.00/00.01" = 1.5', "a wall's height is 1.5"),
        ('[walls]\n"00.00/00.01" = 1\n"00.01/00.00" = 2', "twice"),
        ("[terrain]\nwoods = { hindrance = -1 }", "[terrain]: the hindrance of 'woods' is -1"),
        ("[terrain]\nwoods = { hindrence = 1 }", "hindrance"),
        ('[edits]\n"00.00" = { hindrance = 256 }', "hex '00.00': hindrance is 256"),
    ],
)
def test_a_bad_entry_in_a_scenario_is_refused(write, refusal, text, named):
    write(listed({}))
    assert named in refusal(write(SCENARIO + text, "s.toml"))


def test_joined_sheets_keep_walls_and_points_and_may_have_a_wall_between_them(write, load, refusal):
    rows = "hex,level,hindrance,walls\nA01.01,0,,S=1\nA01.02,0,,NE=3\nB01.01,0,4,\nB01.02,0,,N=2\n"
    write(rows)
    scenario = SCENARIO + '[sheets]\nA = {}\nB = { hex = "B01.01", col = 2, row = 2 }'
    hexmap = load(scenario, "s.toml")
    assert labelled(hexmap) == {"A01.01/A01.02": 1, "A01.02/B01.01": 3, "B01.01/B01.02": 2}
    assert hexmap.hindrance[hexmap.id("B01.01")] == 4
    write(rows.replace("NE=3", "NW=3"))
    assert "map.csv: line 3, column walls: there is no hex NW" in refusal(write(scenario, "s.toml"))


def test_joined_sheets_keep_the_walls_of_tiled_maps(write, load):
    write((Path(__file__).with_name("maps") / "tile-walls.tmx").read_text(), "a.tmx")
    sheets = 'A = { source = "a.tmx" }\nB = { source = "a.tmx", hex = "00.00", col = 0, row = 1 }'
    assert labelled(load(f"[sheets]\n{sheets}", "s.toml")) == {
        "A02.00/A03.00": 2,
        "B02.00/B03.00": 2,
    }


def test_points_add_up_in_a_hex_unless_something_solid_stands_there(write, load):
    smoke = {"smoke": {"height": 4, "hindrance": 2}}
    write("# terrain.woods.hindrance = 1\n" + NAMES)
    for hexmap in (
        load(SCENARIO + "[terrain]\nsmoke = { height = 4, hindrance = 2 }", "s.toml"),
        load(SCENARIO + "[terrain]\nsmoke.hindrance = 2", "s.toml", terrain={"smoke": 4}),
        load(NAMES, "bare.csv", terrain={"woods.hindrance": "1", **smoke}),
    ):
        assert hexmap.obstacle.tolist() == [3, 4, 3, 3, 0]
        assert hexmap.hindrance.tolist() == [1, 3, 0, 1, 0]


def test_a_column_and_an_edit_override_the_terrains_points(write, load, refusal):
    rows = "hex,level,terrain,hindrance\n00.00,0,woods,\n00.01,0,woods,0\n00.02,0,town,7\n"
    assert load(rows, terrain={"woods": {"hindrance": 2}}).hindrance.tolist() == [2, 0, 7]
    edits = '[edits]\n"00.00" = { hindrance = 9 }\n"00.02" = { terrain = "woods" }'
    hexmap = load(f"{SCENARIO}[terrain]\nwoods.hindrance = 2\n{edits}", "s.toml")
    assert hexmap.hindrance.tolist() == [9, 0, 2]
    assert "line 4, column hindrance: '-7'" in refusal(write(rows.replace("7", "-7")))
    assert "line 2, column hindrance: 'l'" in refusal(write(rows.replace("woods,\n", "woods,l\n")))


@pytest.mark.parametrize("line", ["# rules.heights = 0,1,10,,", '"# rules.heights = 0";"1";"10"'])
def test_a_line_of_heights_survives_a_spreadsheet(load, line):
    assert load(f"{line}\n1,2\n").rules == hexlos.Rules(heights=(0, 1, 10))


@pytest.mark.parametrize("built", [False, True])
@pytest.mark.parametrize("layout", ["even-q", "odd-r"])
def test_convert_keeps_walls_points_and_rules(cli, write, tmp_path, layout, built):
    write(listed({"01.01": "NE=1 SE=2 SW=3 NW=4"}, f"# layout = {layout}\n"))
    source = write(
        SCENARIO + "[terrain]\nwoods = { height = 2, hindrance = 1 }\n"
        '[edits]\n"00.00" = { terrain = "woods" }\n"02.02" = { obstacle = 1, hindrance = 5 }\n'
        '"00.02" = { terrain = "woods", hindrance = 0 }\n'
        "[rules]\nheights = [0, 1, 10]\nhindrance_limit = 6",
        "s.toml",
    )
    original = hexlos.load(source)
    if built:
        hexlos.build(original, source := tmp_path / "s.h5").close()
    facts = json.loads(cli("convert", source, tmp_path / "out.csv", "--json").stdout)
    assert (facts["hindrance_hexes"], facts["walls"]) == (2, 4)
    back = hexlos.load(tmp_path / "out.csv")
    assert back.rules == hexlos.Rules(heights=(0, 1, 10), hindrance_limit=6)
    assert (back.walls, back.terrain.points) == (original.walls, {"woods": 1})
    assert back.hindrance.tolist() == [1, 0, 0, 0, 0, 0, 0, 0, 5]


def test_info_counts_hindrance_and_walls(cli, write):
    path = write("hex,level,terrain,walls\n00.00,0,woods,S=1\n00.01,0,,\n")
    report = cli("info", path, "--no-estimate", "--terrain", "woods.hindrance=1").stdout
    assert "Hindrance  in 1 of the hexes\nWalls      1\n" in report
