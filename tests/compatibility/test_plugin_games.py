"""The released client, which knows nothing of plug-ins, plays one from the listed choices."""

import sys

import pytest

from tests.compatibility.release import importing_from
from tests.support.people import connected, is_over
from tests.support.plugins import EXAMPLES, GAME_FLAGS
from tests.support.servers import clean_environment, serve
from tests.support.tools import run

PLAYERS = """
import asyncio, sys
from facedown.v1.table_pb2 import TABLE_STATUS_FINISHED, View
from facedown_client import Client

async def play(player):
    async for update in player.watch():
        view = update.view
        if view.table.status == TABLE_STATUS_FINISHED:
            return
        if view.you.HasField("decision"):
            assert view.you.decision.prompt and view.public_text and view.private_text
            await player.act(view.you.decision.id, view.you.decision.choices[-1 if view.you.seat % 2 else 0])

async def main(address, table_id, *tokens):
    assert "plugin" not in View.DESCRIPTOR.fields_by_name
    async with Client(address) as client:
        await asyncio.gather(*[play(await client.resume(table_id, token)) for token in tokens])

asyncio.run(main(*sys.argv[1:]))
"""


@pytest.mark.toolchain
@pytest.mark.parametrize("name", EXAMPLES)
async def test_the_released_client_finishes_a_game(name, release):
    with serve("--sandbox", *GAME_FLAGS) as server:
        async with connected(server) as api:
            people = await api.game(5, game="plugin", game_id=name, rig={"seed": "a seed"})
            where = server.grpc, people[0].table_id, *(person.token for person in people)
            run(sys.executable, "-c", PLAYERS, *where, env=clean_environment(**importing_from(release)))
            assert is_over(await people[0].table())
