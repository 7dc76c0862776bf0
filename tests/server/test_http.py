"""`hexlos serve`, as a real process on loopback."""

import dataclasses
import json
import select
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import numpy as np
import pytest

import hexlos
from benchmarks.serving import ROOT, run, workloads
from hexlos.protocol import limits
from hexlos.server.effort import Effort, effort_of
from hexlos.server.latest import LatestBuild
from hexlos.terrain import TerrainNames
from tests.server.serving import hills, serving

GAME = "http://localhost:3000"
CROWD = list(range(1000))
SLOW = json.dumps([{"op": "seen_by", "from_id": CROWD, "overlay": {"opaque_id": CROWD}}] * 200)
replaces_open_files = pytest.mark.skipif(
    sys.platform == "win32", reason="Windows does not let a mapped file be replaced"
)


@pytest.mark.parametrize(
    "message",
    [
        {"op": "sees", "from": "12.34", "to": "20.05", "tag": "7"},
        {"op": "sees", "from_id": 5, "to_id": 70},
        {"op": "sees_many", "from": "20.18", "to": ["25.16", "44.12"]},
        {"op": "viewshed", "from": "20.18", "overlay": {"opaque": ["21.18"]}},
        {"op": "seen_by", "from_id": [5, 900], "packed": True},
        {"op": "explain", "from": "20.18", "to": "44.12"},
        {"op": "commanding", "within": ["20.10", "25.16"], "most": 3, "facing": 90.5, "arc": 120},
        {"op": "hex", "hex": "20.10"},
        {"op": "exposure"},
        {"op": "map"},
        {"op": "info"},
    ],
    ids=lambda message: message["op"],
)
def test_get_and_post_answer_as_the_pipe_does(server, ask, message):
    fields = {
        name: json.dumps(value) if isinstance(value, dict | bool) else value
        for name, value in message.items()
        if name != "op"
    }
    got = server.get(f"/api/{message['op']}?{urlencode(fields, doseq=True)}")
    assert got[:2] == server.post(message)[:2] == (200, ask(message))
    assert server.post([message, {}])[:2] == (200, ask([message, {}]))


@pytest.mark.parametrize(
    ("method", "path", "refusal"),
    [
        ("GET", "/api/nothing", (404, "not-found")),
        ("GET", "/api/sees/", (404, "not-found")),
        ("GET", "/viewer/../app.py", (404, "not-found")),
        ("GET", "/viewer/%00%ff", (404, "not-found")),
        ("GET", "/api/query", (405, "bad-method")),
        ("DELETE", "/api/map", (405, "bad-method")),
        ("POST", "/api/query", (400, "bad-json")),
        ("GET", "/api/sees?from=1.1", (400, "bad-request")),
        ("GET", "/api/sees?from=1.1&to=1.2&to=1.3", (400, "bad-request")),
        ("GET", "/api/sees?from=1.1&to=1.2&overlay={", (400, "bad-request")),
        ("GET", "/api/hex?hex_id=" + "[" * 5000, (400, "bad-request")),
        ("GET", "/api/hex?hex=%ff%00%ed%a0%80", (400, "unknown-hex")),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_paths_and_parameters(server, method, path, refusal):
    assert server.send(method, path).refusal == refusal


def test_a_body_of_no_stated_length_is_limited_too(server):
    chunks = iter([b" " * (limits.REQUEST_BYTES // 4)] * 8)
    assert server.send("POST", "/api/query", chunks).refusal == (413, "too-large")


def test_a_client_that_leaves_mid_body_logs_nothing(server):
    """The fixture reads the log, once the server has ended."""
    with server.connect() as connection:
        connection.request("POST", "/api/query", b"{", {"Content-Length": "100"})
    assert [server.get("/api/map").status for _ in range(5)] == [200] * 5


def test_only_a_loopback_host_is_answered(server):
    for host in ("localhost", "LOCALHOST:8000", "127.0.0.1:1", "[::1]:8000"):
        assert server.get("/api/info", Host=host).status == 200
    for host in ("game.test", "localhost.game.test", "127.0.0.1.game.test:80", "[::1", ""):
        for path in ("/", "/api/info"):
            assert server.get(path, Host=host).refusal == (403, "bad-host")


def test_other_origins_are_refused_by_default(server):
    assert server.post({"op": "info"}, Origin=server.url.rstrip("/")).status == 200
    for origin in (GAME, "null"):
        got = server.post({"op": "info"}, Origin=origin)
        assert got.refusal == (403, "bad-origin")
        assert "Access-Control-Allow-Origin" not in got.headers


def test_cors_allows_the_named_origins_only(ridge):
    flags = ("--cors", GAME.upper() + "/", "--cors", "https://localhost:443")
    with serving(ridge.path, *flags) as server:
        for origin in (GAME, "https://localhost"):
            preflight = server.send(
                "OPTIONS",
                "/api/query",
                Origin=origin,
                Access_Control_Request_Method="POST",
                Access_Control_Request_Headers="content-type",
            )
            got = [preflight, *(server.post(m, Origin=origin) for m in ({"op": "info"}, b"{"))]
            assert [each.status for each in got] == [200, 200, 400]
            assert {each.headers["Access-Control-Allow-Origin"] for each in got} == {origin}
        assert server.get("/api/info", Origin="http://localhost:3001").status == 403


def test_a_star_for_cors_allows_any_origin(ridge):
    with serving(ridge.path, "--cors", "*") as server:
        got = server.post({"op": "info"}, Origin=GAME)
    assert (got.status, got.headers["Access-Control-Allow-Origin"]) == (200, "*")


def test_a_slow_query_does_not_stall_the_others(ridge):
    with serving(ridge.path) as server, server.connect() as waiting:
        waiting.request("POST", "/api/query", SLOW)
        for _ in range(10):
            assert server.get("/api/sees?from=20.18&to=25.16").body == {"clear": True}
            assert server.get("/api/explain?from=20.18&to=25.16").body["clear"]
        answered, _, _ = select.select([waiting.sock], [], [], 0)
        assert not answered


@pytest.fixture(scope="module")
def following(tmp_path_factory):
    """A server, and its file, which each test first replaces."""
    hexlos.build(hills(seed=9), path := tmp_path_factory.mktemp("served") / "map.h5").close()
    with serving(path) as server:
        yield server, path


@replaces_open_files
def test_answers_follow_a_rebuild_without_a_gap(following):
    (server, path), expected = following, {}

    def rebuild(seed):
        with hexlos.build(hills(seed=seed, shape=(12 + seed, 19)), path) as los:
            expected[los.fingerprint] = {"exposure": los.exposure().tolist()}
            return los.fingerprint

    rebuild(0)
    assert server.get("/api/info").body["fingerprint"] in expected
    with ThreadPoolExecutor(4) as pool:
        for seed in range(1, 4):
            during = [pool.submit(server.get, "/api/exposure") for _ in range(40)]
            newest = rebuild(seed)
            assert server.get("/api/info").body["fingerprint"] == newest
            for got in (future.result() for future in during):
                assert got.body == expected[got.headers["Hexlos-Fingerprint"]]


@replaces_open_files
def test_new_terrain_names_change_the_checksum_and_not_the_fingerprint(following):
    (server, path), hexmap, headers = following, hills(), []
    fields = TerrainNames(("field",), np.zeros(hexmap.grid.size, np.uint16))
    hexlos.build(hexmap, path).close()
    for terrain in (hexmap.terrain, fields, hexmap.terrain):
        hexlos.update(path, dataclasses.replace(hexmap, terrain=terrain))
        got = server.get("/api/hex?hex=03.00")
        assert ("field" in str(got.body)) == (terrain is fields)
        headers.append([got.headers[f"Hexlos-{name}"] for name in ("Fingerprint", "Checksum")])
    fingerprints, checksums = zip(*headers, strict=True)
    assert len(set(fingerprints)) == 1
    assert checksums[0] == checksums[2] != checksums[1]


@replaces_open_files
def test_a_lost_or_spoilt_file(following, tmp_path):
    (server, path), junk = following, tmp_path / "junk"
    hexlos.build(hills(), path).close()
    whole = path.read_bytes()
    before = server.get("/api/exposure")[:2]
    path.unlink()
    assert server.get("/api/exposure")[:2] == before
    junk.write_bytes(b"not a map")
    junk.replace(path)
    assert server.get("/api/exposure")[:2] == before
    path.write_bytes(whole)
    assert server.get("/api/exposure")[:2] == before
    path.write_bytes(whole[:100])
    assert server.get("/api/exposure")[:2] == before


@replaces_open_files
def test_a_mapped_file_is_refused_while_it_is_half_overwritten(tmp_path, monkeypatch, ask):
    monkeypatch.setattr("hexlos.store.reader.MOST_BYTES_READ_WHOLE", 0)
    hexlos.build(hills(), path := tmp_path / "map.h5").close()
    whole, latest = path.read_bytes(), LatestBuild(path)
    before = ask({"op": "exposure"}, latest.get().los)
    path.write_bytes(whole[:100])
    assert ask({"op": "exposure"}, latest.get().los)["error"]["code"] == "bad-file"
    path.write_bytes(whole)
    assert ask({"op": "exposure"}, latest.get().los) == before


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot interrupt just one process")
def test_ctrl_c_stops_it_quietly_in_the_middle_of_a_slow_query(ridge):
    with serving(ridge.path) as server, server.connect() as waiting:
        waiting.request("POST", "/api/query", SLOW)
        server.get("/api/info")
        server.process.send_signal(signal.SIGINT)
        assert "stopping" in json.load(waiting.getresponse())[-1]["error"]["message"]
        assert server.process.wait(60) == 0


def test_reasons_not_to_start(cli, ridge, server, tmp_path):
    for args, status, words in (
        ((ridge.path, "--port", server.port), 1, "--port 0 picks a free one"),
        ((tmp_path / "none.h5",), 1, "cannot read"),
        ((ridge.path, "--cors", "localhost:3000"), 2, "is not an origin"),
    ):
        result = cli("serve", *args)
        assert result.exit_code == status
        assert words in result.stderr


def test_the_benchmark_holds_fifty_connections(ridge):
    for workload in workloads(ridge.path)[1:3]:
        result = run(ridge.path, ROOT / "engine", workload, seconds=0)
        assert result["requests"] == result["connections"] == 50
        assert result["errors"] == 0


@pytest.mark.parametrize(
    ("message", "effort"),
    [
        ({"op": "sees", "to_height": 0}, Effort.PLAIN),
        ({"op": "explain", "from": "20.18"}, Effort.BRIEF),
        ({"op": "viewshed", "packed": True}, Effort.BRIEF),
        ({"op": "viewshed", "packed": True, "hidden": True}, Effort.SHORT),
        ({"op": "viewshed"}, Effort.SHORT),
        ({"op": "sees", "to_height": 1}, Effort.LONG),
        ({"op": "sees", "to_height": [0]}, Effort.LONG),
        ({"op": "sees", "overlay": {}}, Effort.LONG),
        ({"op": "hindrance"}, Effort.LONG),
        ([{"op": "sees"}], Effort.LONG),
    ],
)
def test_only_what_is_surely_quick_is_answered_without_a_thread(ridge, message, effort):
    assert effort_of(message, ridge) is effort
