"""Subscriptions to tables' channels, on one connection per node.

Channels are sharded (SSUBSCRIBE), so on a Cluster a notification stays with the shard's node.
"""

import asyncio
import struct
from collections.abc import Callable
from typing import Any, Protocol

from facedown_service.base.effects import REVISION_BYTES
from facedown_service.store.contract import Change, Waker
from facedown_service.store.redis.client.failures import ErrorReply
from facedown_service.store.redis.client.link import Link
from facedown_service.store.redis.client.topology import Placement
from facedown_service.store.redis.client.url import Access, Address

_HEAD = struct.Struct(f">{REVISION_BYTES}x{REVISION_BYTES}sHH")
"""Of a notification with a change: the new revision, the old one, and the sizes of the record and entry."""


class Channels(Protocol):
    """A shard's hash tag, and its tables' channels."""

    tag: str

    def table(self, table_id: str) -> bytes: ...


class SubscriberLink(Link):
    """A link in subscriber mode, where only PING has a reply of its own."""

    def __init__(self, address: Address, access: Access, wake: Waker) -> None:
        super().__init__(address, access)
        self._wake = wake
        self._tables: dict[bytes, str] = {}
        self._unconfirmed: set[bytes] = set()
        self._was_refused = False
        self.with_changes: set[str] = set()
        """The tables whose last commit came with its change."""

    def subscribe(self, channel: bytes, table_id: str) -> None:
        self._tables[channel] = table_id
        self._request(channel)

    def unsubscribe(self, channel: bytes) -> None:
        self.with_changes.discard(self._tables.pop(channel))
        self._unconfirmed.discard(channel)
        if self._connected_at is not None:
            self._send(("SUNSUBSCRIBE", channel))

    def retry(self) -> None:
        """Asks again for what the server refused or dropped, as it does when a shard moves."""
        if self._was_refused:
            self._was_refused = False
            for channel in self._unconfirmed:
                self._request(channel)

    def _request(self, channel: bytes) -> None:
        self._unconfirmed.add(channel)
        if self._connected_at is not None:
            self._send(("SSUBSCRIBE", channel))

    def _come_up(self) -> None:
        super()._come_up()
        for channel in self._tables:
            self._request(channel)

    def _received(self, reply: Any) -> None:
        match reply:
            case [b"smessage", channel, message]:
                if table_id := self._tables.get(channel):
                    self._notified(table_id, message)
            case [b"ssubscribe", channel, _]:
                self._unconfirmed.discard(channel)
                if table_id := self._tables.get(channel):
                    self._wake(table_id, b"", None)
            case [b"sunsubscribe", channel, _]:
                if channel in self._tables:
                    self._unconfirmed.add(channel)
                    self._was_refused = True
            case ErrorReply():
                self._was_refused = True
            case _:
                super()._received(reply)

    def _notified(self, table_id: str, message: bytes) -> None:
        revision, change = message[:REVISION_BYTES], _change_in(message)
        if change:
            self.with_changes.add(table_id)
        elif revision:
            self.with_changes.discard(table_id)
        self._wake(table_id, revision, change)


class Subscriber:
    def __init__(self, access: Access, keys: Callable[[str], Channels]) -> None:
        self._access = access
        self._keys = keys
        self._placement: Placement = {}
        self._listeners: dict[Address, SubscriberLink] = {}
        self._tables: dict[str, SubscriberLink | None] = {}

    def subscribe(self, table_id: str) -> None:
        self._tables.setdefault(table_id, None)
        self._move(table_id)

    def unsubscribe(self, table_id: str) -> None:
        if listener := self._tables.pop(table_id, None):
            listener.unsubscribe(self._keys(table_id).table(table_id))

    def hears(self, table_id: str) -> bool:
        return table_id in self._tables

    def gets_changes(self, table_id: str) -> bool:
        listener = self._tables.get(table_id)
        return listener is not None and table_id in listener.with_changes

    def follow(self, placement: Placement, wake: Waker) -> None:
        """Keeps every subscription on the node that holds its shard."""
        for listener in self._listeners.values():
            listener.retry()
        if placement == self._placement:
            return
        self._placement = dict(placement)
        nodes = set(placement.values())
        for address in nodes - self._listeners.keys():
            self._listeners[address] = SubscriberLink(address, self._access, wake)
        for address in self._listeners.keys() - nodes:
            self._listeners.pop(address).close()
        for table_id in self._tables:
            self._move(table_id)

    async def close(self) -> None:
        closing = [listener.close() for listener in self._listeners.values()]
        self._placement, self._listeners, self._tables = {}, {}, dict.fromkeys(self._tables)
        await asyncio.gather(*closing, return_exceptions=True)

    def _move(self, table_id: str) -> None:
        if not self._placement:
            return
        keys = self._keys(table_id)
        old, new = self._tables[table_id], self._listeners[self._placement[keys.tag]]
        if old is not new:
            if old:
                old.unsubscribe(keys.table(table_id))
            new.subscribe(keys.table(table_id), table_id)
            self._tables[table_id] = new


def _change_in(message: bytes) -> Change | None:
    if len(message) < _HEAD.size:
        return None
    replaced, record_size, entry_size = _HEAD.unpack_from(message)
    entry_at = _HEAD.size + record_size
    entry_end = entry_at + entry_size
    return Change(replaced, message[_HEAD.size : entry_at], message[entry_at:entry_end], message[entry_end:])
