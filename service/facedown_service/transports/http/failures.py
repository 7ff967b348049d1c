"""Errors in Google's JSON shape."""

import math

import msgspec
from google.protobuf import json_format
from google.rpc import code_pb2, status_pb2

from facedown_service.base.errors import ApiError, TooLarge

HTTP_STATUS: dict[int, int] = {
    code_pb2.INVALID_ARGUMENT: 400,
    code_pb2.FAILED_PRECONDITION: 400,
    code_pb2.UNAUTHENTICATED: 401,
    code_pb2.PERMISSION_DENIED: 403,
    code_pb2.NOT_FOUND: 404,
    code_pb2.ALREADY_EXISTS: 409,
    code_pb2.ABORTED: 409,
    code_pb2.RESOURCE_EXHAUSTED: 429,
    code_pb2.INTERNAL: 500,
    code_pb2.UNIMPLEMENTED: 501,
    code_pb2.UNAVAILABLE: 503,
}

_PLAIN_CODES = {
    400: "INVALID_ARGUMENT",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    405: "UNIMPLEMENTED",
    408: "DEADLINE_EXCEEDED",
    415: "INVALID_ARGUMENT",
    426: "INVALID_ARGUMENT",
    431: "RESOURCE_EXHAUSTED",
}


class Failure(msgspec.Struct, frozen=True):
    status: int
    code: str
    message: str
    details: tuple[object, ...] = ()
    headers: tuple[tuple[bytes, bytes], ...] = ()

    @classmethod
    def of(cls, error: ApiError) -> "Failure":
        failure = cls.of_status(error.to_status())
        status = 413 if isinstance(error, TooLarge) else failure.status
        return msgspec.structs.replace(failure, status=status, headers=headers_of(error))

    @classmethod
    def of_status(cls, status: status_pb2.Status) -> "Failure":
        details = tuple(json_format.MessageToDict(detail) for detail in status.details)
        return cls(HTTP_STATUS[status.code], code_pb2.Code.Name(status.code), status.message, details)

    @classmethod
    def plain(cls, status: int, message: str, *headers: tuple[bytes, bytes]) -> "Failure":
        """A fault in the HTTP itself, which has no `ErrorReason`."""
        return cls(status, _PLAIN_CODES[status], message, (), headers)

    def fields(self) -> dict[str, object]:
        return {"code": self.status, "status": self.code, "message": self.message, "details": self.details}

    def body(self) -> bytes:
        return msgspec.json.encode({"error": self.fields()})


def headers_of(error: ApiError) -> tuple[tuple[bytes, bytes], ...]:
    if error.retry_after_ms is not None:
        return ((b"retry-after", b"%d" % math.ceil(error.retry_after_ms / 1000)),)
    if error.reason.code == code_pb2.UNAUTHENTICATED:
        return ((b"www-authenticate", b"Bearer"),)
    return ()
