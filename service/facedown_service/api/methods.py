"""The RPCs, read from the service's descriptor, so that no transport keeps a list of its own."""

from dataclasses import dataclass

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from facedown.v1 import table_service_pb2

SERVICE = table_service_pb2.DESCRIPTOR.services_by_name["TableService"]


@dataclass(frozen=True, eq=False)
class Method:
    name: str
    descriptor: MethodDescriptor
    request_type: type[Message]
    response_type: type[Message]
    streams: bool


METHODS = tuple(
    Method(m.name, m, GetMessageClass(m.input_type), GetMessageClass(m.output_type), m.server_streaming)
    for m in SERVICE.methods
)
