"""A table's next version in the making. Nothing is real until the repository commits it."""

import secrets
from collections.abc import Mapping
from typing import Any

from msgspec import structs

from facedown.v1 import table_pb2
from facedown_engine import SeatNumber
from facedown_service.base.effects import REVISION_BYTES, Effect, Erase
from facedown_service.table.model import Entry, LoggedEvent, LoggedMove, Table, stamp

THINK_AHEAD_MS = 1_000
"""A table's row in the due-queue comes this long before its turn, so that bots can think unseen."""


class Draft:
    def __init__(self, table: Table, now: int, presence: Mapping[str, int] | None = None) -> None:
        self.base = self.table = table
        self.now = now
        self.presence = presence
        """None for a table from the cache."""

        self.version = table.version + 1
        self.revision = secrets.token_bytes(REVISION_BYTES)
        self.events: list[LoggedEvent] = []
        self.moves: list[LoggedMove] = []
        self.asked: tuple[SeatNumber, ...] = ()
        self.effects: list[Effect] = []
        self.rematch: Draft | None = None
        """Committed together with this one."""
        self._rescheduled = False
        self._not_before = 0

    def change(self, **fields: Any) -> None:
        self.table = structs.replace(self.table, **fields)

    def change_player(self, seat: SeatNumber, **fields: Any) -> None:
        players = list(self.table.players)
        players[seat - 1] = structs.replace(players[seat - 1], **fields)
        self.change(players=tuple(players))

    def note_activity(self, player_id: str) -> None:
        """The player has changed something."""
        table, done = self.table, self.table.activity_of(player_id)
        if done.active_at != self.now and any(player.id == player_id for player in table.players):
            self.change(activity=table.activity | {player_id: structs.replace(done, active_at=self.now)})

    def tell(self, change: tuple[str, ...] = (), **kind: Any) -> None:
        """Adds a public event. The keyword is its field in `TableEvent`."""
        body = table_pb2.TableEvent(**kind).SerializeToString(deterministic=True)
        self.events.append(LoggedEvent((), body, change))

    def reschedule(self, not_before: int = 0) -> None:
        """Has the table's row in the due-queue written, even if nothing else is."""
        self._rescheduled, self._not_before = True, not_before

    @property
    def due_at(self) -> int | None:
        due_at = self.table.due_at
        return due_at and max(due_at, self._not_before) - THINK_AHEAD_MS

    @property
    def erased(self) -> bool:
        return Erase() in self.effects

    @property
    def idle(self) -> bool:
        """There is nothing to commit."""
        return self.table is self.base and not (self.effects or self._rescheduled)

    def seal(self) -> Entry | None:
        """Ends the draft. If the table changed, it gets its new version, and this is what made it."""
        if self.table is self.base or self.erased:
            return None
        created_at = self.table.created_at or self.table.started_at or self.now
        self.change(version=self.version, revision=self.revision, created_at=created_at, changed_at=self.now)
        stamps = stamp(self.revision), stamp(self.base.revision)
        return Entry(self.version, *stamps, self.now, tuple(self.events), tuple(self.moves), self.asked)
