"""Requests a second, and their latency, with 50 connections held on `hexlos serve`.

    python -m benchmarks.serving [--seconds 30] [--against COMMIT_OR_FOLDER] [--json OUT]

The server is a process of its own on loopback, with the sample raster. Each connection sends its
next request as soon as it has an answer, and every answer is checked against the library.
Last comes the memory that clients hold who ask for large answers and never read them.
"""

import argparse
import asyncio
import itertools
import json
import os
import re
import select
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode, urlsplit

import click
import numpy as np
import psutil

import hexlos
from benchmarks.against import ROOT, copy_engine

CONNECTIONS, SLOW_CLIENTS, DEAF_CLIENTS = 50, 40, 8
LOOPBACK = "127.0.0.1"
SAMPLE = ROOT / "maps" / "jacksboro.tif"

_MOST_SECONDS = 600
_LONGEST_SLOW = 20
"""In seconds: the server ends slow queries after 30."""
_TIMEOUT = 30
_CONTENT_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)


class Exchange(NamedTuple):
    request: bytes
    expected: dict[str, Any]
    """Fields that the answer must have."""


class Workload(NamedTuple):
    name: str
    exchanges: list[Exchange]
    connections: int = CONNECTIONS
    slow: dict[str, Any] | None = None
    """What other clients ask meanwhile, many times over."""


def get(op: str, a: str, b: str, expected: dict[str, Any]) -> Exchange:
    path = f"/api/{op}?{urlencode({'from': a, 'to': b})}"
    return Exchange(f"GET {path} HTTP/1.1\r\nHost: {LOOPBACK}\r\n\r\n".encode(), expected)


def post(message: dict[str, Any], expected: dict[str, Any]) -> Exchange:
    body = json.dumps(message)
    head = f"POST /api/query HTTP/1.1\r\nHost: {LOOPBACK}\r\nContent-Length: {len(body)}"
    return Exchange(f"{head}\r\n\r\n{body}".encode(), expected)


def workloads(path: Path) -> list[Workload]:
    rng = np.random.default_rng(0)
    sees, mixed = [], []
    with hexlos.open(path) as los:
        for ids in rng.choice(np.flatnonzero(los.map.present), (200, 101)).tolist():
            a, b = los.map.label(ids[0]), los.map.label(ids[1])
            clear = {"clear": los.sees(a, b)}
            many = {"op": "sees_many", "from_id": ids[0], "to_id": ids[1:]}
            viewshed = {"op": "viewshed", "from": a, "packed": True}
            sees.append(get("sees", a, b, clear))
            mixed += [
                sees[-1],
                get("explain", a, b, clear),
                post(many, {"clear": los.sees_many(ids[0], ids[1:]).tolist()}),
                post(viewshed, {"count": int(los.viewshed(a).sum())}),
            ]
    slow = {"op": "seen_by", "from_id": ids[:30], "overlay": {"opaque_id": ids[30:40]}}
    beside = f"sees, beside {SLOW_CLIENTS} slow queries"
    return [
        Workload("sees", sees),
        Workload("sees, explain, 100 pairs and viewshed in turn", mixed),
        Workload(beside, sees, slow=slow | {"packed": True}),
        Workload("sees", sees, 1),
        Workload(beside, sees, 1, slow | {"packed": True}),
    ]


async def converse(port: int, exchanges: list[Exchange], until: float) -> tuple[list[float], int]:
    """One connection's latencies and its count of errors. A connection that is lost ends it.

    The client is bare streams, since a full one would cost more than the server that it measures.
    """
    latencies, errors = [], 0
    reader, writer = await asyncio.open_connection(LOOPBACK, port)
    try:
        for request, expected in itertools.cycle(exchanges):
            start = time.perf_counter()
            writer.write(request)
            async with asyncio.timeout(_TIMEOUT):
                head = await reader.readuntil(b"\r\n\r\n")
                body = await reader.readexactly(int(_CONTENT_LENGTH.findall(head)[0]))
            latencies.append(time.perf_counter() - start)
            answered = head.startswith(b"HTTP/1.1 200")
            errors += not (answered and expected.items() <= json.loads(body).items())
            if time.perf_counter() >= until:
                break
    except (OSError, asyncio.IncompleteReadError):
        errors += 1
    finally:
        writer.close()
    return latencies, errors


async def load(port: int, workload: Workload, seconds: float) -> dict[str, Any]:
    (name, exchanges, connections, _), start = workload, time.perf_counter()
    firsts = (n * (len(exchanges) // connections + 1) % len(exchanges) for n in range(connections))
    outcomes = await asyncio.gather(
        *(converse(port, exchanges[n:] + exchanges[:n], start + seconds) for n in firsts)
    )
    elapsed = time.perf_counter() - start
    latencies = [latency for some, _ in outcomes for latency in some]
    median, p99 = np.percentile(latencies or [0.0], [50, 99]).tolist()
    return {
        "workload": name,
        "connections": connections,
        "seconds": elapsed,
        "requests": len(latencies),
        "errors": sum(errors for _, errors in outcomes),
        "requests_per_second": len(latencies) / elapsed,
        "median_ms": 1000 * median,
        "p99_ms": 1000 * p99,
    }


@contextmanager
def serving(path: Path, engine: Path) -> Iterator[tuple[int, psutil.Process]]:
    """The port and the process of a running server."""
    command = [sys.executable, "-m", "hexlos", "serve", str(path), "--port", "0", "--json"]
    environment = {**os.environ, "PYTHONPATH": str(engine)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as server:
        try:
            assert server.stdout is not None
            port = urlsplit(json.loads(server.stdout.readline())["url"]).port
            yield int(port), psutil.Process(server.pid)
        finally:
            server.kill()


@contextmanager
def slow_queries(port: int, request: dict[str, Any]) -> Iterator[None]:
    """Clients that wait for long answers."""
    with ExitStack() as stack:
        first, *clients = (
            stack.enter_context(closing(HTTPConnection(LOOPBACK, port)))
            for _ in range(SLOW_CLIENTS + 1)
        )
        first.request("POST", "/api/query", json.dumps(request))  # so that Numba is loaded
        assert "count" in json.load(first.getresponse())
        for client in clients:
            client.request("POST", "/api/query", json.dumps([request] * 1000))
        time.sleep(0.5)  # for them to be read
        yield


def run(path: Path, engine: Path, workload: Workload, seconds: float) -> dict[str, Any]:
    """On a server of its own, so that no work is left over from another workload."""
    with serving(path, engine) as (port, _), ExitStack() as stack:
        asyncio.run(load(port, workload, min(seconds, 0.5)))  # to warm up
        if workload.slow:
            stack.enter_context(slow_queries(port, workload.slow))
            seconds = min(seconds, _LONGEST_SLOW)
        return asyncio.run(load(port, workload, seconds))


def unread_megabytes(path: Path, engine: Path, seconds: float) -> float:
    """The most that the server grows by, while each client waits for `map` 200 times."""
    with serving(path, engine) as (port, process), ExitStack() as stack:
        before = most = process.memory_info().rss
        waiting = []
        for _ in range(DEAF_CLIENTS):
            client = stack.enter_context(closing(HTTPConnection(LOOPBACK, port)))
            client.request("POST", "/api/query", json.dumps([{"op": "map"}] * 200))
            waiting.append(client.sock)
        until = time.monotonic() + seconds
        while waiting and time.monotonic() < until:
            answered, _, _ = select.select(waiting, [], [], 0.01)
            waiting = [each for each in waiting if each not in answered]
            most = max(most, process.memory_info().rss)
    return (most - before) / 1e6


def show(results: list[dict[str, Any]]) -> None:
    print(
        "| Workload | Connections | Engine | Requests | Errors | Requests a second | Median ms "
        "| 99th percentile ms |\n|---|---|---|---|---|---|---|---|"
    )
    row = "| {workload} | {connections} | {engine} | {requests:,} | {errors} "
    for result in results:
        figures = "| {requests_per_second:,.0f} | {median_ms:.2f} | {p99_ms:.2f} |"
        print((row + figures).format(**result))
    print()
    for engine in dict.fromkeys(result["engine"] for result in results):
        usual, mixed, beside, alone, alone_beside = (r for r in results if r["engine"] == engine)
        print(
            f"{engine}: {mixed['requests_per_second']:,.0f} mixed requests a second. Slow queries "
            f"multiply the 99th percentile of sees by {beside['p99_ms'] / usual['p99_ms']:.1f}, "
            f"and on one connection by {alone_beside['p99_ms'] / alone['p99_ms']:.1f}."
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=30, help="for each workload")
    parser.add_argument("--against", metavar="COMMIT_OR_FOLDER", help="measure this one too")
    parser.add_argument("--json", type=Path, metavar="OUT", help="also write the results here")
    arguments = parser.parse_args()
    if not 0 < arguments.seconds <= _MOST_SECONDS:
        parser.error(f"--seconds must be above 0, and at most {_MOST_SECONDS}")
    with tempfile.TemporaryDirectory() as folder:
        hexmap, path = hexlos.load(SAMPLE), Path(folder, "sample.h5")
        sides = {"Now": (path, ROOT / "engine")}
        if arguments.against:
            try:
                earlier = copy_engine(arguments.against, Path(folder))
            except click.UsageError as error:
                parser.error(error.message)
            sides[arguments.against] = path, earlier
        hexlos.build(hexmap, path).close()
        results = [
            {"hexes": hexmap.hex_count, "engine": name, **run(*side, workload, arguments.seconds)}
            for workload in workloads(path)
            for name, side in sides.items()
        ]
        unread = {name: unread_megabytes(*side, arguments.seconds) for name, side in sides.items()}
    print(f"Up to {arguments.seconds:g} s each, on {hexmap.hex_count:,} hexes\n")
    show(results)
    for name, megabytes in unread.items():
        print(f"{name}: {DEAF_CLIENTS} clients that never read hold {megabytes:,.0f} MB at most.")
    if arguments.json:
        arguments.json.write_text(json.dumps(results, indent=2) + "\n")
    sys.exit(any(result["errors"] for result in results if result["engine"] == "Now"))


if __name__ == "__main__":
    main()
