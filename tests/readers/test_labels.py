"""The native readers take labels as Python does, and refuse damaged ones."""

import csv
import json
import random

import pytest

import hexlos
from tests.readers.asking import DAMAGED, NO_SUCH_HEX, check
from tests.readers.forging import SIZE, Forgery

LABELS = [
    *("B7", "0101", "Hill 112", "aliases"),
    *("Château", "高地", "🌲🌲", 'the "Bulge" \\ a/b\tc'),
    *("x" * 47, "y" * 48, "", "__proto__"),
    *("02.04", "01.04", None, "Z"),  # two that have each other's numbers, and a hole
]
ALIASES = {"seam é": 0, "09.09": 15}


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labelled")
    named = [(label, a) for a, label in enumerate(LABELS) if label is not None]
    with (folder / "map.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [(label, 1 + a % 4, 1 + a // 4, 0) for label, a in [*named, *ALIASES.items()]]
        csv.writer(file).writerows([("hex", "col", "row", "level"), *rows])
    hexmap = hexlos.load(folder / "map.csv", layout="odd-q", position="col-row")
    hexlos.build(hexmap, folder / "map.h5").close()
    return folder / "map.h5"


def ids_of(hexmap, labels):
    expected = {}
    for label in labels:
        try:
            expected[f"id {label}"] = str(hexmap.id(label))
        except hexlos.UnknownHex:
            expected[f"id {label}"] = NO_SUCH_HEX
    return expected


def test_numbers_are_taken_however_they_are_typed(ask, hills):
    path = hills(range(-2, 125), range(-1, 122), max_range=2)
    rng = random.Random(3)
    numbers = "0", "1", "3", "03", "5", "05", "12", "012", "10", "30", "100", "121", "-1", "-02", ""
    separators = *".....,-:/_ ", "", "", "", "\u2013", " . ", "\t", "..", ";"
    ends = "", "", "", "", " ", "\u00a0"
    parts = ends, numbers, separators, numbers, ends
    labels = ["0505", "12.3", "12.03", "12.30", "12-3", "10101", "12.10", "9" * 12]
    labels += ["".join(map(rng.choice, parts)) for _ in range(3000)]
    with hexlos.open(path) as los:
        expected = ids_of(los.map, labels)
        assert expected["id 0505"] == str(los.map.id(col=5, row=5))
    assert expected["id 12.3"] == expected["id 10101"] == NO_SUCH_HEX != expected["id 12.03"]
    check(ask, path, expected)


def test_a_label_that_the_map_spells_with_one_digit_is_taken(ask, tmp_path):
    (tmp_path / "map.csv").write_text(
        "hex,col,row,level\n1.3,1,1,0\n1.30,1,2,0\n1.04,1,3,0\n1.40,1,4,0"
    )
    hexmap = hexlos.load(tmp_path / "map.csv", layout="odd-q", position="col-row")
    hexlos.build(hexmap, tmp_path / "map.h5").close()
    expected = ids_of(hexmap, ["1.3", "1.30", "1.04", "1.4"])
    assert list(expected.values()) == ["0", "1", "2", NO_SUCH_HEX]
    check(ask, tmp_path / "map.h5", expected)


def test_labels_are_pythons(ask, labelled):
    numbers = [f"{col:02d}.{row:02d}" for col in range(6) for row in range(6)]
    expected = {}
    with hexlos.open(labelled) as los:
        hexmap = los.map
    assert hexmap.labels.aliases == ALIASES
    for a, label in enumerate(LABELS):
        expected[f"label {a}"] = NO_SUCH_HEX if label is None else hexmap.label(a)
    typed = "b7", " B 07 ", "hill112", "HILL\u00a00112", "CHÂTEAU", "101", "2-4", "3.3", "0303", "z"
    others = "", "B", "B77", "constructor", "~"
    expected |= ids_of(hexmap, [*filter(None, LABELS), *ALIASES, *numbers, *typed, *others])
    assert [expected[f"id {label}"] for label in ("02.04", "03.03")] == ["12", "10"]
    assert expected["id 01.01"] == NO_SUCH_HEX
    check(ask, labelled, expected)


def test_aliases_are_found_wherever_json_allows(ask, labelled, tmp_path):
    meta = {"a": "aliases", "b": {"aliases": {"inner": 1}}, "c": ["}", '"{'], "aliases": {"é": 2}}
    text = json.dumps(meta | {"aliases": {"é": 2, "hole": 14, "B7": 3}}, indent=1)
    file = Forgery(labelled).rewritten("meta", text.replace("00e9", "00E9").encode())
    expected = {"id é": "2", "id inner": NO_SUCH_HEX, "id hole": NO_SUCH_HEX, "id B7": "0"}
    check(ask, file.sealed().save(tmp_path / "map.h5"), expected)


def test_damaged_labels_are_refused(ask, labelled, tmp_path):
    most = b"[" + b'"",' * 15
    endings = b'"a"', b'"a', b'"\\', b'"\\u12', b'"\\u12g4"]', b'"\\q"]', b'"\xff"]', b'"\n"]'
    endings += b"7]", b"]", b'"a","b"]', b'"a"]]'
    metas = b"", b"{}", b"null", b'{"aliases', b'{"aliases": []}', b'{"aliases": {"a": 1'
    ids = b"16", b"-1", b"1.5", b'"1"', b"4294967297", b"1,", b""
    metas += tuple(b'{"aliases": {"a": %s}}' % number for number in ids)
    contents = [("map/labels", text) for text in (b"", b'["a"]', *(most + end for end in endings))]
    contents += [("meta", text) for text in metas]
    files = [Forgery(labelled).rewritten(*content) for content in contents]
    for name in ("map/labels", "meta"):
        endless = Forgery(labelled)
        files += [
            Forgery(labelled).without(name),
            endless.u64(endless.named(name) + SIZE, 2**64 - 1),
        ]
    files.append(Forgery(labelled).rewritten("map/labels", most + b'"a"]'))
    answers = ask([f"open {f.sealed().save(tmp_path / str(n))}" for n, f in enumerate(files)])
    assert answers == [DAMAGED] * (len(files) - 1) + ["4 4"]
