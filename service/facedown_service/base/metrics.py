"""What /metrics exports. No label holds a table's or a player's id."""

import asyncio
import time
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.metrics import disable_created_metrics

from facedown_service import __version__

disable_created_metrics()  # type: ignore[no-untyped-call]
REGISTRY = CollectorRegistry()
ProcessCollector(registry=REGISTRY)

_SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 60)
_LOOP_PROBE_SECONDS = 0.25


def _counter(name: str, meaning: str, *labels: str) -> Counter:
    return Counter(f"facedown_{name}", meaning, labels, registry=REGISTRY)


def _seconds(name: str, meaning: str, *labels: str) -> Histogram:
    return Histogram(f"facedown_{name}_seconds", meaning, labels, buckets=_SECONDS, registry=REGISTRY)


BUILD = Gauge("facedown_build_info", "1, under this replica's version.", ["version"], registry=REGISTRY)
BUILD.labels(__version__).set(1)
CALLS = _counter("calls", "Calls that have ended.", "method", "code")
CALL_SECONDS = _seconds("call", "Time to answer a call that is not a stream.", "method")
LOCK_CONFLICTS = _counter("lock_conflicts", "Commits that found the table changed, and were applied again.")
STORE_SECONDS = _seconds("store", "Time for the store to answer.", "operation")
STORE_UP = Gauge("facedown_store_up", "Whether the store answered the latest request.", registry=REGISTRY)
STORE_REFUSALS = _counter("store_refusals", "Requests that the store refused, as when it is full.", "reason")
STORE_USABLE = Gauge(
    "facedown_store_usable",
    "0 while a wrong clock or a damaged file keeps this replica unready.",
    registry=REGISTRY,
)
STORE_VOLATILE = Gauge(
    "facedown_store_volatile",
    "1 while Redis would lose tables in a crash or evict them, unless --redis-volatile allows it.",
    registry=REGISTRY,
)
OPEN_STREAMS = Gauge("facedown_open_streams", "Watches that are open.", registry=REGISTRY)
DUE_LAG = _seconds("due_lag", "How late deadlines and bots' turns were fired.")
DUE_FAILURES = _counter("due_failures", "Deadlines and bots' turns that met a fault in the server.")
LOOP_LAG = _seconds("event_loop_lag", "How late the event loop ran a timer.")
GAMES_STARTED = _counter("games_started", "Games dealt.", "game")
GAMES_FINISHED = _counter("games_finished", "Games played to their end.", "game")
WEBHOOK_DELIVERIES = _counter("webhook_deliveries", "Posts that the receiver answered with a 2xx.")
WEBHOOK_FAILURES = _counter("webhook_failures", "Posts that will be tried again.")
WEBHOOK_BACKLOG = Gauge(
    "facedown_webhook_backlog", "Tables in the whole store that are owed a post.", registry=REGISTRY
)

# `labels` is slow enough to show in a profile.
calls = cache(CALLS.labels)
call_seconds = cache(CALL_SECONDS.labels)
store_seconds = cache(STORE_SECONDS.labels)


async def measure_loop_lag() -> None:
    while True:
        due = time.perf_counter() + _LOOP_PROBE_SECONDS
        await asyncio.sleep(_LOOP_PROBE_SECONDS)
        LOOP_LAG.observe(max(0.0, time.perf_counter() - due))
