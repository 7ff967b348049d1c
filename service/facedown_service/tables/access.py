"""Who a token stands for at a table, and what they may do."""

import base64
import hashlib
import secrets

from msgspec import Struct

from facedown.v1 import table_pb2
from facedown_engine import SPECTATOR, Match, Seat
from facedown_service.caller import Caller
from facedown_service.errors import ApiError, Reason
from facedown_service.store.contract import Standing
from facedown_service.tables.model import Table

_TOKEN_BYTES = 24
_HASH_BYTES = 16

_STATUS_WORDS = {
    table_pb2.TABLE_STATUS_LOBBY: "has not started",
    table_pb2.TABLE_STATUS_PLAYING: "is under way",
    table_pb2.TABLE_STATUS_FINISHED: "is over",
}


def token_from(entropy: bytes) -> str:
    return "fd_" + base64.urlsafe_b64encode(entropy[:_TOKEN_BYTES]).decode()


def new_token() -> str:
    return token_from(secrets.token_bytes(_TOKEN_BYTES))


def hash_token(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()[:_HASH_BYTES]


def token_hash_of(caller: Caller) -> bytes:
    if not caller.token:
        raise ApiError(Reason.BAD_TOKEN, 'This call needs the header "authorization: Bearer <token>".')
    return hash_token(caller.token)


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


def member(table: Table, token_hash: bytes) -> Viewer | None:
    """The player or the host who has this token."""
    host = token_hash == table.host_token_hash
    for seat, player in enumerate(table.players, 1):
        if player.token_hash == token_hash:
            return Viewer(player.id, seat, host)
    return Viewer(host=True) if host else None


def authenticate(table: Table, token_hash: bytes, standing: Standing | None) -> Viewer:
    if viewer := member(table, token_hash):
        return viewer
    if standing is Standing.SPECTATOR:
        return ONLOOKER
    if standing is Standing.REMOVED:
        raise ApiError(Reason.REMOVED_FROM_TABLE, "You left this table, or the host removed you.")
    raise ApiError(Reason.BAD_TOKEN, "That token is not one of this table's.")


def wrong_status(table: Table, doing: str) -> ApiError:
    return ApiError(Reason.WRONG_STATUS, f"You cannot {doing}: the game {_STATUS_WORDS[table.status]}.")


def require_lobby(table: Table, doing: str) -> None:
    if table.match is not None:
        raise wrong_status(table, doing)


def require_playing(table: Table, doing: str) -> Match:
    if table.match is None or not table.decisions:
        raise wrong_status(table, doing)
    return table.match


def require_finished(table: Table, doing: str) -> Match:
    if table.match is None or table.decisions:
        raise wrong_status(table, doing)
    return table.match
