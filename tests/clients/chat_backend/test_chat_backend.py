"""examples/chat_backend, run as its README says, with people typing at its console."""

import asyncio
import random
import re
import sys

import pytest

from facedown.v1.table_pb2 import TABLE_STATUS_FINISHED, TABLE_STATUS_PLAYING, Settings
from facedown.whiterose.v1.white_rose_pb2 import CRYSTAL_LINK, Crystal, Deal
from facedown_client import Client
from tests.clients.backend import HUDDLE
from tests.support.people import ADMIN_KEY
from tests.support.ports import reserved_ports
from tests.support.servers import clean_environment, serve
from tests.support.tools import ROOT
from tests.support.webhooks import SECRET_TEXT

pytestmark = pytest.mark.toolchain

EXAMPLE = ROOT / "examples/chat_backend"
PEOPLE = ["ann", "bob", "cy", "dee", "eve", "finn", "gus", "hana"]
BUTTONS = r"@(\w+) \| (\[1\] .*)"


class Chat:
    def __init__(self, server, port, folder, admin):
        self._arguments, self._folder = (server.grpc, port), folder
        self.admin, self.heard = admin, []

    async def start(self):
        env = clean_environment(
            FACEDOWN_ADMIN_KEY=ADMIN_KEY, FACEDOWN_WEBHOOK_SECRET=SECRET_TEXT, PYTHONUTF8="1"
        )
        pipes = {"stdin": asyncio.subprocess.PIPE, "stdout": asyncio.subprocess.PIPE}
        self._process = await asyncio.create_subprocess_exec(
            sys.executable, EXAMPLE / "console.py", *self._arguments, cwd=self._folder, env=env, **pipes
        )

    async def kill(self):
        self._process.kill()
        await self._process.wait()

    def type(self, *lines):
        self._process.stdin.write("".join(f"{line}\n" for line in lines).encode())

    async def expect(self, pattern):
        async with asyncio.timeout(60):
            while line := (await self._process.stdout.readline()).decode():
                self.heard.append(line.rstrip())
                if found := re.search(pattern, line):
                    return found
        raise AssertionError(f"it ended without {pattern!r}: {self.heard[-20:]}")

    async def record(self):
        return await anext(self.admin.list_tables())

    async def leaderboard(self):
        self.type("ann: top", "ann: help")
        start = len(self.heard)
        await self.expect("Try: ")
        return re.findall(r"^#games \| ([a-z]+): (\d+)$", "\n".join(self.heard[start:]), re.MULTILINE)


@pytest.fixture
async def chat(tmp_path):
    (port,) = map(str, reserved_ports(1))
    webhooks = "--webhook-url", f"http://127.0.0.1:{port}/", "--webhook-secret", SECRET_TEXT
    with serve("--sandbox", "--admin-key", ADMIN_KEY, "--game", HUDDLE, *webhooks) as server:
        async with Client(server.grpc, admin_key=ADMIN_KEY) as client:
            chat = Chat(server, port, tmp_path, client.as_admin())
            await chat.start()
            yield chat
            await chat.kill()


@pytest.mark.parametrize("game", ["criminal_dance", "white_rose"])
async def test_a_whole_game_though_the_bot_is_killed(chat, game):
    players, rng = PEOPLE[:5], random.Random(1)
    chat.type(f"ann: open {game}", *(f"{user}: join" for user in [*players[1:], "troll"]))
    await chat.expect("Troll sits down")
    for typed, reply in [
        ("troll: kick ann", r"@troll \| Only the host"),
        ("troll: open white_rose", r"@troll \| Try: join"),
        ("ann: kick nobody", "Nobody at the table"),
        ("ann: kick TROLL", r"#games \| .*Troll"),
        ("troll: join", r"@troll \| .*removed"),
        ("troll: games", "You have no games"),
        ("bob: games", f"{game} in #games: lobby"),
    ]:
        chat.type(typed)
        await chat.expect(reply)

    chat.type("ann: start")
    presses = 0
    while (found := await chat.expect(f"{BUTTONS}|The game is over"))[1]:
        if (presses := presses + 1) == 3:
            await chat.kill()
            await chat.start()
            chat.type(*(f"{user}: hand" for user in players))
        else:
            chat.type(f"{found[1]}: {rng.randint(1, found[2].count('['))}")

    record = await chat.record()
    assert presses > 3
    assert not any(seat.moves_by_clock or seat.moves_by_bot for seat in record.seats)
    winners = [record.seats[seat - 1] for seat in record.table.winners]
    assert await chat.leaderboard() == sorted((seat.user_id, "1") for seat in winners if seat.moves_by_player)
    public = {event.text for event in await chat.admin.at(record.table.id).list_events()}
    story = {line.removeprefix("#games | ") for line in chat.heard if re.match(r"#games \| [A-Z]", line)}
    assert {line for line in story if not line.startswith(("Nobody has won", "Scores: "))} <= public


async def test_a_game_of_time_outs_is_no_win(chat):
    chat.type("ann: open criminal_dance", "bob: join", "cy: join", "ann: start")
    await chat.expect(BUTTONS)
    while (record := await chat.record()).table.status == TABLE_STATUS_PLAYING:
        await chat.admin.at(record.table.id).expire_deadline()
    await chat.expect("The game is over")

    assert (record.table.status, bool(record.table.winners)) == (TABLE_STATUS_FINISHED, True)
    assert await chat.leaderboard() == []


async def test_over_25_choices_come_in_two_steps(chat):
    """Ann hands the coin to Bob, whose Link may bind any two of the eight players."""
    others = [crystal for crystal in Crystal.values() if crystal not in (0, CRYSTAL_LINK)]
    deal = Deal(coin_seat=1, crystals=[others[0], CRYSTAL_LINK, *others[1:7]])
    webhooks = {"language": "en", "whispers": True}
    rigged = Settings(labels={"channel": "games"}, webhooks=webhooks, rig={"white_rose": deal})
    await chat.admin.as_user("ann").create_table("white_rose", "Ann", settings=rigged)
    chat.type(*(f"{user}: join" for user in PEOPLE[1:]), "ann: start")
    await chat.expect(BUTTONS)
    chat.type("ann: 1")

    steps = captions(await chat.expect(BUTTONS))
    bob = chat.admin.as_user("bob").at((await chat.record()).table.id)
    decision = (await bob.get_view()).view.you.decision
    pages = []
    for number in range(1, len(steps) + 1):
        chat.type("bob: hand", f"bob: {number}")
        await chat.expect(BUTTONS)
        pages.append(captions(await chat.expect(BUTTONS)))
    assert [len(page) for page in pages] == [25, 3]
    assert [*pages[0], *pages[1]] == [choice.label for choice in decision.choices]

    chat.type("bob: 3")
    await chat.expect(r"#games \| .*Gus and Hana")


async def test_a_game_of_talk(chat):
    chat.type("ann: open huddle [", 'ann: open huddle {"menu": ["soup", "fish"]}', "bob: join", "cy: join")
    await chat.expect("Give the options as JSON")
    for typed, reply in [
        ("ann: start", r"@cy \| \[1\] fish  \[2\] soup"),
        ("cy: rules", r"@cy \| The cooks talk it over"),
        ("ann: to cooks Hush, no fish", r"@bob \| .*Hush, no fish"),
        ("cy: to cooks Hush", r"@cy \| The game does not let you"),
        ("ann: too cooks Hush", r"@ann \| Try: "),
        ("cy: say Hello", r"#games \| Cy says: Hello"),
        ("ann: 1", r"@bob \| So far: Ann: fish"),
        ("ann: games", "huddle in #games: playing"),
        ("bob: games", "huddle in #games: your turn"),
        ("ann: 2", r"@bob \| So far: Ann: soup"),
        ("bob: 1", r"@bob \| You answered: fish"),
        ("cy: 1", r"@cy \| \[1\] mine  \[2\] Pass"),
        ("bob: pause", r"@bob \| Only the host"),
        ("ann: pause", r"#games \| "),
    ]:
        chat.type(typed)
        await chat.expect(reply)
    assert (await chat.record()).table.settings.paused

    chat.type("ann: resume", "cy: 2")
    await chat.expect(r"@cy \| \[1\] mine$")
    assert not (await chat.record()).table.settings.paused
    chat.type("cy: 1")
    await chat.expect(r"#games \| Scores: Ann 0, Bob 0, Cy 7")
    assert {line.split()[0] for line in chat.heard if "Hush" in line} == {"@ann", "@bob"}


def captions(buttons):
    return re.findall(r"\[\d+\] (.*?)(?:  |$)", buttons[2])


def test_it_is_under_300_lines():
    assert sum(len(file.read_text().splitlines()) for file in EXAMPLE.glob("*.py")) < 300
