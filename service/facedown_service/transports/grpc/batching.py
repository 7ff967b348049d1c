"""Lets calls that arrive together begin together.

grpc.aio accepts one call every few turns of the event loop, however many are waiting. Begun as they come,
each would have a write to Redis of its own, and would find the processor's caches filled by gRPC's code.
"""

import asyncio
import time

QUIET_TURNS = 32
"""After this many turns of the loop with no new call, gRPC is taken to have no more."""
LONGEST_WAIT_SECONDS = 0.01


class Batcher:
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._waiting: list[asyncio.Future[None]] = []
        self._turns_left = 0

    def join(self) -> asyncio.Future[None]:
        """Done when the batch begins."""
        if not self._waiting:
            self._loop.call_soon(self._count_turn, time.monotonic() + LONGEST_WAIT_SECONDS)
        self._turns_left = QUIET_TURNS
        self._waiting.append(begun := self._loop.create_future())
        return begun

    def _count_turn(self, deadline: float) -> None:
        self._turns_left -= 1
        if self._turns_left and time.monotonic() < deadline:
            self._loop.call_soon(self._count_turn, deadline)
            return
        batch, self._waiting = self._waiting, []
        for begun in batch:
            if not begun.cancelled():
                begun.set_result(None)
