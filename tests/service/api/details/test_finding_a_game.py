"""The open list, quick matches, and lobbies that start by themselves."""

import pytest

from facedown_service.runtime.indexes import OPEN_FOR_MS
from tests.support.in_process import in_process
from tests.support.people import outcomes, play_out, refused
from tests.support.waiting import eventually

LISTED = {"admission": "ADMISSION_LISTED"}


async def open_codes(api, **fields):
    return [table.join_code for table in (await api.call("ListOpenTables", **fields)).tables]


async def test_the_open_list_has_the_fullest_first_and_can_be_narrowed(api):
    roomy = await api.create("", game="white_rose", labels={"a": "1"}, **LISTED)
    nearly_full, _ = await api.lobby(2, max_players=3, labels={"a": "2"}, **LISTED)
    middling = await api.create(labels={"a": "1"})
    assert await open_codes(api) == [nearly_full.join_code, roomy.join_code]
    await middling.set(**LISTED)
    assert await open_codes(api, label="a=1") == [middling.join_code, roomy.join_code]
    assert await open_codes(api, game_id="criminal_dance", page_size=1) == [nearly_full.join_code]
    (listed,) = (await api.call("ListOpenTables", game_id="white_rose", label="a=1")).tables
    assert (listed.host_name, listed.players, listed.max_players) == ("", 0, 10)
    for field, value in [("game_id", "chess"), ("label", "a"), ("page_size", -1)]:
        with refused("INVALID_FIELD", field):
            await open_codes(api, **{field: value})


async def test_a_full_started_unlisted_deleted_idle_or_expired_table_leaves_the_open_list(api, clock):
    full, started, unlisted, deleted, idle = [(await api.lobby(max_players=4, **LISTED))[0] for _ in range(5)]
    assert len(await open_codes(api)) == 5
    fourth = await api.join(full, "Di")
    await started.call("StartGame")
    await unlisted.set(admission=None)
    await deleted.call("DeleteTable")
    assert await open_codes(api) == [idle.join_code]

    clock.jump(OPEN_FOR_MS / 1000)
    assert await open_codes(api) == []
    await full.call("LeaveTable", player_id=fourth.id)
    assert await open_codes(api) == [(await full.view()).you.join_code]
    await idle.call("Say", text="Anyone?")
    assert idle.join_code in await open_codes(api)
    clock.jump(8 * 24 * 3600)
    assert await open_codes(api) == []
    assert not (await api.admin.call("ListTables")).tables


@pytest.mark.parametrize("on_redis", [False, True], ids=["embedded", "redis"])
async def test_a_lobby_stays_listed_while_someone_is_in_it(clock, tmp_path, shared_redis, on_redis):
    store = {"redis_url": shared_redis.url, "redis_prefix": tmp_path.name} if on_redis else {}
    async with in_process(clock=clock, **store) as api:
        host, _ = [await api.create(**LISTED) for _ in range(2)]

        async def listed(*codes):
            await clock.advance(2)
            return await open_codes(api) == list(codes)

        clock.jump(2 * OPEN_FOR_MS / 1000)
        await eventually(listed)
        async with host.watching():
            await eventually(lambda: listed(host.join_code))
            assert (await host.table()).version == 1
        await clock.advance(2)
        clock.jump(OPEN_FOR_MS / 1000 - 60)
        assert await listed(host.join_code)
        clock.jump(60)
        await eventually(listed)


async def test_different_settings_and_backends_never_mix(api):
    variants = [{}, {"hints": True}, {"max_players": 4}, {"labels": {"a": "1"}}, {"game": "white_rose"}]
    callers = [await api.quick_match("Ada", **settings) for settings in variants]
    callers.append(await api.user("ada").quick_match("Ada"))
    assert len({caller.table_id for caller in callers}) == len(callers)
    spelled_out = {"max_players": 3, "bots_after": {"seconds": 30}, "start_when_full": False, **LISTED}
    assert (await api.quick_match("Bo", **spelled_out)).table_id == callers[0].table_id

    labels = dict.fromkeys("abcdefgh", "1")
    one = await api.quick_match("Ada", labels=labels)
    assert (await api.quick_match("Bo", labels=dict(reversed(labels.items())))).table_id == one.table_id
    await one.admin.set(hints=True)
    assert (await api.quick_match("Cy", labels=labels)).table_id != one.table_id
    with refused("INVALID_FIELD", "settings.rig"):
        await api.quick_match("Ada", rig={"seed": "mine"})


async def test_a_waiting_user_keeps_their_seat_and_a_removed_one_gets_another_table(api):
    ada, bo = [await api.user(name).quick_match(name) for name in ("Ada", "Bo")]
    assert await bo.api.quick_match("Again") == bo
    await ada.admin.call("LeaveTable", player_id=bo.id)
    elsewhere = await bo.api.quick_match("Bo")
    assert elsewhere.table_id != ada.table_id
    assert (await ada.api.quick_match("Ada")).table_id == ada.table_id


async def test_a_user_who_was_removed_from_many_waiting_lobbies_still_gets_a_new_one(api, clock):
    tables = set()
    for n in range(13):
        clock.jump(0.01)
        unwelcome, stays = [await api.user(name).quick_match(name) for name in ("Bo", f"Ada{n}")]
        await stays.admin.call("LeaveTable", player_id=unwelcome.id)
        tables.add(unwelcome.table_id)
    assert len(tables) == 13


async def test_a_repeat_by_a_user_who_was_already_waiting_gets_no_second_seat(api):
    ada = await api.user("ada").quick_match("Ada")
    assert await ada.api.quick_match("Ada", request_id="click-2") == ada
    for name in ("Bo", "Cy"):
        await api.user(name).quick_match(name)
    assert await ada.api.quick_match("Ada", request_id="click-2") == ada


@pytest.mark.parametrize("on_redis", [False, True], ids=["embedded", "redis"])
async def test_a_lone_caller_plays_with_bots_on_whichever_replica_is_left(
    clock, tmp_path, shared_redis, on_redis
):
    redis = {"redis_url": shared_redis.url, "redis_prefix": tmp_path.name}
    store = {"clock": clock} | (redis if on_redis else {"data_file": tmp_path / "tables.db"})
    async with in_process(**store) as api:
        asked = {"settings": {"white_rose": {}}, "player_name": "小明", "language": "zh-Hant"}
        ada = api.person(await api.call("QuickMatch", **asked))
        assert (await ada.table()).start_time.ToMilliseconds() == clock.now() + 30_000
    async with in_process(**store) as api:
        await clock.advance(29)
        assert not (await ada.via(api).table()).seed_hash
        await clock.advance(1.1, step=1)
        table = await ada.via(api).until(lambda table: table.seed_hash)
        assert [p.name for p in table.players] == ["小明", *(f"電腦 {n}" for n in range(1, 5))]


async def test_the_wait_for_bots_counts_from_when_it_is_set_and_needs_a_person(api, clock):
    empty = await api.create("", bots_after={"seconds": 2})
    called_off, put_off = [await api.create(bots_after={"seconds": 2}) for _ in range(2)]
    await clock.advance(1)
    await called_off.set(bots_after=None)
    await put_off.set(bots_after={"seconds": 3})
    await clock.advance(2, step=1)
    assert await outcomes(empty.table()) == ["TABLE_NOT_FOUND"]
    assert not (await put_off.table()).seed_hash
    await clock.advance(1.1, step=1)
    assert len((await put_off.table()).players) == 8 and not (await called_off.table()).seed_hash


async def test_a_quick_match_gets_a_host_only_at_its_rematch(api):
    settings = {"criminal_dance": {"target_score": 1}, "max_players": 4}
    gone = await api.quick_match("Gone", **settings)
    await gone.call("LeaveTable")
    people = [await api.quick_match(name, **settings) for name in ("Ada", "Bo", "Cy")]
    assert await outcomes(gone.admin.view()) == ["TABLE_NOT_FOUND"]
    await people.pop(0).call("LeaveTable")
    with refused("HOST_ONLY"):
        await people[0].call("UpdatePlayer", make_host=True)
    people += [await api.quick_match(name, **settings) for name in ("Di", "Eve")]
    assert not any(player.host for player in (await play_out(people)).players)
    assert (await people[2].call("Rematch")).view.you.host
    assert (await api.quick_match("Fay", **settings)).id == "p1"
