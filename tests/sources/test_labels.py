import pytest

import hexlos


def listing(*labels):
    return "hex,level\n" + "".join(f"{label},{i}\n" for i, label in enumerate(labels))


@pytest.mark.parametrize(
    ("labels", "numbers", "typed_another_way"),
    [
        (["6.00", "6.01"], [(6, 0), (6, 1)], "06.0"),
        (["12-34", "13-34"], [(12, 34), (13, 34)], "12.34"),
        (["01.99", "01.100"], [(1, 99), (1, 100)], " 1.099 "),
        (["-1.-2", "00.-2"], [(-1, -2), (0, -2)], "-01.-02"),
        (["0101", "1234"], [(1, 1), (12, 34)], "101"),
        (["901", "1001"], [(9, 1), (10, 1)], "0901"),
        (["099100", "100100"], [(99, 100), (100, 100)], "99100"),
        (["Z7", "AA7", "BB7"], [(26, 7), (27, 7), (28, 7)], "z07"),
        (["AA7", "AB7", "BB7"], [(27, 7), (28, 7), (54, 7)], "aa 7"),
        (["N29.14", "N30.14"], [(29, 14), (30, 14)], "n 29.14"),
    ],
)
def test_labels_are_placed_kept_as_typed_and_matched_loosely(
    load, labels, numbers, typed_another_way
):
    hexmap = load(listing(*labels))
    ids = [hexmap.id(col=col, row=row) for col, row in numbers]
    assert hexmap.level[ids].tolist() == list(range(len(labels)))
    assert [hexmap.label(i) for i in ids] == labels
    assert hexmap.id(typed_another_way) == ids[0]


def test_the_letters_after_z_can_be_chosen(load):
    assert load(listing("BB1")).first_col == 28
    assert load(listing("BB1"), letters="spreadsheet").first_col == 54


def test_a_hex_with_a_label_of_its_own_has_no_other(load):
    with pytest.raises(hexlos.UnknownHex):
        load(listing("B7")).id("02.07")


@pytest.mark.parametrize(
    ("labels", "named"),
    [
        (["1.09", "1.1"], "label 1.10 into a number"),
        (["1.19", "1.2", "1.21"], "label 1.20 into a number"),
        ([f"1.{row}" for row in (*range(1, 10), 1)], "1.1 is there twice"),
        (["6", "6.01"], "into numbers"),
        (["101.0", "102.0", "201.0"], "saved as a number"),
        (["1-Jan", "2-Jan"], "date"),
        (["12.34", "B7"], "one style"),
        (["9901", "10001", "0101"], "where the column ends"),
        (["101", "9901", "10001"], "where the column ends"),
        (list(range(1, 300)), "where the column ends"),
        (["A01.01", "B01.01"], "[sheets]"),
    ],
)
def test_ambiguous_labels_are_refused(write, refusal, labels, named):
    assert named in refusal(write(listing(*labels)))


def test_col_and_row_mend_labels_that_were_saved_as_numbers(load):
    for rows in ("1.09,1,9,0\n1.1,1,10,5\n", "1.1,1,10,5\n"):
        hexmap = load("hex,col,row,level\n" + rows)
        assert hexmap.level[hexmap.id("01.10")] == 5
        assert hexmap.label(hexmap.id("01.10")) == "01.10"
