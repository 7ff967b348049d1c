"""The API's messages that a table keeps in its log and its record, and that views repeat."""

from google.protobuf.timestamp_pb2 import Timestamp

from facedown.v1 import table_pb2
from facedown_engine import SeatNumber
from facedown_service.table.model import Player, Table


def set_time(timestamp: Timestamp, ms: int) -> None:
    timestamp.seconds, timestamp.nanos = ms // 1000, ms % 1000 * 1_000_000


def player_at(table: Table, seat: SeatNumber) -> table_pb2.Player:
    return player_message(table.players[seat - 1], seat, table.host_id)


def player_message(player: Player, seat: SeatNumber, host_id: str | None) -> table_pb2.Player:
    return table_pb2.Player(
        id=player.id,
        seat=seat,
        name=player.name,
        host=player.id == host_id,
        bot=table_pb2.BotLevel.ValueType(player.bot) or None,
        autopilot=player.autopilot,
        data=player.data,
        muted=player.muted or None,
    )
