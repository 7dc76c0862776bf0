"""A real `hexlos serve` on loopback, and small maps for it to serve."""

import dataclasses
import json
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPMessage
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import numpy as np

import hexlos
from hexlos.grid import Grid, Labels

HEXLOS = [sys.executable, "-m", "hexlos"]


class Got(NamedTuple):
    status: int
    body: Any
    headers: HTTPMessage

    @property
    def refusal(self):
        return self.status, self.body["error"]["code"]


class Server:
    def __init__(self, process):
        self.process = process
        self.url = json.loads(process.stdout.readline())["url"]
        self.port = urlsplit(self.url).port

    def connect(self):
        return closing(HTTPConnection("127.0.0.1", self.port, timeout=60))

    def send(self, method, path, body=None, **headers):
        with self.connect() as connection:
            named = {name.replace("_", "-"): value for name, value in headers.items()}
            connection.request(method, path, body, named)
            response = connection.getresponse()
            body = response.read()
        is_json = response.headers["Content-Type"] == "application/json"
        return Got(response.status, json.loads(body) if is_json else body, response.headers)

    def get(self, path, **headers):
        return self.send("GET", path, **headers)

    def post(self, message, **headers):
        body = message if isinstance(message, bytes) else json.dumps(message)
        return self.send("POST", "/api/query", body, **headers)


@contextmanager
def serving(path, *flags, **limits):
    """Fails if the server logged anything, as it does for every 500."""
    start = (
        f"from hexlos.protocol import limits; vars(limits).update({limits}); "
        "import runpy; runpy.run_module('hexlos', run_name='__main__')"
    )
    program = [sys.executable, "-c", start] if limits else HEXLOS
    command = [*program, "serve", str(path), "--port", "0", "--json", *flags]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    try:
        yield Server(process)
    finally:
        process.kill()
        _, logged = process.communicate()
    assert logged == "", logged


def hills(layout="odd-q", *, seed=0, shape=(14, 19), **numbering):
    """Rolling ground, with a few obstacles and holes, none of them in the first row."""
    rng = np.random.default_rng(seed)
    down, across = np.indices(shape)
    level = 3 * np.sin(across / 2.5 + seed) + 3 * np.cos(down / 2) + rng.random(shape)
    hexmap = hexlos.HexMap.from_arrays(
        level.astype(int),
        obstacle=2 * (rng.random(shape) < 0.05),
        present=(rng.random(shape) > 0.04) | (down == 0),
        layout=layout,
    )
    return dataclasses.replace(hexmap, labels=Labels(Grid(*shape, layout, **numbering)))


def as_json(sight):
    fields = json.loads(json.dumps(dataclasses.asdict(sight)))
    del fields["rules"]
    for sent, passed in zip(fields["line"], sight.line, strict=True):
        sent["fault"] = passed.fault
    return fields | {name: getattr(sight, name) for name in ("close_range", "by_slopes", "verdict")}
