"""An outbox's next post."""

from msgspec import Struct

from facedown.v1.webhook_pb2 import Webhook
from facedown_engine import Catalog
from facedown_service.runtime.formats import unpack_entry, unpack_table
from facedown_service.store.contract import DELETED, Outbox
from facedown_service.table.model import Entry
from facedown_service.views import webhooks


class Post(Struct, frozen=True):
    id: str
    """Names the last version that it tells of, so a repeat has the same one."""
    webhook: Webhook
    entries: int
    """How many of the outbox's it delivers."""


def next_post(outbox: Outbox, games: Catalog, now: int) -> Post:
    """It stops at the game's end, so that what happens afterwards cannot give a result a second id."""
    table = unpack_table(outbox.record, games)
    if outbox.entries[0] == DELETED:
        return Post(f"{table.id}-{table.stamp}-deleted", webhooks.deletion(table, now), 1)
    entries: list[Entry] = []
    for data in outbox.entries:
        if data == DELETED:
            break
        entries.append(unpack_entry(data))
        if webhooks.ends_the_game(entries[-1]):
            break
    last = entries[-1]
    return Post(f"{table.id}-{last.version}-{last.stamp}", webhooks.news(table, entries), len(entries))
