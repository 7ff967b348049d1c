"""A clock that stands still until a test moves it."""

import asyncio
import heapq
import itertools
import threading
from dataclasses import dataclass, field

from facedown_service.base.clock import Clock

_TURNS_TO_SETTLE = 200
_BOT_SECONDS = 0.2
"""A bot that thinks for longer is meant to be slow."""


@dataclass(order=True)
class _Timer:
    at: int
    order: int
    callback: object = field(compare=False)

    def cancel(self):
        self.callback = None


class MovableClock(Clock):
    def __init__(self):
        self._now = super().now()
        self._set_back = 0
        self._timers, self._order = [], itertools.count()

    def now(self):
        return self._now - self._set_back

    def monotonic(self):
        return self._now / 1000

    def call_later(self, seconds, callback):
        if seconds <= 0:
            return super().call_later(0, callback)
        timer = _Timer(self._now + round(seconds * 1000), next(self._order), callback)
        heapq.heappush(self._timers, timer)
        return timer

    async def sleep(self, seconds):
        woken = asyncio.Event()
        self.call_later(seconds, woken.set)
        await woken.wait()

    def jump(self, seconds):
        """Moves at once, as for a process that was stalled or busy. Timers that it passes fire late."""
        self._now += round(seconds * 1000)
        while self._timers and self._timers[0].at <= self._now:
            if callback := heapq.heappop(self._timers).callback:
                asyncio.get_running_loop().call_soon(callback)

    def set_back(self, seconds):
        """Corrects the time of day. Timers and monotonic time are not touched."""
        self._set_back += round(seconds * 1000)

    async def advance(self, seconds, step=2):
        """Moves in steps short enough to be no outage, and lets the embedded store's work finish in each."""
        end = self._now + round(seconds * 1000)
        await self._settle()
        while self._now < end:
            self.jump(min(step, (end - self._now) / 1000))
            await self._settle()

    async def _settle(self):
        """It waits for bots' threads too, and starts counting again after each."""
        turns = 0
        while (turns := turns + 1) <= _TURNS_TO_SETTLE:
            await asyncio.sleep(0)
            for bot in (thread for thread in threading.enumerate() if thread.name == "bot"):
                bot.join(_BOT_SECONDS)
                if bot.is_alive():
                    return
                turns = 0
