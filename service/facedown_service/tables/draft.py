"""A table's next version in the making. Nothing is real until the repository commits it."""

import secrets
from collections.abc import Mapping
from typing import Any

from msgspec import structs

from facedown.v1 import table_pb2
from facedown_engine import Seat
from facedown_service.store.contract import REVISION_BYTES, Standing, Version, Write
from facedown_service.tables.access import Viewer, authenticate
from facedown_service.tables.formats import pack_entry, pack_table
from facedown_service.tables.model import KEPT_FOR_MS, Entry, LoggedEvent, Move, Player, Table, stamp


class Draft:
    def __init__(
        self,
        table: Table,
        now: int,
        token_hash: bytes = b"",
        standing: Standing | None = None,
        presence: Mapping[str, int] | None = None,
    ) -> None:
        self.base = self.table = table
        self.now = now
        self.token_hash = token_hash
        self.presence = presence or {}
        self._standing = standing

        self.version = table.version + 1
        self.revision = secrets.token_bytes(REVISION_BYTES)
        self.events: list[LoggedEvent] = []
        self.moves: list[Move] = []
        self.asked: tuple[Seat, ...] = ()
        self.rematch: Draft | None = None
        self._effects: dict[str, Any] = {}

    def caller(self) -> Viewer:
        return authenticate(self.table, self.token_hash, self._standing)

    def change(self, **fields: Any) -> None:
        self.table = structs.replace(self.table, **fields)

    def change_player(self, seat: Seat, **fields: Any) -> Player:
        players = list(self.table.players)
        players[seat - 1] = structs.replace(players[seat - 1], **fields)
        self.change(players=tuple(players))
        return players[seat - 1]

    def tell(self, private_to: tuple[Seat, ...] = (), **kind: Any) -> None:
        """Adds an event. The keyword is its field in `TableEvent`."""
        self.events.append(LoggedEvent(private_to, table_pb2.TableEvent(**kind).SerializeToString()))

    def revoke(self, token_hash: bytes) -> None:
        self._effects["removed_token"] = token_hash

    def admit_spectator(self, token_hash: bytes, most: int) -> None:
        self._effects.update(spectator_token=token_hash, max_spectators=most)

    def inherit_tokens(self, table_id: str) -> None:
        self._effects["standings_from"] = table_id

    def reschedule(self, due_at: int | None) -> None:
        self._effects["due_at"] = due_at

    def erase(self) -> None:
        self._effects["erase"] = True

    @property
    def erased(self) -> bool:
        return "erase" in self._effects

    @property
    def idle(self) -> bool:
        """There is nothing to commit."""
        return self.table is self.base and not self._effects

    def seal(self) -> tuple[Write, Entry | None]:
        """Ends the draft. There is an entry, and `table` has its new version, if the table changed."""
        base = self.base
        expected = base.revision or None
        if self.erased:
            return Write(base.id, expected, base.join_code, erase=True), None
        effects = {"due_at": self.table.due_at, **self._effects}
        if self.table is base:
            return Write(base.id, expected, base.join_code, **effects), None

        self.change(version=self.version, revision=self.revision)
        table = self.table
        entry = Entry(
            self.version,
            stamp(self.revision),
            stamp(base.revision),
            self.now,
            tuple(self.events),
            tuple(self.moves),
            self.asked,
        )
        expires_at = max(self.now, table.deadline or 0) + KEPT_FOR_MS
        version = Version(
            self.version, self.revision, pack_table(table), pack_entry(self.revision, entry), expires_at
        )
        retired_code = base.join_code if base.join_code != table.join_code else None
        return Write(
            table.id, expected, table.join_code, version=version, retired_code=retired_code, **effects
        ), entry
