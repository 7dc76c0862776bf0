"""A rule of the user's own goes into a built file, and through all that is done with one."""

import json
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hexlos
from hexlos import Rules
from hexlos.rules.code import encode
from tests.precompute.builds import Stop, built, forking, hills, resumed_share, stop_at
from tests.store.forgery import dataset, directory, read_json, refusals, seal, with_dataset
from tests.store.test_forged import JSON, assert_short, slots

OWN = Rules(
    "hedgerows",
    slopes=[[400, 300, 20], [900, 400, 300]],
    blocks={"near": "run <= shadow(rise)", "far": "rise > depth(1, range) + climb"},
    tables={"shadow": [1, 2], "depth": [[3, 2, 2]]},
    hindrance_limit=4,
    hindrance_total="max",
    units_block="any",
    terrain={"woods": {"height": 2, "hindrance": 1}},
)
FILE = """[rules]
name = "hedgerows"
[rules.blocks]
blind = "run <= {}"
[terrain]
woods = {}
"""
LANE = "hex,level,terrain\n01.01,0,\n01.02,0,woods\n01.03,0,\n01.04,0,\n01.05,4,\n"
MAP = hills(side=20)


def test_the_file_holds_the_whole_rule_in_its_order(saved):
    with hexlos.open(path := saved(built(MAP, OWN))) as los:
        assert (los.rules, list(los.rules.blocks)) == (OWN, ["near", "far"])
        assert np.array_equal(dataset(path.read_bytes(), "rule/code", "<i4"), encode(los.rules))
    assert hexlos.verify(path, MAP).pairs


def test_each_part_of_a_rule_changes_the_fingerprint():
    changes = [
        {},
        {"slopes": [[400, 20, 20], [900, 400, 300]]},
        {"blocks": {"near": "run < shadow(rise)"}},
        {"tables": {"shadow": [1, 3], "depth": [[3, 2, 2]]}},
        {"corners": True},
        {"close_range": 2},
        {"hindrance_total": "sum"},
    ]
    rules = [Rules(**OWN.given() | change) for change in changes]
    assert len({hexlos.build(MAP, rules=r, matrix=False).fingerprint for r in rules}) == len(rules)


@pytest.mark.parametrize(
    ("name", "fingerprint"),
    [
        ("slope", "aea67942fcbf711e3982901b03a0816b"),
        ("lob", "49bb7758f2cb6de18ab3a4f930f9792c"),
        ("exact", "a573ad60bdb309201a1eb5028f33842e"),
        ("battletech", "cc0a2b86c76f47788b433c19b785b52a"),
        ("battletech-diagram", "025ddf11aa3f3124bb2651ece8822bb5"),
    ],
)
def test_a_built_in_set_is_stored_as_the_release_before_rule_files_stored_it(
    name, fingerprint, tmp_path
):
    hexmap = hexlos.HexMap.from_arrays(np.arange(30).reshape(5, 6) % 4)
    los = hexlos.build(hexmap, tmp_path / "map.h5", rules=Rules(name), matrix=False)
    stored = read_json(los.path.read_bytes())["rules"].keys() - {"hindrance_limit"}
    assert stored == {"name", "hexside", "overtop", "max_range", "eye", "sightline"}
    assert los.fingerprint == fingerprint


def test_peak_to_peak_lines_have_no_code(complete):
    assert "rule/code" not in directory(complete)


def test_a_rule_file_through_every_command(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("lane.csv").write_text(LANE)
    Path("own.toml").write_text(FILE.format(1, 2))
    for name in ("lane.h5", "first.h5"):
        assert cli("build", "lane.csv", "--rules", tmp_path / "own.toml", "-o", name).exit_code == 0
    facts = json.loads(cli("info", "lane.h5", "--json").stdout)
    assert facts["rules"]["blocks"] == {"blind": "run <= 1"}
    assert hexlos.open("lane.h5").map.obstacle.max() == 2
    assert cli("verify", "lane.h5", "--map", "lane.csv").exit_code == 0
    assert (
        "being read"
        in cli("build", "lane.csv", "--rules", "own.toml", "-o", "own.toml", "--force").stderr
    )

    Path("own.toml").write_text(FILE.format(0, 1))
    assert "stale" in cli("verify", "lane.h5", "--map", "lane.csv").stderr
    assert json.loads(cli("update", "lane.h5", "lane.csv", "--json").stdout)["opened"] > 0
    cli("build", "lane.csv", "--rules", "own.toml", "-o", "fresh.h5")
    assert Path("lane.h5").read_bytes() == Path("fresh.h5").read_bytes()
    assert "run <= 1" in cli("diff", "first.h5", "lane.h5").stdout
    assert json.loads(cli("diff", "first.h5", "lane.h5", "--json").stdout)["opened"] > 0
    assert cli("export", "lane.h5", "-o", "matrix.h5").exit_code == 0


def test_a_build_gives_woods_the_rules_height_unless_the_map_has_its_own(tmp_path):
    (tmp_path / "lane.csv").write_text(LANE)
    for terrain, expected in ((None, (2, 1)), ({"woods": 5}, (5, 0))):
        hexmap = hexlos.load(tmp_path / "lane.csv", terrain=terrain)
        los = hexlos.build(hexmap, tmp_path / "m.h5", rules=Rules("battletech"), matrix=False)
        assert (los.map.obstacle[1], los.map.hindrance[1]) == expected
        assert read_json(los.path.read_bytes())["terrain"]["heights"]["woods"] == expected[0]
        assert los.map.replace(terrain={0: "woods"}).obstacle[0] == expected[0]
        assert hexlos.verify(los.path, hexmap).bytes
        assert hexlos.update(los.path, hexmap).hexes == 0


def test_workers_and_resuming_tell_rules_of_one_name_apart(tmp_path):
    path, other = tmp_path / "map.h5", Rules(**OWN.given() | {"blocks": {"near": "run < 3"}})
    for rules, resumes in ((other, False), (OWN, True)):
        with pytest.raises(Stop):
            hexlos.build(MAP, path, rules=rules, progress=stop_at(0.4))
        with ProcessPoolExecutor(1, forking()) as pool:
            assert bool(resumed_share(hexlos.build, MAP, path, rules=OWN, executor=pool)) == resumes
        assert path.read_bytes() == built(MAP, OWN)


def test_an_update_equals_a_rebuild(saved):
    edited = MAP.replace(level={50: 9})
    assert hexlos.update(path := saved(built(MAP, OWN)), edited).closed
    assert path.read_bytes() == built(edited, OWN)


def with_rules(change):
    meta = read_json(built(MAP, OWN))
    meta["rules"] |= change
    return with_dataset(built(MAP, OWN), "meta", json.dumps(meta).encode())


@pytest.mark.parametrize(
    "change",
    [
        {"blocks": [["x", "__import__('pathlib').Path('ran').touch()"]]},
        {"blocks": [["x", "rise > 9**9**9"]]},
        {"blocks": [["x", "(" * 400 + "rise > 1" + ")" * 400]]},
        {"blocks": [["x", "rise > " + "-" * 900 + "1"]]},
        {"blocks": [[f"x{n}", "rise > 1"] for n in range(10_000)]},
        {"tables": [["shadow", [[1] * 1000] * 1000]]},
        {"slopes": "lane.csv"},
        {"name": "own.toml"},
        {"name": "lob"},
    ],
    ids=lambda change: str(change)[:30],
)
def test_a_forged_rule_is_damage(change, saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    [message] = refusals(saved(with_rules(change)))
    assert "is damaged" in message
    assert_short([message])
    assert not list(tmp_path.iterdir())


@settings(max_examples=40)
@given(st.integers(0, 70), JSON)
def test_any_rule(saved, place, value):
    rules = read_json(built(MAP, OWN))["rules"]
    places = list(slots(rules))
    container, key = places[place % len(places)]
    container[key] = value
    assert_short(refusals(saved(with_rules(rules))))


@pytest.mark.parametrize("seed", range(3))
def test_any_thresholds(seed, saved):
    forged = bytearray(built(MAP, OWN))
    need = dataset(forged, "thresholds", "<i2")
    need[:] = np.random.default_rng(seed).choice([-32768, -1, 0, 1, 5, 32767], len(need))
    assert_short(refusals(saved(seal(forged))))
    short = with_dataset(built(MAP, OWN), "thresholds", bytes(2 * (MAP.grid.diameter + 1)))
    assert "wrong size" in refusals(saved(short))[0]
