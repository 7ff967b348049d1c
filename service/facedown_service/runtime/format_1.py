"""A table's record in format 1, which is read and never written. It is upgraded to format 2."""

from facedown.v1 import table_pb2
from facedown_engine import Match, SeatNumber, seed_hash
from facedown_service.table import model
from facedown_service.table.model import Chat, SeatedHost, SeatlessHost, Value


class Table(Value, frozen=True):
    id: str
    join_code: str
    game_id: str
    settings: table_pb2.Settings
    rig: table_pb2.Rig | None
    host_token_hash: bytes
    version: int
    revision: bytes
    players: tuple[tuple[str, str, bytes, int, bool, bool], ...]
    ids_given: int
    seat_changes: int
    chat: Chat
    rematch_id: str
    match: None
    started_at: int
    moves: int
    decisions: tuple[tuple[str, SeatNumber, int, int, int | None], ...]
    deadline: int | None
    learned: tuple[bytes, ...]


_CHANGED = ("host_token_hash", "players", "match", "decisions")


def upgrade(old: Table, saved_match: bytes | None) -> model.Table:
    players = tuple(
        model.Player(player_id, name, (token_hash,) if token_hash else (), bot, autopilot, left)
        for player_id, name, token_hash, bot, autopilot, left in old.players
    )
    hosts = [SeatedHost(player.id) for player in players if old.host_token_hash in player.token_hashes]
    match = Match.load(saved_match) if saved_match else None
    return model.Table(
        **{name: getattr(old, name) for name in old.__struct_fields__ if name not in _CHANGED},
        host=hosts[0] if hosts else SeatlessHost(old.host_token_hash),
        players=players,
        decisions=tuple(model.Decision(*decision, opened_at=decision[3]) for decision in old.decisions),
        # Format 1 did not tell a removal from a leave, so anyone who is gone may have been removed.
        person_removed=old.ids_given > sum(not player.left for player in players),
        rules_version=match.rules_version if match else 0,
        seed_hash=seed_hash(match.seed) if match else "",
        winners=match.winners if match else (),
    )
