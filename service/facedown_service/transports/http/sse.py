"""A streaming RPC as Server-Sent Events, shaped for a browser's `EventSource`.

`EventSource` reconnects when a stream ends, and gives up for good on any status but 200. So only
a refusal that waiting cannot mend gets an HTTP status.
"""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from facedown_service.base.errors import ApiError, Reason
from facedown_service.transports.codec.json_out import to_json
from facedown_service.transports.http.exchange import NO_STORE, NOSNIFF, UNBUFFERED, Exchange
from facedown_service.transports.http.failures import Failure

RECONNECT_MS = 1_000
_HEADERS = ((b"content-type", b"text/event-stream"), NO_STORE, NOSNIFF, UNBUFFERED)


async def serve(exchange: Exchange, messages: AsyncGenerator[Any, None]) -> None:
    try:
        async with asyncio.timeout(None) as scope:
            lookout = asyncio.create_task(_expire_on_hang_up(exchange, scope))
            try:
                await _relay(exchange, messages)
            finally:
                lookout.cancel()
    except TimeoutError:
        pass


async def _expire_on_hang_up(exchange: Exchange, scope: asyncio.Timeout) -> None:
    while (await exchange.receive())["type"] != "http.disconnect":
        pass
    scope.reschedule(0)


async def _relay(exchange: Exchange, messages: AsyncGenerator[Any, None]) -> None:
    started, ending = False, b""
    try:
        async with aclosing(messages):
            async for message in messages:
                event = b"id: %s\ndata: %s\n\n" % (message.cursor.encode(), to_json(message))
                if not started:
                    started, event = True, b"retry: %d\n%s" % (RECONNECT_MS, event)
                    await exchange.start(200, _HEADERS)
                await exchange.write(event, more=True)
                del message, event  # An idle stream need not hold its last view.
    except ApiError as error:
        failure = Failure.of(error)
        if error.reason is Reason.TRY_AGAIN or error.retry_after_ms is not None:
            # A comment: no event for the page, but a cause for someone with curl.
            delay = max(error.retry_after_ms or 0, RECONNECT_MS)
            ending = b"retry: %d\n: %s\n\n" % (delay, failure.body())
        elif started or failure.status >= 500:
            ending = b"event: failure\ndata: %s\n\n" % failure.body()
        else:
            await exchange.fail(failure)
            return
    if not started:
        await exchange.start(200, _HEADERS)
    await exchange.write(ending)
