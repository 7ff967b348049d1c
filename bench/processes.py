"""The servers under measurement, each on free loopback ports for the length of a block."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from facedown_service.dev.ports import reserved_port

BENCH = Path(__file__).parent
OUR_VENV = Path(sys.prefix)


@dataclass(frozen=True)
class Process:
    pid: int
    addresses: dict[str, str]
    """By the name of a wire."""


@contextmanager
def _started(
    command: list[str], greeting: str, variables: Mapping[str, str] | None = None, stderr: int | None = None
) -> Iterator[tuple[int, re.Match[str]]]:
    env = {**os.environ, **(variables or {})}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=stderr, text=True, cwd=BENCH.parent, env=env
    ) as process:
        try:
            printed = ""
            for line in process.stdout or ():
                printed += line
                if found := re.search(greeting, printed):
                    yield process.pid, found
                    return
            raise RuntimeError(f"{command[0]} did not start: {printed}")
        finally:
            process.kill()


@contextmanager
def redis() -> Iterator[Process]:
    with tempfile.TemporaryDirectory() as folder, reserved_port("127.0.0.1") as port:
        settings = f"--bind 127.0.0.1 --port {port} --appendonly yes --appendfsync everysec"
        # A rewrite's child would work uncounted, and at a different point of each run.
        settings += " --auto-aof-rewrite-percentage 0"
        command = ["redis-server", *settings.split(), "--dir", folder, "--save", ""]
        with _started(command, "Ready to accept") as (pid, _):
            yield Process(pid, {"redis": f"127.0.0.1:{port}"})


def redis_url(store: Process) -> str:
    return f"redis://{store.addresses['redis']}"


@contextmanager
def facedown(
    store: Process | None,
    venv: Path = OUR_VENV,
    variables: Mapping[str, str] | None = None,
    stderr: int | None = None,
) -> Iterator[Process]:
    """No sandbox: the rate limits are counted, though set out of reach."""
    with tempfile.TemporaryDirectory() as folder:
        flags = "serve --grpc-port 0 --http-port 0 --log-level warning --max-creates-per-minute 1000000"
        kept = ["--redis", redis_url(store)] if store else ["--data", f"{folder}/tables.db"]
        command = [str(venv / "bin/facedown"), *flags.split(), *kept]
        with _started(command, r"HTTP +http://(\S+)\n +gRPC +(\S+)\n", variables, stderr) as (pid, found):
            yield Process(pid, _by_wire(http=found[1], grpc=found[2]))


@contextmanager
def nginx(replicas: Sequence[Process], folder: Path) -> Iterator[Process]:
    """deploy/nginx.conf, in front of these. Its access log is `folder / "log"`."""
    with reserved_port("127.0.0.1") as http, reserved_port("127.0.0.1") as grpc:
        addresses = _by_wire(http=f"127.0.0.1:{http}", grpc=f"127.0.0.1:{grpc}")
        (folder / "nginx.conf").write_text(_nginx_conf(addresses, replicas, folder))
        as_this_user = f"daemon off; user {folder.owner()} {folder.group()};"
        program = shutil.which("nginx") or "/usr/sbin/nginx"
        with subprocess.Popen(
            [program, "-e", "stderr", "-c", folder / "nginx.conf", "-g", as_this_user]
        ) as master:
            try:
                while not (folder / "nginx.pid").exists():  # It is written once the ports are bound.
                    if master.poll() is not None:
                        raise RuntimeError("nginx did not start.")
                    time.sleep(0.02)
                yield Process(master.pid, addresses)
            finally:
                master.terminate()  # Killed, it would leave its workers behind.


def _nginx_conf(addresses: Mapping[str, str], replicas: Sequence[Process], folder: Path) -> str:
    conf = (BENCH.parent / "deploy/nginx.conf").read_text()
    conf = conf.replace("/tmp/", f"{folder}/").replace("/dev/stdout", f"{folder}/log")
    for port, wire in (("8080", "rest"), ("50051", "grpc")):
        servers = "".join(rf"server {replica.addresses[wire]}\1" for replica in replicas)
        conf = re.sub(rf"(?:server facedown-\d:{port}(.*;\s+))+", servers, conf)
        conf = conf.replace(f"listen {port}", f"listen {addresses[wire]}")
    return conf


def _by_wire(http: str, grpc: str) -> dict[str, str]:
    return dict.fromkeys(("rest", "connect", "socket", "socket-json"), http) | {"grpc": grpc}


@contextmanager
def peer(store: Process) -> Iterator[Process]:
    port = store.addresses["redis"].partition(":")[2]
    command = ["env", "NODE_ENV=production", "node", str(BENCH / "peer/server.js"), port]
    with _started(command, r"PORT (\d+)") as (pid, found):
        yield Process(pid, {"peer": f"127.0.0.1:{found[1]}"})


@contextmanager
def floor(update_bytes: int, venv: Path) -> Iterator[Process]:
    command = [str(venv / "bin/python"), "-m", "bench.floor", str(update_bytes)]
    with _started(command, r"PORT (\d+)") as (pid, found):
        yield Process(pid, {"grpc": f"127.0.0.1:{found[1]}"})
