"""Flags, and settings made in the page, are saved with the map: a build gives what was shown."""

import base64

import numpy as np
import pytest

import hexlos
from hexlos.editor.actions import ACTIONS
from tests.editor.conftest import Editing

pytestmark = pytest.mark.filterwarnings("ignore::hexlos.MapWarning")

CORN = "# Harvest\n# hex_size = 50m  # paced\n,1,2,3,4\n1,0,0 corn,0,0\n2,0,0,0 woods,1\n"
FILES = {"b.csv": CORN, "b.toml": '[map]\nsource = "source.csv"\nhex-size = "50m"  # paced\n'}
RULE = """\
[rules]
name = "Hedgerows"
slopes = "chart.csv"
hindrance_limit = 6
[rules.blocks]
blind = "run <= Shadow(rise, (range - run) // 4 + 1)"
[rules.tables]
Shadow = [[1, 1, 2], [2, 2, 3]]
[terrain]
corn = { height = 1, hindrance = 2 }
"""
CHART = ",1,2,3\n1,9,5,3\n2,18,9,6\n"


@pytest.fixture(params=FILES)
def path(request, tmp_path):
    (tmp_path / "source.csv").write_text(f"# rules.eye = 1\n{CORN}")
    (path := tmp_path / request.param).write_text(FILES[request.param])
    return path


def built_as_shown(edit):
    assert "# paced" in edit.saved()
    built = hexlos.build(hexlos.load(edit.path))
    assert built.fingerprint == edit.draft.get().los.fingerprint and not edit.draft.unsaved
    return built


def test_flags_are_an_unsaved_change(path):
    edit = Editing(path, {"name": "lob", "eye": 0}, terrain={"corn": "1"}, hex_size="80m")
    assert edit.draft.unsaved and not edit.draft.get().los.sees("01.01", "03.01")
    built = built_as_shown(edit)
    assert not built.sees("01.01", "03.01")
    assert (built.rules, built.map.hex_size) == (hexlos.Rules("lob"), 80)


def test_another_hex_size_warns_that_edits_to_a_raster_move(editing, sample_maps):
    source = sample_maps / "jacksboro.tif"
    edit = editing("hills.toml", f"[map]\nsource = '{source}'\nhex_size = '2km'\n")
    edit.draft.set_options({"hex_size": "1500m"})
    edit.paint("terrain", "woods", "05.05").draft.set_options({"level_height": "50m"})
    assert edit.draft.notice is None
    edit.draft.set_options({"hex_size": "2km"})
    assert "other ground" in edit.draft.notice


def test_flags_alone_leave_nothing_to_restore(path):
    Editing(path, {"name": "lob"})
    assert not Editing(path).draft.unsaved


def test_a_flag_that_the_file_needs_is_saved(editing):
    edit = editing("list.csv", "hex;elevation_m\n1.1;1,250\n", decimal="comma", level_height="1m")
    assert edit.saved().startswith("# ") and hexlos.load(edit.path).level.tolist() == [1]


def test_every_setting_is_saved_and_can_be_undone(path):
    edit = Editing(path).paint("level", 2, "04.01").paint("wall", 1, "01.01", "01.02")
    draft, first = edit.draft, edit.draft.text
    for options in (
        {"terrain": {"corn": {"height": 2, "hindrance": 1}}},
        {"terrain": {"corn": {"height": 1}}},
        {"layout": "even-q"},
        {"hex_size": "120 yd"},
        {"level_height": "4m"},
    ):
        draft.set_options(options)
    for values in ({"name": "battletech"}, {"max_range": 9}, {"heights": "0,2"}, {"eye": 0}):
        ACTIONS["rules"](draft, {"values": values})
    built = built_as_shown(edit)
    corn, woods = built.map.id("02.01"), built.map.id("03.02")
    assert (built.map.obstacle[corn], built.map.hindrance[[corn, woods]].tolist()) == (1, [1, 1])
    assert (built.map.layout, built.map.level_height, built.map.level[3]) == ("even-q", 4, 2)
    assert built.rules == hexlos.Rules("battletech", max_range=9, heights=(0, 2))
    while draft.text != first:
        assert draft.history.can_undo
        draft.move(-1)


def test_a_rule_file_is_saved_whole(path, tmp_path):
    files = {"mine.toml": RULE, "chart.csv": CHART}
    sent = {name: base64.b64encode(text.encode()).decode() for name, text in files.items()}
    edit = Editing(path, {"eye": 0})
    with pytest.raises(hexlos.RulesError, match=r"chart\.csv: no such file; choose that file too"):
        ACTIONS["rule_file"](edit.draft, {"files": {"mine.toml": sent["mine.toml"]}})
    ACTIONS["rule_file"](edit.draft, {"files": sent})
    rules = built_as_shown(edit).rules
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert rules == hexlos.Rules.load(tmp_path / "mine.toml")
    ACTIONS["rules"](edit.draft, {"values": {"name": "lob"}})
    assert built_as_shown(edit).rules.name == "lob" and "blind" not in path.read_text()


def test_a_named_rule_file_stays_named(tmp_path, editing):
    for name, text in {"mine.toml": RULE, "chart.csv": CHART, "source.csv": CORN}.items():
        (tmp_path / name).write_text(text)
    edit = editing("s.toml", text := f'{FILES["b.toml"]}[rules]\nname = "mine.toml"\n')
    ACTIONS["rules"](edit.draft, {"values": {"eye": 2}})
    assert edit.saved() == f"{text}eye = 2\n"


@pytest.mark.parametrize(
    ("action", "sent"),
    [
        ("options", {"values": {"hex_size": "100m\n# rules.eye = 3"}}),
        ("options", {"values": {"cover": "other.tif"}}),
        ("options", {"values": {"terrain": {"corn": -1}}}),
        ("options", {"values": []}),
        ("rules", {"values": {"name": "other.toml"}}),
        ("rules", {"values": {"eye": 16000}}),
        ("rule_file", {"files": {"..": ""}}),
        ("resize", {"values": {"size": "3x3"}}),
        ("line_up", {"scan": "a", "matrix": [10**400] * 6}),
    ],
)
def test_a_bad_setting_changes_nothing(path, action, sent):
    draft = Editing(path).draft
    with pytest.raises(hexlos.HexlosError):
        ACTIONS[action](draft, sent)
    assert not draft.unsaved and draft.get().los.map.hex_size == 50


def test_a_painted_height_stays_when_the_level_height_is_set(editing, sample_maps):
    source = f"source = '{sample_maps}/jacksboro.tif'\nhex_size = '3km'\nlevel_height = '5m'"
    edit = editing("r.toml", f"[map]\n{source}\n").paint("level", 120, "03.03")
    edit.saved()
    edit.draft.set_options({"level_height": "30m"})
    assert edit.draft.map.level[edit.draft.map.id("03.03")] == 20


def test_a_new_map_keeps_its_paint_when_it_is_resized(tmp_path):
    edit = Editing(tmp_path / "new.csv", size="5x4", layout="even-q")
    edit.paint("level", 3, "02.02", "05.04").draft.resize({"size": "3x6"})
    assert "leaves out 05.04" in edit.draft.notice and not edit.path.exists()
    edit.saved()
    made = hexlos.load(edit.path)
    assert (made.shape, made.layout) == ((6, 3), "even-q")
    assert list(map(made.label, np.flatnonzero(made.level))) == ["02.02"]
    assert [each.name for each in tmp_path.iterdir()] == ["new.csv"]


def test_only_a_csv_file_can_be_new(cli, tmp_path):
    result = cli("edit", tmp_path / "new.toml")
    assert result.exit_code == 1 and "name a .csv file" in result.stderr


@pytest.mark.parametrize("key", ["tall corn", "tall%20corn", "Tall%20Corn.Height", "tall  corn"])
def test_a_terrain_line_is_changed_however_it_spells_the_name(editing, key):
    text = f"# terrain.{key} = {{}}  # in July\n,1,2\n1,0,0 tall corn\n"
    edit = editing("b.csv", text.format(1))
    edit.draft.set_options({"terrain": {"tall corn": {"height": 2}}})
    assert edit.saved() == text.format(2)


def test_a_value_keeps_its_quotes(editing):
    edit = editing("b.csv", '# layout = "even-q"\n,1,2\n1,0,0\n')
    edit.draft.set_options({"layout": "odd-r"})
    assert edit.saved().startswith('# layout = "odd-r"\n')
