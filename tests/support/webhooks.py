"""A real webhook receiver on loopback, which checks each post with the `standardwebhooks` package."""

import asyncio
import base64
from contextlib import asynccontextmanager
from dataclasses import dataclass

from aiohttp import web
from google.protobuf import json_format
from standardwebhooks import Webhook as Verifier

from facedown.v1.webhook_pb2 import Webhook
from facedown_service.dev.ports import reserved_port
from tests.support.in_process import in_process
from tests.support.people import ADMIN_KEY, Api, Person
from tests.support.waiting import eventually

SECRET = b"a secret of twenty-four bytes or more"
SECRET_TEXT = f"whsec_{base64.b64encode(SECRET).decode()}"
"""Only a backend can ask for webhooks."""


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

    def __init__(self, tls=None):
        self.status, self.posts, self.port, self._tls = 204, [], 0, tls
        self.hanging = 0

    @property
    def url(self):
        return f"{'https' if self._tls else 'http'}://127.0.0.1:{self.port}/facedown"

    @property
    def config(self):
        """For `in_process`."""
        return {"webhook_url": self.url, "webhook_secrets": (SECRET,), "admin_keys": (ADMIN_KEY,)}

    @property
    def flags(self):
        """For `serve`."""
        return "--webhook-url", self.url, "--webhook-secret", SECRET_TEXT, "--admin-key", ADMIN_KEY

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
        app = web.Application()
        app.router.add_post("/{path}", self._take)
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.01, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port, ssl_context=self._tls).start()

    async def stop(self):
        await self._runner.cleanup()

    def note(self, request, post):
        self.posts.append(post)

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
        self.note(request, post := Post(headers, body, webhook, self.status))
        return await self.answer(request, post)


@asynccontextmanager
async def receiving(receiver=None):
    receiver = receiver or Receiver()
    with reserved_port("127.0.0.1") as receiver.port:
        await receiver.start()
        try:
            yield receiver
        finally:
            await receiver.stop()


class _BackendsApi(Api):
    async def create(self, name="Ada", game="criminal_dance", **settings):
        """The host is one of the backend's users, and then plays with a token like everyone else."""
        user = ADMIN_KEY, {"facedown-as": "user:ada"}
        view = (await self.call("CreateTable", *user, player_name=name, settings={game: {}} | settings)).view
        issued = await self.call("IssueToken", *user, table_id=view.table.id)
        return Person(self, issued.token, view.table.id, view.you.player_id, view.you.join_code)


@asynccontextmanager
async def posting_to(receiver, **config):
    """As `in_process`, with an `Api` whose tables may ask for webhooks."""
    async with in_process(**receiver.config | config) as api:
        yield _BackendsApi(api.client)
