"""A Redis that could lose tables."""

import pytest

from facedown_service.base import metrics
from facedown_service.store.redis import store as redis_store
from tests.service.store.samples import opened, refusal_of
from tests.support.redis import redis_server
from tests.support.servers import serve
from tests.support.waiting import eventually

each_risk = pytest.mark.parametrize(
    ("setting", "risky", "safe"),
    [
        ("appendonly", "no", "yes"),
        ("maxmemory-policy", "volatile-lru", "noeviction"),
        ("maxmemory-policy", "allkeys-lfu", "noeviction"),
    ],
)


def volatile():
    return metrics.REGISTRY.get_sample_value("facedown_store_volatile")


@each_risk
async def test_no_new_store_is_made_and_the_refusal_says_how_to_mend_it(redis, setting, risky, safe):
    redis.client.config_set(setting, risky)
    line = await refusal_of(redis_url=redis.url)
    assert all(word in line for word in (setting, safe, "--redis-volatile"))
    assert redis.client.keys() == []


@each_risk
async def test_a_store_that_exists_starts_with_a_warning_and_a_metric(
    redis, caplog, monkeypatch, setting, risky, safe
):
    monkeypatch.setattr(redis_store, "CHECK_EVERY_SECONDS", 0.001)
    async with opened(redis_url=redis.url):
        assert (volatile(), caplog.messages) == (0, [])
    redis.client.config_set(setting, risky)
    async with opened(redis_url=redis.url):
        assert volatile() == 1
        redis.client.config_set(setting, safe)
        await eventually(lambda: volatile() == 0)
    assert [setting in message for message in caplog.messages] == [True]


@pytest.mark.parametrize("flag", ["--redis-volatile", "--sandbox"])
def test_a_flag_accepts_it(redis, flag):
    redis.client.config_set("appendonly", "no")
    with serve("--redis", redis.url, flag) as server:
        assert "appendonly" not in server.log()


async def test_a_standby_does_in_place_of_the_file(redis):
    redis.client.config_set("appendonly", "no")
    with redis_server(f"replicaof 127.0.0.1 {redis.port}"):
        await eventually(lambda: redis.client.info("replication")["connected_slaves"])
        async with opened(redis_url=redis.url):
            assert volatile() == 0


async def test_a_redis_that_withholds_info_is_taken_on_trust(redis):
    redis.call("ACL", "SETUSER", "ada", "on", ">hush", "~*", "&*", "+@all", "-info")
    async with opened(redis_url=f"redis://ada:hush@127.0.0.1:{redis.port}"):
        assert volatile() == 0
