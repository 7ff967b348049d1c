"""The store's metrics."""

import time
from collections.abc import Awaitable
from typing import TypeVar

from facedown_service.base import metrics
from facedown_service.store.contract import StoreUnavailable

T = TypeVar("T")


async def timed(operation: str, request: Awaitable[T]) -> T:
    started = time.perf_counter()
    try:
        answer = await request
    except StoreUnavailable:
        metrics.STORE_UP.set(0)
        raise
    finally:
        metrics.store_seconds(operation).observe(time.perf_counter() - started)
    metrics.STORE_UP.set(1)
    return answer
