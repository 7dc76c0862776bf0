import pytest

from hexlos import MapError

BARE = "0,1,2 woods,3\n-1,5,2,4 Town + crest\n0,12,2,\n"
NUMBERED = ",1,2,3,4\n1,0,1,2 woods,3\n2,-1,5,2,4 town+crest\n3,0,12,2,\n"


def test_a_bare_grid_is_a_map_row_a_line(load):
    hexmap = load(BARE)
    assert (hexmap.shape, hexmap.label(0), hexmap.hex_count) == ((3, 4), "00.00", 11)
    assert hexmap.level.tolist() == [0, 1, 2, 3, -1, 5, 2, 4, 0, 12, 2, 0]
    assert hexmap.obstacle.tolist() == [0, 0, 3, 0, 0, 0, 0, 2, 0, 0, 0, 0]
    assert hexmap.crest.nonzero()[0].tolist() == [7]


@pytest.mark.parametrize(
    "content",
    [
        NUMBERED,
        NUMBERED.replace(",1,2,3,4\n", ",A,B,C,D\n"),
        "row/col" + NUMBERED,
        "Ridge,,,,\n,,,,\n" + NUMBERED.replace("\n2", "\n,,,,\n2") + ",,,,\n",
        NUMBERED.replace(",", "\t"),
        NUMBERED.replace(",", ";").replace(";2", ";2,0"),
        "".join(f",{line}" for line in NUMBERED.splitlines(keepends=True)),
        BARE.replace(",", " ; "),
        "1863 Gettysburg,,,\n\n" + BARE.replace("\n", "\n\n"),
    ],
)
def test_an_ordinary_grid_gives_the_same_map(load, ground, content):
    first = {"first_col": 1, "first_row": 1}
    assert ground(load(content, **first)) == ground(load(BARE, **first))


def test_numbered_edges_give_the_labels(load):
    assert load(",7,8\n0,1,2\n1,3,4\n").id("08.00") == 1
    lettered = load(",Z,AA,BB\n5,1,2,3\n6,3,4,5\n")
    assert (lettered.first_col, lettered.label(5), lettered.id("aa 05")) == (26, "BB6", 1)


def test_rows_may_be_counted_from_the_bottom(load):
    for hexmap in (load(",0,1\n1,5,6\n0,7,8\n"), load("5,6\n7,8\n", rows_from="bottom")):
        assert (hexmap.level.tolist(), hexmap.label(0)) == ([5, 6, 7, 8], "00.01")


def test_an_empty_corner_is_a_hole_unless_both_edges_count(load):
    assert load(",5,3\n2,1,1\n7,1,1\n").present.tolist() == [False] + [True] * 8


def test_levels_may_be_separated_by_spaces(load):
    assert load(" 1  2 3\n-4 5\t6\n".replace("\t", " ")).level.tolist() == [1, 2, 3, -4, 5, 6]


@pytest.mark.parametrize(
    ("content", "named", "size"),
    [
        (",1,2,3\n1,0,0,0\n2,0,0,0\n4,0,0,0\n", "looks like numbering", "4x4"),
        ("0,1,2,3\n1,0,0,0\n2,0,0,0\n3,0,0,0\n", "looks like numbering", "4x4"),
        ("1,5,2\n,,\n1,5,2\n", "line 2 is empty", "3x3"),
        (",5,2\n,5,2\n", "first column is empty", "3x2"),
        ("0,0,0\n0,5\n0,0,0\n", "line 2 has 2 cells, where most rows have 3", "3x3"),
        ("0,5\n0,0,0\n0,0,0\n", "line 1 has 2 cells", "3x3"),
        ("0,0\n0,0\n0,5,5\n0,0\n", "line 3 has 3 cells.*delete the extra", "3x4"),
        ("".join(f"{c},{r},0\n" for c in (1, 2) for r in range(5)), "list with no header", "3x10"),
    ],
)
def test_a_grid_that_may_be_misread_is_refused_until_its_size_is_given(load, content, named, size):
    with pytest.raises(MapError, match=f"{named}.*`size`( to {size}|$)"):
        load(content)
    assert "{1}x{0}".format(*load(content, size=size).shape) == size


@pytest.mark.parametrize(
    ("content", "shape", "hexes"),
    [
        ("1,5,2\n1,5,2\n1,5\n", (3, 3), 8),
        ("1,5,2\n1,5\n" * 2 + "1,5,2\n", (5, 3), 13),
        ("1,5\n1,5,2\n1,5\n", (3, 3), 7),
        ("1,5\n1,5,2\n1,5,2,2\n1,5,2\n1,5\n", (5, 4), 14),
        (",,,\n,1,5,2\n,1,5,2\n", (2, 3), 6),
        ("1,5\n,\n1,5\n,\n1,5\n", (3, 2), 6),
        ("0,1,2,3\n0,0,0,0\n", (2, 4), 8),
    ],
)
def test_ragged_edges_margins_and_ramps_load(load, content, shape, hexes):
    assert (load(content).shape, load(content).hex_count) == (shape, hexes)


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("1,2\n3,1O\n", "line 2, cell 2: '1O'"),
        ("l,2\n3,1\n", "line 1, cell 1: 'l'"),
        ("1,2\n3,4 5\n", "line 2, cell 2"),
        ("1,2\n3,woods\n", "line 2, cell 2"),
        ("1,2.5\n", "whole numbers"),
        (",1,2\n1,0,0\n2,0,0,0\n", "line 3"),
        ("x,y,z\n1,1,0\n", "not a header"),
        ("0," * 5000, "4,096"),
        ("0\n" * 5000, "4,096"),
        ("0," * 600_000, "line 1 is too long"),
    ],
    ids=lambda text: text[:20],
)
def test_a_faulty_grid_is_refused(write, refusal, content, named):
    assert named in refusal(write(content))


@pytest.mark.parametrize("title", ["", ";;Map\n"])
def test_a_lettered_grid_may_have_a_margin(load, title):
    hexmap = load(f"{title};;A;B;C\n;1;0;0;0\n;2;1;1;5\n")
    assert (hexmap.shape, hexmap.level[hexmap.id("C2")]) == ((2, 3), 5)
