"""A command's path: load, apply, commit, and on a conflict load and apply again."""

import asyncio
import logging
import random
import time
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import Protocol, TypeVar

from msgspec import Struct

from facedown.v1 import table_service_pb2 as api
from facedown_engine import Catalog, GameUnavailable
from facedown_service.base import metrics
from facedown_service.base.clock import Clock
from facedown_service.base.effects import AdmitSpectator
from facedown_service.base.errors import ApiError, Reason, table_not_found
from facedown_service.base.limits import KEPT_FOR_MS
from facedown_service.base.shards import shard_of
from facedown_service.runtime import outboxes
from facedown_service.runtime.formats import FORMAT, unpack_entry, unpack_table
from facedown_service.runtime.game_time import GameTime
from facedown_service.runtime.idempotency import Repeat, RequestId
from facedown_service.runtime.table_cache import MOST_TABLES, TableCache
from facedown_service.runtime.troubles import note_fault
from facedown_service.runtime.writes import write_of
from facedown_service.store.contract import Change, Outcome, Receipt, Store, StoreUnavailable, Write
from facedown_service.store.timing import timed
from facedown_service.table import standings
from facedown_service.table.callers import SERVER, Admin, Caller
from facedown_service.table.draft import Draft
from facedown_service.table.ids import check_table_id
from facedown_service.table.model import Entry, Table
from facedown_service.table.permissions import Viewer, identify, member, standing_key
from facedown_service.views.rendering import Rendering

T = TypeVar("T")

LOG_PAGE = 100
RESEND_WITHIN_SECONDS = 0.5
HIDDEN_RECEIPT_MS = 30_000
"""Long enough for a commit that is sent again."""
PATIENCE_SECONDS = 3
"""How long a command may wait for its turn at a busy table."""

log = logging.getLogger(__name__)


Command = Callable[[Draft, Viewer], None]
"""Checks the viewer's permission, and applies a rule."""


class CommitListener(Protocol):
    """A shortcut within this process. Whatever must follow from a commit is part of it instead."""

    def committed(self, rendering: Rendering) -> None: ...


class Meter(Protocol):
    """Holds a caller to their share of the changes that are not play."""

    def paces(self, caller: Caller) -> bool: ...

    async def count_bytes(self, caller: Caller, size: int) -> None: ...


class Loaded(Struct, frozen=True):
    """A table as the store had it a moment ago."""

    table: Table
    viewer: Viewer
    presence: Mapping[str, int]
    entries: Sequence[Entry]


class Repository:
    def __init__(
        self,
        store: Store,
        games: Catalog,
        clock: Clock,
        keep_finished_ms: int = KEPT_FOR_MS,
        meter: Meter | None = None,
    ) -> None:
        self._meter = meter
        self._keep_finished_ms = keep_finished_ms
        self._store = store
        self._games = games
        self._clock = clock
        self._cache = TableCache()
        self._game_time = GameTime(clock)
        self._lock_of = lru_cache(MOST_TABLES)(lambda name: asyncio.Lock())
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
            self._cache.drop(table_id)
            raise table_not_found()
        table = self._cache.get(table_id)
        if table is None or table.revision != stored.revision:
            table = self._unpack(stored.record, earlier=table)
        if stored.record[0] < FORMAT and (match := table.loaded_match) and match.game.plugin:
            with suppress(GameUnavailable):  # The table can still be deleted.
                await self.run_game(table, lambda: match.questions)
        standing = stored.standing
        if table.line and not (standing or member(table, caller)):
            found = await timed("find", self._store.find_standing(table.line.first_id, token_hash))
            standing = found and standings.inherited(table.line, *found)
        viewer = identify(table, caller, standing)
        return Loaded(table, viewer, stored.presence, [unpack_entry(data) for data in stored.log])

    async def history(self, table: Table, after: int) -> AsyncIterator[Entry]:
        """Each commit of the versions after this one, hidden ones too, up to the table's own."""
        last: Entry | None = None
        wanted = after < table.version
        while after < table.version:
            loaded = await self.load(
                table.id, SERVER, log_after=after, log_limit=min(LOG_PAGE, table.version - after)
            )
            if not loaded.entries or _deal_was_undone(table, loaded):
                raise _lost_writes()
            for entry in loaded.entries:
                follows = last is None or entry.parent_stamp == last.stamp
                if not follows or (entry.version == table.version and entry.stamp != table.stamp):
                    raise _lost_writes()
                for commit in (*entry.hidden_before, entry) if last else (entry,):
                    yield commit
                last = entry
            after += len(loaded.entries)
        for commit in table.hidden if wanted else ():
            yield commit

    async def run_game(self, table: Table, work: Callable[[], T]) -> T:
        """For work beside a command that may need a plug-in game's function."""
        return await self._game_time.run(table.id, work, time.monotonic() + PATIENCE_SECONDS)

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
        await self._draft(loaded, caller, command, time.monotonic() + PATIENCE_SECONDS)
        return loaded.table

    def adopt(self, change: Change, earlier: Table) -> Rendering:
        """Another replica's commit, as its notification brought it."""
        rendering = Rendering(self._unpack(change.record, earlier), unpack_entry(change.entry))
        rendering.unpack_public(change.rendered)
        return rendering

    def cached(self, table_id: str) -> Table | None:
        """It may be out of date."""
        return self._cache.get(table_id)

    def lock(self, name: str) -> asyncio.Lock:
        """It only spares this replica's own calls their conflicts. The commit is what keeps order."""
        return self._lock_of(name)

    async def update(
        self,
        table_id: str,
        caller: Caller,
        command: Command,
        request_id: RequestId | None = None,
        *,
        log_after: int = 0,
        log_limit: int = 0,
    ) -> Rendering:
        """Applies a command, perhaps more than once. If it changed the table, the result has its entry.

        The entries asked for are in `Draft.log`. It commits only if they are still the stored ones.
        """
        check_table_id(table_id)
        give_up_at = time.monotonic() + PATIENCE_SECONDS
        async with self.lock(table_id):
            conflicts, billed = 0, False
            draft = (
                None if log_limit else await self._draft_from_the_cache(table_id, caller, command, give_up_at)
            )
            while time.monotonic() < give_up_at:
                if draft is None:
                    loaded = await self.load(table_id, caller, log_after=log_after, log_limit=log_limit)
                    await self.raise_if_repeat(request_id)
                    draft = await self._draft(loaded, caller, command, give_up_at)
                    if draft.idle and request_id is None:  # A request id is recorded even so.
                        return Rendering(draft.table)
                if draft.billed and self._meter and not billed:
                    await self._meter.count_bytes(caller, draft.billed)
                    billed = True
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

    async def _draft_from_the_cache(
        self, table_id: str, caller: Caller, command: Command, give_up_at: float
    ) -> Draft | None:
        """Only a commit checks the cache, so whatever would not commit is judged again on a fresh load."""
        table = self._cache.get(table_id)
        if table is None or (viewer := member(table, caller)) is None:
            return None
        apply = partial(self._apply, caller, command, table, viewer, None)
        try:
            draft = await self._run_rule(table, apply, give_up_at) if _is_plugin(table) else apply()
        except ApiError:
            return None
        return None if draft.idle or draft.erased else draft

    async def _draft(self, loaded: Loaded, caller: Caller, command: Command, give_up_at: float) -> Draft:
        apply = partial(
            self._apply, caller, command, loaded.table, loaded.viewer, loaded.presence, loaded.entries
        )
        return await self._run_rule(loaded.table, apply, give_up_at)

    async def _run_rule(self, table: Table, apply: Callable[[], Draft], give_up_at: float) -> Draft:
        try:
            return await self._game_time.run(table.id, apply, give_up_at)
        except GameUnavailable as error:
            await note_fault(self._store, table, str(error))
            raise

    def _apply(
        self,
        caller: Caller,
        command: Command,
        table: Table,
        viewer: Viewer,
        presence: Mapping[str, int] | None,
        entries: Sequence[Entry] = (),
    ) -> Draft:
        draft = Draft(table, self._clock.now(), presence)
        draft.log = entries
        draft.by_admin = isinstance(caller, Admin)
        draft.paced = self._meter is not None and self._meter.paces(caller)
        command(draft, viewer)
        if viewer.presence_id and draft.table is not table and draft.known_to is None:
            draft.note_activity(viewer.presence_id)
        return draft

    async def _commit(self, draft: Draft, request_id: RequestId | None) -> Rendering | None:
        entry = draft.seal()
        rendering = Rendering(draft.table, entry)
        rendered = rendering.pack_public() if entry and self._store.shares_changes(draft.table.id) else b""
        write = write_of(draft, entry, self._keep_finished_ms, rendered)
        writes = [write, write_of(draft.rematch, draft.rematch.seal())] if draft.rematch else [write]
        receipt = request_id.receipt(write.table_id) if request_id else None
        if entry and entry.hidden and not receipt:
            receipt = Receipt(
                shard_of(write.table_id) + draft.revision.hex(), draft.revision, HIDDEN_RECEIPT_MS
            )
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

        if draft.erased:
            self._cache.drop(write.table_id)
            if draft.base.delete_when_over:  # An erased user's typed answer must go with it.
                await outboxes.drop_game(self._store, write.table_id)
                await timed("purge", self._store.purge())
        elif write.version:
            self._remember(draft.table, write.version.record)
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

    def _unpack(self, record: bytes, earlier: Table | None) -> Table:
        table = unpack_table(record, self._games)
        if table.loaded_match and earlier and earlier.loaded_match:
            table.loaded_match.take_over(earlier.loaded_match)
        self._remember(table, record)
        return table

    def _remember(self, table: Table, record: bytes) -> None:
        """Finished tables would fill the cache, and seldom change. One of an older format is slow to open."""
        if table.started_at and not table.decisions and record[0] == FORMAT:
            self._cache.drop(table.id)
        else:
            self._cache.put(table, len(record))


def _is_plugin(table: Table) -> bool:
    return table.loaded_game is not None and table.loaded_game.plugin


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
