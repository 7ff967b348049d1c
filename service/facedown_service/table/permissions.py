"""Who a caller is at a table, and what they may do there. The rules themselves never ask."""

from collections.abc import Mapping

from msgspec import Struct

from facedown_engine import SPECTATOR, Seat
from facedown_service.base.effects import Standing
from facedown_service.base.errors import ApiError, Reason
from facedown_service.table.callers import Admin, Backend, Caller, Server, TokenHolder, User
from facedown_service.table.ids import hash_user
from facedown_service.table.model import SeatlessHost, Table

AWAY_AFTER_MS = 60_000


class Viewer(Struct, frozen=True):
    player_id: str = ""
    seat: Seat = SPECTATOR
    host: bool = False

    @property
    def spectating(self) -> bool:
        return not (self.seat or self.host)

    def require_host(self, doing: str) -> None:
        if not self.host:
            raise ApiError(Reason.HOST_ONLY, f"Only the host may {doing}.")

    def require_seat(self, doing: str) -> None:
        if not self.seat:
            raise ApiError(Reason.PLAYERS_ONLY, f"Only a player with a seat may {doing}.")

    def require_member(self, doing: str) -> None:
        if self.spectating:
            raise ApiError(Reason.PLAYERS_ONLY, f"Only the players and the host may {doing}.")


ONLOOKER = Viewer()
_SEATLESS_HOST = Viewer(host=True)


def standing_key(caller: Caller) -> bytes | None:
    """What the store knows the caller by, should they be neither a player nor the host."""
    if isinstance(caller, TokenHolder):
        return caller.token_hash
    return hash_user(caller.id) if isinstance(caller, User) else None


def member(table: Table, caller: Caller) -> Viewer | None:
    """The player or the host who is calling."""
    if isinstance(caller, TokenHolder):
        for seat, player in enumerate(table.players, 1):
            if caller.token_hash in player.token_hashes:
                return Viewer(player.id, seat, player.id == table.host_id)
        return _SEATLESS_HOST if table.host == SeatlessHost(caller.token_hash) else None
    if isinstance(caller, User):
        for seat, player in enumerate(table.players, 1):
            if player.user_id == caller.id and not player.left:
                return Viewer(player.id, seat, player.id == table.host_id)
    return _SEATLESS_HOST if isinstance(caller, Admin | Server) else None


def identify(table: Table, caller: Caller, standing: Standing | None) -> Viewer:
    if viewer := member(table, caller):
        return viewer
    if standing is Standing.SPECTATOR:
        return ONLOOKER
    if isinstance(caller, User) and caller.joining and standing is not Standing.REMOVED:
        return ONLOOKER
    if standing is not None:
        raise ApiError(Reason.REMOVED_FROM_TABLE, "You left this table, or the host removed you.")
    if isinstance(caller, User):
        raise ApiError(Reason.PLAYER_NOT_FOUND, "That user has no seat at this table.")
    raise ApiError(Reason.BAD_TOKEN, "That token is not one of this table's.")


def require_admin(caller: Caller, doing: str) -> None:
    if not isinstance(caller, Admin):
        raise ApiError(Reason.ADMIN_ONLY, f'It takes an admin key and "facedown-as: admin" to {doing}.')


def require_admin_key(caller: Caller, doing: str) -> None:
    if not isinstance(caller, Backend):
        raise ApiError(Reason.ADMIN_ONLY, f"It takes an admin key to {doing}.")


def require_host_or_away(viewer: Viewer, player_id: str, presence: Mapping[str, int], now: int) -> None:
    last_seen = presence.get(player_id)
    if last_seen is None or now - last_seen <= AWAY_AFTER_MS:
        viewer.require_host("set autopilot for another player, until their last watch is a minute gone")
