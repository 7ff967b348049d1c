"""Keeps one table's turn from killing or stalling every replica that claims it.

A replica that dies says nothing, and leaves its turns overdue. So an overdue turn of a plug-in game gets a
strike in the store before it is tried, which is taken back if the replica lives through it. They are tried
one at a time, so that no other table is blamed.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from facedown_engine.errors import GameTimedOut
from facedown_service.store.contract import Store
from facedown_service.store.timing import timed
from facedown_service.table.model import Table

OVERDUE_MS = 1_500
"""Less than is left of a lease when its turn is due."""
MOST_STRIKES = 2
"""With the first try, which has none, that is three replicas."""
PUT_OFF_MS = 3_600_000


class StruckOut(Exception):
    def __init__(self, wait_ms: int) -> None:
        self.wait_ms = wait_ms


class Strikes:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = asyncio.Lock()

    @asynccontextmanager
    async def at_stake(self, table: Table) -> AsyncIterator[None]:
        key = f"strikes/{table.id}/{table.moves}"
        async with self._lock:
            strikes, wait_ms = await self._count(key, 0)
            if strikes >= MOST_STRIKES:
                raise StruckOut(wait_ms)
            await self._count(key, 1)
            stalled = False
            try:
                yield
            except GameTimedOut:
                stalled = True
                raise
            finally:
                if not stalled:
                    await self._count(key, -1)

    async def _count(self, key: str, amount: int) -> tuple[int, int]:
        return await timed("count", self._store.count(key, amount, PUT_OFF_MS))
