"""Messages as proto3 JSON, with zero values and empty lists: what `json_format` gives, much faster.

Most of a view is the same for every viewer and from one version to the next, so the JSON of each
part is remembered under the part's serialized bytes. Only the same content can fetch it again.
"""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any

import msgspec
from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from google.protobuf.struct_pb2 import Struct, Value
from google.protobuf.timestamp_pb2 import Timestamp

from facedown_service.views.parts import Assembled, Fields, Part, Reply

MEMO_BYTES = 2 * 1024 * 1024
_ENTRY_OVERHEAD = 200
_PLAIN_TYPES = {
    FieldDescriptor.TYPE_STRING,
    FieldDescriptor.TYPE_BOOL,
    FieldDescriptor.TYPE_INT32,
    FieldDescriptor.TYPE_UINT32,
}
_FAST_TYPES = _PLAIN_TYPES | {FieldDescriptor.TYPE_ENUM, FieldDescriptor.TYPE_MESSAGE}

_Convert = Callable[[Any], Any]
_dump = msgspec.json.Encoder().encode


def to_json(reply: Reply) -> bytes:
    if isinstance(reply, Assembled):
        return b"{%b}" % b",".join([part.json or _members(part) for part in reply.parts])
    return _dump(_converter(reply.DESCRIPTOR)(reply))


def _members(part: Part) -> bytes:
    """A part's fields, as they stand between an object's braces."""
    fields = part.fields
    if part.inner:
        inner = b",".join([p.json or _members(p) for p in part.inner])
        part.json = b"".join((fields.json_key, b"{", inner, b"}"))
    else:
        part.json = _dump(_part_converter(fields)(fields.message_type.FromString(part.binary)))[1:-1]
    return part.json


class _Memo(dict[tuple[object, bytes], msgspec.Raw]):
    """Forgets everything when it is full, which is cheaper than tracking use."""

    size = 0

    def keep(self, kind: object, serialized: bytes, json: msgspec.Raw) -> None:
        if self.size > MEMO_BYTES:
            self.clear()
            self.size = 0
        self[kind, serialized] = json
        self.size += len(serialized) + len(json) + _ENTRY_OVERHEAD


_memo = _Memo()


def _remembering(descriptor: Descriptor) -> Callable[[Message], msgspec.Raw]:
    def convert(message: Message) -> msgspec.Raw:
        serialized = message.SerializeToString(deterministic=True)
        json = _memo.get((descriptor, serialized))
        if json is None:
            json = msgspec.Raw(_dump(_converter(descriptor)(message)))
            _memo.keep(descriptor, serialized, json)
        return json

    return convert


@cache
def _converter(descriptor: Descriptor) -> _Convert:
    if descriptor.full_name == "google.protobuf.Timestamp":
        return _timestamp
    if descriptor.full_name == "google.protobuf.Struct":
        return _struct
    if descriptor.file.package == "google.protobuf" or {f.type for f in descriptor.fields} - _FAST_TYPES:
        return _by_json_format
    return _fields_converter(GetMessageClass(descriptor), descriptor.fields)


@cache
def _part_converter(fields: Fields) -> _Convert:
    return _fields_converter(fields.message_type, fields.descriptors)


def _fields_converter(message_type: type[Message], fields: Sequence[Any]) -> _Convert:
    empty = _by_json_format(message_type())
    zeros = {field.json_name: empty[field.json_name] for field in fields if field.json_name in empty}
    plan = {field: (field.json_name, _field_converter(field)) for field in fields}

    def convert(message: Message) -> dict[str, Any]:
        json = zeros.copy()
        for field, value in message.ListFields():
            name, convert_value = plan[field]
            json[name] = convert_value(value) if convert_value else value
        return json

    return convert


def _field_converter(field: FieldDescriptor) -> _Convert | None:
    convert: _Convert
    if field.message_type and field.message_type.GetOptions().map_entry:
        return _map(field.message_type)
    if field.message_type:
        # These seldom recur whole, and would crowd out the parts that do.
        seldom_recurs = field.message_type.name in ("View", "Board", "Decision", "Timestamp")
        convert = (_converter if seldom_recurs else _remembering)(field.message_type)
    elif field.enum_type:
        convert = _EnumNames({value.number: value.name for value in field.enum_type.values}).__getitem__
    else:
        return (lambda values: values[:]) if field.is_repeated else None
    # Slicing a repeated field is much faster than iterating it.
    return (lambda values: [*map(convert, values[:])]) if field.is_repeated else convert


def _map(entry: Descriptor) -> _Convert:
    """In the order of its keys: protobuf's own order differs by process, and by how the map was filled."""
    convert = _field_converter(entry.fields_by_name["value"])
    return lambda items: {key: convert(items[key]) if convert else items[key] for key in sorted(items)}


def _struct(struct: Struct) -> dict[str, Any]:
    fields = struct.fields
    return {key: _value(fields[key]) for key in sorted(fields)}


def _value(value: Value) -> Any:
    match value.WhichOneof("kind"):
        case "number_value":
            # msgspec writes NaN and the infinities as null, as JavaScript does.
            number = value.number_value
            return int(number) if number.is_integer() and abs(number) <= 2**53 else number
        case "string_value":
            return value.string_value
        case "bool_value":
            return value.bool_value
        case "struct_value":
            return _struct(value.struct_value)
        case "list_value":
            return [*map(_value, value.list_value.values[:])]
    return None


def _timestamp(time: Timestamp) -> str:
    milliseconds, finer = divmod(time.nanos, 1_000_000)
    if milliseconds and not finer:
        return f"{_whole_second(time.seconds)}.{milliseconds:03}Z"
    return time.ToJsonString()


@lru_cache(maxsize=256)
def _whole_second(seconds: int) -> str:
    return Timestamp(seconds=seconds).ToJsonString().removesuffix("Z")


class _EnumNames(dict[int, str | int]):
    def __missing__(self, number: int) -> int:
        return number


def _by_json_format(message: Message) -> dict[str, Any]:
    return json_format.MessageToDict(message, always_print_fields_with_no_presence=True)
