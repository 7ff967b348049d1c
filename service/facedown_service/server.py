"""One replica: a store, the use cases and both transports, started and stopped in order."""

import asyncio
import os
import time
from collections.abc import AsyncIterator, Awaitable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from facedown_service import metrics
from facedown_service.config import Config
from facedown_service.edge import Edge
from facedown_service.store import Store, StoreMisconfigured, StoreUnavailable, store_for
from facedown_service.tables import Tables
from facedown_service.transports.grpc import GrpcServer
from facedown_service.transports.http import HttpServer

STORE_WAIT_SECONDS = 5
GRACE_SECONDS = 3


class CannotStart(Exception):
    """The text is one plain line."""


@dataclass(frozen=True)
class Server:
    grpc_port: int
    http_port: int
    store: str
    """A description with no password."""


@asynccontextmanager
async def running(config: Config) -> AsyncIterator[Server]:
    """Serves for the length of the block, then drains."""
    async with AsyncExitStack() as stack:
        try:
            store = store_for(config)
            stack.push_async_callback(store.close)
            tables = Tables(store, config)
            await _open(store, tables)
        except StoreMisconfigured as error:
            raise CannotStart(str(error)) from None
        stack.push_async_callback(tables.feeds.settle, 1)
        for chore in (tables.run(), metrics.measure_loop_lag()):
            stack.push_async_callback(_cancel, asyncio.create_task(chore))

        edge = Edge(tables, config.limits)
        grpc, http = GrpcServer(edge, config), HttpServer(edge, config)
        listening: list[GrpcServer | HttpServer] = []
        stack.push_async_callback(_stop, edge, listening)
        grpc_port = await _listen(grpc.start(), config.host, config.grpc_port, "--grpc-port")
        listening.append(grpc)
        http_port = await _listen(http.start(), config.host, config.http_port, "--http-port")
        listening.append(http)

        edge.ready = True
        yield Server(grpc_port, http_port, str(store))
        edge.ready = False
        await grpc.report_unready()
        await asyncio.sleep(config.drain_delay)


async def _open(store: Store, tables: Tables) -> None:
    """Waits a little, as Redis is often started in the same breath."""
    give_up_at = time.monotonic() + STORE_WAIT_SECONDS
    while True:
        try:
            return await metrics.timed("open", store.open(tables.feeds.wake))
        except StoreUnavailable as error:
            if time.monotonic() > give_up_at:
                raise CannotStart(str(error)) from None
            await asyncio.sleep(0.25)


async def _listen(starting: Awaitable[int], host: str, port: int, flag: str) -> int:
    try:
        return await starting
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror or str(error)
        raise CannotStart(f"Cannot listen on {host} port {port}: {cause}. See --host and {flag}.") from None


async def _stop(edge: Edge, transports: list[GrpcServer | HttpServer]) -> None:
    edge.drain()
    await asyncio.gather(*(transport.stop(GRACE_SECONDS) for transport in transports))


async def _cancel(task: asyncio.Task[None]) -> None:
    task.cancel()
    await asyncio.wait([task])
