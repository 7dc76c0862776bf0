"""The commands, with unit heights, hindrance and walls."""

import json
import re

import numpy as np
import pytest

import hexlos
from tests.walled import STORED, UNSTORED


@pytest.mark.parametrize("heights", [STORED, UNSTORED])
def test_every_question_takes_heights(cli, walled, tmp_path, heights):
    def run(command, *words):
        flags = ("--from-height", heights[0], "--to-height", heights[1], "--json")
        return json.loads(cli(command, walled.path, *words, *flags).stdout)

    seen, label = walled.viewshed(2, heights=heights), walled.map.label
    assert run("viewshed", "02.00")["hexes"] == [label(i) for i in np.flatnonzero(seen)]
    other = np.flatnonzero(seen & ~walled.viewshed(2))[0]
    assert run("sees", "02.00", label(other))["clear"]
    run("export", "--from", "02.00", "-o", tmp_path / "seen.npy")
    assert np.array_equal(np.load(tmp_path / "seen.npy").ravel(), seen)
    caption = run("render", "--from", "02.00", "-o", tmp_path / "a.png", "--width", 480)["caption"]
    assert caption.startswith(f"{seen.sum()} of")
    assert "From unit height {} to unit height {}.".format(*heights) in caption


def test_wrong_usage(cli, walled, tmp_path):
    for words, message in (
        (("sees", walled.path, "02.00", "03.00", "--to-height", -1), "--to-height"),
        (("render", walled.path, "-o", tmp_path / "a.png", "--to-height", 1), "need --from"),
    ):
        result = cli(*words)
        assert result.exit_code == 2
        assert message in result.stderr


def test_the_summary_counts_both_directions_between_unequal_heights(cli, walled):
    facts, count = json.loads(cli("info", walled.path, "--json").stdout), walled.map.hex_count
    for row, (low, high, repeats) in zip(
        facts["by_heights"], [(0, 0, 2), (0, 3, 1), (3, 3, 2)], strict=True
    ):
        assert (row["from_height"], row["to_height"]) == (low, high)
        assert row["pairs"] * repeats == count * (count - 1)
        assert row["visible_pairs"] * repeats == walled.matrix(heights=(low, high)).sum() - count
    assert "pairs, from height 0 to 3" in cli("info", walled.path).stdout


@pytest.fixture(scope="module")
def lane(tmp_path_factory):
    """Under BattleTech: woods of 1 and 2 points, a wall, and open ground."""
    woods = {"obstacle": [[0, 2, 0, 2, 0, 0, 0, 0]], "hindrance": [[0, 1, 0, 2, 0, 0, 0, 0]]}
    hexmap = hexlos.HexMap.from_arrays([[0] * 8], **woods, layout="odd-r")
    path = tmp_path_factory.mktemp("lane") / "lane.h5"
    hexlos.build(hexmap.replace(walls={(5, 6): 2}), path, rules=hexlos.Rules("battletech")).close()
    return path


def test_sees_gives_the_points_under_a_limit(cli, lane):
    assert cli("sees", lane, "00.00", "03.00").stdout == "clear, hindrance 1\n"
    assert cli("sees", lane, "00.00", "04.00").stdout == "blocked\n"
    assert json.loads(cli("sees", lane, "00.00", "04.00", "--json").stdout)["hindrance"] == -1


def test_explain_names_points_walls_and_units_and_no_slopes_in_battletech(cli, lane):
    woods = cli("explain", lane, "00.00", "04.00", "--from-height", 1).stdout
    assert "00.00, height 1 (level 0 + unit 1)" in woods
    assert re.search(r"^01.00 .* 1 point, reaches the limit +<-- blocks$", woods, re.MULTILINE)
    assert re.search(r"^03.00 .* 2 points$", woods, re.MULTILINE)
    wall = cli("explain", lane, "04.00", "07.00").stdout
    assert re.findall(r"^(\S+) .*<-- blocks$", wall, re.MULTILINE) == ["05.00/06.00"]
    assert not re.search("slope|degrees|steep", woods + wall)


@pytest.mark.parametrize("rules", ["battletech", "battletech-diagram"])
def test_battletech_has_a_test_in_place_of_a_table(cli, rules):
    facts = json.loads(cli("table", "--rules", rules, "--json").stdout)
    assert facts["values"] == []
    assert facts["test"] in cli("table", "--rules", rules).stdout
    assert ("run == 1" if rules == "battletech" else ">= climb * run") in facts["test"]
