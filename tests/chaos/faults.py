"""The faults. Each blocks until it has been mended, and returns a count of what it was seen to hit.

They come in two lanes that run side by side, so a replica's fault can overlap one of Redis.
"""

import os
import signal
import time
from contextlib import contextmanager
from typing import ClassVar

from tests.chaos.history import Window
from tests.support.redis import HOST, wait_until

SHORT_SECONDS = (0.5, 1.5, 3, 5)
LONG_SECONDS = 13
"""More than the 10 s after which a replica gives up its watches, and the clock holds off."""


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

    def __init__(self, deployment, clients, history, rng):
        self._deployment, self._clients, self._history, self._rng = deployment, clients, history, rng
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
        "cut_connections": "connections cut",
        "stall_connections": "packets held",
        "swallow_replies": "commit replies swallowed",
        "cut_at_commit": "commit replies swallowed",
        "stall_subscriber": "notifications held",
        "drop_notifications": "notifications dropped",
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

    def cancel_calls(self):
        before = self._route.cancelled
        self._route.cancels = True
        self._linger()
        self._route.cancels = False
        return self._route.cancelled - before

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


class RedisFaults(Lane):
    EVIDENCE: ClassVar = {
        "restart_redis": "connections broken",
        "flush_scripts": "NOSCRIPT replies",
        "clean_failover": "connections moved",
        "crash_failover": "commits that the heir lacked",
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
        self._primary.wait_for_replicas(1)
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
        """The old primary stays up, and takes writes until each replica has heard of its heir."""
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


EVIDENCE = ReplicaFaults.EVIDENCE | RedisFaults.EVIDENCE
