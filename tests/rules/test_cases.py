"""Small maps with their right answers, many of them faults that players have met elsewhere."""

import pytest

import hexlos
from hexlos import HexMap, Rules
from tests import naive

CLEAR, BLOCKED = True, False

# name: (layout, level, obstacle and crest, rules, the two hexes, answer)
# A map is its rows, joined by "/"; a cell "0*5" stands for five hexes at level 0.
CASES = {
    "equal slopes are clear: 5 against 5": ("odd-r", "0*4 2 0 3", {}, {}, "00.00 06.00", CLEAR),
    "slopes are taken from the lower end: 7 against 5": (
        "odd-r",
        "0 0 0 2 0 0 3",
        {},
        {},
        "00.00 06.00",
        BLOCKED,
    ),
    "the same, with the lower end second": (
        "odd-r",
        "3 0 0 2 0 0 0",
        {},
        {},
        "00.00 06.00",
        BLOCKED,
    ),
    "rounding clears a line: 2 against 2": ("odd-r", "0*5 1 0*5 2", {}, {}, "00.00 11.00", CLEAR),
    "the exact rule blocks that line": (
        "odd-r",
        "0*5 1 0*5 2",
        {},
        {"name": "exact"},
        "00.00 11.00",
        BLOCKED,
    ),
    "woods in an end hex do not block": (
        "odd-r",
        "0*6",
        {"obstacle": "3 0*5"},
        {},
        "00.00 05.00",
        CLEAR,
    ),
    "woods do not raise an end": (
        "odd-r",
        "0 1 0 0 0 1",
        {"obstacle": "3 0*5"},
        {},
        "00.00 05.00",
        BLOCKED,
    ),
    "a crest raises an end": ("odd-r", "0 1 0 0 0 1", {"crest": "1 0*5"}, {}, "00.00 05.00", CLEAR),
    "a crest adds to woods": (
        "odd-r",
        "0*5 3",
        {"obstacle": "0*4 2 0", "crest": "0*4 1 0"},
        {},
        "00.00 05.00",
        BLOCKED,
    ),
    "eye height sees over a low rise": (
        "odd-r",
        "0 0 0 1 0 0 0",
        {},
        {"eye": 1},
        "00.00 06.00",
        CLEAR,
    ),
    "woods on a map one hex wide": (
        "odd-r",
        "0*7",
        {"obstacle": "0 0 0 3 0 0 0"},
        {},
        "00.00 06.00",
        BLOCKED,
    ),
    "negative levels": ("odd-r", "-1 -1 -1 0 -1 0", {}, {}, "00.00 05.00", BLOCKED),
    "ground below the lower end is no obstacle": (
        "odd-r",
        "2 1 -1 1 1 1",
        {},
        {},
        "00.00 05.00",
        CLEAR,
    ),
    "neighbours always see each other": (
        "odd-r",
        "0 9",
        {"obstacle": "3 3"},
        {},
        "00.00 01.00",
        CLEAR,
    ),
    "a very high end does not overflow": ("odd-r", "-16000*5 16000", {}, {}, "00.00 05.00", CLEAR),
    "overtop: above both ends, though the slopes tie": (
        "odd-r",
        "0*15 2 1",
        {},
        {},
        "00.00 16.00",
        BLOCKED,
    ),
    "the same line without overtop": (
        "odd-r",
        "0*15 2 1",
        {},
        {"overtop": False},
        "00.00 16.00",
        CLEAR,
    ),
    "level ends must be clear from both": (
        "odd-r",
        "0*25 1 0*5",
        {},
        {"overtop": False},
        "00.00 30.00",
        BLOCKED,
    ),
    "the formula reaches 0 at long range": (
        "odd-r",
        "0*10 1 0*19 1",
        {},
        {},
        "00.00 30.00",
        BLOCKED,
    ),
    "the chart stops at run 16": (
        "odd-r",
        "0*10 1 0*19 1",
        {},
        {"name": "lob"},
        "00.00 30.00",
        CLEAR,
    ),
    "the formula goes on past rise 10": ("odd-r", "0*10 10 0*9 30", {}, {}, "00.00 20.00", CLEAR),
    "the chart stops at rise 10": (
        "odd-r",
        "0*10 10 0*9 30",
        {},
        {"name": "lob"},
        "00.00 20.00",
        BLOCKED,
    ),
    "at the range limit": ("odd-r", "0*6", {}, {"max_range": 5}, "00.00 05.00", CLEAR),
    "past the range limit": ("odd-r", "0*7", {}, {"max_range": 5}, "00.00 06.00", BLOCKED),
    "close range: woods in a valley block": (
        "odd-r",
        "9 0 9",
        {"obstacle": "0 3 0"},
        {"name": "lob"},
        "00.00 02.00",
        BLOCKED,
    ),
    "the plain rule looks over those woods": (
        "odd-r",
        "9 0 9",
        {"obstacle": "0 3 0"},
        {},
        "00.00 02.00",
        CLEAR,
    ),
    "close range: the same hill does not block": (
        "odd-r",
        "0 2 2 2",
        {},
        {"name": "lob"},
        "00.00 03.00",
        CLEAR,
    ),
    "close range: another knoll blocks": (
        "odd-r",
        "0 0 1 0 4",
        {},
        {"name": "lob"},
        "00.00 04.00",
        BLOCKED,
    ),
    "range 5 uses the table again": ("odd-r", "0 2*5", {}, {"name": "lob"}, "00.00 05.00", BLOCKED),
    "one hex of a hexside pair blocks": (
        "odd-q",
        "0 0 0 5 0 0 0 / 0*7 / 0*7",
        {},
        {"hexside": "either"},
        "00.01 06.01",
        BLOCKED,
    ),
    "so does the other": (
        "odd-q",
        "0*7 / 0 0 0 5 0 0 0 / 0*7",
        {},
        {"hexside": "either"},
        "00.01 06.01",
        BLOCKED,
    ),
    'with "both", one is not enough': (
        "odd-q",
        "0*7 / 0 0 0 5 0 0 0 / 0*7",
        {},
        {"hexside": "both"},
        "00.01 06.01",
        CLEAR,
    ),
    'with "both", two block': (
        "odd-q",
        "0 0 0 5 0 0 0 / 0 0 0 5 0 0 0 / 0*7",
        {},
        {"hexside": "both"},
        "00.01 06.01",
        BLOCKED,
    ),
    "halves of different pairs do not add up": (
        "odd-q",
        "0 5 0*5 / 0 0 0 5 0 0 0 / 0*7",
        {},
        {"hexside": "both"},
        "00.01 06.01",
        CLEAR,
    ),
    'close range, "both": a hill on one side and woods on the other': (
        "odd-q",
        "0 5 0 / 0 0 0",
        {"obstacle": "0 0 0 / 0 3 0"},
        {"hexside": "both", "name": "lob"},
        "00.01 02.01",
        BLOCKED,
    ),
    "a wall does not leak along the map edge": (
        "odd-q",
        "0 0 0 5 0 0 0 / 0 0 0 5 0 0 0 / 0 0 0 5 0 0 0",
        {},
        {"hexside": "both"},
        "00.00 06.00",
        BLOCKED,
    ),
    "the top edge does not wrap to the bottom row": (
        "odd-q",
        "0*7 / 0*7 / 5*7",
        {},
        {},
        "00.00 06.00",
        CLEAR,
    ),
    "a corner touch does not block": (
        "odd-r",
        "0 0 0 5 0 / 0 5 0 0 0",
        {},
        {},
        "00.00 04.01",
        CLEAR,
    ),
    "a clipped hex blocks": ("odd-r", "0*4 / 0 5 0 0", {}, {}, "00.00 03.01", BLOCKED),
    "so does the one after it": ("odd-r", "0 0 5 0 / 0*4", {}, {}, "00.00 03.01", BLOCKED),
    "odd-q: column 1 sits lower": ("odd-q", "0 5 0 / 0 0 0", {}, {}, "00.00 02.01", BLOCKED),
    "even-q: the same numbers are another map": (
        "even-q",
        "0 5 0 / 0 0 0",
        {},
        {},
        "00.00 02.01",
        CLEAR,
    ),
}


def rows(text):
    def cells(word):
        value, _, count = word.partition("*")
        return [int(value)] * int(count or 1)

    return [[cell for word in row.split() for cell in cells(word)] for row in text.split("/")]


@pytest.mark.parametrize("name", CASES)
def test_case(name):
    layout, level, cover, options, ends, clear = CASES[name]
    cover = {kind: rows(text) for kind, text in cover.items()}
    hexmap, rules = HexMap.from_arrays(rows(level), layout=layout, **cover), Rules(**options)
    los = hexlos.build(hexmap, rules=rules)
    for a, b in (ends.split(), ends.split()[::-1]):
        assert los.sees(a, b) is clear
        assert los.explain(a, b).clear is clear
        assert naive.sees(hexmap, rules, [hexmap.id(a)], [hexmap.id(b)]).tolist() == [clear]
