"""What a plug-in game's action costs: beside Criminal Dance's, and on a replica that must first catch up."""

import argparse
import asyncio
import dataclasses
import os
import statistics
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import count
from typing import Any

import grpc

from bench import processes
from bench.load import Load
from facedown.v1 import table_service_pb2 as api
from facedown.v1.table_service_pb2_grpc import TableServiceStub

EXAMPLES = {"liars_dice": "liars_dice/liars_dice.py", "werewolf": "werewolf.py"}
BUILT_IN = "criminal_dance"
LOADS = {
    "socket": Load(wire="socket"),
    "gRPC": Load(wire="grpc"),
    "socket, JSON and text": Load(wire="socket-json", language="en"),
}
ANSWERS = 500
TIMED_ACTS = 21
BIDS_PER_ROUND = 9


def beside_criminal_dance(rounds: int, seconds: float) -> None:
    """The server's CPU per action, with five players who all watch."""
    for name, load in LOADS.items():
        costs: dict[str, list[float]] = {game: [] for game in (BUILT_IN, *EXAMPLES)}
        for _ in range(rounds):
            for game, measured in costs.items():
                run = dataclasses.replace(
                    load, game=game, seconds=seconds, warm_up=min(load.warm_up, seconds)
                )
                with processes.redis() as store, processes.facedown(store) as server:
                    measured.append(run.run([server], store)["server_us"])
        for game in EXAMPLES:
            ratio = statistics.median(a / b for a, b in zip(costs[game], costs[BUILT_IN], strict=True))
            cost = statistics.median(costs[game])
            print(f"{game} over {name}: {cost:.0f} µs an action, ×{ratio:.2f} Criminal Dance's.", flush=True)


async def catching_up() -> None:
    """An Act's whole time, as its caller sees it. Taking turns, each replica runs every answer again."""
    with processes.redis() as store, processes.facedown(store) as one, processes.facedown(store) as other:
        async with _stub(one) as first, _stub(other) as second:
            table = _LongGame(first)
            await table.start()
            warm = [await table.act(first) for _ in range(ANSWERS)][-TIMED_ACTS:]
            cold = [await table.act(first if n % 2 else second) for n in range(TIMED_ACTS)]
    print(
        f"After {ANSWERS} answers of liars_dice an Act takes {statistics.median(warm):.1f} ms, "
        f"and {statistics.median(cold):.1f} ms on a replica that must first run them again."
    )


@asynccontextmanager
async def _stub(server: processes.Process) -> AsyncIterator[Any]:
    async with grpc.aio.insecure_channel(server.addresses["grpc"]) as channel:
        yield TableServiceStub(channel)


class _LongGame:
    """Six players with six dice, who bid on twos and raise by one."""

    def __init__(self, home: Any) -> None:
        self._home, self._bids = home, count(1)

    async def start(self) -> None:
        settings: Any = {"game_id": "liars_dice", "plugin": {"dice": 6}}
        created = await self._home.CreateTable(api.CreateTableRequest(settings=settings, player_name="P1"))
        self._id, code, tokens = created.view.table.id, created.view.you.join_code, [created.token]
        for seat in range(2, 7):
            joined = await self._home.JoinTable(api.JoinTableRequest(join_code=code, player_name=f"P{seat}"))
            tokens.append(joined.token)
        self._seats = [[("authorization", f"Bearer {token}")] for token in tokens]
        self._view = (
            await self._home.StartGame(api.StartGameRequest(table_id=self._id), metadata=self._seats[0])
        ).view

    async def act(self, replica: Any) -> float:
        """Returns milliseconds. The decision is read at the replica that took the last answer."""
        seat = self._seats[self._view.table.waiting_on[0] - 1]
        decision = (
            await self._home.GetView(api.GetViewRequest(table_id=self._id), metadata=seat)
        ).view.you.decision
        calls = not decision.HasField("number") and next(self._bids) % (BIDS_PER_ROUND + 1) == 0
        key = "move:liar" if calls else decision.choices[0].key
        request = api.ActRequest(table_id=self._id, decision_id=decision.id, choice_key=key)
        started = time.perf_counter()
        self._view, self._home = (await replica.Act(request, metadata=seat)).view, replica
        return (time.perf_counter() - started) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=4, help="for each game in each round")
    arguments = parser.parse_args()
    # The servers start in the checkout's root, and inherit this.
    os.environ["FACEDOWN_GAME"] = " ".join(f"examples/games/{file}" for file in EXAMPLES.values())
    asyncio.run(catching_up())
    beside_criminal_dance(arguments.rounds, arguments.seconds)


if __name__ == "__main__":
    main()
