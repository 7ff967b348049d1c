"""Calls made at the same moment at two replicas on one Redis."""

import asyncio
from collections import Counter
from uuid import uuid4

import pytest

from tests.support.in_process import in_process
from tests.support.people import ADMIN_KEY, connected, kinds, outcomes
from tests.support.waiting import eventually

ROUNDS = 8


@pytest.fixture
async def replicas(server_on_redis, shared_redis):
    second = in_process(redis_url=shared_redis.url, admin_keys=(ADMIN_KEY,))
    async with connected(server_on_redis) as one, second as two:
        yield one, two


async def patiently(call):
    """As a client does, since a loaded machine can make a replica answer TRY_AGAIN."""
    while (outcome := (await outcomes(call()))[0]) == "TRY_AGAIN":
        pass
    return outcome


@pytest.mark.parametrize("calls_each", [pytest.param(1, marks=pytest.mark.toolchain), 2])
@pytest.mark.parametrize("store", ["redis", pytest.param("embedded", marks=pytest.mark.toolchain)])
async def test_200_quick_matches_at_once_make_40_games(replicas, server, store, calls_each):
    settings = {"max_players": 5, "labels": {"pool": uuid4().hex}, "bots_after": {"seconds": 3600}}
    async with connected(server) as embedded:
        apis = replicas if store == "redis" else (embedded, embedded)

        async def match(n):
            asked = {"name": f"Player {n}", "request_id": str(uuid4()), **settings}
            calls = (lambda k=k: apis[(n + k) % 2].quick_match(**asked) for k in range(calls_each))
            first, *repeats = await asyncio.gather(*map(patiently, calls))
            assert all(
                (r.token, r.table_id, r.id) == (first.token, first.table_id, first.id) for r in repeats
            )
            return first

        people = await asyncio.gather(*map(match, range(200)))
        tables = [await person.table() for person in {person.table_id: person for person in people}.values()]
    assert len(tables) == 40 and all(table.waiting_on for table in tables)
    seated = [(table.id, player.id, player.name) for table in tables for player in table.players]
    assert sorted(seated) == sorted((p.table_id, p.id, f"Player {n}") for n, p in enumerate(people))


async def test_one_user_asking_at_both_gets_one_seat(replicas):
    for _ in range(ROUNDS):
        labels, host = {"pool": uuid4().hex}, await replicas[0].create()
        for ask in (lambda u: u.quick_match("Bo", labels=labels), lambda u: u.join(host, "Bo")):  # noqa: B023
            one, two = await asyncio.gather(*(ask(api.user("bo")) for api in replicas))
            assert (one.table_id, one.id) == (two.table_id, two.id)


async def test_leaving_against_the_last_join_leaves_a_whole_table(replicas):
    one, two = replicas
    for _ in range(ROUNDS):
        labels = {"pool": uuid4().hex}
        ada, bo = [await one.quick_match(name, labels=labels) for name in ("Ada", "Bo")]
        _, cy = await asyncio.gather(bo.call("LeaveTable"), two.quick_match("Cy", labels=labels))
        table = await cy.table()
        seats = [(player.name, player.HasField("bot")) for player in table.players]
        left_too_late = [("Ada", False), ("Bo", True), ("Cy", False)]
        assert table.id == ada.table_id
        assert seats == (left_too_late if table.seed_hash else [("Ada", False), ("Cy", False)])


async def test_a_caller_is_not_lost_with_a_lobby_that_its_last_player_leaves(replicas):
    one, two = replicas
    for _ in range(ROUNDS):
        labels = {"pool": uuid4().hex}
        ada = await one.quick_match("Ada", labels=labels)
        _, bo = await asyncio.gather(ada.call("LeaveTable"), two.quick_match("Bo", labels=labels))
        assert [player.name for player in (await bo.table()).players] == ["Bo"]


async def test_of_two_players_taking_the_role_one_gets_it(replicas):
    one, two = replicas

    async def race():
        ada, bo, cy = await one.lobby(away_after={"seconds": 1})
        async with ada.watching():
            pass

        async def take():
            calls = (person.call("UpdatePlayer", make_host=True) for person in (bo, cy.via(two)))
            return [outcome for outcome in await outcomes(*calls) if outcome != "HOST_ONLY"]

        (winner,) = await eventually(take)
        assert [p.id for p in (await ada.table()).players if p.host] == [winner.view.you.player_id]
        assert Counter(kinds(await ada.events()))["player_changed"] == 1

    await asyncio.gather(race(), race())


async def test_a_change_of_game_against_a_join_never_overfills_the_table(replicas):
    one, two = replicas
    for _ in range(ROUNDS):
        ada, *_ = await one.lobby(8, game="white_rose")
        changed, joined = await outcomes(ada.set(criminal_dance={}), two.join(ada, "Ninth"))
        table = await ada.table()
        if table.game_id == "white_rose":
            assert (changed, len(table.players)) == ("WRONG_PLAYER_COUNT", 9)
        else:
            assert (joined, len(table.players)) == ("TABLE_FULL", 8)


async def test_one_who_leaves_while_the_rematch_opens_is_not_dealt_in(replicas):
    one, two = replicas
    for _ in range(ROUNDS // 2):
        ada, bo, _ = await one.finished()
        reply, _ = await asyncio.gather(
            bo.via(two).call("Rematch"), ada.call("LeaveTable", also_rematch=True)
        )
        players = (await bo.at(reply.view.table.id).table()).players
        assert [(player.name, player.host) for player in players] == [("Bo", True), ("Cy", False)]
