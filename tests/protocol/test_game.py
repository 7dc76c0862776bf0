"""The game that the pipe keeps."""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import hexlos
from hexlos.protocol import limits
from hexlos.protocol.play import CHANGES, Play
from tests.server.serving import hills

RULES = hexlos.Rules(hindrance_limit=3)
LINES = {"from_id": 2, "to_id": list(range(19))}
QUERIES = [
    *({"op": op, **LINES} for op in ("sees_many", "hindrance")),
    *({"op": op, "from_id": 2, "to_id": 9} for op in ("sees", "explain")),
    {"op": "viewshed", "from_id": 2, "overlay": {"opaque_id": [1]}},
    {"op": "seen_by", "from_id": [2, 17], "hidden": True, "from_height": 1},
    {"op": "hex", "hex_id": 4},
    *({"op": op} for op in ("commanding", "exposure", "map")),
]
OK = {"ok": True}


@pytest.fixture(scope="module")
def los():
    return hexlos.build(hills(), rules=RULES)


@pytest.fixture
def play(ask, los):
    return partial(ask, los=los, play=Play(los))


def test_every_query_answers_as_a_rebuild_does(ask, play, los):
    before = play(QUERIES)
    changes = [
        {"op": "set", "hex": ["04.00", "05.00"], "level": [-3, 0], "crest": True, "obstacle": 0},
        {"op": "set", "hex_id": 7, "obstacle": 9, "hindrance": 2},
        {"op": "set_wall", "from": "04.00", "to_id": 5, "levels": 2},
    ]
    assert play([{"op": "mark"}, *changes]) == [{"mark": 1}, OK, OK, OK]
    edited = los.map.replace(
        level={4: -3, 5: 0},
        crest={4: True, 5: True},
        obstacle={4: 0, 5: 0, 7: 9},
        hindrance={7: 2},
        walls={(4, 5): 2},
    )
    assert play(QUERIES) == ask(QUERIES, hexlos.build(edited, rules=RULES)) != before
    for back in ("undo", "reset"):
        assert play([*changes, {"op": back}]) == [OK] * 4
        assert play(QUERIES) == before


@pytest.mark.parametrize("layer", ["opaque", "enemy", "friendly", "smoke"])
def test_smoke_and_units_last_until_cleared(play, los, layer):
    ring, shed = los.map.neighbours(9).tolist(), {"op": "viewshed", "from_id": 9}
    on, off = ([9, 3], [0, 0]) if layer == "smoke" else (True, False)
    bare = play(shed)
    laid = play(shed | {"overlay": {f"{layer}_id": [[i, on] for i in ring] if off else ring}})
    for value, expected in ((on, laid), (off, bare)):
        assert play([{"op": "set", "hex_id": ring, layer: value}, shed]) == [OK, expected]
    assert laid != bare


def test_marks_nest_and_are_never_numbered_twice(play):
    def level():
        return play({"op": "hex", "hex_id": 4})["level"]

    for number in (1, 2, 3):
        marked = play([{"op": "set", "hex_id": 4, "level": number}, {"op": "mark"}, {"op": "mark"}])
        assert marked == [OK, {"mark": number}, {"mark": number}]
    assert (play({"op": "undo", "mark": 2}), level()) == (OK, 2)
    assert "undone" in play({"op": "undo", "mark": 3})["error"]["message"]
    assert (play([{"op": "set", "hex_id": 4, "level": 9}, {"op": "undo"}]), level()) == (
        [OK] * 2,
        2,
    )
    assert play([{"op": "reset"}, {"op": "mark"}]) == [OK, {"mark": 4}]
    assert "error" in play({"op": "undo", "mark": 1})


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"op": "set", "hex_id": 4}, "one or more of"),
        ({"op": "set", "hex_id": [4, 5], "level": [1]}, "a list of 2"),
        ({"op": "set", "hex_id": [4, 5], "level": [1, True]}, "whole number"),
        ({"op": "set", "hex_id": [4, 999], "level": 1}, "no hex with id"),
        ({"op": "set", "hex_id": [4, 5], "level": [1, 16000], "obstacle": 1}, "above the limit"),
        ({"op": "set", "hex_id": 4, "level": 1, "opaque": "yes"}, "true or false"),
        ({"op": "set", "hex_id": 4, "level": 1, "smoke": 2}, "(levels, points)"),
        ({"op": "set", "hex_id": [4] * (limits.CHANGED_HEXES + 1), "level": 1}, "the limit"),
        ({"op": "set_wall", "from_id": 4, "to_id": 9, "levels": 1}, "do not touch"),
        ({"op": "set_wall", "from_id": 4, "to_id": 5}, "give levels"),
        ({"op": "undo"}, "no mark"),
    ],
)
def test_a_bad_change_changes_nothing(play, change, words):
    before, refused, after = play([{"op": "map"}, change, {"op": "map"}])
    assert words in refused["error"]["message"]
    assert before == after


def test_the_game_lasts_from_line_to_line_and_leaves_the_file_alone(cli, ridge):
    sees, before = {"op": "sees", "from": "38.07", "to": "44.05"}, ridge.path.read_bytes()
    lines = [sees, {"op": "set", "hex": "41.06", "obstacle": 0}, sees, {"op": "info"}]
    result = cli("query", ridge.path, input="\n".join(map(json.dumps, lines)))
    *answers, info = map(json.loads, result.stdout.splitlines())
    assert answers == [{"clear": False}, OK, {"clear": True}]
    assert set(CHANGES) < set(info["ops"])
    assert ridge.path.read_bytes() == before


@pytest.mark.parametrize("op", CHANGES)
def test_http_is_read_only(server, op):
    assert server.post({"op": op}).refusal == server.get(f"/api/{op}").refusal == (403, "read-only")
    assert op not in server.get("/api/info").body["ops"]


@pytest.mark.skipif(sys.platform != "linux", reason="the peak is read from /proc")
def test_a_thousand_opaque_hexes_on_a_long_flat_map_take_little_memory(tmp_path):
    path = tmp_path / "strip.h5"
    hexlos.build(hexlos.HexMap.from_arrays(np.zeros((1, 4096), int), layout="odd-r"), path).close()
    command = [sys.executable, "-m", "hexlos", "query", str(path)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as pipe:

        def peak_after(opaque, **request):
            pipe.stdin.write(json.dumps(request | {"overlay": {"opaque_id": opaque}}).encode())
            pipe.stdin.write(b"\n")
            pipe.stdin.flush()
            answer = json.loads(pipe.stdout.readline())
            status = Path(f"/proc/{pipe.pid}/status").read_text()
            return 1024 * int(status.partition("VmHWM:")[2].split()[0]), answer

        loaded, _ = peak_after([5], op="viewshed", from_id=0)  # with Numba in memory
        wall, far = list(range(1500, 2500)), [4095, 1500] * 14_000  # 172 kB of JSON
        _, lines = peak_after(wall, op="sees_many", from_id=0, to_id=far)
        peak, seen = peak_after(wall, op="seen_by", from_id=list(range(20)))
    assert lines["clear"] == [False, True] * 14_000
    assert seen["ids"] == list(range(1501))
    assert peak - loaded < 200e6
