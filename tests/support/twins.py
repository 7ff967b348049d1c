"""What a table sends to those who may not know of its hidden changes, in a form that twins can compare.

Play each twin under a `MovableClock`, give its `Onlookers` a `look` after each step, and `assert_alike`.
"""

import re
from contextlib import AsyncExitStack, asynccontextmanager
from itertools import takewhile
from operator import eq

from google.protobuf import text_format
from google.protobuf.timestamp_pb2 import Timestamp

from tests.support.transports import Refused

_STAMP = re.compile(r"\b[0-9a-f]{8,}\b")


class Transcript:
    """Times count from its start. Stamps are numbered as they come, so one that changes still shows."""

    def __init__(self, clock, host):
        self.lines = []
        self._began = clock.now()
        self._names = {host.table_id: "<table>", host.join_code: "<code>"}
        self._stamps = {}

    def note(self, label, got):
        text = got if isinstance(got, str) else self._as_text(got)
        for random, name in self._names.items():
            text = text.replace(random, name)
        self.lines.append(f"{label}: {_STAMP.sub(self._number, text)}")

    async def call(self, label, call):
        """Notes the reply, or the whole refusal."""
        try:
            self.note(label, await call)
        except Refused as refusal:
            self.note(label, f"{refusal} {refusal.retry_delay}")

    def _number(self, stamp):
        return f"<stamp {self._stamps.setdefault(stamp[0], len(self._stamps))} of {len(stamp[0])}>"

    def _as_text(self, message):
        def time(part, *_):
            return f"+{part.ToMilliseconds() - self._began} ms" if isinstance(part, Timestamp) else None

        return text_format.MessageToString(
            message, as_one_line=True, message_formatter=time, print_unknown_fields=True
        )


def assert_alike(one, other):
    for number, (ours, theirs) in enumerate(zip(one.lines, other.lines, strict=False)):
        if ours != theirs:
            start = max(0, sum(takewhile(bool, map(eq, ours, theirs))) - 80)
            parts = "\n".join(line[start : start + 240] for line in (ours, theirs))
            raise AssertionError(f"The twins part at line {number}, {ours.partition(':')[0]}:\n{parts}")
    assert len(one.lines) == len(other.lines)


async def catch_up(watch, view):
    def place(view):
        return view.table.version, view.you.decision.id

    await watch.until(lambda message: place(message.view) == place(view))


class Onlookers:
    """Each watches throughout, at every replica. Seat all players' watches first, or `online` will race."""

    def __init__(self, transcript, viewers):
        self._transcript, self._viewers = transcript, viewers
        self._watches, self._cursors = {}, {}

    async def open(self, stack):
        for name, viewer in self._viewers.items():
            for language in ("", "en"):
                watch = await stack.enter_async_context(viewer.watching(language=language))
                self._watches[name, language] = watch
            self._cursors[name] = [watch.last.cursor]

    async def look(self):
        """Reads in every way. A message that a watch should not have had shows once a version follows it."""
        for name, viewer in self._viewers.items():
            for language in ("", "en"):
                reply = await viewer.call("GetView", language=language)
                self._transcript.note(f"{name}, GetView", reply)
                await self._note_news(name, self._watches[name, language], reply.view)
            version, cursors = reply.view.table.version, self._cursors[name]
            for page in ({"language": "en"}, {"after_version": version - 1}, {"after_version": version}):
                await self._transcript.call(f"{name}, ListEvents", viewer.call("ListEvents", **page))
            for start in ({"from_start": True}, {"cursor": cursors[0]}, {"cursor": cursors[-1]}, {}):
                async with viewer.watching(**start) as watch:
                    self._transcript.note(f"{name}, a watch from {[*start]}", watch.last)
            cursors.append(watch.last.cursor)

    async def _note_news(self, name, watch, view):
        await catch_up(watch, view)
        for message in watch.messages[:-1]:
            self._transcript.note(f"{name}, an earlier message of an open watch", message)
        self._transcript.note(f"{name}, the latest message of an open watch", watch.last)
        del watch.messages[:-1]


@asynccontextmanager
async def looking_on(transcript, viewers):
    """`viewers` are people, by what the transcript is to call them."""
    async with AsyncExitStack() as stack:
        onlookers = Onlookers(transcript, viewers)
        await onlookers.open(stack)
        yield onlookers
