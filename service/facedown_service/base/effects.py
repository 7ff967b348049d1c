"""What follows from a change to a table, in the same commit. Rules ask for these, and stores apply them."""

from enum import Enum
from typing import TypeAlias

from msgspec import Struct

REVISION_BYTES = 8


class Standing(Enum):
    """What the store knows of a token that is not in a table's record."""

    SPECTATOR = b"s"
    REMOVED = b"r"
    LEFT = b"l"
    """A user who may come back. No rematch inherits this."""


class RetireCode(Struct, frozen=True):
    """Frees the table's old join code. The new one must be free."""

    join_code: str


class Revoke(Struct, frozen=True):
    """A token, or a user's key, becomes known as having had a place here."""

    token_hash: bytes
    standing: Standing = Standing.REMOVED


class AdmitSpectator(Struct, frozen=True):
    """Admitting a token twice counts once."""

    token_hash: bytes
    most: int


class InheritStandings(Struct, frozen=True):
    """A new table starts with another's spectators and removed tokens."""

    table_id: str


class Erase(Struct, frozen=True):
    """Removes all that belongs to the table, and wakes its watchers."""


Effect: TypeAlias = RetireCode | Revoke | AdmitSpectator | InheritStandings | Erase
