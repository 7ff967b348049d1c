"""`facedown dev`, without its page."""

import socket
import sys
from contextlib import asynccontextmanager
from types import SimpleNamespace

import httpx
import pytest
from msgspec import json

from facedown_engine.plugin.loading import catalog_with
from facedown_engine.replay import check_replay
from facedown_service.dev.workbench import workbench
from facedown_service.server import CannotStart
from tests.support.people import connected, play_out, refused
from tests.support.plugins import write_game
from tests.support.servers import serve

RULES = """
table.announce("drawn", card=table.rng.below(10**9))
for _ in range(3):
    table.announce("said", word=await table.ask(1, "say", ["a", "b"], default="a"))
"""


@asynccontextmanager
async def developing(folder, rules=RULES, **file):
    def status():
        return json.decode(bench.config.dev_status())

    async def save(rules=rules, **changed):
        write_game(folder, rules, **file | changed)
        await bench.reload()

    async with workbench(write_game(folder, rules, **file), 0, 0, lambda _: None) as bench:
        where = SimpleNamespace(http=f"http://127.0.0.1:{bench.config.http_port}")
        async with connected(where, "rest") as api:
            yield SimpleNamespace(
                http=where.http,
                save=save,
                status=status,
                game=lambda **settings: api.game(game="plugin", game_id="sample", **settings),
            )


async def told(person):
    return [event.text for event in await person.events(language="en") if event.HasField("plugin")]


async def test_a_table_keeps_its_deal_and_its_answers_as_far_as_they_are_legal(tmp_path):
    async with developing(tmp_path) as dev:
        ada, *_ = await dev.game()
        await ada.act("say:a")
        await ada.act("say:b")
        await ada.set(paused=True)
        drawn, *_ = before = await told(ada)

        await dev.save(RULES.replace("said", "sang").replace('"a", "b"', '"a", "c"'), version=2)
        assert await told(ada) == [drawn, "Sang: word a"] and (await ada.table()).settings.paused
        assert dev.status()["notes"][ada.table_id] == (
            "Moves played again: 1 of 2. The next, seat 1's say:b, is no longer legal."
        )
        await dev.save(players="range(4, 6)")
        assert "takes 4 to 5 players" in dev.status()["notes"][ada.table_id]

        await dev.save()
        assert await told(ada) == before
        await play_out([ada])
        replay = (await ada.call("GetReplay")).replay
        assert check_replay(replay, games=catalog_with([str(tmp_path / "sample.py")])).over


async def test_passes_changes_hidden_answers_and_time_outs_are_played_again(tmp_path):
    rules = """
    table.announce("first", got=await table.ask_first("call", {1: ["x"], 2: ["x"]}, seconds=600))
    ballots = {1: [1, 2], 2: [1, 2]}
    table.announce("votes", got=await table.ask_all("vote", ballots, secretly=[], changeable=True))
    table.announce("late", got=await table.ask(3, "guess", Number(0, 999), default=7))
    await table.ask(1, "end", ["ok"])
    """
    async with developing(tmp_path, rules) as dev:
        ada, bo, _ = await dev.game()
        await ada.act("table.pass")
        await ada.call("ExpireDeadline")
        await ada.act("vote:1")
        change = (await ada.view()).you.answered.change
        await ada.call("Act", decision_id=change.id, choice_key="vote:2")
        await bo.act("vote:1")
        await ada.call("ExpireDeadline")
        before = await told(ada)
        assert before[1:] == ["Votes: got (Ada: 2; Bo: 1)", "Late: got 7"]

        await dev.save(rules.replace("secretly=[]", "secretly=[], seconds=600").replace("=7", "=8"))
        assert await told(ada) == [*before[:2], "Late: got 8"]
        await dev.save()
        assert await told(ada) == before


async def test_the_files_beside_the_game_are_read_again(tmp_path):
    rules = 'import cards\ntable.announce("top", card=cards.TOP)\nawait table.ask(1, "go", ["on"])'
    (tmp_path / "cards.py").write_text("TOP = 1")
    async with developing(tmp_path, rules) as dev:
        ada, *_ = await dev.game()
        (tmp_path / "cards.py").write_text("TOP = 2")
        (tmp_path / "sample.en.toml").write_text('[events]\ntop = "The {card} is on top."')
        await dev.save()
        assert await told(ada) == ["The 2 is on top."]


@pytest.mark.parametrize(
    ("mistaken", "line", "problem"),
    [("table.announce(", 5, "SyntaxError"), (RULES + "    {}['gone']", 8, "KeyError: 'gone'")],
)
async def test_a_mistaken_save_names_its_line_and_costs_nothing(mistaken, line, problem, tmp_path):
    async with developing(tmp_path) as dev:
        ada, *_ = await dev.game()
        await ada.act("say:b")
        before = await told(ada)
        await dev.save(mistaken)
        mistake = dev.status()["mistake"]
        assert mistake["place"].endswith(f"sample.py:{line}") and problem in mistake["problem"]
        assert mistake["source"] == mistaken.split()[-1]
        assert await told(ada) == before
        await dev.save()
        assert (dev.status()["mistake"], await told(ada)) == (None, before)


async def test_a_game_may_begin_broken_and_a_failure_in_play_is_shown(tmp_path):
    async with developing(tmp_path, "oops(") as dev:
        assert "cannot be loaded" in dev.status()["mistake"]["problem"]
        await dev.save(RULES + "    1 / 0")
        ada, *_ = await dev.game()
        with refused("GAME_UNAVAILABLE"):
            await ada.act()
        assert dev.status()["mistake"]["source"] == "1 / 0"
        await dev.save(RULES)
        await ada.act()


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can reserve a port")
async def test_no_other_program_is_given_its_ports_during_a_reload(tmp_path):
    async with workbench(write_game(tmp_path, RULES), 0, 0, lambda _: None) as bench:
        await bench.stop()
        for port in (bench.config.http_port, bench.config.grpc_port):
            with socket.socket() as other, pytest.raises(OSError, match="in use"):
                other.bind(("127.0.0.1", port))
        await bench.reload()


async def test_a_busy_port_is_named_with_its_flag(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        with pytest.raises(CannotStart, match=f"port {port}: Address already in use.*--http-port"):
            async with workbench(write_game(tmp_path, RULES), port, 0, lambda _: None):
                pass


async def test_no_other_site_reads_the_status_and_only_dev_can_be_framed(tmp_path, server):
    async with developing(tmp_path) as dev, httpx.AsyncClient(trust_env=False) as http:
        status = await http.get(f"{dev.http}/dev/status", headers={"origin": "https://example.com"})
        assert status.json()["build"] and "access-control-allow-origin" not in status.headers
        assert "frame-ancestors 'self'" in (await http.get(dev.http)).headers["content-security-policy"]
        assert "frame-ancestors 'none'" in (await http.get(server.http)).headers["content-security-policy"]
        for path in ("/dev", "/dev/status"):
            assert (await http.get(server.http + path)).status_code == 404


@pytest.mark.toolchain
def test_it_stays_on_loopback_and_leaves_no_files(tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    env = {"FACEDOWN_HOST": "0.0.0.0", "TMPDIR": str(temporary)}
    with serve(write_game(tmp_path, RULES), env=env, subcommand="dev") as dev:
        for address in (dev.http, dev.grpc):
            with socket.socket() as other:  # It could not be bound if the server had every address.
                other.bind(("127.0.0.2", int(address.rpartition(":")[2])))
        assert [*temporary.iterdir()]
        assert (dev.stop(), [*temporary.iterdir()]) == (0, [])
