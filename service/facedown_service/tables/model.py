"""A table and its log, as immutable values.

Fields are stored by position. Add a new one at the end, with a default, and raise `formats.FORMAT`:
an older replica would otherwise drop it in silence. Times are milliseconds since the epoch.
"""

import time
from enum import IntEnum
from typing import Any

from msgspec import Struct

from facedown.v1 import table_pb2
from facedown_engine import GAMES, Game, Match, Seat

KEPT_FOR_MS = 7 * 24 * 3600 * 1000
STAMP_BYTES = 4

Position = tuple[int, str]
"""A version and its stamp."""


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def stamp(revision: bytes) -> str:
    """The part of a revision that cursors and decision ids carry.

    After a failover a version's number can come round again with other content. Its stamp cannot.
    """
    return revision[:STAMP_BYTES].hex()


class Value(Struct, frozen=True, array_like=True):
    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"


class Player(Value, frozen=True):
    id: str
    name: str
    token_hash: bytes = b""
    """Empty for a bot."""
    bot: int = table_pb2.BOT_LEVEL_UNSPECIFIED
    autopilot: bool = False
    left: bool = False
    """A bot has the seat in the place of one who left."""

    @property
    def automatic(self) -> bool:
        return bool(self.bot) or self.autopilot


class Decision(Value, frozen=True):
    id: str
    seat: Seat
    moves_before: int
    ready_at: int
    """When it opened, plus any pause after a round."""
    bot_at: int | None
    """When a bot answers it, if one plays the seat."""


class Chat(Value, frozen=True):
    lines: int = 0
    size: int = 0
    rested_at: dict[str, int] = {}
    """Per speaker, when they may send a full burst again."""


class Table(Value, frozen=True):
    id: str
    join_code: str
    game_id: str
    settings: table_pb2.Settings
    rig: table_pb2.Rig | None
    host_token_hash: bytes
    version: int = 0
    revision: bytes = b""
    players: tuple[Player, ...] = ()
    ids_given: int = 0
    seat_changes: int = 0
    chat: Chat = Chat()
    rematch_id: str = ""

    match: Match | None = None
    started_at: int = 0
    moves: int = 0
    decisions: tuple[Decision, ...] = ()
    """Those that are open, by seat."""
    deadline: int | None = None
    learned: tuple[bytes, ...] = ()
    """Per seat, a serialized `Viewer` with only `learned` set."""

    @property
    def game(self) -> Game[Any]:
        return GAMES[self.game_id]

    @property
    def position(self) -> Position:
        return self.version, stamp(self.revision)

    @property
    def status(self) -> table_pb2.TableStatus.ValueType:
        if self.match is None:
            return table_pb2.TABLE_STATUS_LOBBY
        return table_pb2.TABLE_STATUS_PLAYING if self.decisions else table_pb2.TABLE_STATUS_FINISHED

    @property
    def due_at(self) -> int | None:
        """When the server next has something to do here unasked."""
        times = [decision.bot_at for decision in self.decisions if decision.bot_at is not None]
        return min(times) if times else self.deadline

    def decision_of(self, seat: Seat) -> Decision | None:
        for decision in self.decisions:
            if decision.seat == seat:
                return decision
        return None


class Mover(IntEnum):
    PERSON = 0
    BOT = 1
    CLOCK = 2


class Move(Value, frozen=True):
    seat: Seat
    by: Mover
    key: str
    action: bytes


class LoggedEvent(Value, frozen=True):
    private_to: tuple[Seat, ...]
    body: bytes
    """A serialized `TableEvent` with only its kind set."""

    def reaches(self, seat: Seat) -> bool:
        return not self.private_to or seat in self.private_to


class Entry(Value, frozen=True):
    """What made one version."""

    version: int
    stamp: str
    parent_stamp: str
    time: int
    events: tuple[LoggedEvent, ...]
    moves: tuple[Move, ...]
    asked: tuple[Seat, ...]
    """The seats whose decisions opened."""


class KeptRequest(Value, frozen=True):
    """What is remembered of a call that had a request id."""

    fingerprint: bytes
    table_id: str
    salt: bytes
