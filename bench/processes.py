"""The servers under measurement, each on free loopback ports for the length of a block."""

import os
import re
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).parent
OUR_VENV = Path(sys.prefix)


@dataclass(frozen=True)
class Process:
    pid: int
    addresses: dict[str, str]
    """By the name of a wire."""


@contextmanager
def _started(
    command: list[str], greeting: str, variables: Mapping[str, str] | None = None
) -> Iterator[tuple[int, re.Match[str]]]:
    env = {**os.environ, **(variables or {})}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=BENCH.parent, env=env) as process:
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
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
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
    store: Process | None, venv: Path = OUR_VENV, variables: Mapping[str, str] | None = None
) -> Iterator[Process]:
    """No sandbox: the rate limits are counted, though set out of reach."""
    with tempfile.TemporaryDirectory() as folder:
        flags = "serve --grpc-port 0 --http-port 0 --log-level warning --max-creates-per-minute 1000000"
        kept = ["--redis", redis_url(store)] if store else ["--data", f"{folder}/tables.db"]
        command = [str(venv / "bin/facedown"), *flags.split(), *kept]
        with _started(command, r"HTTP +http://(\S+)\n +gRPC +(\S+)\n", variables) as (pid, found):
            yield Process(
                pid,
                dict.fromkeys(("rest", "connect", "socket", "socket-json"), found[1]) | {"grpc": found[2]},
            )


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
