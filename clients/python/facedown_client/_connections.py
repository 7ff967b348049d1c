"""The connections to a server's replicas, and which of them the next attempt uses."""

import asyncio
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

import grpc

from facedown.v1.table_service_pb2_grpc import TableServiceStub
from facedown_client._errors import Unavailable, translate

_ADDRESS = re.compile(r"(?:(https?|grpcs?)://)?([\w.-]+|\[[0-9a-f:.]+\])(?::(\d{1,5}))?/?", re.IGNORECASE)
_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|\[::1\]", re.IGNORECASE)
_OPTIONS = (
    # Each address behind a DNS name gets a share of the calls.
    ("grpc.lb_policy_name", "round_robin"),
    # A new channel must not inherit a stalled connection from the one it replaces.
    ("grpc.use_local_subchannel_pool", 1),
    # A replay is as long as its game and its chat.
    ("grpc.max_receive_message_length", 64 * 1024 * 1024),
)


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    credentials: grpc.ChannelCredentials | None

    @classmethod
    def parse(cls, text: str, tls: bool | grpc.ChannelCredentials) -> "Address":
        match = _ADDRESS.fullmatch(text.strip())
        if not match or not 0 < int(match[3] or 1) < 65536:
            raise ValueError(f"{text!r} is not an address: give HOST:PORT, or https://HOST:PORT for TLS.")
        secure = bool(tls) or (match[1] or "").lower().endswith("s")
        port = int(match[3] or (443 if secure else 50051))
        if not isinstance(tls, bool):
            return cls(match[2], port, tls)
        return cls(match[2], port, grpc.ssl_channel_credentials() if secure else None)

    def open(self) -> grpc.aio.Channel:
        options = (*_OPTIONS, ("grpc.enable_http_proxy", int(not _LOOPBACK.fullmatch(self.host))))
        if self.credentials:
            return grpc.aio.secure_channel(f"dns:///{self}", self.credentials, options)
        return grpc.aio.insecure_channel(f"dns:///{self}", options)

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


class Connection:
    def __init__(self, address: Address) -> None:
        self.address = address
        self.channel = address.open()
        self.stub = TableServiceStub(self.channel)
        self.users = 0


class Connections:
    """Stays with one address until it fails, then moves to the next."""

    def __init__(self, addresses: Sequence[Address]) -> None:
        if not addresses:
            raise ValueError("Give at least one address.")
        self.addresses = addresses
        self._turn = 0
        self._current: Connection | None = None
        self._open: set[Connection] = set()
        self._closed = False

    @asynccontextmanager
    async def attempt(self) -> AsyncIterator[Connection]:
        """Lends a connection for one try, and turns what goes wrong in it into a FacedownError."""
        connection = self._borrow()
        try:
            yield connection
        except grpc.aio.AioRpcError as cause:
            error = translate(cause, str(connection.address))
            if isinstance(error, Unavailable):
                self._move_on(connection)
            raise error from None
        except TimeoutError:
            self._move_on(connection)
            raise Unavailable(f"No answer from {connection.address}: the connection went silent") from None
        except asyncio.CancelledError:
            # gRPC reports the closing of a channel to its calls as if their tasks were cancelled.
            task = asyncio.current_task()
            if self._closed and task and not task.cancelling():
                raise RuntimeError("The client is closed.") from None
            raise
        finally:
            connection.users -= 1
            if connection is not self._current and not connection.users:
                self._open.discard(connection)
                await connection.channel.close()

    async def close(self) -> None:
        self._closed = True
        while self._open:
            await self._open.pop().channel.close()

    def _borrow(self) -> Connection:
        if self._closed:
            raise RuntimeError("The client is closed.")
        if self._current is None:
            self._current = Connection(self.addresses[self._turn])
            self._open.add(self._current)
        self._current.users += 1
        return self._current

    def _move_on(self, failed: Connection) -> None:
        """Dials anew even if there is one address: a balancer behind it may pick another replica.

        Calls and streams still on the old connection keep it until they end.
        """
        if failed is self._current:
            self._current = None
            self._turn = (self._turn + 1) % len(self.addresses)
