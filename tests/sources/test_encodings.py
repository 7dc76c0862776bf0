"""However a file was saved, its names come through; a damaged one is refused."""

import pytest

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(
    ("rows", "ending"), [(1, ""), (1, "\r\n"), (60, ""), (60, "\r\n"), (12, "\r\n\x1a")]
)
def test_a_name_beyond_ascii_keeps_its_height(load, encoding, ending, rows):
    text = "\r\n".join(["1 forêt;2"] * rows) + ending
    hexmap = load(text.encode(encoding), terrain={"forêt": 3}, size=f"2x{rows}")
    assert hexmap.obstacle.tolist() == [3, 0] * rows
    assert any("Windows-1252" in note for note in hexmap.notes) == (encoding == "cp1252")


def test_a_mark_that_the_text_belies_does_not_spoil_the_first_line(load):
    hexmap = load(b"\xef\xbb\xbf# layout = odd-r\n1 for\xeat,2\n", terrain={"forêt": 3})
    assert (hexmap.layout, hexmap.obstacle.tolist()) == ("odd-r", [3, 0])


def test_a_file_that_is_cut_inside_a_letter_is_refused(write, refusal):
    assert "line 2, cell 2" in refusal(write("1,2\n3,45".encode("utf-16")[:-1]))


def test_a_scenario_pasted_from_a_web_page_loads(write, load):
    write("1,2\n", "a.csv")
    assert load('[map]\nsource\xa0=\xa0"a.csv"\n', "a.toml").level.tolist() == [1, 2]
