"""Work that gives way to calls and deadlines: bots' turns, and reads of a long log."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from facedown_service.base.errors import ApiError, Reason
from facedown_service.base.limits import Limits

LOOP_TURNS = 6
"""About as many as a call takes from its first byte to its last."""
SHORT_READ = 25
"""The log entries that are rendered without giving way."""


class Pacer:
    """Lets its tasks go on one at a time, in order, and runs the event loop for others in between."""

    def __init__(self) -> None:
        self._queue = asyncio.Lock()

    async def give_way(self) -> None:
        async with self._queue:
            for _ in range(LOOP_TURNS):
                await asyncio.sleep(0)


class LongReads:
    """A table's long reads go one after another, so that a rush of them delays only that table."""

    def __init__(self, limits: Limits) -> None:
        self._most = max(1, limits.calls // 2)
        self._pacer = Pacer()
        self._under_way: Counter[str] = Counter()
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._closed = False

    @asynccontextmanager
    async def of(self, table_id: str) -> AsyncIterator[None]:
        if self._under_way[table_id] >= self._most:
            message = f"This table has its limit of {self._most} long reads under way."
            raise ApiError(Reason.LIMIT_REACHED, message, retry_after_ms=1000)
        self._under_way[table_id] += 1
        try:
            async with self._locks.setdefault(table_id, asyncio.Lock()):
                await self.give_way()
                yield
        finally:
            self._under_way[table_id] -= 1
            if not self._under_way[table_id]:
                del self._under_way[table_id]

    async def give_way(self) -> None:
        if self._closed:
            raise ApiError(Reason.TRY_AGAIN, "This replica is stopping. Repeat the call.")
        await self._pacer.give_way()

    def close(self) -> None:
        self._closed = True
