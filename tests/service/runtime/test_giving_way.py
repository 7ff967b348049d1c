"""Bots and long reads give way. These count work between turns of the event loop, and time nothing."""

import asyncio
import dataclasses

import pytest

from facedown_engine import GAMES, Catalog
from facedown_service.base.errors import ApiError
from facedown_service.base.limits import Limits
from facedown_service.runtime.repository import LOG_PAGE
from facedown_service.views import events
from tests.support.clock import MovableClock
from tests.support.in_process import without_transport
from tests.support.people import kinds

LINES = 150


async def most_in_one_turn(work, until):
    most = 0
    while not until():
        before = len(work)
        await asyncio.sleep(0)
        most = max(most, len(work) - before)
    return most


async def long_game(api):
    ada, *_ = await api.finished()
    for line in range(LINES):
        await ada.call("Say", text=str(line))
    return ada


async def reason(call):
    try:
        await call
    except ApiError as error:
        return error.reason.name


async def test_bots_move_one_at_a_time_and_a_deadline_goes_before_them(tmp_path):
    clock, game, moves = MovableClock(), GAMES["criminal_dance"], []
    counted = dataclasses.replace(game, apply=lambda *arguments: moves.append(1) or game.apply(*arguments))
    async with without_transport(tmp_path / "tables.db", clock=clock, games=Catalog([counted])) as api:
        timed, *_ = await api.rigged(decision_timeout={"seconds": 5})
        for _ in range(40):
            host = await api.create("", criminal_dance={"target_score": 50}, bot_delay={})
            for _ in range(3):
                await host.call("AddBot")
            await host.call("StartGame")
        assert await most_in_one_turn(moves, lambda: len(moves) > 60) == 1

        watch, before = await api.client.record(timed), len(moves)
        clock.jump(5.1)
        await most_in_one_turn(moves, lambda: "timed_out" in kinds(watch.events))
        assert len(moves) - before < 10


@pytest.mark.parametrize("read", ["GetReplay", "ListEvents", "WatchTable"])
async def test_long_reads_render_a_page_at_most_in_one_turn(tmp_path, monkeypatch, read):
    async with without_transport(tmp_path / "tables.db") as api:
        people, rendered, tell = [await long_game(api) for _ in range(2)] * 4, [], events._told
        monkeypatch.setattr(events, "_told", lambda *arguments: rendered.append(1) or tell(*arguments))
        reads = asyncio.gather(
            *(api.client.record(p, from_start=True) if read == "WatchTable" else p.call(read) for p in people)
        )
        assert await most_in_one_turn(rendered, lambda: len(rendered) >= 8 * LINES) <= LOG_PAGE
        await reads


async def test_one_tables_long_reads_take_half_of_the_calls_at_most(tmp_path):
    async with without_transport(tmp_path / "tables.db", limits=Limits(calls=4)) as api:
        ada, bystander = await long_game(api), await api.create()
        calls = [*(ada.call("GetReplay") for _ in range(4)), bystander.view()]
        assert await asyncio.gather(*map(reason, calls)) == [None, None, *["LIMIT_REACHED"] * 2, None]


async def test_long_reads_and_unread_replies_count_as_calls(tmp_path):
    async with without_transport(tmp_path / "tables.db", limits=Limits(calls=2)) as api:
        ada, dispatcher = await long_game(api), api.client.dispatcher
        dispatcher.hold_call()
        assert await asyncio.gather(reason(ada.call("GetReplay")), reason(ada.view())) == [
            None,
            "LIMIT_REACHED",
        ]

        watch = await api.client.record(ada, from_start=True)
        assert await reason(ada.view()) == "LIMIT_REACHED"
        await most_in_one_turn([], lambda: watch.messages[-1].HasField("view"))
        await asyncio.sleep(0)
        assert await reason(ada.view()) is None


async def test_a_drain_ends_long_reads(tmp_path):
    async with without_transport(tmp_path / "tables.db") as api:
        ada = await long_game(api)
        reads = asyncio.gather(*(reason(ada.call("GetReplay")) for _ in range(5)))
        await asyncio.sleep(0)
        api.client.dispatcher.drain()
        assert await reads == ["TRY_AGAIN"] * 5


async def test_a_replica_is_not_ready_while_its_store_has_a_problem(tmp_path, monkeypatch):
    async with without_transport(tmp_path / "tables.db") as api:
        dispatcher = api.client.dispatcher
        dispatcher.ready = True
        assert dispatcher.ready
        monkeypatch.setattr(type(dispatcher._context.store), "problem", "The file is damaged.")
        assert not dispatcher.ready
