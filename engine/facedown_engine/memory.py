"""The events that still bear on a game, which a bot gets with its view."""

from collections.abc import Sequence
from typing import TypeAlias

from msgspec import Struct, msgpack

from facedown_engine.contract import SeatNumber
from facedown_engine.packed import PackedList

RECALLED_BYTES = 64 * 1024
"""Of the newest events that reached a seat. Each seat has its own limit, so that none tells of another's."""

Remembered: TypeAlias = tuple[tuple[SeatNumber, ...], bytes]
"""An event's audience, and its serialized body."""

_EVENTS = msgpack.Decoder(list[Remembered])


class Memory(Struct, frozen=True, gc=False):
    events: PackedList = PackedList()
    trim_at: int = RECALLED_BYTES * 3 // 2
    """The size at which to drop what no seat recalls any more."""

    def plus(self, added: Sequence[Remembered], players: int) -> "Memory":
        events = self.events.plus(added)
        if len(events.data) <= self.trim_at:
            return Memory(events, self.trim_at)
        known = events.read(_EVENTS)
        recalled = {place for seat in range(players + 1) for place in _recalled(known, seat)}
        kept = PackedList().plus([known[place] for place in sorted(recalled)])
        return Memory(kept, max(len(kept.data), RECALLED_BYTES) * 3 // 2)

    def of(self, seat: SeatNumber) -> list[bytes]:
        """Oldest first."""
        known = self.events.read(_EVENTS)
        return [known[place][1] for place in reversed(_recalled(known, seat))]


def _recalled(known: Sequence[Remembered], seat: SeatNumber) -> list[int]:
    """Their places, newest first. The last one passes the limit, so that nothing older can ever fit."""
    places, room = [], RECALLED_BYTES
    for place in reversed(range(len(known))):
        private_to, body = known[place]
        if not private_to or seat in private_to:
            places.append(place)
            room -= len(body) + 1
            if room <= 0:
                break
    return places
