import asyncio
import os
import signal
import subprocess

import pytest
from click.testing import CliRunner

from facedown_service.cli.demo import command
from tests.clients.relay import relay_to, stall
from tests.support.servers import clean_environment
from tests.support.tools import FACEDOWN


def demo(server, *arguments, **env):
    return CliRunner().invoke(command, arguments, env={"FACEDOWN_SERVER": server.grpc, **env})


def start(folder, *arguments, **streams):
    environment = clean_environment(TMPDIR=str(folder))
    return subprocess.Popen(
        [FACEDOWN, "demo", *arguments], env=environment, stderr=subprocess.PIPE, text=True, **streams
    )


def test_it_brings_its_own_server_and_leaves_nothing(tmp_path):
    process = start(tmp_path, stdout=subprocess.PIPE)
    told, complaints = process.communicate()
    assert (process.returncode, complaints) == (0, "")
    assert told.startswith("Criminal Dance\n")
    assert "The game is over" in told
    assert not list(tmp_path.iterdir())


def test_a_closed_pipe_ends_it_quietly(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    process = start(tmp_path, stdout=writer)
    os.close(writer)
    assert (process.communicate()[1], process.returncode) == ("", 0)
    assert not list(tmp_path.iterdir())


async def test_ctrl_c_ends_it_quietly_and_deletes_its_table(server, tmp_path):
    async with relay_to(server.grpc) as relay:
        relay.faults["StartGame"] = [stall] * 10
        process = start(tmp_path, "--server", relay.address, stdout=subprocess.PIPE)
        await asyncio.to_thread(process.stdout.readline)
        process.send_signal(signal.SIGINT)
        _, complaints = await asyncio.to_thread(process.communicate)
    assert (complaints, process.returncode, relay.calls["DeleteTable"]) == ("", 130, 1)


def test_game_players_and_language_are_heeded(server):
    result = demo(server, "White Rose", "--players", "7", FACEDOWN_LANGUAGE="zh-Hans")
    assert result.exit_code == 0
    assert "白蔷薇" in result.output
    assert "Gus" in result.output
    assert "Hana" not in result.output


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["poker"], "Choose from: criminal_dance, white_rose"),
        (["criminal-dance", "--players", "0"], "Criminal Dance takes 3 to 8 players, not 0."),
        (["--server", "no such:place"], "is not an address"),
    ],
)
def test_a_mistake_is_one_plain_line(server, arguments, complaint):
    result = demo(server, *arguments)
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert complaint in result.output


def test_it_narrates_a_plugin_game(backend_server):
    result = demo(backend_server, "picnic")
    assert result.exit_code == 0
    assert "/park" in result.output
    assert "The game is over" in result.output
