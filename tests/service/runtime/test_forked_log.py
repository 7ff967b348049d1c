"""A failover between two of a call's reads, after which the same versions hold other content."""

import pytest

from facedown_engine import GAMES
from facedown_service.base.clock import Clock
from facedown_service.base.errors import ApiError, Reason
from facedown_service.base.shards import shard_of
from facedown_service.runtime import repository
from facedown_service.store.redis.keys import TAGS, Keys
from facedown_service.store.redis.store import RedisStore
from facedown_service.table.callers import SERVER
from tests.support.people import connected


@pytest.mark.parametrize("read_before_the_failover", [0, 2])
async def test_two_histories_are_never_spliced(
    shared_redis, server_on_redis, monkeypatch, read_before_the_failover
):
    monkeypatch.setattr(repository, "LOG_PAGE", 1)
    store = RedisStore(shared_redis.url, prefix="facedown:", standbys=0)
    await store.open(lambda *_: None)
    try:
        async with connected(server_on_redis) as api:
            ada, tables = await api.create(), repository.Repository(store, GAMES, Clock())
            keys, redis = Keys("facedown:", TAGS[2][shard_of(ada.table_id)]), shared_redis.client
            kept = {key: redis.dump(key) for key in (keys.table(ada.table_id), keys.log(ada.table_id))}
            for _ in range(3):
                await ada.call("Say", text="Lost")
            entries = tables.history((await tables.load(ada.table_id, SERVER)).table, after=0)
            for _ in range(read_before_the_failover):
                await anext(entries)

            for key, dump in kept.items():
                redis.restore(key, 600_000, dump, replace=True)
            for _ in range(3):
                await ada.call("Say", text="Kept")

            with pytest.raises(ApiError) as caught:
                async for entry in entries:
                    assert not read_before_the_failover, f"Version {entry.version} follows a lost one."
            assert caught.value.reason is Reason.TRY_AGAIN
    finally:
        await store.close()
