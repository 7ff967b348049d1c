"""Listens on the running loop.

`uvicorn.Server` would take over the signals and exit on a busy port, so only its protocol is used.
"""

import asyncio
import contextlib
import socket
import ssl
from email.utils import formatdate
from typing import cast

import uvicorn
from uvicorn.server import ServerState

from facedown_service.api.dispatch import Dispatcher
from facedown_service.base.config import Config, Tls
from facedown_service.transports.http import connection
from facedown_service.transports.http.app import App
from facedown_service.transports.http.connection import Connection
from facedown_service.transports.http.socket.connection import Socket

SWEEP_SECONDS = 1.0


class HttpServer:
    def __init__(self, dispatcher: Dispatcher, config: Config) -> None:
        self._dispatcher = dispatcher
        self._config = config
        self._state = ServerState()
        self._uvicorn = uvicorn.Config(
            App(dispatcher, config),
            http=Connection,
            interface="asgi3",
            ws="none",
            lifespan="off",
            proxy_headers=False,
            log_config=None,
            access_log=False,
        )
        self._listener: asyncio.Server | None = None

    async def start(self) -> int:
        """Binds the port and returns its number."""
        loop, tls = asyncio.get_running_loop(), self._config.tls
        self._uvicorn.load()
        self._listener = await loop.create_server(
            lambda: Connection(self._dispatcher, self._config, self._uvicorn, self._state),
            self._config.host,
            self._config.http_port,
            backlog=4096,
            ssl=_tls_context(tls) if tls else None,
            ssl_handshake_timeout=connection.REQUEST_SECONDS if tls else None,
        )
        if hasattr(socket, "TCP_USER_TIMEOUT"):
            # Otherwise a phone that lost its network stays online for a quarter of an hour.
            for sock in self._listener.sockets:
                sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, connection.STALL_SECONDS * 1000)
        self._sweep()
        return int(self._listener.sockets[0].getsockname()[1])

    async def stop(self, grace: float) -> None:
        """Takes no more requests, and gives those under way `grace` seconds."""
        if self._listener is None:
            return
        self._listener.close()
        self._listener = None
        for each in self._connections():
            each.shutdown()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(grace):
                while self._state.connections or self._state.tasks:  # noqa: ASYNC110 (uvicorn has no event)
                    await asyncio.sleep(0.01)
        self._sweeper.cancel()
        for each in self._connections():
            each.transport.abort()
        await asyncio.sleep(0)  # So that each request learns that its client is gone.
        for task in self._state.tasks:
            task.cancel()
        await asyncio.gather(*self._state.tasks, return_exceptions=True)

    def _connections(self) -> list[Connection | Socket]:
        return cast(list[Connection | Socket], list(self._state.connections))

    def _sweep(self) -> None:
        """One timer for all connections costs less than one for each request."""
        loop = asyncio.get_running_loop()
        self._sweeper = loop.call_later(SWEEP_SECONDS, self._sweep)
        self._state.default_headers = [(b"date", formatdate(usegmt=True).encode())]
        now = loop.time()
        for each in self._connections():
            each.check_deadlines(now)


def _tls_context(tls: Tls) -> ssl.SSLContext:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(tls.certificate, tls.key)
    context.set_alpn_protocols(["http/1.1"])
    return context
