"""Requests a second, and their latency, with 50 connections held on `hexlos serve`.

    python -m benchmarks.serving [--seconds 30] [--json OUT]

The server is a process of its own on loopback, with the sample raster. Each connection sends its
next request as soon as it has an answer, and every answer is checked against the library.
"""

import argparse
import asyncio
import itertools
import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode, urlsplit

import numpy as np

import hexlos

CONNECTIONS = 50
LOOPBACK = "127.0.0.1"
SAMPLE = Path(__file__).resolve().parent.parent / "maps" / "jacksboro.tif"

_MOST_SECONDS = 600
_TIMEOUT = 30
_CONTENT_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)


class Exchange(NamedTuple):
    request: bytes
    expected: dict[str, Any]
    """Fields that the answer must have."""


def get(op: str, a: str, b: str, expected: dict[str, Any]) -> Exchange:
    path = f"/api/{op}?{urlencode({'from': a, 'to': b})}"
    return Exchange(f"GET {path} HTTP/1.1\r\nHost: {LOOPBACK}\r\n\r\n".encode(), expected)


def post(message: dict[str, Any], expected: dict[str, Any]) -> Exchange:
    body = json.dumps(message)
    head = f"POST /api/query HTTP/1.1\r\nHost: {LOOPBACK}\r\nContent-Length: {len(body)}"
    return Exchange(f"{head}\r\n\r\n{body}".encode(), expected)


def workloads(path: Path) -> dict[str, list[Exchange]]:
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
    return {"sees": sees, "sees, explain, 100 pairs and viewshed in turn": mixed}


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


async def load(port: int, exchanges: list[Exchange], seconds: float) -> dict[str, Any]:
    start = time.perf_counter()
    firsts = (n * (len(exchanges) // CONNECTIONS + 1) % len(exchanges) for n in range(CONNECTIONS))
    outcomes = await asyncio.gather(
        *(converse(port, exchanges[n:] + exchanges[:n], start + seconds) for n in firsts)
    )
    elapsed = time.perf_counter() - start
    latencies = [latency for some, _ in outcomes for latency in some]
    median, p99 = np.percentile(latencies or [0.0], [50, 99]).tolist()
    return {
        "connections": CONNECTIONS,
        "seconds": elapsed,
        "requests": len(latencies),
        "errors": sum(errors for _, errors in outcomes),
        "requests_per_second": len(latencies) / elapsed,
        "median_ms": 1000 * median,
        "p99_ms": 1000 * p99,
    }


@contextmanager
def serving(path: Path) -> Iterator[int]:
    """The port of a running server."""
    command = [sys.executable, "-m", "hexlos", "serve", str(path), "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout is not None
            yield int(urlsplit(json.loads(server.stdout.readline())["url"]).port)
        finally:
            server.terminate()


def measure(path: Path, seconds: float) -> list[dict[str, Any]]:
    with serving(path) as port:
        return [
            {"workload": name, **asyncio.run(load(port, exchanges, seconds))}
            for name, exchanges in workloads(path).items()
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=30, help="for each of the two workloads")
    parser.add_argument("--json", type=Path, metavar="OUT", help="also write the results here")
    arguments = parser.parse_args()
    if not 0 < arguments.seconds <= _MOST_SECONDS:
        parser.error(f"--seconds must be above 0, and at most {_MOST_SECONDS}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "sample.h5"
        with hexlos.build(hexlos.load(SAMPLE), path) as los:
            hexes = los.map.hex_count
        results = [{"hexes": hexes, **result} for result in measure(path, arguments.seconds)]
    print(f"{CONNECTIONS} connections for {arguments.seconds:g} s each, on {hexes:,} hexes\n")
    print("| Workload | Requests | Errors | Requests a second | Median ms | 99th percentile ms |")
    print("|---|---|---|---|---|---|")
    row = "| {workload} | {requests:,} | {errors} | {requests_per_second:,.0f} "
    for result in results:
        print((row + "| {median_ms:.1f} | {p99_ms:.1f} |").format(**result))
    if arguments.json:
        arguments.json.write_text(json.dumps(results, indent=2) + "\n")
    sys.exit(any(result["errors"] for result in results))


if __name__ == "__main__":
    main()
