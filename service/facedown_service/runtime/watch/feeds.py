"""What this replica knows of the tables that are watched here, and who watches them.

A feed is a short cut and never the judge: a watcher that cannot follow it reads the store.
"""

import asyncio
import logging
import secrets
from collections import Counter, deque
from collections.abc import Coroutine, Iterable, Mapping
from contextlib import suppress
from typing import Any, Protocol

from facedown_engine import GameUnavailable, SeatNumber
from facedown_service.base import metrics
from facedown_service.base.clock import Clock
from facedown_service.base.effects import Reindex
from facedown_service.base.errors import ApiError, Reason
from facedown_service.base.limits import Limits
from facedown_service.base.shards import SHARDS, shard_of
from facedown_service.runtime import indexes
from facedown_service.runtime.repository import Loaded, Repository
from facedown_service.runtime.watch.position import News, Position, changes_since
from facedown_service.store.contract import Change, Store, StoreUnavailable
from facedown_service.store.timing import timed
from facedown_service.table.callers import SERVER, Caller
from facedown_service.table.draft import Draft
from facedown_service.table.model import SEATLESS_HOST_ID, Entry, Table
from facedown_service.table.permissions import Viewer, standing_key
from facedown_service.views.rendering import Rendering

RECENT_ENTRIES = 8
HEARTBEAT_SECONDS = 15
POLL_SECONDS = 2
POLL_BATCH = 200
LEASE_MS = 6_000
RELIST_MS = 60_000
"""How often a listed lobby with someone online has its rows in the open list renewed."""
OUT_OF_TOUCH_SECONDS = 10
"""After this long without word from the store, watchers are sent to find a better replica."""

log = logging.getLogger(__name__)


def online_players(presence: Mapping[str, int], now: int) -> set[str]:
    return _leased(presence, now) - {SEATLESS_HOST_ID}


def _leased(presence: Mapping[str, int], now: int) -> set[str]:
    return {presence_id for presence_id, lease_end in presence.items() if lease_end > now}


class Watcher(Protocol):
    caller: Caller
    viewer: Viewer
    sent_at: float
    """When its last message went, in monotonic seconds."""

    def wake(self) -> None: ...

    def end(self, failure: Exception) -> None: ...


class Feed:
    def __init__(self, table: Table, clock: Clock) -> None:
        self._clock = clock
        self.table_id = table.id
        self.head: Rendering | None = Rendering(table)
        """None if the table is gone or the store is out of reach."""
        self.watchers: set[Watcher] = set()
        self.present: Counter[str] = Counter()
        """Streams here, per `Viewer.presence_id`."""
        self.relisted_at = 0
        self.spectators = 0
        self.online: tuple[str, ...] = ()
        """By `Viewer.presence_id`, so a host without a seat is among them."""
        self.heard_at = self._clock.monotonic()
        self.behind = self.refreshing = False
        self._recent: deque[Entry] = deque(maxlen=RECENT_ENTRIES)
        self._rewrite_stamp = table.rewrite_stamp
        self._previous: Position | None = None
        """Where most watchers are, if they all have the same news."""
        self._latest_news: News | None = None

    def is_at(self, revision: bytes | None) -> bool:
        return (self.head.table.revision if self.head else None) == revision

    def advance(self, head: Rendering | None, entries: Iterable[Entry] = ()) -> None:
        self.head, self._previous, self._latest_news = head, None, None
        if head and (entry := head.entry) and not (head.table.hidden or entry.hidden_before):
            self._previous = Position(entry.version - 1, entry.parent_stamp)
            self._latest_news = [entry], Position(entry.version, entry.stamp)
        if head and head.table.rewrite_stamp != self._rewrite_stamp:
            self._rewrite_stamp = head.table.rewrite_stamp
            self._recent.clear()
        self._recent.extend(entries)
        self.wake()

    def restore(self, loaded: Loaded) -> Rendering | None:
        self.see(loaded.presence)
        self.advance(Rendering(loaded.table))
        return self.head

    def news_since(self, start: Position, seat: SeatNumber) -> News | None:
        """What leads a seat from a position to the head, if it is all here."""
        if start == self._previous:
            return self._latest_news
        if self.head is None:
            return None
        table, wanted = self.head.table, start[:2]
        path: list[Entry] = []
        reached = table.version, table.stamp
        for entry in reversed(self._recent):
            if reached == wanted:
                break
            if entry.stamp == reached[1]:
                path.insert(0, entry)
                reached = entry.version - 1, entry.parent_stamp
        return changes_since(start, seat, path, table) if reached == wanted else None

    def see(self, presence: Mapping[str, int]) -> None:
        self.heard_at = self._clock.monotonic()
        online = tuple(sorted(_leased(presence, self._clock.now()) | self.present.keys()))
        if online != self.online:
            self.online = online
            self.wake()

    def wake(self) -> None:
        for watcher in tuple(self.watchers):  # One may end as it wakes.
            watcher.wake()


class Feeds:
    def __init__(self, store: Store, repository: Repository, limits: Limits, clock: Clock) -> None:
        self._clock = clock
        self._store = store
        self._repository = repository
        self._limits = limits
        self._replica = secrets.token_hex(4)
        self._feeds: dict[str, Feed] = {}
        self._streams = 0
        self._streams_of: Counter[bytes] = Counter()
        self._chores: set[asyncio.Task[None]] = set()
        self._closed = False

    def join(self, loaded: Loaded, watcher: Watcher) -> Feed:
        table = loaded.table
        feed = self._feeds.get(table.id)
        self._check_room(watcher, feed.spectators if feed else 0)
        if feed is None:
            feed = self._feeds[table.id] = Feed(table, self._clock)
            self._store.subscribe(table.id)
        self._streams += 1
        if holder := _holder(watcher.caller):
            self._streams_of[holder] += 1
        metrics.OPEN_STREAMS.inc()
        feed.watchers.add(watcher)
        self._count_in(feed, watcher.viewer)
        feed.see(loaded.presence)
        return feed

    async def announce(self, feed: Feed) -> None:
        """Tells every replica who is here."""
        await self._renew_leases([feed], announce=True)

    def leave(self, feed: Feed, watcher: Watcher) -> None:
        self._streams -= 1
        if holder := _holder(watcher.caller):
            _count_down(self._streams_of, holder)
        metrics.OPEN_STREAMS.dec()
        feed.watchers.remove(watcher)
        self._count_out(feed, watcher.viewer)
        if not feed.watchers:
            del self._feeds[feed.table_id]
            self._store.unsubscribe(feed.table_id)

    def recount(self, feed: Feed, before: Viewer, after: Viewer) -> None:
        """For a watcher who has become someone else at the table, as a user does who sits down."""
        self._count_in(feed, after)
        self._count_out(feed, before)

    def committed(self, rendering: Rendering) -> None:
        if (feed := self._feeds.get(rendering.table.id)) and rendering.entry:
            feed.advance(rendering, [] if rendering.entry.hidden else [rendering.entry])

    def wake(self, table_id: str, revision: bytes, change: Change | None) -> None:
        feed = self._feeds.get(table_id)
        if feed is None or feed.is_at(revision) or revision in self._repository.in_flight:
            return
        if change and feed.head and feed.is_at(change.replaced):
            with suppress(ApiError, GameUnavailable):  # A read will meet it again, and tell the watchers.
                self.committed(rendering := self._repository.adopt(change, feed.head.table))
                rendering.clear()
                return
        self._fall_behind(feed)

    async def run(self) -> None:
        await asyncio.gather(self._poll(), self._send_heartbeats())

    def close(self) -> None:
        """Ends every watch."""
        self._closed = True
        for watcher in [watcher for feed in self._feeds.values() for watcher in feed.watchers]:
            watcher.end(_stopping())

    async def settle(self, timeout: float) -> None:
        if self._chores:
            await asyncio.wait(self._chores, timeout=timeout)

    async def _poll(self) -> None:
        """Renews this replica's presence leases, and notices any change whose wake was lost."""
        while True:
            await self._clock.sleep(POLL_SECONDS)
            by_shard: dict[str, list[Feed]] = {shard: [] for shard in SHARDS}
            for feed in tuple(self._feeds.values()):
                by_shard[shard_of(feed.table_id)].append(feed)
                if feed.head and self._clock.monotonic() - feed.heard_at > OUT_OF_TOUCH_SECONDS:
                    feed.advance(None)
                if feed.head:
                    feed.head.clear()
                    self._keep_listed(feed, feed.head.table)
            for feeds in by_shard.values():
                for first in range(0, len(feeds), POLL_BATCH):
                    self._start(self._renew_leases(feeds[first : first + POLL_BATCH]))

    def _keep_listed(self, feed: Feed, table: Table) -> None:
        if feed.present and not table.started_at and indexes.is_listed(table):
            now = self._clock.now()
            if now - max(table.changed_at, feed.relisted_at) >= RELIST_MS:
                feed.relisted_at = now
                self._start(self._relist(table.id))

    async def _relist(self, table_id: str) -> None:
        def renew_rows(draft: Draft, _: Viewer) -> None:
            if rows := indexes.open_rows_of(draft.table, draft.now + RELIST_MS):
                draft.effects.append(Reindex((), rows))

        with suppress(ApiError):  # The table has gone, or is busy with changes that renew its rows.
            await self._repository.update(table_id, SERVER, renew_rows)

    async def _send_heartbeats(self) -> None:
        while True:
            await self._clock.sleep(1)
            since = self._clock.monotonic() - HEARTBEAT_SECONDS
            for watcher in [w for feed in self._feeds.values() for w in feed.watchers if w.sent_at <= since]:
                watcher.wake()

    def _check_room(self, watcher: Watcher, spectators: int) -> None:
        limits, holder = self._limits, _holder(watcher.caller)
        free = limits.streams - self._streams
        if self._closed:
            raise _stopping()
        if free <= 0:
            message = f"This replica has its limit of {limits.streams} watches open."
            raise ApiError(Reason.LIMIT_REACHED, message, retry_after_ms=1000)
        if holder and self._streams_of[holder] >= limits.streams_per_token:
            message = f"A token or a user may have {limits.streams_per_token} watches open. Close one first."
            raise ApiError(Reason.LIMIT_REACHED, message)
        if watcher.viewer.spectating and spectators >= free:
            message = "This table's spectators have as many watches open as this replica has left."
            raise ApiError(Reason.LIMIT_REACHED, message, retry_after_ms=1000)

    def _count_in(self, feed: Feed, viewer: Viewer) -> None:
        feed.spectators += viewer.spectating
        if viewer.presence_id:
            feed.present[viewer.presence_id] += 1

    def _count_out(self, feed: Feed, viewer: Viewer) -> None:
        feed.spectators -= viewer.spectating
        if viewer.presence_id and not _count_down(feed.present, viewer.presence_id):
            self._start(self._renew_leases([feed], announce=True, departed=viewer.presence_id))

    async def _renew_leases(self, feeds: list[Feed], *, announce: bool = False, departed: str = "") -> None:
        now = self._clock.now()
        leases = {}
        for feed in feeds:
            # A player who is back by now has a new feed, if theirs was the old one's last stream.
            present = self._feeds.get(feed.table_id, feed).present
            leases[feed.table_id] = ({departed: now} if departed else {}) | dict.fromkeys(
                present, now + LEASE_MS
            )
        watched = await timed("attend", self._store.renew_leases(self._replica, leases, announce=announce))
        for feed in feeds:
            found = watched[feed.table_id]
            feed.see(found.presence)
            if feed.watchers and not feed.is_at(found.revision):
                self._fall_behind(feed)

    def _fall_behind(self, feed: Feed) -> None:
        feed.behind = True
        if not feed.refreshing:
            feed.refreshing = True
            self._start(self._refresh(feed))

    async def _refresh(self, feed: Feed) -> None:
        try:
            while feed.behind:
                feed.behind = False
                await self._reload(feed)
        except (ApiError, GameUnavailable):
            feed.advance(None)  # Each watcher meets the error for itself.
        finally:
            feed.refreshing = False

    async def _reload(self, feed: Feed) -> None:
        head = feed.head
        after = head.table.version if head else 0
        loaded = await self._repository.load(feed.table_id, SERVER, log_after=after, log_limit=RECENT_ENTRIES)
        feed.see(loaded.presence)
        if feed.is_at(loaded.table.revision):
            return
        if feed.head is head:
            latest = next((e for e in loaded.entries if e.version == loaded.table.version), None)
            feed.advance(Rendering(loaded.table, latest), loaded.entries)
        else:
            feed.behind = True  # This replica committed meanwhile, and either may be the newer.

    def _start(self, chore: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(chore)
        self._chores.add(task)
        task.add_done_callback(self._finish)

    def _finish(self, task: asyncio.Task[None]) -> None:
        self._chores.remove(task)
        error = None if task.cancelled() else task.exception()
        # The next poll makes up for a store that was away.
        if error and not isinstance(error, StoreUnavailable):
            log.error("A watched table could not be refreshed", exc_info=error)


def _stopping() -> ApiError:
    return ApiError(Reason.TRY_AGAIN, "This replica is stopping. Watch again from your cursor.")


def _holder(caller: Caller) -> bytes | None:
    """The token or the user whose watches are limited."""
    return None if caller.has_admin_key else standing_key(caller)


def _count_down(counter: Counter[Any], key: object) -> int:
    left = counter[key] = counter[key] - 1
    if not left:
        del counter[key]
    return left
