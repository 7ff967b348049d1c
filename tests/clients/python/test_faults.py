import asyncio

import grpc
import pytest

from facedown_client import Client, LimitReached, NotFound, ServerFault, Unauthenticated, Unavailable
from facedown_service.base.errors import ApiError, Reason
from tests.clients.nowhere import dead_address
from tests.clients.relay import end_quietly, fail_with, lose_reply, refuse, stall


async def reset_stream(context):
    await context.abort(grpc.StatusCode.INTERNAL, "Received RST_STREAM")


async def test_a_lost_reply_doubles_nothing(client, relay):
    methods = ["CreateTable", "JoinTable", "AddBot", "Say", "StartGame"]
    relay.faults.update({method: [lose_reply] for method in methods})
    ann = await client.create_table("criminal_dance", "Ann")
    await client.join_table(ann.initial_view.you.join_code, "Bob")
    await ann.add_bot()
    await ann.say("once")
    view = (await ann.start_game()).view
    assert relay.calls == dict.fromkeys(methods, 2)
    assert len(view.table.players) == 3
    assert [event.said.text for event in await ann.list_events() if event.HasField("said")] == ["once"]


async def test_an_act_whose_reply_was_lost_comes_back_as_a_duplicate(client, relay):
    host = await client.create_table("criminal_dance")
    players = [await client.join_table(host.initial_view.you.join_code, name) for name in "ABC"]
    table = (await host.start_game()).view.table
    mover = players[table.waiting_on[0] - 1]
    decision = (await mover.get_view()).view.you.decision
    relay.faults["Act"] = [lose_reply]
    reply = await mover.act(decision.id, decision.choices[0], expected_version=table.version)
    assert (reply.duplicate, reply.view.table.version) == (True, table.version + 1)


async def test_gone_is_success_only_after_a_lost_reply(client, relay):
    ann = await client.create_table("criminal_dance", "Ann")
    bob, cy = [await client.join_table(ann.initial_view.you.join_code, name) for name in ("Bob", "Cy")]
    other = await client.create_table("criminal_dance")
    for method, call, refusal in [
        ("LeaveTable", bob.leave_table, Unauthenticated),
        ("LeaveTable", lambda: ann.leave_table(player_id=cy.initial_view.you.player_id), NotFound),
        ("LeaveTable", ann.leave_table, NotFound),
        ("DeleteTable", other.delete_table, NotFound),
    ]:
        relay.faults[method] = [lose_reply]
        await call()
        with pytest.raises(refusal):
            await call()


async def test_a_removed_host_is_not_told_that_it_removed_another(client, relay):
    ann = await client.create_table("criminal_dance", "Ann")
    bob = await client.join_table(ann.initial_view.you.join_code, "Bob")
    await ann.leave_table()
    relay.faults["LeaveTable"] = [refuse]
    with pytest.raises(Unauthenticated):
        await ann.leave_table(player_id=bob.initial_view.you.player_id)


async def test_expire_deadline_is_never_repeated(client, relay):
    host = await client.create_table("criminal_dance")
    relay.faults["ExpireDeadline"] = [refuse]
    with pytest.raises(Unavailable):
        await host.expire_deadline()
    assert relay.calls["ExpireDeadline"] == 1


async def test_passing_faults_are_ridden_out(relay):
    limited = fail_with(ApiError(Reason.LIMIT_REACHED, "Wait.", retry_after_ms=10))
    relay.faults["ListGames"] = [stall, reset_stream, limited, fail_with(ApiError(Reason.TRY_AGAIN, "Soon."))]
    async with Client(relay.address, attempt_timeout=1) as client:
        assert (await client.list_games()).games
    assert not relay.faults["ListGames"]


@pytest.mark.parametrize(
    ("error", "kind"),
    [
        (ApiError(Reason.LIMIT_REACHED, "For good."), LimitReached),
        (ApiError(Reason.LIMIT_REACHED, "For too long.", retry_after_ms=60_000), LimitReached),
        (ApiError(Reason.INTERNAL, "A fault."), ServerFault),
    ],
)
async def test_what_waiting_cannot_mend_is_raised_at_once(client, relay, error, kind):
    relay.faults["ListGames"] = [fail_with(error)]
    with pytest.raises(kind):
        await client.list_games()


async def test_dead_and_silent_addresses_are_passed_over(server):
    with dead_address() as dead, dead_address(silent=True) as silent:
        async with Client(f"{dead}, {silent}, {server.grpc}", attempt_timeout=1) as client:
            assert (await client.list_games()).games


async def test_calls_and_watches_give_up_in_the_end(relay):
    async with Client(relay.address) as patient, Client(relay.address, timeout=0.3) as hasty:
        host = await patient.create_table("criminal_dance")
        relay.faults.update(ListGames=[refuse] * 100, WatchTable=[refuse] * 100)
        with pytest.raises(Unavailable, match=relay.address):
            await hasty.list_games()
        with pytest.raises(Unavailable):
            await anext(host.watch(give_up_after=0.3))


@pytest.mark.parametrize("fault", [lose_reply, reset_stream, end_quietly, stall])
async def test_a_watch_resumes_and_misses_nothing(relay, fault):
    async with Client(relay.address, silence_timeout=0.5) as client:
        host = await client.create_table("criminal_dance")
        await host.say("before the watch")
        relay.faults["WatchTable"] = [fault, refuse]
        outages, heard = [], []
        updates = host.watch(on_lost=outages.append)
        await anext(updates)
        for line in "abc":
            await host.say(line)
        while len(heard) < 3:
            heard += [event.said.text for event in (await anext(updates)).events]
        assert heard == ["a", "b", "c"]
        assert relay.calls["WatchTable"] >= 3
        assert len(outages) < relay.calls["WatchTable"] - 1, "one outage is reported once"
        assert isinstance(outages[0], Unavailable)


async def test_a_watch_ends_with_the_seat_or_the_table(client):
    ann = await client.create_table("criminal_dance", "Ann")
    bob = await client.join_table(ann.initial_view.you.join_code, "Bob")
    for watcher, end, error in [(bob, bob.leave_table, Unauthenticated), (ann, ann.delete_table, NotFound)]:
        updates = watcher.watch()
        await anext(updates)
        await end()
        with pytest.raises(error):
            async for _ in updates:
                pass


async def test_a_watch_that_is_left_cancels_its_stream(client, relay):
    host = await client.create_table("criminal_dance")
    async for _ in host.watch():
        break
    await relay.streams_ended.acquire()

    updates = host.watch()
    await anext(updates)
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(anext(updates), 0.01)
    await relay.streams_ended.acquire()
    assert relay.calls["WatchTable"] == 2


async def test_closing_the_client_ends_its_watches(client):
    updates = (await client.create_table("criminal_dance")).watch()
    await anext(updates)
    waiting = asyncio.ensure_future(anext(updates))
    await client.list_games()
    await client.close()
    with pytest.raises(RuntimeError, match="closed"):
        await waiting
