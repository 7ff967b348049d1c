"""One run: tables are played until enough commands have been acknowledged and enough faults inflicted."""

import asyncio
import random
import threading
import time
from collections import Counter
from contextlib import AsyncExitStack, aclosing
from itertools import count, cycle, islice

from tests.chaos.backend import Backend
from tests.chaos.clients import Clients
from tests.chaos.deployment import deployed, stored_hosts
from tests.chaos.faults import EVIDENCE, ON_CLUSTER, ON_SENTINEL
from tests.chaos.history import Fault, History
from tests.chaos.workload import Party
from tests.support.webhooks import receiving

TRIES_PER_FAULT = 20
CALM_SECONDS = 0.3


async def record(
    *,
    seed,
    commands,
    faults,
    tables,
    minutes=None,
    patience=180,
    cluster=False,
    wait=False,
    env=(),
    report=print,
):
    """Returns the history. `tables` are played at a time. `wait` gives the replicas --redis-wait 1."""
    history = History()
    async with AsyncExitStack() as stack:
        backend = await stack.enter_async_context(receiving(Backend()))
        deployment = stack.enter_context(deployed(backend, cluster=cluster, wait=wait, env=dict(env)))
        async with aclosing(Clients([replica.server for replica in deployment.replicas])) as clients:
            run = _Run(deployment, clients, backend, history, seed, commands, report)
            if minutes:
                asyncio.get_running_loop().call_later(60 * minutes, run.wind_down)
            await run.go(_shares(ON_CLUSTER if cluster else ON_SENTINEL, faults), tables, patience)
        await backend.wait_for_last_posts(history.tables, patience)
        history.stored, history.wire = stored_hosts(deployment), deployment.wire_counts()
        history.replica_errors += [error for replica in deployment.replicas for error in replica.errors()]
    if wait:
        history.windows.clear()  # With WAIT, no failover may lose anything.
    return history


def _shares(lanes, faults):
    """How many each lane inflicts, so that all kinds come about equally often."""
    return Counter(islice(cycle(lane for lane in lanes for _ in lane.EVIDENCE), faults))


class _Run:
    def __init__(self, deployment, clients, backend, history, seed, commands, report):
        self._deployment, self._clients, self._backend, self._history = deployment, clients, backend, history
        self._seed, self._commands, self._report = seed, commands, report
        self._numbers = count()
        self._over = threading.Event()

    async def go(self, shares, tables, patience):
        loop = asyncio.get_running_loop()
        lanes = [loop.run_in_executor(None, self._inflict, *share) for share in shares.items()]
        players = [asyncio.create_task(self._keep_playing(lanes, patience)) for _ in range(tables)]
        try:
            await asyncio.gather(*players, *map(asyncio.shield, lanes))
        finally:
            # A fault under way must end before the processes do, or it would start one afterwards.
            self.wind_down()
            for player in players:
                player.cancel()
            await asyncio.gather(*players, *lanes, return_exceptions=True)

    def wind_down(self):
        """Starts no more tables or faults."""
        self._over.set()

    async def _keep_playing(self, lanes, patience):
        clients = self._clients
        while not self._over.is_set() and (
            clients.commands < self._commands or not all(lane.done() for lane in lanes)
        ):
            before = clients.commands
            await Party(clients, self._backend, self._history, self._seed, next(self._numbers)).play(patience)
            if clients.commands == before:  # The service is dead, which the checker will say.
                self.wind_down()

    def _inflict(self, kind_of_lane, share):
        """Spreads a lane's faults over the commands. One that hit nothing is retried once play goes on."""
        clients, rng = self._clients, random.Random(f"{self._seed}/{kind_of_lane.__name__}")
        lane = kind_of_lane(self._deployment, clients, self._backend, self._history, rng)
        for done, kind in enumerate(lane.schedule(share)):
            after = self._commands * done // share
            for _ in range(TRIES_PER_FAULT):
                while not self._over.wait(CALM_SECONDS) and clients.commands <= after:
                    pass
                if self._over.is_set():
                    return
                began, evidence = time.time(), lane.inflict(kind)
                self._history.faults.append(Fault(kind, began, time.time(), evidence, lane.victim))
                self._report(f"{clients.commands:>7,} commands, {kind}: {evidence} {EVIDENCE[kind]}")
                if evidence:
                    break
                after = clients.commands
