"""A command's path: load, apply, commit, and on a conflict load and apply again."""

import asyncio
import logging
import random
import time
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from typing import Protocol
from weakref import WeakValueDictionary

from msgspec import Struct

from facedown_service import metrics
from facedown_service.errors import ApiError, Reason, table_not_found
from facedown_service.store.contract import Outcome, Receipt, Standing, Store, StoreUnavailable, Write
from facedown_service.tables.access import Viewer, authenticate
from facedown_service.tables.draft import Draft
from facedown_service.tables.formats import unpack_entry, unpack_table
from facedown_service.tables.model import Entry, Table, now_ms, stamp
from facedown_service.tables.names import check_table_id
from facedown_service.tables.picture import Picture
from facedown_service.tables.tickets import Ticket

CACHED_TABLES = 4096
LOG_PAGE = 100
RESEND_WITHIN_SECONDS = 0.5
PATIENCE_SECONDS = 3
"""How long a command may wait for its turn at a busy table."""

log = logging.getLogger(__name__)


class Listener(Protocol):
    def committed(self, picture: Picture) -> None: ...


class Loaded(Struct, frozen=True):
    """A table as the store had it a moment ago."""

    table: Table
    standing: Standing | None
    presence: Mapping[str, int]
    entries: Sequence[Entry]

    def viewer(self, token_hash: bytes) -> Viewer:
        return authenticate(self.table, token_hash, self.standing)


class Repository:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._cache: OrderedDict[str, Table] = OrderedDict()
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self.listeners: list[Listener] = []
        self.in_flight: set[bytes] = set()
        """The revisions that this replica is committing. Its listeners are about to hear of them."""

    async def load(
        self, table_id: str, token_hash: bytes = b"", *, log_after: int = 0, log_limit: int = 0
    ) -> Loaded:
        check_table_id(table_id)
        request = self._store.load(table_id, token_hash=token_hash, log_after=log_after, log_limit=log_limit)
        stored = await metrics.timed("load", request)
        if stored is None:
            self._cache.pop(table_id, None)
            raise table_not_found()
        table = self._cache.get(table_id)
        if table is None or table.revision != stored.revision:
            table = unpack_table(stored.record)
            self._remember(table)
        return Loaded(table, stored.standing, stored.presence, [unpack_entry(data) for data in stored.log])

    async def history(self, table: Table, after: int) -> AsyncIterator[Entry]:
        """The entries after a version, up to the table's own, all of one line of descent."""
        last: Entry | None = None
        while after < table.version:
            loaded = await self.load(
                table.id, log_after=after, log_limit=min(LOG_PAGE, table.version - after)
            )
            if not loaded.entries or _deal_was_undone(table, loaded):
                raise _lost_writes()
            for entry in loaded.entries:
                follows = last is None or entry.parent_stamp == last.stamp
                if not follows or (entry.version == table.version and entry.stamp != stamp(table.revision)):
                    raise _lost_writes()
                yield entry
                last = entry
            after += len(loaded.entries)

    async def raise_if_repeat(self, ticket: Ticket | None) -> None:
        if ticket and (receipt := await metrics.timed("find", self._store.find_receipt(ticket.key))):
            raise ticket.repeat(receipt)

    async def create(self, open_table: Callable[[], Draft], ticket: Ticket | None) -> Picture:
        while not (picture := await self._commit(open_table(), ticket)):
            await self.raise_if_repeat(ticket)
        return picture

    async def update(
        self,
        table_id: str,
        command: Callable[[Draft], None],
        token_hash: bytes = b"",
        ticket: Ticket | None = None,
    ) -> Picture:
        """Applies a command, which may run more than once. The picture has an entry if it made a version.

        The lock only spares this replica's own calls their conflicts. The commit is what keeps order.
        """
        give_up_at = time.monotonic() + PATIENCE_SECONDS
        lock = self._locks.get(table_id) or self._locks.setdefault(table_id, asyncio.Lock())
        async with lock:
            conflicts = 0
            draft = self._apply_to_cached(table_id, command, token_hash)
            while time.monotonic() < give_up_at:
                if draft is None:
                    loaded = await self.load(table_id, token_hash)
                    if ticket and token_hash:
                        loaded.viewer(token_hash)  # A repeat never revives a revoked token.
                    await self.raise_if_repeat(ticket)
                    draft = Draft(loaded.table, now_ms(), token_hash, loaded.standing, loaded.presence)
                    command(draft)
                    if draft.idle:
                        return Picture(draft.table)
                if picture := await self._commit(draft, ticket):
                    return picture
                metrics.LOCK_CONFLICTS.inc()
                if conflicts:
                    await asyncio.sleep(random.uniform(0, 0.002 * min(conflicts, 10)))
                draft, conflicts = None, conflicts + 1
        raise ApiError(Reason.TRY_AGAIN, "The table is too busy. Repeat the call.")

    def _apply_to_cached(
        self, table_id: str, command: Callable[[Draft], None], token_hash: bytes
    ) -> Draft | None:
        """Only a commit checks the cache, so whatever would not commit is judged again on a fresh load."""
        table = self._cache.get(table_id)
        if table is None:
            return None
        draft = Draft(table, now_ms(), token_hash)
        try:
            command(draft)
        except ApiError:
            return None
        return None if draft.idle or draft.erased else draft

    async def _commit(self, draft: Draft, ticket: Ticket | None) -> Picture | None:
        write, entry = draft.seal()
        writes = [write, draft.rematch.seal()[0]] if draft.rematch else [write]
        receipt = ticket.receipt(write.table_id) if ticket else None
        self.in_flight.add(draft.revision)
        try:
            outcome = await self._send(writes, receipt)
        finally:
            self.in_flight.remove(draft.revision)
        if outcome is Outcome.CONFLICT:
            return None
        if outcome is Outcome.TOO_MANY_SPECTATORS:
            raise ApiError(Reason.LIMIT_REACHED, f"A table takes {write.max_spectators} spectators.")

        picture = Picture(draft.table, entry)
        if draft.erased:
            self._cache.pop(write.table_id, None)
        elif entry:
            self._remember(draft.table)
            for listener in self.listeners:
                listener.committed(picture)
        _report(draft)
        return picture

    async def _send(self, writes: list[Write], receipt: Receipt | None) -> Outcome:
        """A cut connection may have lost only the reply. Sent again, the commit recognises its success."""
        resend_until = time.monotonic() + RESEND_WITHIN_SECONDS
        try:
            return await metrics.timed("commit", self._store.commit(writes, receipt))
        except StoreUnavailable:
            if time.monotonic() > resend_until:
                raise
            return await metrics.timed("commit", self._store.commit(writes, receipt))

    def _remember(self, table: Table) -> None:
        if table.match and not table.decisions:
            self._cache.pop(table.id, None)  # Finished tables would fill the cache, and seldom change.
            return
        self._cache[table.id] = table
        self._cache.move_to_end(table.id)
        if len(self._cache) > CACHED_TABLES:
            self._cache.popitem(last=False)


def _lost_writes() -> ApiError:
    return ApiError(Reason.TRY_AGAIN, "The store lost recent writes while this was being read.")


def _deal_was_undone(earlier: Table, loaded: Loaded) -> bool:
    """After a failover, the log may hold another deal, in which a seat's secrets are another person's."""
    if earlier.match is None:
        return any(entry.asked for entry in loaded.entries)
    return loaded.table.started_at != earlier.started_at


def _report(draft: Draft) -> None:
    before, after = draft.base, draft.table
    if draft.erased:
        message = "Table deleted"
    elif not before.version:
        message = "Table created"
    elif after.match and not before.match:
        message = "Game started"
        metrics.GAMES_STARTED.labels(after.game_id).inc()
    elif before.decisions and not after.decisions:
        message = "Game finished"
        metrics.GAMES_FINISHED.labels(after.game_id).inc()
    else:
        return
    log.info(message, extra={"table": after.id, "game": after.game_id})
