"""A user's rule reaches a map from a scenario or option lines, and survives `convert`."""

import csv
import io

import pytest

import hexlos

GRID = "0,0 woods,0 corn,0\n"
RULE_FILE = """\
[rules]
name = "Hedgerows"
slopes = "chart.csv"
hindrance_limit = 6
[rules.blocks]
blind = "run <= shadow(rise, range % 4)"
[rules.tables]
shadow = [[1, 2], [2, 3]]
[terrain]
corn = { height = 1, hindrance = 2 }
"""
HEDGEROWS = {
    "slopes": [[4, 2], [6, 4]],
    "hindrance_limit": 6,
    "blocks": {"blind": "run <= shadow(rise, range % 4)"},
    "tables": {"shadow": [[1, 2], [2, 3]]},
    "terrain": {"corn": {"height": 1, "hindrance": 2}},
}
AWKWARD = {
    "slopes": [[3]],
    "blocks": {
        "Z first": "(run <= max(-1,-row(1, run))\n or range %20 == 0) ",
        "a-second": "run <= flat_list(rise)",
    },
    "tables": {"row": [[-1, -2]], "flat_list": [7]},
    "terrain": {"corn": 1, "st. john's, wort": {"hindrance": 2}},
    "corners": True,
    "units_block": "any",
    "hindrance_total": "max",
    "heights": (0, 2),
    "overtop": False,
}


@pytest.fixture
def beside(write):
    write(RULE_FILE, "rules/Mine.toml")
    write(",1,2\n1,4,2\n2,6,4\n", "rules/chart.csv")
    write(GRID, "a.csv")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("s.toml", '[map]\nsource = "a.csv"\n[rules]\nname = "rules/Mine.toml"'),
        (
            "rules/s.toml",
            '[map]\nsource = "../a.csv"\n' + RULE_FILE.replace("[terrain]", "[rules.terrain]"),
        ),
        ("b.csv", "# rules = rules/Mine.toml\n" + GRID),
        ("b.csv", "# rules.name = rules/Mine.toml\n" + GRID),
    ],
    ids=["named", "written out", "line", "name line"],
)
def test_a_map_names_a_rule_file_or_holds_its_keys(load, beside, name, text):
    hexmap = load(text, name)
    assert hexmap.rules == hexlos.Rules("Hedgerows", **HEDGEROWS)
    assert (hexmap.obstacle.tolist(), hexmap.hindrance.tolist()) == ([0, 3, 1, 0], [0, 0, 2, 0])


def test_other_lines_override_the_file_whatever_their_order(load, beside):
    hexmap = load("# rules.hindrance_limit = 2\n# rules = rules/Mine.toml\n" + GRID)
    assert (hexmap.rules.name, hexmap.rules.hindrance_limit) == ("Hedgerows", 2)


def test_a_rule_files_terrain_is_known_by_flag_too(cli, beside, tmp_path):
    result = cli(
        "info", tmp_path / "a.csv", "--no-estimate", "--rules", tmp_path / "rules/Mine.toml"
    )
    assert "Hedgerows" in result.stdout
    assert "unknown terrain" not in result.stderr


@pytest.mark.parametrize("separator", [None, ",", ";"])
@pytest.mark.parametrize(("name", "keys"), [("Hedgerows", HEDGEROWS), ("12 #1, 100%", AWKWARD)])
def test_a_list_keeps_a_whole_rule_through_a_spreadsheet(
    cli, load, tmp_path, name, keys, separator
):
    rules = hexlos.Rules(name, **keys)
    hexmap = load(GRID, terrain={"corn": 4})
    hexlos.build(hexmap, tmp_path / "a.h5", rules=rules, matrix=False).close()
    cli("convert", tmp_path / "a.h5", tmp_path / "out.csv")
    text = (tmp_path / "out.csv").read_text("utf-8-sig")
    if separator:
        rows, saved = list(csv.reader(text.splitlines())), io.StringIO()
        csv.writer(saved, delimiter=separator).writerows(r + [""] * (9 - len(r)) for r in rows)
        text = saved.getvalue()
    again = load(text, "again.csv")
    assert (again.rules, list(again.rules.blocks)) == (rules, list(rules.blocks))
    assert again.obstacle.tolist() == [0, 3, 4, 0]


def test_woods_under_battletech_are_light_unless_the_map_says(load):
    text = "# rules = battletech\n0 woods,0 heavy woods,0 smoke\n"
    assert (load(text).obstacle.tolist(), load(text).hindrance.tolist()) == ([2] * 3, [1, 2, 1])
    assert load(text, terrain={"woods": 3}).obstacle[0] == 3
    assert hexlos.build(load(text), rules=hexlos.Rules()).map.obstacle[0] == 3


def test_sheets_take_the_terrain_of_their_rules(write, load):
    write("# rules = battletech\n0 woods\n", "a.csv")
    write("0 woods,0 woods\n", "b.csv")
    hexmap = load('[sheets.A]\nsource = "a.csv"\n[sheets.B]\nsource = "b.csv"', "s.toml")
    assert hexmap.obstacle.tolist() == [2, 2]


@pytest.mark.parametrize(
    ("lines", "named"),
    [
        ("# rules = absent.toml", "the rules from line 1: absent.toml: no such file"),
        ("# rules.eye = 1\n# rules.eye = 2", "line 2: rules.eye is set twice"),
        ("# rules.blocks = run < 2", "line 1: write rules.KEY"),
        ("# rules.eyes = 1", "did you mean eye?"),
    ],
)
def test_a_bad_rule_line_is_named(write, refusal, lines, named):
    assert named in refusal(write(f"{lines}\n1,2\n"))
