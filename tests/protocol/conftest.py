import json

import pytest

import hexlos
from hexlos.protocol.messages import reply_to_bytes
from tests.server.serving import hills, serving


@pytest.fixture(scope="package")
def ridge(ridge_file):
    with hexlos.open(ridge_file) as los:
        yield los


@pytest.fixture(scope="package")
def holed():
    return hexlos.build(hills())


@pytest.fixture(scope="package")
def server(ridge):
    with serving(ridge.path) as running:
        yield running


@pytest.fixture
def ask(ridge):
    """Answers a message, given as a value or as bytes, without a pipe or a server."""

    def answer(message, los=ridge, play=None):
        data = message if isinstance(message, bytes) else json.dumps(message).encode()
        return json.loads(reply_to_bytes(los, data, play).body)

    return answer
