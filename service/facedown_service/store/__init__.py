"""Where tables are kept: Redis, or an embedded SQLite file."""

from facedown_service.config import Config
from facedown_service.store.contract import (
    CLOCK_GAP_MS,
    REVISION_BYTES,
    DueRows,
    Outcome,
    Pulse,
    Receipt,
    Standing,
    Store,
    Stored,
    StoreMisconfigured,
    StoreUnavailable,
    Version,
    Waker,
    Write,
)
from facedown_service.store.sqlite.store import SqliteStore

__all__ = [
    "CLOCK_GAP_MS",
    "REVISION_BYTES",
    "DueRows",
    "Outcome",
    "Pulse",
    "Receipt",
    "Standing",
    "Store",
    "StoreMisconfigured",
    "StoreUnavailable",
    "Stored",
    "Version",
    "Waker",
    "Write",
    "store_for",
]


def store_for(config: Config) -> Store:
    """The store that the settings name, not yet opened. Its `str` is safe to print."""
    if config.redis_url:
        # Imported here, as redis-py is slow to load and the embedded store does without it.
        from facedown_service.store.redis.store import RedisStore

        return RedisStore(config.redis_url, prefix=config.redis_prefix, replicas=config.redis_wait)
    if config.data_file:
        return SqliteStore(config.data_file)
    raise StoreMisconfigured("There is no store: give a Redis URL or a data file.")
