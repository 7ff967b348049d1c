"""What the receiver has refused as too large. It is kept in the store's counters, for every replica."""

from facedown_service.base.limits import KEPT_FOR_MS
from facedown_service.runtime.webhooks.posts import Post
from facedown_service.store.contract import Store
from facedown_service.store.timing import timed

POST_BYTES = 64 * 1024
_TRUNCATED_FOR_MS = 60_000
"""If the truncated post has not got through by then, the whole one gets another try."""


class Sizes:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def max_bytes(self, table_id: str) -> int:
        return POST_BYTES - await self._lower(table_id, 0)

    async def must_truncate(self, post: Post) -> bool:
        return post.entries == 1 and await self._refuse(post, 0) > 0

    async def note_too_large(self, table_id: str, post: Post, max_bytes: int) -> None:
        await self._lower(table_id, max(0, max_bytes - len(post.body) // 2))
        if post.entries == 1:
            await self._refuse(post, 1)

    async def _lower(self, table_id: str, amount: int) -> int:
        total, _ = await timed("count", self._store.count(f"post-bytes:{table_id}", amount, KEPT_FOR_MS))
        return total

    async def _refuse(self, post: Post, amount: int) -> int:
        total, _ = await timed("count", self._store.count(f"too-large:{post.id}", amount, _TRUNCATED_FOR_MS))
        return total
