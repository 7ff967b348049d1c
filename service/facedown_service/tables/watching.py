"""One watch. It holds only a position in the log, so a slow watcher costs no more than a fast one."""

import asyncio
import math
import re
import time
from collections.abc import AsyncGenerator, Sequence
from functools import lru_cache

from facedown.v1 import table_service_pb2 as api
from facedown_service.errors import ApiError, Reason, invalid_field
from facedown_service.parts import Assembled, Fields, Part
from facedown_service.tables.access import Viewer, member
from facedown_service.tables.events import set_time
from facedown_service.tables.feeds import Feed, Feeds, Watcher
from facedown_service.tables.model import STAMP_BYTES, Entry, Position, now_ms
from facedown_service.tables.picture import EVENTS, Picture
from facedown_service.tables.repository import LOG_PAGE, Loaded, Repository
from facedown_service.text import Narrator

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
    _pacemaker: asyncio.TimerHandle

    def __init__(
        self,
        repository: Repository,
        feeds: Feeds,
        table_id: str,
        token_hash: bytes,
        narrator: Narrator | None,
    ) -> None:
        self._repository = repository
        self._feeds = feeds
        self._table_id = table_id
        self._token_hash = token_hash
        self._narrator = narrator
        self._seen: Picture | None = None
        """The feed's head when this watch last caught up."""
        self._stored_version = 0
        """The version that this watch last found in the store. No view may be older."""
        self._owes_view = True
        self._sent_online: tuple[str, ...] = ()
        self._sent_at = time.monotonic()

    async def messages(self, start: Position | None) -> AsyncGenerator[Assembled, None]:
        await self._join(start)
        feed = self._feed
        self._pace()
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
                    await self._watcher.rest()
            raise ApiError(Reason.TRY_AGAIN, "This replica is stopping. Watch again from your cursor.")
        finally:
            self._pacemaker.cancel()
            self._feeds.leave(feed, self._watcher)

    async def _join(self, start: Position | None) -> None:
        loaded = await self._repository.load(self._table_id, self._token_hash)
        table = loaded.table
        self._viewer = loaded.viewer(self._token_hash)
        self._position = start or table.position
        self._watcher = Watcher(self._token_hash, self._viewer.player_id)
        self._feed = self._feeds.join(loaded, self._watcher)
        self._stored_version = table.version

    def _follow_feed(self) -> Assembled | None:
        head = self._feed.head
        path = self._feed.path_from(self._position)
        if head is None or path is None or head.table.version < self._stored_version:
            return None
        viewer = self._viewer if self._viewer.spectating else member(head.table, self._token_hash)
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
            head = self._feed.revive(loaded)
        self._seen = head
        if not (loaded.entries or self._owes_view):
            return None
        return self._update(Picture(loaded.table), loaded.entries, rewound=rewound)

    async def _load_page(self) -> Loaded:
        loaded = await self._repository.load(
            self._table_id, self._token_hash, log_after=self._position[0], log_limit=LOG_PAGE
        )
        self._viewer = loaded.viewer(self._token_hash)
        self._stored_version = loaded.table.version
        return loaded

    def _continues(self, loaded: Loaded) -> bool:
        if loaded.entries:
            return loaded.entries[0].parent_stamp == self._position[1]
        return self._position == loaded.table.position

    def _update(self, picture: Picture, entries: Sequence[Entry], *, rewound: bool = False) -> Assembled:
        if entries:
            self._position = entries[-1].version, entries[-1].stamp
        events = picture.events(entries, self._viewer.seat, self._narrator)
        self._owes_view = self._position[0] < picture.table.version
        if self._owes_view:
            return self._message(events, rewound=rewound)
        return self._message(picture.view(self._viewer, self._narrator), events, rewound=rewound)

    def _message(self, *content: Part, rewound: bool = False) -> Assembled:
        self._sent_online, self._sent_at = self._feed.online, time.monotonic()
        cursor, envelope = _envelope(self._position, self._sent_online, now_ms(), rewound)
        return Assembled((*content, envelope), cursor)

    def _quiet_for(self) -> float:
        return time.monotonic() - self._sent_at

    def _pace(self) -> None:
        """Keeps one timer for the heartbeat, which an ordinary message need not touch."""
        left = HEARTBEAT_SECONDS - self._quiet_for()
        if left <= 0:
            self._watcher.stir()
            left = HEARTBEAT_SECONDS
        # On a whole second, so that one turn of the loop sends many heartbeats.
        loop = asyncio.get_running_loop()
        self._pacemaker = loop.call_at(math.ceil(loop.time() + left + 0.01), self._pace)


@lru_cache(maxsize=64)
def _envelope(position: Position, online: tuple[str, ...], now: int, rewound: bool) -> tuple[str, Part]:
    message = api.WatchTableResponse(cursor=f"{position[0]}-{position[1]}", online=online, rewound=rewound)
    set_time(message.server_time, now)
    return message.cursor, _ENVELOPE.of(message)
