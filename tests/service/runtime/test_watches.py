"""A watch as a transport meets it: through a sink."""

import asyncio
from dataclasses import replace

import pytest

from facedown_service.base.limits import Limits
from tests.support.in_process import without_transport
from tests.support.people import ADMIN_KEY, kinds
from tests.support.waiting import eventually


@pytest.fixture
async def api(tmp_path):
    limits = Limits(streams=12, streams_per_token=2)
    async with without_transport(tmp_path / "tables.db", admin_keys=(ADMIN_KEY,), limits=limits) as api:
        yield api


async def ending(watch):
    async def error():
        return watch.error

    return await eventually(error)


def mask(*paths):
    return {"paths": paths}


async def test_the_commit_itself_sends_and_an_idle_watch_has_no_task(api):
    ada, bo, _ = await api.rigged()
    await asyncio.sleep(0)
    tasks = asyncio.all_tasks()
    watch = await api.client.record(ada)
    await asyncio.sleep(0)
    assert asyncio.all_tasks() <= tasks
    acted = await bo.act("play:alibi")
    assert watch.messages[-1].view.table == acted.view.table


@pytest.mark.parametrize("lines", [3, 130])
async def test_a_watch_without_room_is_sent_nothing_and_then_misses_nothing(api, lines):
    host = await api.create()
    watch = await api.client.record(host)
    watch.has_room = False
    for line in range(lines):
        await host.call("Say", text=str(line))
    assert len(watch.messages) == 1
    watch.has_room = True
    watch.stream.resume()

    async def caught_up():
        return watch.messages[-1].view.table.version == lines + 1

    await eventually(caught_up)
    assert [int(event.said.text) for event in watch.events] == list(range(lines))


async def test_a_closed_watch_hears_no_more_and_frees_its_place(api):
    host = await api.create()
    for _ in range(20):
        watch = await api.client.record(host)
        watch.stream.close()
        watch.stream.close()
        await host.call("Say", text="Hello?")
        assert (len(watch.messages), watch.error) == (1, None)


async def test_a_sink_that_raises_harms_neither_the_commit_nor_other_watches(api):
    ada, bo = await api.lobby(2)
    faulty, sound = await api.client.record(ada), await api.client.record(bo)
    faulty.send = lambda message: 1 / 0
    await ada.call("Say", text="Hello")
    assert (faulty.error, kinds(sound.events)) == ("INTERNAL", ["said"])


async def test_a_drain_ends_even_a_watch_without_room(api):
    watch = await api.client.record(await api.create())
    watch.has_room = False
    api.client.dispatcher.drain()
    assert watch.error == "TRY_AGAIN"


@pytest.mark.parametrize(("tokens", "revoke_others"), [(1, True), (8, False)])
async def test_a_watch_ends_with_its_token(api, tokens, revoke_others):
    _, bo, _ = await api.rigged()
    watch, admin = await api.client.record(bo), replace(bo, token=ADMIN_KEY)
    for _ in range(tokens):
        assert watch.error is None
        sent = len(watch.messages)
        await admin.call(
            "IssueToken", headers={"facedown-as": "admin"}, player_id=bo.id, revoke_others=revoke_others
        )
    assert (await ending(watch), len(watch.messages)) == ("BAD_TOKEN", sent)


async def test_a_watch_follows_the_seat_and_the_role_and_a_seatless_hosts_ends(api):
    host = await api.create("")
    ada, bo = await api.join(host, "Ada"), await api.join(host, "Bo")
    hosts, bos = await api.client.record(host), await api.client.record(bo)
    await host.call("UpdatePlayer", player_id=bo.id, seat=1, make_host=True)
    you = bos.messages[-1].view.you
    assert (you.seat, you.host) == (1, True)
    assert await ending(hosts) in ("BAD_TOKEN", "REMOVED_FROM_TABLE")
    await bo.call("UpdatePlayer", player_id=ada.id, make_host=True)
    assert not bos.messages[-1].view.you.host


async def test_clearing_out_spectators_ends_their_watches_for_good(api):
    ada = await api.create()
    player, watching, stalled = [
        await api.client.record(person) for person in (ada, await api.spectate(ada), await api.spectate(ada))
    ]
    stalled.has_room = False
    for no_spectators in (True, False):
        settings = {"no_spectators": no_spectators}
        await ada.call("UpdateSettings", settings=settings, update_mask=mask("no_spectators"))
    stalled.has_room = True
    stalled.stream.resume()
    assert await ending(watching) == await ending(stalled)
    assert (len(watching.messages), len(stalled.messages), player.error) == (1, 1, None)


async def test_a_watch_follows_a_change_of_game(api):
    people = await api.lobby(5)
    watch = await api.client.record(people[1], language="en")
    await people[0].call("UpdateSettings", settings={"white_rose": {}}, update_mask=mask("white_rose"))
    await people[0].call("StartGame")
    assert watch.messages[-1].view == await people[1].view(language="en")
    assert watch.messages[-1].view.HasField("white_rose")


async def test_a_backend_has_no_limit_per_token_and_an_admin_sees_only_what_is_public(api):
    host, *_ = await api.lobby(2)
    as_user = {"facedown-as": "user:cy"}
    await api.call("JoinTable", ADMIN_KEY, as_user, table_id=host.table_id, player_name="Cy")
    backend, spectator = replace(host, token=ADMIN_KEY), await api.spectate(host)
    admins = [await api.client.record(backend, "admin") for _ in range(3)]
    users = [await api.client.record(backend, "user:cy") for _ in range(3)]
    public = await api.client.record(spectator)
    await host.call("StartGame")

    assert [watch.error for watch in admins + users] == [None] * 6
    assert admins[0].events == public.events
    assert admins[0].messages[-1].view.criminal_dance == public.messages[-1].view.criminal_dance
    assert [event.private_to for event in users[0].events if event.private_to] == [[3]]
    await backend.call("LeaveTable", headers=as_user)
    assert await ending(users[0]) == "REMOVED_FROM_TABLE"


async def test_one_tables_spectators_leave_room_for_other_tables(api):
    popular = await api.create()
    crowd = [await api.client.record(await api.spectate(popular)) for _ in range(12)]
    assert [watch.error for watch in crowd] == [None] * 6 + ["LIMIT_REACHED"] * 6
    players = [await api.client.record(person) for person in await api.lobby(6)]
    assert [watch.error for watch in players] == [None] * 6
