"""Who sits at a table: opening one, joining, leaving, bots, autopilot and rematches."""

import copy
from itertools import count

from msgspec import structs

from facedown.v1 import table_pb2
from facedown_engine import Seat
from facedown_service import limits
from facedown_service.errors import ApiError, Reason, invalid_field
from facedown_service.store.shards import shard_of
from facedown_service.tables import turns
from facedown_service.tables.access import Viewer, require_finished, require_lobby, wrong_status
from facedown_service.tables.draft import Draft
from facedown_service.tables.inputs import likeness
from facedown_service.tables.model import Player, Table
from facedown_service.tables.names import new_join_code, new_table_id
from facedown_service.tables.views import player_message

AWAY_AFTER_MS = 60_000


def open_table(
    shard: str, game_id: str, given: table_pb2.Settings, host_token_hash: bytes, now: int
) -> Draft:
    settings = copy.copy(given)
    settings.DiscardUnknownFields()
    rig = copy.copy(settings.rig) if settings.rig.ListFields() else None
    settings.ClearField("rig")
    draft = Draft(Table(new_table_id(shard), new_join_code(shard), game_id, settings, rig, b""), now)
    draft.change(host_token_hash=host_token_hash)
    return draft


def seat_person(draft: Draft, name: str, token_hash: bytes) -> None:
    require_lobby(draft.table, "take a seat")
    _seat(draft, name, token_hash, table_pb2.BOT_LEVEL_UNSPECIFIED)


def seat_bot(draft: Draft, name: str, level: int) -> None:
    draft.caller().require_host("add a bot")
    require_lobby(draft.table, "add a bot")
    name = name or next(f"Bot {n}" for n in count(1) if not _is_taken(draft.table, f"Bot {n}"))
    _seat(draft, name, b"", level or table_pb2.BOT_LEVEL_DEDUCTIVE)


def admit_spectator(draft: Draft, token_hash: bytes, most: int) -> None:
    if draft.table.settings.no_spectators:
        raise ApiError(Reason.NO_SPECTATORS, "This table was created without spectators.")
    draft.admit_spectator(token_hash, most)


def leave(draft: Draft, player_id: str) -> None:
    caller = draft.caller()
    caller.require_member("leave; a spectator just stops watching")
    if player_id in ("", caller.player_id):
        if caller.seat:
            _vacate(draft, caller.seat)
        draft.revoke(draft.token_hash)
        if caller.host:
            _pass_host(draft)
        return

    caller.require_host("remove someone else")
    seat = _seat_of(draft.table, player_id)
    token_hash = draft.table.players[seat - 1].token_hash
    _vacate(draft, seat)
    if token_hash:
        draft.revoke(token_hash)
        draft.change(join_code=new_join_code(shard_of(draft.table.id)))


def set_autopilot(draft: Draft, player_id: str, enabled: bool) -> None:
    caller = draft.caller()
    if player_id in ("", caller.player_id):
        caller.require_seat("go on autopilot")
        seat = caller.seat
    else:
        caller.require_member("set autopilot")
        seat = _seat_of(draft.table, player_id)
        _require_say_over(draft, caller, player_id)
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


def open_rematch(draft: Draft) -> None:
    table = draft.table
    if table.rematch_id:
        return
    draft.caller().require_member("ask for a rematch")
    require_finished(table, "ask for a rematch")

    rematch = open_table(shard_of(table.id), table.game_id, table.settings, table.host_token_hash, draft.now)
    rematch.change(ids_given=table.ids_given)
    rematch.inherit_tokens(table.id)
    for player in table.players:
        if not player.left:
            _append(rematch, structs.replace(player, autopilot=False))
    draft.rematch = rematch
    draft.change(rematch_id=rematch.table.id)
    draft.tell(rematch_opened={"table_id": rematch.table.id})


def _seat(draft: Draft, name: str, token_hash: bytes, bot: int) -> None:
    table = draft.table
    seats = table.game.player_counts[-1]
    if len(table.players) >= seats:
        raise ApiError(Reason.TABLE_FULL, f"All {seats} seats are taken.")
    if _is_taken(table, name):
        raise ApiError(Reason.NAME_TAKEN, "Someone at this table has that name.")
    _count_seat_change(draft)
    draft.change(ids_given=table.ids_given + 1)
    _append(draft, Player(f"p{draft.table.ids_given}", name, token_hash, bot))


def _append(draft: Draft, player: Player) -> None:
    draft.change(players=(*draft.table.players, player))
    draft.tell(player_joined={"player": player_message(draft.table, len(draft.table.players))})


def _vacate(draft: Draft, seat: Seat) -> None:
    table = draft.table
    draft.tell(player_left={"player": player_message(table, seat)})
    if table.match is None:
        draft.change(players=table.players[: seat - 1] + table.players[seat:])
        return
    draft.change_player(seat, token_hash=b"", bot=table_pb2.BOT_LEVEL_DEDUCTIVE, autopilot=False, left=True)
    _tell_changed(draft, seat)
    turns.reassign(draft, seat)


def _pass_host(draft: Draft) -> None:
    for seat, player in enumerate(draft.table.players, 1):
        if player.token_hash:
            draft.change(host_token_hash=player.token_hash)
            _tell_changed(draft, seat)
            return
    draft.erase()


def _tell_changed(draft: Draft, seat: Seat) -> None:
    draft.tell(player_changed={"player": player_message(draft.table, seat)})


def _require_say_over(draft: Draft, caller: Viewer, player_id: str) -> None:
    last_seen = draft.presence.get(player_id)
    if last_seen is None or draft.now - last_seen <= AWAY_AFTER_MS:
        caller.require_host("set autopilot for another player, until their last watch is a minute gone")


def _seat_of(table: Table, player_id: str) -> Seat:
    for seat, player in enumerate(table.players, 1):
        if player.id == player_id and not player.left:
            return seat
    raise ApiError(Reason.PLAYER_NOT_FOUND, "No player at this table has that player_id, or they have left.")


def _is_taken(table: Table, name: str) -> bool:
    return likeness(name) in (likeness(player.name) for player in table.players)


def _count_seat_change(draft: Draft) -> None:
    most = limits.SEAT_CHANGES_PER_TABLE
    if draft.table.seat_changes >= most:
        raise ApiError(Reason.LIMIT_REACHED, f"A table takes {most} joins, bots and switches to autopilot.")
    draft.change(seat_changes=draft.table.seat_changes + 1)
