"""Lists from other programs, whose columns are named otherwise or are missing."""

import pytest

QGIS = """\
id,row_index,col_index,elevation_m
1,0,0,100
2,1,0,110
3,2,0,120
4,0,1,200
5,1,1,210
6,2,1,220
"""
TERRAIN_ONLY = "id,name,q,r,terrain\n1,a,0,0,clear\n2,b,0,1,woods\n3,c,0,2,clear\n"


@pytest.mark.parametrize(
    "names",
    ["row_index,col_index", "rowIndex,columnIndex", "Row No.,Col No.", "grid_row,grid_col"],
)
@pytest.mark.parametrize("size", [None, "2x3"])
def test_rows_and_columns_by_other_names_come_before_ids(load, names, size):
    hexmap = load(QGIS.replace("row_index,col_index", names), level_height="10m", size=size)
    assert hexmap.level.reshape(hexmap.shape).tolist() == [[10, 20], [11, 21], [12, 22]]


def test_other_names_do_not_compete_with_labels(load):
    assert load("hex,row_id,col_id,level\n01.01,7,7,1\n01.02,3,9,2\n").shape == (2, 1)


def test_the_ids_of_a_qgis_grid_are_not_read_along_the_rows(write, refusal):
    path = write("id,left,top,right,bottom,level\n1,0,9,1,8,1\n2,0,8,1,7,2\n")
    assert "add row_index and col_index" in refusal(path, size="2x2")


@pytest.mark.parametrize(
    "text",
    [
        TERRAIN_ONLY,
        "My map\n\nHex;Terrain\n01.01;woods\n",
        "hex,terrain\nB7,woods\n",
        "col\trow\tz\n0\t0\t5\n",
        QGIS.replace("elevation_m", "_mean"),
    ],
)
def test_a_list_with_no_level_column_says_what_to_call_one(write, refusal, text):
    message = refusal(write(text))
    assert "there is no level column" in message
    assert "call one level, or elevation_m" in message


def test_a_list_with_no_position_says_what_to_call_one(write, refusal):
    assert "among x, y, level places a hex; call one hex" in refusal(write("x,y,level\n1,1,0\n"))


def test_a_slip_in_a_lettered_grid_is_not_blamed_on_its_q_and_r(write, refusal):
    assert "'x' is not a level" in refusal(write(",P,Q,R,S\n1,0,0,x,0\n2,0,0,0,0\n"))
