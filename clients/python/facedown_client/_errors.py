"""Every error that a call can raise, and how a gRPC status becomes one."""

from contextlib import suppress

import grpc
from google.protobuf.message import DecodeError
from google.rpc import error_details_pb2, status_pb2


class FacedownError(Exception):
    """The root of the tree. Its text is a sentence fit to show to a person."""

    def __init__(self, message: str, reason: str = "", retry_after: float | None = None) -> None:
        super().__init__(message)
        self.reason = reason
        """A name from errors.proto, such as "TABLE_FULL"; empty if the server gave none."""
        self.retry_after = retry_after
        """The seconds to wait, where the server says that waiting helps."""


class InvalidRequest(FacedownError):
    """The request is wrong whatever state the table is in."""


class Unauthenticated(FacedownError):
    """The token or API key is missing, wrong or revoked."""


class PermissionDenied(FacedownError):
    """This caller may not do that."""


class NotFound(FacedownError):
    """There is no such table, join code or player."""


class Conflict(FacedownError):
    """The table's present state, or a rule of the game, forbids it."""


class LimitReached(FacedownError):
    """A limit was reached, and would not lift within the time-out."""


class Unavailable(FacedownError):
    """No replica gave an answer in time. The call may or may not have taken effect."""


class ServerFault(FacedownError):
    """The server failed, or is not a Facedown server that knows this call."""


_BY_CODE: dict[grpc.StatusCode, type[FacedownError]] = {
    grpc.StatusCode.INVALID_ARGUMENT: InvalidRequest,
    grpc.StatusCode.UNAUTHENTICATED: Unauthenticated,
    grpc.StatusCode.PERMISSION_DENIED: PermissionDenied,
    grpc.StatusCode.NOT_FOUND: NotFound,
    grpc.StatusCode.ALREADY_EXISTS: Conflict,
    grpc.StatusCode.FAILED_PRECONDITION: Conflict,
    grpc.StatusCode.ABORTED: Conflict,
    grpc.StatusCode.RESOURCE_EXHAUSTED: LimitReached,
    grpc.StatusCode.UNAVAILABLE: Unavailable,
}

# What gRPC or a proxy reports when a connection breaks under a call.
_BROKEN_CONNECTION = {
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.DEADLINE_EXCEEDED,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.INTERNAL,
    grpc.StatusCode.UNKNOWN,
}


def translate(error: grpc.aio.AioRpcError, address: str) -> FacedownError:
    info, retry = error_details_pb2.ErrorInfo(), error_details_pb2.RetryInfo()
    for detail in _status(error).details:
        detail.Unpack(info)
        detail.Unpack(retry)
    if not info.reason and error.code() in _BROKEN_CONNECTION:
        return Unavailable(f"No answer from {address}: {error.details()}")
    retry_after = retry.retry_delay.ToMilliseconds() / 1000 if retry.HasField("retry_delay") else None
    kind = _BY_CODE.get(error.code(), ServerFault)
    return kind(error.details() or error.code().name, info.reason, retry_after)


def _status(error: grpc.aio.AioRpcError) -> status_pb2.Status:
    packed = (error.trailing_metadata() or grpc.aio.Metadata()).get("grpc-status-details-bin")
    status = status_pb2.Status()
    if isinstance(packed, bytes):
        with suppress(DecodeError):
            status.ParseFromString(packed)
    return status
