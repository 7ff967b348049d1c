"""A game's Python values as the API's JSON objects, and back.

On the wire a seat is a plain number, yet text is made from the wire and must print it as a name. So a
`Value` carries marks, as fields that its message does not declare: JSON drops them, and clients skip them.
"""

import math
from collections.abc import Mapping
from typing import Any

from google.protobuf.struct_pb2 import NULL_VALUE, Struct, Value
from google.protobuf.unknown_fields import UnknownFieldSet
from msgspec import msgpack

from facedown_engine.plugin import limits


class Seat(int):
    """A place at the table, from 1. Text prints it as the player's name."""

    __slots__ = ()


class Typed(str):
    """A player's own words, which no catalogue translates."""

    __slots__ = ()


class Picked(list[Any]):
    """A whole answer to a `Pick`, which is worded item by item. A tuple that is one answer is not."""

    __slots__ = ()


class Misuse(Exception):
    """The game did what a plug-in may not. The text says how to mend it, and may quote a secret."""


_SEAT, _KEY_IS_SEAT, _TYPED, _PICKED = 1001, 1002, 1003, 1004
_MARKS = {
    _SEAT: b"\xc8\x3e\x01",
    _KEY_IS_SEAT: b"\xd0\x3e\x01",
    _TYPED: b"\xd8\x3e\x01",
    _PICKED: b"\xe0\x3e\x01",
}
"""Each field, serialized with the value 1."""
_LARGEST_EXACT = 2**53


def to_struct(values: Mapping[Any, Any], what: str, most_bytes: int) -> Struct:
    """A copy. `what` names the values in a complaint."""
    if not isinstance(values, dict):
        raise Misuse(f"{what} must be a dict, not {type(values).__name__}.")
    struct = Struct()
    try:
        _fill_struct(struct, values, 1)
    except _NotJson as error:
        problem, *path = error.args
        raise Misuse(f"{what}{''.join(f'[{step!r}]' for step in path)} {problem}") from None
    if (size := struct.ByteSize()) > most_bytes:
        raise Misuse(f"{what} takes {size} bytes, and the limit is {most_bytes}. Tell less at once.")
    return struct


class _NotJson(Exception):
    """Its arguments are the problem, then the path to it."""


def _fill_struct(struct: Struct, values: dict[Any, Any], depth: int) -> None:
    fields, named = struct.fields, {}
    for key in values:
        if not isinstance(key, (str, int)) or isinstance(key, bool):
            raise _NotJson(f"has the key {key!r}, which is not JSON. Use a string or a seat.")
        named[key if isinstance(key, str) else str(int(key))] = key
    if len(named) < len(values):
        raise _NotJson("has a number and a string that are the same key in JSON. Use one or the other.")
    for name in sorted(named):  # The order in which a game filled a dict may be a secret.
        key, field = named[name], fields[name]
        _fill(field, values[key], key, depth)
        if isinstance(key, Seat):
            field.MergeFromString(_MARKS[_KEY_IS_SEAT])


def _fill(target: Value, value: object, step: object, depth: int) -> None:
    try:
        if isinstance(value, str):
            target.string_value = value
            if isinstance(value, Typed):
                target.MergeFromString(_MARKS[_TYPED])
        elif isinstance(value, bool):
            target.bool_value = value
        elif isinstance(value, (int, float)):
            if abs(value) > _LARGEST_EXACT or math.isnan(value):
                raise _NotJson("is a number that JSON cannot hold exactly. Stay within ±2**53.")
            target.number_value = value
            if isinstance(value, Seat):
                target.MergeFromString(_MARKS[_SEAT])
        elif value is None:
            target.null_value = NULL_VALUE
        elif not isinstance(value, (list, tuple, dict)):
            mend = (
                "sorted() of it"
                if isinstance(value, (set, frozenset))
                else "strings, numbers, lists or dicts"
            )
            raise _NotJson(f"is of the type {type(value).__name__}, which is not JSON. Use {mend}.")
        elif depth == limits.DEPTH:
            raise _NotJson(f"is nested more than {limits.DEPTH} deep. Flatten it.")
        elif isinstance(value, dict):
            target.struct_value.SetInParent()
            _fill_struct(target.struct_value, value, depth + 1)
        else:
            target.list_value.SetInParent()
            add = target.list_value.values.add
            for place, item in enumerate(value):
                _fill(add(), item, place, depth + 1)
            if isinstance(value, Picked):
                target.MergeFromString(_MARKS[_PICKED])
    except _NotJson as error:
        raise _NotJson(error.args[0], step, *error.args[1:]) from None


def from_struct(struct: Struct) -> dict[Any, Any]:
    """With its keys in order, whole numbers as `int`, and seats as `Seat`."""
    fields, seats, names = struct.fields, {}, {}
    for name in sorted(fields):
        value = fields[name]
        marks = _marks(value)
        if _KEY_IS_SEAT in marks and name.isascii() and name.isdigit() and len(name) < 3:
            seats[Seat(name)] = _read(value, marks)
        else:
            names[name] = _read(value, marks)
    return {**dict(sorted(seats.items())), **names} if seats else names


def _marks(value: Value) -> list[int]:
    unknown = UnknownFieldSet(value)
    return [unknown[place].field_number for place in range(len(unknown))]


def _read(value: Value, marks: list[int]) -> Any:
    match value.WhichOneof("kind"):
        case "number_value":
            number = value.number_value
            return number if not number.is_integer() else Seat(number) if _SEAT in marks else int(number)
        case "string_value":
            return Typed(value.string_value) if _TYPED in marks else value.string_value
        case "bool_value":
            return value.bool_value
        case "list_value":
            items = [_read(item, _marks(item)) for item in value.list_value.values[:]]
            return Picked(items) if _PICKED in marks else items
        case "struct_value":
            return from_struct(value.struct_value)
    return None


_PACKED_SEATS = [msgpack.Ext(0, bytes([seat])) for seat in range(limits.SEATS + 1)]


def _pack_other(value: object) -> object:
    if isinstance(value, Seat):
        return _PACKED_SEATS[value]
    if isinstance(value, Typed):
        return msgpack.Ext(1, value.encode())
    raise Misuse(f"A value of the type {type(value).__name__} is not JSON. Use strings, numbers or seats.")


def _unpack_other(code: int, data: memoryview) -> object:
    return Typed(data, "utf-8") if code else Seat(data[0])


pack = msgpack.Encoder(enc_hook=_pack_other).encode
"""Quick bytes for a digest or a cache's key. They tell a seat from a number, and 1 from True."""
unpack = msgpack.Decoder(ext_hook=_unpack_other).decode
