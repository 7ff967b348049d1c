"""The scheduler's timers outlast a step of the machine's clock."""

import asyncio
import time

from facedown_service.base.clock import Clock
from facedown_service.runtime.scheduler import _Alarm
from tests.support.waiting import PATIENCE


async def test_an_alarm_that_was_set_by_a_slow_clock_can_be_brought_forward(monkeypatch):
    clock = Clock()
    alarm, due_at, days_ago = _Alarm(clock), clock.now(), time.time_ns() - 8 * 86_400 * 10**9
    with monkeypatch.context() as wrong:
        wrong.setattr(time, "time_ns", lambda: days_ago)
        alarm.set(due_at)
    alarm.set(due_at + 1)
    await asyncio.wait_for(alarm.wait(), PATIENCE)
