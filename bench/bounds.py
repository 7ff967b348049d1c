"""What a costly plug-in game does to its replica: slow bots, a long game, and whispers without end."""

import argparse
import asyncio
import re
import statistics
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

import grpc

from bench import costly_games, processes
from facedown.v1 import table_service_pb2 as api
from facedown.v1.table_service_pb2_grpc import TableServiceStub

WITH_THE_GAMES = {"FACEDOWN_GAME": "bench/costly_games.py"}
BOT_TABLES = 10
READS_A_SECOND = 50
SHORT_GAME = 10
SAMPLES = 20


@asynccontextmanager
async def replicas(count: int) -> AsyncIterator[list[tuple[Any, int]]]:
    """Each one's stub and process id."""
    async with AsyncExitStack() as stack:
        store, started = stack.enter_context(processes.redis()), []
        for _ in range(count):
            server = stack.enter_context(processes.facedown(store, variables=WITH_THE_GAMES))
            channel = await stack.enter_async_context(grpc.aio.insecure_channel(server.addresses["grpc"]))
            started.append((TableServiceStub(channel), server.pid))
        yield started


class Table:
    """Of two, who take turns. `home` is the replica that took the last answer."""

    def __init__(self, home: Any) -> None:
        self.home = home

    async def open(self, game: str, answers: int, *, bots: bool = False) -> "Table":
        settings: Any = {"game_id": game, "plugin": {"answers": answers}, "bot_delay": {}}
        name = "" if bots else "Ada"
        created = await self.home.CreateTable(api.CreateTableRequest(settings=settings, player_name=name))
        self.id, tokens = created.view.table.id, [created.token]
        if not bots:
            joining = api.JoinTableRequest(join_code=created.view.you.join_code, player_name="Bo")
            tokens.append((await self.home.JoinTable(joining)).token)
        self.seats = [[("authorization", f"Bearer {token}")] for token in tokens]
        for _ in range(2 * bots):
            await self.home.AddBot(api.AddBotRequest(table_id=self.id), metadata=self.seats[0])
        self.answers = 0
        return self

    async def start(self) -> "Table":
        await self.home.StartGame(api.StartGameRequest(table_id=self.id), metadata=self.seats[0])
        return self

    async def view(self, seat: int = 0) -> Any:
        return (await self.home.GetView(api.GetViewRequest(table_id=self.id), metadata=self.seats[seat])).view

    async def act(self, replica: Any = None) -> float:
        """Returns the Act's milliseconds."""
        seat = self.answers % 2
        decision = (await self.view(seat)).you.decision
        request = api.ActRequest(
            table_id=self.id, decision_id=decision.id, choice_key=decision.choices[0].key
        )
        self.home, self.answers = replica or self.home, self.answers + 1
        return await _milliseconds(self.home.Act(request, metadata=self.seats[seat]))

    async def play(self, answers: int) -> "Table":
        for _ in range(answers):
            await self.act()
        return self


async def _milliseconds(call: Awaitable[object]) -> float:
    started = time.perf_counter()
    await call
    return (time.perf_counter() - started) * 1000


async def slow_bots(scale: float) -> str:
    seconds = max(2, 20 * scale)

    async def p99(table: Table) -> float:
        """Reads go out on time whether or not the last is back, so that a stall counts for all its length."""
        reads, began = [], time.perf_counter()
        for number in range(round(seconds * READS_A_SECOND)):
            await asyncio.sleep(began + number / READS_A_SECOND - time.perf_counter())
            reads.append(asyncio.create_task(_milliseconds(table.view())))
        return statistics.quantiles(await asyncio.gather(*reads), n=100, method="inclusive")[98]

    async def versions(tables: list[Table]) -> int:
        return sum(view.table.version for view in await asyncio.gather(*(table.view() for table in tables)))

    async with replicas(1) as [(replica, _)]:
        bystander = await (await Table(replica).open("shuffling", SHORT_GAME)).start()
        tables = [await Table(replica).open("pondering", 1000, bots=True) for _ in range(BOT_TABLES)]
        alone, undealt, began = await p99(bystander), await versions(tables), time.perf_counter()
        await asyncio.gather(*(table.start() for table in tables))
        beside = await p99(bystander)
        while not (moves := await versions(tables) - undealt - BOT_TABLES):  # On a busy machine.
            beside = await p99(bystander)
        pace = moves / (time.perf_counter() - began)
    return (
        f"A bystander's GetView has a p99 of {alone:.1f} ms alone, and of {beside:.1f} ms "
        f"(×{beside / alone:.1f}) beside {BOT_TABLES} tables whose bots take "
        f"{costly_games.BOT_SECONDS * 1000:.0f} ms a move, and make {pace:.2f} moves a second."
    )


async def long_game(scale: float) -> str:
    long = max(2 * SHORT_GAME, round(1000 * scale))

    def compared(what: str, costs: dict[int, list[float]]) -> str:
        short_ms, long_ms = (statistics.median(costs[answers]) for answers in (SHORT_GAME, long))
        return (
            f"{what} takes {short_ms:.2f} ms at {SHORT_GAME} answers, "
            f"and {long_ms:.2f} ms (×{long_ms / short_ms:.2f}) at {long:,}."
        )

    async with replicas(2) as [(one, _), (other, _)]:

        async def played(answers: int, of: int) -> Table:
            return await (await (await Table(one).open("shuffling", of)).start()).play(answers)

        async def taking_turns(table: Table) -> list[float]:
            """Each replica has the table in hand before the timing starts."""
            return [await table.act(replica) for replica in (other, one, other, one)][2:]

        reads: dict[int, list[float]] = {SHORT_GAME: [], long: []}
        finished = {answers: await played(answers, of=answers) for answers in reads}
        for _ in range(SAMPLES):
            for answers, table in finished.items():
                for table.home in (one, other):
                    reads[answers].append(await _milliseconds(table.view()))

        acts: dict[int, list[float]] = {SHORT_GAME: [], long: []}
        going_on = await played(long - 2, of=2 * long + SAMPLES)
        for _ in range(SAMPLES // 2):
            acts[SHORT_GAME] += await taking_turns(await played(SHORT_GAME - 2, of=2 * SHORT_GAME))
            acts[long] += await taking_turns(going_on)
    return "\n".join(
        [compared("GetView of a finished game", reads), compared("An Act, as two replicas take turns,", acts)]
    )


async def whispers(scale: float) -> str:
    moves = max(SHORT_GAME, round(1000 * scale))

    async def play_and_delete(replica: Any, pid: int, game: str) -> tuple[float, float]:
        table = await (await Table(replica).open(game, moves + 1)).start()
        request = api.WatchTableRequest(table_id=table.id, language="en")
        watches = [replica.WatchTable(request, metadata=seat) for seat in table.seats]
        for _ in range(moves):
            for watch in watches:
                while not (await watch.read()).HasField("view"):
                    pass
            await table.act()
        playing = _megabytes(pid)
        for watch in watches:
            watch.cancel()
        await replica.DeleteTable(api.DeleteTableRequest(table_id=table.id), metadata=table.seats[0])
        await asyncio.sleep(max(0.1, 3 * scale))
        return playing, _megabytes(pid)

    async with replicas(1) as [(replica, pid)]:
        _, before = await play_and_delete(replica, pid, "shuffling")
        playing, deleted = await play_and_delete(replica, pid, "whispering")
    return (
        f"A replica has {before:.0f} MB after a game with no whispers, {playing:.0f} MB "
        f"(×{playing / before:.2f}) after {moves:,} moves that each whisper, and {deleted:.0f} MB "
        f"(×{deleted / before:.2f}) once that table is deleted."
    )


def _megabytes(pid: int) -> float:
    return int(re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


PARTS: dict[str, Callable[[float], Coroutine[Any, Any, str]]] = {
    part.__name__: part for part in (slow_bots, long_game, whispers)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", action="append", choices=PARTS, help="repeatable; all if not given")
    parser.add_argument("--scale", type=float, default=1, help="0.01 for a smoke run")
    arguments = parser.parse_args()

    async def run() -> None:
        for name in arguments.part or PARTS:
            print(await PARTS[name](arguments.scale), flush=True)

    asyncio.run(run())


if __name__ == "__main__":
    main()
