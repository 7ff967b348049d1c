"""Waiting on a condition, for long enough that a loaded machine is no cause of failure."""

import asyncio
from contextlib import suppress

PATIENCE = 60


async def eventually(condition, despite=()):
    """Polls until the condition, which may be async, gives something true. `despite` errors are a not yet."""
    async with asyncio.timeout(PATIENCE):
        while True:
            with suppress(despite):
                result = condition()
                if result := await result if asyncio.iscoroutine(result) else result:
                    return result
            await asyncio.sleep(0.02)
