"""A rule as a record: its tests, its tables, its files, and what is refused."""

import dataclasses
import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hexlos
from hexlos import HexMap, Rules, RulesError
from hexlos.rules import RULE_SETS
from hexlos.rules.files import changed_rules
from tests import naive
from tests.random_maps import random_number, random_rules, rich_case

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "rules"
CHART = Path(__file__).with_name("slope-table.csv")
SHADOW = {"shadow": [[1, 1, 2, 2], [2, 2, 3, 4], [2, 3, 4, 6]], "line": [1, 2]}


def row(*level, **fields):
    return HexMap.from_arrays([level], layout="odd-r", **{k: [v] for k, v in fields.items()})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("run", "character 1: 'run' is a number"),
        ("(run > 1) + 1 > 0", "character 2: 'run > 1' is true or false"),
        ("run and rise > 1", "'run' is a number"),
        ("(1 if run > 1 else run > 2) > 0", "'run > 2' is true or false"),
        ("run > rnage", "character 7: 'rnage' is unknown; did you mean range"),
        ("run = 1", "not an expression; to compare, write =="),
        ("run >", "character 6: this is not an expression"),
        ("", "not an expression"),
        ("rise / run > 1", "use //"),
        ("rise // run > 1", "character 9: 'run' is a divisor"),
        ("rise % 0 > 1", "divisor"),
        ("rise // -2 > 1", "divisor"),
        ("rise > 1.5", "'1.5' is not allowed"),
        ("rise ** 2 > 1", "not allowed"),
        ("run in (1, 2)", "not allowed"),
        ("run is 1", "not allowed"),
        ("run ≤ 2", "character 5: '≤' is not allowed"),
        ("run < 2 # or rise > 3", "'#' is not allowed"),
        ("__import__('os').getpid() > 0", "not allowed"),
        ("[x for x in range(9)] > 0", "not allowed"),
        ("abs(run) > 1", "calls no table"),
        ("shadwo(1, 1) > run", "did you mean shadow"),
        ("shadow(rise) > run", "two indices"),
        ("line(rise, 1) > run", "one index"),
        ("shadow > run", "is a table"),
        ("shadow[1] > run", "not allowed"),
        ("min(rise) > 1", "two numbers"),
        ("min(rise, 1, key=1) > 1", "not allowed"),
        ("rise * rise * rise * rise > 1", r"could pass 2\^53"),
        ("rise > 99999999999999999999", r"could pass 2\^53"),
        ("run > " + "1 + " * 300 + "1", "limit is 1,000 characters"),
        ("max(" + "1," * 200 + "1) > run", "too long"),
        ("-" * 900 + "1 > run", "nested too deeply"),
        ("(" * 400 + "run > 1" + ")" * 400, "not an expression"),
        ("rise == 1", "climb 0, run 1 and range 2, a rise of 1 is in the way, but one of 2 is not"),
        ("rise < 500", "a rise of 499 is in the way, but one of 500 is not"),
        ("range > 200 and rise == 2", "range 201, a rise of 2"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_test_is_refused_with_the_place(text, message):
    with pytest.raises(RulesError, match=message) as refusal:
        Rules(blocks={"mine": text}, tables=SHADOW)
    assert "test mine" in str(refusal.value)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"name": "mine"}, "needs slopes or blocks"),
        ({"name": "batletech"}, "did you mean battletech"),
        ({"name": "mine.toml"}, "Rules.load"),
        ({"name": "a\nb", "slopes": "exact"}, "the rule's name"),
        ({"name": "lob", "close_range": 4}, "`close_range` cannot be set.*hexlos rules lob"),
        ({"name": "battletech", "corners": False}, "`corners` cannot be set"),
        ({"name": "exact", "blocks": {"a": "run < 2"}}, "`blocks` cannot be set"),
        ({"slopes": "exact", "corners": True, "close_range": 2}, "drop one"),
        ({"slopes": "exact", "close_range": 5}, "from 0 to 4"),
        ({"slopes": "exact", "corners": 1}, "true or false"),
        ({"slopes": "chart.csv"}, "give rows of numbers"),
        ({"slopes": []}, "give rows of numbers"),
        ({"slopes": [1, 2]}, "give rows of numbers"),
        ({"slopes": [[2, 1], [3]]}, "row 2 of slopes has 1 value, but row 1 has 2"),
        ({"slopes": [[2, -1]]}, "row 1, column 2 of slopes is -1"),
        ({"slopes": [[2.5]]}, "whole number"),
        ({"slopes": [[1, 2]]}, "increase as the run grows, but rise 1 over run 1 has 1"),
        ({"slopes": [[2], [1]]}, "decrease as the rise grows.*rise 2 over run 1 has 1"),
        ({"slopes": [[1] * 300] * 300}, "too large"),
        ({"slopes": [[n] for n in range(5000)]}, "too many different values"),
        ({"blocks": "run < 2"}, "a table of names"),
        ({"blocks": {"a": True}}, "in quotes"),
        ({"blocks": {"wall": "run < 2"}}, "a reason already"),
        ({"blocks": {"clear": "run < 2"}}, "a reason already"),
        ({"blocks": {"=1": "run < 2"}}, "a test's name"),
        ({"blocks": {f"t{n}": "run < 2" for n in range(17)}}, "the limit is 16"),
        ({"blocks": dict.fromkeys("ab", "max(" + "1," * 70 + "1) > run")}, "together"),
        ({"slopes": "exact", "tables": {"min": [1]}}, "a table's name"),
        ({"slopes": "exact", "tables": {"t": [1, [2]]}}, "row 2, column 1 of t"),
        ({"slopes": "exact", "tables": {n: [0] * 30000 for n in "abc"}}, "too large"),
        ({"hindrance_total": "most"}, "sum, max"),
        ({"units_block": True}, "or any"),
        ({"units_block": "all"}, "or any"),
        ({"terrain": {"woods": {"hight": 1}}}, "did you mean height"),
        ({"terrain": {"w" * 81: 1}}, "the limit is 80"),
        ({"terrain": {"woods": -1}}, "the height of 'woods'"),
    ],
    ids=lambda keys: str(keys)[:50],
)
def test_a_bad_record_is_refused(keys, message):
    with pytest.raises(RulesError, match=message):
        Rules(**keys)


WORDS = ["rise", "climb", "run", "range", "shadow", "line", "min", "max", "if", "else", "and", "or"]
WORDS += [
    "not",
    "True",
    "0",
    "1",
    "7",
    "9" * 15,
    *[
        "(",
        ")",
        "(",
        ")",
        ",",
        "+",
        "-",
        "*",
        "//",
        "%",
        "<",
        "<=",
        "==",
        "!=",
        ">",
        ".",
        "[",
        "]",
        ":",
    ],
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join) | st.text(max_size=20))
def test_any_text_is_refused_or_means_what_it_does_in_python(text):
    try:
        rules = Rules(blocks={"mine": text}, tables=SHADOW)
    except RulesError:
        return
    in_python = naive.own_test(rules, 1)
    for values in ((1, 0, 1, 2), (5, 9, 3, 8), (32000, 32000, 6000, 6144)):
        assert rules.rule_set.tests[0].holds(*values) == in_python(*values)


@pytest.mark.parametrize("seed", range(8))
def test_every_operation_beyond_the_tables_that_the_walks_keep(seed):
    random = np.random.default_rng(seed)
    tables = {"line": [3, -2, 7], "grid": [[1, 50], [-4, 9]]}
    text = f"rise * 10000000000 > {random_number(random, 3)} % 97 * 10000000000"
    rules = Rules(blocks={"mine": text}, tables=tables, overtop=False)
    hexmap = row(*random.integers(0, 3, 230).cumsum() % 90 * (random.random(230) < 0.1))
    ids = np.arange(230)
    expected = naive.sees(hexmap, rules, ids[:8, None], ids)
    assert np.array_equal(hexlos.live(hexmap, rules).sees_many(ids[:8, None], ids), expected)
    assert np.array_equal(hexlos.build(hexmap, rules=rules).matrix()[:8], expected)


def test_a_taller_top_that_stops_blocking_only_far_out_stops_the_build():
    rules = Rules(blocks={"odd": "range == 7 * 10 and rise == 2"})
    with pytest.raises(RulesError, match="range 70, a rise of 2"):
        hexlos.build(row(*[0] * 80), rules=rules)


def test_rules_are_plain_frozen_values():
    rules = Rules(blocks={"b": "run < 2", "a": "run < 3"}, tables={"t": np.eye(2, dtype=int)})
    assert (rules.name, list(rules.blocks), rules.corners) == ("custom", ["b", "a"], False)
    as_json = json.loads(json.dumps(dataclasses.asdict(rules)))
    same = {rules, Rules(**as_json), Rules(**rules.given()), pickle.loads(pickle.dumps(rules))}
    assert len(same) == 1
    with pytest.raises(TypeError, match="cannot be changed"):
        rules.blocks["a"] = "run < 9"


@pytest.mark.parametrize("name", RULE_SETS)
def test_a_built_in_set_printed_as_a_file_gives_the_same_answers(name, cli, tmp_path):
    (tmp_path / "mine.toml").write_text(cli("rules", name).stdout)
    mine, (_, hexmap, _) = Rules.load(tmp_path / "mine.toml"), rich_case(3, name)
    assert mine.name == f"my-{name}"
    assert mine.all_terrain == Rules(name).all_terrain
    ids = np.flatnonzero(hexmap.present)
    found = hexlos.build(hexmap, rules=mine).hindrance(ids[:, None], ids)
    assert np.array_equal(found, naive.points(hexmap, Rules(name), ids[:, None], ids))


@pytest.mark.parametrize(
    "resaved",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace(",", ";").replace("\n", "\r\n"),
        lambda text: "Slope Table,,\n,,\n" + text.replace(",", " , ") + "\n,,\nSee rule 4.2\n",
        lambda text: "".join(f",{line},\n" for line in text.splitlines()),
        lambda text: text.replace(",", "\t").replace("diff", "").replace("\n0" + "\t0" * 16, ""),
    ],
)
def test_a_printed_table_in_csv(resaved, tmp_path):
    (tmp_path / "chart.csv").write_text(resaved(CHART.read_text()), "utf-8", newline="")
    (tmp_path / "mine.toml").write_text('[rules]\nslopes = "chart.csv"')
    assert Rules.load(tmp_path / "mine.toml").slopes == Rules("lob").rule_set.slopes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rise,1,3\n1,4,2", "line 1: run 2 should come next, not '3'"),
        ("rise,1,2\n1,4,2\n3,5,3", "line 3: rise 2 should come next"),
        ("rise,1,2\n1,4", "line 2 has 1 slopes, but there are 2 runs"),
        ("rise,1,2\n1,4,x", "line 2: 'x' is not a whole number"),
        ("rise,1,2\n0,1,0\n1,4,2", "a rise of 0 has the slope 0"),
        ("rise,1,2\n1,4,2\n2 9 8", "line 3: rise 2 should come next"),
        ("rise,1,>2\n1,4,2", "run 2 should come next, not '>2'"),
        ("rise,1,2\n", "no row of slopes"),
        ("4,2\n6,4", "no line has the runs"),
        ("rise,1-999999999\n1,4", "too large"),
    ],
)
def test_a_bad_table_in_csv(text, message, tmp_path):
    (tmp_path / "chart.csv").write_text(text)
    with pytest.raises(RulesError, match=f"chart.csv: .*{message}"):
        changed_rules(None, {"slopes": "chart.csv"}, tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('name = "mine"', r"name belongs under \[rules\]"),
        ("[terrain]\nwoods = 1", r"needs a \[rules\] table"),
        ("[rule]\neye = 1", "did you mean rules"),
        ('[rules.blocks]\na = "run < 2"\nhexside = "both"', "hexside is among the tests"),
        ("[rules]\neyes = 1", "did you mean eye"),
        ("[rules\n", "not valid TOML"),
        ('[rules]\nname = "mine.toml"', "Rules.load"),
        ('[rules]\nslopes = "gone.csv"', "gone.csv: no such file"),
        ('[rules]\nslopes = "file://chart.csv"', "must be local"),
        ('[rules.blocks]\nblind = "run <"', "in the test blind, at character 6"),
    ],
)
def test_a_bad_rule_file(text, message, tmp_path):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(RulesError, match=f"mine.toml: .*{message}"):
        Rules.load(tmp_path / "mine.toml")


def test_a_set_is_replaced_whole_and_other_keys_stay():
    board = Rules("battletech", heights=(0, 1))
    mine = changed_rules(board, {"name": str(EXAMPLES / "muskets.toml"), "hexside": "either"})
    assert (mine.heights, mine.hindrance_limit, mine.hexside) == ((0, 1), None, "either")
    assert mine.slopes[0] == (12, 6, 4, 3, 3, 2, 2, 2, 1)
    assert changed_rules(mine, {"name": "lob"}) == Rules("lob", heights=(0, 1), units_block="any")
    assert changed_rules(board, {"slopes": "exact"}) == Rules(slopes="exact", heights=(0, 1))
    assert changed_rules(mine, {"close_range": 2}) == dataclasses.replace(mine, close_range=2)


def test_tests_and_tables_are_laid_over_a_file_one_at_a_time():
    more = {"blocks": {"far": "run > far(rise)"}, "tables": {"far": [9]}}
    rules = changed_rules(None, {"name": "hedgerows.toml", **more}, EXAMPLES)
    assert (list(rules.blocks), list(rules.tables)) == (["blind", "far"], ["far", "shadow"])
    assert rules != dataclasses.replace(rules, blocks=dict(reversed(rules.blocks.items())))


def test_reasons_rank_as_written_and_show_their_numbers():
    blocks = {"far": "run > 2", "blind": "run <= shadow(rise, (range - run) // 4 + 1)"}
    rules = Rules(blocks=blocks, tables=SHADOW)
    sight = hexlos.live(row(0, 1, 0, 2, 0, 0, 3), rules).explain(0, 6)
    assert [passed.blocks for passed in sight.line] == ["blind", None, "far", None, None]
    assert (sight.reason, sight.blocker) == ("far", "03.00")
    assert hexlos.live(row(0, 1, 0, 0, 0, 0, 3), rules).explain(0, 6).verdict == (
        "Blocked by 01.00: its top, 1, is in the way by the test blind: run <= shadow(rise, "
        "(range - run) // 4 + 1), with rise 1, run 1, range 6, shadow(1, 2) = 1."
    )


def test_a_games_own_slopes_are_shown_as_printed_and_with_no_degrees():
    sight = hexlos.live(row(0, 1, 0, 2), Rules(slopes=[[40000, 20], [60000, 30000]])).explain(0, 3)
    assert sight.verdict.endswith("its slope, 40000, is greater than the overall slope, 30000.")
    assert sight.overall_degrees is sight.line[0].percent is None


def test_with_the_greatest_points_the_first_hex_at_the_limit_blocks():
    hexmap = row(*[0] * 5, obstacle=[0, 1, 1, 1, 0], hindrance=[0, 2, 3, 5, 0])
    sight = hexlos.live(hexmap, Rules(hindrance_limit=3, hindrance_total="max")).explain(0, 4)
    assert (sight.reason, sight.blocker, sight.hindrance) == ("hindrance", "02.00", 5)


@pytest.mark.parametrize("name", ["hedgerows", "muskets"])
def test_a_built_file_keeps_its_rule_when_the_rules_files_are_gone(
    name, cli, sample_maps, tmp_path
):
    folder = Path(shutil.copytree(EXAMPLES, tmp_path / "rules"))
    rules, built = Rules.load(folder / f"{name}.toml"), tmp_path / "ridge.h5"
    flags = "--rules", folder / f"{name}.toml", "--units-block", "2"
    assert cli("build", sample_maps / "ridge.csv", "-o", built, *flags).exit_code == 0
    assert name in cli("table", *flags[:2]).stdout
    shutil.rmtree(folder)
    assert cli("verify", built).exit_code == 0
    with hexlos.open(built) as los:
        assert los.rules == dataclasses.replace(rules, units_block=2)
        ids = np.arange(los.map.hex_count)
        assert np.array_equal(los.viewshed(900), naive.sees(los.map, los.rules, 900, ids))


def test_random_rules_survive_a_built_file(tmp_path):
    for seed in range(5):
        rules = random_rules(np.random.default_rng(seed), "own tests")
        hexlos.build(row(0, 1, 2), tmp_path / f"{seed}.h5", rules=rules).close()
        with hexlos.open(tmp_path / f"{seed}.h5") as los:
            assert (los.rules, list(los.rules.blocks)) == (rules, list(rules.blocks))
