"""Binds the socket and runs uvicorn on it."""

import asyncio
import ipaddress
import signal
import socket
import sys
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from types import FrameType

import uvicorn
from starlette.routing import Route
from uvicorn.protocols.http.h11_impl import H11Protocol

from hexlos.errors import HexlosError, reason
from hexlos.protocol import limits
from hexlos.server.app import make_app
from hexlos.server.latest import Build

LOOPBACK = "127.0.0.1"


def serve(
    latest: Callable[[], Build],
    *,
    host: str = LOOPBACK,
    port: int,
    ready: Callable[[str], None],
    origins: Collection[str] = (),
    routes: Sequence[Route] = (),
    may_stop: Callable[[], bool] = lambda: True,
) -> None:
    """Runs until a Ctrl-C that `may_stop` allows. Once it listens, `ready` gets the address."""

    class Server(uvicorn.Server):
        def handle_exit(self, sig: int, frame: FrameType | None) -> None:
            if sig != signal.SIGINT or self.should_exit or may_stop():
                super().handle_exit(sig, frame)

    with _listen(host, port) as listener:
        bound, port = listener.getsockname()[:2]
        address = ipaddress.ip_address(bound)
        app = make_app(
            latest,
            routes,
            origins=origins,
            loopback=address.is_loopback,
            stopping=lambda: server.should_exit,
        )
        config = uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            lifespan="off",
            http=_Impatient,
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=10,
        )
        server: Server = Server(config)
        # Beside a slow query, a quick one waits this long for the GIL after each system call.
        sys.setswitchinterval(0.0001)
        name = "localhost" if address.is_unspecified else bound
        with suppress(KeyboardInterrupt):  # uvicorn raises it again once it has shut down
            ready(f"http://[{name}]:{port}/" if ":" in name else f"http://{name}:{port}/")
            server.run([listener])


class _Impatient(H11Protocol):
    """Drops a client that stalls in its headers or stops reading. uvicorn would wait for ever."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        transport.set_write_buffer_limits(0)  # so that any unsent byte pauses writing
        self._timers: dict[str, asyncio.TimerHandle] = {}
        self._wait("headers", True)

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        self._wait("headers", self.cycle is None or self.cycle.response_complete)

    def pause_writing(self) -> None:
        super().pause_writing()
        self._wait("reading", True)

    def resume_writing(self) -> None:
        super().resume_writing()
        self._wait("reading", False)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        for what in list(self._timers):
            self._wait(what, False)

    def _wait(self, what: str, waiting: bool) -> None:
        if waiting and what not in self._timers:
            # `close` would wait for the client to read what is unsent.
            self._timers[what] = self.loop.call_later(limits.UPLOAD_SECONDS, self.transport.abort)
        elif not waiting and what in self._timers:
            self._timers.pop(what).cancel()


def _listen(host: str, port: int) -> socket.socket:
    """Bound here, not by uvicorn, to learn the port that 0 picks and to explain a failure."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server((str(address[0]), port), family=family, backlog=1024)
    except (OSError, UnicodeError) as error:
        cause = str(reason(error)).partition(" (while")[0]
        raise HexlosError(
            f"cannot listen on {host}, port {port}: {cause}. "
            f"Choose another {'`host` or ' * (host != LOOPBACK)}`port`; `port` 0 picks a free one"
        ) from error
    # Connections inherit this. Without it, each body waits for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
