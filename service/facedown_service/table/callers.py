"""Who is calling. Dispatch makes one of these from a request's credentials."""

from typing import TypeAlias

from msgspec import Struct


class Anonymous(Struct, frozen=True):
    address: str


class TokenHolder(Struct, frozen=True):
    """Has sent a table's token or an API key. Whether it is good depends on the call."""

    token_hash: bytes
    address: str

    def __repr__(self) -> str:
        return "<TokenHolder>"


class Server(Struct, frozen=True):
    """Acts unasked, as for a deadline, or for someone who has no token yet."""


Caller: TypeAlias = Anonymous | TokenHolder | Server

SERVER = Server()
