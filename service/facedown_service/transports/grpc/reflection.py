"""Server reflection, for tools such as grpcurl."""

from typing import Any

import grpc
from google.protobuf import descriptor_pool
from google.protobuf.descriptor import FileDescriptor
from grpc_health.v1 import health
from grpc_reflection.v1alpha import reflection, reflection_pb2

# No RPC refers to these, so nothing else need have loaded them.
from facedown.v1 import errors_pb2, socket_pb2, webhook_pb2  # noqa: F401
from facedown_service.api.methods import SERVICE

_VERSIONS = (reflection.SERVICE_NAME, "grpc.reflection.v1.ServerReflection")
"""They are the same on the wire, and the library knows only the first."""


def handlers() -> list[grpc.GenericRpcHandler]:
    pool: Any = _Pool()
    listed = [SERVICE.full_name, health.SERVICE_NAME, reflection.SERVICE_NAME]
    handler = grpc.stream_stream_rpc_method_handler(
        reflection.aio.ReflectionServicer(listed, pool).ServerReflectionInfo,
        reflection_pb2.ServerReflectionRequest.FromString,
        reflection_pb2.ServerReflectionResponse.SerializeToString,
    )
    return [
        grpc.method_handlers_generic_handler(name, {"ServerReflectionInfo": handler}) for name in _VERSIONS
    ]


class _Pool:
    """The default pool, which by itself does not take a method for a symbol."""

    def __getattr__(self, name: str) -> Any:
        return getattr(descriptor_pool.Default(), name)

    def FindFileContainingSymbol(self, symbol: str) -> FileDescriptor:
        pool = descriptor_pool.Default()
        try:
            return pool.FindFileContainingSymbol(symbol)
        except KeyError:
            return pool.FindMethodByName(symbol).containing_service.file
