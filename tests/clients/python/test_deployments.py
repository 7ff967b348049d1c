import asyncio

import grpc
import pytest

from facedown.v1.table_pb2 import TABLE_STATUS_FINISHED
from facedown_client import Client, Unauthenticated, Unavailable
from tests.support.servers import serve
from tests.support.tls import Certificate


async def play_until(stop, client, outages):
    """Plays table after table, three people at each, and checks what each one's watch delivered."""
    while not stop.is_set():
        host = await client.create_table("criminal_dance")
        players = [await client.join_table(host.initial_view.you.join_code, name) for name in "ABC"]
        await host.start_game()
        await asyncio.gather(*(play_seat(player, outages) for player in players))
        await host.delete_table()


async def play_seat(player, outages):
    watched, answered = [], ""
    async for update in player.watch(from_start=True, on_lost=outages.append):
        watched += update.events
        if update.view.table.status == TABLE_STATUS_FINISHED:
            break
        decision = update.view.you.decision
        if decision.choices and decision.id != answered:
            await asyncio.sleep(0.02)  # The pace of play, which keeps the test's load light.
            await player.act(decision.id, decision.choices[0])
            answered = decision.id
    assert watched == await player.list_events()


@pytest.mark.toolchain
async def test_a_rolling_restart_shows_no_error(redis):
    with serve("--redis", redis.url) as one, serve("--redis", redis.url) as two:
        async with Client([one.grpc, two.grpc]) as client, asyncio.TaskGroup() as tasks:
            stop, outages = asyncio.Event(), []
            tasks.create_task(play_until(stop, client, outages))
            lobby = await client.create_table("white_rose")
            updates = lobby.watch(on_lost=outages.append)
            for replica in (one, two):
                await anext(updates)
                await asyncio.to_thread(replica.restart)
                await lobby.say("still here")
            await anext(updates)
            stop.set()
        assert len(outages) >= 2, "the restarts did break streams"


async def test_tls_and_an_api_key(tmp_path):
    certificate = Certificate(tmp_path)
    with serve(*certificate.flags, "--api-key", "k3y") as server:
        trust = grpc.ssl_channel_credentials(certificate.authority.read_bytes())
        async with Client(server.grpc, tls=trust, api_key="k3y") as client:
            host = await client.create_table("white_rose")
            assert (await anext(host.watch())).view.you.host
        async with Client(server.grpc, tls=trust) as keyless:
            with pytest.raises(Unauthenticated):
                await keyless.create_table("white_rose")
        async with Client(f"https://{server.grpc}", timeout=0.5) as wary:
            with pytest.raises(Unavailable):
                await wary.list_games()
