"""The parts of a `View`. Those that outlast a version are remembered, by all that they depend on."""

from functools import cache, lru_cache
from operator import itemgetter
from typing import Any

from facedown.v1 import table_pb2
from facedown_engine import Choice, Game, Input, Match, SeatNumber, envelope
from facedown_engine.caching import bounded_cache
from facedown_service.table.messages import player_message, set_time
from facedown_service.table.model import Player, Table
from facedown_service.table.permissions import Viewer
from facedown_service.views.narrator import Narrator
from facedown_service.views.parts import Fields, Part

REMEMBERED = 2048

_TABLE = Fields(table_pb2.View, "table")
_ROSTER = Fields(table_pb2.Table, "id", "game_id", "settings", "players", "seed_hash", "rigged")
_PROGRESS = Fields(
    table_pb2.Table,
    "version",
    "status",
    "waiting_on",
    "deadline",
    "winners",
    "rematch_table_id",
    "start_time",
    "time_left",
    "scores",
)
_IDENTITY = Fields(table_pb2.Viewer, "player_id", "seat", "host", "join_code")
_DECISION = Fields(table_pb2.Viewer, "decision")
_CHOICES = Fields(table_pb2.Decision, "choices")
_QUESTION = Fields(table_pb2.Decision, "id", "prompt", "pick", "number", "text")
_YOU = Fields(table_pb2.View, "you")
_LEARNED = Fields(table_pb2.Viewer, "learned")
_NO_TALK = Fields(table_pb2.Viewer, "answered", "votes", "channels").empty
_ANSWERS = Fields(table_pb2.Viewer, "answered", "votes")
_CHANNELS = Fields(table_pb2.Viewer, "channels")
PUBLIC_TEXT = Fields(table_pb2.View, "public_text")
PRIVATE_TEXT = Fields(table_pb2.View, "private_text")
SCENE = Fields(table_pb2.View, "scene")


class GameFields:
    """Where one game's own parts go."""

    def __init__(self, game: Game[Any]) -> None:
        self.view = Fields(table_pb2.View, envelope.field(game))
        self.board = Fields(game.messages.View, "board")
        self.secrets = Fields(game.messages.View, "secrets")


fields_of = cache(GameFields)


def _size(part: Part) -> int:
    return len(part.binary)


def table_part(table: Table) -> Part:
    progress = table_pb2.Table(version=table.version, status=table.status, rematch_table_id=table.rematch_id)
    if table.decisions:
        progress.waiting_on.extend([decision.seat for decision in table.decisions])
    else:
        progress.winners.extend(table.winners)
        progress.scores.extend(table.scores)
    if table.deadline is not None and table.paused_at:
        progress.time_left.FromMilliseconds(max(0, table.deadline - table.paused_at))
    elif table.deadline is not None:
        set_time(progress.deadline, table.deadline)
    if table.start_at is not None:
        set_time(progress.start_time, table.start_at)
    roster = _roster(
        table.id,
        table.game_id,
        table.settings.SerializeToString(deterministic=True),
        table.players,
        table.host_id,
        table.seed_hash,
        table.rig is not None,
    )
    return _TABLE.made_of(roster, _PROGRESS.of(progress))


def table_part_from(roster: bytes, progress: bytes) -> Part:
    """From the two parts of `table_part`, as another replica built them."""
    return _TABLE.made_of(_roster_from(roster), Part(_PROGRESS, progress))


def board(match: Match) -> Part:
    serialized = match.game.board(match.state).SerializeToString(deterministic=True)
    return fields_of(match.game).board.holding([serialized])


def secrets(match: Match, seat: SeatNumber) -> Part:
    return _secrets(match.game, match.game.secrets(match.state, seat).SerializeToString(deterministic=True))


@bounded_cache(REMEMBERED, _size)
def you(viewer: Viewer, join_code: str, learned: bytes) -> Part:
    """With no decision, and no talk."""
    identity = _identity(viewer, "" if viewer.spectating else join_code)
    return _YOU.made_of(identity, Part(_LEARNED, learned), _NO_TALK)


def talking(idle: Part, answers: table_pb2.Viewer | None, channels: bytes) -> Part:
    """`you` in a plug-in game."""
    return _YOU.made_of(
        *idle.inner[:2], _ANSWERS.of(answers) if answers else _ANSWERS.empty, Part(_CHANNELS, channels)
    )


def deciding(idle: Part, decision: Part) -> Part:
    return _YOU.made_of(*idle.inner, decision)


def decision(match: Match, seat: SeatNumber, decision_id: str, muted: bool) -> Part:
    game, question, message = match.game, match.questions[seat], table_pb2.Decision(id=decision_id)
    offered = [(c.key, c.action.SerializeToString(), c.seat) for c in question.choices]
    if question.input and not (muted and question.input.kind == "text"):
        _set_input(message, question.input, game)
    rest = Part(_QUESTION, message.SerializeToString(deterministic=True))
    return _DECISION.made_of(rest, _choices(game, tuple(offered)))


def choice_message(game: Game[Any], choice: Choice[Any]) -> table_pb2.Choice:
    return table_pb2.Choice.FromString(serialized_choice(game, choice))


def serialized_choice(game: Game[Any], choice: Choice[Any]) -> bytes:
    return _choice(game, choice.key, choice.action.SerializeToString(), choice.seat)


def _set_input(message: table_pb2.Decision, bounds: Input, game: Game[Any]) -> None:
    if bounds.kind == "pick":
        message.pick.min_count, message.pick.max_count = bounds.min, bounds.max
        message.pick.items.extend(choice_message(game, item) for item in bounds.items)
    elif bounds.kind == "number":
        message.number.min, message.number.max = bounds.min, bounds.max
    else:
        message.text.max_length = bounds.max


def captioned(plain: Part, game: Part, seat: SeatNumber, names: tuple[str, ...], narrator: Narrator) -> Part:
    """A decision with its text."""
    return _captioned(_YOU.made_of(plain).binary + game.binary, seat, names, narrator)


def captioned_once(
    plain: Part, game: Part, seat: SeatNumber, names: tuple[str, ...], narrator: Narrator
) -> Part:
    """The same, for a decision that may be sent again with each of the other seats' answers."""
    return _captioned_with_size(_YOU.made_of(plain).binary + game.binary, seat, names, narrator)[0]


@bounded_cache(REMEMBERED, itemgetter(1))
def _captioned_with_size(
    serialized: bytes, seat: SeatNumber, names: tuple[str, ...], narrator: Narrator
) -> tuple[Part, int]:
    part = _captioned(serialized, seat, names, narrator)
    return part, len(serialized) + _size(part)


def _captioned(serialized: bytes, seat: SeatNumber, names: tuple[str, ...], narrator: Narrator) -> Part:
    view = table_pb2.View.FromString(serialized)
    view.you.seat = seat
    narrator.caption(view, names)
    return _DECISION.holding([view.you.decision.SerializeToString(deterministic=True)])


def public_text(public: bytes, names: tuple[str, ...], narrator: Narrator) -> Part:
    lines = narrator.public_lines(table_pb2.View.FromString(public), names)
    return PUBLIC_TEXT.of(table_pb2.View(public_text=lines))


@bounded_cache(REMEMBERED, lambda parts: 2 * sum(map(_size, parts)))
def private_text(
    plain_you: Part, known: Part, names: tuple[str, ...], narrator: Narrator
) -> tuple[Part, Part]:
    """`you` with the text of what they have learned, and the view's private lines."""
    view = table_pb2.View.FromString(plain_you.binary + fields_of(narrator.game).view.made_of(known).binary)
    learned = view.you.learned
    for event in learned:
        event.text = _learned_text(narrator, event.SerializeToString(), names, view.you.seat)
    worded = _LEARNED.holding([event.SerializeToString(deterministic=True) for event in learned])
    worded_you = _YOU.made_of(plain_you.inner[0], worded, _NO_TALK)
    return worded_you, PRIVATE_TEXT.of(table_pb2.View(private_text=narrator.private_lines(view, names)))


@bounded_cache(REMEMBERED, lambda text: 2 * len(text))
def _learned_text(narrator: Narrator, event: bytes, names: tuple[str, ...], seat: SeatNumber) -> str:
    return narrator.event(table_pb2.TableEvent.FromString(event), names, seat)


@bounded_cache(REMEMBERED, _size)
def _secrets(game: Game[Any], serialized: bytes) -> Part:
    return fields_of(game).secrets.holding([serialized])


@lru_cache(REMEMBERED)
def _identity(viewer: Viewer, join_code: str) -> Part:
    return _IDENTITY.of(
        table_pb2.Viewer(player_id=viewer.player_id, seat=viewer.seat, host=viewer.host, join_code=join_code)
    )


@bounded_cache(REMEMBERED, _size)
def _roster(
    table_id: str,
    game_id: str,
    settings: bytes,
    players: tuple[Player, ...],
    host_id: str | None,
    seed_hash: str,
    rigged: bool,
) -> Part:
    roster = table_pb2.Table(id=table_id, game_id=game_id, seed_hash=seed_hash, rigged=rigged)
    roster.settings.MergeFromString(settings)
    roster.players.extend(player_message(player, seat, host_id) for seat, player in enumerate(players, 1))
    return Part(_ROSTER, roster.SerializeToString(deterministic=True))


@bounded_cache(REMEMBERED, _size)
def _roster_from(serialized: bytes) -> Part:
    """The same part each time, since a part keeps its JSON."""
    return Part(_ROSTER, serialized)


@bounded_cache(REMEMBERED, _size)
def _choices(game: Game[Any], choices: tuple[tuple[str, bytes, SeatNumber], ...]) -> Part:
    return _CHOICES.holding([_choice(game, *choice) for choice in choices])


@bounded_cache(REMEMBERED)
def _choice(game: Game[Any], key: str, action: bytes, seat: SeatNumber) -> bytes:
    choice = table_pb2.Choice(key=key, seat=seat or None)
    envelope.unwrap(choice.action, game).MergeFromString(action)
    return choice.SerializeToString(deterministic=True)
