"""Whatever is sent gets an answer or an error."""

import json
from bisect import bisect_left

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hexlos.protocol import limits
from hexlos.protocol.messages import reply_to_bytes
from hexlos.protocol.ops import OPS
from hexlos.protocol.play import Play
from hexlos.protocol.refusals import STATUSES

SEES = {"op": "sees", "from": "12.34", "to": "20.05"}
SHED = {"op": "seen_by", "from": ["20.18"]}

# The code, the HTTP status, a part of the message, and the request.
REFUSED = [
    ("bad-json", 400, "character 2", b"{op}"),
    ("bad-json", 400, "UTF-8", b"\xff\xfe{\x00"),
    ("bad-json", 400, "nested", b"[" * 200_000),
    ("bad-json", 400, "NaN", b'{"op": "info", "tag": NaN}'),
    ("bad-json", 400, "digits", b"9" * 5000),
    ("bad-request", 400, "tag", b'{"op": "info", "tag": 1e999}'),
    ("bad-request", 400, "must be an object", "sees"),
    ("unknown-op", 400, "sees_many", {"op": ["sees"]}),
    ("unknown-op", 400, "sees_many", {}),
    ("unknown-op", 400, "did you mean viewshed?", {"op": "veiwshed"}),
    ("bad-request", 400, "max_range", SEES | {"overlay": {"max_range": True}}),
    ("bad-request", 400, "give to (by label) or to_id", SEES | {"to": None}),
    ("bad-request", 400, "not both", SEES | {"to_id": 3}),
    ("bad-request", 400, "ids go under from_id", SEES | {"from": 12.34}),
    ("bad-request", 400, "ids go under from_id", SHED | {"from": ["20.18", 1234]}),
    ("bad-request", 400, "whole number", {"op": "hex", "hex_id": True}),
    ("bad-request", 400, "whole number", {"op": "seen_by", "from_id": [1, "2"]}),
    ("bad-request", 400, "no field 'overlai'; did you mean overlay?", SEES | {"overlai": {}}),
    ("bad-request", 400, "no field 'fog'", SEES | {"overlay": {"fog": []}}),
    ("bad-request", 400, "max_range", SEES | {"overlay": {"max_range": 0}}),
    ("bad-request", 400, "obstacle in", SEES | {"overlay": {"obstacles": {"01.01": 10**30}}}),
    ("bad-request", 400, "pairs", SEES | {"overlay": {"obstacles_id": [[1]]}}),
    ("bad-request", 400, "true or false", SHED | {"packed": 1}),
    ("bad-request", 400, "one length", {"op": "sees_many", "from_id": [1], "to_id": [1, 2]}),
    ("unknown-hex", 400, "99.99", SEES | {"to": "99.99"}),
    ("unknown-hex", 400, "id -1", {"op": "sees", "from_id": -1, "to_id": 0}),
    ("unknown-hex", 400, f"id {2**64 - 1}", {"op": "seen_by", "from_id": [1, 2**64 - 1]}),
    ("too-large", 413, "bytes", b"x" * (limits.REQUEST_BYTES + 1)),
    ("too-large", 413, "requests", [{}] * (limits.BATCH_REQUESTS + 1)),
    ("too-large", 413, "tag", SEES | {"tag": "x" * limits.TAG_CHARACTERS}),
    ("too-large", 413, "from", SHED | {"from": ["01.01"] * (limits.OBSERVERS + 1)}),
    ("too-large", 413, "to", SEES | {"op": "sees_many", "to": ["01.01"] * (limits.PAIRS + 1)}),
    ("too-large", 413, "overlay", SEES | {"overlay": {"enemy_id": [1] * 999, "opaque_id": [2, 3]}}),
]


@pytest.mark.parametrize(
    ("code", "status", "words", "message"), REFUSED, ids=[f"{r[0]} {r[2]}" for r in REFUSED]
)
def test_refusals_are_the_same_by_pipe_and_http(ask, server, code, status, words, message):
    error = ask(message)["error"]
    assert error["code"] == code
    assert words in error["message"]
    assert server.post(message)[:2] == (status, {"error": error})


def test_requests_at_the_limits_are_answered(server):
    most = [
        json.dumps(SEES).encode().ljust(limits.REQUEST_BYTES),
        [SEES] * limits.BATCH_REQUESTS,
        SHED | {"from": ["01.01"] * limits.OBSERVERS},
        SEES | {"op": "sees_many", "to": ["01.01"] * limits.PAIRS},
        SEES | {"overlay": {"opaque_id": list(range(limits.OVERLAY_HEXES))}},
    ]
    assert [server.post(message).status for message in most] == [200] * len(most)


@pytest.mark.parametrize("field", ["op", "tag", "packed"])
def test_a_value_nested_almost_too_deeply_to_parse_is_refused(ask, field):
    def code(depth):
        nested = "[" * depth + "]" * depth
        return ask(f'{{"op": "map", "{field}": {nested}}}'.encode())["error"]["code"]

    depths = range(200, 200_000)
    first = depths[bisect_left(depths, True, key=lambda depth: code(depth) == "bad-json")]
    codes = [code(depth) for depth in range(first - 20, first + 20)]  # none raises RecursionError
    assert codes[0] != codes[-1] == "bad-json"


def test_a_hole_is_an_error(ask, holed):
    hole = int(np.flatnonzero(~holed.map.present)[0])
    answer = ask({"op": "sees_many", "from_id": 0, "to_id": [1, hole, 265]}, holed)
    assert answer["error"]["code"] == "unknown-hex"
    assert f"(id {hole}) is a hole" in answer["error"]["message"]


def test_a_bad_request_in_a_list_spoils_only_itself(ask):
    first, nested, last = ask([SEES, [SEES], SEES])
    assert first == last == ask(SEES)
    assert nested["error"]["code"] == "bad-request"


@pytest.mark.parametrize(
    ("limit", "code"), [("SECONDS", "too-slow"), ("BATCH_ANSWER_BYTES", "too-large")]
)
def test_a_list_stops_at_its_budget(ask, monkeypatch, limit, code):
    monkeypatch.setattr(limits, limit, 0)
    first, second = ask([SEES, SEES | {"tag": 2}])
    assert "clear" in first
    assert (second["tag"], second["error"]["code"]) == (2, code)


def test_observers_under_an_overlay_stop_at_the_deadline(ask, monkeypatch):
    monkeypatch.setattr(limits, "SECONDS", 0)
    assert ask(SHED | {"overlay": {"max_range": 3}})["error"]["code"] == "too-slow"


def test_a_long_list_must_be_packed(ask, monkeypatch):
    monkeypatch.setattr(limits, "LIST_ITEMS", 100)
    assert "packed" in ask({"op": "map"})["error"]["message"]
    assert "level" in ask({"op": "map", "packed": True})


ids = st.integers(-1, 270) | st.sampled_from([2**31, 2**63, -(2**63) - 1])
labels = st.builds("{}.{}".format, st.integers(0, 19), st.integers(0, 13))
anything = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(max_size=5) | ids | labels,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(labels, inner, max_size=3),
    max_leaves=5,
)


def mostly(sound):
    """Sound values reach further into the code than noise does."""
    return st.integers(0, 9).flatmap(lambda roll: sound if roll else anything)


def hex_fields(name):
    by_key = ((name, labels), (f"{name}_id", ids))
    return st.one_of(
        st.fixed_dictionaries({key: mostly(one | st.lists(one, max_size=3))}) for key, one in by_key
    )


overlays = st.one_of(
    *map(hex_fields, ("opaque", "enemy", "friendly")),
    st.fixed_dictionaries({"max_range": mostly(ids)}),
    st.fixed_dictionaries({"obstacles": mostly(st.dictionaries(labels, mostly(ids), max_size=3))}),
    st.fixed_dictionaries({"obstacles_id": mostly(st.lists(st.tuples(ids, ids), max_size=3))}),
)


SOUND = {"overlay": overlays, "smoke": st.tuples(ids, ids)} | dict.fromkeys(
    ("packed", "hidden", "crest", "opaque", "enemy", "friendly"), st.booleans()
)


@st.composite
def requests(draw):
    op = draw(st.sampled_from(list(OPS)))
    request = {"op": op, "tag": draw(anything)}
    for name in (name for name in OPS[op].fields if not name.endswith("_id")):
        if f"{name}_id" in OPS[op].fields:
            request |= draw(hex_fields(name))
        elif draw(st.booleans()):
            request[name] = draw(mostly(SOUND.get(name, ids | st.lists(ids, max_size=3))))
    return json.dumps(request).encode()


@settings(max_examples=400)
@given(data=requests(), damage=st.none() | st.tuples(st.integers(0, 80), st.binary(max_size=3)))
def test_any_request_gets_one_line_of_json(holed, data, damage):
    if damage:
        data = data[: damage[0]] + damage[1] + data[damage[0] + 1 :]
    reply = reply_to_bytes(holed, data, Play(holed))
    assert reply.body.isascii()
    assert b"\n" not in reply.body
    assert json.loads(reply.body).get("error", {}).get("code") == reply.code
    assert reply.code is None or 400 <= STATUSES[reply.code] < 500
