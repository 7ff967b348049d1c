"""One watch. It holds only a position in the log, so a slow watcher costs no more than a fast one."""

import asyncio
import math
import re
from collections.abc import AsyncGenerator, Sequence
from functools import lru_cache

from facedown.v1 import table_service_pb2 as api
from facedown_service.base.clock import Clock, Timer
from facedown_service.base.errors import ApiError, Reason, invalid_field
from facedown_service.runtime.repository import LOG_PAGE, Loaded, Repository
from facedown_service.runtime.watch.feeds import Feed, Feeds, Watcher
from facedown_service.table.callers import Caller
from facedown_service.table.messages import set_time
from facedown_service.table.model import STAMP_BYTES, Entry, Position
from facedown_service.table.permissions import Viewer, member, standing_key
from facedown_service.views.parts import Assembled, Fields, Part
from facedown_service.views.rendering import EVENTS, Rendering

HEARTBEAT_SECONDS = 15

_BEGINNING: Position = (0, "")
_ENVELOPE = Fields(api.WatchTableResponse, "rewound", "cursor", "server_time", "online")
_CURSOR = re.compile(f"([1-9][0-9]{{0,8}})-([0-9a-f]{{{2 * STAMP_BYTES}}})")


def read_position(request: api.WatchTableRequest) -> Position | None:
    """Where a watch starts; None for now."""
    if not request.cursor:
        return _BEGINNING if request.from_start else None
    if found := _CURSOR.fullmatch(request.cursor):
        return int(found[1]), found[2]
    raise invalid_field("cursor", "must be one that a watch sent, or empty")


class Watch:
    _position: Position
    _viewer: Viewer
    _watcher: Watcher
    _feed: Feed
    _heartbeat_timer: Timer

    def __init__(
        self, repository: Repository, feeds: Feeds, clock: Clock, table_id: str, caller: Caller, language: str
    ) -> None:
        self._repository = repository
        self._feeds = feeds
        self._table_id = table_id
        self._caller = caller
        self._language = language
        self._clock = clock
        self._seen: Rendering | None = None
        """The feed's head when this watch last caught up."""
        self._stored_version = 0
        """The version that this watch last found in the store. No view may be older."""
        self._owes_view = True
        self._sent_online: tuple[str, ...] = ()
        self._sent_at = self._clock.monotonic()

    async def messages(self, start: Position | None) -> AsyncGenerator[Assembled, None]:
        await self._join(start)
        feed = self._feed
        self._schedule_heartbeat()
        try:
            if self._viewer.player_id:
                await self._feeds.announce(feed)
            while not self._feeds.closed:
                if self._owes_view or feed.head is not self._seen:
                    if message := self._follow_feed() or await self._read_store():
                        yield message
                        del message  # An idle watch need not hold its last view.
                    if self._owes_view:
                        await asyncio.sleep(0)  # The embedded store never gives way to other calls.
                elif feed.online != self._sent_online or self._quiet_for() >= HEARTBEAT_SECONDS:
                    yield self._message(EVENTS.empty)
                else:
                    await self._watcher.wait()
            raise ApiError(Reason.TRY_AGAIN, "This replica is stopping. Watch again from your cursor.")
        finally:
            self._heartbeat_timer.cancel()
            self._feeds.leave(feed, self._watcher)

    async def _join(self, start: Position | None) -> None:
        loaded = await self._repository.load(self._table_id, self._caller)
        table = loaded.table
        self._viewer = loaded.viewer
        self._position = start or table.position
        self._watcher = Watcher(standing_key(self._caller) or b"", self._viewer.player_id)
        self._feed = self._feeds.join(loaded, self._watcher)
        self._stored_version = table.version

    def _follow_feed(self) -> Assembled | None:
        head = self._feed.head
        path = self._feed.path_from(self._position)
        if head is None or path is None or head.table.version < self._stored_version:
            return None
        viewer = self._viewer if self._viewer.spectating else member(head.table, self._caller)
        if viewer is None or not (path or self._owes_view):
            return None
        self._viewer, self._seen = viewer, head
        return self._update(head, path)

    async def _read_store(self) -> Assembled | None:
        head = self._feed.head
        loaded = await self._load_page()
        rewound = not self._continues(loaded)
        if rewound:
            self._position = _BEGINNING
            loaded = await self._load_page()
        if self._feed.head is None:
            head = self._feed.restore(loaded)
        self._seen = head
        if not (loaded.entries or self._owes_view):
            return None
        return self._update(Rendering(loaded.table), loaded.entries, rewound=rewound)

    async def _load_page(self) -> Loaded:
        loaded = await self._repository.load(
            self._table_id, self._caller, log_after=self._position[0], log_limit=LOG_PAGE
        )
        self._viewer = loaded.viewer
        self._stored_version = loaded.table.version
        return loaded

    def _continues(self, loaded: Loaded) -> bool:
        if loaded.entries:
            return loaded.entries[0].parent_stamp == self._position[1]
        return self._position == loaded.table.position

    def _update(self, rendering: Rendering, entries: Sequence[Entry], *, rewound: bool = False) -> Assembled:
        if entries:
            self._position = entries[-1].version, entries[-1].stamp
        events = rendering.events(entries, self._viewer.seat, self._language)
        self._owes_view = self._position[0] < rendering.table.version
        if self._owes_view:
            return self._message(events, rewound=rewound)
        return self._message(rendering.view(self._viewer, self._language), events, rewound=rewound)

    def _message(self, *content: Part, rewound: bool = False) -> Assembled:
        self._sent_online, self._sent_at = self._feed.online, self._clock.monotonic()
        cursor, envelope = _envelope(self._position, self._sent_online, self._clock.now(), rewound)
        return Assembled((*content, envelope), cursor)

    def _quiet_for(self) -> float:
        return self._clock.monotonic() - self._sent_at

    def _schedule_heartbeat(self) -> None:
        """Keeps one timer for the heartbeat, which an ordinary message need not touch."""
        left = HEARTBEAT_SECONDS - self._quiet_for()
        if left <= 0:
            self._watcher.wake()
            left = HEARTBEAT_SECONDS
        # On a whole second, so that one turn of the loop sends many heartbeats.
        now = self._clock.monotonic()
        delay = math.ceil(now + left + 0.01) - now
        self._heartbeat_timer = self._clock.call_later(delay, self._schedule_heartbeat)


@lru_cache(maxsize=64)
def _envelope(position: Position, online: tuple[str, ...], now: int, rewound: bool) -> tuple[str, Part]:
    message = api.WatchTableResponse(cursor=f"{position[0]}-{position[1]}", online=online, rewound=rewound)
    set_time(message.server_time, now)
    return message.cursor, _ENVELOPE.of(message)
