"""A streaming RPC as Server-Sent Events, shaped for a browser's `EventSource`.

`EventSource` reconnects when a stream ends, and gives up for good on any status but 200. So only
a refusal that waiting cannot mend gets an HTTP status.
"""

import asyncio
from collections.abc import Callable
from contextlib import closing, suppress

from facedown_service.api.dispatch import Stream
from facedown_service.base.errors import ApiError, Reason
from facedown_service.runtime.watch.stream import Sink
from facedown_service.transports.codec.json_out import to_json
from facedown_service.transports.http.exchange import NO_STORE, NOSNIFF, UNBUFFERED, Exchange
from facedown_service.transports.http.failures import Failure
from facedown_service.views.parts import Assembled

RECONNECT_MS = 1_000
_HEADERS = ((b"content-type", b"text/event-stream"), NO_STORE, NOSNIFF, UNBUFFERED)


async def serve(exchange: Exchange, open_stream: Callable[[Sink], Stream]) -> None:
    """The request's own task sleeps until the client hangs up or the stream fails."""
    with suppress(TimeoutError):
        async with asyncio.timeout(None) as sleep:
            events = _Events(exchange, sleep)
            with closing(open_stream(events)) as stream:
                exchange.outlet.carry_watch(on_room=stream.resume)
                while (await exchange.receive())["type"] != "http.disconnect":
                    pass
    if events.error:
        await _end(exchange, events.error, events.started)


class _Events:
    def __init__(self, exchange: Exchange, sleep: asyncio.Timeout) -> None:
        self._outlet = exchange.outlet
        self._cors_headers = exchange.cors_headers
        self._sleep = sleep
        self.started = False
        self.error: ApiError | None = None

    @property
    def has_room(self) -> bool:
        return self._outlet.has_room

    def send(self, message: Assembled) -> None:
        event = b"id: %s\ndata: %s\n\n" % (message.cursor.encode(), to_json(message))
        if not self.started:
            self.started, event = True, b"retry: %d\n%s" % (RECONNECT_MS, event)
            self._outlet.start_chunks((*_HEADERS, *self._cors_headers))
        self._outlet.write_chunk(event)

    def fail(self, error: ApiError) -> None:
        self.error = error
        self._sleep.reschedule(0)


async def _end(exchange: Exchange, error: ApiError, started: bool) -> None:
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
