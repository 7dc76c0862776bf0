import csv

import numpy as np
import pytest

import hexlos

BOARD = """# a comment
size 4 2
option exit_roads_to_pavement false
tag "Woods (Auto)"
hex 0101 0 "" ""
hex 0201 -1 "water:2" "lunar"
hex 0301 1 "woods:1" ""
hex 0401 1 "none:1;woods:3;rough:1;" ""
hex 0102 2 "jungle:2;foliage_elev:1" ""
hex 0202 0 "building:2:8;bldg_cf:40;bldg_elev:5" ""
hex 0302 0 "fuel_tank:1;fuel_tank_elev:4;woods:1" ""
hex 9999 3 "bridge:1;bridge_elev:6" ""
end
"""


def test_a_board_gives_its_levels_and_heights_in_reading_order(load):
    hexmap = load(BOARD.replace("\n", "\r\n"), "a.board")
    assert (hexmap.shape, hexmap.layout, hexmap.label(7)) == ((2, 4), "even-q", "04.02")
    assert (hexmap.hex_size, hexmap.level_height) == (30, 6)
    assert hexmap.level.tolist() == [0, -1, 1, 1, 2, 0, 0, 3]
    assert hexmap.obstacle.tolist() == [0, 0, 2, 3, 1, 5, 4, 0]
    assert hexmap.terrain.name(3) == "woods+rough"


def test_terrain_heights_override_the_boards(load):
    hexmap = load(BOARD, "a.board", terrain={"woods": 0})
    assert hexmap.obstacle.tolist() == [0, 0, 0, 0, 1, 5, 4, 0]


def test_foliage_has_points_unless_something_solid_stands_in_it(load):
    assert load(BOARD, "a.board").hindrance.tolist() == [0, 0, 1, 3, 2, 0, 0, 0]
    changed = load(BOARD, "a.board", terrain={"woods": 0, "jungle": {"hindrance": 5}})
    assert changed.hindrance.tolist() == [0, 0, 0, 0, 5, 0, 0, 0]


def test_heavy_industry_has_its_height_and_a_point(load):
    hexmap = load(BOARD.replace("water:2", "heavy_industrial:4"), "a.board")
    assert (hexmap.obstacle[1], hexmap.hindrance[1]) == (4, 1)


@pytest.mark.parametrize("mode", ["battletech", "battletech-diagram"])
def test_a_real_board_gives_megameks_answers(real_maps, mode):
    with (real_maps.parent / "cases" / "battletech-urbanruins.csv").open() as file:
        pairs = list(csv.DictReader(file))
    a, b = ([pair[end] for pair in pairs] for end in ("from", "to"))
    *heights, expected = (
        np.array([int(pair[name]) for pair in pairs]) for name in ("from_height", "to_height", mode)
    )
    hexmap = hexlos.load(real_maps / "urbanruins.board")
    los = hexlos.build(hexmap, rules=hexlos.Rules(mode, heights=(0, 1)))
    points = los.hindrance(a, b, heights=tuple(heights))
    assert len(pairs) == 17_179
    assert [pairs[i] for i in np.flatnonzero(points != expected)] == []
    assert np.array_equal(los.sees_many(a, b, heights=tuple(heights)), expected >= 0)


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("size 4 2", "size 4 3", "12 hexes, but there are 8"),
        ("size 4 2", "size 99999 99999", "size limit"),
        ("size 4 2", "", "line 5"),
        ("0301 1", "0301 x", "line 7: the level is 'x'"),
        ('"woods:1" ""', '"woods:1', "line 7"),
        ("bldg_elev:5", "bldg_elev:-5", "line 10: bldg_elev"),
    ],
)
def test_a_faulty_board_is_refused(write, refusal, old, new, named):
    assert named in refusal(write(BOARD.replace(old, new), "a.board"))


@pytest.mark.parametrize(
    ("terrain", "height", "points"),
    [
        *((f"smoke:{kind}", 2, 1) for kind in (1, 3, 4, 5, 6)),
        ("smoke:2", 2, 2),
        ("smoke:2;woods:1", 2, 3),
        ("screen:1", 100, 0),
        ("geyser:1", 0, 0),
        ("geyser:2", 3, 3),
    ],
)
def test_smoke_screens_and_geysers_are_as_in_megamek(load, terrain, height, points):
    hexmap = load(BOARD.replace("water:2", terrain), "a.board")
    assert (hexmap.obstacle[1], hexmap.hindrance[1]) == (height, points)


def test_a_board_has_its_games_rules_and_says_what_they_leave_out(load):
    hexmap = load(BOARD.replace("water:2", "planted_fields:1"), "a.board")
    assert hexmap.rules == hexlos.Rules("battletech")
    assert any("planted fields" in note for note in hexmap.notes)
    assert not any("water" in note for note in hexmap.notes)
