"""Tables, log entries and receipts as the bytes that a store keeps: a format number, then MessagePack."""

from typing import Any

from google.protobuf.message import Message
from msgspec import msgpack, structs

from facedown_engine import GAMES, Match
from facedown_service.errors import ApiError, Reason
from facedown_service.store.contract import REVISION_BYTES
from facedown_service.tables.model import Entry, KeptRequest, Table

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
    if table.game_id not in GAMES:
        raise _needs_newer_release("plays a game that this server does not have")
    match = Match.load(saved_match) if saved_match else None
    if match and match.rules_version > match.game.rules_version:
        raise _needs_newer_release("plays by newer rules than this server has")
    return structs.replace(table, match=match)


def pack_entry(revision: bytes, entry: Entry) -> bytes:
    return revision + _HEADER + _encode(entry)


def unpack_entry(data: bytes) -> Entry:
    return _decode_entry(_body(data[REVISION_BYTES:]))


def pack_receipt(kept: KeptRequest) -> bytes:
    return _HEADER + _encode(kept)


def unpack_receipt(data: bytes) -> KeptRequest:
    return msgpack.decode(_body(data), type=KeptRequest)


def _body(data: bytes) -> bytes:
    if data[0] > FORMAT:
        raise _needs_newer_release(f"is stored in format {data[0]}, and this server reads up to {FORMAT}")
    return data[1:]


def _needs_newer_release(why: str) -> ApiError:
    """During an upgrade, the next attempt may reach a newer replica."""
    return ApiError(Reason.TRY_AGAIN, f"This table {why}. It needs a newer release.")
