"""gRPC's calls begin in batches."""

import asyncio
from types import SimpleNamespace

import pytest

from facedown_service.transports.grpc import batching


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(batching, "time", clock)
    return clock


async def turns(count):
    for _ in range(count):
        await asyncio.sleep(0)


async def test_calls_wait_while_more_keep_coming_and_then_begin_together(clock):
    batcher, calls = batching.Batcher(), []
    for _ in range(5):
        calls.append(batcher.join())
        await turns(batching.QUIET_TURNS - 1)
    assert not any(call.done() for call in calls)
    await turns(1)
    assert all(call.done() for call in calls)


async def test_a_steady_flow_of_calls_holds_none_past_the_longest_wait(clock):
    batcher = batching.Batcher()
    first = batcher.join()
    clock.now = batching.LONGEST_WAIT_SECONDS
    batcher.join()
    await turns(1)
    assert first.done()

    later = batcher.join()
    await turns(1)
    assert not later.done()
    await later


async def test_a_cancelled_call_does_not_hold_up_its_batch(clock):
    batcher = batching.Batcher()
    cancelled, kept = batcher.join(), batcher.join()
    cancelled.cancel()
    await turns(batching.QUIET_TURNS)
    assert kept.done()
