"""A real server among clients that crowd it, leave it, or stall."""

import json
import select
import socket
import sys
import time
from contextlib import ExitStack
from http.client import IncompleteRead
from types import SimpleNamespace

import click.core
import psutil
import pytest

from hexlos.cli import main
from tests.server.serving import serving

SMOKE = {"opaque": ["22.17"]}
ENDLESS = json.dumps([{"op": "commanding", "overlay": SMOKE, "from_height": 40}] * 1000)
BRIEF = {"op": "sees", "from": "20.18", "to": "25.16", "overlay": SMOKE}


def crowd(stack, server, count, body=ENDLESS):
    """Clients that each wait for hours of work."""
    clients = [stack.enter_context(server.connect()) for _ in range(count)]
    for client in clients:
        client.request("POST", "/api/query", body)
    return clients


def answered(clients, seconds=0):
    ready, _, _ = select.select([client.sock for client in clients], [], [], seconds)
    return [client for client in clients if client.sock in ready]


def test_a_full_queue_refuses_and_empties_when_its_clients_leave(ridge):
    with serving(ridge.path, LONG_REQUESTS=40, SECONDS=10**6) as server:
        with ExitStack() as stack:
            [refused] = answered(clients := crowd(stack, server, 41), 60)
            response = refused.getresponse()
            assert (response.status, response.headers["Retry-After"]) == (503, "1")
            assert json.load(response)["error"]["code"] == "busy"
            assert server.post(BRIEF).refusal == (503, "busy")
            for op in ("sees", "explain"):
                assert server.get(f"/api/{op}?from=20.18&to=25.16").body["clear"]
            assert not answered([client for client in clients if client is not refused])
        # There is room for one more beside 39 others only if all 40 have been dropped.
        for _ in range(600):
            with ExitStack() as stack:
                clients = crowd(stack, server, 39)
                if server.post(BRIEF).body == {"clear": False} and not answered(clients):
                    return
            time.sleep(0.1)
        pytest.fail("the work of clients that had left went on")


def test_requests_that_give_way_inside_a_watch_do_not_lock_each_other_out(ridge):
    counting = json.dumps([{"op": "exposure", "from_height": 40, "packed": True}] * 1000)
    with serving(ridge.path, SECONDS=10**6) as server, ExitStack() as stack:
        crowd(stack, server, 2, counting)
        for _ in range(5):
            assert server.post(BRIEF).body == {"clear": False}


@pytest.fixture(scope="module")
def impatient(ridge):
    with serving(ridge.path, UPLOAD_SECONDS=0.5) as server:
        yield server


def test_a_stalled_body_is_refused(impatient):
    with impatient.connect() as client:
        client.request("POST", "/api/query", b"{", {"Content-Length": "100"})
        response = client.getresponse()
        assert (response.status, json.load(response)["error"]["code"]) == (408, "stalled")
        assert response.will_close


@pytest.mark.parametrize(("sent", "first"), [(b"", True), (b"POST /ap", True), (b"GET /", False)])
def test_stalled_headers_end_the_connection(impatient, sent, first):
    with impatient.connect() as client:
        client.connect()
        if not first:
            client.request("GET", "/api/info")
            assert client.getresponse().read()
        client.sock.sendall(sent)
        assert client.sock.recv(1) == b""


MAPS = json.dumps([{"op": "map"}] * 200)


def test_clients_that_never_read_hold_a_bounded_amount(ridge):
    """Each answer is about 8 MB, so that the forty would hold 320."""
    with serving(ridge.path, HELD_BYTES=20 << 20, UPLOAD_SECONDS=600) as server:
        whole, process = server.post(MAPS.encode()).body, psutil.Process(server.process.pid)
        before = process.memory_info().rss
        with ExitStack() as stack:
            for client in crowd(stack, server, 40, MAPS):
                assert answered([client], 60)
            assert process.memory_info().rss - before < 160 << 20
            assert server.get("/api/sees?from=20.18&to=25.16").body["clear"]
            assert '"busy"' in json.dumps(server.post(MAPS.encode()).body)
        assert any(server.post(MAPS.encode()).body == whole for _ in range(20))


def test_a_client_that_stops_reading_is_dropped_and_a_slow_one_is_not(impatient):
    with ExitStack() as stack:
        stalled, slow = crowd(stack, impatient, 2, json.dumps([{"op": "map"}] * 600))
        response, parts = slow.getresponse(), []
        assert answered([stalled], 60)
        while part := response.read(1 << 21):
            parts.append(part)
            time.sleep(0.1)
        assert len(parts) > 9 and len(json.loads(b"".join(parts))) == 600
        with pytest.raises((IncompleteRead, ConnectionError)):
            stalled.getresponse().read()


def test_an_answer_may_take_longer_than_an_upload(impatient):
    with ExitStack() as stack:
        clients = crowd(stack, impatient, 1)
        with socket.create_connection(("127.0.0.1", impatient.port), 60) as silent:
            assert silent.recv(1) == b""
        assert not answered(clients)


def test_a_star_for_cors_is_not_taken_for_file_names_on_windows(monkeypatch, tmp_path):
    (tmp_path / "a.txt").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(click.core.os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["hexlos", "serve", "none.h5", "--cors", "*"])
    with pytest.raises(click.ClickException, match=r"cannot read .*none\.h5"):
        main(prog_name="hexlos", standalone_mode=False)
