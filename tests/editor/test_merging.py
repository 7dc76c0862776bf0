"""Unsaved work meets a file that has changed, or a command that has ended."""

import os

import pytest

import hexlos
from hexlos.protocol.refusals import Refusal
from tests.editor.conftest import Editing
from tests.editor.test_saving import GRID, SCENARIO

pytestmark = pytest.mark.filterwarnings("ignore::hexlos.MapWarning")

OVER_FIELD = '[map]\nsource = "field.csv"\n'
METRES = "hex,elevation_m\n1.1,300\n1.2,322\n1.3,360\n"


@pytest.fixture(params=["while it runs", "between two runs"])
def merge(request):
    def read_again(edit):
        if request.param == "between two runs":
            return Editing(edit.path)
        edit.draft.merge()
        return edit

    return read_again


def test_a_file_that_has_changed_is_refused_and_can_be_merged(editing, merge):
    edit = editing("grid.csv", GRID).paint("level", 9, "01.01")
    edit.path.write_text(theirs := GRID.replace(",,1", ",,6"))
    with pytest.raises(Refusal, match="has changed"):
        edit.draft.save()
    edit.draft.follow_file()
    assert edit.path.read_text() == theirs and edit.draft.outdated
    assert merge(edit).saved().splitlines()[2:] == ["1,9,1 Woods+Crest,2", "2,0,,6"]


def test_so_is_a_scenario_whose_source_has_changed(editing, tmp_path):
    (tmp_path / "field.csv").write_text(GRID)
    edit = editing("summer.toml", SCENARIO).paint("level", 9, "01.02")
    (tmp_path / "field.csv").write_text(GRID.replace(",,1", ",,16"))
    with pytest.raises(Refusal, match="names has changed"):
        edit.paint("level", 8, "01.02").draft.save()
    assert edit.path.read_text() == SCENARIO
    edit.draft.merge()
    edit.saved()
    assert hexlos.load(edit.path).level[3:].tolist() == [8, 0, 16]


@pytest.mark.parametrize("name", ["field.csv", "s.toml"])
def test_each_field_is_merged_by_itself(editing, tmp_path, merge, name):
    (tmp_path / "field.csv").write_text(GRID)
    edit = editing(name, OVER_FIELD if name == "s.toml" else GRID)
    edit.paint("terrain", "crest", "01.01").paint("terrain", "town", "03.01")
    (tmp_path / "field.csv").write_text(GRID.replace("1,0,", "1,0 woods,").replace("t,2", "t,7"))
    merge(edit).saved()
    both = hexlos.load(edit.path)
    assert (both.terrain.name(0), both.crest[0], both.obstacle[0]) == ("woods", True, 3)
    assert (both.terrain.name(2), both.level[2]) == ("town", 7)


def test_clashes_are_named(editing, merge):
    edit = editing("grid.csv", GRID).paint("level", 9, "01.01", "01.02")
    edit.paint("terrain", "town", "03.01").draft.set_options({"hex_size": "20m"})
    theirs = GRID.replace("1,0,", "1,4,").replace("2,0,", "2,9,").replace("t,2", "t,2 woods")
    edit.path.write_text(f"# hex_size = 30m\n{theirs}")
    draft = merge(edit).draft
    assert "Both sides changed 01.01 (level), 03.01 (terrain), hex_size; yours" in draft.notice
    assert (draft.map.level[0], draft.map.hex_size) == (9, 20)


def test_a_merge_keeps_their_part_of_a_zone_and_their_holes(editing, merge):
    edit = editing("grid.csv", f"# zones.a = 1.1 2.1\n{GRID}").paint("zone", "a", "01.02", "03.02")
    edit.paint("unzone", "a", "01.01").paint("terrain", "town", "03.02")
    edit.paint("wall", 1, "03.01", "03.02")
    theirs = GRID.replace(",,1", ",,")
    edit.path.write_text(f"# zones.a = 1.1 2.1 3.1\n{theirs}", newline="")
    edit = merge(edit)
    assert "no place for your changes to 03.02, the wall 03.01/03.02" in edit.draft.notice
    assert edit.saved() == f"# zones.a = 2.1 3.1 01.02\n{theirs}"


@pytest.mark.parametrize("name", ["field.csv", "s.toml"])
@pytest.mark.parametrize(
    ("setting", "level"),
    [("level_height = '30m'", 13), ("contours = '310m,380m,500m'", 2)],
)
def test_a_painted_height_outlasts_a_new_level_height(
    editing, tmp_path, merge, name, setting, level
):
    (tmp_path / "field.csv").write_text(METRES)
    form = OVER_FIELD + "{}\n" if name == "s.toml" else "# {}\n" + METRES
    edit = editing(name, form.format("level_height = '5m'")).paint("level", 80, "1.2")
    edit.path.write_text(form.format(setting))
    draft = merge(edit).draft
    assert draft.map.level[1] == level and "Both" not in (draft.notice or "")


def test_plain_levels_do_not_follow_a_new_level_height(editing, merge):
    edit = editing("grid.csv", GRID).paint("level", 9, "01.01")
    edit.path.write_text(f"# level_height = 30m\n{GRID}")
    assert merge(edit).draft.map.level[0] == 9


@pytest.mark.parametrize(
    "theirs",
    [f"# layout = even-q\n{GRID}", GRID.replace("\n1,", "\n0,5,5,5\n1,"), f"{GRID}3,5,5,5\n"],
)
def test_work_is_carried_over_to_another_grid(editing, merge, theirs):
    edit = editing("grid.csv", GRID).paint("level", 9, "03.02").paint("zone", "a", "01.02")
    edit.paint("wall", 2, "03.01", "03.02").path.write_text(theirs)
    grid = hexlos.load(edit.path).grid
    merge(edit).saved()
    both = hexlos.load(edit.path)
    assert both.grid == grid and both.level[both.id("03.02")] == 9
    assert both.zones["a"].tolist() == [both.id("01.02")]
    assert dict(both.walls) == {(both.id("03.01"), both.id("03.02")): 2}


def test_work_with_no_place_is_set_aside_until_it_is_dismissed(editing, merge):
    edit = editing("grid.csv", GRID).paint("level", 9, "03.02", "01.01")
    mine = edit.draft.text
    edit.path.write_text(GRID.replace("2,0,,1\n", ""))
    assert "1,9," in merge(edit).saved()
    draft = Editing(edit.path).draft
    assert draft.set_aside == [mine]
    draft.dismiss()
    assert [each.name for each in edit.path.parent.iterdir()] == ["grid.csv"]


def test_work_that_is_set_aside_does_not_replace_earlier_such_work(editing, merge):
    edit, versions = editing("grid.csv", GRID), []
    for label, theirs in (("03.02", ",1,2,3\n1,0,0,0\n"), ("03.01", ",1,2\n1,0,0\n")):
        versions.append(edit.paint("level", 9, label).draft.text)
        edit.path.write_text(theirs)
        edit = merge(edit)
    assert edit.draft.set_aside == versions
    edit.draft.dismiss()
    assert Editing(edit.path).draft.set_aside == versions[:1]


def test_saved_work_is_kept_once_its_file_has_been_deleted(editing):
    edit = editing("grid.csv", GRID).paint("level", 9, "01.01")
    saved = edit.saved()
    edit.path.unlink()
    assert edit.draft.has_work and not edit.draft.is_kept
    edit.draft.follow_file()
    assert edit.draft.is_kept and Editing(edit.path).draft.text == saved


def test_work_that_a_second_editor_left_is_not_written_over(editing):
    first = editing("grid.csv", GRID)
    left = Editing(first.path).paint("level", 9, "01.01").draft.text
    mine = first.paint("level", 8, "03.02").paint("level", 7, "03.02").draft.text
    restored = Editing(first.path).draft
    assert (restored.text, restored.set_aside) == (mine, [left])


def test_a_deleted_file_is_made_again(editing, merge):
    edit = editing("grid.csv", GRID).paint("level", 9, "01.01")
    edit.path.unlink()
    assert merge(edit).saved().lstrip("\ufeff") == GRID.replace("1,0,", "1,9,")


def test_a_new_map_does_not_replace_a_file_that_has_appeared(tmp_path, merge):
    edit = Editing(tmp_path / "new.csv").paint("level", 9, "01.01")
    edit.path.write_text(GRID, newline="")
    with pytest.raises(Refusal, match="has changed"):
        edit.draft.save()
    assert merge(edit).saved() == GRID.replace("1,0,", "1,9,")


def test_a_file_that_no_longer_loads_leaves_the_work_as_it_is(editing):
    edit = editing("grid.csv", GRID).paint("level", 9, "01.01")
    edit.path.write_text("# layout = slanting\n0,0\n")
    with pytest.raises(hexlos.MapError, match="layout"):
        edit.draft.merge()
    assert edit.draft.map.level[0] == 9 and edit.draft.outdated
    edit.path.write_text(GRID, newline="")
    assert edit.saved() == GRID.replace("1,0,", "1,9,")


def test_restored_work_that_no_longer_loads_is_set_aside(editing, tmp_path):
    (tmp_path / "field.csv").write_text(GRID)
    edit = editing("s.toml", OVER_FIELD).paint("level", 9, "03.02")
    (tmp_path / "field.csv").write_text(GRID.replace("2,0,,1\n", ""))
    draft = Editing(edit.path).draft
    assert "no longer fits" in draft.notice and draft.set_aside == [edit.draft.text]


def test_with_nothing_unsaved_the_file_is_followed(editing):
    edit = editing("grid.csv", GRID)
    for theirs, level in ((GRID.replace("1,0,", "1,14,"), 14), ("", 14), (GRID, 0)):
        edit.path.write_text(theirs)
        edit.draft.follow_file()
        assert edit.draft.get().los.map.level[0] == level and not edit.draft.unsaved


def test_undo_takes_restored_work_back_and_leaves_no_file(editing):
    edit = editing("grid.csv", GRID).paint("level", 9, "01.01")
    draft = Editing(edit.path).draft
    assert draft.map.level[0] == 9 and "restored" in draft.notice
    draft.move(-1)
    assert not draft.unsaved and not draft.recovery.path.exists()


@pytest.mark.parametrize(
    "text", ["", "[]", '{"process": 1, "text": "a"}', '{"process": [], "text": 1}']
)
def test_a_damaged_recovery_file_is_named_and_left(editing, tmp_path, text):
    (recovery := tmp_path / ".grid.csv.unsaved").write_text(text)
    with pytest.raises(hexlos.FileError, match=r"\.grid\.csv\.unsaved .* damaged"):
        editing("grid.csv", GRID)
    assert recovery.read_text() == text


@pytest.mark.skipif(os.name == "nt", reason="links and modes are POSIX's")
def test_the_recovery_file_is_as_private_as_the_map_and_is_never_a_link(editing, tmp_path):
    edit = editing("grid.csv", GRID)
    edit.path.chmod(0o600)
    recovery = edit.paint("level", 9, "01.01").draft.recovery.path
    assert recovery.stat().st_mode & 0o777 == 0o600
    recovery.unlink()
    recovery.symlink_to(other := tmp_path / "other")
    assert "will not outlast" in edit.paint("level", 8, "01.01").draft.warnings[-1]
    assert not other.exists()


@pytest.mark.parametrize("text", [GRID, None], ids=["a file", "a new map"])
def test_the_same_flags_do_not_undo_restored_settings_but_new_ones_apply(tmp_path, text):
    path = tmp_path / "grid.csv"
    if text:
        path.write_text(text)
    draft = Editing(path, {"name": "lob"}, hex_size="80m").draft
    draft.set_options({"hex_size": "20m"})
    draft.set_rules(lambda _: hexlos.Rules("battletech"))
    for _ in range(2):
        restored = Editing(path, {"name": "lob"}, hex_size="80m").draft.map
        assert (restored.hex_size, restored.rules.name) == (20, "battletech")
    assert Editing(path, hex_size="90m").draft.map.hex_size == 90


@pytest.mark.parametrize("size", ["3x3", "7x6"])
def test_a_resized_new_map_is_restored_by_the_same_command(tmp_path, size):
    edit = Editing(tmp_path / "new.csv", size="5x4").paint("level", 3, "02.02")
    edit.draft.resize({"size": size})
    assert Editing(edit.path, size="5x4").draft.text == edit.draft.text
