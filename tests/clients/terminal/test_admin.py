import asyncio
import json
from uuid import uuid4

import pytest
from click.testing import CliRunner

from facedown.v1.table_pb2 import Settings
from facedown_client import Client
from facedown_service.cli.admin import command
from tests.support.people import ADMIN_KEY
from tests.support.tools import FACEDOWN, run


@pytest.fixture
def admin(backend_server):
    def invoke(*arguments, key=ADMIN_KEY, typed=None):
        env = {"FACEDOWN_SERVER": backend_server.grpc, "FACEDOWN_ADMIN_KEY": key}
        return CliRunner().invoke(command, arguments, env=env, input=typed)

    return invoke


async def open_tables(server, room):
    """A lobby, and a game that waits for a person."""
    async with Client(server.grpc, admin_key=ADMIN_KEY) as client:
        settings = Settings(labels={"room": room})
        lobby = await client.as_admin().create_table("white_rose", settings=settings)
        stuck = await client.as_user(room).create_table("picnic", "小明", settings=settings)
        await stuck.add_bot(name="Robo")
        await stuck.start_game()
        return lobby.table_id, stuck.table_id


def test_an_operator_finds_a_stuck_table_and_deletes_it(backend_server, admin):
    room = str(uuid4())
    lobby, stuck = asyncio.run(open_tables(backend_server, room))

    def listed(*flags):
        return [
            row.split() for row in admin("list", "--label", f"room={room}", *flags).stdout.splitlines()[1:]
        ]

    assert {row[0] for row in listed()} == {stuck, lobby}
    assert [row[:4] + row[6:] for row in listed("--waiting-over", "0")] == [
        [stuck, "picnic", "playing", "2", "小明", f"room={room}"]
    ]
    assert listed("--waiting-over", "3600") == []
    assert [row[0] for row in listed("--status", "LOBBY")] == [lobby]
    assert "raise --limit" in admin("list", "--limit", "1").stderr
    assert json.loads(admin("list", "--user", room, "--json").stdout)["seats"][0]["userId"] == room

    shown = admin("show", stuck).stdout
    assert "): offline, host, to move\n" in shown
    assert "Z 小明 sits down" in shown

    assert admin("delete", stuck, typed="n\n").exit_code == 1
    assert len(listed()) == 2
    assert admin("delete", stuck, "--yes").exit_code == 0
    assert [row[0] for row in listed()] == [lobby]


@pytest.mark.parametrize(
    ("arguments", "key", "complaint"),
    [
        (["list"], None, "--admin-key"),
        (["list"], "short", "20 or more"),
        (["list"], "long-enough-but-not-the-right-one", "key"),
        (["list", "--user", ""], ADMIN_KEY, "not empty"),
        (["list", "--label", "room"], ADMIN_KEY, "key=value"),
        (["show", "nothing"], ADMIN_KEY, "table"),
    ],
)
def test_a_mistake_names_its_cause(admin, arguments, key, complaint):
    result = admin(*arguments, key=key)
    assert (result.exit_code != 0, result.stdout) == (True, "")
    assert complaint in result.stderr


def test_it_is_a_subcommand():
    assert "delete" in run(FACEDOWN, "admin", "--help")
