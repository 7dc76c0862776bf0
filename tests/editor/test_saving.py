"""Save changes what was painted, and no other character."""

import os
import shutil

import numpy as np
import pytest

import hexlos
from tests.editor.conftest import Editing

pytestmark = pytest.mark.filterwarnings("ignore::hexlos.MapWarning")

LIST = """\
Battle of the Mill
# layout = even-q
notes;Hex;Level;owner
"the mill; ""old""
and its yard";01.01; 2;blue
;01.02; 2;
# the east bank
=A1;"02.01"; 0;red
;02.02; 1;
"""
GRID = "# A small field\n,1,2,3\n1,0,1 Woods+Crest,2\n2,0,,1\n"
SCENARIO = """\
# The summer game
[map]
source = "field.csv"  # typed in May

[zones]
ford = ["01.01"]  # wet

[edits]
"3.1" = { level = 5, obstacle = 4 }  # the keep
"@ford" = { level = "-1" }

[walls]
"03.02/03.01" = 2

[rules]
eye = 1
"""
DOTTED = """\
[map]
source = "field.csv"

[edits]
"1.1".level = 3
"1.1".terrain = "town"
"1.1..3.1".level = "+1"

# Places
[zones]
ford = [
    "1.1",  # the mill
    "2.1",  # the weir
]

# How we play
[rules]
eye = 1
"""


def assert_same(one, other):
    for name in ("level", "obstacle", "crest", "hindrance", "present"):
        assert np.array_equal(getattr(one, name), getattr(other, name)), name
    assert dict(one.walls) == dict(other.walls)
    assert {n: ids.tolist() for n, ids in one.zones.items()} == {
        n: ids.tolist() for n, ids in other.zones.items()
    }


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_list_keeps_its_comments_columns_and_encoding(editing, encoding, line_end):
    text = LIST.replace("blue", "Müller, café").replace("\n", line_end)
    edit = editing("list.csv", text, encoding).paint("raise", 3, "01.01", "02.01")
    expected = text.replace("01.01; 2", "01.01; 5").replace('"; 0', '"; 3')
    edit.saved(encoding)
    assert edit.path.read_bytes() == expected.encode(encoding)


def test_a_list_gains_the_columns_and_lines_that_it_needs(editing):
    edit = (
        editing("list.csv", LIST).paint("terrain", "Woods", "01.02").paint("zone", "Mill", "01.01")
    )
    text = edit.paint("wall", 2, "02.01", "02.02").saved()
    assert text.splitlines()[0] == "# zones.mill = 01.01"
    assert text.splitlines()[3:] == [
        "notes;Hex;Level;owner;terrain;walls",
        '"the mill; ""old""',
        'and its yard";01.01; 2;blue;;',
        ";01.02; 2;;woods;",
        "# the east bank",
        '=A1;"02.01"; 0;red;;S=2',
        ";02.02; 1;;;",
    ]
    assert "zones" not in edit.paint("unzone", "mill", "01.01").saved()


@pytest.mark.parametrize(
    ("text", "label", "old", "new"),
    [
        (LIST, "01.02", ";01.02; 2;\n", ""),
        (LIST, "02.01", '=A1;"02.01"; 0;red', '"# Now a hole, but was: =A1;""02.01""; 0;red"'),
        (
            'hex|level|note\n1.1|1|"layout = old\nmill"\n1.2|1|\n2.1|1|\n',
            "1.1",
            '1.1|1|"layout = old\nmill"',
            '"# Now a hole, but was: 1.1|1|""layout = old mill"""',
        ),
        (
            "hex,col,row,level\nmill,1,1,0\nford,2,1,0\nkeep,1,2,0\n",
            "mill",
            "mill,1,1,0",
            '"# Now a hole, but was: mill,1,1,0"',
        ),
    ],
)
def test_a_hole_leaves_a_lines_notes_as_a_comment(editing, text, label, old, new):
    edit = editing("list.csv", text)
    count = edit.draft.map.hex_count
    assert edit.paint("hole", None, label).saved() == text.replace(old, new)
    assert hexlos.load(edit.path).hex_count == count - 1


def test_notes_under_the_title_of_a_field_are_not_painted_over(editing):
    text = "hex,level,terrain,hindrance,walls\n1.1,0,,ask Jo,dry stone\n1.2,0,,,\n"
    edit = editing("list.csv", text).paint("terrain", "woods", "1.1")
    with pytest.raises(hexlos.MapError, match="two columns are named 'walls'; rename one"):
        edit.paint("wall", 1, "1.1", "1.2")
    assert edit.saved() == text.replace(",,ask", ",woods,ask")


def test_a_grid_takes_walls_zones_and_new_hexes(editing):
    edit = editing("grid.csv", GRID).paint("level", 4, "02.01", "02.02")
    edit.paint("wall", 1, "03.02", "03.01").paint("zone", "top row", "01.01", "02.01", "03.01")
    assert edit.paint("terrain", "crest", "01.02").saved() == (
        "# A small field\n# zones.top row = 01.01..03.01\n"
        ",1,2,3\n1,0,4 Woods+Crest,2 S=1\n2,0 crest,4,1\n"
    )
    for _ in range(4):
        edit.draft.move(-1)
    assert edit.saved() == GRID


def test_walls_keep_their_names_whichever_hex_lists_them(editing):
    text = "# terrain.hedge = 1\nhex,level,walls\n0.0,0,SE=hedge S=2\n0.1,0,N=2\n1.0,0,\n"
    edit = editing("walls.csv", text).paint("wall", 0, "0.0", "0.1")
    assert edit.saved() == text.replace(" S=2", "").replace("N=2", "")


def test_heights_in_feet_stay_in_feet_and_new_terrain_drops_an_override(editing):
    text = "col\trow\televation_ft\tterrain\tobstacle\n1\t1\t465\ttown\t7\n2\t1\t431\t\t\n"
    edit = editing("feet.tsv", text).paint("raise", 1, "02.01").paint("terrain", "woods", "01.01")
    assert edit.saved() == text.replace("431", "440").replace("town\t7", "woods\t")


def test_a_name_cannot_become_a_formula_or_a_cell(editing):
    edit = editing("list.csv", "hex,level\n1.1,0\n1.2,0\n").paint("terrain", '=a("b",1)', "1.1")
    text = edit.paint("zone", '=x,"y"#', "1.2").saved()
    assert text.splitlines()[0] == "# zones.%3Dx%2C%22y%22%23 = 1.2"
    assert text.splitlines()[2] == '1.1,0,"\'=a(""b"",1)"'


def test_a_scenario_keeps_its_comments_and_its_source(editing, tmp_path):
    (tmp_path / "field.csv").write_text(GRID)
    edit = editing("summer.toml", SCENARIO).paint("terrain", "town", "03.01")
    text = edit.paint("zone", "ford", "01.02").paint("wall", 0, "03.01", "03.02").saved()
    assert 'ford = ["01.01", "01.02"]  # wet' in text
    assert all(words in text for words in ("# The summer game", "# typed in May", "# the keep"))
    assert "obstacle" not in text and "03.02/03.01" not in text
    assert (tmp_path / "field.csv").read_text() == GRID
    assert hexlos.load(edit.path).level.tolist() == [-1, 1, 5, 0, 0, 1]  # as shown, not lowered
    assert_same(hexlos.load(edit.path), edit.draft.map)


FILES = {
    "list.csv": lambda _: LIST,
    "grid.csv": lambda _: GRID,
    "bare.txt": lambda _: "0 1  2\n\t1 1 0 \n3 3 3",
    "margin.csv": lambda _: "A title\n;;1;2;3\n;1;0;0;0\n;2;;;\n;3;1;1;1\n",
    "letters.csv": lambda _: ",A,B,C\n1,0,,0\n2,1,1,1\n",
    "lettered.csv": lambda _: "hex,level\nA1,0\nC1,0\nB2,1\nC3,2\n",
    "short.csv": lambda _: "hex,level\n1.1,0\n3.1,0\n2.2,1\n3.3,2\n",
    "holes.csv": lambda _: "hex,elevation_m,crest,hindrance\n01.01,5,x,\n03.03,20,,2\n02.02,7",
    "ridge.csv": lambda maps: (maps / "ridge.csv").read_text(),
    "summer.toml": lambda _: SCENARIO,
    "inline.toml": lambda _: 'edits = { "1.1" = { level = 2 } }\nmap.source = "field.csv"',
    "tables.toml": lambda _: '[map]\nsource = "field.csv"\n[Edits."1.1..3.1"]\nlevel = 2\n',
    "dotted.toml": lambda _: DOTTED,
    "raster.toml": lambda maps: f"[map]\nsource = '{maps}/jacksboro.tif'\nhex_size = '3km'",
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", FILES)
def test_whatever_is_painted_loads_back(editing, sample_maps, tmp_path, name, seed):
    (tmp_path / "field.csv").write_text(GRID)
    random, edit = np.random.default_rng(seed), editing(name, FILES[name](sample_maps))
    draft, first = edit.draft, edit.draft.map
    values = {"level": [-2, 7], "raise": [-1, 1], "zone": ["ford", "b c"], "unzone": ["b c"]}
    values |= {"terrain": ["woods", "crest", "clear", "town + old road"], "wall": [0, 1, 3]}
    values |= (
        {"hole": [0]} if first.hex_count > 5 and name not in ("dotted.toml", "bare.txt") else {}
    )
    for step in range(18):
        brush = str(random.choice(list(values)))
        start, hexes = int(random.integers(first.grid.size)), np.flatnonzero(draft.map.present)
        ids = list(range(start, min(start + 4, first.grid.size)))
        if brush == "wall":
            ids = [a := int(random.choice(hexes)), *draft.map.neighbours(a)[:1].tolist()]
        if brush == "hole":
            ids = [int(hexes[-1])] if len(hexes) > 4 else []
        if len(ids) == 2 or brush != "wall":
            draft.paint(None, brush, random.choice(values[brush]).item(), ids)
        if step % 6 == 5:
            draft.save()
            assert_same(hexlos.load(edit.path), draft.map)
    while draft.history.can_undo:
        draft.move(-1)
    draft.save()
    assert_same(hexlos.load(edit.path), first)


def test_what_a_file_cannot_hold_is_refused_whole(editing):
    text = LIST.replace("blue", "Müller, café")
    edit = editing("list.csv", text, "cp1252")
    with pytest.raises(hexlos.MapError, match="cannot hold 'ł'; save the file as UTF-8"):
        edit.paint("terrain", "łąka", "01.01")
    assert not edit.draft.unsaved


@pytest.mark.skipif(os.name == "nt", reason="links and modes are POSIX's")
def test_it_writes_through_a_link_and_keeps_the_mode(tmp_path, sample_maps):
    real = shutil.copy(sample_maps / "ridge.csv", tmp_path / "real.csv")
    real.chmod(0o600)
    (tmp_path / "link.csv").symlink_to(real)
    Editing(tmp_path / "link.csv").paint("level", 9, "01.01").saved()
    assert hexlos.load(real).level[0] == 9 and real.stat().st_mode & 0o777 == 0o600
    assert sorted(path.name for path in tmp_path.iterdir()) == ["link.csv", "real.csv"]


def test_a_raster_is_told_of_scenarios(cli, sample_maps):
    result = cli("edit", sample_maps / "jacksboro.tif")
    assert result.exit_code == 1 and "source = 'jacksboro.tif'" in result.stderr


@pytest.mark.parametrize(
    ("text", "label"),
    [
        (",A,B,C\n1,0,,0\n", "B1"),
        ("hex,level\nA1,0\nC1,0\n", "B1"),
        ("hex,level\n0101,0\n0301,0\n", "0201"),
        ("hex,level\n1.1,0\n3.1,0\n", "2.1"),
        ("hex,col,row,level\nmill,1,1,0\nford,3,1,0\n", "02.01"),
    ],
)
def test_a_new_hex_is_labelled_like_the_others(editing, text, label):
    edit = editing("map.csv", text).paint("level", 4, "02.01").paint("zone", "new", label)
    assert f"# zones.new = {label}\n" in edit.saved()
    assert edit.draft.map.label(1) == hexlos.load(edit.path).label(1) == label
    assert not edit.draft.unsaved


def test_comments_stay_with_what_they_describe(editing, tmp_path):
    (tmp_path / "field.csv").write_text(GRID)
    edit = editing("dotted.toml", DOTTED).paint("level", 9, "01.01").paint("zone", "b", "03.01")
    text = edit.paint("zone", "ford", "01.02").paint("unzone", "ford", "02.01").saved()
    for words in ('"1.1",  # the mill', "\n# Places\n[zones]", "\n# How we play\n[rules]"):
        assert words in text
    assert_same(hexlos.load(edit.path), edit.draft.map)


def test_a_save_during_a_stroke_does_not_repeat_it(editing):
    draft = editing("grid.csv", GRID).draft
    draft.paint("one", "raise", 1, [0], done=False)
    draft.save()
    draft.paint("one", "raise", 1, [0, 1])
    assert draft.map.level[:2].tolist() == [1, 2] and draft.unsaved


def test_finer_ground_is_shown_as_it_is_saved(editing, tmp_path):
    heights = np.random.default_rng(0).integers(100, 200, (40, 40))
    header = "ncols 40\nnrows 40\nxllcorner 0\nyllcorner 0\ncellsize 20"
    np.savetxt(tmp_path / "hills.asc", heights, "%d", header=header, comments="")
    place = 'source = "hills.asc"\nanchor = ["0.0", 60, 740]\nsize = "14x6"'
    edit = editing("peaks.toml", f'[map]\n{place}\n[rules]\nsightline = "peak"\n')
    draft = edit.draft
    for rise in (1, -1):
        draft.paint(None, "raise", rise, np.flatnonzero(draft.map.present).tolist())
    draft.save()
    assert np.array_equal(draft.map.fine.level, hexlos.load(edit.path).fine.level)
    with pytest.raises(hexlos.HexlosError, match="off the raster"):
        draft.paint(None, "level", 5, np.flatnonzero(~draft.map.present).tolist())


def test_a_hole_at_the_edge_keeps_the_maps_size(editing):
    for name, text in (
        ("list.csv", "hex,level\n1.1,0\n2.1,0\n3.1,4\n"),
        ("bare.csv", "0,1\n2,3\n4,5\n"),
    ):
        edit = editing(name, text)
        grid = edit.draft.map.grid
        edit.draft.paint(None, "hole", None, holes := [0, 1] if name == "list.csv" else [2, 3])
        edit.saved()
        loaded = hexlos.load(edit.path)
        assert loaded.grid == grid and np.flatnonzero(~loaded.present).tolist() == holes
    with pytest.raises(hexlos.MapError, match="no numbered edges"):
        edit.draft.paint(None, "hole", None, [0, 1])


def test_a_staggered_grid_is_saved_in_its_own_cells(editing):
    text = "# layout = odd-q\n" + "0,,0,,0,\n,1,,1,,1\n" * 4
    edit = editing("staggered.csv", text)
    assert edit.draft.map.shape == (4, 6)
    assert edit.paint("level", 7, "01.00").saved() == text.replace(",1,", ",7,", 1)


def test_a_crest_leaves_a_hexs_own_obstacle(editing):
    text = "hex,level,terrain,obstacle\n1.1,0,town,7\n"
    saved = editing("list.csv", text).paint("terrain", "crest", "1.1").saved()
    assert saved == text.replace("town", "town+crest")


def test_a_stroke_that_is_painted_back_leaves_no_trace(editing):
    edit = editing("list.csv", "hex,elevation_m\n1.1,463.5\n").paint("raise", 2, "1.1")
    assert edit.draft.unsaved and not edit.paint("raise", -2, "1.1").draft.unsaved


def test_a_zones_line_keeps_its_comment(editing):
    edit = editing("grid.csv", f"# zones.ford = 1.1 2.1  # knee deep\n{GRID}")
    assert (
        edit.paint("zone", "ford", "03.02")
        .saved()
        .startswith("# zones.ford = 1.1 2.1 03.02  # knee deep\n# A small")
    )
    assert edit.paint("unzone", "ford", "1.1", "2.1", "3.2").saved() == f"# knee deep\n{GRID}"


TABLES = """\
[map]
source = "field.csv"

# The keep
[edits."01.01"]
# from the survey
level = 3  # or so
obstacle = 4  # its tower

# The bank
[edits."01.01..03.01"]
level = "+1"
"""


def test_an_edits_table_keeps_its_comments_and_its_place(editing, tmp_path):
    (tmp_path / "field.csv").write_text(GRID)
    edit = editing("tables.toml", TABLES).paint("level", 9, "01.01")
    text = edit.paint("terrain", "town", "01.01").saved()
    lines = [line for line in text.splitlines() if "#" in line or line[:1] == "["]
    assert lines[1:8] == [
        "# The keep",
        '[edits."01.01"]',
        "# from the survey",
        "level = 9  # or so",
        "# obstacle = 4  # its tower",
        "# The bank",
        '[edits."01.01..03.01"]',
    ]
    assert hexlos.load(edit.path).level[0] == 9
    for level in (5, 6):  # each in a later sitting
        again = Editing(edit.path).paint("level", level, "01.01").saved()
        assert again.count("\n") == text.count("\n") and hexlos.load(edit.path).level[0] == level


def test_a_comment_stays_above_its_own_edit_or_wall(editing, tmp_path):
    (tmp_path / "field.csv").write_text(GRID)
    edits = '[edits]\n# The mill\n"1.1" = { level = 3 }\n"1.1..3.1" = { level = "+1" }\n'
    walls = '[walls]\n# The hedge\n"3.1/3.2" = 1\n"1.1/1.2" = 2\n'
    edit = editing("s.toml", f'[map]\nsource = "field.csv"\n{edits}{walls}')
    text = edit.paint("level", 9, "01.01").paint("wall", 0, "3.1", "3.2").saved()
    assert '# The mill\n"1.1" = { level = 9 }\n' in text
    assert '# The hedge\n# "3.1/3.2" = 1\n"1.1/1.2" = 2\n' in text


@pytest.mark.parametrize(
    ("name", "text", "both"),
    [
        (
            "s.toml",
            '[map]\nsource = "field.csv"\n[zones]\na = ["1.1"]\nb = "3.1"\nboth = ["@a", "@b"]\n',
            'both = ["@a", "@b"]\n',
        ),
        (
            "g.csv",
            f"# zones.a = 1.1\n# zones.b = 3.1\n# zones.both = @a @b\n{GRID}",
            "# zones.both = @a @b\n",
        ),
    ],
)
def test_a_zone_of_zones_follows_them(editing, tmp_path, name, text, both):
    (tmp_path / "field.csv").write_text(GRID)
    edit = editing(name, text).paint("zone", "a", "01.02").paint("unzone", "a", "01.01")
    assert edit.draft.map.zones["both"].tolist() == [2, 3]
    assert both in edit.saved()
    with pytest.raises(hexlos.MapError, match="@b cannot go, since the zone both names it"):
        edit.paint("unzone", "b", "03.01")
    edit.paint("unzone", "both", "01.02").paint("zone", "b", "03.02").saved()
    assert hexlos.load(edit.path).zones["both"].tolist() == [2, 5]


LOWEST = (
    "# base_height = lowest\n# level_height = 10m\nhex,elevation_m\n1.1,352\n1.2,400\n1.3,500\n"
)


@pytest.mark.parametrize(
    ("name", "text", "stroke", "cause"),
    [
        ("s.toml", '[map]\nsource = "field.csv"', ("unzone", "own", "01.01"), "source names it"),
        ("s.toml", SCENARIO, ("unzone", "ford", "01.01"), r"\[edits\].*@ford"),
        ("g.csv", GRID, ("terrain", "2 storey house", "03.02"), "does not start with a number"),
        ("l.csv", LOWEST, ("raise", -1, "1.1"), "count from its lowest hex"),
        ("l.csv", LOWEST, ("raise", 2, "1.1"), "count from its lowest hex"),
        ("l.csv", LOWEST, ("hole", None, "1.1"), "count from its lowest hex"),
    ],
)
def test_a_stroke_that_could_not_be_saved_is_refused(editing, tmp_path, name, text, stroke, cause):
    (tmp_path / "field.csv").write_text(f"# zones.own = 1.1\n{GRID}")
    edit, (brush, value, label) = editing(name, text), stroke
    before = edit.paint("raise", 1, "01.02").draft.map
    edit.draft.paint("drag", brush, value, [before.id(label)], done=False)
    with pytest.raises(hexlos.MapError, match=cause):
        edit.draft.paint("drag", brush, value, [before.id(label)])
    assert_same(edit.draft.get().los.map, before)
    edit.saved()
    assert_same(hexlos.load(edit.path), before)
