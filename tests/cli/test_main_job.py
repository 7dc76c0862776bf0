"""The commands, as a scenario designer uses them."""

import json
import re

import pytest

import hexlos
from hexlos.cli import COMMANDS

KNOLL = "hex,level,terrain\n01.01,0,\n01.02,0,woods\n01.03,1,\n02.01,0,\n02.02,0,\n02.03,0,crest\n"


@pytest.fixture
def folder(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "knoll.csv").write_text(KNOLL)
    assert cli("build", "knoll.csv").exit_code == 0
    return tmp_path


def test_build_ends_with_a_summary(cli, folder):
    summary = cli("build", "knoll.csv", "-o", "other.h5", "--threads", 1).stdout
    for expected in (
        "other.h5",
        "6 hexes",
        "330ft",
        "odd-q",
        "assumed",
        "% of 15 pairs",
        "on 1 thread",
    ):
        assert expected in summary
    assert sorted(path.name for path in folder.iterdir()) == ["knoll.csv", "knoll.h5", "other.h5"]


def test_flags_override_a_scenarios_rules(cli, folder):
    (folder / "s.toml").write_text('[map]\nsource = "knoll.csv"\n[rules]\nname = "lob"\neye = 2\n')
    flags = ("--hexside", "both", "--no-overtop", "--max-range", 7, "--eye", 0)
    assert cli("build", "s.toml", *flags).exit_code == 0
    assert hexlos.open("s.h5").rules == hexlos.Rules(
        "lob", hexside="both", overtop=False, max_range=7
    )


def test_answers(cli, folder):
    for target, answer in (("01.03", "blocked"), ("1.2", "clear")):
        result = cli("sees", "knoll.h5", "01.01", target)
        assert (result.exit_code, result.stdout) == (0, answer + "\n")
    assert cli("viewshed", "knoll.h5", "01.01").stdout.split() == [
        "01.01",
        "02.01",
        "01.02",
        "02.02",
    ]
    assert json.loads(cli("viewshed", "knoll.h5", "01.01", "01.03", "--json").stdout)["count"] == 6


def test_explain_reads_like_working_the_chart(cli, folder):
    text = cli("explain", "knoll.h5", "01.03", "01.01").stdout
    assert "Lower end   01.01, height 0" in text
    assert "rise 1 over range 2: slope 5 (1.7 degrees, 2.9%)" in text
    assert re.search(r"01.02 +1 +3 +3 +31 +10.3 +18.2 +woods \+3, too steep +<-- blocks", text)
    assert "its slope, 31, is greater than the overall slope, 5" in text


@pytest.mark.parametrize(
    "flags", [[], ["--rules", "lob"], ["--rules", "exact", "--hexside", "both"], ["--max-range", 2]]
)
def test_explain_ends_with_the_verdict_of_sees(cli, folder, flags):
    cli("build", "knoll.csv", *flags)
    labels = re.findall(r"\d\d\.\d\d", KNOLL)
    for a, b in ((a, b) for a in labels for b in labels):
        verdict = cli("explain", "knoll.h5", a, b).stdout.splitlines()[-1]
        assert verdict.lower().startswith(cli("sees", "knoll.h5", a, b).stdout.strip())


def test_info_of_a_map_and_of_its_file(cli, folder):
    of_map, of_file = (
        json.loads(cli("info", name, "--json").stdout) for name in ("knoll.csv", "knoll.h5")
    )
    assert of_map["hexes"] == of_file["hexes"] == 6
    assert of_file["file_bytes"] == (folder / "knoll.h5").stat().st_size
    assert of_file["visible_pairs"] == (hexlos.open("knoll.h5").matrix().sum() - 6) // 2
    assert "for a file of" in cli("info", "knoll.csv").stdout


def test_notes_name_options_as_flags(cli, folder):
    for args in ("info knoll.csv --no-estimate", "build knoll.csv", "build knoll.csv --json"):
        assert "assumed (--layout)" in cli(*args.split()).stdout


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ("build missing.csv", "missing.csv"),
        ("build empty.csv -o knoll.h5", "empty"),
        ("build junk.tif -o knoll.h5", "junk.tif"),
        ("build typo.csv -o knoll.h5", "line 4"),
        ("build knoll.csv -o knoll.csv --force", "being read"),
        ("build knoll.csv -o typo.csv", "--force"),
        ("build knoll.csv -o nowhere/knoll.h5", "no folder"),
        ("build knoll.csv --max-range 0", "max_range"),
        ("build knoll.csv --sightline peak", "peak-to-peak"),
        ("sees knoll.h5 01.01 09.09", "no hex '09.09'"),
        ("viewshed knoll.h5 7", "no hex '7'"),
        ("sees knoll.csv 01.01 01.02", "not a hexlos file"),
        ("explain missing.h5 01.01 01.02", "missing.h5"),
        ("info .", "folder"),
        ("table --hex-size 330", "unit"),
    ],
)
def test_bad_input_gets_a_short_message_and_loses_nothing(cli, folder, args, cause):
    (folder / "empty.csv").touch()
    (folder / "junk.tif").write_bytes(bytes(range(256)))
    (folder / "typo.csv").write_text(KNOLL.replace("01.03,1", "01.03,l"))
    before = {path: path.read_bytes() for path in folder.iterdir()}
    result = cli(*args.split())
    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in result.stderr
    assert len(result.stderr.splitlines()) <= 2
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_wrong_usage_is_status_2(cli, folder):
    for args in (
        "sees knoll.h5 01.01",
        "build knoll.csv --hexside odd",
        "bulid",
        "info knoll.h5 --eye 2",
        "info knoll.h5 --eye 0",
        "info knoll.h5 --no-overtop",
        "info knoll.h5 --first-col 0",
        "verify knoll.h5 --eye 0",
    ):
        assert cli(*args.split()).exit_code == 2


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(cli, command):
    assert re.search(rf"Examples?:.*hexlos {command}", cli(command, "--help").stdout, re.DOTALL)


def test_real_ground_needs_no_flags(cli, real_maps, tmp_path):
    path = tmp_path / "helens.h5"
    assert cli("build", real_maps / "SainteHelens.dem", "-o", path).exit_code == 0
    assert hexlos.verify(path, hexlos.load(real_maps / "SainteHelens.dem")).pairs > 500
