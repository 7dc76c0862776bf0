"""Whatever a parser is given, the outcome is a result or a HexlosError."""

import warnings

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import hexlos
from hexlos.exports.map_csv import write_list
from hexlos.grid import Grid, Labels
from hexlos.lengths import format_length, parse_length
from hexlos.sources.options import OPTIONS

SAMPLES = {
    "list.csv": (
        "# layout = even-q\nhex,col,row,elev_m,terrain,obstacle\n1.01,1,1,7.5,woods,\nB2,2,1,0,,4\n"
    ),
    "labels.csv": "label;level\nA0101;1\nA0102;2\n",
    "grid.csv": "# terrain.corn = 1\n,A,B\n1,0,2 corn+crest\n2,,-1\n",
    "a.board": 'size 2 1\nhex 0101 1 "woods:1;foliage_elev:2" ""\nhex 0201 0 "" ""\n',
    "s.toml": (
        '[map]\nlayout = "odd-r"\n[sheets.A]\nsource = "a.csv"\nhex = "0.0"\ncol = 1\nrow = 2\n'
        '[terrain]\nwoods = 1\n[edits]\n"A0.01" = { level = 3, terrain = "town" }\n'
        "[rules]\neye = 1\n"
    ),
}
GOOD = {
    **{"layout": "even-r", "rows_from": "top", "first_col": -3, "first_row": "7"},
    **{"hex_size": "0.2km", "level_height": "5m", "terrain": {}},
    **{"decimal": "point", "curved": True, "encoding": "cp1252", "allow_remote": True},
}
"""Values that a grid must take, or a loader that refused every option would pass."""
PIECES = st.sampled_from([*"\n\r\0\t ,;\"'#=.+-[]{}:019eAZ²٣−", "9" * 30, "9" * 5000, "nan", ""])
EDITS = st.lists(
    st.tuples(st.integers(0, 200), st.integers(0, 4), PIECES | st.text(max_size=3)), max_size=4
)
VALUES = st.recursive(
    st.booleans() | st.integers() | st.floats() | PIECES | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(PIECES, inner, max_size=2),
    max_leaves=4,
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("any_input")
    (folder / "a.csv").write_text("1,2\n3,4\n")
    return folder


def loaded(path, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", hexlos.MapWarning)
        try:
            return hexlos.load(path, **options)
        except hexlos.HexlosError as error:
            assert 1 <= len(str(error).splitlines()) <= 2
            return None


def essence(hexmap):
    arrays = (hexmap.level, hexmap.obstacle, hexmap.crest, hexmap.present)
    return hexmap.grid, hexmap.hex_size, hexmap.level_height, [a.tobytes() for a in arrays]


@pytest.mark.parametrize("name", SAMPLES)
def test_a_mangled_file_is_refused_or_loads_and_converts(folder, name):
    loads = {}

    @settings(max_examples=150)
    @example(edits=[])
    @given(edits=EDITS)
    def check(edits):
        text = SAMPLES[name]
        for place, removed, piece in edits:
            place %= len(text) + 1
            text = text[:place] + piece + text[place + removed :]
        (folder / name).write_bytes(text.encode())
        hexmap = loaded(folder / name)
        loads[text] = hexmap is not None
        if hexmap:
            write_list(hexmap, folder / "again.csv")
            assert essence(loaded(folder / "again.csv")) == essence(hexmap)

    check()
    assert loads.pop(SAMPLES[name])
    assert set(loads.values()) == {True, False}, "the mangled files must try both outcomes"


@pytest.mark.parametrize("name", OPTIONS)
def test_any_value_of_an_option_is_refused_or_leaves_the_levels_alone(folder, name):
    taken = set()

    @settings(max_examples=8)
    @example(value={"": [None]})
    @given(value=VALUES)
    def check(value):
        hexmap = loaded(folder / "a.csv", **{name: value})
        taken.add(hexmap is not None)
        assert hexmap is None or hexmap.level.tolist() == [1, 2, 3, 4]

    check()
    assert False in taken
    if name in GOOD:
        assert hexlos.load(folder / "a.csv", **{name: GOOD[name]}).level.tolist() == [1, 2, 3, 4]


@given(first=st.integers(-(10**9), 10**9 - 1), metres=st.floats(1e-6, 1e7), as_text=st.booleans())
@example(first=0, metres=1e7, as_text=True)
def test_any_value_within_the_limits_is_taken(folder, first, metres, as_text):
    values = (str(first), format_length(metres)) if as_text else (first, metres)
    hexmap = hexlos.load(folder / "a.csv", first_col=values[0], hex_size=values[1])
    assert (hexmap.first_col, hexmap.hex_size) == (first, metres)
    assert hexmap.level.tolist() == [1, 2, 3, 4]


@given(st.lists(PIECES | st.sampled_from(["m", "ft", "km"]), max_size=5).map("".join))
def test_any_text_as_a_length_or_a_label(text):
    assert -1 <= Labels(Grid(10, 10)).find(text) < 100
    try:
        metres = parse_length(text, "length")
    except hexlos.MapError:
        return
    assert parse_length(format_length(metres), "length") == metres
