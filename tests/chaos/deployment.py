"""Three replicas, each with wires of its own to two Redis servers and their Sentinel."""

import json
from collections import Counter
from contextlib import ExitStack, closing, contextmanager

from facedown_engine import GAMES
from facedown_service.runtime.formats import unpack_table
from tests.chaos.wires import SentinelWire, Wire
from tests.support.redis import HOST, _reserve_port, redis_sentinel, wait_until
from tests.support.servers import serve

REPLICAS = 3


class Replica:
    def __init__(self, stack, redis, flags, env):
        self.wires = {server: stack.enter_context(closing(Wire(server.port))) for server in redis.servers}
        sentinel = stack.enter_context(closing(SentinelWire(redis.sentinels[0].port, self.wires.values())))
        self.proxies = [*self.wires.values(), sentinel]
        url = f"redis+sentinel://{HOST}:{sentinel.port}/{redis.NAME}"
        ports = "--grpc-port", _reserve_port(stack), "--http-port", _reserve_port(stack)
        self.server = stack.enter_context(serve("--sandbox", "--redis", url, *ports, *flags, env=env))

    def count(self, what):
        return sum(wire.counts[what] for wire in self.wires.values())

    def uses_only(self, primary):
        return all(bool(wire.open_connections) == (redis is primary) for redis, wire in self.wires.items())

    def start(self):
        """A replica exits if Redis is away when it starts, and is started again as a supervisor would."""

        def started():
            logged = len(self.server.log())
            try:
                self.server.start()
            except AssertionError:
                if "Cannot reach" not in self.server.log()[logged:]:
                    raise
                return False
            return True

        wait_until(started, "a replica starts")

    def errors(self):
        lines = [line for line in self.server.log().splitlines() if line.startswith("{")]
        yield from (line for line in lines if json.loads(line)["level"] in ("error", "critical"))
        if (code := self.server.process.poll()) is not None:
            yield f"A replica ended unasked, with code {code}."


class Deployment:
    def __init__(self, stack, flags, env):
        # The run orders every failover, so that it knows their windows. The Sentinel must start none.
        sentinel = redis_sentinel(down_after_ms=600_000, auto_aof_rewrite_min_size="16mb")
        self.redis = stack.enter_context(sentinel)
        self.replicas = [Replica(stack, self.redis, flags, env) for _ in range(REPLICAS)]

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

    def stored_hosts(self):
        client = self.redis.primary.client
        keys = set(client.scan_iter("facedown:*:table:*", count=1000))
        return [unpack_table(client.hget(key, "record"), GAMES).players[0].name for key in keys]


@contextmanager
def deployed(*flags, env=None):
    with ExitStack() as stack:
        yield Deployment(stack, flags, env)
