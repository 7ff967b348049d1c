"""One run: tables are played until enough commands have been acknowledged and enough faults inflicted."""

import asyncio
import random
import threading
import time
from contextlib import aclosing
from itertools import count

from tests.chaos.clients import Clients
from tests.chaos.deployment import deployed
from tests.chaos.faults import EVIDENCE, RedisFaults, ReplicaFaults
from tests.chaos.history import Fault, History
from tests.chaos.workload import Party

TRIES_PER_FAULT = 20


async def record(*, seed, commands, faults, tables, patience=90, wait=False, env=None, report=lambda _: None):
    """Returns the history. `tables` are played at a time. `wait` gives the replicas --redis-wait 1."""
    history = History()
    with deployed(*(["--redis-wait", 1] if wait else []), env=env) as deployment:
        async with aclosing(Clients([replica.server for replica in deployment.replicas])) as clients:
            over, numbers = threading.Event(), count()

            def inflict(lane, share):
                """Spreads a lane's faults over the commands. One that hit nothing is tried again."""
                for done, kind in enumerate(lane.schedule(share)):
                    for _ in range(TRIES_PER_FAULT):
                        while not over.wait(0.3) and clients.commands <= commands * done / share:
                            pass
                        if over.is_set():
                            return
                        began, evidence = time.time(), lane.inflict(kind)
                        history.faults.append(Fault(kind, began, time.time(), evidence, lane.victim))
                        report(f"{clients.commands:>7,} commands, {kind}: {evidence} {EVIDENCE[kind]}")
                        if evidence:
                            break

            async def keep_playing():
                while clients.commands < commands or not all(lane.done() for lane in lanes):
                    await Party(clients, history, seed, next(numbers)).play(patience)

            shares = {RedisFaults: faults // 3, ReplicaFaults: faults - faults // 3}
            lanes = [
                asyncio.get_running_loop().run_in_executor(
                    None, inflict, lane(deployment, clients, history, random.Random(f"{seed}/{n}")), share
                )
                for n, (lane, share) in enumerate(shares.items())
            ]
            players = [asyncio.create_task(keep_playing()) for _ in range(tables)]
            try:
                await asyncio.gather(*players, *map(asyncio.shield, lanes))
            finally:
                # A fault under way must end before the processes do, or it would start one afterwards.
                over.set()
                for player in players:
                    player.cancel()
                await asyncio.gather(*players, *lanes, return_exceptions=True)

        history.stored, history.wire = deployment.stored_hosts(), deployment.wire_counts()
        history.replica_errors += [error for replica in deployment.replicas for error in replica.errors()]
    if wait:
        history.windows.clear()  # With WAIT, no failover may lose anything.
    return history
