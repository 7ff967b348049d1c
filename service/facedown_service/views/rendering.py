"""One version of a table as its viewers see it: the public parts, built once, and each viewer's own."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct, msgpack, structs

from facedown.v1 import table_pb2
from facedown.v1 import table_service_pb2 as api
from facedown_engine import SPECTATOR, Choice, SeatNumber
from facedown_service import __version__
from facedown_service.table.callers import Caller
from facedown_service.table.model import Decision, Entry, Table
from facedown_service.table.permissions import ONLOOKER, Viewer, member
from facedown_service.views import events, scenes, view_parts
from facedown_service.views.narrator import Narrator, language_for, narrator_for
from facedown_service.views.parts import Fields, Part
from facedown_service.views.talk import with_talk

# A watch's message and the reply to an Act have these two fields in common, names and numbers alike.
_VIEW = Fields(api.WatchTableResponse, "view")
EVENTS = Fields(api.WatchTableResponse, "events")

_RELEASE = f"{__version__}\n".encode()
_decode_public = msgpack.Decoder(tuple[bytes, bytes, bytes | None, bytes]).decode


class _Public(Struct, gc=False):
    """What every view in one language is made from."""

    table: Part
    text: Part
    board: Part | None
    game: Fields
    decisions: dict[SeatNumber, Decision]
    narrator: Narrator | None = None
    names: tuple[str, ...] = ()


class Rendering:
    __slots__ = ("_events", "_public", "_told_a_secret", "_views", "entry", "progress", "table")

    def __init__(self, table: Table, entry: Entry | None = None) -> None:
        self.table = table
        self.entry = entry
        """The commit that led here, where that is at hand."""
        self.progress = table.progress
        self._public: dict[str, _Public] = {}
        self._views: dict[tuple[Viewer, str, bool], Part] = {}
        self._events: dict[tuple[SeatNumber, str], Part] = {}
        self._told_a_secret = [seat for event in entry.events for seat in event.private_to] if entry else []

    def message(self, viewer: Viewer, language: str, scene: bool = False) -> table_pb2.View:
        return api.WatchTableResponse.FromString(self.view(viewer, language, scene).binary).view

    def message_for(self, caller: Caller, language: str) -> table_pb2.View:
        """For a caller who has been let in."""
        return self.message(member(self.table, caller) or ONLOOKER, language)

    def choice(self, viewer: Viewer, choice: Choice[Any], language: str) -> table_pb2.Choice:
        """A legal answer to the viewer's decision, be it listed or not."""
        view = self.message(viewer, "")
        choices = view.you.decision.choices
        if choice.key not in [listed.key for listed in choices]:
            choices.append(view_parts.choice_message(self.table.game, choice))
        if narrator := narrator_for(self.table.game, language):
            narrator.caption(view, self.table.names)
        return next(listed for listed in choices if listed.key == choice.key)

    def view(self, viewer: Viewer, language: str, scene: bool = False) -> Part:
        language = language and language_for(self.table.game, language)
        view = self._views.get((viewer, language, scene))
        if view is None:
            parts = self._with_scene(viewer, language) if scene else self._build_view(viewer, language)
            view = self._views[viewer, language, scene] = _VIEW.made_of(*parts)
        return view

    def events(self, entries: Sequence[Entry], seat: SeatNumber, language: str) -> Part:
        """Those that reach a seat."""
        if len(entries) != 1 or entries[0] is not self.entry:
            return self._build_events(entries, seat, language)
        reader = seat if seat in self._told_a_secret else SPECTATOR
        language = language and language_for(self.table.game, language)
        told = self._events.get((reader, language))
        if told is None:
            told = self._events[reader, language] = self._build_events(entries, reader, language)
        return told

    def pack_public(self) -> bytes:
        """What all viewers have in common without text, so that other replicas need not build it again."""
        assert self.entry
        public = self._build_public("")
        roster, progress = public.table.inner
        told = self.events([self.entry], SPECTATOR, "")
        board = public.board.binary if public.board else None
        return _RELEASE + msgpack.encode((roster.binary, progress.binary, board, told.binary))

    def unpack_public(self, packed: bytes) -> None:
        """It takes nothing from another release, which may divide a view into other parts."""
        if not packed.startswith(_RELEASE):
            return
        roster, progress, board, told = _decode_public(packed[len(_RELEASE) :])
        board_part = None if board is None else Part(view_parts.fields_of(self.table.game).board, board)
        self._public[""] = self._without_text(view_parts.table_part_from(roster, progress), board_part)
        self._events[SPECTATOR, ""] = Part(EVENTS, told)

    def clear(self) -> None:
        """Drops what was built, once every watcher has had it. It is freed fastest while it is fresh."""
        for built in (self._public, self._views, self._events):
            built.clear()

    def _build_events(self, entries: Sequence[Entry], seat: SeatNumber, language: str) -> Part:
        narrator = narrator_for(self.table.game, language)
        names = self.table.names if narrator else ()
        return EVENTS.holding([e for entry in entries for e in events.seen_by(seat, entry, names, narrator)])

    def _build_view(self, viewer: Viewer, language: str) -> tuple[Part, ...]:
        table, seat = self.table, viewer.seat
        public = self._public.get(language) or self._build_public(language)
        match, board, narrator, names = table.loaded_match, public.board, public.narrator, public.names
        private_text = view_parts.PRIVATE_TEXT.empty
        if not (match and board and seat):
            you = view_parts.you(viewer, table.join_code, b"")
            if not (match and board):
                return public.table, you, public.text, private_text
            game = public.game.made_of(board)
            you = with_talk(you, table, match, viewer, game, narrator) if match.game.plugin else you
            return public.table, you, public.text, private_text, game

        you = view_parts.you(viewer, table.join_code, table.learned[seat - 1])
        secrets = view_parts.secrets(match, seat)
        game = public.game.made_of(board, secrets)
        if narrator:
            you, private_text = view_parts.private_text(you, secrets, names, narrator)
        if match.game.plugin:
            you = with_talk(you, table, match, viewer, game, narrator)
        if asked := public.decisions.get(seat):
            decision = view_parts.decision(match, seat, asked.id, table.players[seat - 1].muted)
            if narrator:
                together = match.game.plugin and len(match.questions) > 1
                caption = view_parts.captioned_once if together else view_parts.captioned
                decision = caption(decision, game, seat, names, narrator)
            you = view_parts.deciding(you, decision)
        return public.table, you, public.text, private_text, game

    def _with_scene(self, viewer: Viewer, language: str) -> tuple[Part, ...]:
        *parts, game = self._build_view(viewer, language)
        if (match := self.table.match) is None:
            return *parts, game
        names = self._public[language].names or self.table.names
        scene = scenes.scene(match, names, language, viewer.seat, *[part.binary for part in game.inner])
        return *parts, view_parts.SCENE.holding([scene]), game

    def _build_public(self, language: str) -> _Public:
        table, narrator = self.table, narrator_for(self.table.game, language)
        if narrator is None:
            board = view_parts.board(table.match) if table.match else None
            public = self._without_text(view_parts.table_part(table), board)
        else:
            plain, names = self._public.get("") or self._build_public(""), table.names
            shown = plain.table.binary + (plain.game.made_of(plain.board).binary if plain.board else b"")
            text = view_parts.public_text(shown, names, narrator)
            public = structs.replace(plain, text=text, narrator=narrator, names=names)
        self._public[language] = public
        return public

    def _without_text(self, table: Part, board: Part | None) -> _Public:
        game = view_parts.fields_of(self.table.game).view
        decisions = {decision.seat: decision for decision in self.table.unanswered}
        return _Public(table, view_parts.PUBLIC_TEXT.empty, board, game, decisions)
