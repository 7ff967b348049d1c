"""Refusals of what a table's status does not allow."""

from facedown.v1 import table_pb2
from facedown_engine import Match
from facedown_service.base.errors import ApiError, Reason
from facedown_service.table.model import Table

_WORDS = {
    table_pb2.TABLE_STATUS_LOBBY: "has not started",
    table_pb2.TABLE_STATUS_PLAYING: "is under way",
    table_pb2.TABLE_STATUS_FINISHED: "is over",
}


def wrong_status(table: Table, doing: str) -> ApiError:
    return ApiError(Reason.WRONG_STATUS, f"You cannot {doing}: the game {_WORDS[table.status]}.")


def require_lobby(table: Table, doing: str) -> None:
    if table.started_at:
        raise wrong_status(table, doing)


def require_playing(table: Table, doing: str) -> Match:
    if table.match is None or not table.decisions:
        raise wrong_status(table, doing)
    return table.match


def require_finished(table: Table, doing: str) -> Match:
    if table.match is None or table.decisions:
        raise wrong_status(table, doing)
    return table.match
