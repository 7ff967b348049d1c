"""Shares the event loop between plug-in games' code and everything else."""

import time
from collections.abc import Callable
from typing import TypeVar

from facedown_engine.errors import GameTimedOut, StillRunning
from facedown_engine.plugin.guard import allowance
from facedown_service.base.clock import Clock
from facedown_service.base.errors import ApiError, Reason
from facedown_service.runtime.pacing import Pacer

T = TypeVar("T")

SLICE_SECONDS = 0.005
MOST_TIME_OUTS = 3
REST_SECONDS = 60
"""After that many, a table's game is not run on this replica for so long. Each costs everyone a second."""


class GameTime:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._pacer = Pacer()
        self._time_outs: dict[str, tuple[int, float]] = {}
        """By table: how many, and when they are forgotten."""

    async def run(self, table_id: str, work: Callable[[], T], give_up_at: float) -> T:
        """Calls it again after each slice of a long rerun, so it must be safe to repeat."""
        while True:
            resting = self._count(table_id) >= MOST_TIME_OUTS
            before = allowance.set(0 if resting else SLICE_SECONDS)
            try:
                return work()
            except GameTimedOut:
                self._note_time_out(table_id)
                raise
            except StillRunning:
                if resting:
                    raise GameTimedOut("This table's game keeps running for too long. Try later.") from None
            finally:
                allowance.reset(before)
            if time.monotonic() > give_up_at:
                raise ApiError(
                    Reason.TRY_AGAIN, "This replica is catching up with the game. Repeat the call."
                )
            await self._pacer.give_way()

    def _count(self, table_id: str) -> int:
        count, until = self._time_outs.get(table_id, (0, 0))
        return count if count and self._clock.monotonic() < until else 0

    def _note_time_out(self, table_id: str) -> None:
        self._time_outs = {table: noted for table, noted in self._time_outs.items() if self._count(table)}
        self._time_outs[table_id] = self._count(table_id) + 1, self._clock.monotonic() + REST_SECONDS
