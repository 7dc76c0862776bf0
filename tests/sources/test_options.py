"""The tables of map options and of rules reach Python, the flags, scenarios and option lines."""

import dataclasses
import inspect
import json
import subprocess
import sys

import pytest

import hexlos
from hexlos.sources.importers import IMPORTERS
from hexlos.sources.options import OPTIONS

GRID = "1,2\n3,4\n"
LIST = "hex,level\n00.00,1\n01.00,2\n00.01,3\n01.01,4\n"


def test_the_signature_of_load_shows_every_option():
    arguments = inspect.signature(hexlos.load).parameters.values()
    keywords = {a.name: a.default for a in arguments if a.kind is a.KEYWORD_ONLY}
    assert keywords == dict.fromkeys(OPTIONS)


def test_importers_take_every_option_and_only_real_ones():
    taken = {name for importer in IMPORTERS for name in importer.takes}
    assert taken <= {*OPTIONS, *(option.group for option in OPTIONS.values())}
    assert [name for name, option in OPTIONS.items() if not {name, option.group} & taken] == []


@pytest.mark.parametrize(
    ("name", "option", "what"),
    [
        ("a.csv", {"nodata": 0}, "a CSV file"),
        ("a.board", {"size": "2x2"}, "a board"),
        ("a.board", {"encoding": "cp1250"}, "a board"),
        ("a.tif", {"decimal": "comma"}, "a raster"),
    ],
)
def test_an_option_that_the_importer_does_not_take_is_refused(write, refusal, name, option, what):
    assert f"`{next(iter(option))}` does not apply to {what}" in refusal(write("x", name), **option)


@pytest.mark.parametrize(
    ("flags", "rule", "value"),
    [
        ("--rules lob", "name", "lob"),
        ("--hexside both", "hexside", "both"),
        ("--no-overtop", "overtop", False),
        ("--max-range 7", "max_range", 7),
        ("--eye 2", "eye", 2),
        ("--heights 0,1,10", "heights", [0, 1, 10]),
        ("--hindrance-limit 6", "hindrance_limit", 6),
    ],
)
def test_a_rule_is_the_same_by_flag_scenario_and_option_line(cli, write, load, flags, rule, value):
    expected = hexlos.Rules(**{rule: value})
    report = cli("info", write(GRID, "a.csv"), "--no-estimate", "--json", *flags.split()).stdout
    assert json.loads(report)["rules"] == json.loads(json.dumps(dataclasses.asdict(expected)))
    scenario = f'[map]\nsource = "a.csv"\n[rules]\n{rule} = {json.dumps(value)}'
    assert load(scenario, "s.toml").rules == expected
    assert load(f"# rules.{rule} = {value}\n{GRID}").rules == expected


@pytest.mark.parametrize(("line", "limit"), [("", None), ("# rules.hindrance_limit = 6\n", 6)])
def test_a_rule_sets_own_limit_goes_with_it(cli, write, line, limit):
    path = write(f"# rules.name = battletech\n{line}{GRID}")
    report = cli("info", path, "--no-estimate", "--json", "--rules", "slope").stdout
    assert json.loads(report)["rules"]["hindrance_limit"] == limit


@pytest.mark.parametrize("body", [GRID, LIST])
@pytest.mark.parametrize(
    "line",
    [
        "# Size: about 6 km across",
        "Size: about 6 km across",
        "# Layout: as on the printed map\n# layout = odd-q",
        '"# Position: north of the town",',
    ],
)
def test_prose_that_starts_like_an_option_is_a_comment(load, ground, line, body):
    hexmap = load(f"{line}\n{body}")
    assert ground(hexmap) == ground(load(body))
    assert "read as a comment" in hexmap.notes[0]


def test_what_may_be_a_slip_in_an_option_is_never_passed_over(write, refusal):
    assert "use one of odd-q, even-q" in refusal(write("# layout: even\n" + GRID))
    assert "line 1: size is" in refusal(write("# size = about 6 km\n" + GRID))


def test_commands_show_notes_with_flags_and_take_the_largest_hex(cli, write):
    report = cli("info", write(GRID), "--no-estimate", "--hex-size", "10000km").stdout
    assert "10000000m a hex" in report
    assert "layout odd-q assumed (--layout)" in report


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_a_tiny_file_keeps_its_letters(load, encoding):
    hexmap = load("–1,2 forêt\n".encode(encoding), terrain={"forêt": 4})
    assert (hexmap.level.tolist(), hexmap.obstacle.tolist()) == ([-1, 2], [0, 4])
    assert any("Windows-1252" in note for note in hexmap.notes) == (encoding == "cp1252")


def test_a_grid_of_true_minus_signs_is_utf_8(load):
    assert load("0,−1,2,−3\n" * 6).level.tolist() == [0, -1, 2, -3] * 6


def test_a_lookup_does_not_import_the_encoding_detector(ridge_file):
    code = "import sys; from hexlos.cli import main; main(sys.argv[1:], standalone_mode=False);"
    code += "print('chardet' in sys.modules)"
    command = [sys.executable, "-c", code, "sees", ridge_file, "38.07", "44.05"]
    assert subprocess.run(command, capture_output=True, text=True).stdout.endswith("False\n")
