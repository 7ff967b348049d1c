"""The parts of a `View`. Those that outlast a version are remembered, by all that they depend on."""

from functools import cache, lru_cache

from facedown.v1 import table_pb2
from facedown_engine import GAMES, Match, Seat, seed_hash
from facedown_service.parts import Fields, Part
from facedown_service.tables.access import Viewer
from facedown_service.tables.events import set_time
from facedown_service.tables.model import Decision, Player, Table
from facedown_service.text import Narrator

REMEMBERED = 2048

_TABLE = Fields(table_pb2.View, "table")
_ROSTER = Fields(table_pb2.Table, "id", "game_id", "settings", "players", "seed_hash", "rigged")
_PROGRESS = Fields(
    table_pb2.Table, "version", "status", "waiting_on", "deadline", "winners", "rematch_table_id"
)
_IDENTITY = Fields(table_pb2.Viewer, "player_id", "seat", "host", "join_code")
_DECISION = Fields(table_pb2.Viewer, "decision")
_CHOICES = Fields(table_pb2.Decision, "choices")
_DECISION_ID = Fields(table_pb2.Decision, "id", "prompt")
_YOU = Fields(table_pb2.View, "you")
LEARNED = Fields(table_pb2.Viewer, "learned")
PUBLIC_TEXT = Fields(table_pb2.View, "public_text")
PRIVATE_TEXT = Fields(table_pb2.View, "private_text")
GAME = {game_id: Fields(table_pb2.View, game_id) for game_id in GAMES}
_BOARD = {game.id: Fields(game.messages.View, "board") for game in GAMES.values()}
_SECRETS = {game.id: Fields(game.messages.View, "secrets") for game in GAMES.values()}


def player_message(table: Table, seat: Seat) -> table_pb2.Player:
    return _player(table.players[seat - 1], seat, table.host_token_hash)


def table_part(table: Table) -> Part:
    match = table.match
    progress = table_pb2.Table(version=table.version, status=table.status, rematch_table_id=table.rematch_id)
    if table.decisions:
        progress.waiting_on.extend([decision.seat for decision in table.decisions])
    elif match:
        progress.winners.extend(match.winners)
    if table.deadline is not None:
        set_time(progress.deadline, table.deadline)
    roster = _roster(
        table.id,
        table.game_id,
        table.settings.SerializeToString(),
        table.players,
        table.host_token_hash,
        match.seed if match else None,
        table.rig is not None,
    )
    return _TABLE.made_of(roster, _PROGRESS.of(progress))


def board(match: Match) -> Part:
    return _BOARD[match.game.id].holding([match.game.board(match.state).SerializeToString()])


def secrets(match: Match, seat: Seat) -> Part:
    return _secrets(match.game.id, match.game.secrets(match.state, seat).SerializeToString())


@lru_cache(REMEMBERED)
def you(viewer: Viewer, join_code: str, learned: bytes) -> Part:
    """With no decision."""
    return _YOU.made_of(_identity(viewer, "" if viewer.spectating else join_code), Part(LEARNED, learned))


def deciding(idle: Part, decision: Part) -> Part:
    return _YOU.made_of(*idle.inner, decision)


def decision(match: Match, asked: Decision) -> Part:
    choices = _choices(
        match.game.id, tuple([choice.key for choice in match.choices(asked.seat)]), match.players
    )
    return _DECISION.made_of(_DECISION_ID.of(table_pb2.Decision(id=asked.id)), choices)


def captioned(plain: Part, game: Part, seat: Seat, names: tuple[str, ...], narrator: Narrator) -> Part:
    """A decision with its text."""
    view = table_pb2.View.FromString(_YOU.made_of(plain).binary + game.binary)
    view.you.seat = seat
    narrator.caption(view, names)
    return _DECISION.holding([view.you.decision.SerializeToString()])


def public_text(public: bytes, names: tuple[str, ...], narrator: Narrator) -> Part:
    lines = narrator.public_lines(table_pb2.View.FromString(public), names)
    return PUBLIC_TEXT.of(table_pb2.View(public_text=lines))


@lru_cache(REMEMBERED)
def private_text(
    game_id: str, plain_you: Part, known: Part, names: tuple[str, ...], narrator: Narrator
) -> tuple[Part, Part]:
    """`you` with the text of what they have learned, and the view's private lines."""
    view = table_pb2.View.FromString(plain_you.binary + GAME[game_id].made_of(known).binary)
    learned = view.you.learned
    for event in learned:
        event.text = narrator.event(event, names, view.you.seat)
    worded_you = _YOU.made_of(plain_you.inner[0], LEARNED.holding([e.SerializeToString() for e in learned]))
    return worded_you, PRIVATE_TEXT.of(table_pb2.View(private_text=narrator.private_lines(view, names)))


@lru_cache(REMEMBERED)
def _secrets(game_id: str, serialized: bytes) -> Part:
    return _SECRETS[game_id].holding([serialized])


@lru_cache(REMEMBERED)
def _identity(viewer: Viewer, join_code: str) -> Part:
    return _IDENTITY.of(
        table_pb2.Viewer(player_id=viewer.player_id, seat=viewer.seat, host=viewer.host, join_code=join_code)
    )


@lru_cache(REMEMBERED)
def _roster(
    table_id: str,
    game_id: str,
    settings: bytes,
    players: tuple[Player, ...],
    host_token_hash: bytes,
    seed: str | None,
    rigged: bool,
) -> Part:
    roster = table_pb2.Table(id=table_id, game_id=game_id, rigged=rigged)
    roster.settings.MergeFromString(settings)
    roster.players.extend(_player(player, seat, host_token_hash) for seat, player in enumerate(players, 1))
    if seed is not None:
        roster.seed_hash = seed_hash(seed)
    return _ROSTER.of(roster)


def _player(player: Player, seat: Seat, host_token_hash: bytes) -> table_pb2.Player:
    return table_pb2.Player(
        id=player.id,
        seat=seat,
        name=player.name,
        host=player.token_hash == host_token_hash,
        bot=table_pb2.BotLevel.ValueType(player.bot) or None,
        autopilot=player.autopilot,
    )


@lru_cache(REMEMBERED)
def _choices(game_id: str, keys: tuple[str, ...], players: int) -> Part:
    serialized = _every_choice(game_id, players)
    return _CHOICES.holding([serialized[key] for key in keys])


@cache
def _every_choice(game_id: str, players: int) -> dict[str, bytes]:
    every = {}
    for choice in GAMES[game_id].actions(players):
        message = table_pb2.Choice(key=choice.key)
        getattr(message.action, game_id).CopyFrom(choice.action)
        every[choice.key] = message.SerializeToString()
    return every
