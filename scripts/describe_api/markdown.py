"""The API reference, docs/api.md."""

import re
from collections.abc import Iterable, Iterator

from google.protobuf.descriptor import Descriptor, EnumDescriptor, FieldDescriptor
from google.protobuf.descriptor_pb2 import FieldDescriptorProto

from facedown_service.api.methods import SERVICE
from facedown_service.base.errors import Reason
from facedown_service.transports.http.failures import HTTP_STATUS
from facedown_service.transports.http.routes import ROUTES, Route
from scripts.describe_api.protos import REASONS, SOCKET_CALL, SOCKET_REPLY, WEBHOOK, Protos, Type, map_value

_PREFACE = """\
Fields have their JSON names here. The protos and the comments below spell them in snake_case, and a \
request may use either. In JSON a `Duration` is a string such as `"1.5s"`, and a `Timestamp` an RFC 3339 \
string, a `FieldMask` a string such as `"hints,botDelay"`, and a `Struct` any object. [HTTP](http.md) has \
what is particular to REST, Connect, gRPC-Web and the socket."""


def describe(protos: Protos) -> str:
    return "\n\n".join(filter(None, _blocks(protos))) + "\n"


def _blocks(protos: Protos) -> Iterator[str]:
    yield "<!-- Generated from proto/ by `make generate`. Edit the protos' comments, not this page. -->"
    yield "# API reference"
    yield _text(protos.comment(SERVICE.full_name))
    yield _PREFACE
    yield f"## Calls\n\nThe gRPC service is `{SERVICE.full_name}`."
    yield _table(("Call", "REST"), ((_link(route.method.name), _address(route)) for route in ROUTES))
    shown: set[Type] = {REASONS, SOCKET_CALL, SOCKET_REPLY, WEBHOOK}
    for route in ROUTES:
        method = route.method.descriptor
        shown |= {method.input_type, method.output_type}
        yield f"### {method.name}\n\n{_address(route)}"
        yield _text(protos.comment(method.full_name))
        yield from _message(protos, method.input_type, "Request field")
        yield from _message(
            protos, method.output_type, "Stream field" if route.method.streams else "Reply field"
        )
    yield from _errors(protos)
    yield "## The socket"
    yield from _message(protos, SOCKET_CALL, f"{SOCKET_CALL.name} field")
    yield from _message(protos, SOCKET_REPLY, f"{SOCKET_REPLY.name} field")
    yield "## Webhooks as they are posted"
    yield from _message(protos, WEBHOOK, f"{WEBHOOK.name} field")
    for package in sorted({file.package for file in protos.files}, key=lambda name: (name.count("."), name)):
        files = [file for file in protos.files if file.package == package]
        yield f"## Types of `{package}`"
        yield from (_text(note) for file in files for note in protos.notes(file))
        for each in (each for file in files for each in protos.types(file) if each not in shown):
            yield f"### {_title(each)}"
            yield from (
                _enum(protos, each) if isinstance(each, EnumDescriptor) else _message(protos, each, "Field")
            )


def _address(route: Route) -> str:
    return f"`{route.verb} {route.template}`"


def _message(protos: Protos, message: Descriptor, heading: str) -> Iterator[str]:
    yield _text(protos.comment(message.full_name))
    rows = [
        (f"`{field.json_name}`", _type(field), _text(protos.field_comment(field))) for field in message.fields
    ]
    yield _table((heading, "Type", "Notes"), rows) if rows else f"No {heading.lower()}s."


def _enum(protos: Protos, enum: EnumDescriptor) -> Iterator[str]:
    yield _text(protos.comment(enum.full_name))
    yield _table(
        ("Value", "Number", "Notes"),
        (
            (f"`{v.name}`", str(v.number), _text(protos.comment(f"{enum.full_name}.{v.name}")))
            for v in enum.values
        ),
    )


def _errors(protos: Protos) -> Iterator[str]:
    yield "## Errors"
    yield _text(protos.comment(REASONS.full_name))
    rows = [
        (f"`{name}`", str(HTTP_STATUS[Reason[name].code]), _text(comment))
        for name, comment in protos.reasons().items()
    ]
    yield _table(("Reason", "HTTP status", "Notes"), rows)


def _type(field: FieldDescriptor) -> str:
    if value := map_value(field):
        return f"map of {_type(value)}"
    if named := field.message_type or field.enum_type:
        name = named.name if named.file.package.startswith("google.") else _link(_title(named))
    else:
        name = (
            FieldDescriptorProto.Type.DESCRIPTOR.values_by_number[field.type]
            .name.removeprefix("TYPE_")
            .lower()
        )
    if field.is_repeated:
        return f"list of {name}"
    return f"optional {name}" if field.has_presence and not field.message_type else name


def _title(named: Type) -> str:
    """Such as "View" or "whiterose.View"."""
    return re.sub(r"^facedown\.|\bv\d+\.", "", named.full_name)


def _link(title: str) -> str:
    return f"[{title}](#{title.lower().replace('.', '')})"


def _table(headings: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [headings, ("---",) * len(headings), *rows]
    return "\n".join(f"| {' | '.join(line)} |".replace("\n", " ") for line in lines)


def _text(comment: str) -> str:
    return comment.replace("<", "&lt;").replace("|", "&#124;")
