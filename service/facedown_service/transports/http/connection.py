"""uvicorn's HTTP/1.1 connection, with the bounds that it lacks on what a client can make us hold."""

import asyncio
from math import inf

import httptools
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from facedown_service.base.errors import TooLarge
from facedown_service.transports.http.failures import Failure

HEAD_BYTES = 32 * 1024
"""The request line and the headers."""
WIRE_BYTES = 1024 * 1024
"""A whole request with its chunk framing and trailers, which the limit on bodies does not see."""
REQUEST_SECONDS = 10
"""From a request's first byte to its last."""
IDLE_SECONDS = 75
"""Between requests. Longer than the minute for which proxies commonly keep a connection."""
STALL_SECONDS = 45
"""For which a client may leave what we send unread."""
LINGER_SECONDS = 2


class _StopParsing(Exception):
    pass


class Connection(HttpToolsProtocol):
    read_by = inf
    write_by = inf
    _received = 0
    _in_head = False
    _in_body = False
    _deaf = False

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.read_by = self.loop.time() + IDLE_SECONDS

    def data_received(self, data: bytes) -> None:
        if self._deaf:
            return
        self._received += len(data)
        try:
            self.parser.feed_data(data)
        except httptools.HttpParserUpgrade as upgrade:
            self._decline_upgrade(data[upgrade.args[0] :])
        except httptools.HttpParserError:
            if not self._deaf:
                self._refuse(Failure.plain(400, "This port speaks HTTP/1.1; gRPC has a port of its own."))
        else:
            if self._in_head and self._received > HEAD_BYTES:
                self._refuse(_HEAD_TOO_LARGE)
            elif self._received > WIRE_BYTES:
                self._refuse(Failure.of(TooLarge()))

    def on_message_begin(self) -> None:
        if self.cycle is not None and not self.cycle.response_complete:
            # Pipelining. Closing after the reply under way tells the client to send the rest again.
            self.cycle.keep_alive = False
            self._deaf = True
            raise _StopParsing
        super().on_message_begin()
        self._in_head = True
        self.read_by = self.loop.time() + REQUEST_SECONDS

    def on_headers_complete(self) -> None:
        if self._received > HEAD_BYTES and len(self._head()) > HEAD_BYTES:
            self._refuse(_HEAD_TOO_LARGE)
            raise _StopParsing
        if not self.parser.should_upgrade():
            super().on_headers_complete()
            self._in_head, self._in_body = False, True

    def on_message_complete(self) -> None:
        if self._in_body:
            super().on_message_complete()
            self._in_body, self._received = False, 0
            self.read_by = self.loop.time() + IDLE_SECONDS if self.cycle.response_complete else inf

    def on_response_complete(self) -> None:
        if self.transport.is_closing():
            self.read_by = self.loop.time() + STALL_SECONDS
            return
        self.flow.resume_reading()
        if not self._in_body:
            self.read_by = self.loop.time() + IDLE_SECONDS

    def pause_writing(self) -> None:
        super().pause_writing()
        self.write_by = self.loop.time() + STALL_SECONDS

    def resume_writing(self) -> None:
        super().resume_writing()
        self.write_by = inf

    def expire(self) -> None:
        """Called once `read_by` or `write_by` has passed."""
        if (self._in_head or self._in_body) and not self._deaf:
            self._refuse(Failure.plain(408, f"The request took more than {REQUEST_SECONDS} s to arrive."))
        else:
            self.transport.abort()

    def _head(self) -> bytes:
        """The request's head again, less any wish for another protocol."""
        version = self.parser.get_http_version().encode()
        lines = [b"%s %s HTTP/%s" % (self.parser.get_method(), self.url, version)]
        lines += [b"%s: %s" % header for header in self.headers if header[0] != b"upgrade"]
        return b"\r\n".join([*lines, b"", b""])

    def _decline_upgrade(self, rest: bytes) -> None:
        """Java's HttpClient offers HTTP/2 with each request, and httptools then skips the body."""
        if self.parser.get_method() == b"CONNECT":
            self._refuse(Failure.plain(400, "This server is not a proxy."))
            return
        head = self._head()
        self.parser = httptools.HttpRequestParser(self)
        self._received = 0
        self.data_received(head + rest)

    def _refuse(self, failure: Failure) -> None:
        """Says why if no reply has begun, then discards input a while: closing now could lose the reply."""
        self._deaf = True
        self.read_by = self.loop.time() + LINGER_SECONDS
        if self.transport.is_closing():
            return
        under_way = self.cycle is not None and not self.cycle.response_complete
        if under_way:
            self.cycle.disconnected = True
            self.cycle.message_event.set()
        if not ((under_way or self._in_body) and self.cycle.response_started):
            body = failure.body()
            head = b"content-type: application/json\r\ncontent-length: %d\r\nconnection: close" % len(body)
            self.transport.write(b"%s%s\r\n\r\n%s" % (STATUS_LINE[failure.status], head, body))
        self.flow.resume_reading()
        if self.transport.can_write_eof():
            self.transport.write_eof()


_HEAD_TOO_LARGE = Failure.plain(431, f"The address and headers may take up to {HEAD_BYTES} bytes.")
