"""The real HTTP server over a dispatcher that a test scripts, for what a healthy service never does."""

import asyncio
from contextlib import aclosing, asynccontextmanager

from facedown_service.base.config import Config
from facedown_service.base.errors import ApiError
from facedown_service.transports.http import HttpServer
from tests.support.transports import http_client


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.005)


class Pump:
    """Feeds a sink while it has room."""

    def __init__(self, messages, sink):
        self._resumed = asyncio.Event()
        self.resume = self._resumed.set
        self.close = asyncio.create_task(self._run(messages, sink)).cancel

    async def _run(self, messages, sink):
        try:
            async with aclosing(messages):
                async for message in messages:
                    while not sink.has_room:
                        self._resumed.clear()
                        await self._resumed.wait()
                    sink.send(message)
        except ApiError as error:
            sink.fail(error)


class Scripted:
    ready = True

    def __init__(self, **config):
        self.server = HttpServer(self, Config(**{"http_port": 0} | config))
        self.script = asyncio.Queue()
        """What a stream gives next: a message, or an error to raise."""
        self.error = None
        """What a call raises."""
        self.reply = None
        """What a call returns, if not an empty message."""
        self.held_calls = 0
        self.held_for = []
        self.requests, self.callers = [], []
        self.called, self.may_answer, self.stream_closed = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self.may_answer.set()

    async def __aenter__(self):
        self.port = await self.server.start()
        self.http = f"http://127.0.0.1:{self.port}"
        self.client = http_client(self)
        return self

    async def __aexit__(self, *_):
        await self.client.aclose()
        await self.server.stop(0)

    @asynccontextmanager
    async def socket(self, data=b""):
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        writer.write(data)
        try:
            yield reader, writer
        finally:
            writer.transport.abort()

    async def call(self, method, request, caller):
        self._note(request, caller)
        await self.may_answer.wait()
        if self.error:
            raise self.error
        return self.reply or method.response_type()

    async def stream(self, method, request, caller):
        self._note(request, caller)
        try:
            while not isinstance(item := await self.script.get(), Exception):
                yield item
                await asyncio.sleep(0)
            raise item
        finally:
            self.stream_closed.set()

    def open_stream(self, method, request, caller, sink):
        return Pump(self.stream(method, request, caller), sink)

    def client_of(self, credentials):
        return credentials.address

    def hold_call(self, client):
        self.held_calls += 1
        self.held_for.append(client)

    def release_call(self, client=""):
        self.held_calls -= 1
        if client:
            self.release_share(client)

    def release_share(self, client):
        self.held_for.remove(client)

    def _note(self, request, caller):
        self.requests.append(request)
        self.callers.append(caller)
        self.called.set()
