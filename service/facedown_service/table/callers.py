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


class User(Struct, frozen=True):
    """One of a backend's users, on the word of its admin key."""

    id: str
    joining: bool = False
    """They are asking for a seat, so they need not have one yet."""

    def __repr__(self) -> str:
        return "<User>"


class Admin(Struct, frozen=True):
    """A backend itself: a host without a seat at every table."""


class Server(Struct, frozen=True):
    """Acts unasked, as for a deadline, or for someone who has no token yet."""


Backend: TypeAlias = User | Admin
"""Whoever has sent an admin key."""
Caller: TypeAlias = Anonymous | TokenHolder | Backend | Server

SERVER = Server()
