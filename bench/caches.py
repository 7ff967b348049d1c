"""What each functools cache saves an action: on a hit, the function is also run and timed without it.

It leaves out what a transport does with a request. A cache whose result is another's key, by identity,
saves more than is shown.
"""

import asyncio
import random
import sys
from collections import Counter
from itertools import product
from operator import methodcaller
from time import thread_time_ns as now
from typing import Any, Literal

from bench import processes
from bench.load import Load
from bench.seated import METHOD, Seated, use_cases
from facedown.v1 import table_service_pb2 as api
from facedown_engine import GAMES
from facedown_service.api.auth import Credentials
from facedown_service.api.dispatch import Dispatcher
from facedown_service.transports.codec.json_out import to_json
from facedown_service.views.parts import Assembled, Part

WIRES: tuple[Literal["connect", "rest"], ...] = ("connect", "rest")
ACTIONS = 100
"""At each table."""
SAMPLED_NS = 200_000_000
"""Some functions take milliseconds, so each is timed only until it has taken this long."""


class Probe:
    load: Load | None = None
    """None while nothing is to be counted."""

    def __init__(self, cached: Any) -> None:
        self.cached, self.tally = cached, Counter[str]()

    def __call__(self, *args: Any, **named: Any) -> Any:
        if not (load := Probe.load):
            return self.cached(*args, **named)
        misses, started = self.cached.cache_info().misses, now()
        result = self.cached(*args, **named)
        lookup = now() - started
        if self.cached.cache_info().misses == misses:
            self.tally["hits"] += 1
            if self.tally["saved"] < SAMPLED_NS:
                Probe.load, started = None, now()
                fresh = self.cached.__wrapped__(*args, **named)
                if load.wire == "rest":  # A remembered part keeps its JSON too.
                    for part in fresh if type(fresh) is tuple else (fresh,):
                        if isinstance(part, Part):
                            to_json(Assembled((part,)))
                self.tally.update(saved=now() - started - lookup, samples=1)
                Probe.load = load
        return result


def plant_probes() -> dict[str, Probe]:
    probes: dict[str, Probe] = {}
    for module in [module for name, module in sys.modules.items() if name.startswith("facedown_")]:
        for name, value in list(vars(module).items()):
            if hasattr(value, "cache_info"):
                home = value.__module__ if value.__module__.startswith("facedown_") else module.__name__
                setattr(module, name, probes.setdefault(f"{home}.{name}", Probe(value)))
    return probes


async def play(tables: Dispatcher, load: Load, actions: int) -> None:
    encode = to_json if load.wire == "rest" else methodcaller("SerializeToString")
    while actions:
        table = await Seated(tables).start(load.game)
        same: dict[str, Any] = {"table_id": table.id, "language": load.language}
        callers = [Credentials(token, "") for token in table.tokens]
        watches = [
            tables.stream(METHOD["WatchTable"], api.WatchTableRequest(**same), each) for each in callers
        ]
        while actions:
            asked = []
            for caller, watch in zip(callers, watches, strict=True):
                seen = api.WatchTableResponse()
                while not seen.HasField("view"):
                    encode(message := await anext(watch))
                    seen.ParseFromString(message.SerializeToString())
                asked += [(caller, seen.view.you.decision)] if seen.view.you.HasField("decision") else []
            if not asked:
                break
            caller, decision = asked[0]
            key = random.choice(decision.choices).key
            request = api.ActRequest(decision_id=decision.id, choice_key=key, **same)
            encode(await tables.call(METHOD["Act"], request, caller))
            actions -= 1
        for watch in watches:
            await watch.aclose()


async def measure(load: Load, probes: dict[str, Probe]) -> None:
    with processes.redis() as store:
        with processes.facedown(store) as server:
            action_us = load.run([server], store)["server_us"]
        async with use_cases(store) as tables:
            for Probe.load, actions in ((None, ACTIONS // 2), (load, ACTIONS)):
                await asyncio.gather(*(play(tables, load, actions) for _ in range(load.tables)))
    print(f"\n{load.game} over {load.wire}, {load.language or 'no'} text: {action_us:.0f} µs an action")
    rows = []
    for name, probe in probes.items():
        if hits := probe.tally["hits"] / (ACTIONS * load.tables):
            rows.append((hits * probe.tally["saved"] / probe.tally["samples"] / 1000, hits, name))
        probe.tally.clear()
    for saved_us, hits, name in sorted(rows, reverse=True):
        print(f"{saved_us / action_us:8.1%} {saved_us:8.1f} µs {hits:6.2f} hits  {name}", flush=True)


if __name__ == "__main__":
    planted = plant_probes()
    for game, wire, language in product(sys.argv[1:] or GAMES, WIRES, ("", "en")):
        asyncio.run(measure(Load(game=game, wire=wire, language=language, seconds=2), planted))
