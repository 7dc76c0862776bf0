"""The manual's requests, routes and tables are true."""

import json
import re
import shlex

from hexlos.protocol.ops import OPS
from hexlos.protocol.play import CHANGES
from hexlos.protocol.refusals import STATUSES
from tests.conftest import ROOT

PAGE = "".join((ROOT / "docs" / name).read_text("utf-8") for name in ("protocol.md", "limits.md"))


def test_the_requests_get_the_answers_shown(cli, ridge):
    requests, answers = (re.findall(rf"^{mark} (.*)$", PAGE, re.MULTILINE) for mark in "><")
    assert requests
    assert cli("query", ridge.path, input="\n".join(requests)).stdout.splitlines() == answers


def test_the_curl_examples_are_answered(server):
    examples = [shlex.split(line) for line in PAGE.splitlines() if line.startswith("curl ")]
    assert examples
    for _, url, *data in examples:
        path = url.removeprefix("http://127.0.0.1:8000")
        got = server.send("POST", path, data[1]) if data else server.get(path)
        assert got.status == 200


def test_every_code_and_limit_is_listed(ask):
    rows = re.findall(r"^\| `(\S+)` \| ([\d,]+) \|", PAGE, re.MULTILINE)
    rows += re.findall(r"`(\w+)`: (\d(?:[\d,]*\d)?)", PAGE.rpartition("\n## Requests\n")[2])
    listed = {name: int(number.replace(",", "")) for name, number in rows}
    assert listed == STATUSES | ask({"op": "info"})["limits"]


def test_every_op_and_field_is_named(ask):
    example = {"from": "20.18", "to": "44.12", "hex": "20.18"}
    for name, op in OPS.items():
        answer = ask({"op": name} | {key: example[key] for key in op.fields if key in example})
        assert ("error" in answer) == (name in CHANGES)
        assert all(f"`{key}`" in PAGE for key in op.fields if not key.endswith("_id"))
        answer.pop("rules", None)  # its keys are in rules.md
        for word in (name, *re.findall(r'"(\w+)":', json.dumps(answer))):
            assert f"`{word}`" in PAGE or f'"{word}":' in PAGE
