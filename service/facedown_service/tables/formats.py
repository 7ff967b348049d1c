"""Tables and log entries as the bytes that a store keeps: a format number, then MessagePack."""

from typing import Any

from google.protobuf.message import Message
from msgspec import msgpack, structs

from facedown_engine import Match
from facedown_service.errors import ApiError, Reason
from facedown_service.store.contract import REVISION_BYTES
from facedown_service.tables.model import Entry, Table

FORMAT = 1


def _serialize(message: Message) -> bytes:
    return message.SerializeToString()


def _parse(message_type: type[Any], data: bytes) -> Any:
    return message_type.FromString(data)


_HEADER = bytes([FORMAT])
_encode = msgpack.Encoder(enc_hook=_serialize).encode
_decode_table = msgpack.Decoder(tuple[Table, bytes | None], dec_hook=_parse).decode
_decode_entry = msgpack.Decoder(Entry).decode


def pack_table(table: Table) -> bytes:
    saved_match = table.match.save() if table.match else None
    return _HEADER + _encode((structs.replace(table, match=None), saved_match))


def unpack_table(record: bytes) -> Table:
    table, saved_match = _decode_table(_body(record))
    return structs.replace(table, match=Match.load(saved_match) if saved_match else None)


def pack_entry(revision: bytes, entry: Entry) -> bytes:
    return revision + _HEADER + _encode(entry)


def unpack_entry(data: bytes) -> Entry:
    return _decode_entry(_body(data[REVISION_BYTES:]))


def _body(data: bytes) -> bytes:
    if data[0] > FORMAT:
        # During an upgrade, the next attempt may reach a newer replica.
        raise ApiError(
            Reason.TRY_AGAIN,
            f"This table is stored in format {data[0]}, and this server reads up to format {FORMAT}. "
            "It needs a newer release.",
        )
    return data[1:]
