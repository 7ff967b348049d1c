"""One version of a table as its viewers see it: the public parts, built once, and each viewer's own."""

from collections.abc import Sequence

from facedown.v1 import table_pb2
from facedown_engine import SPECTATOR, Seat
from facedown_service.parts import Part
from facedown_service.tables import events, views
from facedown_service.tables.access import Viewer
from facedown_service.tables.model import Entry, Table
from facedown_service.text import Narrator


class Picture:
    __slots__ = ("_events", "_public", "_views", "entry", "names", "table")

    def __init__(self, table: Table, entry: Entry | None = None) -> None:
        self.table = table
        self.entry = entry
        """What made this version, where that is at hand."""
        self.names = tuple([player.name for player in table.players])
        self._public: dict[Narrator | None, tuple[Part, Part, Part | None]] = {}
        self._views: dict[tuple[Viewer, Narrator | None], tuple[Part, ...]] = {}
        self._events: dict[tuple[Seat, Narrator | None], list[bytes]] = {}

    def view(self, viewer: Viewer, narrator: Narrator | None) -> table_pb2.View:
        return table_pb2.View.FromString(b"".join(part.binary for part in self.view_parts(viewer, narrator)))

    def view_parts(self, viewer: Viewer, narrator: Narrator | None) -> tuple[Part, ...]:
        parts = self._views.get((viewer, narrator))
        if parts is None:
            parts = self._views[viewer, narrator] = self._build_view(viewer, narrator)
        return parts

    def events(self, entries: Sequence[Entry], seat: Seat, narrator: Narrator | None) -> list[bytes]:
        """Those that reach a seat, serialized."""
        if len(entries) != 1 or entries[0] is not self.entry:
            return [event for entry in entries for event in events.seen_by(seat, entry, self.names, narrator)]
        for event in self.entry.events:
            if seat in event.private_to:
                break
        else:
            seat = SPECTATOR
        told = self._events.get((seat, narrator))
        if told is None:
            told = self._events[seat, narrator] = events.seen_by(seat, self.entry, self.names, narrator)
        return told

    def _build_view(self, viewer: Viewer, narrator: Narrator | None) -> tuple[Part, ...]:
        table, match, seat = self.table, self.table.match, viewer.seat
        table_part, public_text, board = self._public.get(narrator) or self._build_public(narrator)
        identity, private_text = views.identity(viewer, table.join_code), views.PRIVATE_TEXT.empty
        if not (match and board and seat):
            onlooker = table_part, views.YOU.made_of(identity, views.LEARNED.empty), public_text, private_text
            return (*onlooker, views.GAME[table.game_id].made_of(board)) if board else onlooker

        secrets, learned = views.secrets(match, seat), Part(views.LEARNED, table.learned[seat - 1])
        game = views.GAME[table.game_id].made_of(board, secrets)
        if narrator:
            learned, private_text = views.private_text(
                table.game_id, secrets, learned, seat, self.names, narrator
            )
        you = [identity, learned]
        if asked := table.decision_of(seat):
            decision = views.decision(match, asked)
            you.append(views.captioned(decision, game, seat, self.names, narrator) if narrator else decision)
        return table_part, views.YOU.made_of(*you), public_text, private_text, game

    def _build_public(self, narrator: Narrator | None) -> tuple[Part, Part, Part | None]:
        """The table, the public text, and the board once there is one."""
        table = self.table
        if narrator is None:
            board = views.board(table.match) if table.match else None
            public = views.table_part(table), views.PUBLIC_TEXT.empty, board
        else:
            table_part, _, board = self._public.get(None) or self._build_public(None)
            plain = table_part.binary + (views.GAME[table.game_id].made_of(board).binary if board else b"")
            public = table_part, views.public_text(plain, self.names, narrator), board
        self._public[narrator] = public
        return public
