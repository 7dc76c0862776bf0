import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

import hexlos
from hexlos import MapWarning

TERRAIN = ("", "woods", "town", "orchard", "woods+crest")
HEXES = [(c, r, (c * r) % 5 - 1, TERRAIN[(c + r) % 5]) for c in (1, 2, 3) for r in range(1, 12)]


def listing(header="hex,level,terrain", line="{c:02d}.{r:02d},{level},{terrain}", hexes=HEXES):
    lines = (
        line.format(c=c, r=r, level=level, terrain=terrain, letter=chr(64 + c), ft=level * 20 + 19)
        for c, r, level, terrain in hexes
    )
    return "\n".join([header, *lines]) + "\n"


CLEAN = listing()
EUROPEAN = "Hex;Elevation (m);Terrain;Uwagi\r\n" + "".join(
    f"{c}.{r:02d};{f'{level * 6.096:.3f}'.replace('.', ',')};{terrain.title()};Łąka\r\n"
    for c, r, level, terrain in HEXES
)
SAME = {
    "European Excel": EUROPEAN.encode("cp1250"),
    "Unicode text": CLEAN.upper().replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-be"),
    "UTF-32": CLEAN.encode("utf-32"),
    "a code page beyond Windows-1252": ("# Źródło, ťava\n" + CLEAN).encode("cp1250"),
    "Shift-JIS": ("# 森林の地図\n" + CLEAN).encode("shift_jis"),
    "DOS": CLEAN.replace("\n", "\r\n") + "\x1a",
    "old Mac": CLEAN.replace("\n", "\r"),
    "pipes": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "  "),
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title and blanks": "\ufeffHex level data,,\n,,\n\n" + CLEAN.replace("\n02", "\n,,\n\n02"),
    "stray spaces": CLEAN.replace(",", " ,\xa0").replace("\n", " \n "),
    "floats": listing(line="{c}.{r:02d},{level}.0,{terrain}"),
    "true minus": CLEAN.replace("-", "−"),
    "full width": CLEAN.replace("woods", "ｗｏｏｄｓ").replace("1", "１"),
    "quoted": listing('"hex","level","terrain"', '"{c:02d}.{r:02d}","{level}","{terrain}"'),
    "marked as text": listing(line='="{c:02d}.{r:02d}",\'{level},{terrain}'),
    "dashes": listing("label,height,terrain", "{c}-{r},{level},{terrain}"),
    "unpadded": listing(line="{c}.{r},{level},{terrain}"),
    "run together": listing(line="{c:02d}{r:02d},{level},{terrain}"),
    "zeros dropped": listing(line="{c}{r:02d},{level},{terrain}"),
    "letters": listing(line="{letter}{r},{level},{terrain}"),
    "one sheet": listing(line="N{c}.{r:02d},{level},{terrain}"),
    "one sheet, run together": listing(line="N{c:02d}{r:02d},{level},{terrain}"),
    "letters in a column": listing("col,row,level,terrain", "{letter},{r},{level},{terrain}"),
    "shuffled, in feet": listing(
        "terrain,row,notes,column,elev_ft", '{terrain},{r},"mill,\nruined",{c},{ft} ft', HEXES[::-1]
    ),
    "NumPy's header": "# " + CLEAN,
    "comments": '# the "long ridge\n' + CLEAN.replace("\n02", "\n#02.05,9,town\n02", 1),
    "unnamed notes": listing("hex,level,terrain,", "{c:02d}.{r:02d},{level},{terrain},mill"),
    "numbered notes": listing("n,hex,level,terrain", '# 1,{c:02d}.{r:02d},{level},"{terrain}"'),
    "pasted twice": CLEAN + CLEAN,
    "pandas index": listing(",hex,level,terrain", "7,{c:02d}.{r:02d},{level},{terrain}"),
}


def test_a_clean_list_gives_its_hexes(load):
    hexmap = load(CLEAN)
    assert (hexmap.shape, hexmap.first_col, hexmap.first_row) == ((11, 3), 1, 1)
    for c, r, level, terrain in HEXES:
        at = hexmap.id(f"{c}.{r:02d}")
        height = {"": 0, "woods": 3, "town": 2, "orchard": 1}[terrain.removesuffix("+crest")]
        assert at == (r - 1) * 3 + c - 1
        assert (hexmap.level[at], hexmap.obstacle[at]) == (level, height)
        assert hexmap.crest[at] == terrain.endswith("crest")
    assert hexmap.notes == (
        "layout odd-q assumed (`layout`)",
        "hex size 330ft assumed (`hex_size`)",
    )


@pytest.mark.parametrize("name", SAME)
def test_an_ordinary_file_gives_the_same_map_as_a_clean_one(load, ground, name):
    assert ground(load(SAME[name])) == ground(load(CLEAN))


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (CLEAN + "02.03,9,\n", ["02.03", "lines 15 and 35"]),
        (CLEAN + "02.03,0,town\n", ["02.03", "different terrain"]),
        (CLEAN.replace("02.04,2", "02.04,l"), ["line 16", "column level", "'l'"]),
        ("hex,elevation\n01.01,200.5\n", ["whole numbers", "elevation_m", "elevation_ft"]),
        (CLEAN.replace("\n0", "\n").replace(".10,", ".1,"), ["1.1 is there twice", "label 1.10"]),
        ("col,row,level\n1,1,0\n1,2,nan\n", ["line 3", "not a number"]),
        ("col,row,level\n1,,0\n", ["line 2, column row", "empty"]),
        ("hex,level\n01.01,1e99\n", ["too large"]),
        ("hex,level\n01.01,16001\n", ["line 2", "16,000"]),
        ("hex,elev_m\n01.01,-9999\n", ["no data"]),
        ("hex,elev_m\n01.01,12 ft\n", ["not a number"]),
        ("hex,elev_m\n01.01,12,5\n", ["line 2", "beyond the last column"]),
        ("hex;elev_m\n01.01;1.234\n", ["line 2", "`decimal`"]),
        ('hex,elev_ft\n01.01,"1,234"\n', ["line 2", "`decimal`"]),
        ("hex;elev_m\n01.01;1,5\n01.02;1.5\n", ["line 3", "decimal comma"]),
        ("hex,level,terrain\n01.01,,woods\n", ["line 2", "give it a height"]),
        ("hex,level,obstacle\n01.01,1,-1\n", ["column obstacle"]),
        ("hex,level,level\n01.01,1,2\n", ["two columns"]),
        ('hex,level,n\n01.01,1,"a\n01.02,1,b\n01.03,1,c"\n', ["line 2", "quote"]),
        ("hex,level\n#REF!,1\n", ["line 2", "#REF!"]),
        ("hex,altitude\n01.01,1\n", ["line 1", "elevation_m"]),
        ("hex,level\n", ["no hexes"]),
        ("id,level\n0,1\n", ["`size`"]),
        ("hex,col,row,level\n01.01,1,1,0\n01.02,1,2,0\n01.03,1,4,0\n", ["line 4", "`position`"]),
        ("hex,col,row,level\nMill,1,1,0\nmill,1,2,0\n", ["lines 2 and 3"]),
        ("# layuot = even-q\n" + CLEAN, ["line 1", "did you mean layout"]),
        ("\n# layout = even\n" + CLEAN, ["line 2", "even-q"]),
        ("# hex_size = 330\n" + CLEAN, ["line 1", "unit"]),
        ("# layout = odd-q\n# layout = odd-r\n" + CLEAN, ["line 2", "twice"]),
        ("# terrain.corn = 1\n# terrain.corn.height = 2\n" + CLEAN, ["line 2", "twice"]),
        (b"", ["empty"]),
        (b"PK\x03\x04\0\0abc", ["not a text file"]),
    ],
)
def test_a_faulty_file_is_refused_with_its_place_and_cause(write, refusal, content, named):
    message = refusal(write(content))
    assert [part for part in named if part not in message] == []


def test_far_apart_hexes_are_refused_in_little_memory(write, refusal):
    path = write("col,row,level\n1,1,0\n2000000000,2000000000,1\n")
    tracemalloc.start()
    try:
        assert "size limit is 4,096" in refusal(path)
        assert tracemalloc.get_traced_memory()[1] < 5e6
    finally:
        tracemalloc.stop()


def test_missing_and_odd_files_are_refused(tmp_path, write, refusal):
    (tmp_path / "folder.csv").mkdir()
    assert "no such file" in refusal(tmp_path / "absent.csv")
    assert "no such file" in refusal(tmp_path / "absent.tif")
    assert "folder" in refusal(tmp_path / "folder.csv")
    assert "as CSV" in refusal(write("x", "map.xlsx"))
    assert "`sample` does not apply" in refusal(write(CLEAN), sample="mean")
    assert "`first_col`" in refusal(write(CLEAN), first_col=5)
    with pytest.raises(hexlos.MapError, match="did you mean hex_size"):
        hexlos.load(write(CLEAN), hexsize="1m")


@pytest.mark.parametrize(
    ("cells", "options", "metres"),
    [
        (["1.234", "5"], {"decimal": "point"}, [1, 5]),
        (["1.234", "5"], {"decimal": "comma"}, [1234, 5]),
        (["1.234", "5,5"], {}, [1234, 5]),
        (["1,234", "5.5"], {}, [1234, 5]),
        (["1,234", "0,500"], {}, [1, 0]),
        (["1 234,5", "1'234,5", "1,2E+03"], {}, [1234, 1234, 1200]),
    ],
)
def test_the_decimal_mark_is_settled_by_the_whole_column(load, cells, options, metres):
    text = "col;row;elevation_m\n" + "".join(f"0;{i};{cell}\n" for i, cell in enumerate(cells))
    assert load(text, level_height="1m", **options).level.tolist() == metres


def test_a_height_on_a_contour_belongs_to_the_upper_level(load):
    levels = range(-300, 300)
    text = "col,row,elevation_m\n" + "".join(
        f"0,{i},{100 + i * 6.096:.3f}\n1,{i},{99.999 + i * 6.096:.3f}\n" for i in levels
    )
    found = load(text, base_height="100m").level.reshape(-1, 2)
    assert found.tolist() == [[i, i - 1] for i in levels]


def test_axial_and_id_positions_keep_their_numbers(load):
    axial = load("q,r,level\n-3,2,7\n-2,2,8\n-3,3,9\n", layout="even-r")
    assert [axial.level[axial.id(q=q, r=r)] for q, r in ((-3, 2), (-2, 2), (-3, 3))] == [7, 8, 9]
    by_id = load("id,level\n5,7\n0,1\n", size="3x2")
    assert (by_id.shape, by_id.level.tolist()) == ((2, 3), [1, 0, 0, 0, 0, 7])


def test_option_lines_survive_a_spreadsheet_and_yield_to_flags(load):
    lines = '"# layout = even-r",,\n# Hex Size: 100m;;\n# terrain.woods = 1,,\n# rules.eye = 2\n'
    hexmap = load(lines + CLEAN)
    assert (hexmap.layout, hexmap.hex_size, hexmap.notes) == ("even-r", 100, ())
    assert (hexmap.obstacle.max(), hexmap.rules.eye) == (2, 2)
    assert load(lines + CLEAN, layout="odd-r").layout == "odd-r"


def test_obstacle_overrides_terrain_and_the_tallest_name_counts(load):
    hexmap = load(
        "hex,level,terrain,obstacle,crest\n"
        "1.01,0,town + Woods,,\n1.02,0,woods,0,x\n1.03,0,road,7,0\n"
    )
    assert (hexmap.obstacle.tolist(), hexmap.crest.tolist()) == ([3, 0, 7], [False, True, False])


def test_unknown_terrain_gives_one_warning_with_every_name(load):
    with pytest.warns(MapWarning) as caught:
        hexmap = load("hex,level,terrain\n1.01,0,wods\n1.02,0,corn+marsh\n1.03,0,corn\n")
    assert len(caught) == 1
    assert "corn, wods (woods?);" in str(caught[0].message)
    assert not hexmap.obstacle.any()


@pytest.mark.parametrize(
    ("content", "doubt"),
    [
        (listing(hexes=[h for h in HEXES if h[:2] != (2, 5)]), "inside the map at 02.05"),
    ],
)
def test_doubts_are_warnings(load, content, doubt):
    with pytest.warns(MapWarning, match=doubt):
        load(content)


@pytest.mark.parametrize("layout", ["odd-q", "even-q", "odd-r", "even-r"])
@pytest.mark.parametrize("rows_from", ["top", "bottom"])
def test_cutting_off_a_column_and_a_row_changes_no_answer(load, layout, rows_from):
    rng = np.random.default_rng(4)
    hexes = [(c, r, rng.integers(4), "") for c in range(1, 8) for r in range(1, 8)]
    options = {"layout": layout, "rows_from": rows_from}
    whole = load(listing(hexes=hexes), **options)
    cut = load(listing(hexes=[h for h in hexes if h[0] > 1 and h[1] > 1]), **options)
    labels = [cut.label(i) for i in range(cut.hex_count)]
    inside = [
        (a, b) for a in labels for b in labels if {*map(whole.label, whole.line(a, b))} <= {*labels}
    ]
    with hexlos.build(whole) as before, hexlos.build(cut) as after:
        answers = [before.sees(a, b) for a, b in inside]
        assert [after.sees(a, b) for a, b in inside] == answers
    assert 0 < sum(answers) < len(answers)


def test_a_scenario_over_a_csv_file_imports_nothing_slow(sample_maps):
    code = "import sys, hexlos; hexlos.load(sys.argv[1]);"
    code += "print({'rasterio', 'pyproj', 'numba'} & {*sys.modules})"
    command = [sys.executable, "-c", code, sample_maps / "ridge.toml"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "set()\n"
