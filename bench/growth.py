"""How cost grows with history, idle streams, stored tables, spectators, other tables' load and time."""

import argparse
import asyncio
import random
import statistics
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from itertools import pairwise
from typing import Any

import redis
import uvloop
from google.protobuf.duration_pb2 import Duration

from bench import processes
from bench.load import Load
from bench.seated import Seated, use_cases
from facedown.v1 import table_pb2
from facedown_client import Client, Participant
from facedown_engine import GAMES, Match


async def history(scale: float) -> str:
    events, costs = round(4_000 * scale), defaultdict(list)
    with processes.redis() as store:
        async with use_cases(store) as tables:
            same: dict[str, Any] = {"criminal_dance": {"target_score": 50}, "rig": {"seed": "twins"}}
            new, old = await Seated(tables).start(**same), await Seated(tables).start(**same)
            for _ in range(events):
                await old.call("Say", old.tokens[0], table_id=old.id, text="Hello")
            players = [(new, random.Random(1)), (old, random.Random(1))]
            while new.waiting_on:
                players.reverse()
                for table, rng in players:
                    costs[table].append(await table.act(rng))
    ratio = statistics.median(costs[old]) / statistics.median(costs[new])
    return f"An action after {events:,} events takes {ratio:.2f} times as long as the same one without them."


async def idle_streams(scale: float) -> str:
    lines, tables = [], round(2_000 * scale)
    for wire in ("grpc", "rest", "socket"):
        load = Load(wire=wire, mode="idle", tables=tables, seconds=30 * scale)
        with processes.redis() as store, processes.facedown(store) as server:
            figures = load.run([server], store)
        lines.append(
            f"{5 * tables:,} idle streams over {load.wire}: {figures['kb_per_stream']:.1f} KB each, "
            f"and {figures['share_of_core']:.1%} of a core."
        )
    return "\n".join(lines)


async def stored_tables(scale: float) -> str:
    count, load = round(100_000 * scale), Load(wire="rest", seconds=max(1, 4 * scale))
    with processes.redis() as empty, processes.redis() as full:
        async with use_cases(full) as tables:
            for _ in range(count // 100):
                timed = (Seated(tables).start(decision_timeout={"seconds": 86_400}) for _ in range(10))
                await asyncio.gather(*timed, *(Seated(tables).start() for _ in range(90)))
        ratios = defaultdict(list)
        for _ in range(max(1, round(5 * scale))):
            with processes.facedown(empty) as one, processes.facedown(full) as other:
                without, among = load.run([one], empty), load.run([other], full)
            for cost in ("server_us", "redis_us"):
                ratios[cost].append(among[cost] / without[cost])
    server, store = map(statistics.median, ratios.values())
    return f"Among {count:,} tables an action costs the server ×{server:.2f}, and Redis ×{store:.2f}."


async def table_bytes(scale: float) -> str:
    lines, count, rng = [], round(200 * scale), random.Random(1)
    for game in GAMES:
        with processes.redis() as store, redis.Redis.from_url(processes.redis_url(store)) as client:

            def bytes_each() -> float:
                sizes: list[Any] = [client.memory_usage(key, samples=0) for key in client.scan_iter()]
                return int(sum(sizes)) / count

            async with use_cases(store) as tables:
                seated = [await Seated(tables).start(game) for _ in range(count)]
                for table in seated * 20:
                    if table.waiting_on:
                        await table.act(rng)
                playing = bytes_each()
                for table in seated:
                    while table.waiting_on:
                        await table.act(rng)
                lines.append(
                    f"{game} for five: {playing:,.0f} bytes after 20 moves, {bytes_each():,.0f} finished."
                )
    return "\n".join(lines)


async def spectators(scale: float) -> str:
    crowd, rng, costs = round(1_000 * scale), random.Random(1), {}
    with processes.redis() as store:
        async with use_cases(store) as tables:
            for size in (1, crowd):
                table = await Seated(tables).start(rig={"seed": "crowd"})
                streams = [await table.watch_as_spectator("en") for _ in range(size)]
                spent = []
                while table.waiting_on:
                    await table.act(rng)
                    started = time.process_time()
                    for stream in streams:
                        await anext(stream)
                    spent.append(time.process_time() - started)
                costs[size] = statistics.median(spent) / size * 1e6
    return f"An update with text: {costs[1]:.0f} µs for one spectator, {costs[crowd]:.0f} each for {crowd:,}."


async def bystander(scale: float) -> str:
    tables, replays = max(2, round(110 * scale)), max(2, round(20 * scale))

    async def eight_bots(client: Client, target_score: int) -> Participant:
        settings = table_pb2.Settings(bot_delay=Duration())
        host = await client.create_table(
            "criminal_dance", settings=settings, options={"target_score": target_score}
        )
        for _ in range(8):
            await host.add_bot()
        return host

    async def versions(hosts: list[Participant]) -> int:
        return sum([(await host.get_view()).view.table.version for host in hosts])

    async def median_ms(person: Participant, during: Awaitable[object]) -> float:
        load, waits = asyncio.ensure_future(during), list[float]()
        while not (waits and load.done()):
            started = time.perf_counter()
            await person.get_view()
            waits.append(time.perf_counter() - started)
            await asyncio.sleep(0.02)
        await load
        return statistics.median(waits) * 1000

    async def measure(client: Client) -> str:
        person, seconds = await client.create_table("criminal_dance"), max(1, 5 * scale)
        alone = await median_ms(person, asyncio.sleep(seconds))

        finished = await eight_bots(client, max(5, round(50 * scale)))
        await finished.start_game()
        async for update in finished.watch():
            if (table := update.view.table).winners:
                break
        reading = await median_ms(person, asyncio.gather(*(finished.get_replay() for _ in range(replays))))

        hosts = [await eight_bots(client, 50) for _ in range(tables)]
        await asyncio.gather(*(host.start_game() for host in hosts))
        before, started = await versions(hosts), time.perf_counter()
        playing = await median_ms(person, asyncio.sleep(seconds))
        pace = (await versions(hosts) - before) / (time.perf_counter() - started)
        return (
            f"{alone:.1f} ms alone, {reading:.1f} beside {replays} replays of {table.version:,} versions, "
            f"and {playing:.1f} beside {tables} tables of bots that make {pace:,.0f} moves a second."
        )

    lines = []
    with processes.redis() as redis_server:
        for name, store in (("SQLite", None), ("Redis", redis_server)):
            with processes.facedown(store) as server:
                async with Client(server.addresses["grpc"]) as client:
                    lines.append(f"A bystander's median GetView on {name}: {await measure(client)}")
    return "\n".join(lines)


async def soak(scale: float) -> str:
    load = Load(wire="rest", mode="soak", language="en", seconds=600 * scale)
    with processes.redis() as store, processes.facedown(store) as server:
        figures = load.run([server], store)
    matches = figures.pop("matches")
    sizes = ", ".join(f"{megabytes:.0f}" for megabytes in figures.values())
    return f"Over {load.seconds:.0f} s and {matches:,} matches, the server's memory in MB: {sizes}."


async def clock(scale: float) -> str:
    async def intervals(client: Client, bots: int, **settings: Any) -> list[int]:
        """The milliseconds between a game's versions, by the server's clock."""
        host = await client.create_table("criminal_dance", settings=table_pb2.Settings(**settings))
        for seat in range(5):
            if seat < bots:
                await host.add_bot()
            else:
                await client.join_table((await host.get_view()).view.you.join_code, f"Player {seat}")
        dealt_at = (await host.start_game()).view.table.version
        times: dict[int, int] = {}
        async for update in host.watch(from_start=True):
            times |= {e.version: e.time.ToMilliseconds() for e in update.events if e.version >= dealt_at}
            if update.view.table.winners or (not bots and len(times) > max(2, 30 * scale)):
                break
        return [later - earlier for earlier, later in pairwise(times.values())]

    with processes.redis() as store, processes.facedown(store) as server:
        async with Client(server.addresses["grpc"]) as client:
            moves = await intervals(client, bots=5, bot_delay={})
            late = [ms - 1000 for ms in await intervals(client, bots=0, decision_timeout={"seconds": 1})]
    return (
        f"Of {len(late)} deadlines, the latest fired {max(late)} ms late. "
        f"Deductive bots with no delay made {len(moves)} moves, {statistics.mean(moves):.1f} ms apart."
    )


async def engine(scale: float) -> str:
    lines, rng, count = [], random.Random(1), round(2_000 * scale)
    for game in GAMES.values():
        started, moves = time.process_time(), 0
        for seed in range(count):
            match = Match.start(game, 5, str(seed))
            while waiting_on := match.waiting_on:
                match = match.play(waiting_on[0], rng.choice(match.choices(waiting_on[0])))
                moves += 1
        seconds = time.process_time() - started
        lines.append(
            f"{game.id} for five: {count / seconds:,.0f} random games a second, of {moves / count:.0f} moves."
        )
    return "\n".join(lines)


PARTS: dict[str, Callable[[float], Any]] = {
    part.__name__: part
    for part in (
        history,
        idle_streams,
        stored_tables,
        table_bytes,
        spectators,
        bystander,
        soak,
        clock,
        engine,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", action="append", choices=PARTS, help="repeatable; all if not given")
    parser.add_argument("--scale", type=float, default=1, help="0.01 for a smoke run")
    arguments = parser.parse_args()
    for name in arguments.part or PARTS:
        print(uvloop.run(PARTS[name](arguments.scale)), flush=True)


if __name__ == "__main__":
    main()
