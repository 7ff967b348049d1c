"""Changes to a player who has a seat: their name, data, place, voice, role, autopilot and tokens."""

from facedown.v1 import table_pb2
from facedown_engine import SeatNumber
from facedown_service.base import limits
from facedown_service.base.effects import AdmitSpectator, Revoke
from facedown_service.base.errors import invalid_field
from facedown_service.table import decisions, names
from facedown_service.table.draft import Draft
from facedown_service.table.ids import hash_user
from facedown_service.table.messages import player_at
from facedown_service.table.model import SeatedHost, SeatlessHost
from facedown_service.table.status import require_lobby, wrong_status

_ALWAYS_ROOM = 2**31 - 1


def rename(draft: Draft, seat: SeatNumber, name: str) -> None:
    player = draft.table.players[seat - 1]
    if name != player.name:
        require_lobby(draft.table, "change a name")
        names.require_free(name, [other.name for other in draft.table.players if other is not player])
        draft.change_player(seat, name=name)
        tell_changed(draft, seat, "name", player.name)


def set_data(draft: Draft, seat: SeatNumber, data: str) -> None:
    if (data or None) != draft.table.players[seat - 1].data:
        draft.change_player(seat, data=data or None)
        tell_changed(draft, seat, "data")


def set_muted(draft: Draft, seat: SeatNumber, muted: bool, *, by_admin: bool = False) -> None:
    player = draft.table.players[seat - 1]
    by_admin = muted and (by_admin or player.muted_by_admin)
    if (muted, by_admin) != (player.muted, player.muted_by_admin):
        draft.change_player(seat, muted=muted, muted_by_admin=by_admin)
    if muted != player.muted:
        tell_changed(draft, seat, "muted" if muted else "unmuted")


def set_muted_on_return(draft: Draft, user_id: str, muted: bool, *, by_admin: bool = False) -> None:
    """For a user who has no seat now."""
    table, user = draft.table, hash_user(user_id)
    everyone = tuple(other for other in table.left_muted if other != user)
    if muted:
        everyone = (*everyone, user)[-limits.MUTED_USERS_REMEMBERED :]
    admins = tuple(one for one in everyone if one in table.left_muted_by_admin or (by_admin and one == user))
    if (everyone, admins) != (table.left_muted, table.left_muted_by_admin):
        draft.change(left_muted=everyone, left_muted_by_admin=admins)


def move(draft: Draft, seat: SeatNumber, to: SeatNumber) -> None:
    players = list(draft.table.players)
    if not 1 <= to <= len(players):
        raise invalid_field("seat", f"must be from 1 to {len(players)}")
    if to != seat:
        require_lobby(draft.table, "change seats")
        players.insert(to - 1, players.pop(seat - 1))
        draft.change(players=tuple(players))
        tell_changed(draft, to, "seat")


def make_host(draft: Draft, seat: SeatNumber, *, taken: bool = False) -> None:
    """A host without a seat from whom the role is `taken` may go on watching."""
    player, host = draft.table.players[seat - 1], draft.table.host
    if player.bot:
        raise invalid_field("make_host", "must name a person: a bot cannot be the host")
    if isinstance(host, SeatlessHost) and taken and not draft.table.settings.no_spectators:
        draft.effects.append(AdmitSpectator(host.token_hash, most=_ALWAYS_ROOM))
    elif isinstance(host, SeatlessHost):
        draft.effects.append(Revoke(host.token_hash))
    if host != SeatedHost(player.id):
        draft.change(host=SeatedHost(player.id))
        tell_changed(draft, seat, "new_host")


def set_autopilot(draft: Draft, seat: SeatNumber, enabled: bool, *, deferred: bool = False) -> None:
    """If `deferred`, it counts from the next question."""
    if draft.table.status == table_pb2.TABLE_STATUS_FINISHED:
        raise wrong_status(draft.table, "set autopilot")
    player = draft.table.players[seat - 1]
    if player.bot and not enabled:
        raise invalid_field("player_id", "must name a person: a bot's seat has nobody to take it back")
    if player.automatic != enabled:
        draft.change_player(seat, autopilot=enabled)
        tell_changed(draft, seat, "on_autopilot" if enabled else "off_autopilot")
    if not deferred:
        decisions.reassign(draft, seat)


def add_token(draft: Draft, seat: SeatNumber, token_hash: bytes, *, revoke_others: bool) -> None:
    player = draft.table.players[seat - 1]
    if player.bot:
        raise invalid_field("player_id", "must name a person: a bot's seat has no tokens")
    kept = () if revoke_others else player.token_hashes
    draft.change_player(seat, token_hashes=(*kept, token_hash)[-limits.TOKENS_PER_SEAT :])


def tell_changed(draft: Draft, seat: SeatNumber, *change: str) -> None:
    draft.tell(change, player_changed={"player": player_at(draft.table, seat)})
