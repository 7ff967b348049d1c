"""An outbox's next post."""

from bisect import bisect_right
from collections.abc import Callable
from functools import cache

from msgspec import Struct

from facedown.v1.webhook_pb2 import Webhook
from facedown_engine import Catalog
from facedown_service.runtime.formats import unpack_entry, unpack_table
from facedown_service.store.contract import DELETED, Outbox
from facedown_service.table.model import Entry
from facedown_service.views import webhooks

ToJson = Callable[[Webhook], bytes]


class Post(Struct, frozen=True):
    id: str
    """Names the last commit that it tells of, so a repeat has the same one."""
    webhook: Webhook
    body: bytes
    entries: int
    """How many of the outbox's it delivers."""

    @property
    def can_shrink(self) -> bool:
        return bool(self.entries > 1 or self.webhook.data.events or self.webhook.data.whispers)


def next_post(outbox: Outbox, games: Catalog, now: int, max_bytes: int, to_json: ToJson) -> Post:
    """As many entries as fit, and at least one."""
    table = unpack_table(outbox.record, games)
    if outbox.entries[0] == DELETED:
        deletion = webhooks.deletion(table, now)
        return Post(f"{table.id}-{table.stamp}-deleted", deletion, to_json(deletion), 1)
    entries = _up_to_an_end(outbox)

    @cache
    def post_of(count: int) -> Post:
        last, news = entries[count - 1], webhooks.news(table, entries[:count])
        return Post(f"{table.id}-{last.version}-{last.stamp}", news, to_json(news), count)

    if len((whole := post_of(len(entries))).body) <= max_bytes:
        return whole
    fitting = bisect_right(range(1, len(entries)), max_bytes, key=lambda count: len(post_of(count).body))
    return post_of(max(fitting, 1))


def truncated(post: Post, to_json: ToJson) -> Post:
    webhook = webhooks.truncated(post.webhook)
    return Post(post.id, webhook, to_json(webhook), post.entries)


def _up_to_an_end(outbox: Outbox) -> list[Entry]:
    """A post stops at the game's end, so that what happens afterwards cannot give a result a second id."""
    entries: list[Entry] = []
    for data in outbox.entries:
        if data == DELETED:
            break
        entries.append(unpack_entry(data))
        if webhooks.ends_the_game(entries[-1]):
            break
    return entries
