"""Proxies that understand enough of Redis's protocol to aim a fault, and to count what it hit."""

import time
from collections import Counter, deque
from weakref import WeakKeyDictionary

import hiredis

from facedown_service.store.contract import Outcome
from facedown_service.store.redis.scripts import COMMIT
from tests.support.proxy import Proxy

_COMMIT_SCRIPTS = {COMMIT.digest, COMMIT.source}
_NOTIFICATION = b"*3\r\n$8\r\nsmessage\r\n"


class _Tap:
    """A stream reader whose bytes pass through a function."""

    def __init__(self, reader, function):
        self._reader, self._function = reader, function

    async def read(self, size):
        return self._function(await self._reader.read(size))


class _Dialogue:
    """Pairs one connection's replies with its requests."""

    def __init__(self):
        self.requests, self.replies = hiredis.Reader(), hiredis.Reader()
        self.is_commit = deque()


def _parse(reader, data):
    reader.feed(data)
    values = []
    while (value := reader.gets()) is not False:
        values.append(value)
    return values


class Wire(Proxy):
    """From one replica to one Redis. A "commit reply" is Redis's word that a commit has been made."""

    def __init__(self, target_port):
        self.counts = Counter()
        self.last_reply_at = 0
        self._loses_commit_reply = self._cuts = self._drops_notifications = False
        self._dialogues = WeakKeyDictionary()
        super().__init__(target_port)

    @property
    def open_connections(self):
        return len(self._passages)

    def lose_commit_replies(self, *, cut):
        """At its next commit reply, each connection is cut, or else falls silent."""
        self._loses_commit_reply, self._cuts = True, cut

    def drop_notifications(self):
        """Pings are still answered, so only a replica's pulse can make up for it."""
        self._drops_notifications = True

    def heal(self):
        self._loses_commit_reply = self._drops_notifications = False
        super().heal()

    async def _pump(self, passage, reader, writer, passes):
        def note(data):
            if data and not passage.flowing.is_set():
                self.counts["packets held"] += 1
                self.counts["notifications held"] += data.count(_NOTIFICATION)
            return data

        self._dialogues.setdefault(passage, _Dialogue())
        await super()._pump(passage, _Tap(reader, note), writer, passes)

    def _passes_request(self, passage, data):
        dialogue = self._dialogues[passage]
        for command in _parse(dialogue.requests, data):
            passage.subscribes = passage.subscribes or command[0] == b"SSUBSCRIBE"
            dialogue.is_commit.append(command[0].startswith(b"EVAL") and command[1] in _COMMIT_SCRIPTS)
        return True

    def _passes_reply(self, passage, data):
        dialogue = self._dialogues[passage]
        replies, self.last_reply_at = _parse(dialogue.replies, data), time.time()
        if passage.subscribes:
            return not (self._drops(data, replies) or passage.swallows)

        commits = sum(dialogue.is_commit.popleft() and reply == Outcome.COMMITTED.value for reply in replies)
        self.counts["commits"] += commits
        if commits and self._loses_commit_reply:
            passage.swallows = True
            if self._cuts:
                passage.cut()
        if passage.swallows:
            self.counts["commit replies swallowed"] += commits
        return not passage.swallows

    def _drops(self, data, replies):
        """Only a packet of nothing but whole notifications can go missing without the replica's noticing."""
        if not self._drops_notifications:
            return False
        notifications = [tuple(r) for r in replies if isinstance(r, list) and r[0] == b"smessage"]
        if b"".join(map(hiredis.pack_command, notifications)) != data:
            return False
        self.counts["notifications dropped"] += len(notifications)
        return True


class SentinelWire(Proxy):
    """From one replica to the Sentinel. It names the replica's wires where the Sentinel names a Redis."""

    def __init__(self, target_port, wires):
        self._ports = {_bulk(wire.target_port): _bulk(wire.port) for wire in wires}
        super().__init__(target_port)

    async def _pump(self, passage, reader, writer, passes):
        await super()._pump(passage, _Tap(reader, self._redirect), writer, passes)

    def _redirect(self, data):
        for real, proxied in self._ports.items():
            data = data.replace(real, proxied)
        return data


def _bulk(port):
    return b"$%d\r\n%d\r\n" % (len(str(port)), port)
