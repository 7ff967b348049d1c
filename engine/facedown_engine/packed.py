"""A long list that is saved and loaded at every move, and seldom read."""

from collections.abc import Sequence
from typing import Any, TypeVar

from msgspec import Struct, msgpack

T = TypeVar("T")

_ARRAY = b"\xdd"
"""In MessagePack, a count of four bytes follows, and then the items."""
_encode = msgpack.Encoder().encode


class PackedList(Struct, frozen=True, gc=False):
    """Its items stay encoded, so that saving, loading or extending it is one copy of bytes."""

    count: int = 0
    data: bytes = b""

    def plus(self, items: Sequence[Any]) -> "PackedList":
        return PackedList(self.count + len(items), b"".join([self.data, *map(_encode, items)]))

    def after(self, start: "PackedList") -> "PackedList | None":
        """What follows those items, or None if it does not begin with them."""
        if not self.data.startswith(start.data):
            return None
        return PackedList(self.count - start.count, self.data[len(start.data) :])

    def read(self, decoder: msgpack.Decoder[list[T]]) -> list[T]:
        return decoder.decode(_ARRAY + self.count.to_bytes(4) + self.data)

    def __repr__(self) -> str:
        return f"<PackedList of {self.count}>"
