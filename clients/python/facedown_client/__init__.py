"""An asyncio client for Facedown. Its messages are the generated ones, in `facedown.v1`."""

from facedown_client._client import Client
from facedown_client._errors import (
    Conflict,
    FacedownError,
    InvalidRequest,
    LimitReached,
    NotFound,
    PermissionDenied,
    ServerFault,
    Unauthenticated,
    Unavailable,
)
from facedown_client._participant import Participant

__all__ = [
    "Client",
    "Conflict",
    "FacedownError",
    "InvalidRequest",
    "LimitReached",
    "NotFound",
    "Participant",
    "PermissionDenied",
    "ServerFault",
    "Unauthenticated",
    "Unavailable",
]
