"""`facedown play` among strangers, and at a game that it has never seen."""

import pytest
from click.testing import CliRunner

from facedown.v1.table_pb2 import ADMISSION_LISTED, Settings
from facedown_client import Client
from facedown_service.cli.play import command
from tests.clients.terminal.terminal import terminal


def play(server, *arguments):
    return terminal("play", "--server", server.grpc, "--name", "Ann", *arguments)


async def test_a_quick_match_at_a_plugin_game(backend_server):
    with play(backend_server, "picnic", "--quick", "--option", "most_guests = 40") as ann:
        ann.expect(r"Waiting for players, 1 of 2, \d+ s left")
        async with Client(backend_server.grpc) as client:
            bob = await client.quick_match("picnic", "Bob", options={"most_guests": 40})
            for typed, reply in [
                ("", r"3\. cheese\n.*Type 0 to 2 of these numbers"),
                ("1 2 3\r", "Pick 0 to 2 different numbers from 1 to 3"),
                ("３，1\r", "Type a number from -1 to 40"),
                ("41\r", "Choose a number from -1 to 40"),
                ("-1\r", "Type up to 12 characters"),
                ("/say Where to?\r", "Ann says: Where to"),
                ("far too long a name\r", "12"),
                ("7\r", r"apples\+cheese/-1/7"),
                ("", "1. Play again"),
            ]:
                ann.type(typed)
                ann.expect(reply)
            assert "Friends can run" not in ann.text

            again = await bob.rematch()
            ann.type("/quit\r")
            assert ann.exit_code() == 0
            assert [player.name for player in (await again.get_view()).view.table.players] == ["Bob"]


async def test_the_open_list_and_an_answer_that_comes_too_late(backend_server):
    async with Client(backend_server.grpc) as client:
        settings = Settings(admission=ADMISSION_LISTED, max_players=2)
        host = await client.create_table("picnic", settings=settings)
        code = host.initial_view.you.join_code
        with play(backend_server, "picnic", "--open") as ann:
            number = ann.expect(r"(\d+)\. picnic, 0 of 2 seats taken\n")[1]
            ann.type(f"{number}\r")
            ann.expect("Ann sits down")
            await host.add_bot()
            await host.start_game()
            for question in ("Pick 0 to 2 >", "Number, -1 to 9 >"):
                ann.expect(question)
                ann.type("0\r")
            ann.expect("Your answer >")
            ann.type("a secr")
            ann.expect("a secr")
            await host.expire_deadline()
            ann.expect("What now")
            ann.type("et\r")
            ann.expect("so that was not sent")
            assert not any(event.HasField("said") for event in await host.list_events())
            again = await host.rematch()
            ann.expect("Waiting for the host")
            await again.update_settings(max_players=3)
            with terminal("play", "--server", backend_server.grpc, "--name", "Cy", "--join", code):
                ann.expect("Cy sits down")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--quick", "--open"], "give only one"),
        (["--quick", "--bots", "2"], "does not go with --quick"),
        (["--join", "ABC", "--listed"], "does not go with --join"),
        (["--option", "wolves"], "is not NAME=VALUE"),
    ],
)
def test_flags_that_do_not_go_together(arguments, complaint):
    result = CliRunner().invoke(command, arguments)
    assert result.exit_code != 0
    assert complaint in result.stderr
