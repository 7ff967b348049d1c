"""The faults. Each blocks until it has been mended, and returns a count of what it was seen to hit.

They come in lanes that run side by side, so faults of a replica, of Redis and of the receiver can overlap.
"""

import asyncio
import os
import signal
import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from typing import ClassVar

from redis.crc import key_slot

from facedown_service.base.shards import SHARDS
from facedown_service.store.redis.keys import TAGS, Keys
from tests.chaos.deployment import WRONG_CLOCK
from tests.chaos.history import Window
from tests.support.redis import HOST, wait_until

SHORT_SECONDS = (0.5, 1.5, 3, 5)
LONG_SECONDS = 13
"""More than the 10 s after which a replica gives up its watches, and the clock holds off."""
SHARDS_MOVED_AT_ONCE = 8


@contextmanager
def _stopped(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def _pause_for(condition, seconds=5):
    give_up_at = time.monotonic() + seconds
    while not condition() and time.monotonic() < give_up_at:
        time.sleep(0.01)


class Lane:
    EVIDENCE: ClassVar[dict]
    """By kind of fault, which is a method's name: what its count is of."""

    def __init__(self, deployment, clients, backend, history, rng):
        self._deployment, self._clients, self._backend = deployment, clients, backend
        self._history, self._rng = history, rng
        self.victim = None

    def schedule(self, count):
        """Every kind comes once before any comes again."""
        kinds = []
        while len(kinds) < count:
            kinds += self._rng.sample(list(self.EVIDENCE), len(self.EVIDENCE))
        return kinds[:count]

    def inflict(self, kind):
        return getattr(self, kind)()

    def _linger(self):
        time.sleep(self._rng.choice(SHORT_SECONDS))

    def _linger_perhaps_long(self):
        time.sleep(self._rng.choice([*SHORT_SECONDS, LONG_SECONDS]))


class ReplicaFaults(Lane):
    EVIDENCE: ClassVar = {
        "kill_replica": "calls and watches broken",
        "stop_replica": "calls and watches open",
        "pause_replica": "calls held",
        "kill_poster": "posts under way",
        "clock_ahead": "calls refused",
        "clock_behind": "calls refused",
        "cancel_calls": "calls cancelled",
    }

    def inflict(self, kind):
        self.victim = self._rng.randrange(len(self._deployment.replicas))
        self._replica = self._deployment.replicas[self.victim]
        self._route = self._clients.routes[self.victim]
        return super().inflict(kind)

    def kill_replica(self):
        _pause_for(lambda: self._route.calls)
        broken = self._route.calls + self._route.watches
        self._replica.server.kill()
        self._replica.start()
        return broken

    def stop_replica(self):
        open_now = self._route.calls + self._route.watches
        if code := self._replica.server.stop():
            self._history.replica_errors.append(f"After SIGTERM, a replica exited with code {code}.")
        self._replica.start()
        return open_now

    def pause_replica(self):
        with _stopped(self._replica.server.pid):
            self._linger_perhaps_long()
            return self._route.calls

    def kill_poster(self):
        """kill -9, while the receiver has yet to answer it."""
        backend = self._backend
        backend.hangs_for, before = str(self.victim), backend.answers[None]
        _pause_for(lambda: backend.answers[None] >= before + 3)
        self._replica.server.kill()
        backend.hangs_for, unanswered = None, backend.answers[None] - before
        self._replica.start()
        return unanswered

    def clock_ahead(self):
        return self._skew_clock(3600)

    def clock_behind(self):
        """By more than a table is kept."""
        return self._skew_clock(-8 * 24 * 3600)

    def cancel_calls(self):
        before = self._route.cancelled
        self._route.cancels = True
        self._linger()
        self._route.cancels = False
        return self._route.cancelled - before

    def _skew_clock(self, seconds):
        replica, before = self._replica, self._route.refused
        replica.expected_errors.append(WRONG_CLOCK)
        replica.skew_clock(seconds)
        self._linger_perhaps_long()
        if replica.is_ready():
            self._history.replica_errors.append("A replica with a wrong clock was ready.")
        replica.skew_clock(0)
        _pause_for(replica.is_ready, seconds=30)
        if not replica.is_ready():
            self._history.replica_errors.append("A replica stayed unready once its clock was right.")
        return self._route.refused - before


class WiredReplicaFaults(ReplicaFaults):
    """Those, and the faults of a replica's wires to Redis."""

    EVIDENCE: ClassVar = ReplicaFaults.EVIDENCE | {
        "cut_connections": "connections cut",
        "stall_connections": "packets held",
        "swallow_replies": "commit replies swallowed",
        "cut_at_commit": "commit replies swallowed",
        "stall_subscriber": "notifications held",
        "drop_notifications": "notifications dropped",
    }

    def cut_connections(self):
        cut = sum(wire.open_connections for wire in self._replica.wires.values())
        for proxy in self._replica.proxies:
            proxy.cut()
        return cut

    def stall_connections(self):
        def stall():
            for proxy in self._replica.proxies:
                proxy.stall()
            self._linger_perhaps_long()

        return self._counting("packets held", stall)

    def swallow_replies(self):
        return self._on_wires("commit replies swallowed", lambda wire: wire.lose_commit_replies(cut=False))

    def cut_at_commit(self):
        return self._on_wires("commit replies swallowed", lambda wire: wire.lose_commit_replies(cut=True))

    def stall_subscriber(self):
        return self._on_wires("notifications held", lambda wire: wire.stall_subscribers())

    def drop_notifications(self):
        return self._on_wires("notifications dropped", lambda wire: wire.drop_notifications())

    def _on_wires(self, what, harm):
        def harm_all():
            for wire in self._replica.wires.values():
                harm(wire)
            self._linger()

        return self._counting(what, harm_all)

    def _counting(self, what, harm):
        before = self._replica.count(what)
        harm()
        for proxy in self._replica.proxies:
            proxy.heal()
        return self._replica.count(what) - before


class SentinelFaults(Lane):
    EVIDENCE: ClassVar = {
        "restart_redis": "connections broken",
        "flush_scripts": "NOSCRIPT replies",
        "clean_failover": "connections moved",
        "crash_failover": "commits that the standby lacked",
        "split_failover": "commits on the old primary",
    }

    def inflict(self, kind):
        self._deployment.wait_for_standby()
        self._primary, self._standby = self._deployment.redis.primary, self._deployment.standby
        self._wires = [replica.wires[self._primary] for replica in self._deployment.replicas]
        return super().inflict(kind)

    def restart_redis(self):
        """kill -9, and a start from the append-only file."""
        broken = self._connections()
        self._primary.kill()
        self._linger_perhaps_long()
        self._primary.restart()
        return broken

    def flush_scripts(self):
        def misses():
            return self._primary.client.info("errorstats").get("errorstat_NOSCRIPT", {"count": 0})["count"]

        before = misses()
        for _ in range(5):
            self._primary.client.script_flush()
            time.sleep(0.2)
        return misses() - before

    def clean_failover(self):
        """The primary dies with its standby in step. There is no window: nothing may be lost."""
        moved, client = self._connections(), self._primary.client
        client.client_pause(600_000, all=False)
        self._primary.wait_for_standbys(1)
        self._primary.kill()
        self._promote()
        self._rejoin()
        return moved

    def crash_failover(self):
        """The primary dies while its standby lags."""
        with self._window(), _stopped(self._standby.pid):
            self._primary.client.client_kill_filter(_type="replica")
            before, enough = self._commits(), self._clients.commands + 40
            _pause_for(lambda: self._clients.commands >= enough)
            self._primary.kill()
        lacked = self._commits() - before
        self._promote()
        self._rejoin()
        return lacked

    def split_failover(self):
        """The old primary stays up, and takes writes until each replica has heard of the new one."""
        with self._window():
            before = self._commits()
            self._promote()
        self._rejoin()
        return self._commits() - before

    @contextmanager
    def _window(self):
        """It closes with the last reply that any replica had from the old primary."""
        self._deployment.wait_for_sentinel()
        window = Window(time.time())
        self._history.windows.append(window)
        self._deployment.flush_to_standby()
        yield
        window.closed = max(window.opened, *(wire.last_reply_at for wire in self._wires))

    def _promote(self):
        self._deployment.redis.fail_over()
        replicas = self._deployment.replicas
        wait_until(lambda: all(r.uses_only(self._standby) for r in replicas), "the replicas have moved")

    def _rejoin(self):
        """The Sentinel would do this too, some seconds later."""
        if not self._primary.is_running:
            self._primary.restart()
        self._primary.call("REPLICAOF", HOST, self._standby.port)

    def _connections(self):
        return sum(wire.open_connections for wire in self._wires)

    def _commits(self):
        return sum(wire.counts["commits"] for wire in self._wires)


class ClusterFaults(Lane):
    EVIDENCE: ClassVar = {
        "reshard": "due rows moved apart from their tables",
        "reshard_quickly": "keys moved",
    }

    def reshard(self):
        """The shards with the most turns due change primary. For a while, their queues have gone ahead."""
        cluster, homes = self._deployment.redis, {s: Keys("facedown:", TAGS[2][s]) for s in SHARDS}
        rows = Counter({s: cluster.primary_of(s).client.zcard(home.due) for s, home in homes.items()})
        busiest = dict(rows.most_common(SHARDS_MOVED_AT_ONCE))
        with ExitStack() as stack:
            for shard in busiest:
                home, keys = homes[shard], self._keys_in(shard)
                queues = [home.due, home.state, home.index, home.index_expiry, home.owed]
                stack.enter_context(self._moving(shard, {*queues, *keys[: len(keys) // 3]}))
            self._linger_perhaps_long()
        return sum(busiest.values())

    def reshard_quickly(self):
        """Every shard moves, one after another."""
        moved = 0
        for shard in SHARDS:
            keys = self._keys_in(shard)
            with self._moving(shard, keys[: len(keys) // 2]):
                moved += len(keys)
                time.sleep(0.1)
        return moved

    @contextmanager
    def _moving(self, shard, first):
        """Two moves that end before the nodes have heard of each can leave them at odds over a slot."""
        cluster = self._deployment.redis
        with cluster.migrating(shard, first=first):
            yield

        def beliefs(server):
            nodes = server.client.execute_command("CLUSTER NODES")
            return sorted((node["node_id"], node["epoch"], node["slots"]) for node in nodes.values())

        wait_until(lambda: len({str(beliefs(server)) for server in cluster.servers}) == 1, "the nodes agree")

    def _keys_in(self, shard):
        """In a random order."""
        slot = key_slot(TAGS[2][shard].encode())
        keys = self._deployment.redis.primary_of(shard).call("CLUSTER", "GETKEYSINSLOT", slot, 10**6)
        return self._rng.sample(keys, len(keys))


class ReceiverFaults(Lane):
    EVIDENCE: ClassVar = {
        "fail_receiver": "posts refused",
        "hang_receiver": "posts never answered",
        "restart_receiver": "commands made meanwhile",
    }

    def fail_receiver(self):
        return self._answer_with(500)

    def hang_receiver(self):
        return self._answer_with(None)

    def restart_receiver(self):
        backend, before = self._backend, self._clients.commands
        asyncio.run_coroutine_threadsafe(backend.stop(), backend.loop).result()
        self._linger()
        asyncio.run_coroutine_threadsafe(backend.start(), backend.loop).result()
        return self._clients.commands - before

    def _answer_with(self, status):
        backend = self._backend
        backend.status, before = status, backend.answers[status]
        self._linger()
        backend.status = 204
        return backend.answers[status] - before


ON_SENTINEL = SentinelFaults, WiredReplicaFaults, ReceiverFaults
ON_CLUSTER = ClusterFaults, ReplicaFaults, ReceiverFaults


def evidence_of(lanes):
    return {kind: what for lane in lanes for kind, what in lane.EVIDENCE.items()}


EVIDENCE = evidence_of(ON_SENTINEL + ON_CLUSTER)
