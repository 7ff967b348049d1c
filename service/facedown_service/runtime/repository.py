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

from facedown.v1 import table_service_pb2 as api
from facedown_engine import Catalog
from facedown_service.base import metrics
from facedown_service.base.clock import Clock
from facedown_service.base.effects import AdmitSpectator
from facedown_service.base.errors import ApiError, Reason, table_not_found
from facedown_service.base.limits import KEPT_FOR_MS
from facedown_service.base.shards import shard_of
from facedown_service.runtime.formats import unpack_entry, unpack_table
from facedown_service.runtime.idempotency import Repeat, RequestId
from facedown_service.runtime.writes import write_of
from facedown_service.store.contract import Outcome, Receipt, Store, StoreUnavailable, Write
from facedown_service.store.timing import timed
from facedown_service.table import standings
from facedown_service.table.callers import SERVER, Caller
from facedown_service.table.draft import Draft
from facedown_service.table.ids import check_table_id
from facedown_service.table.model import Entry, Table, stamp
from facedown_service.table.permissions import Viewer, identify, member, standing_key
from facedown_service.views.rendering import Rendering

CACHED_TABLES = 4096
LOG_PAGE = 100
RESEND_WITHIN_SECONDS = 0.5
PATIENCE_SECONDS = 3
"""How long a command may wait for its turn at a busy table."""

log = logging.getLogger(__name__)


Command = Callable[[Draft, Viewer], None]
"""Checks the viewer's permission, and applies a rule."""


class CommitListener(Protocol):
    """A shortcut within this process. Whatever must follow from a commit is part of it instead."""

    def committed(self, rendering: Rendering) -> None: ...


class Loaded(Struct, frozen=True):
    """A table as the store had it a moment ago."""

    table: Table
    viewer: Viewer
    presence: Mapping[str, int]
    entries: Sequence[Entry]


class Repository:
    def __init__(
        self, store: Store, games: Catalog, clock: Clock, keep_finished_ms: int = KEPT_FOR_MS
    ) -> None:
        self._keep_finished_ms = keep_finished_ms
        self._store = store
        self._games = games
        self._clock = clock
        self._cache: OrderedDict[str, Table] = OrderedDict()
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self.listeners: list[CommitListener] = []
        self.in_flight: set[bytes] = set()
        """The revisions that this replica is committing. Its listeners are about to hear of them."""

    async def load(self, table_id: str, caller: Caller, *, log_after: int = 0, log_limit: int = 0) -> Loaded:
        """Refuses a caller who has no place at the table."""
        check_table_id(table_id)
        token_hash = standing_key(caller) or b""
        request = self._store.load(table_id, token_hash=token_hash, log_after=log_after, log_limit=log_limit)
        stored = await timed("load", request)
        if stored is None:
            self._cache.pop(table_id, None)
            raise table_not_found()
        table = self._cache.get(table_id)
        if table is None or table.revision != stored.revision:
            table = unpack_table(stored.record, self._games)
            self._remember(table)
        standing = stored.standing
        if table.line and not (standing or member(table, caller)):
            found = await timed("find", self._store.find_standing(table.line.first_id, token_hash))
            standing = found and standings.inherited(table.line, *found)
        viewer = identify(table, caller, standing)
        return Loaded(table, viewer, stored.presence, [unpack_entry(data) for data in stored.log])

    async def history(self, table: Table, after: int) -> AsyncIterator[Entry]:
        """The entries after a version, up to the table's own, all of one line of descent."""
        last: Entry | None = None
        while after < table.version:
            loaded = await self.load(
                table.id, SERVER, log_after=after, log_limit=min(LOG_PAGE, table.version - after)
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

    async def find_table(self, join_code: str) -> str | None:
        return await timed("find", self._store.find_table(join_code))

    async def raise_if_repeat(self, request_id: RequestId | None) -> None:
        if request_id and (receipt := await timed("find", self._store.find_receipt(request_id.key))):
            raise request_id.repeat(receipt)

    async def create(self, draft: Draft, request_id: RequestId | None) -> Rendering | None:
        """None on a conflict, as when its join code is taken."""
        rendering = await self._commit(draft, request_id)
        if rendering is None:
            await self.raise_if_repeat(request_id)
        return rendering

    async def dry_run(self, table_id: str, caller: Caller, command: Command) -> Table:
        """Raises what the command would, and returns the table unchanged."""
        loaded = await self.load(table_id, caller)
        command(Draft(loaded.table, self._clock.now(), loaded.presence), loaded.viewer)
        return loaded.table

    def lock(self, name: str) -> asyncio.Lock:
        """It only spares this replica's own calls their conflicts. The commit is what keeps order."""
        return self._locks.get(name) or self._locks.setdefault(name, asyncio.Lock())

    async def update(
        self, table_id: str, caller: Caller, command: Command, request_id: RequestId | None = None
    ) -> Rendering:
        """Applies a command, which may run more than once. If it made a version, the result has its entry."""
        give_up_at = time.monotonic() + PATIENCE_SECONDS
        async with self.lock(table_id):
            conflicts = 0
            draft = self._apply_to_cached(table_id, caller, command)
            while time.monotonic() < give_up_at:
                if draft is None:
                    loaded = await self.load(table_id, caller)
                    await self.raise_if_repeat(request_id)
                    draft = Draft(loaded.table, self._clock.now(), loaded.presence)
                    _apply(command, draft, loaded.viewer)
                    if draft.idle and request_id is None:  # A request id is recorded even so.
                        return Rendering(draft.table)
                if rendering := await self._commit(draft, request_id):
                    return rendering
                metrics.LOCK_CONFLICTS.inc()
                if conflicts:
                    await asyncio.sleep(random.uniform(0, 0.002 * min(conflicts, 10)))
                draft, conflicts = None, conflicts + 1
        raise ApiError(Reason.TRY_AGAIN, "The table is too busy. Repeat the call.")

    async def update_once(
        self, request: api.AddBotRequest | api.SayRequest, caller: Caller, command: Command
    ) -> Rendering:
        """For a request that may carry a request id. A repeat gets the table as it is now."""
        check_table_id(request.table_id)
        request_id = RequestId.of(request, caller, standing_key(caller) or b"", shard_of(request.table_id))
        try:
            return await self.update(request.table_id, caller, command, request_id)
        except Repeat:
            return Rendering((await self.load(request.table_id, caller)).table)

    def _apply_to_cached(self, table_id: str, caller: Caller, command: Command) -> Draft | None:
        """Only a commit checks the cache, so whatever would not commit is judged again on a fresh load."""
        table = self._cache.get(table_id)
        if table is None or (viewer := member(table, caller)) is None:
            return None
        draft = Draft(table, self._clock.now())
        try:
            _apply(command, draft, viewer)
        except ApiError:
            return None
        return None if draft.idle or draft.erased else draft

    async def _commit(self, draft: Draft, request_id: RequestId | None) -> Rendering | None:
        entry = draft.seal()
        write = write_of(draft, entry, self._keep_finished_ms)
        writes = [write, write_of(draft.rematch, draft.rematch.seal())] if draft.rematch else [write]
        receipt = request_id.receipt(write.table_id) if request_id else None
        self.in_flight.add(draft.revision)
        try:
            outcome = await self._send(writes, receipt)
        finally:
            self.in_flight.remove(draft.revision)
        if outcome is Outcome.CONFLICT:
            return None
        if outcome is Outcome.TOO_MANY_SPECTATORS:
            most = next(effect.most for effect in write.effects if isinstance(effect, AdmitSpectator))
            raise ApiError(Reason.LIMIT_REACHED, f"A table takes {most} spectators.")

        rendering = Rendering(draft.table, entry)
        if draft.erased:
            self._cache.pop(write.table_id, None)
        elif entry:
            self._remember(draft.table)
            for listener in self.listeners:
                listener.committed(rendering)
        _report(draft)
        return rendering

    async def _send(self, writes: list[Write], receipt: Receipt | None) -> Outcome:
        """A cut connection may have lost only the reply. Sent again, the commit recognises its success."""
        resend_until = time.monotonic() + RESEND_WITHIN_SECONDS
        try:
            return await timed("commit", self._store.commit(writes, receipt))
        except StoreUnavailable:
            if time.monotonic() > resend_until:
                raise
            return await timed("commit", self._store.commit(writes, receipt))

    def _remember(self, table: Table) -> None:
        if table.started_at and not table.decisions:
            self._cache.pop(table.id, None)  # Finished tables would fill the cache, and seldom change.
            return
        self._cache[table.id] = table
        self._cache.move_to_end(table.id)
        if len(self._cache) > CACHED_TABLES:
            self._cache.popitem(last=False)


def _apply(command: Command, draft: Draft, viewer: Viewer) -> None:
    command(draft, viewer)
    if viewer.seat and draft.table is not draft.base:
        draft.note_activity(viewer.player_id)


def _lost_writes() -> ApiError:
    return ApiError(Reason.TRY_AGAIN, "The store lost recent writes while this was being read.")


def _deal_was_undone(earlier: Table, loaded: Loaded) -> bool:
    """After a failover, the log may hold another deal, in which a seat's secrets are another person's."""
    if not earlier.started_at:
        return any(entry.asked for entry in loaded.entries)
    return loaded.table.started_at != earlier.started_at


def _report(draft: Draft) -> None:
    before, after = draft.base, draft.table
    if draft.erased:
        message = "Table deleted"
    elif after.started_at and not before.started_at:
        message = "Game started"
        metrics.GAMES_STARTED.labels(after.game_id).inc()
    elif not before.version:
        message = "Table created"
    elif before.decisions and not after.decisions:
        message = "Game finished"
        metrics.GAMES_FINISHED.labels(after.game_id).inc()
    else:
        return
    log.info(message, extra={"table": after.id, "game": after.game_id})
