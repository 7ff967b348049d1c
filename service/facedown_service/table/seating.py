"""Who sits at a table: opening one, joining, leaving, bots, autopilot and rematches."""

import copy
from itertools import count
from typing import Any

from msgspec import structs

from facedown.v1 import table_pb2
from facedown_engine import Game, Seat, envelope
from facedown_service.base import limits
from facedown_service.base.effects import AdmitSpectator, Erase, Revoke
from facedown_service.base.errors import ApiError, Reason, invalid_field
from facedown_service.base.shards import shard_of
from facedown_service.table import standings, turns
from facedown_service.table.draft import Draft
from facedown_service.table.ids import new_join_code, new_table_id
from facedown_service.table.messages import player_at
from facedown_service.table.model import Player, SeatedHost, SeatlessHost, Table
from facedown_service.table.names import likeness
from facedown_service.table.status import require_finished, require_lobby, wrong_status


def open_table(shard: str, game: Game[Any], given: table_pb2.Settings, now: int) -> Draft:
    """With no players and no host."""
    settings = copy.copy(given)
    settings.DiscardUnknownFields()
    rig = copy.copy(settings.rig) if settings.rig.ListFields() else None
    settings.ClearField("rig")
    envelope.unwrap(settings, game).SetInParent()
    draft = Draft(Table(new_table_id(shard), new_join_code(shard), game.id, settings, rig), now)
    draft.change(loaded_game=game)
    return draft


def seat_host(draft: Draft, name: str, token_hash: bytes) -> None:
    """A host without a name takes no seat."""
    draft.change(host=SeatedHost(_next_id(draft.table)) if name else SeatlessHost(token_hash))
    if name:
        seat_person(draft, name, token_hash)


def seat_person(draft: Draft, name: str, token_hash: bytes) -> None:
    require_lobby(draft.table, "take a seat")
    _seat(draft, name, token_hashes=(token_hash,))


def seat_bot(draft: Draft, name: str, level: int) -> None:
    require_lobby(draft.table, "add a bot")
    name = name or next(f"Bot {n}" for n in count(1) if not _is_taken(draft.table, f"Bot {n}"))
    _seat(draft, name, bot=level or table_pb2.BOT_LEVEL_DEDUCTIVE)


def admit_spectator(draft: Draft, token_hash: bytes, most: int) -> None:
    if draft.table.settings.no_spectators:
        raise ApiError(Reason.NO_SPECTATORS, "This table was created without spectators.")
    draft.effects.append(AdmitSpectator(token_hash, most))


def leave(draft: Draft, seat: Seat) -> None:
    """No seat means the host who has none."""
    if seat:
        _vacate(draft, seat)
    elif isinstance(host := draft.table.host, SeatlessHost):
        draft.effects.append(Revoke(host.token_hash))
        draft.change(host=None)
    if draft.table.host is None:
        _pass_host(draft)


def remove(draft: Draft, seat: Seat) -> None:
    if not draft.table.players[seat - 1].bot:
        draft.change(join_code=new_join_code(shard_of(draft.table.id)))
    leave(draft, seat)


def set_autopilot(draft: Draft, seat: Seat, enabled: bool) -> None:
    if draft.table.status == table_pb2.TABLE_STATUS_FINISHED:
        raise wrong_status(draft.table, "set autopilot")
    player = draft.table.players[seat - 1]
    if player.bot and not enabled:
        raise invalid_field("player_id", "must name a person: a bot's seat has nobody to take it back")
    if player.automatic == enabled:
        return
    if enabled:
        _count_seat_change(draft)
    draft.change_player(seat, autopilot=enabled)
    _tell_changed(draft, seat)
    turns.reassign(draft, seat)


def open_rematch(draft: Draft, game: Game[Any]) -> None:
    table = draft.table
    if table.rematch_id:
        return
    require_finished(table, "ask for a rematch")
    rematch = open_table(shard_of(table.id), game, table.settings, draft.now)
    rematch.change(host=table.host, ids_given=table.ids_given)
    standings.inherit(rematch, table)
    for player in table.players:
        if not player.left:
            _append(rematch, structs.replace(player, autopilot=False))
    draft.rematch = rematch
    draft.change(rematch_id=rematch.table.id)
    draft.tell(rematch_opened={"table_id": rematch.table.id})


def seat_of(table: Table, player_id: str) -> Seat:
    for seat, player in enumerate(table.players, 1):
        if player.id == player_id and not player.left:
            return seat
    raise ApiError(Reason.PLAYER_NOT_FOUND, "No player at this table has that player_id, or they have left.")


def _seat(draft: Draft, name: str, **fields: Any) -> None:
    table = draft.table
    seats = table.game.player_counts[-1]
    if len(table.players) >= seats:
        raise ApiError(Reason.TABLE_FULL, f"All {seats} seats are taken.")
    if _is_taken(table, name):
        raise ApiError(Reason.NAME_TAKEN, "Someone at this table has that name.")
    _count_seat_change(draft)
    draft.change(ids_given=table.ids_given + 1)
    _append(draft, Player(_next_id(table), name, **fields))


def _next_id(table: Table) -> str:
    return f"p{table.ids_given + 1}"


def _append(draft: Draft, player: Player) -> None:
    draft.change(players=(*draft.table.players, player))
    draft.tell(player_joined={"player": player_at(draft.table, len(draft.table.players))})


def _vacate(draft: Draft, seat: Seat) -> None:
    table = draft.table
    player = table.players[seat - 1]
    draft.tell(player_left={"player": player_at(table, seat)})
    draft.effects += map(Revoke, player.token_hashes)
    if player.id == table.host_id:
        draft.change(host=None)
    if not table.started_at:
        draft.change(players=table.players[: seat - 1] + table.players[seat:])
        return
    draft.change_player(seat, token_hashes=(), bot=table_pb2.BOT_LEVEL_DEDUCTIVE, autopilot=False, left=True)
    _tell_changed(draft, seat)
    turns.reassign(draft, seat)


def _pass_host(draft: Draft) -> None:
    for seat, player in enumerate(draft.table.players, 1):
        if not player.bot:
            draft.change(host=SeatedHost(player.id))
            _tell_changed(draft, seat)
            return
    draft.effects.append(Erase())


def _tell_changed(draft: Draft, seat: Seat) -> None:
    draft.tell(player_changed={"player": player_at(draft.table, seat)})


def _is_taken(table: Table, name: str) -> bool:
    return likeness(name) in (likeness(player.name) for player in table.players)


def _count_seat_change(draft: Draft) -> None:
    most = limits.SEAT_CHANGES_PER_TABLE
    if draft.table.seat_changes >= most:
        raise ApiError(Reason.LIMIT_REACHED, f"A table takes {most} joins, bots and switches to autopilot.")
    draft.change(seat_changes=draft.table.seat_changes + 1)
