"""Fires deadlines and bots' turns from the store's due-queues, as every replica does.

The timers here only say when to look. What is due is in the store, and firing twice is harmless.
"""

import asyncio
import logging
from contextlib import suppress

from facedown_service.base import metrics
from facedown_service.base.clock import Clock, Timer
from facedown_service.base.errors import ApiError, Reason
from facedown_service.base.shards import SHARDS, shard_of
from facedown_service.runtime.repository import Repository
from facedown_service.store.contract import Store, StoreUnavailable
from facedown_service.store.timing import timed
from facedown_service.table.auto_start import start_if_due
from facedown_service.table.autoplay import HOLD_OFF_MS, take_due_turn
from facedown_service.table.callers import SERVER
from facedown_service.table.draft import Draft
from facedown_service.table.permissions import Viewer
from facedown_service.views.rendering import Rendering

POLL_MS = 1_000
"""The shortest time-out, so every replica learns of every deadline before it is due."""
HEAD_START_MS = 40
"""For the replica that set a row, which has the table in its cache."""
LEASE_MS = 3_000
BATCH = 32
RETRY_FAULTY_MS = 60_000

log = logging.getLogger(__name__)


class _Alarm:
    """Rings at the earliest time that it was set for since it last rang."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._rung = asyncio.Event()
        self._pending: tuple[int, Timer] | None = None

    def set(self, at: int) -> None:
        if self._pending:
            if self._pending[0] <= at:
                return
            self._pending[1].cancel()
        wait_ms = at - self._clock.now()
        # A timer may fire a fraction of a millisecond early.
        delay = (wait_ms + 1) / 1000 if wait_ms > 0 else 0
        self._pending = at, self._clock.call_later(delay, self._rung.set)

    async def wait(self) -> None:
        await self._rung.wait()
        self._rung.clear()
        self._pending = None


class Scheduler:
    def __init__(self, store: Store, repository: Repository, clock: Clock) -> None:
        self._clock = clock
        self._store = store
        self._repository = repository
        self._alarms = {shard: _Alarm(clock) for shard in SHARDS}

    def committed(self, rendering: Rendering) -> None:
        if (due_at := rendering.table.due_at) is not None:
            self._alarms[shard_of(rendering.table.id)].set(due_at)

    async def run(self) -> None:
        await asyncio.gather(*map(self._serve, SHARDS))

    async def _serve(self, shard: str) -> None:
        alarm = self._alarms[shard]
        while True:
            try:
                await self._look(shard, alarm)
            except StoreUnavailable:
                pass
            except Exception:
                log.exception("A due-queue could not be read")
            # All shards poll on the same tick, so that their requests travel together.
            alarm.set((self._clock.now() // POLL_MS + 1) * POLL_MS)
            await alarm.wait()

    async def _look(self, shard: str, alarm: _Alarm) -> None:
        rows = await timed("claim", self._store.claim_due(shard, self._clock.now(), BATCH, LEASE_MS))
        await asyncio.gather(*(self._fire(table_id, rows.outage_ended_at) for table_id in rows.table_ids))
        if rows.next_due_at is not None:
            backlog = len(rows.table_ids) == BATCH
            alarm.set(rows.next_due_at + (0 if backlog else HEAD_START_MS))

    async def _fire(self, table_id: str, outage_ended_at: int) -> None:
        due_at = None

        def take_turn(draft: Draft, _: Viewer) -> None:
            nonlocal due_at
            due_at = draft.table.due_at
            if draft.table.started_at:
                take_due_turn(draft, outage_ended_at)
            else:
                start_if_due(draft)

        try:
            entry = (await self._repository.update(table_id, SERVER, take_turn)).entry
            if entry and due_at and entry.time > outage_ended_at + HOLD_OFF_MS + POLL_MS:
                metrics.DUE_LAG.observe((entry.time - due_at) / 1000)
        except ApiError as error:
            if error.reason is Reason.TABLE_NOT_FOUND:
                with suppress(StoreUnavailable):
                    await self._store.drop_due(table_id)
        except StoreUnavailable:
            pass  # The row comes due again when its lease ends.
        except Exception:
            metrics.DUE_FAILURES.inc()
            log.exception("A table's due turn failed, and will be tried again", extra={"table": table_id})
            with suppress(StoreUnavailable):
                await self._store.postpone(table_id, self._clock.now() + RETRY_FAULTY_MS)
