"""Real Redis processes on loopback: standalone, under Sentinel, and as a Cluster.

Each is a context manager that gives a `.url` for the store, and takes `password=`, `tls=True`,
`program="valkey-server"` and further settings such as `maxmemory_policy="allkeys-lru"`.
"""

import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

import redis
from redis.backoff import NoBackoff
from redis.crc import key_slot
from redis.retry import Retry

from facedown_service.dev.ports import reserved_port
from facedown_service.store.redis.keys import TAGS
from tests.support.tls import Certificate
from tests.support.tools import need
from tests.support.waiting import PATIENCE

HOST = "127.0.0.1"


def wait_until(condition, what):
    """Polls until the condition gives something true. An error from Redis counts as not yet."""
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        with suppress(redis.RedisError):
            if result := condition():
                return result
        time.sleep(0.01)
    raise TimeoutError(f"Gave up waiting until {what}")


class Site:
    """What a group of servers share: a folder, a program, a password and a certificate."""

    def __init__(self, stack, *, program="redis-server", password=None, tls=False, **settings):
        self.stack, self.program, self.password, self.settings = stack, need(program), password, settings
        # A short path, as that of a Unix socket is limited.
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="redis-")))
        self.certificate = Certificate(self.folder) if tls else None

    def reserve_port(self):
        return self.stack.enter_context(reserved_port(HOST))

    def url(self, kind, ports, path="", **options):
        if self.certificate:
            options["ssl_ca_certs"] = self.certificate.authority
        scheme = ("rediss" if self.certificate else "redis") + kind
        login = f":{quote(self.password, safe='')}@" if self.password else ""
        query = "&".join(f"{name}={quote(str(value))}" for name, value in options.items() if value)
        return f"{scheme}://{login}{','.join(f'{HOST}:{port}' for port in ports)}{path}?{query}".rstrip("?")


class RedisServer:
    """One process. `.client` is a blocking redis-py client for it."""

    def __init__(self, site, *lines, sentinel=False, password=None):
        self.port = site.reserve_port()
        self.url = site.url("", [self.port])
        self.folder = site.folder / str(self.port)
        self.folder.mkdir()
        self.socket = self.folder / "socket"
        self.certificate = site.certificate
        password = password if sentinel else site.password

        config = [f"bind {HOST}", f'dir "{self.folder}"', "logfile log", f'unixsocket "{self.socket}"']
        if self.certificate:
            chain, key, authority = self.certificate.chain, self.certificate.key, self.certificate.authority
            config += ["port 0", f"tls-port {self.port}", "tls-auth-clients no"]
            config += [f'tls-cert-file "{chain}"', f'tls-key-file "{key}"', f'tls-ca-cert-file "{authority}"']
            config += ["tls-replication yes", "tls-cluster yes"]
        else:
            config += [f"port {self.port}"]
        if password:
            config += [f'requirepass "{password}"']
        if not sentinel:
            # Without fsync the file still survives kill -9, and a busy disk cannot stall a test.
            config += ['save ""', "appendonly yes", "appendfsync no", "repl-diskless-sync-delay 0"]
            config += [f'masterauth "{password}"'] if password else []
            config += [f"{name.replace('_', '-')} {value}" for name, value in site.settings.items()]
        (self.folder / "conf").write_text("\n".join([*config, *lines, ""]))

        self._command = [site.program, self.folder / "conf", *(["--sentinel"] if sentinel else [])]
        self._process = None
        self.client = redis.Redis(
            unix_socket_path=str(self.socket),
            password=password,
            protocol=2,
            socket_timeout=PATIENCE,
            retry=Retry(NoBackoff(), 1),
        )
        site.stack.callback(self.kill)
        self.restart()

    @property
    def pid(self):
        return self._process.pid

    @property
    def is_running(self):
        return self._process is not None and self._process.poll() is None

    @property
    def is_primary(self):
        return self.is_running and self.client.info("replication")["role"] == "master"

    def call(self, *command):
        """The raw reply: passing the command's name as bytes keeps redis-py from parsing it."""
        return self.client.execute_command(command[0].encode(), *command[1:])

    def kill(self):
        """kill -9."""
        if self._process:
            self._process.kill()
            self._process.wait()
        self.client.close()

    def restart(self):
        """Kills it if it runs, and starts it on the same port with its append-only file."""
        self.kill()
        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)
        wait_until(self._answers, "Redis answers")

    def _answers(self):
        log = self.folder / "log"
        assert self.is_running, f"Redis ended: {log.read_text() if log.exists() else 'it wrote no log'}"
        return self.client.ping()

    def wait_for_standbys(self, count):
        """Until that many standbys have all that this primary has."""

        def caught_up():
            standbys = [
                value for value in self.client.info("replication").values() if isinstance(value, dict)
            ]
            return sum(r["state"] == "online" and r["offset"] >= offset for r in standbys) >= count

        offset = self.client.info("replication")["master_repl_offset"]
        wait_until(caught_up, "the standbys have caught up")


class Sentinels:
    """A primary and its standbys in `.servers`, watched by `.sentinels`."""

    NAME = "tables"

    def __init__(self, site, standbys, sentinels, sentinel_password, down_after_ms):
        first = RedisServer(site)
        self.servers = [
            first,
            *(RedisServer(site, f"replicaof {HOST} {first.port}") for _ in range(standbys)),
        ]
        first.wait_for_standbys(standbys)
        lines = [
            f"sentinel monitor {self.NAME} {HOST} {first.port} {sentinels // 2 + 1}",
            f"sentinel down-after-milliseconds {self.NAME} {down_after_ms}",
            f"sentinel failover-timeout {self.NAME} 5000",
            *([f'sentinel auth-pass {self.NAME} "{site.password}"'] if site.password else []),
        ]
        self.sentinels = [
            RedisServer(site, *lines, sentinel=True, password=sentinel_password) for _ in range(sentinels)
        ]
        ports = [sentinel.port for sentinel in self.sentinels]
        self.url = site.url("+sentinel", ports, f"/{self.NAME}", sentinel_password=sentinel_password)

        def knows_all(sentinel):
            state = sentinel.client.sentinel_master(self.NAME)
            return state["num-slaves"] == standbys and state["num-other-sentinels"] == sentinels - 1

        wait_until(lambda: all(map(knows_all, self.sentinels)), "the Sentinels know everyone")

    @property
    def primary(self):
        _, port = self._sentinel.call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", self.NAME)
        return next(server for server in self.servers if server.port == int(port))

    @property
    def _sentinel(self):
        return next(sentinel for sentinel in self.sentinels if sentinel.is_running)

    def fail_over(self, *, kill=False):
        """Has a standby promoted, and returns the old primary. Unless killed, that stays up."""
        old = self.primary
        if kill:
            old.kill()

        def promoted():
            if self.primary is not old:
                return self.primary.is_primary
            self._sentinel.call("SENTINEL", "FAILOVER", self.NAME)
            return False

        wait_until(promoted, "a standby is promoted")
        return old


class Cluster:
    """Three primaries in `.servers`, followed there by their standbys, if any."""

    def __init__(self, site, standbys, node_timeout_ms):
        lines = ["cluster-enabled yes", f"cluster-node-timeout {node_timeout_ms}"]
        lines += ["cluster-replica-validity-factor 0", "cluster-allow-replica-migration no"]
        buses = [site.reserve_port() for _ in range(3 * (1 + standbys))]
        self.servers = [RedisServer(site, *lines, f"cluster-port {bus}") for bus in buses]
        self.url = site.url("+cluster", [server.port for server in self.servers[:3]])
        self._ids = {server: server.call("CLUSTER", "MYID") for server in self.servers}

        for n, server in enumerate(self.servers):
            server.call("CLUSTER", "SET-CONFIG-EPOCH", n + 1)
            if n < 3:
                server.call("CLUSTER", "ADDSLOTSRANGE", 16384 * n // 3, 16384 * (n + 1) // 3 - 1)
        for n, server in enumerate(self.servers):
            for other, bus in zip(self.servers[:n], buses, strict=False):
                server.call("CLUSTER", "MEET", HOST, other.port, bus)
        for n, standby in enumerate(self.servers[3:]):
            primary = self._ids[self.servers[n % 3]]
            wait_until(lambda r=standby, p=primary: r.call("CLUSTER", "REPLICATE", p), "a standby is taken")
        for primary in self.servers[:3] if standbys else ():
            primary.wait_for_standbys(standbys)

        def knows_roles(server):
            return server.call("CLUSTER", "NODES").count(b"slave ") == 3 * standbys

        wait_until(lambda: all(map(knows_roles, self.servers)) and self._is_up(), "the Cluster is up")

    def primary_of(self, shard, layout=2):
        slot = key_slot(TAGS[layout][shard].encode())
        informant = next(server for server in self.servers if server.is_running)
        slots = informant.call("CLUSTER", "SLOTS")
        port = next(node[1] for first, last, node, *_ in slots if first <= slot <= last)
        return next(server for server in self.servers if server.port == port)

    def fail_over(self, shard, *, kill=False):
        """Has a standby take over from the shard's primary, and returns the old primary."""
        old = self.primary_of(shard)
        port = old.client.info("replication")["slave0"]["port"]
        standby = next(server for server in self.servers if server.port == port)
        if kill:
            old.kill()
        else:
            standby.call("CLUSTER", "FAILOVER")
        wait_until(lambda: self.primary_of(shard) is standby and self._is_up(), "a standby is promoted")
        return old

    @contextmanager
    def migrating(self, shard, *, first=None):
        """Moves a shard to another primary. In the body, the `first` keys, or all, have moved."""
        slot, source = key_slot(TAGS[2][shard].encode()), self.primary_of(shard)
        target, *others = (server for server in self.servers if server.is_primary and server is not source)
        target.call("CLUSTER", "SETSLOT", slot, "IMPORTING", self._ids[source])
        source.call("CLUSTER", "SETSLOT", slot, "MIGRATING", self._ids[target])
        password = source.client.get_connection_kwargs()["password"]
        login = ["AUTH", password] if password else []

        def move(keys=None):
            if keys := keys or source.call("CLUSTER", "GETKEYSINSLOT", slot, 10**6):
                source.call("MIGRATE", HOST, target.port, "", 0, PATIENCE * 1000, *login, "KEYS", *keys)

        if first != []:
            move(first)
        yield target
        move()
        for server in (target, source, *others):
            server.call("CLUSTER", "SETSLOT", slot, "NODE", self._ids[target])
        # Or the next migration could take an epoch that is not the newest, and be undone.
        primaries = target, source, *others
        wait_until(lambda: len({*map(_epoch_of, primaries)}) == 1, "the primaries agree on the epoch")

    def _is_up(self):
        running = [server for server in self.servers if server.is_running]
        return all(b"cluster_state:ok" in server.call("CLUSTER", "INFO") for server in running)


def _epoch_of(server):
    info = server.call("CLUSTER", "INFO").split()
    return next(line for line in info if line.startswith(b"cluster_current_epoch"))


@contextmanager
def redis_server(*lines, **options):
    with ExitStack() as stack:
        yield RedisServer(Site(stack, **options), *lines)


@contextmanager
def redis_sentinel(*, standbys=1, sentinels=1, sentinel_password=None, down_after_ms=3000, **options):
    with ExitStack() as stack:
        yield Sentinels(Site(stack, **options), standbys, sentinels, sentinel_password, down_after_ms)


@contextmanager
def redis_cluster(*, standbys=0, node_timeout_ms=3000, **options):
    """`standbys` is per primary."""
    with ExitStack() as stack:
        yield Cluster(Site(stack, **options), standbys, node_timeout_ms)
