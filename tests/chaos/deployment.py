"""Three replicas, on two Redis servers with their Sentinel or on a Cluster."""

import json
import re
import struct
import tempfile
from collections import Counter
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import httpx

from facedown_service.runtime.formats import unpack_table
from facedown_service.store.redis.keys import TAGS
from tests.chaos.history import GAME_FLAGS, GAMES
from tests.chaos.wires import SentinelWire, Wire
from tests.support.redis import HOST, redis_cluster, redis_sentinel, wait_until
from tests.support.servers import serve
from tests.support.webhooks import ADMIN_KEY, SECRET_TEXT

REPLICAS = 3
OTHER_KEYS_PER_SHARD = 1000
WRONG_CLOCK = "This replica's clock is"


class Replica:
    def __init__(self, stack, redis_url, flags, env):
        self.expected_errors = []
        """Parts of the lines that its faults should make it log."""
        self._skew = Path(stack.enter_context(tempfile.TemporaryDirectory()), "skew")
        self._skew.touch()
        self.skew_clock(0)
        skewed = {"PYTHONPATH": str(Path(__file__).with_name("skewed")), "CLOCK_SKEW": str(self._skew)}
        server = serve("--sandbox", "--redis", redis_url, *flags, env=skewed | env)
        self.server = stack.enter_context(server)

    def skew_clock(self, seconds):
        with self._skew.open("r+b") as file:  # In place, as the replica has it mapped.
            file.write(struct.pack("q", seconds))

    def is_ready(self):
        return httpx.get(f"{self.server.http}/readyz", trust_env=False, timeout=60).is_success

    def start(self):
        """A replica exits if Redis is away when it starts, and is started again as a supervisor would."""

        def started():
            logged = len(self.server.log())
            try:
                self.server.start()
            except AssertionError:
                if not re.search("Cannot reach|hung up at once|is loading", self.server.log()[logged:]):
                    raise
                return False
            return True

        wait_until(started, "a replica starts")

    def errors(self):
        for line in self.server.log().splitlines():
            is_error = line.startswith("{") and json.loads(line)["level"] in ("error", "critical")
            if is_error and not any(expected in line for expected in self.expected_errors):
                yield line
        if (code := self.server.process.poll()) is not None:
            yield f"A replica ended unasked, with code {code}."


class WiredReplica(Replica):
    """With wires of its own to each Redis server and the Sentinel."""

    def __init__(self, stack, redis, flags, env):
        self.wires = {server: stack.enter_context(closing(Wire(server.port))) for server in redis.servers}
        sentinel = stack.enter_context(closing(SentinelWire(redis.sentinels[0].port, self.wires.values())))
        self.proxies = [*self.wires.values(), sentinel]
        super().__init__(stack, f"redis+sentinel://{HOST}:{sentinel.port}/{redis.NAME}", flags, env)

    def count(self, what):
        return sum(wire.counts[what] for wire in self.wires.values())

    def uses_only(self, primary):
        return all(bool(wire.open_connections) == (redis is primary) for redis, wire in self.wires.items())


class OnSentinel:
    def __init__(self, stack, flags_of_each, env):
        # The run orders every failover, so that it knows their windows. The Sentinel must start none.
        sentinel = redis_sentinel(down_after_ms=600_000, auto_aof_rewrite_min_size="16mb")
        self.redis = stack.enter_context(sentinel)
        self.replicas = [WiredReplica(stack, self.redis, flags, env) for flags in flags_of_each]

    @property
    def primaries(self):
        return [self.redis.primary]

    @property
    def standby(self):
        primary = self.redis.primary
        return next(server for server in self.redis.servers if server is not primary)

    def wait_for_standby(self):
        """Until it follows the primary, and has a whole append-only file to restart from."""
        client = self.standby.client

        def ready():
            info = client.info()
            rewriting = info["aof_rewrite_in_progress"] or info["aof_rewrite_scheduled"]
            return info.get("master_link_status") == "up" and not rewriting

        wait_until(ready, "the standby follows the primary")
        self.flush_to_standby()

    def wait_for_sentinel(self):
        """Until it would promote the standby at once, which keeps a window short."""
        client, name = self.redis.sentinels[0].client, self.redis.NAME

        def ready():
            (standby,) = client.sentinel_slaves(name)
            well_known = standby["flags"] == "slave" and standby["info-refresh"] < 4000
            return well_known and client.sentinel_master(name)["flags"] == "master"

        wait_until(ready, "the Sentinel is ready for a failover")

    def flush_to_standby(self):
        """Until the standby has all that the primary has now."""
        client = self.redis.primary.client

        def confirmed():
            batch = client.pipeline(transaction=False).incr("barrier").execute_command("WAIT", 1, 1000)
            return batch.execute()[1]

        wait_until(confirmed, "the standby has caught up")

    def wire_counts(self):
        return dict(sum((w.counts for replica in self.replicas for w in replica.wires.values()), Counter()))


class OnCluster:
    """Others' keys share the tables' slots, as in a Redis that has other uses."""

    def __init__(self, stack, flags_of_each, env):
        self.redis = stack.enter_context(redis_cluster())
        self.primaries = self.redis.servers
        for shard, tag in TAGS[2].items():
            others = {f"other:{{{tag}}}:{n}": n for n in range(OTHER_KEYS_PER_SHARD)}
            self.redis.primary_of(shard).client.mset(others)
        self.replicas = [Replica(stack, self.redis.url, flags, env) for flags in flags_of_each]

    def wire_counts(self):
        return {}


def stored_hosts(deployment):
    records = [
        primary.client.hget(key, "record")
        for primary in deployment.primaries
        for key in set(primary.client.scan_iter("facedown:*:table:*", count=1000))
    ]
    return [unpack_table(record, GAMES).players[0].name for record in records]


@contextmanager
def deployed(backend, *, cluster, wait, env):
    """Each replica posts its webhooks to a path that is its number."""
    flags = "--redis-wait", int(wait), "--admin-key", ADMIN_KEY, "--webhook-secret", SECRET_TEXT
    flags += tuple(GAME_FLAGS)
    flags_of_each = [(*flags, "--webhook-url", f"http://{HOST}:{backend.port}/{n}") for n in range(REPLICAS)]
    with ExitStack() as stack:
        deployment = (OnCluster if cluster else OnSentinel)(stack, flags_of_each, env)
        if wait:
            for replica in deployment.replicas:
                replica.expected_errors.append("in step")
        yield deployment
