"""One watch. It holds only a position in the log, so a slow watcher costs no more than a fast one.

While it can follow its table's feed, the commit itself sends its message. It has a task only while it
reads the store.
"""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import nullcontext
from functools import lru_cache
from typing import Protocol

from facedown.v1 import table_service_pb2 as api
from facedown_service.base.clock import Clock
from facedown_service.base.errors import ApiError, invalid_field
from facedown_service.runtime.pacing import SHORT_READ, LongReads
from facedown_service.runtime.repository import LOG_PAGE, Loaded, Repository
from facedown_service.runtime.watch.feeds import HEARTBEAT_SECONDS, Feed, Feeds
from facedown_service.table.callers import Caller
from facedown_service.table.messages import set_time
from facedown_service.table.model import STAMP_BYTES, Entry, Position, Table
from facedown_service.table.permissions import ONLOOKER, Viewer, member
from facedown_service.views.parts import Assembled, Fields, Part
from facedown_service.views.rendering import EVENTS, Rendering

_BEGINNING: Position = (0, "")
_ENVELOPE = Fields(api.WatchTableResponse, "rewound", "cursor", "server_time", "online")
_CURSOR = re.compile(f"([1-9][0-9]{{0,8}})-([0-9a-f]{{{2 * STAMP_BYTES}}})")


class Sink(Protocol):
    """A transport's end of one watch."""

    @property
    def has_room(self) -> bool:
        """Asked before each message. After saying no, resume the watch when that changes."""

    def send(self, message: Assembled) -> None: ...

    def fail(self, error: ApiError) -> None:
        """Comes whether or not there is room, and nothing follows it."""


class Owner(Protocol):
    """Whoever opened a watch."""

    def working(self, task: asyncio.Task[None]) -> None:
        """The watch is opening or catching up, until the task is done."""

    def end(self, failure: Exception) -> None: ...


def read_position(request: api.WatchTableRequest) -> Position | None:
    """Where a watch starts; None for now."""
    if not request.cursor:
        return _BEGINNING if request.from_start else None
    if found := _CURSOR.fullmatch(request.cursor):
        return int(found[1]), found[2]
    raise invalid_field("cursor", "must be one that a watch sent, or empty")


class Watch:
    _sink: Sink
    _owner: Owner
    _position: Position

    def __init__(
        self,
        repository: Repository,
        feeds: Feeds,
        long_reads: LongReads,
        clock: Clock,
        table_id: str,
        caller: Caller,
        language: str,
        start: Position | None,
    ) -> None:
        self._repository = repository
        self._feeds = feeds
        self._long_reads = long_reads
        self._clock = clock
        self._table_id = table_id
        self.caller = caller
        self._language = language
        self._start = start
        self.viewer = ONLOOKER
        self._roster: tuple[object, ...] = ()
        """That of the table at which `viewer` was found."""
        self._feed: Feed | None = None
        self._task: asyncio.Task[None] | None = None
        self._seen: Rendering | None = None
        """The feed's head when this watch last caught up."""
        self._stored_version = 0
        """The version that this watch last found in the store. No view may be older."""
        self._owes_view = True
        self._rewound = False
        self._sent_online: tuple[str, ...] = ()
        self.sent_at = clock.monotonic()

    def open(self, sink: Sink, owner: Owner) -> None:
        self._sink, self._owner = sink, owner
        self._begin(self._join)

    def wake(self) -> None:
        """Sends what is owed, if there is room. It never raises, as a commit calls it."""
        feed = self._feed
        if feed is None or self._task or not self._sink.has_room:
            return
        try:
            if self._owes_view or feed.head is not self._seen:
                if not self._follow(feed):
                    self._begin(lambda: self._read_store(feed))
            elif (
                feed.online != self._sent_online
                or self._clock.monotonic() - self.sent_at >= HEARTBEAT_SECONDS
            ):
                self._send(feed, EVENTS.empty)
        except Exception as failure:
            self.end(failure)

    def end(self, failure: Exception) -> None:
        self.close()
        self._owner.end(failure)

    def close(self) -> None:
        if self._task:
            self._task.cancel()
        if feed := self._feed:
            self._feed = None
            self._feeds.leave(feed, self)

    def _begin(self, step: Callable[[], Awaitable[None]]) -> None:
        self._task = asyncio.create_task(self._run(step))
        if self._owes_view:
            self._owner.working(self._task)

    async def _run(self, step: Callable[[], Awaitable[None]]) -> None:
        try:
            await step()
        except Exception as failure:
            self._task = None
            self.end(failure)
        else:
            self._task = None
            self.wake()

    async def _join(self) -> None:
        loaded = await self._repository.load(self._table_id, self.caller)
        self._position = self._start or loaded.table.position
        self._stored_version = loaded.table.version
        self._identify(loaded.viewer, loaded.table)
        self._feed = self._feeds.join(loaded, self)
        if self.viewer.player_id:
            await self._feeds.announce(self._feed)

    def _follow(self, feed: Feed) -> bool:
        """False if only the store can tell what comes next."""
        head, path = feed.head, feed.path_from(self._position)
        if head is None or path is None or head.table.version < self._stored_version:
            return False
        if self._rewound or not (path or self._owes_view):
            return False
        if _roster(head.table) != self._roster:
            viewer = member(head.table, self.caller)
            if viewer is None and not self._still_spectates(head.table):
                return False
            self._identify(viewer or self.viewer, head.table)
        self._seen = head
        self._update(feed, head, path)
        return True

    def _still_spectates(self, table: Table) -> bool:
        return self.viewer.spectating and table.spectators_cleared == self._roster[0]

    async def _read_store(self, feed: Feed) -> None:
        latest = max(self._stored_version, feed.head.table.version if feed.head else 0)
        is_long = latest - self._position[0] > SHORT_READ
        async with self._long_reads.of(self._table_id) if is_long else nullcontext():
            await self._send_page(feed)

    async def _send_page(self, feed: Feed) -> None:
        head = feed.head
        loaded = await self._load_page()
        if not (self._rewound or self._continues(loaded)):
            self._position, self._rewound, self._owes_view = _BEGINNING, True, True
            return
        if feed.head is None:
            head = feed.restore(loaded)
        if self._sink.has_room:
            self._seen = head
            if loaded.entries or self._owes_view:
                self._update(feed, Rendering(loaded.table), loaded.entries)

    async def _load_page(self) -> Loaded:
        loaded = await self._repository.load(
            self._table_id, self.caller, log_after=self._position[0], log_limit=LOG_PAGE
        )
        self._identify(loaded.viewer, loaded.table)
        self._stored_version = loaded.table.version
        return loaded

    def _continues(self, loaded: Loaded) -> bool:
        if loaded.entries:
            return loaded.entries[0].parent_stamp == self._position[1]
        return self._position == loaded.table.position

    def _identify(self, viewer: Viewer, table: Table) -> None:
        before, self.viewer, self._roster = self.viewer, viewer, _roster(table)
        if self._feed and viewer != before:
            self._feeds.recount(self._feed, before, viewer)

    def _update(self, feed: Feed, rendering: Rendering, entries: Sequence[Entry]) -> None:
        if entries:
            self._position = entries[-1].version, entries[-1].stamp
        events = rendering.events(entries, self.viewer.seat, self._language)
        self._owes_view = self._position[0] < rendering.table.version
        if self._owes_view:
            self._send(feed, events)
        else:
            self._send(feed, rendering.view(self.viewer, self._language), events)

    def _send(self, feed: Feed, *content: Part) -> None:
        cursor, envelope = _envelope(self._position, feed.online, self._clock.now(), self._rewound)
        self._sent_online, self.sent_at, self._rewound = feed.online, self._clock.monotonic(), False
        self._sink.send(Assembled((*content, envelope), cursor))


def _roster(table: Table) -> tuple[object, ...]:
    """All in a table that decides who a caller is there."""
    return table.spectators_cleared, table.players, table.host


@lru_cache(maxsize=64)
def _envelope(position: Position, online: tuple[str, ...], now: int, rewound: bool) -> tuple[str, Part]:
    message = api.WatchTableResponse(cursor=f"{position[0]}-{position[1]}", online=online, rewound=rewound)
    set_time(message.server_time, now)
    return message.cursor, _ENVELOPE.of(message)
