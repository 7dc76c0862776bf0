"""`hexlos query`, and what the two commands import."""

import json
import subprocess
import sys

import pytest

from hexlos.protocol import limits
from tests.server.serving import HEXLOS

SEES = b'{"op": "sees", "from": "20.18", "to": "25.16"}'


def run_without(modules, *args, **options):
    """Runs the command in a process where importing these modules fails."""
    hide = f"import sys; sys.modules.update(dict.fromkeys({modules}))"
    command = [
        sys.executable,
        "-c",
        f"{hide}; from hexlos.__main__ import run; run()",
        *map(str, args),
    ]
    return subprocess.run(command, capture_output=True, **options)


def test_each_answer_comes_before_the_next_request(ridge):
    command = [*HEXLOS, "query", str(ridge.path)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as pipe:
        for tag, target in enumerate(["25.16", "44.12"]):
            request = {"op": "sees", "from": "20.18", "to": target, "tag": tag}
            pipe.stdin.write(json.dumps(request).encode() + b"\n")
            pipe.stdin.flush()
            answer = json.loads(pipe.stdout.readline())
            assert answer == {"tag": tag, "clear": ridge.sees("20.18", target)}
    assert pipe.returncode == 0


def test_the_pipe_goes_on_after_bad_lines(cli, ridge):
    lines = [b"\xef\xbb\xbf" + SEES + b"\r", b"", b"  \r", b"{", b"\xff\0", b"[" * 10**5, SEES]
    result = cli("query", ridge.path, input=b"\n".join(lines))
    answers = [json.loads(line) for line in result.stdout.splitlines()]
    assert answers[0] == answers[-1] == {"clear": True}
    assert [answer["error"]["code"] for answer in answers[1:-1]] == ["bad-json"] * 3


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
@pytest.mark.parametrize("excess", [0, 1, 2, 3, 4, limits.REQUEST_BYTES + 5, 10**7])
def test_a_long_line_gets_exactly_one_answer(cli, ridge, excess, ending):
    long_line = SEES.rjust(limits.REQUEST_BYTES + excess)
    result = cli("query", ridge.path, input=long_line + ending + SEES + ending)
    first, second = map(json.loads, result.stdout.splitlines())
    assert first.get("error", {}).get("code") == ("too-large" if excess else None)
    assert second == {"clear": True}


def test_a_reader_that_leaves_causes_no_traceback(ridge):
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*HEXLOS, "query", str(ridge.path)], **streams) as pipe:
        pipe.stdout.close()
        pipe.stdin.write(SEES + b"\n")
        pipe.stdin.close()
        assert pipe.stderr.read() == b""


def test_the_pipe_needs_no_heavy_library(ridge):
    line = {"from": "20.18", "to": "25.16"}
    requests = [{"op": op, **line} for op in ("sees", "sees_many", "explain")]
    requests += [{"op": "viewshed", "from": "20.18", "max_range": 5, "hidden": True}]
    requests += [{"op": op} for op in ("map", "info", "exposure", "commanding", "reset")]
    heavy = ["numba", "rasterio", "h5py", "starlette", "uvicorn"]
    done = run_without(heavy, "query", ridge.path, input=json.dumps(requests).encode())
    assert done.stderr == b""
    assert ["error" in answer for answer in json.loads(done.stdout)] == [False] * len(requests)


def test_serve_without_its_extra_has_help_and_says_how_to_install(ridge):
    assert b"Example" in run_without(["starlette", "uvicorn"], "serve", "--help").stdout
    done = run_without(["starlette", "uvicorn"], "serve", ridge.path)
    assert done.returncode == 1
    assert b'pip install --prefer-binary ".[serve]"' in done.stderr
    assert b"Traceback" not in done.stderr
