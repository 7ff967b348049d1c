"""Reads requests and writes replies, once for every transport."""

from collections.abc import Iterator
from contextlib import contextmanager

from google.protobuf.message import DecodeError, Message

from facedown_service.api.methods import Method
from facedown_service.base import limits, metrics
from facedown_service.base.errors import ApiError, Reason, TooLarge
from facedown_service.transports.codec import json_in


@contextmanager
def reading(method: Method) -> Iterator[None]:
    """Counts a request that is refused before it reaches dispatch."""
    try:
        yield
    except ApiError as error:
        metrics.calls(method.name, error.code_name).inc()
        raise


def from_binary(method: Method, data: bytes) -> Message:
    try:
        return method.request_type.FromString(_bounded(data))
    except DecodeError:
        raise ApiError(Reason.INVALID_FIELD, f"The request is not a valid {method.name}Request.") from None


def from_json(method: Method, data: bytes) -> Message:
    return from_pairs(method, json_in.parse(_bounded(data)))


def from_pairs(method: Method, pairs: json_in.Pairs) -> Message:
    return method.request_type(**json_in.arguments(method.descriptor.input_type, pairs))


def _bounded(data: bytes) -> bytes:
    if len(data) > limits.REQUEST_BYTES:
        raise TooLarge
    return data
