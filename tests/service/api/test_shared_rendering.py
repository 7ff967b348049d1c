"""A replica that gets a view's public parts with a notification sends what it would have built itself."""

from contextlib import AsyncExitStack

import pytest

from facedown_service.views import rendering, view_parts
from tests.support.people import NAMES, is_over, next_to_act
from tests.support.plugins import WITH_EXAMPLES
from tests.support.replicas import on_redis, running
from tests.support.twins import catch_up
from tests.support.waiting import eventually
from tests.support.webhooks import posting_to, receiving

pytestmark = on_redis
ACTIONS = 12


@pytest.fixture
async def replicas(store, clock):
    async with running(store, clock, WITH_EXAMPLES, sandbox=True) as replicas:
        yield replicas


@pytest.mark.parametrize("language", ["", "en"])
@pytest.mark.parametrize("game", WITH_EXAMPLES)
async def test_a_watch_on_another_replica_has_what_a_read_gives(replicas, game, language):
    here, there = replicas
    settings = {"game_id": game, "rig": {"seed": "short"}, "decision_timeout": {"seconds": 600}}
    host = here.person(await here.call("CreateTable", settings=settings, player_name=NAMES[0]))
    people = [host, *[await here.join(host, n) for n in NAMES[1 : WITH_EXAMPLES[game].player_counts[0]]]]
    viewers, asking = [*people, await here.spectate(host)], {"language": language, "scene": bool(language)}

    async with AsyncExitStack() as stack:
        await stack.enter_async_context(host.watching())
        watches = [
            await stack.enter_async_context(viewer.via(there).watching(from_start=True, **asking))
            for viewer in viewers
        ]
        await host.call("Say", text="Hello")
        await host.call("StartGame")
        for _ in range(ACTIONS):
            if is_over(await host.table()) or not (person := await next_to_act(people)):
                break
            await person.act()
            for viewer, watch in zip(viewers, watches, strict=True):
                view = await viewer.view(**asking)
                await watch.until(lambda message, view=view: message.view == view)
        for viewer, watch in zip(viewers, watches, strict=True):
            await catch_up(watch, await viewer.view())
            assert watch.events == await viewer.events(language=language)


@pytest.mark.parametrize("transport", ["socket", "rest"])
async def test_a_watch_on_another_replica_follows_bots_into_a_rematch_with_webhooks_on(store, transport):
    async with (
        receiving() as receiver,
        posting_to(receiver, **store[0]) as here,
        posting_to(receiver, **store[1], transport=transport) as there,
    ):
        ada = await here.create(game="white_rose", bot_delay={}, webhooks={})
        for _ in range(4):
            await ada.call("AddBot")
        for _ in ("the game", "its rematch"):
            async with ada.watching(), ada.via(there).watching(from_start=True) as far:
                await ada.call("SetAutopilot", enabled=True)
                await ada.call("StartGame")
                await far.until(lambda message: is_over(message.view.table))
                assert far.events == await ada.events()
                rematch = (await ada.call("Rematch")).view.table
                view = await ada.view()
                await far.until(lambda message, view=view: message.view == view)
            ada = ada.at(rematch.id)
        await eventually(lambda: [post.type for post in receiver.delivered].count("table.finished") == 2)


@pytest.mark.parametrize(("release", "boards"), [("the same", 1), ("another", 2)])
async def test_two_replicas_of_one_release_build_a_board_once(replicas, monkeypatch, release, boards):
    here, there = replicas
    ada, bo, _ = await here.rigged()
    async with ada.watching() as near, bo.via(there).watching() as far:
        for text in ("This shows that both replicas listen.", "And this, that both have heard so."):
            await ada.call("Say", text=text)
            version = (await ada.table()).version
            await near.reach(version)
            await far.reach(version)
        decision = far.last.view.you.decision

        built, build, pack = [], view_parts.board, rendering.Rendering.pack_public
        monkeypatch.setattr(view_parts, "board", lambda match: built.append(match) or build(match))
        if release == "another":
            monkeypatch.setattr(rendering.Rendering, "pack_public", lambda self: b"9" + pack(self))
        reply = await bo.call("Act", decision_id=decision.id, choice_key=decision.choices[0].key)
        assert (await far.reach(version + 1)).view == reply.view
    assert len(built) == boards
