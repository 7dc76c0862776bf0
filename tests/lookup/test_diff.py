"""`diff`, held to the naive twin."""

import json

import numpy as np
import pytest
from PIL import Image

import hexlos
from tests import naive

RULES = {
    "plain": hexlos.Rules(),
    "short": hexlos.Rules(max_range=6),
    "two heights": hexlos.Rules(heights=(0, 3)),
    "three heights": hexlos.Rules(heights=(0, 1, 3)),
}


def two_maps():
    random = np.random.default_rng(2)
    level = random.choice([0, 1, 5], (13, 19), p=[0.8, 0.1, 0.1])
    old = hexlos.HexMap.from_arrays(level).replace(
        present={30: False}, level={100: 9}, walls={(5, 6): 2, (50, 51): 1}
    )
    edits = {"level": {100: 0}, "terrain": {140: "woods"}, "present": {30: True, 200: False}}
    return old, old.replace(**edits, walls={(5, 6): 0, (60, 61): 4})


@pytest.mark.parametrize(
    ("before", "after", "heights"),
    [
        (("plain", True), ("plain", True), (0, 0)),
        (("plain", False), ("two heights", True), (0, 0)),
        (("plain", True), ("short", False), (0, 0)),
        (("plain", False), ("plain", False), (0, 0)),
        (("plain", False), ("two heights", True), (3, 0)),
        (("plain", True), ("two heights", True), (3, 5)),
        *(
            (("two heights", True), ("three heights", True), pair)
            for pair in [(3, 0), (0, 3), (3, 3)]
        ),
    ],
)
def test_what_opened_and_closed_is_the_twins(before, after, heights, monkeypatch):
    monkeypatch.setattr("hexlos.lookup.blocks._PAIRS_AT_ONCE", 7)
    files, sight = [], []
    for hexmap, (name, matrix) in zip(two_maps(), (before, after), strict=True):
        files.append(hexlos.build(hexmap, rules=RULES[name], matrix=matrix))
        sight.append(naive.all_points(hexmap, RULES[name], heights) >= 0)
        np.fill_diagonal(sight[-1], False)
    found, (old, new) = hexlos.diff(*files, heights=heights), sight
    assert found.gained.tolist() == (new & ~old).sum(axis=1).tolist()
    assert found.lost.tolist() == (old & ~new).sum(axis=1).tolist()
    once = np.triu if heights[0] == heights[1] else np.asarray
    assert (found.opened, found.closed) == (once(new & ~old).sum(), once(old & ~new).sum())
    assert found.hexes.tolist() == [30, 100, 140, 200]


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, hexmap, rules in zip(("old.h5", "new.h5"), two_maps(), RULES.values(), strict=False):
        hexlos.build(hexmap, name, rules=rules).close()


def test_the_command_names_every_change(cli, files):
    text = cli("diff", "old.h5", "new.h5", "-o", "d.png").stdout
    for line in ("11.01: added", "05.05: level 9 -> 0", "terrain none -> woods", "10.10: removed"):
        assert line in text
    assert "05.00/06.00: 2 -> 0" in text
    assert "--max-range none -> 6" in text
    facts = json.loads(cli("diff", "old.h5", "new.h5", "--json").stdout)
    assert facts["walls"][1] == {"name": "03.03/04.03", "old": 0, "new": 4}
    with Image.open("d.png") as picture:
        caption = picture.text["Description"]
    assert "4 hexes, 2 walls, 1 rule" in caption
    assert f"{facts['opened']:,} lines opened and {facts['closed']:,} closed" in caption


def test_a_file_does_not_differ_from_itself(cli, files):
    facts = json.loads(cli("diff", "old.h5", "old.h5", "--json", "-o", "d.png").stdout)
    assert not any(facts[name] for name in facts.keys() - {"old", "new", "path"})


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("other.h5", "the shape was 19 columns by 13 rows and is now 2 columns by 1 rows"),
        ("new.h5 --from-height 20000", "cannot be built in memory at those heights"),
        ("new.h5 -o new.h5", "new.h5"),
        ("new.h5 -o d.jpg", "must end in .png"),
    ],
)
def test_what_cannot_be_compared_is_refused(cli, files, words, message):
    hexlos.build(hexlos.HexMap.from_arrays([[0, 0]]), "other.h5").close()
    result = cli("diff", "old.h5", *words.split())
    assert result.exit_code == 1
    assert message in result.stderr
