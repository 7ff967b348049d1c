"""One version of a table as its viewers see it: the public parts, built once, and each viewer's own."""

from collections.abc import Sequence

from facedown.v1 import table_pb2
from facedown.v1 import table_service_pb2 as api
from facedown_engine import SPECTATOR, Seat
from facedown_service.parts import Fields, Part
from facedown_service.tables import events, views
from facedown_service.tables.access import Viewer
from facedown_service.tables.model import Entry, Table
from facedown_service.text import Narrator

# A watch's message and the reply to an Act have these two fields in common, names and numbers alike.
_VIEW = Fields(api.WatchTableResponse, "view")
EVENTS = Fields(api.WatchTableResponse, "events")


class Picture:
    __slots__ = ("_events", "_public", "_told_a_secret", "_views", "entry", "names", "table")

    def __init__(self, table: Table, entry: Entry | None = None) -> None:
        self.table = table
        self.entry = entry
        """What made this version, where that is at hand."""
        self.names = tuple([player.name for player in table.players])
        self._public: dict[Narrator | None, tuple[Part, Part, Part | None]] = {}
        self._views: dict[tuple[Viewer, Narrator | None], Part] = {}
        self._events: dict[tuple[Seat, Narrator | None], Part] = {}
        self._told_a_secret = [seat for event in entry.events for seat in event.private_to] if entry else []

    def message(self, viewer: Viewer, narrator: Narrator | None) -> table_pb2.View:
        return api.WatchTableResponse.FromString(self.view(viewer, narrator).binary).view

    def view(self, viewer: Viewer, narrator: Narrator | None) -> Part:
        view = self._views.get((viewer, narrator))
        if view is None:
            view = self._views[viewer, narrator] = _VIEW.made_of(*self._build_view(viewer, narrator))
        return view

    def events(self, entries: Sequence[Entry], seat: Seat, narrator: Narrator | None) -> Part:
        """Those that reach a seat."""
        if len(entries) != 1 or entries[0] is not self.entry:
            return self._build_events(entries, seat, narrator)
        reader = seat if seat in self._told_a_secret else SPECTATOR
        told = self._events.get((reader, narrator))
        if told is None:
            told = self._events[reader, narrator] = self._build_events(entries, reader, narrator)
        return told

    def shed(self) -> None:
        """Drops what was built. Once every watcher has had it, it is only weight."""
        for built in (self._public, self._views, self._events):
            built.clear()

    def _build_events(self, entries: Sequence[Entry], seat: Seat, narrator: Narrator | None) -> Part:
        return EVENTS.holding(
            [e for entry in entries for e in events.seen_by(seat, entry, self.names, narrator)]
        )

    def _build_view(self, viewer: Viewer, narrator: Narrator | None) -> tuple[Part, ...]:
        table, match, seat = self.table, self.table.match, viewer.seat
        table_part, public_text, board = self._public.get(narrator) or self._build_public(narrator)
        private_text = views.PRIVATE_TEXT.empty
        if not (match and board and seat):
            onlooker = table_part, views.you(viewer, table.join_code, b""), public_text, private_text
            return (*onlooker, views.GAME[table.game_id].made_of(board)) if board else onlooker

        you, secrets = views.you(viewer, table.join_code, table.learned[seat - 1]), views.secrets(match, seat)
        game = views.GAME[table.game_id].made_of(board, secrets)
        if narrator:
            you, private_text = views.private_text(table.game_id, you, secrets, self.names, narrator)
        if asked := table.decision_of(seat):
            decision = views.decision(match, asked)
            if narrator:
                decision = views.captioned(decision, game, seat, self.names, narrator)
            you = views.deciding(you, decision)
        return table_part, you, public_text, private_text, game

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
