"""The native readers know a map's own labels, and refuse damaged ones."""

import csv
import json

import pytest

import hexlos
from tests.examples.forging import SIZE, Forgery
from tests.examples.readers import DAMAGED, NO_SUCH_HEX, check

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
    for version in (1, 2):
        hexlos.build(hexmap, folder / f"{version}.h5", format=version).close()
    return {version: folder / f"{version}.h5" for version in (1, 2)}


def test_labels_are_pythons(ask, labelled, version):
    numbers = [f"{col:02d}.{row:02d}" for col in range(6) for row in range(6)]
    expected = {}
    with hexlos.open(labelled[version]) as los:
        hexmap = los.map
    assert hexmap.labels.aliases == ALIASES
    for a, label in enumerate(LABELS):
        expected[f"label {a}"] = NO_SUCH_HEX if label is None else hexmap.label(a)
    for label in [*filter(None, LABELS), *ALIASES, *numbers, "", "B", "B77", "constructor", "~"]:
        try:
            expected[f"id {label}"] = str(hexmap.id(label))
        except hexlos.UnknownHex:
            expected[f"id {label}"] = NO_SUCH_HEX
    assert [expected[f"id {label}"] for label in ("02.04", "03.03")] == ["12", "10"]
    assert expected["id 01.01"] == NO_SUCH_HEX
    check(ask, labelled[version], expected)


def test_aliases_are_found_wherever_json_allows(ask, labelled, tmp_path):
    meta = {"a": "aliases", "b": {"aliases": {"inner": 1}}, "c": ["}", '"{'], "aliases": {"é": 2}}
    text = json.dumps(meta | {"aliases": {"é": 2, "hole": 14, "B7": 3}}, indent=1)
    file = Forgery(labelled[2]).rewritten("meta", text.replace("00e9", "00E9").encode())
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
    files = [Forgery(labelled[2]).rewritten(*content) for content in contents]
    for name in ("map/labels", "meta"):
        flipped, renamed, endless = (Forgery(labelled[2]) for _ in range(3))
        entry = flipped.named(name)
        files += [flipped.flip(flipped.get(entry) + flipped.dataset(entry).index(b"0"))]
        files += [renamed.flip(entry + 24), endless.u64(entry + SIZE, 2**64 - 1)]
    files.append(Forgery(labelled[2]).rewritten("map/labels", most + b'"a"]'))
    answers = ask([f"open {f.sealed().save(tmp_path / str(n))}" for n, f in enumerate(files)])
    assert answers == [DAMAGED] * (len(files) - 1) + ["4 4"]
