"""One version of a table as its viewers see it.

The public part is built once per language and copied. Each viewer's own part is added to the copy.
"""

from collections.abc import Iterable
from typing import Any

from google.protobuf.internal.containers import RepeatedCompositeFieldContainer
from google.protobuf.timestamp_pb2 import Timestamp

from facedown.v1 import table_pb2
from facedown_engine import SPECTATOR, Choice, Match, Seat, seed_hash
from facedown_service.tables.access import Viewer
from facedown_service.tables.model import Entry, Table
from facedown_service.text import Narrator

Events = RepeatedCompositeFieldContainer[table_pb2.TableEvent]


def set_time(timestamp: Timestamp, ms: int) -> None:
    timestamp.seconds, timestamp.nanos = ms // 1000, ms % 1000 * 1_000_000


def player_message(table: Table, seat: Seat) -> table_pb2.Player:
    player = table.players[seat - 1]
    return table_pb2.Player(
        id=player.id,
        seat=seat,
        name=player.name,
        host=player.token_hash == table.host_token_hash,
        bot=table_pb2.BotLevel.ValueType(player.bot) or None,
        autopilot=player.autopilot,
    )


class Picture:
    __slots__ = ("_events", "_public", "entry", "names", "table")

    def __init__(self, table: Table, entry: Entry | None = None) -> None:
        self.table = table
        self.entry = entry
        """What made this version, where that is at hand."""
        self.names = tuple([player.name for player in table.players])
        self._public: dict[Narrator | None, table_pb2.View] = {}
        self._events: dict[Narrator | None, list[table_pb2.TableEvent]] = {}

    def public(self, narrator: Narrator | None = None) -> table_pb2.View:
        view = self._public.get(narrator)
        if view is None:
            view = self._public[narrator] = table_pb2.View()
            if narrator:
                view.CopyFrom(self.public())
                view.public_text.extend(narrator.public_lines(view, self.names))
            else:
                _add_public(view, self.table)
        return view

    def show(self, view: table_pb2.View, viewer: Viewer, narrator: Narrator | None) -> None:
        """Fills an empty view."""
        table = self.table
        view.CopyFrom(self.public(narrator))
        if viewer.spectating:
            return
        you = view.you
        you.player_id, you.seat, you.host = viewer.player_id, viewer.seat, viewer.host
        you.join_code = table.join_code
        if viewer.seat and table.match:
            _add_private(view, table, table.match, viewer.seat)
            if narrator:
                self._add_private_text(view, narrator)

    def tell(self, events: Events, entries: Iterable[Entry], seat: Seat, narrator: Narrator | None) -> None:
        """Appends the events that reach a seat."""
        for entry in entries:
            index = 0
            for logged, message in zip(entry.events, self._messages(entry, narrator), strict=True):
                if logged.reaches(seat):
                    event = events.add()
                    event.CopyFrom(message)
                    event.index = index
                    if narrator and logged.private_to:
                        event.text = narrator.event(message, self.names, seat)
                    index += 1

    def tell_all(self, events: Events, entry: Entry, narrator: Narrator | None) -> None:
        """Appends every event, with nothing hidden."""
        for index, event in enumerate(self._messages(entry, narrator)):
            events.append(event)
            events[-1].index = index
            if narrator and event.private_to:
                events[-1].text = narrator.event(event, self.names, SPECTATOR)

    def _messages(self, entry: Entry, narrator: Narrator | None) -> list[table_pb2.TableEvent]:
        """An entry's events, the public ones with their text. Those of this version are built once."""
        if entry is self.entry and narrator in self._events:
            return self._events[narrator]
        messages = []
        for logged in entry.events:
            event = table_pb2.TableEvent.FromString(logged.body)
            event.version = entry.version
            set_time(event.time, entry.time)
            if logged.private_to:
                event.private_to.extend(logged.private_to)
            elif narrator:
                event.text = narrator.event(event, self.names, SPECTATOR)
            messages.append(event)
        if entry is self.entry:
            self._events[narrator] = messages
        return messages

    def _add_private_text(self, view: table_pb2.View, narrator: Narrator) -> None:
        you = view.you
        for event in you.learned:
            event.text = narrator.event(event, self.names, you.seat)
        view.private_text.extend(narrator.private_lines(view, self.names))
        if you.HasField("decision"):
            narrator.caption(view, self.names)


def _add_public(view: table_pb2.View, table: Table) -> None:
    message = view.table
    message.id, message.version, message.status = table.id, table.version, table.status
    message.game_id, message.rematch_table_id = table.game_id, table.rematch_id
    message.rigged = table.rig is not None
    message.settings.CopyFrom(table.settings)
    message.players.extend([player_message(table, seat) for seat in range(1, len(table.players) + 1)])
    view.you.SetInParent()
    if match := table.match:
        message.seed_hash = seed_hash(match.seed)
        message.waiting_on.extend([decision.seat for decision in table.decisions])
        message.winners.extend(match.winners)
        if table.deadline is not None:
            set_time(message.deadline, table.deadline)
        getattr(view, table.game_id).board.CopyFrom(match.game.board(match.state))


def _add_private(view: table_pb2.View, table: Table, match: Match, seat: Seat) -> None:
    getattr(view, table.game_id).secrets.CopyFrom(match.game.secrets(match.state, seat))
    view.you.MergeFromString(table.learned[seat - 1])
    if decision := table.decision_of(seat):
        view.you.decision.id = decision.id
        view.you.decision.choices.extend([_choice_message(table.game_id, c) for c in match.choices(seat)])


def _choice_message(game_id: str, choice: Choice[Any]) -> table_pb2.Choice:
    return table_pb2.Choice(key=choice.key, action={game_id: choice.action})  # type: ignore[arg-type]
