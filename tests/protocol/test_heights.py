"""Requests with unit heights, hindrance, smoke and walls."""

import json
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import hexlos
from hexlos.protocol import deadline, limits
from tests.walled import STORED, UNSTORED

LINE = {"from_id": 2, "to_id": 9}


@pytest.mark.parametrize("heights", [STORED, UNSTORED])
def test_every_op_takes_heights(ask, walled, heights):
    def answer(op, **fields):
        return ask({"op": op, "from_height": heights[0], "to_height": heights[1], **fields}, walled)

    ids, seen = np.flatnonzero(walled.map.present).tolist(), walled.viewshed(2, heights=heights)
    assert (seen != walled.viewshed(2, heights=heights[::-1])).any()
    for op in ("sees", "explain"):
        assert [answer(op, from_id=2, to_id=i)["clear"] for i in ids] == seen[ids].tolist()
    assert answer("sees_many", from_id=2, to_id=ids)["clear"] == seen[ids].tolist()
    for op in ("viewshed", "seen_by"):
        assert answer(op, from_id=2)["ids"] == np.flatnonzero(seen).tolist()
    assert answer("exposure")["exposure"] == walled.exposure(heights=heights).tolist()
    points = walled.hindrance(2, ids, heights).tolist()
    assert {-1, 0, 1} <= set(points)
    assert answer("hindrance", from_id=2, to_id=ids) == {"hindrance": points}
    assert answer("hindrance", from_id=2, to_id=ids[-1]) == {"hindrance": points[-1]}


@pytest.mark.parametrize("each", [[3, 0, 3], [9, 0, 1]])
def test_lists_of_hexes_take_lists_of_heights(ask, walled, each):
    units = [2, 9, 17]
    union = np.flatnonzero(walled.seen_by(units, heights=(each, 0))).tolist()
    assert ask({"op": "seen_by", "from_id": units, "from_height": each}, walled)["ids"] == union
    ids = np.flatnonzero(walled.map.present)[:90].tolist()
    request = {"op": "sees_many", "from_id": 2, "to_id": ids, "to_height": each * 30}
    assert (
        ask(request, walled)["clear"] == walled.sees_many(2, ids, heights=(0, each * 30)).tolist()
    )


def test_smoke_adds_points_by_label_and_by_id(ask, walled):
    ids, request = walled.map.neighbours(2).tolist(), {"op": "viewshed", "from_id": 2}
    expected = walled.overlay(smoke=dict.fromkeys(ids, (9, 2))).viewshed(2).sum()
    assert walled.overlay(opaque=ids).viewshed(2).sum() < expected < walled.viewshed(2).sum()
    for overlay in (
        {"smoke": {walled.map.label(i): [9, 2] for i in ids}},
        {"smoke_id": [[i, cloud] for i in ids for cloud in ([9, 2], [1, 1])]},
    ):
        assert ask(request | {"overlay": overlay}, walled)["count"] == expected


def test_smoke_of_no_points_lends_no_height_to_other_smoke(ask, walled):
    ids = walled.map.neighbours(2).tolist()
    low, high = (walled.overlay(smoke=dict.fromkeys(ids, (n, 2))).viewshed(2).sum() for n in (0, 9))
    overlay = {"smoke_id": [[i, cloud] for i in ids for cloud in ([9, 0], [0, 2])]}
    assert ask({"op": "viewshed", "from_id": 2, "overlay": overlay}, walled)["count"] == low != high


def test_the_map_and_its_hexes_carry_hindrance_and_walls_only_if_they_have_any(ask, walled, holed):
    hexmap, facts = walled.map, ask({"op": "map"}, walled)
    assert facts["hindrance"] == hexmap.hindrance.tolist()
    assert facts["walls"] == [n for side, levels in hexmap.walls.items() for n in (*side, levels)]
    (a, b), wood = next(iter(hexmap.walls)), int(hexmap.hindrance.argmax())
    assert ask({"op": "hex", "hex_id": b}, walled)["walls"][hexmap.label(a)] == 2
    assert ask({"op": "hex", "hex_id": wood}, walled)["hindrance"] == 2
    for request in ({"op": "map"}, {"op": "hex", "hex_id": 0}):
        assert not {"walls", "hindrance"} & ask(request, holed).keys()


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"from_height": -1}, "from_height is -1"),
        ({"to_height": 1.5}, "to_height is 1.5"),
        ({"to_height": True}, "to_height is True"),
        ({"to_height": "3"}, "whole number"),
        ({"to_height": [1]}, "whole number"),
        ({"to_height": 32000}, "above the limit"),
        ({"op": "sees_many", "to_id": [1, 2], "to_height": [1]}, "a list of 2"),
        ({"op": "hindrance", "to_id": [1, 2], "to_height": [1, 10**30]}, "a value in to_height"),
        ({"overlay": {"smoke": ["03.00"]}}, "an object such as"),
        ({"overlay": {"smoke": {"03.00": 2}}}, "(levels, points)"),
        ({"overlay": {"smoke_id": [[3, 2, 1]]}}, "[id, [levels, points]]"),
        ({"overlay": {"smoke_id": [[3, [2, 256]]]}}, "0 to 255"),
    ],
)
def test_bad_values(ask, walled, fields, words):
    error = ask({"op": "sees", **LINE, **fields}, walled)["error"]
    assert error["code"] == "bad-request"
    assert words in error["message"]


def test_smoke_needs_a_limit(ask, holed):
    request = {"op": "sees", **LINE, "overlay": {"smoke_id": [[3, [2, 1]]]}}
    assert "hindrance_limit" in ask(request, holed)["error"]["message"]


@pytest.mark.parametrize("request_", [{"op": "exposure"}, {"op": "seen_by", "from_id": [2]}])
def test_only_unstored_heights_can_run_out_of_time(ask, walled, monkeypatch, request_):
    ask({"op": "sees", **LINE, "to_height": 1}, walled)
    monkeypatch.setattr(limits, "SECONDS", 0)
    assert "error" not in ask(request_ | {"to_height": 3}, walled)
    assert ask(request_ | {"to_height": 1}, walled)["error"]["code"] == "too-slow"


def test_compiling_is_not_charged_to_a_request(ask, walled, monkeypatch):
    clock, viewshed = [0], hexlos.Overlay.viewshed

    def slow_at_first(*arguments, **options):
        clock[0] = 10 * limits.SECONDS
        return viewshed(*arguments, **options)

    monkeypatch.setattr(deadline, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    monkeypatch.setattr(hexlos.Overlay, "viewshed", slow_at_first)
    with hexlos.open(walled.path) as fresh:
        request = {"op": "seen_by", "from_id": [2, 9], "overlay": {"max_range": 3}}
        assert all("count" in answer for answer in ask([request] * 2, fresh))
    assert clock[0]


def test_stored_answers_and_explanations_import_no_numba(walled):
    requests = [{"op": op, **LINE, "from_height": 3} for op in ("sees", "sees_many")]
    requests += [
        {"op": "seen_by", "from_id": [2, 9], "from_height": [0, 3]},
        {"op": "exposure", "to_height": 3},
        {"op": "explain", **LINE, "to_height": 7},
        {"op": "count_seen_by", "from_id": [2, 9], "weights": [1, 0.5]},
    ]
    script = (
        "import sys; from hexlos.cli import main\n"
        "for words in (['query', sys.argv[1]], ['sees', sys.argv[1], '02.00', '09.00']):\n"
        "    main(words, standalone_mode=False)\n"
        "assert 'numba' not in sys.modules"
    )
    command = [sys.executable, "-c", script, walled.path]
    output = subprocess.check_output(command, input=json.dumps(requests), text=True)
    assert "count" in output
    assert "error" not in output
