"""What only the Redis store does: its keys, its cost in commands, and its checks at start."""

import asyncio
import re

import pytest
from msgspec import structs

from facedown_service.base.effects import AdmitSpectator, Erase, RetireCode, Revoke
from facedown_service.base.shards import SHARDS
from facedown_service.store.contract import Change, Receipt, StoreUnavailable
from facedown_service.store.redis.store import FORMAT
from tests.service.store.samples import (
    DAY,
    after,
    beside,
    committed,
    name,
    new_table,
    opened,
    refusal_of,
    watch,
    woken,
)
from tests.support.redis import redis_server
from tests.support.tools import ROOT


async def test_keys_take_the_prefix_and_only_a_shards_own_never_expire(redis):
    async with opened(redis_url=redis.url, redis_prefix="mine:") as store:
        first = await committed(
            store, new_table(due_at=5, effects=(Revoke(b"t"),)), Receipt("Arequest", b"", DAY)
        )
        await committed(
            store, after(first, join_code="ACODE", effects=(RetireCode(first.join_code),), due_at=5)
        )
        await watch(store, first)
        await store.renew_leases("r", {first.table_id: {"p": 1}, name(): {"p": 1}})
        await store.claim_due("A", 1, 1, 1)
        await store.count("10.0.0.1", 1, DAY)
        assert redis.call("PUBSUB", "SHARDCHANNELS") == [f"mine:{{A71}}:table:{first.table_id}".encode()]

    expires = {key.decode(): redis.client.pttl(key) > 0 for key in redis.client.scan_iter()}
    assert expires == {
        f"mine:{{A71}}:table:{first.table_id}": True,
        f"mine:{{A71}}:log:{first.table_id}": True,
        "mine:{A71}:code:ACODE": True,
        "mine:{A71}:receipt:Arequest": True,
        "mine:{P222}:count:f5047344122f0dee9974ba6761e61c6b": True,
        "mine:{A71}:due": False,
        "mine:{A71}:shard": False,
        "mine:{2}:shard": False,
    }


async def test_a_commit_wakes_other_replicas_over_one_connection_each(redis):
    async with opened(redis_url=redis.url) as here, opened(redis_url=redis.url) as there:
        for shard in SHARDS:
            write = new_table(shard)
            await watch(there, write)
            await woken(there, await committed(here, write), write.version.revision)
        assert len(redis.client.client_list("pubsub")) == 1


async def test_a_commit_is_one_command_and_a_turns_commits_share_a_write(redis):
    async with opened(redis_url=redis.url) as store:
        tables = [await committed(store, after(await committed(store, new_table()))) for _ in range(40)]
        redis.call("CONFIG", "RESETSTAT")
        await asyncio.gather(*(committed(store, after(table)) for table in tables))
        info = redis.client.info("everything")
    assert (
        info["cmdstat_evalsha"]["calls"] == 40 + info.get("cmdstat_pexpiretime", {"calls": 0})["calls"]
    )  # Checks of the clock.
    assert "cmdstat_eval" not in info
    assert info["total_reads_processed"] < 10


@pytest.mark.parametrize(
    ("required", "login"),
    [("right", ":guess@"), ("right", "nobody:guess@"), ("right", ""), (None, ":guess@")],
)
async def test_a_wrong_login_is_refused_in_one_line(caplog, required, login):
    with redis_server(password=required) as redis:
        line = await refusal_of(redis_url=f"redis://{login}127.0.0.1:{redis.port}")
    assert "refused the login" in line
    assert "guess" not in line
    assert not caplog.messages


async def test_the_documented_acl_is_enough_and_a_narrower_one_is_refused(redis):
    rules = re.search(r"ACL SETUSER facedown (.*?)```", (ROOT / "docs/storage.md").read_text(), re.S)[
        1
    ].split()
    url = f"redis://facedown:PASSWORD@127.0.0.1:{redis.port}/1"
    redis.call("ACL", "SETUSER", "facedown", *rules)
    async with opened(redis_url=url) as store:
        first = new_table(due_at=1, effects=(AdmitSpectator(b"t", 1),))
        await watch(store, first)
        second = await committed(store, after(await committed(store, first), due_at=1))
        await woken(store, second, second.version.revision)
        assert await store.renew_leases("r", {first.table_id: {"p": 1}})
        assert (await store.claim_due("A", 1, 1, 1)).table_ids == [first.table_id]
        await store.count("key", 1, DAY)
        await committed(store, beside(second, effects=(Erase(),)))
    assert redis.call("ACL", "LOG") == []

    for narrower in ("resetchannels", "resetkeys", "-evalsha"):
        redis.call("ACL", "SETUSER", "facedown", "reset", *rules, narrower)
        assert "denies this user" in await refusal_of(redis_url=url)


async def test_a_url_that_does_not_fit_the_server_is_refused(redis):
    address = f"127.0.0.1:{redis.port}"
    assert "no database of that number" in await refusal_of(redis_url=f"redis://{address}/99")
    for url in (f"redis+cluster://{address}", f"redis+sentinel://{address}/name"):
        assert "standalone mode, which takes redis://" in await refusal_of(redis_url=url)


async def test_a_newer_layout_is_refused_and_left_untouched(redis):
    redis.client.hset("facedown:{2}:shard", "format", FORMAT + 1)
    assert f"holds format {FORMAT + 1}" in await refusal_of(redis_url=redis.url)
    assert redis.client.hgetall("facedown:{2}:shard") == {b"format": b"%d" % (FORMAT + 1)}


async def test_opening_can_be_tried_again(redis):
    async with opened(redis_url=redis.url) as store:
        write = await committed(store, new_table())
        await store.close()
        redis.kill()
        store.subscribe(write.table_id)
        with pytest.raises(StoreUnavailable, match="not accepting connections"):
            await store.open(lambda *_: None)
        redis.restart()
        await store.open(lambda *wake: store.wakes.append(wake[:2]))
        await woken(store, write)


@pytest.mark.parametrize("how", ["close", "abort"])
async def test_a_hang_up_suggests_tls(how):
    server = await asyncio.start_server(lambda _, writer: getattr(writer.transport, how)(), "127.0.0.1", 0)
    async with server:
        with pytest.raises(StoreUnavailable, match="start the URL with rediss"):
            async with opened(redis_url=f"redis://127.0.0.1:{server.sockets[0].getsockname()[1]}"):
                pass


@pytest.mark.toolchain
async def test_a_certificate_is_checked_and_a_client_can_show_its_own():
    with redis_server(tls=True) as redis:
        untrusting, misnamed = redis.url.partition("?")[0], redis.url.replace("127.0.0.1", "localhost")
        for url in (untrusting, misnamed):
            assert "certificate that is not trusted" in await refusal_of(redis_url=url)

        with pytest.raises(StoreUnavailable, match="start the URL with rediss"):
            async with opened(redis_url=f"redis://127.0.0.1:{redis.port}"):
                pass

        redis.client.config_set("tls-auth-clients", "yes")
        with pytest.raises(StoreUnavailable):
            async with opened(redis_url=redis.url):
                pass
        own = f"ssl_certfile={redis.certificate.chain}&ssl_keyfile={redis.certificate.key}"
        async with opened(redis_url=f"{misnamed}&ssl_check_hostname=false&{own}") as store:
            await committed(store, new_table())


@pytest.mark.parametrize(("size", "comes_along"), [(300, True), (17_000, False)])
async def test_a_small_change_comes_with_its_notification(redis, size, comes_along):
    async with opened(redis_url=redis.url) as here, opened(redis_url=redis.url) as there:
        first = await committed(here, new_table())
        await watch(there, first)
        second = after(first)
        version = structs.replace(second.version, record=b"\xff" * size, rendered=b"\0 for all")
        await woken(there, await committed(here, structs.replace(second, version=version)), version.revision)
        assert there.shares_changes(first.table_id) == comes_along
        there.unsubscribe(first.table_id)
        assert not there.shares_changes(first.table_id)
    change = Change(first.version.revision, version.record, version.entry, version.rendered)
    assert there.changes[-1] == (change if comes_along else None)


async def test_what_was_rendered_is_left_out_where_it_would_make_a_notification_too_large(redis):
    async with opened(redis_url=redis.url) as here, opened(redis_url=redis.url) as there:
        first = await committed(here, new_table())
        await watch(there, first)
        second = after(first)
        version = structs.replace(second.version, record=b"\xff" * 9_000, rendered=b"\xff" * 9_000)
        await woken(there, await committed(here, structs.replace(second, version=version)), version.revision)
    assert there.changes[-1] == Change(first.version.revision, version.record, version.entry, b"")


async def test_no_change_comes_back_to_a_replica_that_listens_alone(redis):
    async with opened(redis_url=redis.url) as here:
        first = await committed(here, new_table())
        await watch(here, first)
        second = await committed(here, after(first))
        await woken(here, second, second.version.revision)
        assert not here.shares_changes(first.table_id)
    assert here.changes[-1] is None
