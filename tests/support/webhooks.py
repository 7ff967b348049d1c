"""A real webhook receiver on loopback, which checks each post with the `standardwebhooks` package."""

import asyncio
import base64
from contextlib import asynccontextmanager
from dataclasses import dataclass

from aiohttp import web
from google.protobuf import json_format
from standardwebhooks import Webhook as Verifier

from facedown.v1.webhook_pb2 import Webhook
from tests.support.waiting import eventually

SECRET = b"a secret of twenty-four bytes or more"
SECRET_TEXT = f"whsec_{base64.b64encode(SECRET).decode()}"


@dataclass
class Post:
    headers: dict
    body: bytes
    webhook: Webhook
    status: int | None
    """None if the receiver hung."""

    @property
    def id(self):
        return self.headers["webhook-id"]

    @property
    def type(self):
        return self.webhook.type

    @property
    def data(self):
        return self.webhook.data


class Receiver:
    """Answers `.status`, or never if that is None. `.posts` has every post whose signature was good."""

    def __init__(self):
        self.status, self.posts, self.port = 204, [], 0
        self.hanging = 0

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/facedown"

    @property
    def config(self):
        """For `in_process`."""
        return {"webhook_url": self.url, "webhook_secrets": (SECRET,)}

    @property
    def flags(self):
        """For `serve`."""
        return "--webhook-url", self.url, "--webhook-secret", SECRET_TEXT

    @property
    def delivered(self):
        return [post for post in self.posts if post.status and 200 <= post.status < 300]

    @property
    def events(self):
        return [event for post in self.delivered for event in post.data.events]

    async def until(self, condition):
        """The first delivered post that meets it."""
        return await eventually(lambda: next(filter(condition, self.delivered), None))

    async def start(self):
        """On the same port as before, if there was one."""
        app = web.Application()
        app.router.add_post("/{path}", self._take)
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.01, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port).start()
        self.port = self._runner.addresses[0][1]

    async def stop(self):
        await self._runner.cleanup()

    async def answer(self, request, post):
        if post.status is None:
            self.hanging += 1
            try:
                await asyncio.Future()
            finally:
                self.hanging -= 1
        return web.Response(status=post.status)

    async def _take(self, request):
        body, headers = await request.read(), {name.lower(): v for name, v in request.headers.items()}
        webhook = json_format.ParseDict(Verifier(SECRET_TEXT).verify(body, headers), Webhook())
        self.posts.append(post := Post(headers, body, webhook, self.status))
        return await self.answer(request, post)


@asynccontextmanager
async def receiving(receiver=None):
    receiver = receiver or Receiver()
    await receiver.start()
    try:
        yield receiver
    finally:
        await receiver.stop()
